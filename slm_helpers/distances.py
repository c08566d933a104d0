"""The Minkowski distance, right at any scale."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .inputs import check_same_rows

TIE = 1e-9  # Distances that agree to nine digits are equal, whatever rounding did to the rest.
EXACT = 2.0**53  # float64 holds every whole number up to here.


def minkowski(x: Any, y: Any, p: float = 2) -> Any:
    """The L_p distance (sum of |x_i - y_i| ** p) ** (1 / p), for any p above 0.

    p=1 is the Manhattan distance, p=2 the Euclidean, and p=np.inf the largest difference.
    `x` and `y` are points (a lone number is a point on a line), and the result is a float.
    Either may also be an array of points with the coordinates on its last axis: a table of shape
    (rows, columns) against one point gives an array of shape (rows,).

    >>> minkowski([1, 1], [4, 5]), minkowski([1, 1], [4, 5], p=1)
    (5.0, 7.0)
    """
    check_p(p)
    if isinstance(x, pd.Series) == isinstance(y, pd.Series):
        check_same_rows(x, y, "y", table_name="x")
    x, y = as_points(x, "x"), as_points(y, "y")
    if x.shape[-1] != y.shape[-1]:
        raise ValueError(
            f"x has {x.shape[-1]} coordinate(s) but y has {y.shape[-1]}. Give points of one length."
        )
    if any(a != b and 1 not in (a, b) for a, b in zip(x.shape[::-1], y.shape[::-1], strict=False)):
        raise ValueError(
            f"The points of x {x.shape} and y {y.shape} cannot be paired. Give one point as y, or "
            "for all pairs of two arrays write minkowski(x[:, None], y)."
        )
    distances = measure(x, y, float(p))
    return distances if distances.ndim else float(distances)


def check_p(p: Any) -> None:
    """Refuse a `p` for which there is no L_p distance."""
    if isinstance(p, bool) or not isinstance(p, Real) or not float(p) > 0:
        raise ValueError(f"p must be a number above 0, such as 1, 2 or np.inf, not {p!r}.")


def refuse_overflow(distances: Any) -> None:
    """Distances that overflow all look equal, so the nearest cannot be told."""
    if np.isinf(distances).any():
        raise ValueError(
            "With so small a p, a neighbour is further away than the largest float. "
            "Raise p to 0.1 or more."
        )


def as_points(values: Any, name: str) -> np.ndarray:
    """`values` as finite float64 numbers, since in a type like uint8, 3 - 5 is 254."""
    try:
        points = np.atleast_1d(values)
        if points.dtype.kind not in "biufO" or not points.shape[-1]:
            raise TypeError
        points = np.ma.filled(points.astype(float, copy=False), np.nan)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must hold real numbers, at least one and equally many for each point. "
            "Remove any text and fill any gaps."
        ) from None
    if not np.isfinite(points).all():
        raise ValueError(f"{name} holds a gap (NaN) or infinity. Fill in or remove that value.")
    return np.asarray(points)


@np.errstate(over="ignore", under="ignore")
def measure(x: np.ndarray, y: np.ndarray, p: float) -> np.ndarray:
    """`minkowski` without its checks."""
    differences = np.subtract(x, y, order="C")
    if p == np.inf:
        return np.abs(differences).max(axis=-1)
    gaps = differences.reshape(-1, differences.shape[-1])
    if p != 2:  # Unless sorted, the order of the coordinates would change how their sum is rounded.
        gaps = np.sort(np.abs(gaps))
    # The plain formula is exact on whole numbers, which keeps (3, 4) level with (5, 0).
    sums = np.einsum("ij,ij->i", gaps, gaps) if p == 2 else (gaps**p).sum(axis=1)
    distances = _root(sums, p)
    risky = (sums < 1 / EXACT) | (sums > EXACT) | (p < 0.01)
    if risky.any():
        distances[risky] = _rescaled(np.sort(np.abs(gaps[risky])), p)
    return distances.reshape(differences.shape[:-1])


def _rescaled(gaps: np.ndarray, p: float) -> np.ndarray:
    """In units of its largest gap, a sum of powers can neither overflow nor vanish."""
    unit = gaps[:, -1].clip(np.finfo(float).smallest_subnormal, np.finfo(float).max)
    return unit * _root(((gaps / unit[:, None]) ** p).sum(axis=1), p)


def _root(sums: np.ndarray, p: float) -> np.ndarray:
    roots = sums ** (1 / p)
    if p in (1, 2):
        return roots
    whole = roots.round()  # 1 / 3 is rounded, so 64 ** (1 / 3) just misses 4.
    return np.where(whole**p == sums, whole, roots)
