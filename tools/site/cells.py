"""A notebook as the body of a page."""

from html import escape
from pathlib import Path

from nbformat import NotebookNode

from slm_helpers.language import _
from tools import course
from tools.exercises import SOLUTION
from tools.site.quizzes import Quiz, clickable
from tools.web.layout import Place
from tools.web.outputs import outputs
from tools.web.prose import coloured, prose


def notebook_body(
    notebook: NotebookNode, source: Path, place: Place, quizzes: dict[str, Quiz]
) -> str:
    parts, in_quiz = [], False
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            text = prose(cell.source, source, place, cell.get("attachments"))
            in_quiz = cell.get("id") in quizzes
            parts.append(clickable(text, quizzes[cell.id]) if in_quiz else text)
        # A click takes the place of a quiz's code.
        elif cell.cell_type == "code" and cell.source.strip() and not in_quiz:
            parts.append(f'<div class="cell">{_input(cell)}{outputs(cell, place)}</div>')
    return "\n".join(parts)


def _input(cell: NotebookNode) -> str:
    code = SOLUTION.sub(lambda block: block["body"].rstrip(), cell.source)  # drop the markers
    listing = f"<pre>{coloured(code)}</pre>"
    if "key" in cell.metadata.get("tags", []):
        line = _("Show how this is checked")
    elif course.is_folded(cell):
        line = code.partition("\n")[0].removeprefix("# ")
    else:
        return listing
    summary = f"<summary>{escape(line)}</summary>"
    return f'<details class="folded mathjax_ignore">{summary}{listing}</details>'
