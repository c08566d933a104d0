"""The training rows in a set of nodes, and what their classes or numbers add up to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

PURE = np.finfo(float).eps  # A class impurity this small counts as 0, as in scikit-learn.


@dataclass
class Runs:
    """Divides the last axis of an array into runs that lie end to end. None is empty."""

    sizes: np.ndarray

    def __post_init__(self) -> None:
        self.starts = self.sizes.cumsum() - self.sizes

    def total(self, amount: np.ndarray) -> np.ndarray:
        """From a number for each item, the sum of each run."""
        return np.add.reduceat(amount, self.starts, axis=-1, dtype=float)

    def spread(self, amount: np.ndarray) -> np.ndarray:
        """From a number for each run, that number for each of its items."""
        return amount.repeat(self.sizes, axis=-1)


@dataclass
class Rows(Runs):
    """Training rows, in a run for each node. A row with a gap may stand in several nodes."""

    number: np.ndarray  # Each row's position in the table.
    share: np.ndarray  # How much of it is here.


class Summary(NamedTuple):
    """What the rows of each node add up to."""

    n_rows: np.ndarray  # The sum of their shares.
    weight: np.ndarray
    value: np.ndarray  # Class shares (nodes, classes), or the mean (nodes, 1).
    impurity: np.ndarray


@dataclass
class Target:
    """Each training row's target and weight."""

    y: np.ndarray  # Booleans of shape (classes, rows), or numbers of shape (1, rows).
    label: np.ndarray  # Each row's class number; 0 for numbers.
    weight: np.ndarray
    class_impurity: Callable[[np.ndarray], np.ndarray] | None  # None for numbers.

    def __post_init__(self) -> None:
        self.is_weighted = (self.weight != 1).any()

    def summarise(self, rows: Rows) -> Summary:
        """Each node's size, its class shares or mean, and its impurity or variance."""
        y, weight = self.y.take(rows.number, axis=1), self.weight.take(rows.number) * rows.share
        n_rows, total = rows.total(rows.share), rows.total(weight)
        if self.class_impurity:
            shares = (rows.total(y * weight) / total).T
            impurity = self.class_impurity(shares)
            return Summary(n_rows, total, shares, impurity * (impurity > PURE))
        # Measured from one of the node's own values, equal targets give exactly 0 at any offset.
        anchor = y.take(rows.starts, axis=1)
        y -= rows.spread(anchor)
        mean = rows.total(y * weight) / total
        y -= rows.spread(mean)
        return Summary(n_rows, total, (anchor + mean).T, rows.total(y[0] ** 2 * weight) / total)

    def standardise(self, rows: Rows, summary: Summary) -> tuple[np.ndarray, np.ndarray]:
        """The rows' weighted targets, and their shares and weights as `Groups` hold them.

        In each node, numbers become z-scores and weights average 1, to keep small sums precise.
        """
        y, counts = self.y.take(rows.number, axis=1), rows.share[None]
        if not self.class_impurity:
            y -= rows.spread(summary.value.T)
            y /= rows.spread(np.sqrt(summary.impurity) + np.finfo(float).tiny)
        if self.is_weighted:
            weight = self.weight.take(rows.number) * rows.spread(summary.n_rows / summary.weight)
            counts = np.array([rows.share, weight * rows.share])
        elif rows.share.min() == 1:
            counts = counts.astype(bool)  # Booleans add up faster.
        return y * counts[-1], counts

    def add_up(
        self, y: np.ndarray, counts: np.ndarray, slot: np.ndarray, n_groups: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The `counts` and `y` of each group. A row's `slot` is label * n_groups + group."""

        def totals(amount: np.ndarray) -> np.ndarray:
            weights = None if amount.dtype == bool else np.tile(amount, len(slot))
            return np.bincount(slot.ravel(), weights, len(self.y) * n_groups).reshape(-1, n_groups)

        by_class = list(map(totals, counts))
        sums = by_class[-1][: len(y)] if self.class_impurity else totals(y[0])
        return np.array([part.sum(axis=0) for part in by_class]), sums
