"""Where a tree's cards go. Lengths are in ems (the font size), so one layout suits any size."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from .fonts import FONTS, register_fonts
from .style import shorten
from .tree_cards import Card

LINE, PAD, BAR, GAP, DROP = 1.25, 0.3, 0.65, 0.55, 1.5


@dataclass
class Box:
    """A card's lines of text, its size, and the middle of its top side (y grows downwards)."""

    card: Card
    parent: "Box | None"
    title: list[str]
    detail: list[str]
    edge: list[str]
    width: float
    height: float
    x: float = 0
    y: float = 0
    band: float = 0  # The top of the strip, free of boxes and labels, in which its edge bends.


def lay_out(root: Card, roomy: float) -> tuple[list[Box], float, float]:
    """A box for each card, level by level, and the width and height of the whole tree.

    A tree narrower than `roomy` is spread out towards that width.
    """
    levels = [[_measure(root, None)]]
    while below := [_measure(child, box) for box in levels[-1] for child in box.card.children]:
        levels.append(below)
    boxes = [box for level in levels for box in level]

    # From the leaves up, push each subtree against its left siblings until their outlines touch.
    # An outline is the left and right end of each level, measured from the subtree's root.
    families: dict[int, list[tuple[Box, np.ndarray]]] = {}
    for box in reversed(boxes):
        family, joint = families.get(id(box), [])[::-1], np.empty((0, 2))
        for child, outline in family:
            n = min(len(joint), len(outline))
            child.x = (joint[:n, 1] - outline[:n, 0]).max() + GAP if n else 0
            shared = np.column_stack([joint[:n, 0], outline[:n, 1] + child.x])
            joint = np.vstack([shared, joint[n:], outline[n:] + child.x])
        middle = family[-1][0].x / 2 if family else 0
        for child, _ in family:
            child.x -= middle
        half = max([_room(box)[0], *map(text_width, box.edge)]) / 2
        outline = np.vstack([[-half, half], joint - middle])
        families.setdefault(id(box.parent), []).append((box, outline))

    stretch = np.clip(roomy / np.ptp(outline), 1, 1.6)
    boxes[0].x, bottom = -outline[:, 0].min(), -DROP
    for level in levels:
        top = bottom + DROP + LINE * max(len(box.edge) for box in level)
        for box in level:
            box.x = stretch * box.x + (box.parent.x if box.parent else 0)
            box.y, box.band = top, bottom
        bottom = top + max(_room(box)[1] for box in level)
    return boxes, stretch * np.ptp(outline), bottom


@lru_cache(maxsize=4096)
def text_width(text: str, bold: bool = False) -> float:
    """The width of one line, with a little to spare for letters that are snapped to pixels."""
    register_fonts()
    font = FontProperties(family=FONTS, weight="bold" if bold else "normal", size=1)
    return 1.04 * text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


@lru_cache(maxsize=4096)
def wrap(text: str, width: float) -> list[str]:
    """Lines of about `width` ems at most. They break between words, and never inside a number."""
    lines = [""]
    for word in re.findall(r"[≤>] \S+ ?|[A-Za-zÀ-ž\d.,()%<+-]{1,20}[_ ]?|.", text):
        if lines[-1] and text_width((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines if line.strip()]


def _measure(card: Card, parent: Box | None) -> Box:
    title, detail = wrap(shorten(card.title), 12), card.detail.splitlines()
    widths = [text_width(line, bold=True) for line in title] + list(map(text_width, detail))
    width = max([2.4, *widths]) + 2.6 * PAD
    height = LINE * len(title + detail) + BAR * bool(card.bar) + 2 * PAD
    return Box(card, parent, title, detail, wrap(shorten(card.edge), 8.5), width, height)


def _room(box: Box) -> tuple[float, float]:
    other = _measure(box.card.stand_in, None) if box.card.stand_in else box
    return max(box.width, other.width), max(box.height, other.height)
