"""Each chapter from start to end, in a new kernel with live sliders."""

import time
from collections.abc import Iterator
from pathlib import Path

import nbformat

from tools import course
from tools.kernels import Runner

from .timing import Result

IMPORTS = "import matplotlib.pyplot, numpy, pandas, sklearn.model_selection, sklearn.tree"
# Linux resets this peak when a program starts, unlike the one that getrusage reports.
PEAK = """print(next((line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line)))"""


def chapters(rows: int, seed: int) -> Iterator[Result]:
    """The peer is a notebook that only imports the libraries. Starting the kernel counts."""
    for path in course.chapters():
        turns = [(_execute(_code(path)), _execute([IMPORTS])) for _ in range(2)]
        (ours, peak), (peer, _) = (min(side) for side in zip(*turns, strict=True))
        yield Result(f"Chapter {path.stem[:2]}", ours, peer, None, peak)


def _code(path: Path) -> list[str]:
    return [cell.source for cell in course.read(path).cells if cell.cell_type == "code"]


def _execute(sources: list[str]) -> tuple[float, float | None]:
    has_peak = Path("/proc/self/status").exists()
    cells = [nbformat.v4.new_code_cell(source) for source in sources + [PEAK] * has_peak]
    client = Runner(nbformat.v4.new_notebook(cells=cells), course.NOTEBOOKS, live=True)
    start = time.perf_counter()
    client.execute()
    seconds = time.perf_counter() - start
    return seconds, float(client.nb.cells[-1].outputs[0].text) * 1024 if has_peak else None
