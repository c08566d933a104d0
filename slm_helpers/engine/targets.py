"""The training rows in a set of nodes, and what their classes or numbers add up to."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..information import settle_ties

PURE = np.finfo(float).eps  # A class impurity this small counts as 0, as in scikit-learn.


@dataclass
class Rows:
    """Training rows, node after node. A row with a gap may stand in several nodes."""

    number: np.ndarray  # Each row's position in the table.
    sizes: np.ndarray  # How many stand in each node.
    share: np.ndarray | None  # How much of each is here; None while all are whole.
    sample_weight: np.ndarray | None  # For the whole table.

    def __post_init__(self) -> None:
        self.node = np.arange(len(self.sizes)).repeat(self.sizes)
        self.starts = self.sizes.cumsum() - self.sizes
        self.weight = self.share
        if self.sample_weight is not None:
            self.weight = times(self.sample_weight.take(self.number), self.share)

    def pick(self, positions: np.ndarray, sizes: np.ndarray) -> "Rows":
        """The rows at `positions`, as nodes of the given `sizes`."""
        share = None if self.share is None else self.share.take(positions)
        return Rows(self.number.take(positions), sizes, share, self.sample_weight)

    def total(self, amount: np.ndarray | None) -> np.ndarray:
        """Each node's sum of `amount`, which has a number for each row or is None for all ones."""
        return self.sizes if amount is None else np.add.reduceat(amount, self.starts, axis=-1)


class Summary(NamedTuple):
    """What the rows of each node add up to."""

    n_rows: np.ndarray  # The sum of their shares.
    weight: np.ndarray
    value: np.ndarray  # Class shares (nodes, classes), or the mean (nodes, 1).
    impurity: np.ndarray

    def pick(self, nodes: np.ndarray | slice) -> "Summary":
        """The summary of some of the nodes."""
        return Summary(*(part[nodes] for part in self))


@dataclass
class Classes:
    """A target of class numbers. A group of rows is summed up by its weight in each class."""

    y: np.ndarray
    width: int  # The number of classes.
    impurity: Callable[[np.ndarray], np.ndarray]

    def summarise(self, rows: Rows) -> Summary:
        """Each node's size, class shares and impurity."""
        counts = self.add_up(self.y.take(rows.number), rows.weight, rows.node, len(rows.sizes))
        weight = counts.sum(axis=0)
        shares = (counts / weight).T
        impurity = self.impurity(shares)
        if rows.weight is not None:
            shares = settle_ties(shares)
            impurity[impurity <= PURE] = 0
        return Summary(rows.total(rows.share), weight, shares, impurity)

    def labels(self, rows: Rows, summary: Summary) -> np.ndarray:
        """Each row's class."""
        return self.y.take(rows.number)

    def amounts(self, labels: np.ndarray) -> np.ndarray:
        """What each row adds to the sums, along a new first axis: 1 in its own class."""
        return np.equal.outer(np.arange(self.width, dtype=labels.dtype), labels)

    def add_up(
        self, labels: np.ndarray, weight: np.ndarray | None, group: np.ndarray, size: int
    ) -> np.ndarray:
        """The sums of each of `size` groups, of shape (classes, size)."""
        keys = group + labels.astype(np.int64) * size
        return add_by_group(keys, weight, self.width * size).reshape(-1, size)


@dataclass
class Numbers:
    """A numeric target. A group of rows is summed up by the weighted sum of its values."""

    y: np.ndarray
    width: int = 1

    def summarise(self, rows: Rows) -> Summary:
        """Each node's size, mean and variance."""
        y, weight = self.y.take(rows.number), rows.total(rows.weight)
        # Measured from one of the node's own values, equal targets give exactly 0 at any offset.
        anchor = y.take(rows.starts)
        y -= anchor.take(rows.node)
        mean = rows.total(times(y, rows.weight)) / weight
        y -= mean.take(rows.node)
        variance = rows.total(times(y * y, rows.weight)) / weight
        return Summary(rows.total(rows.share), weight, (anchor + mean)[:, None], variance)

    def labels(self, rows: Rows, summary: Summary) -> np.ndarray:
        """Each row's z-score in its node, so that all nodes' sums are equally precise."""
        deviation = self.y.take(rows.number) - summary.value.take(rows.node)
        spread = np.sqrt(summary.impurity) + np.finfo(float).tiny
        return deviation / spread.take(rows.node)

    def amounts(self, labels: np.ndarray) -> np.ndarray:
        """What each row adds to the sum, along a new first axis."""
        return labels[None]

    def add_up(
        self, labels: np.ndarray, weight: np.ndarray | None, group: np.ndarray, size: int
    ) -> np.ndarray:
        """The sum of each of `size` groups, of shape (1, size)."""
        return add_by_group(group, times(labels, weight), size)[None]


Target = Classes | Numbers


def times(amount: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """`amount` times `weight`, where None stands for all ones."""
    return amount if weight is None else amount * weight


def add_by_group(group: np.ndarray, amount: np.ndarray | None, size: int) -> np.ndarray:
    """Sum `amount` (one for each row; None for ones) by `group`, of shape (rows,) or (n, rows)."""
    if amount is not None and group.ndim == 2:
        amount = np.tile(amount, len(group))
    return np.bincount(group.ravel(), amount, size)
