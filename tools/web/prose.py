"""Markdown as HTML, with its maths, links and pictures, much as Jupyter shows it."""

import base64
import html
import mimetypes
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from tools.web.layout import Place


def parse(text: str) -> BeautifulSoup:
    return BeautifulSoup(text, "html.parser")


def coloured(code: str, language: str = "python", _attributes: str = "") -> str:
    if language not in ("python", "pycon"):
        return html.escape(code)
    return highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))


def _tex(source: str, options: dict[str, Any]) -> str:
    return (r"\[%s\]" if options["display_mode"] else r"\(%s\)") % html.escape(source)


MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": coloured})
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_tex)
    .use(amsmath_plugin)
)
# Jupyter lets $$...$$ stand inside a paragraph, where a <div> may not.
MARKDOWN.add_render_rule(
    "math_inline_double",
    lambda _, tokens, i, *__: (
        f'<span class="math">{_tex(tokens[i].content, {"display_mode": True})}</span>'
    ),
)


def prose(text: str, source: Path, place: Place, attachments: dict[str, Any] | None = None) -> str:
    """The Markdown `text` from the file `source`, as HTML for the page at `place`."""
    rendered = MARKDOWN.render(text)
    # Punctuation joins the formula before it, or a line could start with a comma.
    soup = parse(re.sub(r"\\\)</span>([,.:;?)，。：；？）、]+)", r"\\)\1</span>", rendered))
    for link in soup.select("a[href]"):
        if address := place.link(str(link["href"]), source):
            link["href"] = address
        else:
            link.unwrap()
    for image in soup.select("img[src]"):
        image["src"] = _picture(str(image["src"]), source, place, attachments or {})
    return str(soup)


def _picture(written: str, source: Path, place: Place, attachments: dict[str, Any]) -> str:
    """Publish a pasted picture, or one in a file, and return its address."""
    parts = urlsplit(written)
    name = unquote(parts.path)
    if parts.scheme == "attachment" and name in attachments:
        kind, encoded = next(iter(attachments[name].items()))
        return publish_encoded(kind, encoded, place)
    file = source.parent / name
    if parts.scheme in ("", "attachment") and not parts.netloc:
        if file.is_file():
            place.edition.linked.add(file.resolve())
            return place.publish_picture(file.read_bytes(), file.suffix)
        place.edition.missing.add(f"{source} shows a picture that is not there: {name}")
    return written


def publish_encoded(kind: str, encoded: str, place: Place) -> str:
    """Publish a picture as a notebook stores it: in base 64, or as the text of an SVG."""
    is_text = encoded.lstrip().startswith("<")
    content = encoded.encode() if is_text else base64.b64decode(encoded)
    suffix = mimetypes.guess_extension(kind) or "." + kind.removeprefix("image/")
    return place.publish_picture(content, suffix)
