// A slider's form lists its frames, which were drawn at build time. After it stand the printed
// text and the picture. No frame but the first is fetched until a control is used.
const placeOf = (control) => (control.type === "checkbox" ? +control.checked : +control.value);
const controlsOf = (form) => [...form.querySelectorAll("input, select")];

function showFrame(form) {
  let index = 0; // the last control runs fastest through the frames
  for (const control of controlsOf(form)) {
    const labels = JSON.parse(control.dataset.labels);
    index = index * labels.length + placeOf(control);
    if (control.type === "range")
      control.ariaValueText = control.nextElementSibling.value = labels[placeOf(control)];
  }
  const frame = JSON.parse(form.dataset.frames)[index];
  const printed = form.nextElementSibling;
  printed.innerHTML = frame.printed;
  printed.nextElementSibling.src = frame.picture;
}

function fetchFrames({ currentTarget: form }) {
  for (const frame of JSON.parse(form.dataset.frames)) new Image().src = frame.picture;
}

for (const form of document.querySelectorAll(".knobs")) {
  form.addEventListener("input", () => showFrame(form));
  form.addEventListener("input", fetchFrames, { once: true });
  form.addEventListener("submit", (event) => event.preventDefault());
}
