"""The helpers' reference page, from the plain-text docstrings of `slm_helpers.__all__`."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from html import escape
from typing import Any

from markdown_it import MarkdownIt

import slm_helpers
from tools.web.layout import Place
from tools.web.prose import coloured

# A docstring has paragraphs, lists, indented code, examples and `names`. All else is text.
PLAIN_TEXT = MarkdownIt("zero", {"breaks": True}).enable(["backticks", "list", "code", "newline"])
EXAMPLE = re.compile(r"(^ *>>> .*(?:\n.+)*)", re.MULTILINE)
# A wrapped line, but not a line that takes up the next argument.
WRAP = re.compile(r"(?<=[^\n.])\n {0,3}(?=[^\s-])|(?<=\.)\n {0,3}(?=[^\s`-])")


def _docstring(text: str) -> str:
    parts = [
        f'<pre class="example">{coloured(textwrap.dedent(part), "pycon")}</pre>'
        if EXAMPLE.match(part)
        else PLAIN_TEXT.render(WRAP.sub(" ", part))
        for part in EXAMPLE.split(text)
    ]
    return f'<div class="docstring">{"".join(parts)}</div>'


def _call(name: str, function: Callable[..., Any]) -> str:
    """How a function is called: its arguments and their defaults, without the types."""
    arguments = [
        argument.replace(annotation=argument.empty)
        for argument in inspect.signature(function).parameters.values()
        if argument.name != "self"
    ]
    return f"{name}{inspect.Signature(arguments)}"


def _members(cls: type) -> Iterator[str]:
    """The public methods and properties that the package, not scikit-learn, gives a class."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("slm_helpers")]
    names = {name for base in ours for name in vars(base)}
    for name in sorted(names, key=lambda name: (name != "fit", name)):
        member = getattr(cls, name, None)
        if name.startswith("_") or re.fullmatch(r"set_\w+_request", name):
            continue
        if not (inspect.isfunction(member) or isinstance(member, property)):
            continue
        if docstring := inspect.getdoc(member):
            use = _call(name, member) if inspect.isfunction(member) else name
            heading = f"<p><strong><code>.{escape(use)}</code></strong></p>"
            yield f'<div class="member">{heading}{_docstring(docstring)}</div>'


def _source_link(thing: Any, place: Place) -> str:
    path = thing.__module__.replace(".", "/") + ".py"
    if not (place.edition.root / path).exists():
        return ""
    return f'<p class="source"><a href="{place.to_page(path + ".html")}">{path}</a></p>'


def reference_body(place: Place) -> str:
    parts = ["<p>Import each of these names from <code>slm_helpers</code>.</p>"]
    for name in slm_helpers.__all__:
        thing = getattr(slm_helpers, name)
        parts.append(f"<h2><code>{name}</code></h2>")
        if not callable(thing):
            parts.append(f'<pre class="call">{coloured(f"{name} = {thing!r}")}</pre>')
            continue
        if not thing.__doc__:
            raise ValueError(f"slm_helpers.{name} is public, so it needs a docstring.")
        parts.append(f'<pre class="call">{coloured(_call(name, thing))}</pre>')
        parts += [_source_link(thing, place), _docstring(inspect.cleandoc(thing.__doc__))]
        if inspect.isclass(thing):
            parts += _members(thing)
    return "\n".join(parts)
