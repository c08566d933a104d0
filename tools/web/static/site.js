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
