"""Three quick, rough ways to rule out the rows that cannot be among a query's k nearest.

Each allows for its own rounding, so it may keep too many rows, but never too few.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..distances import TIE

BLOCK = 2**20  # About the most numbers that one step of work holds in an array.
CACHE = 2**18  # About as many numbers as stay in the processor's cache.


class Candidates(NamedTuple):
    """Row `rows[i]` is a candidate for query `queries[owners[i]]`."""

    queries: np.ndarray
    owners: np.ndarray
    rows: np.ndarray


def slices(length: int, step: int) -> list[slice]:
    """Pieces of `step` items, or of one item if `step` is 0."""
    step = max(step, 1)
    return [slice(start, start + step) for start in range(0, length, step)]


def _stand_in(p: float, highest: float, n_columns: int) -> tuple[float, float]:
    """A p that is safe to work with, and by what factor its distances can fall short of ours."""
    safe = max(p, 1) if p <= highest else np.inf
    with np.errstate(over="ignore"):
        return safe, np.float64(n_columns) ** (1 / p - 1 / safe) * (1 + 2 * TIE)


class TreeScreen:
    """In few dimensions, SciPy's kd-tree skips most rows."""

    block = 8192  # The most queries to take at once.

    def __init__(self, points: np.ndarray, p: float) -> None:
        self.p, self.stretch = _stand_in(p, 3, points.shape[1])
        self.tree = KDTree(points, 24, balanced_tree=False, compact_nodes=False)

    def candidates(self, queries: np.ndarray, k: int) -> Iterator[Candidates]:
        """Ask for more and more rows, until the last is clearly beyond the k-th."""
        underflow = 1e-300 ** (1 / min(self.p, 3))
        waiting, count = np.arange(len(queries)), k + 1
        while len(waiting):
            count, again = min(count, self.tree.n), []
            for part in slices(len(waiting), BLOCK // (count * self.tree.m)):
                asked = waiting[part]
                distances, rows = self.tree.query(queries[asked], range(1, count + 1), p=self.p)
                near = distances <= (distances[:, [k - 1]] + underflow) * self.stretch
                done = ~near[:, -1] | (count == self.tree.n)
                near, rows = near[done], rows[done]
                again.append(asked[~done])
                if done.any():
                    yield Candidates(asked[done], near.nonzero()[0], rows[near])
            waiting, count = np.concatenate(again), 4 * count


class ScanScreen:
    """In many dimensions, score every row. float32 is twice as fast as float64."""

    def __init__(self, points: np.ndarray, p: float, dtype: Any = np.float32) -> None:
        self.points, self.true_p, self.dtype = points, p, dtype
        self.p, self.stretch = _stand_in(p, 10, points.shape[1])
        self.error = 2 * (points.shape[1] + 8) * float(np.finfo(dtype).eps)
        self.underflow = (float(np.finfo(dtype).tiny) / self.error) ** (1 / min(self.p, 10))
        self.block = max(2 * BLOCK // len(points), points.shape[1], 8)
        # Rounding grows with the distance from 0, so move a typical row there.
        sample = points[:: 1 + len(points) // 100]
        self.centre = np.sort(sample, axis=0)[len(sample) // 2]
        self.unit = points.max() - points.min() or 1.0
        self.table = self._arrange(points)
        self.finer: ScanScreen | None = None

    def candidates(self, queries: np.ndarray, k: int) -> Iterator[Candidates]:
        """Keep the rows whose score is not clearly above the k-th lowest."""
        with np.errstate(all="ignore"):
            moved = (queries - self.centre) / self.unit
            scores = self._scores(moved)
            limit = self._limit(_kth_lowest_or_more(scores, k), moved)
            far = scores > limit.astype(self.dtype)[:, None]  # After an overflow, none is far.
        n_near = far.size - np.count_nonzero(far)
        if self.dtype == np.float32 and n_near > len(queries) * (4 * k + len(self.points) / 8):
            # float32 cannot tell rows apart in tight clusters that lie far from each other.
            self.finer = self.finer or type(self)(self.points, self.true_p, np.float64)
            yield from self.finer.candidates(queries, k)
            return
        near = np.logical_not(far, out=far)
        for part in slices(len(queries), len(queries) * BLOCK // (n_near * queries.shape[1])):
            owners, rows = np.divmod(np.flatnonzero(near[part]), len(self.points))
            yield Candidates(np.arange(len(queries))[part], owners, rows)

    def _arrange(self, points: np.ndarray) -> np.ndarray:
        return ((points - self.centre) / self.unit).T.astype(self.dtype, order="C")

    def _scores(self, queries: np.ndarray) -> np.ndarray:
        """The sums of |x - q| ** p, as (queries, rows)."""
        combine: Any = np.maximum if self.p == np.inf else np.add
        scores = np.zeros((len(queries), len(self.points)), self.dtype)
        for part in slices(len(queries), CACHE // 4 // len(self.points)):
            total, gaps = scores[part], np.empty_like(scores[part])
            for column, asked in zip(self.table, queries[part].T.astype(self.dtype), strict=True):
                np.abs(np.subtract(column, asked[:, None], out=gaps), out=gaps)
                if 1 < self.p < np.inf:
                    gaps **= self.p
                combine(total, gaps, out=total)
        return scores

    def _limit(self, kth: np.ndarray, queries: np.ndarray) -> np.ndarray:
        """The highest score that a true neighbour can have, if k rows score `kth` or less."""
        power = 1 if self.p == np.inf else self.p
        slack = self.error * np.abs(queries).sum(axis=1) + self.underflow
        radius = (kth ** (1 / power) * (1 + self.error) + slack) * self.stretch
        return (radius * (1 + self.error) + slack) ** power


class ProductScreen(ScanScreen):
    """For p=2, |x - q|² = |x|² - 2 x·q + |q|², so one matrix product scores all pairs.

    A score leaves out |q|². Its rounding error is below `error` * (|x|² + |q|²).
    """

    def _arrange(self, points: np.ndarray) -> np.ndarray:
        table = np.empty((len(points), points.shape[1] + 1), self.dtype)
        for part in slices(len(points), CACHE // 8 // points.shape[1]):
            moved = (points[part] - self.centre) / self.unit
            table[part, :-1], table[part, -1] = moved, np.vecdot(moved, moved)
        return table

    def _scores(self, queries: np.ndarray) -> np.ndarray:
        asked = np.column_stack([-2 * queries, np.ones(len(queries))])
        return asked.astype(self.dtype) @ self.table.T

    def _limit(self, kth: np.ndarray, queries: np.ndarray) -> np.ndarray:
        squares = np.vecdot(queries, queries)
        radius_squared = np.abs(kth + squares) * self.stretch**2
        # Near the query, |x|² is at most 2 |q|² + 2 radius². Both scores may be off.
        slack = 2 * self.error * (3 * squares + 2 * radius_squared) + self.underflow**2
        return radius_squared + slack - squares


def _kth_lowest_or_more(scores: np.ndarray, k: int) -> np.ndarray:
    """The k-th lowest among the minima of many groups of rows: nearly as low, and far quicker."""
    n_groups = min(max(16 * k, 512), scores.shape[1])
    whole = scores.shape[1] // n_groups * n_groups
    minima = scores[:, :whole].reshape(len(scores), -1, n_groups).min(axis=1)
    return np.partition(minima, k - 1)[:, k - 1].astype(float)
