"""Fonts for any label: the bundled one first, then installed ones for the letters that it lacks."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from matplotlib.font_manager import FontEntry, findfont, fontManager, get_font

# The bundled font comes first because a label with maths in it is drawn in the first font alone.
FONTS = ["SLM Sans", "DejaVu Sans"]
# Text properties for users' own words, in which a dollar sign is only a dollar sign.
LITERAL: dict[str, Any] = {"fontfamily": FONTS, "parse_math": False}


@cache
def register_fonts() -> None:
    """Tell matplotlib where the bundled fonts are, which changes none of its defaults."""
    for weight in ["Regular", "Bold"]:
        fontManager.addfont(str(files("slm_helpers.data") / "fonts" / f"SLMSans-{weight}.otf"))


def add_fonts_for(text: str) -> None:
    """Extend `FONTS` with installed fonts, until it has each letter of `text` that any font has."""
    register_fonts()
    for letter in set(text):
        _add_font_for(letter)


@cache
def _add_font_for(letter: str) -> None:
    if not letter.isprintable() or any(_draws(findfont(family), letter) for family in FONTS):
        return
    for font in sorted(fontManager.ttflist, key=_plainest_first):
        is_only_boxes = "lastresort" in font.name.replace(" ", "").lower()
        if not is_only_boxes and Path(font.fname).exists() and _draws(font.fname, letter):
            FONTS.append(font.name)
            return


def _plainest_first(font: FontEntry) -> tuple[bool, bool, str]:
    return font.style != "normal", "Sans" not in font.name, font.name


def _draws(path: str, letter: str) -> bool:
    return get_font(path).get_char_index(ord(letter)) != 0
