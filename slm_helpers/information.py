"""How mixed a set of labels is, and how much a feature tells about them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .inputs import check_same_rows, encode_categories, has_fractions

ROUNDING = 1e-12  # Gains per row, or shares, that differ by less than this count as equal.


def entropy(y: Any) -> float:
    """H(Y) in bits, for a sequence of labels `y`: 0 if all are alike, 1 for a fair coin.

    >>> entropy(["heads", "tails"])
    1.0
    """
    return float(entropy_of_shares(_shares(_label_codes(y))))


def gini(y: Any) -> float:
    """The chance that two labels drawn from `y`, with replacement, differ.

    >>> gini(["yes", "yes", "yes", "no"])
    0.375
    """
    return float(gini_of_shares(_shares(_label_codes(y))))


def conditional_entropy(y: Any, x: Any) -> float:
    """H(Y|X) in bits: the entropy left in the labels `y` once the feature `x` is known.

    `x` is read as categories, even if it holds numbers. Rows with a gap in `x` are left out.

    >>> conditional_entropy(["yes", "no", "yes", "no"], ["sun", "rain", "fog", "fog"])
    0.5
    """
    labels, groups = _known_pairs(y, x)[:2]
    return _entropy_within(labels, groups)


def information_gain(y: Any, x: Any) -> float:
    """H(Y) - H(Y|X) in bits: how much the feature `x`, read as categories, tells about `y`.

    If `x` has gaps, the gain is that of the known rows times their share, as in the trees.

    >>> information_gain(["yes", "no", "yes", "no"], ["sun", "rain", "fog", "fog"])
    0.5
    """
    return _gain(*_known_pairs(y, x))


def gain_ratio(y: Any, x: Any) -> float:
    """The information gain divided by the entropy of the feature `x` itself; 0 if x is constant.

    In the divisor, gaps count as one more category, as in C4.5.

    >>> gain_ratio(["yes", "no", "yes", "no"], ["Mon", "Tue", "Wed", "Thu"])
    0.5
    """
    labels, groups, n_rows = _known_pairs(y, x)
    gain = _gain(labels, groups, n_rows)
    sizes = np.append(np.bincount(groups), n_rows - len(groups))
    return gain and gain / float(entropy_of_shares(sizes / n_rows))


def settle_ties(shares: np.ndarray) -> np.ndarray:
    """Along the last axis, make shares that lead up to rounding equal, so that the first wins."""
    most = np.take_along_axis(shares, shares.argmax(axis=-1, keepdims=True), axis=-1)
    return np.where(shares >= most * (1 - ROUNDING), most, shares)


def xlog2x(values: np.ndarray) -> np.ndarray:
    """x log2(x), with the limit 0 at x = 0."""
    result = np.maximum(values, 1e-300)
    np.log2(result, out=result)
    result *= values
    return result


def entropy_of_shares(shares: np.ndarray) -> np.ndarray:
    """Entropy of class shares that lie along the last axis."""
    return 0.0 - xlog2x(shares).sum(axis=-1)  # Unlike -x, 0.0 - x is never -0.0.


def gini_of_shares(shares: np.ndarray) -> np.ndarray:
    """Gini index of class shares that lie along the last axis."""
    return (shares * (1 - shares)).sum(axis=-1)


def _gain(labels: np.ndarray, groups: np.ndarray, n_rows: int) -> float:
    gain = float(entropy_of_shares(_shares(labels))) - _entropy_within(labels, groups)
    return gain * (len(labels) / n_rows) if gain > ROUNDING else 0.0


def _entropy_within(labels: np.ndarray, groups: np.ndarray) -> float:
    # Only pairs that occur are counted, so two columns of IDs need no rows-by-rows table.
    n_labels = labels.max(initial=0) + 1
    pairs, counts = np.unique(groups * n_labels + labels, return_counts=True)
    group_sizes = np.bincount(groups)[pairs // n_labels]
    return float(np.sum(counts / len(labels) * np.log2(group_sizes / counts)))


def _shares(codes: np.ndarray) -> np.ndarray:
    return np.bincount(codes) / len(codes)


def _known_pairs(y: Any, x: Any) -> tuple[np.ndarray, np.ndarray, int]:
    labels, groups = _label_codes(y), encode_categories(_one_column(x, "x"))[0]
    if len(labels) != len(groups):
        raise ValueError(
            f"y has {len(labels)} values but x has {len(groups)}. Take both from the same rows."
        )
    check_same_rows(x, y, "y", table_name="x")
    return labels[groups >= 0], groups[groups >= 0], len(labels)


def _label_codes(y: Any) -> np.ndarray:
    codes, labels = encode_categories(_one_column(y, "y"))
    if codes.min() < 0:
        raise ValueError(
            f"y has a gap in row {codes.argmin()} (counting from 0). Remove rows with no label."
        )
    if has_fractions(labels):
        raise ValueError(
            "y must hold one label for each row, not shares or measurements. For a fair coin, "
            "pass `['heads', 'tails']`. If each value really is a label, pass "
            "`pd.Series(y).astype(str)`."
        )
    return codes


def _one_column(values: Any, name: str) -> Any:
    is_counts = isinstance(values, pd.Series) and values.name == "count" and values.index.name
    if is_counts or isinstance(values, str | bytes | Mapping | set) or not np.iterable(values):
        raise ValueError(
            f"{name} must be a sequence with one label for each row, not a column's name or its "
            "counts. Pass the column itself, as in table['play'], or a list like ['a', 'a', 'b']."
        )
    if not isinstance(values, pd.Series | pd.DataFrame | np.ndarray):
        values = np.array(list(values), dtype=object)
    if values.ndim != 1:
        raise ValueError(
            f"{name} must be one column, but has shape {values.shape}. Pick one: table['name']."
        )
    if not len(values):
        raise ValueError(f"{name} is empty. Give at least one value.")
    return values
