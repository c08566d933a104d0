"""Exact neighbours, fast: a rough screen proposes candidates, and one function ranks them.

A screen also gives a floor, a distance that no other row can be below. If the k-th candidate is
nearer than that, the answer is proved. If not, the query is asked again with more candidates.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from math import ceil
from threading import Lock
from typing import Any

import numpy as np
from joblib import cpu_count
from scipy.spatial.distance import cdist
from threadpoolctl import ThreadpoolController

from ..distances import measure
from ..inputs import check_number
from .screens import CELLS, ProductScreen, ScanScreen, Screen, TreeScreen

SAFETY = 1 - 1e-9  # Shrinks a lower bound by far more than `measure` can round.
_ONE_POOL = Lock()


def check_k(name: str, k: Any, n_rows: int) -> None:
    """Refuse a number of neighbours that `n_rows` rows cannot supply."""
    check_number(name, k, 1, whole=True)
    if k > n_rows:
        raise ValueError(
            f"{name}={k} asks for more neighbours than there are rows to choose from "
            f"(n_samples={n_rows}). Lower {name}, or give more rows."
        )


def refuse_overflow(distances: Any) -> None:
    """Distances that overflow all look equal, so the nearest cannot be told."""
    if np.isinf(distances).any():
        raise ValueError(
            "A neighbour is further away than the largest float, 1.8e308. Divide all the columns "
            "by one large number, or raise p if it is near 0."
        )


class Search:
    """Finds the `k` rows of `points` nearest to each query, and keeps the screens it builds."""

    def __init__(self, points: np.ndarray, k: int, p: float) -> None:
        self.points, self.k, self.p = points, k, p
        self.rows = _without_spare_copies(points, k)
        self.suits_tree = _suits_tree(points, p)
        self.screens: dict[type, Screen] = {}

    def nearest(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Distances and row numbers, each of shape (queries, k), nearest first."""
        distances = np.empty((len(queries), self.k))
        rows = np.empty(distances.shape, dtype=np.intp)

        def settle(screen: Screen | None, count: int, block: np.ndarray) -> np.ndarray:
            """Answer a block of queries, and give back those whose answer is not yet proved."""
            asked = queries[block]
            if screen is None:
                distances[block], rows[block] = self._rank(asked, self.rows[None])
                return block[:0]
            candidates, floor = screen.propose(asked, count)
            distances[block], rows[block] = self._rank(asked, self.rows[candidates])
            return block[~(distances[block, -1] < floor * SAFETY)]

        unproved, count, attempt = np.arange(len(queries)), self.k + 1, 0
        while len(unproved):
            # float32 is twice as fast, but cannot resolve tight clusters that lie far apart.
            rough = attempt < (1 if 2 * len(unproved) > len(queries) else 2)
            effort = len(unproved) * len(self.rows) * (self.points.shape[1] + 20)
            screen = self._screen(effort, count, np.float32 if rough else np.float64)
            size = CELLS // ((count if screen else len(self.rows)) * self.points.shape[1])
            size = max(1, min(size, screen.block if screen else size))
            work = partial(settle, screen, count + (screen.spare if screen else 0))
            unproved = _in_blocks(work, unproved, size, threads=effort > 10**7)
            count, attempt = 3 * count, attempt + 1
        refuse_overflow(distances[:, -1])
        return distances, rows

    def _rank(self, queries: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each query's best k candidates. A stable sort gives a tie to the earlier row."""
        candidates = np.sort(candidates)
        distances = measure(self.points.take(candidates, axis=0), queries[:, None], self.p)
        best = distances.argsort(kind="stable")[:, : self.k]
        return np.take_along_axis(distances, best, 1), np.take_along_axis(candidates, best, 1)

    def _screen(self, effort: int, count: int, dtype: type) -> Screen | None:
        """The screen that suits the data, or None where measuring every row is as quick."""
        if len(self.rows) < 4 * count + 8 or effort < 50_000:
            return None
        kind: type[Screen] = ProductScreen if self.p == 2 else ScanScreen
        if self.suits_tree:
            kind, dtype = TreeScreen, np.float64
        if dtype not in self.screens:
            points = self.points if len(self.rows) == len(self.points) else self.points[self.rows]
            self.screens[dtype] = kind(points, self.p, dtype)
        return self.screens[dtype]


@np.errstate(all="ignore")
def _without_spare_copies(points: np.ndarray, k: int) -> np.ndarray:
    """The rows worth searching: after k copies of a point, further copies lose every tie."""
    rows = np.arange(len(points))
    keys = np.einsum("ij,j->i", points, np.sin(1.0 + np.arange(points.shape[1]) ** 2))
    ordered = np.sort(keys)  # Copies have equal keys, so sorting brings them together.
    if not (ordered[k:] == ordered[:-k]).any():
        return rows
    order = keys.argsort(kind="stable")
    ordered = points.take(order, axis=0)
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    earlier_copies = rows - np.maximum.accumulate(rows * is_new)
    return np.sort(order[earlier_copies < k])


def _suits_tree(points: np.ndarray, p: float) -> bool:
    """A kd-tree pays where few rows are nearly as close as the nearest: try that on a sample."""
    if not 6 < points.shape[1] <= 15 or len(points) < 1000:
        return points.shape[1] <= 6
    sample = points[:: len(points) // 1000][:1000]
    distances = np.sort(cdist(sample[::32], sample))
    # From timings: a tree can afford more crowding among many rows, or with no matrix product.
    affordable = (0.04 + len(points) / 2e6) * (1 if p == 2 else 2 if p == 1 else 7)
    return bool(np.mean(distances / 2 <= distances[:, 1:2]) < affordable)


def _in_blocks(work: Callable, items: np.ndarray, size: int, threads: bool) -> np.ndarray:
    """Share blocks among the cores: threads will do, since NumPy lets them run side by side."""
    cores, libraries = _machine()
    cores = min(cores, 1 + len(items) // 32) if threads else 1
    blocks = np.array_split(items, min(len(items), cores * ceil(len(items) / size / cores)))
    # Matrix products would start threads of their own, which would only get in the way.
    with _ONE_POOL, libraries.limit(limits=1, user_api="blas"), ThreadPoolExecutor(cores) as pool:
        return np.concatenate(list((pool.map if cores > 1 else map)(work, blocks)))


@cache
def _machine() -> tuple[int, ThreadpoolController]:
    # Once Linux's allocator has seen a large array freed, it reuses memory for the arrays of each
    # block. Fetching it afresh would double the time of a small search.
    np.empty(2 * CELLS)
    return min(cpu_count(), 8), ThreadpoolController()
