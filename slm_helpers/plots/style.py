"""One look for every picture: fonts, colours and sizes."""

from colorsys import hsv_to_rgb
from itertools import chain, count
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb

from ..inputs import encode_categories
from .fonts import FONTS, LITERAL, add_fonts_for, register_fonts

# Okabe and Ito's colours, which colour-blind readers can tell apart: blue, orange, green, pink,
# sky blue, vermilion, yellow and (for their black) dark grey.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#444444")
EAST_ASIAN_SAMPLE = "臺駅이"  # traditional Chinese, Japanese and Korean, which our font lacks
INK, MUTED = "#1f2933", "#52606d"

STYLE: dict[Any, Any] = {
    "font.family": FONTS,
    "font.size": 12,
    "figure.figsize": (7, 4),
    "figure.dpi": 100,
    "figure.constrained_layout.use": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.titlesize": 13,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "lines.linewidth": 2,
    "legend.fontsize": 11,
    "legend.edgecolor": "#e4e7eb",
    "legend.framealpha": 0.9,
    "image.cmap": "cividis",
}

# The classes of the bundled tables, and small whole numbers, in the order of the palette.
_FAMILIES = [
    "setosa versicolor virginica",
    "class_0 class_1 class_2",
    "Adelie Chinstrap Gentoo",
    "benign malignant",
    "democrat republican",
    "yes no",
    "是 否",
    "0 1 2 3 4 5 6 7",
]
_USUAL = {name: PALETTE[i] for family in _FAMILIES for i, name in enumerate(family.split())}


def use_style() -> None:
    """Give all later plots the course's look: large text, safe colours and a Chinese font.

    This changes matplotlib's settings until the kernel is restarted.

    >>> use_style()
    >>> plt.rcParams["font.size"]
    12.0
    """
    add_fonts_for(EAST_ASIAN_SAMPLE)
    plt.rcParams.update(STYLE)


def class_colors(labels: Any) -> dict[Any, str]:
    """Return a dict from each distinct label in `labels`, in sorted order, to its colour.

    A class of a bundled table keeps its colour whichever other classes are present. The rest
    take the free colours of `PALETTE` in order, and then further ones. No two share a colour.

    >>> class_colors(["no", "yes", "no"])
    {'no': '#e69f00', 'yes': '#0072b2'}
    """
    classes = encode_categories(pd.Series(list(labels), dtype=object))[1]
    colors: dict[Any, str] = {}
    for label in classes:
        if str(label) in _USUAL and _USUAL[str(label)] not in colors.values():
            colors[label] = _USUAL[str(label)]
    taken = set(colors.values())
    # Steps of irrational size keep hue, saturation and brightness from coming round again.
    further = (
        to_hex(hsv_to_rgb(i * 0.618034 % 1, 0.9 - i * 0.414214 % 0.5, 0.5 + i * 0.732051 % 0.4))
        for i in count()
    )
    free = (color for color in chain(PALETTE, further) if color not in taken)
    for label in classes:
        if label not in colors:
            colors[label] = next(free)
            taken.add(colors[label])
    return {label: colors[label] for label in classes}


def tint(color: str, strength: float) -> str:
    """`color` mixed with white: 0 gives white and 1 the colour itself."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(color)))
    return to_hex((red, green, blue))


def get_axes(ax: Axes | None, size: tuple[float, float] = STYLE["figure.figsize"]) -> Axes:
    """The caller's Axes, or a new one in the course's style, `size` inches wide and high."""
    register_fonts()
    if ax is None:
        # A notebook's first figure switches on its display, which rc_context would undo.
        figure = plt.figure(figsize=size, layout="constrained")
        with plt.rc_context(STYLE):
            ax = figure.add_subplot()
        ax.tick_params(labelfontfamily=FONTS, labelsize=STYLE["font.size"])
    return ax


def add_legend(ax: Axes, handles: list[Any], labels: list[str], **options: Any) -> None:
    """A legend that shows its labels as they are written."""
    add_fonts_for("".join(labels))
    for text in ax.legend(handles, labels, **options).get_texts():
        text.set(**LITERAL)


def shorten(label: Any, limit: int = 48) -> str:
    """The label on one line. A long one loses its middle, since similar names differ at an end."""
    text = " ".join(str(label).split())
    add_fonts_for(text)
    if len(text) <= limit:
        return text
    # Whole words only, since half of one category's name could be the name of another.
    head, tail = text[: limit * 2 // 3].rsplit(" ", 1)[0], text[-limit // 3 :].split(" ", 1)[-1]
    return f"{head} … {tail}"
