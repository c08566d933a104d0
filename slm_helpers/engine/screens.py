"""Three quick, rough ways to rule out the rows that cannot be among a query's k nearest.

Each allows for its own rounding, so it may keep too many rows, but never too few.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..distances import TIE
from .arrays import CACHE, slices

BLOCK = 2**20  # About the most numbers that one step of work holds in an array.
MAX_GROUP = 128


class Candidates(NamedTuple):
    """Row `rows[i]` is a candidate for query `queries[owners[i]]`."""

    queries: np.ndarray
    owners: np.ndarray
    rows: np.ndarray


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
    """In many dimensions, score every row, but remember only the best score of each group of rows.

    The few groups that may hold a neighbour are then scored again, row by row.
    """

    block = 32

    def __init__(self, points: np.ndarray, p: float, dtype: Any = np.float32) -> None:
        self.points, self.true_p, self.dtype = points, p, dtype
        self.p, self.stretch = _stand_in(p, 10, points.shape[1])
        self.error = 2 * (points.shape[1] + 8) * float(np.finfo(dtype).eps)
        self.underflow = (float(np.finfo(dtype).tiny) / self.error) ** (1 / min(self.p, 10))
        # Rounding grows with the distance from 0, so move a typical row there.
        sample = points[:: 1 + len(points) // 100]
        self.centre = np.sort(sample, axis=0)[len(sample) // 2]
        self.unit = max(points.max() - points.min(), 1e-300)
        # Rows at infinity fill the last group.
        width = self._arrange(points[:1]).size
        self.table = np.zeros((len(points) + -len(points) % MAX_GROUP, width), dtype)
        self.table[len(points) :, -1] = np.inf
        for part in slices(len(points), CACHE // 8 // width):
            self.table[: len(points)][part] = self._arrange(self._move(points[part]))
        self.finer: ScanScreen | None = None

    def candidates(self, queries: np.ndarray, k: int) -> Iterator[Candidates]:
        """Keep the rows whose score is not clearly above the k-th lowest."""
        n_rows, width = self.table.shape
        # This size balances choosing among the groups against searching inside them.
        size = np.sqrt(6 * len(self.points) / k / (width + 8)).clip(1, MAX_GROUP)
        groups = self.table.reshape(-1, 2 ** int(np.log2(size)), width)
        asked, limit, near = self._near_groups(groups, queries, k)
        n_near = np.count_nonzero(near)
        if self.dtype == np.float32 and n_near > len(queries) * (4 * k + len(groups) / 2):
            # float32 cannot tell rows apart in tight clusters that lie far from each other.
            self.finer = self.finer or type(self)(self.points, self.true_p, np.float64)
            yield from self.finer.candidates(queries, k)
            return
        for part in slices(len(queries), len(queries) * BLOCK // (n_near * groups[0].size)):
            rows, owners = np.divmod(np.flatnonzero(near[:, part]), len(asked[part]))
            if len(groups) < n_rows:
                with np.errstate(all="ignore"):
                    scores = self._score(groups.take(rows, axis=0), asked[part][owners, :, None])
                pairs, members = np.nonzero(~(scores[..., 0] > limit[part][owners]))
                owners, rows = owners[pairs], rows[pairs] * groups.shape[1] + members
            real = rows < len(self.points)
            yield Candidates(np.arange(len(queries))[part], owners[real], rows[real])

    @np.errstate(all="ignore")
    def _near_groups(self, groups: np.ndarray, queries: np.ndarray, k: int) -> tuple:
        """The queries as `_score` takes them, their limits, and which groups are within those."""
        moved, (_, size, width) = self._move(queries), groups.shape
        asked = self._ask(moved).astype(self.dtype)
        minima = np.empty((len(groups), len(queries)), self.dtype)
        for part in slices(len(groups), CACHE // size // max(len(queries), 32)):
            # Every group's first row, then every second row: minima then run over long stretches.
            scores = self._score(groups[part].swapaxes(0, 1).reshape(-1, width), asked.T)
            scores = scores.reshape(size, -1, len(queries))
            minima[part] = scores.min(axis=0) if size > 1 else scores[0]
        # The k-th lowest among the minima of larger groups is nearly as low, and quicker to find.
        n_merged = max(1, len(groups) // (16 * k))
        merged = minima[: len(groups) // n_merged * n_merged].reshape(n_merged, -1, len(queries))
        lowest = merged.min(axis=0).T.copy()
        lowest.partition(k - 1)
        limit = self._limit(lowest[:, k - 1].astype(float), moved).astype(self.dtype)
        return asked, limit[:, None], ~(minima > limit)  # After an overflow, all are near.

    def _move(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) * (1 / self.unit)

    def _arrange(self, points: np.ndarray) -> np.ndarray:
        return points

    def _ask(self, queries: np.ndarray) -> np.ndarray:
        return queries

    def _score(self, table: np.ndarray, asked: np.ndarray) -> np.ndarray:
        """Like `table @ asked`, with |x - q| ** p in place of each product."""
        combine: Any = np.maximum if self.p == np.inf else np.add
        table = np.asfortranarray(table)  # NumPy is quickest along long, unbroken columns.
        scores = np.zeros((*table.shape[:-1], asked.shape[-1]), self.dtype, order="F")
        gaps = np.empty_like(scores)
        for j in range(table.shape[-1]):
            np.abs(np.subtract(table[..., j, None], asked[..., j, None, :], out=gaps), out=gaps)
            if 1 < self.p < np.inf:
                gaps **= self.p
            combine(scores, gaps, out=scores)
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

    block = 512

    def _arrange(self, points: np.ndarray) -> np.ndarray:
        return np.column_stack([points, np.einsum("ij,ij->i", points, points)])

    def _ask(self, queries: np.ndarray) -> np.ndarray:
        return np.column_stack([-2 * queries, np.ones(len(queries))])

    def _score(self, table: np.ndarray, asked: np.ndarray) -> np.ndarray:
        return table @ asked

    def _limit(self, kth: np.ndarray, queries: np.ndarray) -> np.ndarray:
        squares = np.vecdot(queries, queries)
        radius_squared = np.abs(kth + squares) * self.stretch**2
        # Near the query, |x|² is at most 2 |q|² + 2 radius². Both scores may be off.
        slack = 2 * self.error * (3 * squares + 2 * radius_squared) + self.underflow**2
        return radius_squared + slack - squares
