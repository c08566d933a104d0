"""A real JupyterLab, started as run.py starts it, and used through its menus as a learner would.

A test module imports the fixture `lab`, which works on a copy of the course.
"""

import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import run
from tools import browser, course
from tools.kernels import ONE_THREAD

OWN_FOLDERS = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
OFFLINE = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
PANEL = "jupyterapp.shell.currentWidget"


class Lab:
    """`page` shows JupyterLab, and `folder` is the copy of the course that it saves to."""

    def __init__(self, page, folder, server):
        from playwright.sync_api import expect

        expect.set_options(timeout=60_000)  # a limit for a hang, and no measure of speed
        self.page, self.folder, self.server = page, folder, server
        self.home = f"http://127.0.0.1:{server['port']}"

    def open(self, path):
        """Load the page afresh with this notebook, and wait for its kernel."""
        self.page.goto(f"{self.home}/lab/tree/{path}?reset&token={self.server['token']}")
        self.page.wait_for_function(
            f"p => window.jupyterapp && {PANEL}?.context?.path == p", arg=path
        )
        self.wait_until_idle()

    def wait_until_idle(self):
        self.page.wait_for_function(f"{PANEL}.sessionContext.kernelDisplayStatus == 'idle'")

    def choose(self, menu, item):
        self.page.locator(".lm-MenuBar-item", has_text=menu).first.click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def run_all(self):
        counts = f"String({PANEL}.content.widgets.map(cell => cell.model.executionCount))"
        before = self.page.evaluate(counts)
        self.choose("Run", "Run All Cells")
        running = f"{PANEL}.content.widgets.some(cell => cell.model.executionState == 'running')"
        # A run that stops at an early error may be over before we first look.
        self.page.wait_for_function(f"before => {running} || {counts} != before", arg=before)
        self.page.wait_for_function(f"!{running}")
        self.wait_until_idle()

    def save(self):
        self.choose("File", "Save Notebook")
        self.page.wait_for_function(f"!{PANEL}.model.dirty")

    def restart_kernel(self):
        self.choose("Kernel", "Restart Kernel…")
        with self.page.expect_response(lambda response: "/restart" in response.url):
            self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.wait_until_idle()

    def cells(self):
        """The notebook's cells as they would be saved now."""
        return self.page.evaluate(f"{PANEL}.model.toJSON().cells")

    def scroll_to(self, index):
        """Bring a cell into view, and return it."""
        self.page.evaluate(f"i => {PANEL}.content.scrollToItem(i, 'start')", index)
        return self.page.locator(f".jp-NotebookPanel:visible [data-windowed-list-index='{index}']")


@contextmanager
def start_server(folder, scratch):
    environment = {
        **os.environ,
        **ONE_THREAD,
        **{name: str(scratch / name) for name in OWN_FOLDERS},
    }
    environment["JUPYTER_CONFIG_PATH"] = run.jupyter_config_path()
    for name in ("SLM_STATIC", "MPLBACKEND"):
        environment.pop(name, None)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--no-browser", f"--port={port}", "--LabApp.expose_app_in_browser=True", *OFFLINE]
    with (scratch / "lab.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", *run.LAB, *options],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        for _ in range(1800):
            said = (scratch / "lab.log").read_text(errors="replace")
            if "is running at" in said or server.poll() is not None:
                break
            time.sleep(0.1)
        assert "is running at" in said, said
        (details,) = (scratch / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        yield json.loads(details.read_text())
    finally:
        server.terminate()
        server.wait()


@contextmanager
def open_lab(need, scratch):
    need(importlib.util.find_spec("playwright"), "The browser tests need requirements-dev.txt.")
    executable = need(browser.find_browser(), browser.NO_BROWSER)
    folder = scratch / "course"
    for name in ("notebooks", "data"):
        shutil.copytree(course.ROOT / name, folder / name)
    with start_server(folder, scratch) as server, browser.open_browser(executable) as chromium:
        yield Lab(browser.new_page(chromium), folder, server)


@pytest.fixture
def lab(need, tmp_path):
    with open_lab(need, tmp_path) as opened:
        yield opened
