"""Line up the rows of every node by every column, so that all cuts can be scored at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .batch import GAP, Batch, in_blocks
from .targets import Numbers, add_by_group, times


@dataclass
class Groups:
    """For each column and node, a run of groups in rising order of value. Gaps weigh nothing.

    Either a group is all of a node's rows with one value, and all runs lie end to end. Or it is a
    single row, and the arrays have an axis for the columns, unless all columns agree.
    """

    columns: np.ndarray
    node: np.ndarray  # Of each run.
    sizes: np.ndarray  # Groups in each run.
    value: np.ndarray
    n_rows: np.ndarray
    weight: np.ndarray  # The very same array as n_rows, unless there are sample weights.
    sums: np.ndarray  # Of the target; the first axis is for the classes, or has length 1.

    def __post_init__(self) -> None:
        self.starts = self.sizes.cumsum() - self.sizes

    def total(self, amount: np.ndarray) -> np.ndarray:
        """From one number for each group, the sum of each run."""
        return np.add.reduceat(amount, self.starts, axis=-1, dtype=float)

    def spread(self, amount: np.ndarray) -> np.ndarray:
        """From one number for each run, that number for each of its groups."""
        return amount.repeat(self.sizes, axis=-1)

    def running_total(self, amount: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sum of `amount` from the start of the run up to each group, and each run's sum."""
        sums = amount.astype(float if amount.dtype.kind == "f" else np.int32)
        totals = np.add.reduceat(sums, self.starts, axis=-1, dtype=sums.dtype)
        sums[..., self.starts[1:]] -= totals[..., :-1]  # So one cumsum serves all runs.
        np.add.accumulate(sums, axis=-1, dtype=sums.dtype, out=sums)
        if sums.dtype.kind == "f":  # Take out the rounding that each run inherited.
            sums -= self.spread(sums.take(self.starts, -1) - amount.take(self.starts, -1))
            totals = sums.take(self.starts + self.sizes - 1, -1)
        return sums, totals


def line_up(batch: Batch) -> Iterator[Groups]:
    """The groups of all columns, a block at a time. No block mixes numbers and categories."""
    table = batch.table
    for block in in_blocks(len(table.in_order), batch.bulk):
        yield _row_by_row(batch, block)
    for kind in (table.counted & table.is_numeric, ~table.is_numeric):
        columns = kind.nonzero()[0]
        for block in in_blocks(len(columns), batch.bulk):
            yield _value_by_value(batch, columns[block])


def _row_by_row(batch: Batch, block: slice) -> Groups:
    rows, columns = batch.rows, batch.table.in_order[block]
    order, value = batch.order[block], batch.ordered[block]
    is_known = value != GAP if batch.table.has_gaps[columns].any() else None
    n_rows = np.ones(len(rows.number), dtype=bool) if rows.share is None else rows.share.take(order)
    weight = n_rows = times(n_rows, is_known)
    if rows.sample_weight is not None:
        weight = times(batch.weight.take(order), is_known)
    sums = batch.target.amounts(batch.labels.take(order))
    if weight.ndim == 2:
        sums = sums * weight
    return Groups(columns, np.arange(len(rows.sizes)), rows.sizes, value, n_rows, weight, sums)


def _value_by_value(batch: Batch, columns: np.ndarray) -> Groups:
    table, rows, n_nodes = batch.table, batch.rows, len(batch.ids)
    n_codes = table.n_codes[columns].max()
    size = len(columns) * n_nodes * n_codes
    group = np.arange(0, size, n_nodes * n_codes)[:, None] + rows.node * n_codes
    group += batch.codes[columns]
    keys = np.arange(size) if size * batch.target.width <= group.size else _renumber(group, size)

    sums = batch.target.add_up(batch.labels, batch.weight, group, len(keys))
    is_numeric = isinstance(batch.target, Numbers)
    weight = add_by_group(group, batch.weight, len(keys)) if is_numeric else sums.sum(axis=0)
    occur = (weight > 0).nonzero()[0]
    run, code = np.divmod(keys.take(occur), n_codes)
    value = table.coded_values.take(table.first_code[columns].take(run // n_nodes) + code)
    is_known = value != GAP if table.has_gaps[columns].any() else None
    n_rows = weight = times(weight.take(occur), is_known)
    if rows.sample_weight is not None:
        n_rows = times(add_by_group(group, rows.share, len(keys)).take(occur), is_known)
    sums, sizes = times(sums.take(occur, axis=1), is_known), np.bincount(run)
    return Groups(columns, np.arange(len(sizes)) % n_nodes, sizes, value, n_rows, weight, sums)


def _renumber(group: np.ndarray, size: int) -> np.ndarray:
    """Number only the groups that occur, in place, and give their old numbers."""
    occurs, number = np.zeros(size, dtype=bool), np.empty(size, dtype=np.int32)
    occurs[group] = True
    keys = occurs.nonzero()[0]
    number[keys] = np.arange(len(keys))
    group[:] = number.take(group)
    return keys
