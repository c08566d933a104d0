"""How pytest runs the notebooks, and what it does when an outside program is missing."""

import os

import matplotlib.pyplot as plt
import nbval.kernel
import pytest
from jupyter_client.manager import KernelManager
from nbval.plugin import IPyNbCell, IPyNbFile

from slm_helpers import set_language
from tools import course
from tools.kernels import ONE_THREAD, prepare

# nbval has no option for a kernel's environment, so its kernels are set up as they are made.
nbval.kernel.KernelManager = lambda **options: prepare(KernelManager(**options))


def pytest_configure(config):
    if config.getoption("numprocesses"):
        os.environ.update(ONE_THREAD)  # the workers already fill the cores


def pytest_ignore_collect(collection_path):
    """Leave a learner's own notebooks and copies alone, and the Chinese edition to .ci/run."""
    if collection_path == course.CHINESE and not course.is_strict():
        return True
    if collection_path.suffix == ".ipynb" and not course.is_course_notebook(collection_path):
        return True
    return None


def pytest_collectstart(collector):
    # HTML varies with the version of the library that wrote it. Tables are still compared as text.
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += ("text/html",)


def pytest_itemcollected(item):
    if isinstance(item, IPyNbCell):
        # The cells of a notebook share a kernel, so they must go to the same worker.
        item.add_marker(pytest.mark.xdist_group(course.short_name(item.path)))
        item.output_timeout = 60  # nbval's 5 seconds are too few on a busy machine


@pytest.fixture(autouse=True)
def examples_draw_off_screen(request):
    """A docstring's example opens no window and no widget, and leaves no setting behind."""
    if not isinstance(request.node, pytest.DoctestItem):
        yield
        return
    request.getfixturevalue("monkeypatch").setenv("SLM_STATIC", "1")
    request.getfixturevalue("monkeypatch").setattr(plt, "show", lambda: None)
    plt.switch_backend("Agg")
    with plt.rc_context():
        yield
    plt.close("all")


@pytest.fixture
def switch_language():
    """`set_language`, with English put back when the test ends."""
    yield set_language
    set_language("en")


@pytest.fixture(scope="session")
def need():
    """`need(thing, note)` skips the test if `thing` is missing, or fails it under .ci/run."""

    def check(thing, note):
        if not thing:
            (pytest.fail if os.environ.get("SLM_REQUIRE_ALL") else pytest.skip)(note)
        return thing

    return check
