"""`explore`: still, live, and saved."""

import base64

import ipywidgets as widgets
import matplotlib.pyplot as plt
import nbformat
import pytest
from IPython.display import DisplayHandle
from lab import lab  # noqa: F401
from nbformat.v4 import new_code_cell, new_notebook

from slm_helpers.teaching import explore, sliders
from tools import course


@pytest.fixture(autouse=True)
def no_windows(monkeypatch):
    plt.switch_backend("Agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    plt.close("all")
    yield
    plt.close("all")


@pytest.fixture
def saved(monkeypatch):
    """Each version of the ordinary output that `explore` keeps beside its widget."""
    versions = []
    for method in ("display", "update"):
        monkeypatch.setattr(DisplayHandle, method, lambda _, data, raw: versions.append(data))
    return versions


@pytest.fixture
def live(monkeypatch, saved):
    """Run `explore` as a live notebook does; give back its controls, caption and picture."""
    monkeypatch.delenv("SLM_STATIC", raising=False)
    monkeypatch.setattr(sliders, "display", lambda data, raw: None)
    made = []
    widgets.Widget.on_widget_constructed(made.append)

    def run(draw, **controls):
        explore(draw, **controls)
        row, caption, picture = [box for box in made if isinstance(box, widgets.VBox)][-1].children
        return row.children, caption, picture

    yield run
    widgets.Widget.on_widget_constructed(None)


def draw_line(slope=1, name="<b>x</b>", grid=False):
    _, ax = plt.subplots(figsize=(2, 2))
    ax.plot([0, 1], [0, 1 / slope])
    ax.grid(grid)
    print(name)


def test_still_picture_is_drawn_at_the_defaults_and_says_so(monkeypatch, capsys):
    monkeypatch.setenv("SLM_STATIC", "1")
    explore(draw_line, slope=[0.5, 1, 2])
    assert list(plt.gca().lines[0].get_ydata()) == [0, 1]
    assert "at slope = 1. For its controls, choose Run > Run All Cells" in capsys.readouterr().out


def test_moving_a_control_redraws_and_leaves_no_figure_open(live):
    own_figure = plt.figure()
    (slope, name, grid), caption, picture = live(
        draw_line, slope=(0.5, 2, 0.1), name=["a", "<b>x</b>"], grid=True
    )
    assert isinstance(slope, widgets.SelectionSlider) and isinstance(name, widgets.Dropdown)
    assert (slope.value, slope.options[-1][1], grid.value) == (1, 2, False)
    assert "&lt;b&gt;x&lt;/b&gt;" in caption.value
    first = bytes(picture.value)
    slope.value = 0.7
    assert bytes(picture.value).startswith(b"\x89PNG") and bytes(picture.value) != first
    assert plt.get_fignums() == [own_figure.number]


def test_an_error_in_a_redraw_is_raised_and_shown_until_the_next_good_one(live):
    (slope,), caption, _ = live(draw_line, slope=range(3))
    with pytest.raises(ZeroDivisionError):
        slope.value = 0
    assert "ZeroDivisionError" in caption.value and not plt.get_fignums()
    slope.value = 2
    assert "ZeroDivisionError" not in caption.value


@pytest.mark.parametrize(
    ("draw", "controls", "message"),
    [
        (draw_line, {"slope": [2, 3]}, "nowhere to start"),
        (draw_line, {"typo": [1]}, "nowhere to start"),
        (lambda slope: None, {"slope": [1]}, "nowhere to start"),
        (draw_line, {"slope": (1, 2)}, "low, high, step"),
        (draw_line, {"slope": []}, "no values"),
        (lambda slope=1: None, {"slope": [1]}, "must make one figure"),
    ],
)
def test_bad_controls_are_refused(live, draw, controls, message):
    with pytest.raises(ValueError, match=message):
        live(draw, **controls)


def test_the_saved_copy_follows_the_controls_and_keeps_text_as_text(live, saved):
    (slope,), _, picture = live(draw_line, slope=[1, 2])
    slope.value = 2
    assert base64.b64decode(saved[-1]["image/png"]) == bytes(picture.value)
    assert "at slope = 2" in saved[-1]["text/html"]
    assert "<b>" not in saved[-1]["text/html"]


def drag_to_the_far_end(cell):
    handle = cell.locator(".noUi-handle").first
    picture = cell.locator("img.widget-image")
    source = picture.get_attribute("src")
    handle.press("End")
    cell.page.wait_for_function("([a, b]) => a.src != b", arg=[picture.element_handle(), source])


def assert_shows_the_saved_picture(cell, note):
    from playwright.sync_api import expect

    expect(cell.get_by_text(note)).to_be_visible()
    picture = cell.locator(".jp-OutputArea img:visible")
    expect(picture).to_have_count(1)
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    expect(cell.locator(".noUi-handle:visible")).to_have_count(0)
    expect(cell.get_by_text("model not found")).to_be_hidden()


def test_the_picture_outlives_its_kernel_in_jupyterlab(lab):  # noqa: F811
    source = (
        "import matplotlib.pyplot as plt\nfrom slm_helpers import explore\n"
        "def draw(k=1):\n    plt.plot([0, k])\nexplore(draw, k=range(1, 4))"
    )
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        new_notebook(cells=[new_code_cell(source)], metadata=kernel), lab.folder / "a.ipynb"
    )
    note = "Saved picture, at k = 3. For its controls, choose Run > Run All Cells."
    lab.open("a.ipynb")
    lab.run_all()
    cell = lab.scroll_to(0)
    drag_to_the_far_end(cell)
    assert cell.locator(".jp-OutputArea img:visible").count() == 1
    lab.wait_until_idle()
    lab.save()
    assert course.saved_by_jupyter(course.read(lab.folder / "a.ipynb"))

    lab.restart_kernel()
    assert_shows_the_saved_picture(cell, note)

    lab.open("a.ipynb")  # the next day
    assert_shows_the_saved_picture(cell, note)

    # A notebook that was run only in part is not trusted, and loses its styles and widgets.
    changed = (lab.folder / "a.ipynb").read_text(encoding="utf-8").replace("def draw", "def  draw")
    (lab.folder / "b.ipynb").write_text(changed, encoding="utf-8")
    lab.open("b.ipynb")
    assert_shows_the_saved_picture(cell, note)

    lab.run_all()
    drag_to_the_far_end(cell)
