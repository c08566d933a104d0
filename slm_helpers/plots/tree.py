"""A decision tree, drawn as large as its text needs."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection, PolyCollection
from matplotlib.patches import FancyBboxPatch, Patch

from ..inputs import check_number
from ..language import _
from .fonts import LITERAL
from .style import INK, MUTED, add_legend, get_axes, shorten
from .tree_cards import TreeView
from .tree_layout import BAR, DROP, LINE, PAD, Box, lay_out, text_width, wrap

# In points, 72 to the inch. Text shrinks to fit a notebook's page; at its smallest the figure
# grows instead, and past the limit only a part is shown, which again fits the page.
SMALLEST, LARGEST = 9, 12
PAGE, PART = np.array([640, 400]), np.array([640, 520])
LIMIT, LIMIT_WITH_DEPTH = np.array([900, 800]), np.array([3000, 3000])
EDGE, GREY_LINE, GREY_TEXT = "#b0bac5", "#dde1e6", "#a4adb8"
MAX_LEGEND = 12


def plot_tree(
    model: Any,
    *,
    compact: bool = False,
    row: Any = None,
    pruned: Any = None,
    max_depth: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a fitted tree of this package, and return the Axes.

    A white box names the column that a node asks about, its number of training rows n and, in a
    conditional inference tree, its p-value. Thicker edges carry more rows. A leaf shows its
    prediction, a bar of its class shares, and its rows of each class in the legend's order
    (with five classes or more, the rows of the predicted class). A regression leaf shows its mean.

    `compact=True` leaves out the counts and bars.
    `row` is one row, whose path is drawn in black. At a gap it follows every branch, and the
    edges say with what share.
    `pruned` is a result of `model.prune(alpha)`: the branches that it has lost are greyed out.
    `max_depth` is the last level to draw. Without it, a tree too large for a page is cut short,
    and the picture says so; with it, the figure may grow to about a metre.
    `ax` is the Axes to fit into. If it is too small the tree turns compact, and then is cut short.

    >>> from slm_helpers import ID3Classifier, load
    >>> loans = load("loans")
    >>> X, y = loans.iloc[:, :-1], loans.iloc[:, -1]
    >>> ax = plot_tree(ID3Classifier().fit(X, y), row=X.iloc[0])
    """
    if not hasattr(model, "branch_label"):
        raise TypeError(
            f"plot_tree draws this package's trees, not a {type(model).__name__}. For a Pipeline "
            "pass its last step, pipeline[-1]; for a scikit-learn tree use sklearn.tree.plot_tree."
        )
    model._require_fit()
    if pruned is not None and not hasattr(pruned, "tree_"):
        raise TypeError("pruned must be a fitted tree. Pass pruned=model.prune(alpha).")
    if max_depth is not None:
        check_number("max_depth", max_depth, 0, whole=True)
    view = TreeView(model, row, pruned, max_depth)

    if ax is None:
        plan = _plan(view, len(view.steps), compact, LIMIT[0] / SMALLEST)
        if max_depth is not None:
            plan = _fit(view, [compact], LIMIT_WITH_DEPTH)
        elif (plan.extent * SMALLEST > LIMIT).any():
            plan = _fit(view, [compact], PART, _("Give max_depth for a larger picture. "))
        size = np.clip((PAGE / plan.extent).min(), SMALLEST, LARGEST)
        room = np.maximum(plan.extent * size, [200, 0])
        ax = _axes_with(room)
    else:
        room = _room_in(get_axes(ax))
        plan = _fit(view, [True] if compact else [False, True], room)
        size = np.clip((room / plan.extent).min(), SMALLEST, LARGEST)

    # One unit of the Axes is one em, and the plan lies in the middle.
    left, top = (plan.extent - room / size) / 2 - [(plan.extent[0] - plan.tree_width) / 2, PAD]
    ax.set(xlim=(left, left + room[0] / size), ylim=(top + room[1] / size, top))
    _draw_shapes(ax, plan.boxes)
    _draw_words(ax, plan, size)
    return ax


@dataclass
class _Plan:
    """The boxes, with the note and the legend below them. `extent` is the size of all, in ems."""

    boxes: list[Box]
    tree_width: float
    tree_height: float
    note: list[str]
    legend: list[tuple[str, str]]
    legend_columns: int
    extent: np.ndarray


def _fit(view: TreeView, forms: list[bool], room: np.ndarray, hint: str = "") -> _Plan:
    """The fullest plan that fits into `room` points with the smallest text."""
    ems, n = room / SMALLEST, len(view.steps)
    for compact in forms:
        plan = _plan(view, n, compact, ems[0], hint)
        if (plan.extent <= ems).all():
            return plan

    def too_large(n_steps: int) -> bool:
        return (_plan(view, n_steps, compact, ems[0], hint).extent > ems).any()

    return _plan(view, 1 + bisect_left(range(2, n), True, key=too_large), compact, ems[0], hint)


