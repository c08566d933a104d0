"""Problems as HTML that prints alike everywhere, since each file carries its own font."""

import re
import string
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from slm_helpers.language import _
from tools.worksheets.dealing import Sheet
from tools.worksheets.problem import Node

FONT = files("slm_helpers.data") / "fonts" / "SLMSans-Regular.otf"
SUBSCRIPT = re.compile(r"_([0-9A-Za-zα]+)")


def body(sheet: Sheet, number: str, is_key: bool) -> str:
    """One student's pages, or those of their key."""
    heading = _("Key to sheet {number}") if is_key else _("Sheet {number}")
    words = {
        "heading": heading.format(number=number),
        "name": _("Name"),
        "student_number": _("Student number"),
        "code": _("code"),
        "rules": _("Rules"),
        "work": _("Show your working here, to three decimals, and underline your answers."),
        "answer": _("Answer:"),
        "rounding": _(
            "The key rounds only what it prints. Working that rounds on the way may differ in the "
            "last digits, but makes the same choices."
        ),
    }
    return _macros().pages(sheet, words, is_key)


def document(pages: str, title: str, language: str) -> bytes:
    # With all of ASCII always in, a whole class needs only a few different cuts of the font.
    font = _cut_font(frozenset(pages).union(string.printable))
    return _macros().document(Markup(pages), title, language, font).encode()


@cache
def _cut_font(characters: frozenset[str]) -> str:
    """The bundled font with these characters only, in base64. Whole, it is 1.6 MB."""
    font = TTFont(BytesIO(FONT.read_bytes()), recalcTimestamp=False)
    cutter = Subsetter(Options(layout_features=[], name_IDs=["*"]))  # The names hold the licence.
    cutter.populate(text="".join(sorted(characters)))
    cutter.subset(font)
    font.save(cut := BytesIO())
    return b64encode(cut.getvalue()).decode()


def _with_subscripts(text: object) -> Markup:
    return Markup(SUBSCRIPT.sub(r"<sub>\1</sub>", str(escape(text))))


def _boxes(tree: Node) -> list[dict[str, Any]]:
    """Each node, with its level and its parent's place in this list. Each gets a column."""

    def left_to_right(node: Node | None, parent: Node, level: int) -> Iterator[tuple]:
        if node is not None:
            yield from left_to_right(node.left, node, level + 1)
            yield node, parent, level
            yield from left_to_right(node.right, node, level + 1)

    found = list(left_to_right(tree, tree, 0))
    column = {id(node): place for place, (node, *rest) in enumerate(found)}
    return [{"node": n, "parent": column[id(parent)], "level": level} for n, parent, level in found]


@cache
def _macros() -> Any:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(maths=_with_subscripts, boxes=_boxes)
    return environment.get_template("page.html").module
