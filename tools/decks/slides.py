"""Cut a notebook into slides, by each cell's slide type."""

from dataclasses import dataclass, field
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode

from tools import course
from tools.web.layout import Place
from tools.web.outputs import outputs
from tools.web.prose import coloured, parse, prose

HIDE_INPUT = "hide-input-on-slide"
HEADINGS = ("h1", "h2", "h3", "h4")


@dataclass
class Slide:
    blocks: list[Tag] = field(default_factory=list)
    notes: list[Tag] = field(default_factory=list)
    fragments: int = 0


def slides_of(notebook: NotebookNode, source: Path, place: Place) -> list[Slide]:
    slides, heading = [Slide()], None
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        if kind == "skip":
            continue
        blocks = _blocks(cell, source, place)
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


def _blocks(cell: NotebookNode, source: Path, place: Place) -> list[Tag]:
    """A cell as a list of headings, paragraphs, listings, tables and figures."""
    text = ""
    if cell.cell_type == "markdown":
        text = prose(cell.source, source, place, cell.get("attachments"))
    elif cell.cell_type == "code":
        hidden = course.is_folded(cell) or HIDE_INPUT in cell.metadata.get("tags", [])
        if cell.source.strip() and not hidden:
            text = f"<pre>{coloured(cell.source)}</pre>"
        text += outputs(cell, place)
    soup = parse(text)
    _set_pictures_apart(soup)
    for link in soup.select("a[href]"):  # it would replace the talk, or the speaker's view
        link["target"] = "_blank"
    return [
        part if isinstance(part, Tag) else part.wrap(soup.new_tag("p"))
        for part in list(soup.children)
        if isinstance(part, Tag) or part.get_text().strip()
    ]


def _set_pictures_apart(soup: BeautifulSoup) -> None:
    """Move each paragraph's pictures into a row below it, which takes the room that is left."""
    for image in soup.select("img:not(.figure)"):
        if image.parent is soup:
            image.wrap(soup.new_tag("p"))
    for paragraph in soup.find_all("p", recursive=False):
        if images := paragraph.select("img"):
            row = soup.new_tag("div", attrs={"class": "pictures"})
            row.extend(images)
            paragraph.insert_after(row)
            if not paragraph.get_text().strip():
                paragraph.decompose()
