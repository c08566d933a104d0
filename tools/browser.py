"""Open built pages in a headless browser, and say what is wrong with them."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tools.web.assets import WEB

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Response, Route

NO_BROWSER = "No browser was found: install Chromium, or put a browser's path in SLM_BROWSER."
MAC_CHROME = "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
WINDOWS_CHROME = "Google/Chrome/Application/chrome.exe"
WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def find_browser() -> str | None:
    """The browser in SLM_BROWSER, on the PATH, or where macOS and Windows install Chrome."""
    places = [os.environ.get("SLM_BROWSER", ""), "chromium", "google-chrome", "chromium-browser"]
    places += [str(folder / MAC_CHROME) for folder in (Path("/"), Path.home())]
    places += [str(Path(os.environ[f], WINDOWS_CHROME)) for f in WINDOWS_FOLDERS if f in os.environ]
    return next(filter(None, map(shutil.which, places)), None)


@contextmanager
def open_browser(executable: str) -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright  # learners do not install it

    offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=offline)
        yield browser
        browser.close()


def new_page(browser: "Browser") -> "Page":
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(180_000)  # a limit for a hang, and no measure of speed
    return page


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Serve `folder` on this machine, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def page_faults(page: "Page", address: str) -> list[str]:
    """Load `address` in a new page. Report bad maths, files, scripts, requests and slides."""
    faults: list[str] = []

    def refuse(route: "Route") -> None:
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def note_if_missing(response: "Response") -> None:
        if response.status >= 400:
            faults.append(f"missing: {response.url}")

    page.route(lambda url: urlsplit(url).netloc not in ("", urlsplit(address).netloc), refuse)
    page.on("pageerror", lambda error: faults.append(f"script error: {error.message}"))
    page.on("response", note_if_missing)
    page.goto(address)
    page.wait_for_function("!window.Reveal || Reveal.isReady()")
    found = page.evaluate((WEB / "faults.js").read_text(encoding="utf-8"))
    return faults + found
