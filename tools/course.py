"""Where the course's notebooks and pages are, and how to read them."""

import hashlib
import os
import re
from collections import Counter
from pathlib import Path

import nbformat
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = ROOT / "notebooks"
CHINESE = NOTEBOOKS / "zh"
PICTURE = "docs/course.png"  # in the README
DRAWING_MARK = "# Draw "


def is_course_notebook(path: Path) -> bool:
    """True of `07_pruning.ipynb`, but not of `Untitled.ipynb` or `07_pruning-Copy1.ipynb`."""
    return re.fullmatch(r"\d\d_\w+\.ipynb", path.name) is not None


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(filter(is_course_notebook, folder.glob("*.ipynb")))


def chapters(root: Path = ROOT) -> list[Path]:
    return notebooks_in(root / "notebooks")


def solutions(root: Path = ROOT) -> list[Path]:
    return notebooks_in(root / "notebooks" / "solutions")


def exercises(root: Path = ROOT) -> list[Path]:
    return notebooks_in(root / "notebooks" / "exercises")


def translation(root: Path, original: Path, language: str) -> Path:
    """Where a translation would be: README.zh.md, docs/zh/NAME or notebooks/zh/NAME."""
    if language == "en":
        return original
    top, *rest = original.relative_to(root).parts
    if rest:
        return root.joinpath(top, language, *rest)
    return original.with_suffix(f".{language}{original.suffix}")


def short_name(path: Path) -> str:
    """A notebook's name within the course, such as zh/solutions/07_pruning.ipynb."""
    top = NOTEBOOKS if path.is_relative_to(NOTEBOOKS) else path.parents[1]
    return path.relative_to(top).as_posix()


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def derive_ids(notebook: NotebookNode) -> None:
    """Give each cell an id that follows from its source, and not from chance."""
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]


def is_strict() -> bool:
    """True under .ci/run, which tests every file as it stands, in both languages."""
    return os.environ.get("SLM_STRICT") == "1"


def saved_by_jupyter(notebook: NotebookNode) -> bool:
    """Jupyter notes Python's version in each notebook that it saves. The course's tools do not."""
    return "version" in notebook.metadata.get("language_info", {})


def only_draws(cell: NotebookNode) -> bool:
    """True of a code cell whose first line says what it draws. Such a cell is folded."""
    return cell.cell_type == "code" and cell.source.startswith(DRAWING_MARK)


def is_folded(cell: NotebookNode) -> bool:
    """True of a cell that JupyterLab folds to its first line."""
    return bool(cell.metadata.get("jupyter", {}).get("source_hidden"))


def markdown(path: Path) -> str:
    """The prose of a notebook, or the whole of a Markdown page."""
    if path.suffix != ".ipynb":
        return path.read_text(encoding="utf-8")
    return "\n\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")


def title(path: Path) -> str:
    """The first top-level heading of a notebook or page."""
    heading = re.search(r"^# +(.+)$", markdown(path), flags=re.MULTILINE)
    if heading is None:
        raise ValueError(f"{path.name} has no title. Open it with a line such as '# Pruning'.")
    return heading[1].strip()
