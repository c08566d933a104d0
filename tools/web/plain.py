"""HTML and titles as plain text with no TeX in it, for menus, tabs and search results."""

import re
import unicodedata

from tools.web.prose import MARKDOWN, parse

MATHS = re.compile(r"\\\((.*?)\\\)|\\\[.*?\\\]|\\begin\{.*\\end\{.*?\}|\$+([^$]+)\$+", re.DOTALL)
SYMBOLS = {"le": "≤", "ge": "≥", "ne": "≠", "infty": "∞", "times": "×", "cdot": "·", "log": "log"}


def _symbol(command: re.Match[str]) -> str:
    name = command[1].replace("lambda", "lamda")  # as Unicode spells it
    try:
        return SYMBOLS.get(name) or unicodedata.lookup(f"GREEK SMALL LETTER {name}")
    except KeyError:
        return command[0]


def _readable(maths: re.Match[str]) -> str:
    """A formula as simple as `k = 3` or `α`. Dots stand for any other."""
    text = re.sub(r"\\([a-z]+)", _symbol, maths[1] or maths[2] or "…")
    return "…" if re.search(r"[\\{}^_]", text) else text


def without_tex(text: str) -> str:
    return " ".join(MATHS.sub(_readable, text).split())


def plain_title(markdown: str) -> str:
    return without_tex(parse(MARKDOWN.renderInline(markdown)).get_text())
