"""Nodes that are split together, with their rows kept in order by every column.

Each column is sorted once. After that, a level inherits its order from the level above.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..inputs import Columns
from .targets import Rows, Summary, Target
from .tree import fan_out

BLOCK = 2**16  # Numbers to work on at a time; so few stay in the processor's cache.
FEW_VALUES = 64  # A column with no more is quicker to count than to keep in order...
MANY_ROWS = 1000  # ...unless it is numeric and the table is so small that only the calls cost.
GAP = np.inf  # Stands for a gap, which so comes last in every order.


class Table:
    """The training table. A column is either `counted`, by its `codes`, or kept in order."""

    def __init__(self, values: np.ndarray, columns: Columns) -> None:
        self.values, self.names = np.ascontiguousarray(values), columns.names
        self.is_numeric = columns.is_numeric
        self.n_categories = np.array([0 if c is None else len(c) for c in columns.categories])
        x = np.fmin(values.T, GAP, order="C")
        self.has_gaps = x.max(axis=1) == GAP
        self.counted = ~self.is_numeric & (self.n_categories <= FEW_VALUES)
        # Code c of column j stands for coded_values[j, c].
        self.codes = np.zeros(x.shape, dtype=np.uint8)
        self.coded_values = np.full((len(x), FEW_VALUES + 1), GAP)
        for j in self.counted.nonzero()[0]:
            self.codes[j] = np.minimum(x[j], self.n_categories[j])
            self.coded_values[j, : self.n_categories[j]] = np.arange(self.n_categories[j])
        if len(values) >= MANY_ROWS:
            for j in self.is_numeric.nonzero()[0]:
                self._count_if_few_valued(j, x[j])
        self.place = (~self.counted).cumsum() - 1  # Where a column stands among those in order.
        x = x[~self.counted]
        self.order = x.argsort(axis=1)
        self.ordered = x.take(self.order + row_starts(x))

    def _count_if_few_valued(self, j: int, x: np.ndarray) -> None:
        if len(set(x[: 2 * FEW_VALUES].tolist())) > FEW_VALUES:  # Spares most columns a sort.
            return
        distinct = np.unique(x)
        if len(distinct) <= FEW_VALUES:
            self.counted[j], self.codes[j] = True, distinct.searchsorted(x)
            self.coded_values[j, : len(distinct)] = distinct

    def around(self, feature: np.ndarray, threshold: np.ndarray) -> np.ndarray:
        """For each threshold, its feature's nearest training values: one not above, one above."""
        found = np.full((len(feature), 2), np.nan)
        is_cut = ~np.isnan(threshold)
        for j in set(feature[is_cut].tolist()):
            rising = self.coded_values[j] if self.counted[j] else self.ordered[self.place[j]]
            these = is_cut & (feature == j)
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

    @property
    def bulk(self) -> int:
        """The room that one column takes up, which very many classes multiply."""
        return len(self.rows.number) * (1 + self.target.width // 16)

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
            ordered=self.ordered[:, start:stop],
        )

    def below(self, ids: np.ndarray, rows: Rows, summary: Summary, source: np.ndarray) -> "Batch":
        """The next level, whose `rows` stand here at the positions `source`."""
        n_old, n_new = len(self.rows.number), len(source)
        # NumPy's stable sort of 8-bit and 16-bit numbers is a radix sort, fast on any processor.
        node = np.append(rows.node, len(ids)).astype(np.min_scalar_type(len(ids)))
        copies = np.bincount(source, minlength=n_old)
        has_copies = copies.max() > 1
        if has_copies:
            by_source, first_copy = source.argsort(kind="stable"), copies.cumsum() - copies
        else:
            position = np.full(n_old, n_new)  # Rows that stop here sort last, and are cut off.
            position[source] = np.arange(n_new)
        order = np.empty((len(self.order), n_new), dtype=np.intp)
        ordered = np.empty(order.shape)
        for block in in_blocks(len(order), max(n_old, n_new)):
            old, values = self.order[block], self.ordered[block]
            if has_copies:
                repeated, copy = fan_out(first_copy.take(old).ravel(), copies.take(old).ravel())
                new, values = by_source.take(copy).reshape(-1, n_new), values.take(repeated)
            else:
                new = position.take(old)
            moves = node.take(new).argsort(axis=1, kind="stable")[:, :n_new] + row_starts(new)
            new.take(moves, out=order[block], mode="clip")  # With "clip", `out` is not buffered.
            values.take(moves, out=ordered[block], mode="clip")
        return Batch(self.table, self.target, ids, self.depth + 1, rows, summary, order, ordered)


def in_blocks(n_items: int, size_of_each: int) -> list[slice]:
    """Slices that cut a list of items into pieces of about BLOCK numbers."""
    step = max(1, BLOCK // size_of_each)
    return [slice(start, start + step) for start in range(0, n_items, step)]


def row_starts(array: np.ndarray) -> np.ndarray:
    """As a column, where each row of a 2-D array starts when it is flattened."""
    return np.arange(0, array.size, array.shape[1])[:, None]
