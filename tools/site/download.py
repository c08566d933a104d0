"""Notebooks and the whole course as downloads, with nothing in them that a learner added."""

import copy
import zipfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from tools import course
from tools.refresh import normalise
from tools.web.frames import SLIDER

ARCHIVE = "slm-course.zip"
# All but the notebooks and tables. Learners put their own files beside those.
PATTERNS = """
    README*.md CHANGELOG.md LICENSE run.py conftest.py pyproject.toml environment.yml
    requirements*.txt .gitignore .gitattributes .jupyter/*.py .jupyter/labconfig/*
    .jupyter/labextensions/*/* data/*.md data/*.py data/fonts/* data/licences/*
    docs/**/* slm_helpers/**/* tests/**/* tools/**/* translations/**/*
""".split()  # noqa: SIM905
LEFT_OUT = {"__pycache__", "node_modules", ".ipynb_checkpoints", ".DS_Store"}


def notebook_file(notebook: NotebookNode) -> bytes:
    """A notebook as `tools.refresh` stores it, with a saved picture in place of each slider."""
    notebook = copy.deepcopy(notebook)
    if any(cell.get("outputs") for cell in notebook.cells):
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = [part for output in cell.outputs for part in _saved(output, cell)]
        normalise(notebook)
    return (nbformat.writes(notebook) + "\n").encode()


def _saved(output: NotebookNode, cell: NotebookNode) -> list[NotebookNode]:
    data = output.get("data", {})
    if "execution_count" in output:
        output.execution_count = cell.execution_count
    if SLIDER not in data:
        return [output]
    return [
        v4.new_output("stream", text=data["text/plain"]),
        v4.new_output("display_data", {"image/png": data["image/png"]}),
    ]


def course_files(root: Path) -> list[Path]:
    """The course's files other than its notebooks. A table counts if data/README.md credits it."""
    files = [path for pattern in PATTERNS for path in root.glob(pattern) if path.is_file()]
    credits = root / "data" / "README.md"
    if credits.exists():
        text = course.markdown(credits)
        files += [table for table in root.glob("data/*.csv") if f"`{table.stem}`" in text]
    return sorted(path for path in files if not LEFT_OUT & set(path.relative_to(root).parts))


def write_archive(
    root: Path, out: Path, notebooks: dict[Path, NotebookNode], linked: set[Path]
) -> None:
    """Pack the course, with these `notebooks`, and the files that they show or link to."""
    folder = Path(Path(ARCHIVE).stem)
    files = {*course_files(root), *(path for path in linked if path.is_relative_to(root))}
    with zipfile.ZipFile(out / ARCHIVE, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as pack:
        for path in sorted(files):
            pack.write(path, folder / path.relative_to(root))
        for path, notebook in notebooks.items():
            pack.writestr((folder / path.relative_to(root)).as_posix(), notebook_file(notebook))
