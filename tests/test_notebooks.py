"""What nbval cannot see: the state of the stored notebooks, their links and their live sliders."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools import course
from tools.hygiene import broken_links, chapter_faults, drawing_share, output_faults
from tools.kernels import Runner
from tools.refresh import refresh

STORED = course.chapters() + course.solutions()
PAGES = [course.ROOT / "README.md", *sorted(course.ROOT.glob("d*/*.md"))]


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def write(path, *sources):
    cells = [new_code_cell(source, metadata={"alt": "A picture."}) for source in sources]
    nbformat.write(new_notebook(cells=cells), path)
    return path


@each(STORED)
def test_stored_outputs_are_complete_and_clean(path):
    assert list(output_faults(course.read(path))) == []


@each(course.chapters())
def test_chapter_cells_are_short_and_have_a_slide_type(path):
    assert list(chapter_faults(course.read(path))) == []


@each(course.chapters())
def test_under_a_tenth_of_the_code_in_sight_draws(path):
    notebook = course.read(path)
    assert drawing_share(notebook) < 0.1
    for cell in filter(course.only_draws, notebook.cells):
        assert cell.metadata.jupyter.source_hidden


def test_drawing_counts_only_where_it_is_not_folded():
    sources = ["x = 1\nplt.plot(x)", "# Draw x.\nplt.plot(x)"]
    assert drawing_share(new_notebook(cells=list(map(new_code_cell, sources)))) == 0.5


def test_a_bare_assert_and_maths_that_github_lacks_are_found():
    metadata = {"slideshow": {"slide_type": ""}}
    cells = [
        new_code_cell("assert x, 'Change x back.'", metadata=metadata),
        new_code_cell("assert x", metadata=metadata),
        new_markdown_cell(r"$\operatorname{Gini}$", metadata=metadata),
    ]
    (bare,) = chapter_faults(new_notebook(cells=cells))
    (maths,) = output_faults(new_notebook(cells=cells[2:]))
    assert "cell 1" in bare and "GitHub" in maths


@each(STORED + course.exercises() + PAGES)
def test_relative_links_resolve(path):
    assert list(broken_links(path)) == []


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        (new_output("stream", name="stderr", text="oh"), "stderr"),
        (new_output("error", ename="E", evalue="", traceback=[]), "an error"),
        (new_output("stream", text="UserWarning: careful"), "a warning"),
        (new_output("stream", text="read /home/ada/iris.csv"), "a local path"),
        (new_output("display_data", {"text/html": r"C:\Users\ada"}), "a local path"),
        (new_output("display_data", {"text/plain": "<Axes at 0x7f00aa11>"}), "a memory address"),
        (new_output("display_data", {"image/png": ""}), "no `alt`"),
        (new_output("display_data", {"application/vnd.jupyter.widget-view+json": {}}), "a widget"),
    ],
)
def test_an_unwanted_output_is_found(output, fault):
    cell = new_code_cell("f()", execution_count=1, outputs=[output])
    (found,) = output_faults(new_notebook(cells=[cell]))
    assert fault in found


def test_an_unexecuted_long_or_untyped_cell_is_found():
    notebook = new_notebook(cells=[new_code_cell("x = 1\n" * 21), new_markdown_cell("Hello")])
    notebook.cells[0].metadata["slideshow"] = {"slide_type": "slide"}
    (unexecuted,) = output_faults(notebook)
    too_long, untyped = chapter_faults(notebook)
    assert "unexecuted" in unexecuted and "20 lines" in too_long and "slide_type" in untyped


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Gain ratio\n[a](page.md#gain-ratio) [b](#Gain-ratio) `x[0](1)` $[a](b)$\n"
        "[c](gone.ipynb) [d](page.md#entropy)"
    )
    assert list(broken_links(page)) == ["gone.ipynb", "page.md#entropy"]


def test_changing_one_stored_digit_fails_plain_pytest(tmp_path):
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(course.ROOT / name, tmp_path)
    shutil.copytree(course.ROOT / "tools", tmp_path / "tools", ignore=lambda *_: ["node_modules"])
    (tmp_path / "notebooks").mkdir()
    right = write(
        tmp_path / "notebooks" / "01_right.ipynb",
        "print(111 * 111)",
        "import pandas as pd\npd.DataFrame({'square': [111 * 111]})",
    )
    assert refresh(right) == []
    right.with_name("02_wrong.ipynb").write_text(right.read_text().replace("12321", "12421"))
    write(right.with_name("Untitled.ipynb"), "1 / 0")

    run = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    )
    failures = [line for line in run.stdout.splitlines() if line.startswith("FAILED")]
    assert "2 failed, 2 passed" in run.stdout, run.stdout + run.stderr
    assert all("02_wrong.ipynb" in line for line in failures)


def test_refresh_writes_the_same_bytes_each_time(tmp_path):
    sources = [
        "print(1, flush=True)\nprint(2)",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    ]
    first, second = (write(tmp_path / name, *sources) for name in ("a.ipynb", "b.ipynb"))
    assert refresh(first) == refresh(second) == []
    assert first.read_bytes() == second.read_bytes()
    printed, drawn = course.read(first).cells
    assert [output.text for output in printed.outputs] == ["1\n2\n"]
    assert "image/png" in drawn.outputs[0].data


def test_refresh_leaves_a_failing_notebook_as_it_was(tmp_path):
    path = write(tmp_path / "a.ipynb", "1 / 0")
    before = path.read_bytes()
    (fault,) = refresh(path)
    assert "ZeroDivisionError" in fault and path.read_bytes() == before


WATCH_WIDGETS = """
import ipywidgets as _ipywidgets
_widgets = []
_ipywidgets.Widget.on_widget_constructed(_widgets.append)
"""

MOVE_EVERY_CONTROL = """
def _ends(widget):
    kind = widget._model_name
    if hasattr(widget, "options"):
        return "index", [0, len(widget.options) - 1]
    if "LogSlider" in kind:
        return "value", [widget.base**widget.min, widget.base**widget.max]
    if kind.endswith("SliderModel") or kind.startswith("Bounded"):
        return "value", [widget.min, widget.max]
    if kind in ("CheckboxModel", "ToggleButtonModel"):
        return "value", [False, True]

