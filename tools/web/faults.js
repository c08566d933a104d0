// Runs in the browser once a page has loaded. Returns what is wrong with it, as sentences.
async () => {
  const faults = [];
  const slides = [...document.querySelectorAll(".slides > section")];
  const report = (node, fault) => {
    const slide = slides.find((section) => section.contains(node));
    const heading = slide?.querySelector("h1, h2, h3, h4")?.textContent ?? "";
    faults.push(slide ? `slide ${slides.indexOf(slide) + 1} (${heading}): ${fault}` : fault);
  };
  await window.MathJax?.startup?.promise;

  for (const error of document.querySelectorAll("[data-mjx-error]"))
    report(error, `unrendered maths: ${error.dataset.mjxError}`);
  for (const maths of document.querySelectorAll(".math:not(:has(mjx-container))"))
    report(maths, `unrendered maths: ${maths.textContent.slice(0, 60)}`);
  // TeX that Markdown did not take for maths. A dollar before a digit or a space may be money.
  const notProse = "pre, code, script, style, mjx-container, .math, .output, .docstring, .reason, .folded, "
    + ".aria-status"; // reveal.js repeats a slide's text there, for screen readers
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    if (!parentElement.closest(notProse) && /\$[^\s\d]|\$\S+\$|\\[a-zA-Z]{2,}/.test(data))
      report(parentElement, `unrendered maths: ${data.trim().slice(0, 60)}`);
  }

  for (const image of document.images)
    await image.decode().catch(() => report(image, `broken image: ${image.src.slice(0, 80)}`));

  for (const [index, slide] of slides.entries()) {
    Reveal.slide(index, 0, 99);
    const body = slide.querySelector(".slide-body");
    const frame = body.getBoundingClientRect(); // laying the slide out asks for its fonts
    await document.fonts.ready;
    const style = getComputedStyle(body);
    const boxes = [...body.querySelectorAll(":scope > *, table, mjx-container > svg")];
    const past = (side, padding) => Math.max(
      ...boxes.map((box) => box.getBoundingClientRect()[side] - frame[side] + parseFloat(padding)));
    const below = past("bottom", style.paddingBottom);
    const beside = Math.max(
      past("right", style.paddingRight),
      ...[...body.children].map((block) => block.scrollWidth - block.clientWidth));
    if (below > 1) report(slide, `overflows by ${Math.round(below)} px at the bottom`);
    if (beside > 1) report(slide, `overflows by ${Math.round(beside)} px at the right`);
    if (!boxes.length) report(slide, "is empty");
  }
  return [...new Set(faults)];
}
