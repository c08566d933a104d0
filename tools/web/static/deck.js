// Starts reveal.js, and shares the keys between it and the sliders.
const inSpeakerView = /receiver/.test(location.search);
const forms = [...document.querySelectorAll(".knobs")];

// A handout measures and copies the slides, so their maths must be there first.
MathJax.startup.promise.then(() => {
  // The speaker view lacks the style that hides this second copy of each formula.
  for (const copy of document.querySelectorAll(".notes mjx-assistive-mml")) copy.remove();
  Reveal.initialize({
    width: 1280, height: 720, margin: 0, maxScale: 4, center: false, transition: "none",
    hash: true, slideNumber: "c/t", controlsTutorial: false,
    hashOneBasedIndex: !inSpeakerView, // which counts from 0, and would turn the deck back
    pdfSeparateFragments: false, pdfMaxPagesPerSlide: 1, plugins: [RevealNotes],
  });
});

// Tab passes over the links and controls of the slides that are out of sight.
for (const change of ["ready", "slidechanged"])
  Reveal.on(change, ({ currentSlide }) => {
    for (const body of document.querySelectorAll(".slide-body"))
      body.inert = !Reveal.isPrintView() && !currentSlide.contains(body);
  });

// reveal.js ignores all keys while a control has the focus. A control that was reached by Tab
// keeps the keys that move it. One that was used with a pointer keeps none.
const CONTROL_KEYS = /^(Arrow.*|Home|End|Tab|Shift|Enter)$/;
for (const form of forms) {
  let pointed = false;
  form.dataset.preventSwipe = "";
  form.addEventListener("pointerdown", () => (pointed = true));
  form.addEventListener("keydown", (event) => {
    const ticks = event.key === " " && event.target.type === "checkbox";
    const keeps = pointed ? event.key === "Tab" : ticks || CONTROL_KEYS.test(event.key);
    pointed = false;
    if (keeps || event.ctrlKey || event.metaKey) return;
    if (/^(Page|Arrow| $|Home|End)/.test(event.key)) event.preventDefault();
    event.target.blur();
  });
}

// A slider that is moved in the speaker view moves on the audience's screen too.
for (const [slider, form] of forms.entries())
  form.addEventListener("input", () => {
    const places = controlsOf(form).map(placeOf);
    if (inSpeakerView) parent.opener?.postMessage({ slider, places }, "*");
  });
addEventListener("message", ({ data, source }) => {
  if (!data?.places || source?.parent.opener !== window) return;
  for (const [i, control] of controlsOf(forms[data.slider]).entries())
    control[control.type === "checkbox" ? "checked" : "value"] = data.places[i];
  showFrame(forms[data.slider]);
});

// Both editions have the same slides, so the other one opens at this slide.
for (const link of document.querySelectorAll(".switch"))
  link.addEventListener("click", () => (link.hash = Reveal.getSlidePath()));
