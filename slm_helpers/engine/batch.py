"""Nodes that are split together, with their rows lined up by every column.

Each column is sorted once. After that, a level inherits its order from the level above.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..information import xlog2x
from ..inputs import Columns
from .arrays import CACHE, slices
from .rows import Rows, Runs, Summary, Target

FEW_VALUES = 64  # A numeric column with no more is quicker to count than to keep in order...
MANY_ROWS = 1000  # ...in a table of at least this many rows.
MANY_BRANCHES = 32  # Past this, sorting afresh is quicker than a pass for each branch.


class Table:
    """The training table. A column is either `counted`, by its `codes`, or kept in order."""

    def __init__(self, values: np.ndarray, columns: Columns, target: Target) -> None:
        self.values, self.columns, self.target = np.ascontiguousarray(values), columns, target
        self.is_numeric = columns.is_numeric
        self.rising = values.T.copy()
        self.rising.sort()  # Gaps come last.
        self.has_gaps = np.isnan(self.rising[:, -1])
        is_step = self.rising[:, 1:] > self.rising[:, :-1]
        self.n_values = 1 + is_step.sum(axis=1)
        self.counted = ~self.is_numeric | (self.n_values <= FEW_VALUES) & (len(values) >= MANY_ROWS)
        self.kinds = ~self.counted, self.counted & self.is_numeric, ~self.is_numeric
        self._assign_codes(values, is_step)

    def _assign_codes(self, values: np.ndarray, is_step: np.ndarray) -> None:
        """Number the values of all counted columns in one series, kind by kind. Gaps come last."""
        self.n_codes = (self.n_values + self.has_gaps) * self.counted
        self.first_code = np.zeros_like(self.n_codes)
        self.codes = np.zeros(self.rising.shape, dtype=np.min_scalar_type(self.n_codes.sum()))
        self.value_of_code = np.full(self.n_codes.sum(), np.nan)
        first = 0
        for j in np.nonzero(self.kinds[1:])[1]:
            column, found = values[:, j], self.rising[j, np.append(True, is_step[j])]
            is_coded = not self.is_numeric[j] and found[-1] == len(found) - 1  # 0, 1, 2, ...
            self.codes[j] = np.fmin(column, len(found)) if is_coded else found.searchsorted(column)
            self.codes[j] += first
            self.value_of_code[first : first + len(found)] = found
            self.first_code[j] = first
            first += int(self.n_codes[j])

    def around(self, feature: np.ndarray, threshold: np.ndarray) -> np.ndarray:
        """For each threshold, its feature's nearest training values: one not above, one above."""
        found = np.full((len(feature), 2), np.nan)
        is_cut = ~np.isnan(threshold)
        for j in set(feature[is_cut].tolist()):
            rising, these = self.rising[j], (is_cut & (feature == j)).nonzero()[0]
            found[these] = rising[rising.searchsorted(threshold[these], "right")[:, None] + (-1, 0)]
        return found


