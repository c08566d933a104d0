"""Faults in a stored notebook that nbval lets through."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from tools.course import markdown, only_draws, saved_by_jupyter

MAX_CELL_LINES = 20
MAX_DRAWING_LINES = 40
# JupyterLab stores the type that it lists as "-" as an empty string.
SLIDE_TYPES = ("slide", "subslide", "fragment", "notes", "skip", "")
UNWANTED_TEXT = {
    "a warning": r"\w*Warning: ",
    "a local path": r"(?<![\w.:/])/(home|Users|root|tmp|work|var|opt|usr|mnt)/|\b[A-Z]:\\\w"
    r"|site-packages",
    "a memory address": r" at 0x[0-9a-fA-F]{6}",
}
DRAWS = re.compile(r"\b(plt|ax|axes|fig|figure)[.\[]\w|\b(plot_\w+|draw_\w+|explore)\(")
CODE_OR_MATHS = re.compile(r"```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]+\$", re.DOTALL)


def _name(number: int, cell: NotebookNode) -> str:
    return f"cell {number} ({cell.source.strip()[:40]!r})"


def output_faults(notebook: NotebookNode) -> Iterator[str]:
    """Cells that were not run in order, or that show what a reader should not see."""
    if saved_by_jupyter(notebook):
        yield "it was saved from Jupyter: store it with python -m tools.refresh"
    count = 0
    for number, cell in enumerate(notebook.cells):
        if r"\operatorname" in cell.source:
            yield rf"{_name(number, cell)} uses \operatorname, which GitHub lacks: use \mathrm"
        if cell.cell_type != "code":
            continue
        name = _name(number, cell)
        count += 1
        if cell.execution_count != count:
            yield f"{name} is unexecuted or was run out of order"
        if re.search(r"nbval.(skip|ignore)", f"{cell.source} {cell.metadata}", re.IGNORECASE):
            yield f"{name} is hidden from nbval"
        for output in cell.outputs:
            data = output.get("data", {})
            if output.output_type == "error" or output.get("name") == "stderr":
                yield f"{name} shows an error or stderr"
            if "application/vnd.jupyter.widget-view+json" in data:
                yield f"{name} shows a widget, which is blank without a kernel"
            if "image/png" in data and not cell.metadata.get("alt"):
                yield f"{name} shows a figure, but has no `alt` in its metadata"
            texts = [output.get("text", ""), *(data[k] for k in data if k.startswith("text/"))]
            for what, pattern in UNWANTED_TEXT.items():
                if re.search(pattern, "\n".join(texts)):
                    yield f"{name} shows {what}"


def chapter_faults(notebook: NotebookNode) -> Iterator[str]:
    """Cells that have no place in the deck, are too long to take in, or would baffle a reader."""
    for number, cell in enumerate(notebook.cells):
        if cell.metadata.get("slideshow", {}).get("slide_type") not in SLIDE_TYPES:
            yield f"{_name(number, cell)} has no slideshow.slide_type out of {SLIDE_TYPES}"
        limit = MAX_DRAWING_LINES if only_draws(cell) else MAX_CELL_LINES
        if cell.cell_type == "code" and len(cell.source.splitlines()) > limit:
            yield f"{_name(number, cell)} has more than {limit} lines"
        if cell.cell_type == "code" and _has_bare_assert(cell.source):
            yield f"{_name(number, cell)} has an assert that does not say what to do if it fails"


def _has_bare_assert(source: str) -> bool:
    nodes = ast.walk(ast.parse(TransformerManager().transform_cell(source)))
    return any(isinstance(node, ast.Assert) and node.msg is None for node in nodes)


def drawing_share(notebook: NotebookNode) -> float:
    """The share of the lines of code in sight that draw."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and not only_draws(cell)]
    lines = [line for cell in cells for line in cell.source.splitlines() if line.strip()]
    return sum(bool(DRAWS.search(line)) for line in lines) / len(lines)


def anchor(heading: str) -> str:
    """What is left of a heading in a link to it, whether spelled for Jupyter or for GitHub."""
    return re.sub(r"[\W_]", "", unquote(heading)).lower()


def broken_links(path: Path) -> Iterator[str]:
    """The relative links of a notebook or Markdown page that lead to no file or no heading."""
    prose = CODE_OR_MATHS.sub("", markdown(path))
    for link in re.findall(r"""(?:\]\(|\b(?:href|src)=["'])([^)\s"']+)""", prose):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = path.parent / unquote(parts.path) if parts.path else path
        if not target.exists():
            yield link
        elif parts.fragment and target.suffix in (".md", ".ipynb"):
            headings = re.findall(r"^#+ (.+)$", markdown(target), flags=re.MULTILINE)
            if anchor(parts.fragment) not in map(anchor, headings):
                yield link
