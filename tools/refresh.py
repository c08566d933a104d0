"""Run notebooks and store their outputs: python -m tools.refresh [notebook ...]

Each notebook's Chinese twin is made and run too. With no arguments, does every chapter and
solution, then generates the exercises.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from tools import course, exercises
from tools.hygiene import chapter_faults, output_faults
from tools.kernels import Runner
from tools.translate import edition, places

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"file_extension": ".py", "name": "python", "pygments_lexer": "ipython3"},
}
PASSING_CELL_METADATA = ("execution", "ExecuteTime", "collapsed", "scrolled", "trusted")


def merge_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join neighbouring pieces of printed text, whose boundaries depend on timing."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged


def normalise(notebook: NotebookNode) -> None:
    """Remove all that differs from one run or machine to the next."""
    notebook.nbformat_minor = 5
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(METADATA)
    course.derive_ids(notebook)
    for cell in notebook.cells:
        for key in PASSING_CELL_METADATA:
            cell.metadata.pop(key, None)
        if cell.cell_type == "code":
            cell.outputs = merge_streams(cell.outputs)
        if course.only_draws(cell):
            cell.metadata.jupyter = {"source_hidden": True}


def refresh(path: Path) -> list[str]:
    """Run one notebook, store it unless a cell raises, and return what is wrong with it."""
    notebook = course.read(path)
    try:
        Runner(notebook, path.parent).execute()
    except CellExecutionError as error:
        return [f"left as it was, because a cell raised.\n{error}"]
    normalise(notebook)
    is_chapter = path.parent.name == course.NOTEBOOKS.name
    if is_chapter:
        for cell in notebook.cells:  # an unmarked cell joins the current slide: say so
            if cell.metadata.get("slideshow", {}).get("slide_type", "-") == "-":
                cell.metadata.slideshow = {"slide_type": ""}
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    faults = list(output_faults(notebook))
    if is_chapter:
        faults += chapter_faults(notebook)
    return faults


def refresh_all(paths: list[Path]) -> bool:
    """Refresh notebooks, two at a time, and print their faults. Return whether there were any."""
    failed = False
    with ProcessPoolExecutor(max_workers=2) as pool:
        for path, faults in zip(paths, pool.map(refresh, paths), strict=True):
            print(f"{course.short_name(path)}:", "\n  ".join(["", *faults]) or "stored")
            failed = failed or bool(faults)
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    chosen = [path.resolve() for path in parser.parse_args().notebooks]
    for path in chosen:
        if path.suffix != ".ipynb" or not path.is_file():
            parser.error(f"there is no notebook {path}")
        if path.parent.name == "exercises":
            parser.error("exercises are stored without outputs: run python -m tools.exercises")

    paths = chosen or course.chapters() + course.solutions()
    if refresh_all(paths):
        return 1
    english = [path for path in paths if path in places.sources(course.ROOT)]
    for path in english:
        edition.write_twin(course.ROOT, path)
    failed = refresh_all([places.twin(course.ROOT, path) for path in english])
    if not chosen:
        failed = bool(exercises.main([])) or failed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
