"""Three quick, rough ways to propose neighbours. Each says how wrong it can be."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

CELLS = 2**20  # About the most numbers that one block of work holds in an array.
TILE = 2**18  # About as many numbers as stay in the processor's cache.
MAX_GROUP = 128


class Screen:
    """Proposes neighbours among `points`, working in the precision `dtype`."""

    block: int  # The most queries to take at once.
    spare = 2  # Extra candidates, which cost less than asking again after a near tie.

    @np.errstate(over="ignore")
    def __init__(self, points: np.ndarray, p: float, dtype: Any) -> None:
        # Distances shrink as p grows, so a floor that holds for a larger p holds for ours.
        self.p, self.dtype = max(p, 1) if p <= 10 else np.inf, dtype
        self.limit = 2 ** (80 / max(self.p, 2)) if p <= 10 else 2.0**40
        self.error = 2 * (points.shape[1] + 8) * float(np.finfo(dtype).eps)
        sample = points[:: 1 + len(points) // 100]  # Medians, which no outlier can move far.
        self.centre = np.sort(sample, axis=0)[len(sample) // 2]
        spreads = np.sort(np.abs(sample - self.centre).max(axis=1))
        spreads = spreads[spreads > 0]
        self.unit = min(float(spreads[len(spreads) // 2]), 1e308) if len(spreads) else 1.0
        self._build(points)

    @np.errstate(over="ignore", under="ignore")
    def propose(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """`count` rows for each query, and a distance that none of the other rows is below."""
        queries = self._standardise(queries)
        rows, floor = self._nearest(queries, count)
        # Rounding moves each coordinate in proportion to its size; 1e-36 allows for underflow.
        slack = self.error * np.einsum("ij->i", np.abs(queries)) + 1e-36 ** (1 / min(self.p, 10))
        return rows, (floor * (1 - self.error) - slack) * self.unit

    @np.errstate(over="ignore", under="ignore")
    def _standardise(self, points: np.ndarray) -> np.ndarray:
        """Centre and rescale. Clipping stops overflow, and can only bring points closer."""
        edge = min(self.limit * self.unit, 1e308)
        moved = points - self.centre
        return np.divide(moved.clip(-edge, edge, out=moved), self.unit, out=moved)

    def _build(self, points: np.ndarray) -> None:
        raise NotImplementedError

    def _nearest(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError


class TreeScreen(Screen):
    """In few dimensions a kd-tree skips most rows. SciPy's is quick, but breaks ties anyhow."""

    block, spare = 4096, 0

    def _build(self, points: np.ndarray) -> None:
        self.tree = KDTree(self._standardise(points), 24, balanced_tree=False, compact_nodes=False)

    def _nearest(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        distances, rows = self.tree.query(queries, count, p=self.p)
        return rows, distances[:, -1]


class ScanScreen(Screen):
    """In many dimensions, score every row, but remember only the best score of each group."""

    block = 32

    def _build(self, points: np.ndarray) -> None:
        # Made-up points beyond all the others fill the last group.
        filler = self._layout(np.full((1, points.shape[1]), 4 * self.limit))
        self.table = np.empty((len(points) + -len(points) % MAX_GROUP, filler.size), self.dtype)
        real, self.table[len(points) :] = self.table[: len(points)], filler
        for part in _slices(len(points), TILE // 8 // filler.size):
            real[part] = self._layout(self._standardise(points[part]))

    def _nearest(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The best `count` rows lie in the best `count` groups, so only those are scored again."""
        n_rows, width = self.table.shape
        # This size balances choosing among the groups against searching inside them.
        size = 2 ** int(np.log2(np.clip((6 * n_rows / count / (width + 8)) ** 0.5, 1, MAX_GROUP)))
        groups, asked = self.table.reshape(-1, size, width), self._ask(queries)
        minima = np.empty((len(groups), len(queries)), self.dtype)
        for part in _slices(len(groups), TILE // size // max(len(queries), 32)):
            # Every group's first row, then every second row: minima then run over long stretches.
            scores = self._score(groups[part].swapaxes(0, 1).reshape(-1, width), asked)
            minima[part] = scores.reshape(size, -1, len(queries)).min(axis=0)
        if size == 1:  # Among few rows, each is its own group.
            rows, floor = _smallest(minima.T.copy(), count)
            return rows, self._distance(floor.astype(float), queries)
        rows, floor = np.empty((len(queries), count), np.intp), np.empty(len(queries))
        for part in _slices(len(queries), 2 * TILE // (count * size * width)):
            chosen, group_floor = _smallest(minima[:, part].T.copy(), count)
            members = groups.take(chosen, axis=0).reshape(len(chosen), -1, width)
            best, row_floor = _smallest(self._score(members, asked.T[part, :, None])[..., 0], count)
            rows[part] = np.take_along_axis(chosen, best // size, 1) * size + best % size
            floor[part] = np.minimum(group_floor, row_floor)
        return rows, self._distance(floor, queries)

    def _layout(self, points: np.ndarray) -> np.ndarray:
        return points

    def _ask(self, queries: np.ndarray) -> np.ndarray:
        return queries.T.astype(self.dtype, order="C")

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

    def _distance(self, scores: np.ndarray, queries: np.ndarray) -> np.ndarray:
        return scores if self.p == np.inf else scores ** (1 / self.p)


class ProductScreen(ScanScreen):
    """For p=2, |x - q|² = |x|² - 2 x·q + |q|², so one matrix product scores all pairs.

    Its rounding error is below `error` * (|x|² + |q|²). That much is taken off beforehand, so a
    score is never too high, and a far outlier blurs no scores but its own.
    """

    block = 512

    def _layout(self, points: np.ndarray) -> np.ndarray:
        return np.column_stack([points, self._squares(points)])

    def _ask(self, queries: np.ndarray) -> np.ndarray:
        return super()._ask(np.column_stack([-2 * queries, np.ones(len(queries))]))

    def _score(self, table: np.ndarray, asked: np.ndarray) -> np.ndarray:
        return table @ asked

    def _distance(self, scores: np.ndarray, queries: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(scores + self._squares(queries), 0))

    def _squares(self, points: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", points, points) * (1 - self.error)


def _smallest(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each row's `count` smallest scores are, and the largest of those scores.

    `argpartition` would say where, but takes several times as long as `partition`.
    """
    largest = np.partition(scores, count - 1)[:, count - 1]
    rows, places = np.divmod(np.flatnonzero(scores <= largest[:, None]), scores.shape[1])
    ties_last = np.argsort(2 * rows + (scores[rows, places] == largest[rows]), kind="stable")
    starts = rows.searchsorted(np.arange(len(scores)))
    return places[ties_last[starts[:, None] + np.arange(count)]], largest


def _slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + max(step, 1)) for start in range(0, length, max(step, 1))]
