"""A code cell's outputs as HTML: printed text, tables, figures and sliders."""

import base64
import io
import json
import re
from html import escape
from typing import Any

from nbformat import NotebookNode
from PIL import Image

from slm_helpers.language import _
from tools.web.frames import SLIDER
from tools.web.layout import Place
from tools.web.prose import MARKDOWN, publish_encoded

GAP_BETWEEN_COLUMNS = re.compile(r"\S {2,}\S|[│├└]")


def outputs(cell: NotebookNode, place: Place) -> str:
    return "".join(_output(output, cell.metadata.get("alt", ""), place) for output in cell.outputs)


def _output(output: NotebookNode, alt: str, place: Place) -> str:
    data = output.get("data", {})
    if SLIDER in data:
        return _slider(data[SLIDER], alt, place)
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    if "image/svg+xml" in data:
        address = publish_encoded("image/svg+xml", data["image/svg+xml"], place)
        return f'<p><img alt="{escape(alt)}" src="{address}"></p>'
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return _figure(kind, data[kind], alt, place, output.metadata.get(kind, {}))
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return MARKDOWN.render(data[kind])
    if output.output_type == "error":
        text = f"{output.ename}: {output.evalue}"
    else:
        text = output.get("text", data.get("text/plain", "")).rstrip()
    return text and f'<pre class="printed">{_lines(text)}</pre>'


def _lines(text: str) -> str:
    """Printed text, in which sentences may wrap on a narrow screen, and rows of columns may not."""
    lines = text.split("\n")
    rows = {number for number, line in enumerate(lines) if GAP_BETWEEN_COLUMNS.search(line)}
    return "\n".join(
        f'<span class="row">{escape(line)}</span>'
        if number in rows and rows & {number - 1, number + 1}
        else escape(line)
        for number, line in enumerate(lines)
    )


def _figure(kind: str, encoded: str, alt: str, place: Place, shown: dict[str, int]) -> str:
    width, height = Image.open(io.BytesIO(base64.b64decode(encoded))).size
    scale = shown.get("width", width) / width
    size = f"--width: {width * scale:.0f}; --height: {height * scale:.0f}"
    address = publish_encoded(kind, encoded, place)
    return f'<img class="figure" alt="{escape(alt)}" style="{size}" src="{address}">'


def _slider(slider: dict[str, Any], alt: str, place: Place) -> str:
    """The controls, what the first frame prints, and its picture. sliders.js swaps the last two."""
    frames = [
        {
            "picture": publish_encoded("image/webp", frame["webp"], place),
            "printed": _lines(frame["printed"]),
        }
        for frame in slider["frames"]
    ]
    controls = "".join(map(_control, slider["controls"]))
    if slider["thinned"]:
        controls += f"<small>{escape(_('The notebook has finer steps.'))}</small>"
    # Room for the longest text keeps the picture from jumping.
    lines = max(len(frame["printed"].splitlines()) for frame in slider["frames"])
    start = slider["start"]
    return (
        f'<form class="knobs" autocomplete="off" data-frames="{escape(json.dumps(frames))}">'
        f"{controls}</form>"
        f'<pre class="printed" style="min-height: {lines}lh" aria-live="polite"'
        f"{'' if lines else ' hidden'}>{frames[start]['printed']}</pre>"
        + _figure("image/webp", slider["frames"][start]["webp"], alt, place, {})
    )


def _control(control: dict[str, Any]) -> str:
    labels, start = control["labels"], control["start"]
    listed = f'data-labels="{escape(json.dumps(labels))}"'
    if control["kind"] == "checkbox":
        field = f'<input type="checkbox" {listed}{" checked" if start else ""}>'
    elif control["kind"] == "range":
        width = max(map(len, labels))
        field = (
            f'<input type="range" {listed} max="{len(labels) - 1}" value="{start}"'
            f' aria-valuetext="{escape(labels[start])}">'
            f'<output style="min-width: {width}ch">{escape(labels[start])}</output>'
        )
    else:
        options = "".join(
            f'<option value="{index}"{" selected" if index == start else ""}>'
            f"{escape(label)}</option>"
            for index, label in enumerate(labels)
        )
        field = f"<select {listed}>{options}</select>"
    return f"<label>{escape(control['name'])} {field}</label>"
