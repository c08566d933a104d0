"""Photograph a deck."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

if TYPE_CHECKING:
    from playwright.sync_api import Page


def contact_sheets(page: "Page", stem: Path) -> list[Path]:
    """Photograph the open deck, six slides to a sheet, into files named after `stem`."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    for old in stem.parent.glob(f"{stem.name}-sheet-*.png"):
        old.unlink()
    page.add_style_tag(content=".reveal * { transition: none !important }")
    count = page.evaluate("Reveal.getTotalSlides()")
    paths: list[Path] = []
    for first in range(0, count, 6):
        sheet = Image.new("RGB", (2 * 810 + 10, 3 * 460 + 10), "grey")
        for place, index in enumerate(range(first, min(first + 6, count))):
            page.evaluate("index => Reveal.slide(index, 0, 99)", index)
            shot = Image.open(io.BytesIO(page.screenshot())).resize((800, 450))
            sheet.paste(shot, (10 + place % 2 * 810, 10 + place // 2 * 460))
        paths.append(stem.with_name(f"{stem.name}-sheet-{len(paths) + 1:02}.png"))
        sheet.save(paths[-1])
    return paths
