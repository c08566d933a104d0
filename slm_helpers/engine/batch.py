"""Nodes that are split together, with their rows kept in order by every column.

Each column is sorted once. After that, a level inherits its order from the level above.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..inputs import Columns
from .targets import Rows, Summary, Target

BLOCK = 2**18  # Numbers to work on at a time; so few stay in the processor's cache.
FEW_VALUES = 64  # A numeric column with no more is quicker to count than to keep in order...
MANY_ROWS = 1000  # ...in a table of at least this many rows.
MANY_BRANCHES = 32  # Past this, sorting afresh is quicker than a pass for each branch.
GAP = np.inf  # Stands for a gap, which so comes last in every order.


class Table:
    """The training table. A column is either `counted`, by its `codes`, or kept in `order`."""

    def __init__(self, values: np.ndarray, columns: Columns) -> None:
        self.values, self.columns = np.ascontiguousarray(values), columns
        self.is_numeric = columns.is_numeric
        x = np.fmin(values.T, GAP, order="C")
        self.has_gaps = x.max(axis=1) == GAP
        codes = np.zeros(x.shape, dtype=np.int32)
        self.n_codes = np.zeros(len(x), dtype=np.int64)
        self.rising: dict[int, np.ndarray] = {}  # Each column's values; a code is a place in them.
        for j, column in enumerate(x):
            if not self.is_numeric[j] or _has_few_values(column):
                codes[j], self.rising[j] = pd.factorize(column, sort=True)
                self.n_codes[j] = len(self.rising[j])
        self.codes = codes.T.astype(np.min_scalar_type(self.n_codes.max()), order="C")
        self.coded_values = np.concatenate([[], *self.rising.values()])
        self.first_code = self.n_codes.cumsum() - self.n_codes
        self.counted = self.n_codes > 0
        self.in_order = (~self.counted).nonzero()[0]
        x = x[self.in_order]
        self.order = x.argsort(axis=1)
        self.ordered = np.take_along_axis(x, self.order, axis=1)
        self.rising.update(zip(self.in_order.tolist(), self.ordered, strict=True))

    def around(self, feature: np.ndarray, threshold: np.ndarray) -> np.ndarray:
        """For each threshold, its feature's nearest training values: one not above, one above."""
        found = np.full((len(feature), 2), np.nan)
        is_cut = ~np.isnan(threshold)
        for j in set(feature[is_cut].tolist()):
            rising, these = self.rising[j], (is_cut & (feature == j)).nonzero()[0]
            found[these] = rising[rising.searchsorted(threshold[these], "right")[:, None] + (-1, 0)]
        return found


@dataclass
class Batch:
    """Nodes of one depth, with their rows."""

    table: Table
    target: Target
    ids: np.ndarray  # The nodes' numbers in the tree.
    depth: int
    rows: Rows
    summary: Summary
    order: np.ndarray  # For each column in order: positions in `rows`, by node and then by value.
    ordered: np.ndarray  # The values at those positions.

    @classmethod
    def root(cls, table: Table, target: Target, sample_weight: np.ndarray | None) -> "Batch":
        """Node 0, with all the rows."""
        n_rows = len(table.values)
        rows = Rows(np.arange(n_rows), np.array([n_rows]), None, sample_weight)
        summary = target.summarise(rows)
        return cls(table, target, np.array([0]), 0, rows, summary, table.order, table.ordered)

    @cached_property
    def bulk(self) -> int:
        """The room that one column takes up, which very many classes or categories multiply."""
        by_row = len(self.rows.number) * (1 + self.target.width // 16)
        return max(by_row, len(self.ids) * self.table.n_codes.max() // FEW_VALUES)

    @cached_property
    def codes(self) -> np.ndarray:
        """The codes of these rows, of shape (columns, rows)."""
        return self.table.codes.take(self.rows.number, axis=0).T

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's class, or the z-score of its target."""
        return self.target.labels(self.rows, self.summary)

    @cached_property
    def weight(self) -> np.ndarray | None:
        """Each row's weight, scaled to average 1 in its node so that light nodes stay precise."""
        if self.rows.sample_weight is None:
            return self.rows.share
        return self.rows.weight * (self.summary.n_rows / self.summary.weight).take(self.rows.node)

    def part(self, first: int, last: int) -> "Batch":
        """The nodes from position `first` to position `last`, inclusive."""
        nodes = slice(first, last + 1)
        start, stop = self.rows.starts[first], self.rows.starts[last] + self.rows.sizes[last]
        return replace(
            self,
            ids=self.ids[nodes],
            rows=self.rows.pick(np.arange(start, stop), self.rows.sizes[nodes]),
            summary=self.summary.pick(nodes),
            order=self.order[:, start:stop] - start,
            ordered=self.ordered[:, start:stop].copy(),
        )

    def below(
        self, ids: np.ndarray, rows: Rows, summary: Summary, source: np.ndarray, branch: np.ndarray
    ) -> "Batch":
        """The next level, whose `rows` stand here at the positions `source`.

        Its nodes must come by their `branch` number, and within that in their parents' order.
        """
        order = np.empty((len(self.order), len(source)), dtype=np.intp)
        ordered = np.empty(order.shape)
        if branch[-1] >= MANY_BRANCHES:
            x = np.fmin(self.table.values[rows.number].T[self.table.in_order], GAP)
            order[:] = np.lexsort((x, np.broadcast_to(rows.node, x.shape)))
            ordered[:] = np.take_along_axis(x, order, axis=1)
        elif len(order):
            ends = np.bincount(branch, rows.sizes).cumsum().astype(int).tolist()
            for start, stop in zip([0, *ends], ends, strict=False):
                position = np.full(len(self.rows.number), -1)
                position[source[start:stop]] = np.arange(start, stop)
                takes_branch = position >= 0
                for block in in_blocks(len(order), len(position)):
                    old, values = self.order[block], self.ordered[block]
                    kept = np.flatnonzero(takes_branch.take(old)).reshape(len(old), -1)
                    order[block, start:stop] = position.take(old.take(kept))
                    ordered[block, start:stop] = values.take(kept)
        return Batch(self.table, self.target, ids, self.depth + 1, rows, summary, order, ordered)


def in_blocks(n_items: int, size_of_each: int) -> list[slice]:
    """Slices that cut a list of items into pieces of about BLOCK numbers."""
    step = max(1, BLOCK // size_of_each)
    return [slice(start, start + step) for start in range(0, n_items, step)]


def _has_few_values(column: np.ndarray) -> bool:
    if len(column) < MANY_ROWS:
        return False
    start = column[: 2 * FEW_VALUES].tolist()  # A look at the start spares most columns the rest.
    return len(set(start)) <= FEW_VALUES and len(pd.unique(column)) <= FEW_VALUES