def _plan(view: TreeView, n_steps: int, compact: bool, max_width: float, hint: str = "") -> _Plan:
    boxes, width, height = lay_out(view.cards(n_steps, compact), min(0.7 * max_width, 50))
    foot = min(max(width, 26), max_width - 2 * PAD)
    shown, total = sum(map(len, view.steps[:n_steps])), len(view.kept)
    note = ""
    if shown < total:
        note += _("Cut short: {shown:,} of {total:,} nodes are shown. ").format(
            shown=shown, total=total
        )
        note += hint
    if any("…" in "".join(box.title + box.edge) for box in boxes):
        note += _("Long labels are cut short. ")
    note += view.remark

    legend = [(shorten(label, 24), color) for label, color in view.colors.items()]
    if not any(box.card.bar for box in boxes):  # Without bars, each leaf names its own colour.
        legend = []
    elif len(legend) > MAX_LEGEND:
        warning = _("The legend is cut short: {shown} of {total:,} classes.")
        note += warning.format(shown=MAX_LEGEND, total=len(legend))
        legend = legend[:MAX_LEGEND]
    entry = max([text_width(label) + 2.4 for label, color in legend], default=foot)
    columns = min(max(int(foot / entry), 1), len(legend))
    rows = -(-len(legend) // columns) if legend else 0

    lines = wrap(note, foot)
    widest = max(width, columns * entry, *map(text_width, lines))
    below = sum(0.7 + 1.5 * count for count in [len(lines), rows] if count)
    extent = np.array([widest, height + below]) + 2 * PAD
    return _Plan(boxes, width, height, lines, legend, columns, extent)


def _axes_with(room: np.ndarray) -> Axes:
    """A new Axes of exactly this size in points, with space above it for the caller's title."""
    page = np.ceil((room + [7, 28]) / 7.2) * 7.2  # In whole tenths of an inch.
    ax = get_axes(None, (page[0] / 72, page[1] / 72))
    ax.set_position((3.5 / page[0], 3.5 / page[1], room[0] / page[0], room[1] / page[1]))
    figure: Any = ax.figure
    figure.set_layout_engine("none")
    ax.set_axis_off()
    return ax


def _room_in(ax: Axes) -> np.ndarray:
    """The width and height of `ax` in points, once its figure has been arranged."""
    ax.set_axis_off()
    figure: Any = ax.get_figure(root=True)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    return ax.bbox.size * 72 / figure.dpi


def _draw_shapes(ax: Axes, boxes: list[Box]) -> None:
    """All edges, all boxes and all bars, as one collection each, which is quick to draw."""
    t = np.linspace(0, 1, 25)[:, None]
    bezier = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    curves, colors, widths, frames, bars, bar_colors = [], [], [], [], [], []
    for box in sorted(boxes, key=lambda box: (box.card.on_path, not box.card.removed)):
        card, left, bottom = box.card, box.x - box.width / 2, box.y + box.height
        if parent := box.parent:
            high, low = box.band + 0.1, box.band + DROP - 0.1
            bend = bezier @ [(parent.x, high), (parent.x, low), (box.x, high), (box.x, low)]
            end = box.x, box.y - LINE * len(box.edge) - 0.1
            curves.append(np.vstack([(parent.x, parent.y + parent.height), bend, end]))
            colors.append(INK if card.on_path else GREY_LINE if card.removed else EDGE)
            widths.append(1 + 0.6 * card.on_path + 3 * card.weight)
        frame = FancyBboxPatch(
            (left, box.y),
            box.width,
            box.height,
            "round,pad=0,rounding_size=0.35",
            facecolor="white" if card.removed else card.fill,
            edgecolor=INK if card.on_path else GREY_LINE if card.removed else card.border,
            linewidth=2 if card.on_path else 1,
            linestyle="--" if card.kind == "more" else "-",
        )
        frames.append(frame)
        x, high, low = left + 1.3 * PAD, bottom - PAD - BAR + 0.1, bottom - PAD - 0.05
        for share, color in card.bar:
            right = x + share * (box.width - 2.6 * PAD)
            bars.append([(x, high), (right, high), (right, low), (x, low)])
            bar_colors.append(GREY_LINE if card.removed else color)
            x = right
    for collection in [
        LineCollection(curves, colors=colors, linewidths=widths, zorder=1, gid="edges"),
        PatchCollection(frames, match_original=True, zorder=2, gid="boxes"),
        PolyCollection(bars, facecolors=bar_colors, linewidths=0, zorder=2, gid="bars"),
    ]:
        collection.set(clip_on=False, in_layout=False)
        ax.add_collection(collection, autolim=False)


def _draw_words(ax: Axes, plan: _Plan, size: float) -> None:
    def write(lines: list[str], x: float, top: float, color: str, **style: Any) -> None:
        style |= {"size": size, "color": color, "ha": "center", "in_layout": False, **LITERAL}
        for i, line in enumerate(lines):
            ax.text(x, top + LINE * i + 0.97, line, **style)

    for box in plan.boxes:
        dark, soft = (GREY_TEXT, GREY_TEXT) if box.card.removed else (INK, MUTED)
        write(box.edge, box.x, box.y - LINE * len(box.edge) - 0.1, dark, gid="edge")
        write(box.title, box.x, box.y + PAD, dark, weight="bold", gid="title")
        write(box.detail, box.x, box.y + PAD + LINE * len(box.title), soft, gid="detail")
    middle = plan.tree_width / 2
    write(plan.note, middle, plan.tree_height + 0.7, MUTED, gid="note")
    if plan.legend:
        add_legend(
            ax,
            [Patch(color=color) for label, color in plan.legend],
            [label for label, color in plan.legend],
            loc="lower center",
            bbox_to_anchor=(middle, plan.extent[1] - 2 * PAD),
            bbox_transform=ax.transData,
            ncols=plan.legend_columns,
            fontsize=size,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            labelspacing=0.35,
            handlelength=0.8,
            handletextpad=0.4,
            columnspacing=1.2,
        )
