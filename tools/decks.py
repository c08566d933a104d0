"""Build and check a chapter's deck: python -m tools.decks NOTEBOOK [--shots DIR]

The deck is made from the stored outputs, cut into slides by each cell's slide type.
"""

import argparse
import base64
import html
import io
import re
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tools import assets, browser, course
from tools.layout import site_link

if TYPE_CHECKING:
    from playwright.sync_api import Page

HIDE_INPUT = "hide-input-on-slide"
HEADINGS = ("h1", "h2", "h3", "h4")
SLIDE_WIDTH = 1152  # between the margins
LEAST_FIGURE_HEIGHT = 300
GREATEST_ENLARGEMENT = 1.6


def _coloured(code: str, language: str = "python", _attributes: str = "") -> str:
    if language != "python":
        return html.escape(code)
    return highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))


def _tex(source: str, options: dict[str, Any]) -> str:
    return (r"\[%s\]" if options["display_mode"] else r"\(%s\)") % html.escape(source)


MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": _coloured})
    .enable("table")
    .use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_tex)
    .use(amsmath_plugin)
)
# Jupyter lets $$...$$ stand inside a paragraph, where a <div> may not.
MARKDOWN.add_render_rule(
    "math_inline_double",
    lambda _, tokens, i, *__: (
        f'<span class="math">{_tex(tokens[i].content, {"display_mode": True})}</span>'
    ),
)


def _figure(output: NotebookNode, alt: str) -> str:
    """A picture that takes the room left on its slide, within limits that keep it legible."""
    png = output.data["image/png"]
    width, height = Image.open(io.BytesIO(base64.b64decode(png))).size
    shown_height = output.metadata.get("image/png", {}).get("height", height)
    most = min(shown_height * GREATEST_ENLARGEMENT, SLIDE_WIDTH * height / width)
    least = min(LEAST_FIGURE_HEIGHT, shown_height, most)
    style = f"min-height: {least:.0f}px; max-height: {most:.0f}px"
    source = f"data:image/png;base64,{png}"
    return f'<img class="figure" alt="{html.escape(alt)}" style="{style}" src="{source}">'


def _output(output: NotebookNode, alt: str) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    if "image/png" in data:
        return _figure(output, alt)
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return MARKDOWN.render(data[kind])
    text = output.get("text", data.get("text/plain", ""))
    return f'<pre class="printed">{html.escape(text.rstrip())}</pre>'


def _blocks(cell: NotebookNode) -> list[Tag]:
    """A cell as a list of headings, paragraphs, listings, tables and figures."""
    text = ""
    if cell.cell_type == "markdown":
        text = MARKDOWN.render(cell.source)
    elif cell.cell_type == "code":
        if not course.is_folded(cell) and HIDE_INPUT not in cell.metadata.get("tags", []):
            text = f"<pre>{_coloured(cell.source)}</pre>"
        text += "".join(_output(output, cell.metadata.get("alt", "")) for output in cell.outputs)
    # Punctuation joins the formula before it, or a line could start with a comma.
    text = re.sub(r"\\\)</span>([,.:;?)]+)", r"\\)\1</span>", text)
    soup = BeautifulSoup(text, "html.parser")
    return [
        part if isinstance(part, Tag) else part.wrap(soup.new_tag("p"))
        for part in list(soup.children)
        if isinstance(part, Tag) or part.get_text().strip()
    ]


@dataclass
class Slide:
    blocks: list[Tag] = field(default_factory=list)
    notes: list[Tag] = field(default_factory=list)
    fragments: int = 0

    def __str__(self) -> str:
        body, notes = ("\n".join(map(str, part)) for part in (self.blocks, self.notes))
        return (
            f'<section><div class="slide-body">{body}</div>'
            f'<aside class="notes">{notes}</aside></section>'
        )


def slides_of(notebook: NotebookNode) -> list[Slide]:
    slides, heading = [Slide()], None
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        blocks = _blocks(cell)
        if kind == "skip":
            continue
        if kind == "notes":
            slides[-1].notes += blocks
            continue
        if kind in ("slide", "subslide") and slides[-1].blocks:
            slides.append(Slide())
        slide = slides[-1]
        if kind == "subslide" and heading and not (blocks and blocks[0].name in HEADINGS):
            slide.blocks.append(heading)
        slide.fragments += kind == "fragment"
        for block in blocks:
            if slide.fragments:
                block["class"] = " ".join([*block.get_attribute_list("class"), "fragment"])
                block["data-fragment-index"] = str(slide.fragments)
            elif block.name in HEADINGS[1:]:
                heading = block
        slide.blocks += blocks
    return slides


def write_deck(chapter: Path, root: Path, out: Path) -> str:
    """Write the chapter's deck into the site at `out`, and return its place there."""
    place = f"slides/{chapter.stem}.html"
    slides = BeautifulSoup("\n".join(map(str, slides_of(course.read(chapter)))), "html.parser")
    for link in slides.select("a[href]"):
        if address := site_link(str(link["href"]), chapter, place, root, out):
            link["href"] = address
        else:
            link.unwrap()
    for image in slides.select("img[src]:not(.figure)"):
        image["src"] = site_link(str(image["src"]), chapter, place, root, out) or ""
    page = Template((assets.WEB / "deck.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(course.title(chapter).replace("$", "")),
        name=chapter.stem,
        code_colours="\n".join(HtmlFormatter(style="xcode").get_token_style_defs("pre")),
        slides=slides,
    )
    (out / "slides").mkdir(parents=True, exist_ok=True)
    (out / place).write_text(page, encoding="utf-8")
    return place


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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--shots", type=Path, metavar="DIR", help="write contact sheets here")
    arguments = parser.parse_args()
    for path in arguments.notebooks:
        if path.suffix != ".ipynb" or not path.is_file():
            parser.error(f"there is no notebook {path}")
    executable = browser.find_browser() or sys.exit(browser.NO_BROWSER)

    failed = False
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.serve(Path(folder)) as address,
        browser.open_browser(executable) as chromium,
    ):
        assets.copy_to(Path(folder, "_static"))
        for path in arguments.notebooks:
            place = write_deck(path.resolve(), course.ROOT, Path(folder))
            page = browser.new_page(chromium)
            faults = browser.page_faults(page, f"{address}/{place}")
            count = page.evaluate("Reveal.getTotalSlides()")
            print(f"{path.name}: {count} slides, {len(faults)} faults", *faults, sep="\n  ")
            if arguments.shots:
                print(*contact_sheets(page, arguments.shots / path.stem), sep="\n")
            page.close()
            failed = failed or bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
