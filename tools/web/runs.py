"""Give a notebook fresh outputs, from a run or from the cache. Its file is never written to."""

import hashlib
import json
import sys
from importlib.metadata import distributions
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4

from tools import course, kernels
from tools.refresh import merge_streams

CACHE = Path("build", "cache")
FIRST_CELL = """\
import sys as _sys
_sys.path.insert(0, {root!r})
from tools.web import frames as _frames
_frames.start({limit})"""
LAST_CELL = "_frames.print_files_used()"


class RunError(Exception):
    """A notebook did not run to its end."""


def fresh(path: Path, frames: int, root: Path) -> NotebookNode:
    """The notebook at `path` as it is after Run All, with up to `frames` frames to a slider.

    The last run is kept under `root`, and used again while the code, Python, the installed
    packages and every other file that the kernel read are the same. Prose is no part of that.
    """
    notebook = course.read(path)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    packages = sorted((package.name, package.version) for package in distributions())
    code = [(cell.source, cell.metadata.get("tags")) for cell in cells]
    key = _digest(repr([code, sys.version, packages]).encode())
    record = root / CACHE / f"{path.stem}-{frames}-{_digest(bytes(path))}.json"

    run = json.loads(record.read_bytes()) if record.exists() else {}
    if run.get("key") != key or run["files"] != _digests(list(run["files"])):
        print(f"Running {path}", flush=True)
        outputs, files = _run(cells, path, frames)
        run = {"key": key, "files": _digests(files), "outputs": outputs}
        record.parent.mkdir(parents=True, exist_ok=True)
        draft = record.with_suffix(".part")  # an interrupted build leaves no half record
        draft.write_text(json.dumps(run), encoding="utf-8")
        draft.replace(record)

    for count, (cell, outputs) in enumerate(zip(cells, run["outputs"], strict=True), start=1):
        cell.execution_count = count
        cell.outputs = nbformat.from_dict(outputs)
    return notebook


def _run(
    cells: list[NotebookNode], path: Path, frames: int
) -> tuple[list[list[NotebookNode]], list[str]]:
    """Each cell's outputs, and the files other than Python's own on which they may depend."""
    first = v4.new_code_cell(FIRST_CELL.format(root=str(course.ROOT), limit=frames))
    last = v4.new_code_cell(LAST_CELL)
    notebook = v4.new_notebook()
    notebook.cells = [first, *cells, last]
    runner = kernels.Runner(notebook, path.parent)
    try:
        runner.execute()
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        raise RunError(f"{path} does not run to its end. Mend this cell:\n{error}") from None
    for complaint in runner.complaints:
        print(f"{path} warns: {complaint}", file=sys.stderr)

    # Warnings name local paths, so they are told to the builder and kept off the page.
    outputs = [
        merge_streams([output for output in cell.outputs if output.get("name") != "stderr"])
        for cell in cells
    ]
    used = json.loads(merge_streams(last.outputs)[0].text)
    return outputs, [__file__, kernels.__file__, *(f for f in used if _can_change(Path(f)))]


def _can_change(path: Path) -> bool:
    """False of what the versions of Python and its packages already stand for."""
    installed = "site-packages" in path.parts or path.is_relative_to(Path(json.__file__).parents[1])
    return not installed and "__pycache__" not in path.parts


def _digests(files: list[str]) -> dict[str, str | None]:
    digests: dict[str, str | None] = {}
    for file in map(Path, files):
        # The system's files about a process differ on every reading, and claim to be empty.
        has_content = file.is_file() and file.stat().st_size > 0
        digests[str(file)] = _digest(file.read_bytes()) if has_content else None
    return digests


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
