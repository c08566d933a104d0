"""Runs inside a notebook's kernel: draws each slider's frames, and notes which files are read."""

import base64
import io
import itertools
import json
import math
import os
import sys
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from IPython.display import display
from PIL import Image

from slm_helpers.teaching import sliders

SLIDER = "application/vnd.slm.slider+json"
_opened: set[str] = set()


def start(limit: int) -> None:
    """From now on, `explore` shows about `limit` frames at most, as one output of type SLIDER."""
    sliders.draw_ahead = partial(_show_frames, limit=limit)
    sys.addaudithook(_note_file)


def _note_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not isinstance(arguments[0], int):
        _opened.add(os.path.abspath(os.fsdecode(arguments[0])))


def print_files_used() -> None:
    """Print, as JSON, the files that were opened or imported."""
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    print(json.dumps([path for path in _opened | imported if isinstance(path, str)]))


def thin(options: dict[str, list[Any]], first: dict[str, Any], limit: int) -> dict[str, list[Any]]:
    """Space out each control's values, until they have at most `limit` combinations.

    Whatever the limit, a control keeps both its ends and its value in `first`.
    """
    needed = {
        name: {0, values.index(first[name]), len(values) - 1} for name, values in options.items()
    }
    counts = {name: len(values) for name, values in options.items()}
    while math.prod(counts.values()) > limit:
        spare = [name for name in counts if counts[name] > len(needed[name])]
        if not spare:
            break
        # No neighbour can stand in for a menu's entry, so sliders give way first.
        longest = max(spare, key=lambda name: (_kind(options[name]) == "range", counts[name]))
        counts[longest] -= 1

    kept = {}
    for name, values in options.items():
        places = np.linspace(0, len(values) - 1, counts[name]).round().astype(int).tolist()
        wanted = values.index(first[name])
        if wanted not in places:
            nearest = min(places[1:-1], key=lambda place: abs(place - wanted))
            places[places.index(nearest)] = wanted
        kept[name] = [values[place] for place in places]
    return kept


def _kind(values: list[Any]) -> str:
    """The HTML control that suits these values."""
    if values == [False, True] and isinstance(values[0], bool):
        return "checkbox"
    return "range" if all(isinstance(value, Real) for value in values) else "select"


def _frame(draw: Callable[..., object], setting: dict[str, Any]) -> dict[str, str]:
    try:
        png, printed = sliders.render(draw, setting)
    except Exception as error:
        error.add_note(f"This happened with the controls at {setting}.")
        raise
    webp = io.BytesIO()  # the same pixels, in less than half the bytes
    Image.open(io.BytesIO(png)).save(webp, "webp", lossless=True, method=1, quality=20)
    return {"webp": base64.b64encode(webp.getvalue()).decode(), "printed": printed.rstrip()}


def _show_frames(
    draw: Callable[..., object], options: dict[str, list[Any]], first: dict[str, Any], limit: int
) -> None:
    png, printed = sliders.render(draw, first)
    kept = thin(options, first, limit)
    settings = [dict(zip(kept, row, strict=True)) for row in itertools.product(*kept.values())]
    controls = [
        {
            "name": name,
            "kind": _kind(values),
            "labels": [str(value) for value in values],
            "start": values.index(first[name]),
        }
        for name, values in kept.items()
    ]
    slider = {
        "controls": controls,
        "frames": [_frame(draw, setting) for setting in settings],
        "start": settings.index(first),
        "thinned": any(len(kept[name]) < len(options[name]) for name in kept),
    }
    saved_picture = {
        "text/plain": f"{sliders.how_to_revive(first)}\n{printed}",
        "image/png": base64.b64encode(png).decode(),
    }
    display({SLIDER: slider, **saved_picture}, raw=True)
