"""A picture with controls while a notebook runs, and a saved picture when it does not."""

import base64
import contextlib
import html
import inspect
import io
import os
from collections.abc import Callable
from numbers import Real
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython.display import DisplayHandle, display

from ..language import _

# Widgets die with their kernel, so each picture is also kept as ordinary output. The first rule
# hides that copy while the widget lives. The second hides what is left of a dead widget.
SAVED_COPY = """<style>
:root:has(.{mark}:not(.jupyter-widgets-disconnected)) .saved-{mark} {{ display: none }}
.{mark}.jupyter-widgets-disconnected,
.jp-OutputArea:has(.saved-{mark}) .jp-OutputArea-output.jupyter-widgets:not(:has(*))
{{ display: none }}
</style><div class="saved-{mark}">{text}<img src="data:image/png;base64,{png}"></div>"""

# The website's builder puts a function here, which draws all the pictures ahead of time.
draw_ahead: Callable[..., None] | None = None


def explore(draw: Callable[..., object], **controls: Any) -> None:
    """Show the figure that `draw` makes, with a control for each argument named in `controls`.

    `draw` makes one figure, may print, and does not call `plt.show()`. Each control starts at the
    default value that `draw` gives its argument. A control is a `range`, a tuple
    `(low, high, step)` or a list of numbers (a slider), any other list (a menu), or a bool (a tick
    box). The latest picture is saved with the notebook. With the environment variable
    SLM_STATIC=1, only the starting picture is shown.

    >>> import matplotlib.pyplot as plt
    >>> def draw_line(slope=1):
    ...     plt.plot([0, 1], [0, slope])
    >>> explore(draw_line, slope=range(5))
    Saved picture, at slope = 1. For its controls, choose Run > Run All Cells.
    """
    options = {name: _options(control) for name, control in controls.items()}
    defaults = {name: given.default for name, given in inspect.signature(draw).parameters.items()}
    for name in options:
        if name not in defaults or defaults[name] not in options[name]:
            raise ValueError(
                f"The control {name!r} has nowhere to start. Give the drawing function an argument "
                f"{name!r} whose default is one of the control's values, like {options[name][0]!r}."
            )
    start = {name: defaults[name] for name in options}
    if draw_ahead:
        return draw_ahead(draw, options, start)
    if os.environ.get("SLM_STATIC") != "1":
        return _show_controls(draw, options, start)
    print(how_to_revive(start))
    draw(**start)
    plt.show()


def how_to_revive(values: dict[str, Any]) -> str:
    """The line above a saved picture."""
    setting = ", ".join(f"{name} = {value}" for name, value in values.items())
    note = _("Saved picture, at {setting}. For its controls, choose Run > Run All Cells.")
    return note.format(setting=setting)


def _options(control: Any) -> list[Any]:
    """List every value that a control can take."""
    if isinstance(control, bool):
        return [False, True]
    if isinstance(control, tuple):
        if len(control) != 3 or control[2] <= 0 or control[1] < control[0]:
            raise ValueError(f"Write {control} as (low, high, step), or as a list of values.")
        low, high, step = control
        return [round(low + i * step, 10) for i in range(int((high - low) / step + 1e-9) + 1)]
    if len(control) == 0:
        raise ValueError("A control has no values. Give it at least one.")
    return list(control)


def render(draw: Callable[..., object], values: dict[str, Any]) -> tuple[bytes, str]:
    """Return what `draw` draws, as PNG, and what it prints. No figure stays open."""
    before = set(plt.get_fignums())
    png, printed = io.BytesIO(), io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            draw(**values)
        if len(set(plt.get_fignums()) - before) != 1:
            raise ValueError("The drawing function must make one figure, and not call plt.show().")
        plt.gcf().savefig(png, format="png", bbox_inches="tight")
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)
    return png.getvalue(), printed.getvalue()


def _control(name: str, values: list[Any], start: Any) -> widgets.ValueWidget:
    look = {"value": start, "description": name, "style": {"description_width": "auto"}}
    if all(isinstance(value, bool) for value in values):
        return widgets.Checkbox(**look)
    numeric = all(isinstance(value, Real) for value in values)
    kind = widgets.SelectionSlider if numeric else widgets.Dropdown
    return kind(options=[(str(value), value) for value in values], **look)


def _as_html(text: str) -> str:
    return text and f'<pre style="line-height: 1.3">{html.escape(text)}</pre>'


def _saved_copy(mark: str, png: bytes, text: str) -> dict[str, str]:
    encoded = base64.b64encode(png).decode()
    page = SAVED_COPY.format(mark=mark, text=_as_html(text), png=encoded)
    return {"text/html": page, "image/png": encoded, "text/plain": text}


def _show_controls(
    draw: Callable[..., object], options: dict[str, list[Any]], start: dict[str, Any]
) -> None:
    knobs = {name: _control(name, values, start[name]) for name, values in options.items()}
    # Swapping the bytes of one image never blanks it. Nor do redraws queue up: while the kernel
    # is busy, the browser keeps only a control's latest value.
    picture = widgets.Image(layout={"align_self": "flex-start"})
    caption = widgets.HTML()
    row = widgets.HBox(list(knobs.values()), layout={"flex_flow": "row wrap"})
    live = widgets.VBox([row, caption, picture])
    mark = f"explore-{live.model_id}"
    live.add_class(mark)
    saved = DisplayHandle()

    def redraw() -> dict[str, str]:
        values = {name: knob.value for name, knob in knobs.items()}
        png, text = render(draw, values)
        picture.value, caption.value = png, _as_html(text)
        return _saved_copy(mark, png, f"{how_to_revive(values)}\n{text}")

    def follow(_change: object) -> None:
        try:
            saved.update(redraw(), raw=True)
        except Exception as error:  # Jupyter hides a callback's traceback.
            caption.value = _as_html(_("Could not draw this: {error}").format(error=repr(error)))
            raise

    first = redraw()
    for knob in knobs.values():
        knob.observe(follow, "value")
    # Where the widget cannot be shown, its description would be only noise.
    display(live._repr_mimebundle_() | {"text/plain": ""}, raw=True)
    saved.display(first, raw=True)
