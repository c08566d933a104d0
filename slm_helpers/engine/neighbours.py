"""Exact neighbours, fast: a screen proposes candidates, which are then measured and ranked.

Copies of a row that vote in the same box are searched as one point. The rows at one distance from
a query form a ring.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import ceil
from threading import Lock
from typing import NamedTuple

import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from ..distances import TIE, measure, refuse_overflow
from .arrays import CACHE, ranges, slices
from .screens import BLOCK, Candidates, ProductScreen, ScanScreen, TreeScreen

MAX_THREADS = 8
WORTH_THREADS = 3 * 10**7  # Queries times rows times columns.
_ONE_POOL = Lock()


class Places(NamedTuple):
    """The first, second, ... k-th place around each query, as arrays of shape (k, queries, ...).

    Every training row at a place's `distance` has a claim to it. `n_tied` counts those rows, and
    `votes` has the total that they put in each box.
    """

    distance: np.ndarray
    n_tied: np.ndarray
    votes: np.ndarray


class Rings(NamedTuple):
    """The rings that fill some queries' k places, query by query and from the inside out."""

    points: np.ndarray
    ring: np.ndarray  # The number of each point's ring. The rest have one entry for each ring.
    distance: np.ndarray
    n_rows: np.ndarray
    n_places: np.ndarray


