"""Line up the rows of every node by every column, so that all cuts can be scored at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .batch import GAP, Batch, in_blocks, row_starts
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
    for kind, make in (
        (table.is_numeric & ~table.counted, _row_by_row),
        (table.is_numeric & table.counted, _by_code),
        (~table.is_numeric & table.counted, _by_code),
        (~table.is_numeric & ~table.counted, _by_merging_neighbours),
    ):
        columns = kind.nonzero()[0]
        for block in in_blocks(len(columns), batch.bulk):
            yield make(batch, columns[block])


def _row_by_row(batch: Batch, columns: np.ndarray) -> Groups:
    rows, places = batch.rows, batch.table.place[columns]
    order, value = _some(batch.order, places), _some(batch.ordered, places)
    n_rows = np.ones(len(rows.number), dtype=bool) if rows.share is None else rows.share.take(order)
    is_known = value != GAP if batch.table.has_gaps[columns].any() else None
    weight = n_rows = times(n_rows, is_known)
    if batch.weight is not rows.share:
        weight = times(batch.weight.take(order), is_known)
    sums = batch.target.amounts(batch.labels.take(order))
    if batch.weight is not None or is_known is not None:
        sums = sums * weight
    return Groups(columns, np.arange(len(rows.sizes)), rows.sizes, value, n_rows, weight, sums)


def _by_code(batch: Batch, columns: np.ndarray) -> Groups:
    codes = _some(batch.table.codes, columns).take(batch.rows.number, axis=1)
    n_nodes, n_codes = len(batch.ids), int(codes.max()) + 1
    size = len(columns) * n_nodes * n_codes
    group = codes + batch.rows.node * n_codes
    group += np.arange(0, size, n_nodes * n_codes)[:, None]
    keys = np.arange(size) if size * batch.target.width <= codes.size else _renumber(group, size)
    run, code = np.divmod(keys, n_codes)
    value = batch.table.coded_values[columns.take(run // n_nodes), code]
    return _add_up(batch, columns, group, run, value)


def _renumber(group: np.ndarray, size: int) -> np.ndarray:
    """Number only the groups that occur, in place, and give their old numbers."""
    occurs, number = np.zeros(size, dtype=bool), np.empty(size, dtype=np.int32)
    occurs[group] = True
    keys = occurs.nonzero()[0]
    number[keys] = np.arange(len(keys))
    group[:] = number.take(group)
    return keys


def _by_merging_neighbours(batch: Batch, columns: np.ndarray) -> Groups:
    places = batch.table.place[columns]
    order, value = _some(batch.order, places), _some(batch.ordered, places)
    is_first = np.empty(value.shape, dtype=bool)
    is_first[:, 1:] = value[:, 1:] != value[:, :-1]
    is_first[:, batch.rows.starts] = True
    group = np.empty_like(order)
    group.put(order + row_starts(order), is_first.cumsum() - 1)
    column, position = is_first.nonzero()
    run = column * len(batch.ids) + batch.rows.node.take(position)
    return _add_up(batch, columns, group, run, value[column, position])


def _add_up(
    batch: Batch, columns: np.ndarray, group: np.ndarray, run: np.ndarray, value: np.ndarray
) -> Groups:
    """Sum the rows by their `group` in each column. Each group has a `run` and a `value`."""
    sums = batch.target.add_up(batch.labels, batch.weight, group, len(run))
    if isinstance(batch.target, Numbers):
        weight = add_by_group(group, batch.weight, len(run))
    else:
        weight = sums.sum(axis=0)
    occur = (weight > 0).nonzero()[0]
    value, sizes = value.take(occur), np.bincount(run.take(occur))
    is_known = value != GAP if batch.table.has_gaps[columns].any() else None
    n_rows = weight = times(weight.take(occur), is_known)
    if batch.weight is not batch.rows.share:
        n_rows = times(add_by_group(group, batch.rows.share, len(run)).take(occur), is_known)
    sums = times(sums.take(occur, axis=1), is_known)
    return Groups(
        columns, np.arange(len(sizes)) % len(batch.ids), sizes, value, n_rows, weight, sums
    )


def _some(array: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """array[wanted] for rising `wanted`, without a copy if they are consecutive."""
    span = array[wanted[0] : wanted[-1] + 1]
    return span if len(span) == len(wanted) else array[wanted]