def _pictures():
    return [bytes(widget.value) for widget in _widgets if isinstance(widget, _ipywidgets.Image)]

_controls = [_widget for _widget in _widgets if _ends(_widget)]
_first = _pictures()
for _control in _controls:
    _trait, _values = _ends(_control)
    for _value in [*_values, getattr(_control, _trait)]:
        setattr(_control, _trait, _value)
_changed = [n for n, (a, b) in enumerate(zip(_first, _pictures()), 1) if a != b]
assert not _changed, (
    f"Picture {_changed} differs when its controls return to their start. Its drawing function "
    "is unseeded, or reads a variable that a later cell changes."
)
len(_controls)
"""


def move_every_control(path):
    """Run All with live sliders, then move each to its two ends, as a learner would.

    Returns the number of controls, and the errors and warnings seen on the way.
    """
    notebook = course.read(path)
    last = new_code_cell(MOVE_EVERY_CONTROL)
    notebook.cells = [new_code_cell(WATCH_WIDGETS), *notebook.cells, last]
    runner = Runner(notebook, path.parent, live=True)
    try:
        runner.execute()
    except CellExecutionError as error:
        return 0, [f"{error.ename}: {error.evalue}", *runner.complaints]
    return int(notebook.cells[-1].outputs[-1].data["text/plain"]), runner.complaints


def explores(path):
    cells = course.read(path).cells
    return any(cell.cell_type == "code" and "explore(" in cell.source for cell in cells)


@each(course.chapters() + list(filter(explores, course.solutions())))
def test_live_sliders_work_from_end_to_end(path):
    controls, complaints = move_every_control(path)
    assert not complaints, "\n".join(complaints)
    assert controls > 0, "every chapter has a control that teaches its main idea"


@pytest.mark.parametrize(
    ("cell", "complaint"),
    [
        ("explore(draw, k=range(1, 5))", "ZeroDivisionError"),
        ("explore(draw, k=[4, 2, 3])", "ZeroDivisionError"),
        ("interact(draw, k=(1, 4))", "ZeroDivisionError"),
        ("explore(draw, k=range(1, 4))\nheight = 9", "a later cell changes"),
    ],
)
def test_a_faulty_callback_is_found(tmp_path, cell, complaint):
    path = write(
        tmp_path / "a.ipynb",
        "import matplotlib.pyplot as plt\nfrom ipywidgets import interact",
        "from slm_helpers import explore",
        "height = 1\ndef draw(k=2):\n    plt.plot([0, height / (k - 4)])",
        cell,
    )
    _, complaints = move_every_control(path)
    assert complaint in "".join(complaints)
