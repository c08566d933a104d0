"""Pictures of classes: as points, as a model's regions, and as a confusion matrix."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from pandas.api.types import is_string_dtype

from ..inputs import check_number, check_same_rows, encode_categories, learn_columns
from ..language import _
from .fonts import LITERAL
from .style import INK, PALETTE, add_legend, class_colors, get_axes, shorten, tint

MAX_CLASSES = 60


def plot_classes(X: Any, y: Any, *, legend: bool = True, ax: Axes | None = None) -> Axes:
    """Draw each row as a point, with a colour and a shape for its class, and return the Axes.

    `X` has two numeric columns, and `y` one label for each row. A row with a gap in `X` has no
    place in the picture. `legend=False` leaves out the legend. `ax` is the Axes to draw on.

    >>> ax = plot_classes([[1, 2], [2, 1], [3, 3]], ["a", "a", "b"])
    """
    names, points, labels = _read_points(X, y)
    return _scatter(names, points, labels, _colors(labels), legend, ax)


def plot_regions(
    model: Any,
    X: Any,
    y: Any,
    resolution: int = 200,
    *,
    legend: bool = True,
    equal_aspect: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Shade the plane by the class that `model` predicts, draw the rows, and return the Axes.

    `model` is any classifier or Pipeline that was fitted on two numeric columns. `X`, `y`,
    `legend` and `ax` are as in `plot_classes`. The model is asked about `resolution` x
    `resolution` points. `equal_aspect=True` gives both axes one scale, so distances look true.

    >>> from slm_helpers import KNNClassifier
    >>> X, y = [[1, 2], [2, 1], [3, 3]], ["a", "a", "b"]
    >>> ax = plot_regions(KNNClassifier(1).fit(X, y), X, y)
    """
    check_number("resolution", resolution, 2, 2000, whole=True)
    names, points, labels = _read_points(X, y)
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    margin = np.where(high > low, 0.08 * (high - low), np.maximum(0.08 * abs(high), 0.5))
    if equal_aspect:
        margin[:] = margin.max()
    low, high = low - margin, high + margin
    centres = low + (np.arange(resolution)[:, None] + 0.5) / resolution * (high - low)
    grid: Any = np.stack(np.meshgrid(*centres.T), axis=-1).reshape(-1, 2)
    if hasattr(model, "feature_names_in_"):  # It was fitted on a DataFrame, so it expects one.
        grid = pd.DataFrame(grid, columns=getattr(X, "columns", model.feature_names_in_))
    codes, predicted = encode_categories(np.asarray(model.predict(grid)))
    colors = _colors([*labels.unique(), *predicted, *getattr(model, "classes_", [])])
    shades = np.array([to_rgb(tint(colors[label], 0.25)) for label in predicted])

    ax = _scatter(names, points, labels, colors, legend, ax)
    ax.imshow(
        (shades * 255).round().astype(np.uint8)[codes.reshape(resolution, resolution)],
        extent=(low[0], high[0], low[1], high[1]),
        origin="lower",
        interpolation="nearest",
        aspect="equal" if equal_aspect else "auto",
    )
    return ax


