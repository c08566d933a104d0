"""What surrounds each page: the menu, the search box, the language switch and the way on."""

from pathlib import Path

from slm_helpers.language import _
from tools.site.download import ARCHIVE
from tools.site.pages import Page
from tools.web.assets import template
from tools.web.layout import TAGS


def _words() -> dict[str, str]:
    return {
        "skip": _("Skip to the text"),
        "contents": _("Contents"),
        "search": _("Search"),
        "found": _("Pages found: {count}"),
        "nothing": _("Nothing was found. Try fewer words, or the glossary."),
        "notebook": _("Download the notebook"),
        "archive": _("Download the whole course"),
        "english_only": _("This page is in English only."),
        "previous": _("Previous"),
        "next": _("Next"),
        "close": _("Close"),
    }


def write_pages(pages: list[Page]) -> None:
    """Write the pages of one edition, of which the first is the front page."""
    front, *rest = pages

    def of_kind(kind: str) -> list[Page]:
        return [page for page in rest if page.kind == kind]

    menu = {
        _("Chapters"): of_kind("chapter"),
        _("Practise and teach"): of_kind("list"),
        _("Look up"): sorted(of_kind("doc"), key=lambda page: page.place.name != "reference.html"),
    }
    titles = {page.place.name: page.title for page in pages}
    for page in pages:
        place = page.place
        series = [front, *of_kind("chapter")] if page is front else of_kind(page.kind)
        series = series if page is front or page.download else [page]
        position = [other.place.name for other in series].index(place.name)
        text = template(Path(__file__).with_name("page.html")).render(
            page=page,
            place=place,
            titles=titles,
            language=TAGS[place.edition.language],
            untranslated=page.in_english and place.edition.language != "en",
            menu=menu,
            words=_words(),
            archive=place.to_file(ARCHIVE),
            static=place.to_file("_static"),
            has_maths=bool(page.body.select(".math, details:not(.folded)")),
            previous=series[position - 1 : position],
            next=series[position + 1 : position + 2],
        )
        place.write(text)
