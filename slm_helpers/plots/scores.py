"""Pictures of cross-validated scores."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ..language import _
from .fonts import LITERAL, add_fonts_for
from .style import INK, MUTED, PALETTE, add_legend, get_axes, shorten, tint


def plot_curve(
    curve: pd.DataFrame,
    best: float | None = None,
    *,
    ylabel: str | None = None,
    label: str | None = None,
    log: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw a mean score as a line in a band of one standard deviation, and return the Axes.

    `curve` comes from `k_curve` or `alpha_curve`: columns `mean` and `std`, indexed by k or
    alpha. `best` is a k or alpha to mark, and `ylabel` names the score. `log=True` spreads out
    the small values of k or alpha, and keeps 0 in view. To compare curves, draw each on the
    same `ax` with its own `label` for the legend.

    >>> from slm_helpers import KNNClassifier, k_curve, load
    >>> iris = load("iris")
    >>> curve = k_curve(KNNClassifier(), iris.iloc[:, :4], iris["species"], ks=range(1, 30))
    >>> ax = plot_curve(curve, best=curve["mean"].idxmax())
    """
    if not (isinstance(curve, pd.DataFrame) and {"mean", "std"} <= set(curve) and len(curve)):
        raise ValueError(
            "curve must be a DataFrame with the columns 'mean' and 'std' and at least one row. "
            "Pass the result of k_curve or alpha_curve."
        )
    curve = curve.sort_index()
    x, mean, std = curve.index.to_numpy(), curve["mean"], curve["std"]
    name = str(curve.index.name or "parameter")
    ax = get_axes(ax)
    if log and x.max() > 0:
        if x.min() > 0:
            ax.set_xscale("log")
        else:
            ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(x[x > 0].min())))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    elif x.dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    label = _("mean ± 1 SD") if label is None else label
    (line,) = ax.plot(x, mean, marker="o" if len(x) <= 60 else "", ms=4, lw=2, label=label)
    line.set_gid("curve")
    ax.fill_between(x, mean - std, mean + std, color=line.get_color(), alpha=0.18, lw=0)
    if best is not None:
        ax.axvline(best, color=MUTED, ls="--", lw=1.2, label=f"{name} = {best:.5g}", gid="curve")
    ylabel = _("cross-validated score") if ylabel is None else ylabel
    add_fonts_for(name + ylabel)
    ax.set_xlabel(name, **LITERAL)
    ax.set_ylabel(ylabel, **LITERAL)
    lines = [line for line in ax.lines if line.get_gid() == "curve"]
    add_legend(ax, lines, [str(line.get_label()) for line in lines])
    return ax


def plot_scores(scores: pd.DataFrame, *, xlabel: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw each model's scores as dots over a box of their middle half, and return the Axes.

    `scores` comes from `compare`: one column for each model and one row for each split. A
    diamond marks the mean, which is also printed on the right. `xlabel` names the score, and
    `ax` is the Axes to draw on.

    >>> ax = plot_scores(pd.DataFrame({"tree": [0.9, 0.93, 0.97], "KNN": [0.93, 0.97, 1.0]}))
    """
    if not isinstance(scores, pd.DataFrame) or scores.select_dtypes("number").shape != scores.shape:
        raise ValueError("scores must be a DataFrame of numbers. Pass the result of compare.")
    if scores.empty:
        raise ValueError("scores is empty. Pass the result of compare, with at least one model.")
    rows = np.arange(scores.shape[1])
    ax = get_axes(ax, (7, 1.3 + 0.6 * len(rows)))
    lower, upper, means = scores.quantile(0.25), scores.quantile(0.75), scores.mean()
    ax.use_sticky_edges = False
    ax.barh(rows, upper - lower, 0.62, lower, color=tint(PALETTE[0], 0.15))
    # Equal scores are common, so the dots are spread evenly, by steps of the golden ratio.
    spread = 0.5 * ((0.5 + 0.618034 * np.arange(len(scores))) % 1 - 0.5)
    heights = rows + spread[:, None]
    ax.scatter(scores.to_numpy(float), heights, 16, color=PALETTE[0], alpha=0.5, lw=0)
    ax.scatter(means, rows, 70, marker="D", color=INK, ec="white")
    ax.set_yticks(rows, [shorten(name, 32) for name in scores], **LITERAL)
    beside = ax.get_yaxis_transform()
    for row, mean in enumerate(means):
        number = f"{mean:.3f}" if abs(mean) < 100 else f"{mean:,.0f}"
        text = _("mean {number}").format(number=number)
        ax.text(1.02, row, text.replace("-", "−"), transform=beside, va="center", **LITERAL)
    ax.set(ylim=(len(rows) - 0.5, -0.5), ylabel=_("model"))
    xlabel = _("score") if xlabel is None else xlabel
    add_fonts_for(xlabel)
    ax.set_xlabel(xlabel, **LITERAL)
    return ax