def plot_confusion(y_true: Any, y_pred: Any, *, ax: Axes | None = None) -> Axes:
    """Draw how many rows of each true class got each prediction, and return the Axes.

    `y_true` and `y_pred` hold one label for each row. True classes run down the picture and
    predicted ones across, so right answers lie on the diagonal. `ax` is the Axes to draw on.

    >>> ax = plot_confusion(["yes", "yes", "no"], ["yes", "no", "no"])
    """
    check_same_rows(y_true, y_pred, "y_pred", "y_true")
    true = _read_labels(y_true, "y_true", len(y_true))
    predicted = _read_labels(y_pred, "y_pred", len(true))
    if is_string_dtype(true) != is_string_dtype(predicted) and set(true).isdisjoint(predicted):
        raise ValueError(
            "y_true and y_pred have no label in common: one holds text and the other does not. "
            "Use the same class names in both."
        )
    codes, classes = encode_categories(pd.concat([true, predicted]))
    n = len(_colors(classes))
    counts = np.zeros((n, n), dtype=int)
    np.add.at(counts, (codes[: len(true)], codes[len(true) :]), 1)

    names = [shorten(label, 24) for label in classes]
    side, longest = max(3.0, 0.45 * n), max(map(len, names))
    slanted = n * longest > 11 * side
    ax = get_axes(ax, (side + 0.7 + 0.1 * longest, side + 0.8 + 0.07 * longest * slanted))
    ax.imshow(counts, cmap="Blues", vmin=0)
    for (i, j), rows in np.ndenumerate(counts):
        if rows or n <= 10:  # In a large matrix, the zeros would hide the mistakes.
            color = "white" if rows > 0.55 * counts.max() else INK
            ax.text(j, i, str(rows), color=color, size=12, ha="center", va="center", **LITERAL)
    slant: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    ax.set_xticks(range(n), names, **LITERAL, **slant)
    ax.set_yticks(range(n), names, **LITERAL)
    ax.set(xlabel=_("predicted class"), ylabel=_("true class"))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _scatter(
    names: list[str],
    points: np.ndarray,
    labels: pd.Series,
    colors: dict[Any, str],
    legend: bool,
    ax: Axes | None,
) -> Axes:
    # A figure of our own has room for the legend beside the points; the caller's may not.
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False} if ax is None else {}
    ax = get_axes(ax)
    size = np.clip(8000 / len(points), 12, 50)
    texts = [shorten(label, 24) for label in colors]
    handles = []
    for i, (text, (label, color)) in enumerate(zip(texts, colors.items(), strict=True)):
        # The shape goes with the colour, so a class keeps both from one picture to the next.
        marker = "os^DvPX<"[PALETTE.index(color) if color in PALETTE else i % 8]
        xs, ys = points[labels == label].T
        handles.append(
            ax.scatter(xs, ys, size, marker=marker, color=color, ec="white", lw=0.5, label=text)
        )
    ax.set_xlabel(shorten(names[0]), **LITERAL)
    ax.set_ylabel(shorten(names[1]), **LITERAL)
    if legend:
        columns = 1 + (len(texts) - 1) // 15
        add_legend(ax, handles, texts, ncols=columns, handletextpad=0.1, fontsize=11, **place)
    return ax


def _read_points(X: Any, y: Any) -> tuple[list[str], np.ndarray, pd.Series]:
    check_same_rows(X, y, "y")
    columns, points = learn_columns(X)
    if np.isnan(points).any(axis=1).all():
        raise ValueError("Every row of X has a gap, so there is no point to draw. Change columns.")
    if len(columns.names) != 2 or not columns.is_numeric.all():
        raise ValueError(
            f"This picture needs exactly two columns of numbers, but X has {len(columns.names)} "
            f"column(s), {columns.is_numeric.sum()} of them numeric. Choose two, as in "
            "X[['a', 'b']], and fit any model on those two."
        )
    return columns.names, points, _read_labels(y, "y", len(points))


def _read_labels(y: Any, name: str, n_rows: int) -> pd.Series:
    labels = np.asarray(y, dtype=object)
    if not labels.size:
        raise ValueError(f"{name} is empty. Check that a filter has not removed every row.")
    if labels.shape not in [(n_rows,), (n_rows, 1)]:
        raise ValueError(
            f"{name} must hold one label for each of the {n_rows} rows, but its shape is "
            f"{labels.shape}. Pass one column, taken from the same rows."
        )
    if pd.isna(labels).any():
        raise ValueError(f"{name} has gaps (NaN). Remove those rows, for example with dropna().")
    return pd.Series(labels.ravel(), dtype=object)


def _colors(labels: Any) -> dict[Any, str]:
    classes = set(labels)
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"There are {len(classes):,} different labels, and a picture can show {MAX_CLASSES}. "
            "Check that they are classes and not measurements, or keep only the commonest."
        )
    return class_colors(classes)
