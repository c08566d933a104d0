// MathJax's settings, for the site and the decks.
window.MathJax = {
  tex: {
    inlineMath: [["\\(", "\\)"], ["$", "$"]],
    packages: { "[-]": ["noundefined"] }, // so that a misspelt command is an error
  },
  svg: { unknownFamily: "SLM Sans, serif" },
  options: { enableMenu: false }, // its items fetch files that the site does not carry
  // Markdown leaves the inside of <details> alone, so its maths still stands between dollars.
  startup: {
    elements: [":is(.math, details):not(details *)"],
    // MathJax measures Chinese in a formula once, so its font must have arrived by then.
    async pageReady() {
      const formulas = [...document.querySelectorAll(".math, details")].map((node) => node.textContent);
      await document.fonts.load('1em "SLM Sans"', formulas.join("").match(/\p{sc=Han}/u)?.[0] ?? "x");
      return MathJax.startup.defaultPageReady();
    },
  },
};
