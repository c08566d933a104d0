// The menu, which is a drawer on a narrow screen, and the enlarging of figures.
const menu = document.getElementById("the-menu");
const enlargement = document.getElementById("the-enlargement");

function showPlaceInMenu() {
  menu.scrollTop = (menu.querySelector("[aria-current]")?.offsetTop ?? 0) - menu.clientHeight / 3;
}
showPlaceInMenu();
menu.addEventListener("toggle", showPlaceInMenu);
menu.addEventListener("click", ({ target }) => target.closest("a") && menu.togglePopover(false));

function enlarge(image) {
  const copy = Object.assign(new Image(), { src: image.src, alt: image.alt });
  enlargement.querySelector("img")?.remove();
  enlargement.append(copy);
  enlargement.showModal();
}
enlargement.addEventListener("click", () => enlargement.close());
for (const image of document.querySelectorAll("article img:not(a img)")) {
  image.tabIndex = 0;
  image.addEventListener("click", () => enlarge(image));
  image.addEventListener("keypress", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // or it would press the dialog's button too
    enlarge(image);
  });
}

// The other edition searches for the same words.
for (const link of document.querySelectorAll(".switch")) link.search = location.search;

// On a page opened from a folder, a browser may show a linked notebook instead of saving it, and
// will not fetch it. It does run scripts, so each notebook is also there as a call of saveNotebook.
const notebook = document.getElementById("the-notebook");
function saveNotebook(text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  const download = decodeURIComponent(notebook.pathname.split("/").at(-1));
  Object.assign(document.createElement("a"), { href, download }).click();
}
if (location.protocol == "file:") {
  notebook?.addEventListener("click", (event) => {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${notebook.href}.js` }));
  });
}
