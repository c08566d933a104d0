"""JupyterLab in a real browser."""

import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from itertools import cycle
from urllib.parse import urlsplit

import pytest

import run
from tools import browser, course
from tools.kernels import ONE_THREAD

pytestmark = pytest.mark.xdist_group("lab")

CHAPTER = "notebooks/01_minkowski_distances.ipynb"


@pytest.fixture(scope="module")
def chromium(need):
    need(importlib.util.find_spec("playwright"), "The browser tests need requirements-dev.txt.")
    with browser.open_browser(need(browser.find_browser(), browser.NO_BROWSER)) as opened:
        yield opened


@pytest.fixture
def page(chromium):
    page = browser.new_page(chromium)
    yield page
    page.close()


@pytest.fixture
def lab(chromium, tmp_path):
    """JupyterLab as run.py starts it, on a copy of the notebooks, since it saves as it goes."""
    shutil.copytree(course.NOTEBOOKS, tmp_path / "course" / "notebooks")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = {**os.environ, **ONE_THREAD, **{name: str(tmp_path / name) for name in folders}}
    environment["JUPYTER_CONFIG_PATH"] = run.jupyter_config_path()
    for name in ("SLM_STATIC", "MPLBACKEND"):
        environment.pop(name, None)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--no-browser", f"--port={port}", "--LabApp.expose_app_in_browser=True"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]  # stay offline
    with (tmp_path / "lab.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", *run.LAB, *options],
            cwd=tmp_path / "course",
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        for _ in range(1800):
            said = (tmp_path / "lab.log").read_text(errors="replace")
            if "is running at" in said or server.poll() is not None:
                break
            time.sleep(0.1)
        assert "is running at" in said, said
        (details,) = (tmp_path / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        yield json.loads(details.read_text())
    finally:
        server.terminate()
        server.wait()


def command(page, name):
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)


def move_slider_and_see_the_picture_change(page, cell):
    picture, handle = cell.locator("img.widget-image"), cell.locator(".noUi-handle").first
    handle.scroll_into_view_if_needed()
    before, source = picture.screenshot(), picture.get_attribute("src")
    handle.hover()
    page.mouse.down()
    track = cell.locator(".noUi-base").first.bounding_box()
    near_left = handle.bounding_box()["x"] < track["x"] + track["width"] / 2
    page.mouse.move(track["x"] + track["width"] * near_left, track["y"])
    page.mouse.up()
    page.wait_for_function(
        "([image, old]) => image.src != old && image.complete && image.naturalWidth > 0",
        arg=[picture.element_handle(), source],
    )
    assert picture.screenshot() != before


def step_through_the_slides(page, starts):
    """Each key press shows the next slide: all within the window, and in large type."""
    page.evaluate("panel.content.activeCellIndex = 0")
    for start, key in zip(starts, cycle(["PageDown", "ArrowRight", "Space"])):
        page.wait_for_function("i => panel.content.activeCellIndex == i", arg=start)
        for cell in page.locator(".jp-deck-mod-onscreen").all():
            box = cell.bounding_box()
            assert 0 <= box["y"] < box["y"] + box["height"] <= 720, cell.inner_text()
        prose = page.locator(".jp-deck-mod-onscreen .jp-RenderedMarkdown").first
        assert prose.evaluate("text => parseFloat(getComputedStyle(text).fontSize)") >= 24
        page.keyboard.press(key)
    for start, key in zip(starts[:-3:-1], ["ArrowLeft", "PageUp"], strict=True):
        page.keyboard.press(key)
        page.wait_for_function("i => panel.content.activeCellIndex < i", arg=start)


def test_sliders_work_and_slides_fit_in_jupyterlab(page, lab):
    assert urlsplit(lab["url"]).hostname in ("localhost", "127.0.0.1") and lab["token"]
    home = f"http://127.0.0.1:{lab['port']}"
    assert page.request.get(f"{home}/api/contents").status == 403

    page.goto(f"{home}/?token={lab['token']}")
    page.wait_for_selector(".jp-mod-current.lm-TabBar-tab:has-text('00_start_here')")
    page.evaluate(
        """async path => {
            await jupyterapp.restored;
            window.panel = await jupyterapp.commands.execute("docmanager:open", { path });
            await panel.context.ready;
            await panel.sessionContext.ready;
        }""",
        CHAPTER,
    )
    page.wait_for_function(
        "jupyterapp.shell.currentWidget == panel"
        " && panel.sessionContext.kernelDisplayStatus == 'idle'"
    )
    command(page, "notebook:clear-all-cell-outputs")
    command(page, "notebook:run-all-cells")
    cells = page.evaluate("panel.model.toJSON().cells")
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell["outputs"]]
    assert [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"] == []

    index = next(
        index
        for index, cell in enumerate(cells)
        if "widget-view" in str(cell.get("outputs"))
        and cell["metadata"]["slideshow"]["slide_type"] not in ("skip", "notes")
    )
    page.evaluate("i => panel.content.scrollToItem(panel.content.activeCellIndex = i)", index)
    cell = page.locator(".jp-NotebookPanel:visible .jp-Cell.jp-mod-active")
    move_slider_and_see_the_picture_change(page, cell)

    command(page, "deck:start")
    page.wait_for_selector(".jp-Deck-Remote")
    page.locator(".jp-NotebookPanel:visible h1").first.wait_for(state="hidden")  # another slide
    move_slider_and_see_the_picture_change(page, cell)
    assert cell.locator(".cm-editor:visible").count() == 0  # it is tagged hide-input-on-slide

    kinds = [cell["metadata"]["slideshow"]["slide_type"] for cell in cells]
    page.locator(".jp-deck-mod-onscreen p").last.click()  # take the keys back from the slider
    step_through_the_slides(page, [i for i, kind in enumerate(kinds) if kind == "slide"])
