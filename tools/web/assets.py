"""The scripts, styles and fonts that the site and the decks share."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined, Template
from pygments.formatters import HtmlFormatter

from tools.course import ROOT

WEB = ROOT / "tools" / "web"
MODULES = WEB / "node_modules"
NO_NPM = "The site and the decks need npm, which comes with Node.js (nodejs.org)."

THIRD_PARTY = [
    "mathjax/LICENSE",
    "mathjax/es5/tex-svg-full.js",
    "reveal.js/LICENSE",
    "reveal.js/dist/reveal.css",
    "reveal.js/dist/reveal.js",
    "reveal.js/plugin/notes/notes.js",
    "@fontsource-variable/*/LICENSE",
    "@fontsource-variable/*/wght*.css",
    "@fontsource-variable/*/files/*.woff2",
]


def install() -> None:
    """Fetch the locked npm packages, unless that was done since the lock file last changed."""
    lock, receipt = (WEB / "package-lock.json").read_bytes(), MODULES / ".installed"
    if receipt.exists() and receipt.read_bytes() == lock:
        return
    npm = shutil.which("npm") or sys.exit(NO_NPM)
    subprocess.run([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=WEB, check=True)
    receipt.write_bytes(lock)


def copy_to(static: Path) -> None:
    """Fill the folder `static` with our own files and the third-party ones."""
    install()
    shutil.copytree(WEB / "static", static, dirs_exist_ok=True)
    shutil.copytree(ROOT / "data" / "fonts", static / "fonts", dirs_exist_ok=True)
    (static / "code.css").write_text(_code_colours(), encoding="utf-8")
    for pattern in THIRD_PARTY:
        for file in MODULES.glob(pattern):
            copy = static / "npm" / file.relative_to(MODULES)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _code_colours() -> str:
    light = HtmlFormatter(style="xcode").get_token_style_defs("pre")
    dark = HtmlFormatter(style="github-dark").get_token_style_defs(".site pre")
    return "\n".join([*light, "@media screen and (prefers-color-scheme: dark) {", *dark, "}"])


@cache
def template(path: Path) -> Template:
    """A page's Jinja template. What is filled in stays text, unless it is marked `safe`."""
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return jinja.from_string(path.read_text(encoding="utf-8"))
