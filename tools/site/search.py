"""An edition's search index: the plain text of each section. static/search.js reads it."""

import copy
import json
from typing import Any

from bs4 import Tag

from tools.site.pages import Page
from tools.web.layout import Edition, Place
from tools.web.plain import without_tex

# A chapter that teaches a word comes before the pages that only use it.
WEIGHTS = {"chapter": 3.0, "doc": 1.0, "exercises": 0.6, "solutions": 0.4}
NOT_PROSE = "pre, style, form, .folded, .output, .reason, .source"


def _sections(page: Page) -> list[dict[str, str]]:
    body = copy.copy(page.body)
    for part in body.select(NOT_PROSE):
        part.extract()
    sections = [{"id": "", "heading": "", "text": ""}]
    for block in body.children:
        text = without_tex(block.get_text())
        if isinstance(block, Tag) and block.name in ("h2", "h3"):
            sections.append({"id": str(block["id"]), "heading": text, "text": ""})
        elif text and isinstance(block, Tag) and block.name != "h1":
            sections[-1]["text"] += text + " "
    return sections


def write_index(pages: list[Page], edition: Edition) -> None:
    index: list[dict[str, Any]] = [
        {
            "address": page.place.name,
            "title": page.title,
            "weight": WEIGHTS[page.kind],
            "sections": _sections(page),
        }
        for page in pages
        if page.kind in WEIGHTS
    ]
    # A script, since a page opened from a folder may not fetch data.
    script = f"const PAGES = {json.dumps(index, ensure_ascii=False)};\n"
    Place(edition, "search-index.js").write(script)
