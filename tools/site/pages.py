"""What stands on each page of an edition."""

import json
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup
from nbformat import NotebookNode

from slm_helpers.language import _
from tools import course
from tools.decks.deck import deck_name, handouts
from tools.hygiene import anchor
from tools.links import binder_link
from tools.site.cells import notebook_body
from tools.site.download import notebook_file
from tools.site.quizzes import quizzes_of
from tools.site.reference import reference_body
from tools.web.layout import Edition, Place
from tools.web.plain import without_tex
from tools.web.prose import coloured, parse, prose


@dataclass
class Page:
    place: Place
    kind: str
    body: BeautifulSoup
    in_english: bool = False
    companions: dict[str, str] = field(default_factory=dict)  # addresses by label
    download: str = ""

    def __post_init__(self) -> None:
        """Give each heading the id that links to it are rewritten to."""
        taken = set()
        for heading in self.body.select("h1, h2, h3, h4, h5, h6"):
            name = anchor(heading.get_text())
            while not name or name in taken:
                name += "-"
            heading["id"] = name
            taken.add(name)

    @property
    def title(self) -> str:
        if self.body.h1 is None:
            raise ValueError(f"{self.place.name} has no title. Open it with a line like '# CART'.")
        return without_tex(self.body.h1.get_text())

    @property
    def sections(self) -> dict[str, str]:
        return {str(h2["id"]): without_tex(h2.get_text()) for h2 in self.body.select("h2")}


def pages_of(edition: Edition, notebooks: dict[Path, NotebookNode]) -> list[Page]:
    """Every page of the edition. `notebooks` holds each notebook with its outputs, by path."""
    pages = [_file_page(original, edition, notebooks) for original in edition.originals]

    def add(name: str, kind: str, title: str, text: str, in_english: bool = False) -> None:
        body = parse(f"<h1>{escape(title)}</h1>{text}")
        pages.append(Page(Place(edition, name), kind, body, in_english))

    def listing(kind: str) -> str:
        items = [_link(page.title, page.place.name) for page in pages if page.kind == kind]
        return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"

    how_to = _("Click the quizzes here. Run the rest in JupyterLab, which checks your answers.")
    add("exercises.html", "list", _("Exercises"), f"<p>{escape(how_to)}</p>{listing('exercises')}")
    add("solutions.html", "list", _("Solutions"), listing("solutions"))
    add("decks.html", "list", _("Slides"), _decks([p for p in pages if p.kind == "chapter"]))
    reference = reference_body(Place(edition, "reference.html"))
    add("reference.html", "doc", _("Reference"), reference, in_english=True)
    add("search.html", "search", _("Search"), "")
    return pages


def _link(label: str, address: str) -> str:
    return f'<a href="{escape(address)}">{escape(label)}</a>'


def _decks(chapters: list[Page]) -> str:
    how_to = _("Arrow keys move, S shows the speaker notes, F fills the screen and Esc shows all.")
    rows = []
    for chapter in chapters:
        deck = deck_name(Path(chapter.place.name))
        links = {chapter.title: deck, **handouts(deck)}
        rows.append("".join(f"<td>{_link(*link)}</td>" for link in links.items()))
    return f"<p>{escape(how_to)}</p><table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _file_page(original: Path, edition: Edition, notebooks: dict[Path, NotebookNode]) -> Page:
    place, source = Place(edition, edition.name(original)), edition.source(original)
    name = source.relative_to(edition.root).as_posix()
    in_english = source == original
    if source.suffix == ".py":
        code = coloured(source.read_text(encoding="utf-8"))
        return Page(place, "code", parse(f"<h1>{name}</h1><pre>{code}</pre>"), in_english)
    if source.suffix == ".md":
        return Page(place, "doc", parse(prose(course.markdown(source), source, place)), in_english)

    kind = "chapter" if original.parent.name == "notebooks" else original.parent.name
    quizzes = {}
    if kind != "chapter":
        quizzes = quizzes_of(notebooks[source.parents[1] / "solutions" / source.name])
    body = parse(notebook_body(notebooks[source], source, place, quizzes))
    file = notebook_file(notebooks[source])
    place.publish(f"{name}.js", f"saveNotebook({json.dumps(file.decode())});".encode())  # site.js
    download = place.publish(name, file)
    return Page(place, kind, body, in_english, _companions(original, place), download)


def _companions(original: Path, place: Place) -> dict[str, str]:
    """The other forms of a chapter."""
    edition = place.edition
    folder = edition.root / "notebooks"
    forms = {
        _("Chapter"): folder / original.name,
        _("Exercises"): folder / "exercises" / original.name,
        _("Solutions"): folder / "solutions" / original.name,
    }
    links = {
        label: place.to_page(edition.name(form))
        for label, form in forms.items()
        if form in edition.pages and form != original
    }
    if original.parent == folder:
        deck = place.to_page(deck_name(original))
        links = {_("Slides"): deck, **handouts(deck), **links}
    if binder := binder_link(edition.root, edition.source(original)):
        links[_("Run on Binder")] = binder
    return links
