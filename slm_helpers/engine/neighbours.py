"""Exact neighbours, fast: a screen proposes candidates, which are then measured and ranked.

Copies of a row are searched as one point. The rows at one distance from a query form a ring.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from joblib import cpu_count
from scipy.sparse import csr_array
from threadpoolctl import ThreadpoolController

from ..distances import TIE, measure, refuse_overflow
from .screens import BLOCK, Candidates, ProductScreen, ScanScreen, TreeScreen, slices

MAX_TREE_COLUMNS = 7  # In more dimensions, a kd-tree skips too few rows to pay.
MAX_THREADS = 8
WORTH_THREADS = 10**6  # Pairs of a query and a row.
_ONE_POOL = Lock()


class Places(NamedTuple):
    """The first, second, ... k-th place around each query, as arrays of shape (k, queries, ...).

    Every training row at a place's `distance` has a claim to it. `n_tied` counts those rows, and
    `ballots` is the sum of their ballots.
    """

    distance: np.ndarray
    n_tied: np.ndarray
    ballots: np.ndarray


class Rings(NamedTuple):
    """The rings that fill some queries' k places, query by query and from the inside out."""

    points: np.ndarray  # Ring i holds points[bounds[i] : bounds[i + 1]].
    bounds: np.ndarray
    distance: np.ndarray
    n_rows: np.ndarray
    n_places: np.ndarray


class Search:
    """Finds the rows of `table` nearest to each query. `ballots` has a line for each row."""

    def __init__(self, table: np.ndarray, ballots: Any) -> None:
        self.table, self.n_rows = table, len(table)
        self.rows, self.bounds = _group_copies(table)
        self.n_copies = np.diff(self.bounds)
        self.points, self.ballots = table, ballots
        if len(self.n_copies) < len(table):
            self.points = table[self.rows[self.bounds[:-1]]]
            self.ballots = _sum_groups(ballots, self.rows, self.bounds)
        self.screens: dict[float, TreeScreen | ScanScreen] = {}

    def places(self, queries: np.ndarray, k: int, p: float) -> Iterator[Places]:
        """The `k` places around the queries, for one block of queries after another."""

        def tally(rings: Rings) -> list[np.ndarray]:
            ballots = _sum_groups(self.ballots, rings.points, rings.bounds)
            ballots = ballots if isinstance(ballots, np.ndarray) else ballots.toarray()
            by_ring = rings.distance[:, None], rings.n_rows[:, None], ballots
            return [values.repeat(rings.n_places, axis=0) for values in by_ring]

        for part in slices(len(queries), 2 * BLOCK // (k * self.ballots.shape[1])):
            found = self._search(queries[part], k, p, tally)
            yield Places(*(values.swapaxes(0, 1) for values in found))

    def nearest(self, queries: np.ndarray, k: int, p: float) -> list[np.ndarray]:
        """Distances and row numbers, each of shape (queries, k). Of equals, the earlier wins."""

        def earliest(rings: Rings) -> list[np.ndarray]:
            ring = np.arange(len(rings.n_rows)).repeat(np.diff(rings.bounds))
            n_copies = np.minimum(self.n_copies[rings.points], rings.n_places[ring])
            rows = self.rows[_ranges(self.bounds[rings.points], n_copies)]
            ring = ring.repeat(n_copies)
            rows = rows[np.argsort(ring * len(self.rows) + rows, kind="stable")]
            starts = np.flatnonzero(np.diff(ring, prepend=-1))
            return [rings.distance.repeat(rings.n_places), rows[_ranges(starts, rings.n_places)]]

        return self._search(queries, k, p, earliest)

    def nearest_others(self, k: int, p: float) -> list[np.ndarray]:
        """Like `nearest`, for each training row among the others."""
        distances, rows = self.nearest(self.table, k + 1, p)
        others = rows != np.arange(len(rows))[:, None]
        others[others.all(axis=1), -1] = False  # Earlier copies crowded the row itself out.
        return [distances[others].reshape(-1, k), rows[others].reshape(-1, k)]

    def _search(self, queries: np.ndarray, k: int, p: float, summarise: Callable) -> list:
        """`summarise` turns rings into arrays with a line for each place. Join those up."""
        screen = self._screen(float(p))

        def answer(block: slice) -> list:
            asked, pieces = queries[block], []
            for found in screen.candidates(asked, min(k, len(self.points))):
                rings = self._rings(asked, found, k, float(p))
                pieces.append([block.start + found.queries, *summarise(rings)])
            return pieces

        n_threads = _n_cores() if len(queries) * len(self.points) > WORTH_THREADS else 1
        n_blocks = n_threads * -(-len(queries) // (screen.block * n_threads))
        answers = _map(answer, slices(len(queries), -(-len(queries) // n_blocks)), n_threads)
        pieces = [piece for block in answers for piece in block]
        asked, *results = map(np.concatenate, zip(*pieces, strict=True))
        order = asked.argsort(kind="stable")
        return [lines.reshape(len(queries), k, *lines.shape[1:])[order] for lines in results]

    def _screen(self, p: float) -> TreeScreen | ScanScreen:
        if p not in self.screens:
            scan = ProductScreen if p == 2 else ScanScreen
            kind = TreeScreen if self.points.shape[1] <= MAX_TREE_COLUMNS else scan
            self.screens[p] = kind(self.points, p)
        return self.screens[p]

    def _rings(self, queries: np.ndarray, found: Candidates, k: int, p: float) -> Rings:
        """Measure the candidates, and sort them into rings as far as the k-th place."""
        asked = queries.take(found.queries[found.owners], axis=0)
        distances = measure(self.points.take(found.rows, axis=0), asked, p)
        order = distances.argsort()
        owners = found.owners.astype(np.min_scalar_type(len(queries)))  # Small types sort faster.
        order = order[owners[order].argsort(kind="stable")]
        distances, points = distances[order], found.rows[order]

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
            bounds=np.append(0, sizes[used].cumsum()),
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


def _group_copies(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers with copies side by side, and the bounds of each group of copies."""
    keys = np.einsum("ij,j->i", table, np.sin(1.0 + np.arange(table.shape[1]) ** 2))
    if np.diff(np.sort(keys)).all():  # Copies have equal keys.
        return np.arange(len(table)), np.arange(len(table) + 1)
    rows = keys.argsort(kind="stable")
    ordered = table.take(rows, axis=0)
    is_new = (ordered[1:] != ordered[:-1]).any(axis=1)
    if is_new.all():
        rows.sort()
    return rows, np.flatnonzero(np.r_[True, is_new, True])


def _sum_groups(lines: Any, members: np.ndarray, bounds: np.ndarray) -> Any:
    """For each i, the sum of the lines numbered members[bounds[i] : bounds[i + 1]]."""
    shape = len(bounds) - 1, lines.shape[0]
    return csr_array((np.ones(len(members)), members, bounds), shape) @ lines


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """range(start, start + length) for each pair, joined up."""
    return np.arange(lengths.sum()) + (starts - lengths.cumsum() + lengths).repeat(lengths)


def _map(work: Callable, blocks: list[slice], n_threads: int) -> list:
    """Share blocks among the cores: threads will do, since NumPy lets them run side by side."""
    if n_threads == 1:
        return list(map(work, blocks))
    # Matrix products would start threads of their own, which would only get in the way.
    with _ONE_POOL, _libraries().limit(limits=1, user_api="blas"):  # noqa: SIM117
        with ThreadPoolExecutor(n_threads) as pool:
            return list(pool.map(work, blocks))


@cache
def _n_cores() -> int:
    return min(cpu_count(), MAX_THREADS)


_libraries = cache(ThreadpoolController)