class Search:
    """Finds the rows of `table` nearest to each query. Row i votes `amounts[i]` in `boxes[i]`."""

    def __init__(self, table: np.ndarray, boxes: np.ndarray, amounts: np.ndarray) -> None:
        self.table, self.n_rows, self.n_boxes = table, len(table), int(boxes.max()) + 1
        self.rows, self.starts = _group_copies(table, boxes)
        self.n_copies = np.diff(self.starts, append=len(table))
        self.points, self.boxes, self.amounts = table, boxes, amounts
        if len(self.starts) < len(table):
            firsts = self.rows[self.starts]
            self.points, self.boxes = table[firsts], boxes[firsts]
            self.amounts = np.add.reduceat(amounts[self.rows], self.starts)
        self.screens: dict[float, TreeScreen | ScanScreen] = {}

    def places(self, queries: np.ndarray, k: int, p: float) -> Iterator[Places]:
        """The `k` places around the queries, for one block of queries after another."""

        def tally(rings: Rings) -> list[np.ndarray]:
            slots = rings.ring * self.n_boxes + self.boxes[rings.points]
            n_slots = len(rings.n_rows) * self.n_boxes
            totals = np.bincount(slots, self.amounts[rings.points], n_slots)
            totals = totals.reshape(-1, self.n_boxes)
            by_ring = rings.distance[:, None], rings.n_rows[:, None], totals
            return [values.repeat(rings.n_places, axis=0) for values in by_ring]

        for part in slices(len(queries), 2 * BLOCK // (k * self.n_boxes)):
            yield Places(*self._search(queries[part], k, p, tally))

    def nearest(self, queries: np.ndarray, k: int, p: float) -> list[np.ndarray]:
        """Distances and row numbers, each of shape (queries, k). Of equals, the earlier wins."""

        def earliest(rings: Rings) -> list[np.ndarray]:
            n_copies = np.minimum(self.n_copies[rings.points], rings.n_places[rings.ring])
            rows = self.rows[ranges(self.starts[rings.points], n_copies)]
            ring = rings.ring.repeat(n_copies)
            rows = rows[np.argsort(ring * len(self.rows) + rows, kind="stable")]
            starts = np.flatnonzero(np.diff(ring, prepend=-1))
            return [rings.distance.repeat(rings.n_places), rows[ranges(starts, rings.n_places)]]

        return [by_place.T.copy() for by_place in self._search(queries, k, p, earliest)]

    def nearest_others(self, k: int, p: float) -> list[np.ndarray]:
        """Like `nearest`, for each training row among the others."""
        distances, rows = self.nearest(self.table, k + 1, p)
        others = rows != np.arange(len(rows))[:, None]
        others[others.all(axis=1), -1] = False  # Earlier copies crowded the row itself out.
        return [distances[others].reshape(-1, k), rows[others].reshape(-1, k)]

    def _search(self, queries: np.ndarray, k: int, p: float, summarise: Callable) -> list:
        """The arrays that `summarise` makes of the rings, each of shape (k, queries, ...)."""
        screen = self._screen(float(p))

        def answer(block: slice) -> list:
            asked, pieces = queries[block], []
            for found in screen.candidates(asked, min(k, len(self.points))):
                rings = self._rings(asked, found, k, float(p))
                pieces.append([block.start + found.queries, *summarise(rings)])
            return pieces

        n_threads = _n_cores() if len(queries) * self.points.size > WORTH_THREADS else 1
        n_blocks = n_threads * ceil(len(queries) / screen.block / n_threads)
        answers = _map(answer, slices(len(queries), ceil(len(queries) / n_blocks)), n_threads)
        pieces = [piece for block in answers for piece in block]
        asked, *results = map(np.concatenate, zip(*pieces, strict=True))
        order = asked.argsort(kind="stable") * k + np.arange(k)[:, None]
        return [lines.take(order, axis=0) for lines in results]

    def _screen(self, p: float) -> TreeScreen | ScanScreen:
        if p not in self.screens:
            # From timings: a kd-tree pays for one more column with each fourfold rise in the rows,
            # and for a few more where there is no matrix product to beat.
            n_rows, n_columns = self.points.shape
            if n_columns <= np.log2(n_rows) / 2 + (-1 if p == 2 else 3):
                self.screens[p] = TreeScreen(self.points, p)
            else:
                self.screens[p] = (ProductScreen if p == 2 else ScanScreen)(self.points, p)
        return self.screens[p]

    def _rings(self, queries: np.ndarray, found: Candidates, k: int, p: float) -> Rings:
        """Measure the candidates, and sort them into rings as far as the k-th place."""
        distances, asked = np.empty(len(found.rows)), found.queries[found.owners]
        for part in slices(len(asked), CACHE // 8 // queries.shape[1]):
            pairs = self.points.take(found.rows[part], axis=0), queries.take(asked[part], axis=0)
            distances[part] = measure(*pairs, p)
        order = distances.argsort()
        owners = found.owners.astype(np.min_scalar_type(len(queries)))  # Small types sort faster.
        order = order[owners[order].argsort(kind="stable")]
        distances, points, owners = distances[order], found.rows[order], owners[order]

        new_query = np.append(True, owners[1:] != owners[:-1])
        starts = _ring_starts(distances, new_query)
        sizes = np.diff(starts, append=len(points))
        n_rows = np.add.reduceat(self.n_copies[points], starts)
        before = n_rows.cumsum() - n_rows
        before -= np.maximum.accumulate(before * new_query[starts])
        used = before < k
        refuse_overflow(distances[starts[used]])
        return Rings(
            points=points[used.repeat(sizes)],
            ring=np.arange(used.sum()).repeat(sizes[used]),
            distance=distances[starts[used]],
            n_rows=n_rows[used],
            n_places=np.minimum(n_rows, k - before)[used],
        )


def _ring_starts(distances: np.ndarray, new_query: np.ndarray) -> np.ndarray:
    """Where a sorted distance no longer agrees with the first of its ring to nine digits."""
    reach = distances * (1 + TIE)
    is_start = new_query | (distances > np.roll(reach, 1))
    while True:  # Many tiny steps can add up to a real one.
        starts = np.flatnonzero(is_start)
        beyond = distances > reach[starts].repeat(np.diff(starts, append=len(distances)))
        if not beyond.any():
            return starts
        is_start |= beyond & ~np.roll(beyond, 1)


def _group_copies(table: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers with copies side by side, and where each group of copies starts."""
    keys = np.einsum("ij,j->i", table, np.sin(1.0 + np.arange(table.shape[1]) ** 2))
    if np.diff(np.sort(keys)).all():  # Copies have equal keys.
        return np.arange(len(table)), np.arange(len(table))
    rows = np.lexsort((keys, boxes))
    ordered = table.take(rows, axis=0)
    is_new = (ordered[1:] != ordered[:-1]).any(axis=1) | (np.diff(boxes[rows]) != 0)
    if is_new.all():
        rows.sort()
    return rows, np.flatnonzero(np.append(True, is_new))


def _map(work: Callable, blocks: list[slice], n_threads: int) -> list:
    """Share blocks among the cores: threads will do, since NumPy lets them run side by side."""
    if n_threads == 1:
        return list(map(work, blocks))
    # Matrix products would start threads of their own, which would only get in the way.
    with _ONE_POOL, _libraries().limit(limits=1), ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, blocks))


@cache
def _n_cores() -> int:
    return min(cpu_count(), MAX_THREADS)


_libraries = cache(ThreadpoolController)