@dataclass
class Groups(Runs):
    """For each column and node, a run of groups in rising order of value. Gaps weigh nothing.

    Either a group is all of a node's rows with one value, and all runs lie end to end. Or it is a
    single row, and the arrays have an axis for the columns, unless all columns agree.
    """

    at: tuple[np.ndarray, np.ndarray]  # The node and the column of each run.
    value: np.ndarray
    counts: np.ndarray  # Along the first axis: the number of rows, and the weight if it differs.
    sums: np.ndarray  # Of the target; the first axis is for the classes, or has length 1.
    largest: int  # No run adds up to more than this.

    @cached_property
    def branch_terms(self) -> np.ndarray:
        """For each run, the sum of w log2(w) over the weights w of its groups."""
        return self.total(xlog2x(self.counts[-1]))

    def running_total(self, amount: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sum of `amount` from the start of the run up to each group, and each run's sum.

        Fractions are counted in tiny whole units. Integers add up several times as fast, and no
        rounding leaks from one run into the next.
        """
        unit, is_whole = 2.0 ** (self.largest.bit_length() - 62), amount.dtype != float
        sums = amount.astype(np.int32) if is_whole else (amount * (1 / unit)).astype(np.int64)
        totals = np.add.reduceat(sums, self.starts, axis=-1, dtype=sums.dtype)
        sums[..., self.starts[1:]] -= totals[..., :-1]  # So one cumsum serves all runs.
        np.add.accumulate(sums, axis=-1, dtype=sums.dtype, out=sums)
        return (sums, totals) if is_whole else (sums * unit, totals * unit)


@dataclass
class Batch:
    """Nodes of one depth, with their rows."""

    table: Table
    rows: Rows
    summary: Summary
    order: np.ndarray  # For each column in order: positions in `rows`, by node and then by value.
    ordered: np.ndarray  # The values at those positions.

    @classmethod
    def of(cls, table: Table, rows: Rows) -> "Batch":
        """The batch of any `rows`, sorted afresh."""
        x = table.values.T[~table.counted].take(rows.number, axis=1)
        order = x.argsort(axis=1)
        if len(rows.sizes) > 1:
            node = rows.spread(np.arange(len(rows.sizes))).take(order)
            order = np.take_along_axis(order, node.argsort(axis=1, kind="stable"), axis=1)
        return cls(
            table, rows, table.target.summarise(rows), order, np.take_along_axis(x, order, 1)
        )

    @property
    def bulk(self) -> int:
        """The room that one column takes up, which very many classes multiply."""
        return len(self.rows.number) * (1 + len(self.table.target.y) // 16)

    def below(
        self, rows: Rows, summary: Summary, source: np.ndarray, branch: np.ndarray
    ) -> "Batch":
        """Nodes of the next level, whose `rows` stand here at the positions `source`.

        They must come by their `branch` number, and within that in their parents' order.
        """
        if branch[-1] >= MANY_BRANCHES:
            return Batch.of(self.table, rows)
        order = np.empty((len(self.order), len(source)), dtype=np.intp)
        ordered = np.empty(order.shape)
        ends = np.bincount(branch, rows.sizes).cumsum().astype(int).tolist() if len(order) else []
        for start, stop in zip([0, *ends], ends, strict=False):
            position = np.full(len(self.rows.number), -1)
            position[source[start:stop]] = np.arange(start, stop)
            kept = np.flatnonzero((position >= 0).take(self.order)).reshape(len(order), -1)
            order[:, start:stop] = position.take(self.order.take(kept))
            ordered[:, start:stop] = self.ordered.take(kept)
        return Batch(self.table, rows, summary, order, ordered)

    def line_up(self, y: np.ndarray, counts: np.ndarray) -> Iterator[tuple[Groups, bool]]:
        """The groups of all columns, a block at a time, and whether that block is numeric."""
        table = self.table
        room = self.bulk * (1 if counts.dtype == bool else 4)  # Fractions need more arrays.
        for kind in table.kinds:
            for columns in in_blocks(kind.nonzero()[0], room):
                group = self._value_by_value if table.counted[columns[0]] else self._row_by_row
                groups = group(columns, y, counts)
                if table.has_gaps[columns].any():
                    is_known = ~np.isnan(groups.value)
                    groups.counts, groups.sums = groups.counts * is_known, groups.sums * is_known
                if len(groups.sizes):
                    yield groups, table.is_numeric[columns[0]]

    def _row_by_row(self, columns: np.ndarray, y: np.ndarray, counts: np.ndarray) -> Groups:
        first = np.count_nonzero(~self.table.counted[: columns[0]])
        order, value = (part[first : first + len(columns)] for part in (self.order, self.ordered))
        counts = counts[:, None] if counts.dtype == bool else counts.take(order, axis=1)
        at = np.arange(len(self.rows.sizes)), columns[:, None]
        return Groups(self.rows.sizes, at, value, counts, y.take(order, axis=1), y.shape[1])

    def _value_by_value(self, columns: np.ndarray, y: np.ndarray, counts: np.ndarray) -> Groups:
        table, rows = self.table, self.rows
        first, width = table.first_code[columns[0]], table.n_codes[columns].sum()
        size = len(rows.sizes) * width
        # A group's key is node * width + code - first.
        offset = rows.spread(np.arange(0, size, width) - first)
        codes = table.codes[columns].take(rows.number, axis=1)
        if size > 4 * codes.size:  # Most groups would be empty, so number only those that occur.
            keys, codes = np.unique(codes + offset, return_inverse=True)
            offset[:] = 0
        else:
            keys = np.arange(size)
        slot = codes + (offset + table.target.label.take(rows.number) * len(keys))
        counts, sums = table.target.add_up(y, counts, slot, len(keys))
        occur = (counts[0] > 0).nonzero()[0]
        keys = keys.take(occur)
        node = keys // width
        code = keys - node * width
        column = np.arange(len(columns)).repeat(table.n_codes[columns]).take(code)
        sizes = np.bincount(node * len(columns) + column)
        varies = sizes > 1  # A column that is constant in a node has no split there.
        runs, kept = varies.nonzero()[0], varies.repeat(sizes).nonzero()[0]
        occur, code = occur.take(kept), code.take(kept)
        counts, sums = counts.take(occur, axis=1), sums.take(occur, axis=1)
        at = runs // len(columns), columns.take(runs % len(columns))
        value = table.value_of_code[first:].take(code)
        return Groups(sizes.take(runs), at, value, counts, sums, y.shape[1])


def in_blocks(items: np.ndarray, size_of_each: int) -> list[np.ndarray]:
    """Cut `items` into pieces that make about CACHE numbers each."""
    return [items[part] for part in slices(len(items), CACHE // size_of_each)]
