"""Write a chapter's deck into a site."""

from pathlib import Path

from nbformat import NotebookNode

from slm_helpers.language import _
from tools import course
from tools.decks.slides import slides_of
from tools.web.assets import template
from tools.web.layout import TAGS, Edition, Place
from tools.web.plain import plain_title


def deck_name(chapter: Path) -> str:
    return f"slides/{chapter.stem}.html"


def handouts(deck: str) -> dict[str, str]:
    """The label and address of each form for printing of the deck at the address `deck`."""
    return {
        _("Handout"): f"{deck}?print-pdf",
        _("Handout with notes"): f"{deck}?print-pdf&showNotes=separate-page",
    }


def write_deck(notebook: NotebookNode, source: Path, edition: Edition) -> Place:
    """Write the deck of `notebook`, which was read from `source`, and return its place."""
    place = Place(edition, deck_name(source))
    page = template(Path(__file__).with_name("deck.html")).render(
        language=TAGS[edition.language],
        title=plain_title(course.title(source)),
        static=place.to_file("_static"),
        chapter=place.to_page(f"notebooks/{source.stem}.html"),
        handouts=handouts(place.to_page(place.name)),
        switches=place.switches(),
        how_to_print=_("Print this page from the browser's menu, or save it as a PDF there."),
        slides=slides_of(notebook, source, place),
    )
    place.write(page)
    return place
