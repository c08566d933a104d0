"""Two sites, each built once: that of the course, and a small one that holds the hard cases."""

import importlib.util
import os
import shutil
import subprocess
import sys

import pytest
from small_course import write_course

from tools import browser, course
from tools.web import assets


@pytest.fixture(scope="session")
def build_site(need):
    """`build_site(root, out, *options)` runs the site's command, and returns the process."""
    need(shutil.which("npm"), assets.NO_NPM)

    def build(root, out, *options):
        command = [sys.executable, "-m", "tools.site", "--root", root, "--out", out, *options]
        environment = {**os.environ, "PYTHONUTF8": "1"}
        return subprocess.run(
            command, cwd=course.ROOT, env=environment, capture_output=True, encoding="utf-8"
        )

    return build


@pytest.fixture(scope="session")
def site(build_site, tmp_path_factory):
    """The course's site, with few frames. Only .ci/run takes the time for both editions."""
    out = tmp_path_factory.mktemp("host") / "course"  # a subfolder, as on GitHub Pages
    editions = [] if course.is_strict() else ["--language", "en"]
    result = build_site(course.ROOT, out, "--frames", "2", *editions)
    assert result.returncode == 0, result.stdout + result.stderr
    return out


@pytest.fixture(scope="session")
def small_site(build_site, tmp_path_factory):
    root = tmp_path_factory.mktemp("small course")
    write_course(root)
    before = {path: path.read_bytes() for path in root.rglob("*.ipynb")}
    result = build_site(root, root / "site", "--frames", "20")
    assert result.returncode == 0, result.stdout + result.stderr
    assert {path: path.read_bytes() for path in before} == before
    return root / "site"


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
