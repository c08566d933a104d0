"""The book's kd-tree (algorithms 3.2 and 3.3), written to be read and drawn."""

from bisect import insort
from collections.abc import Iterator
from math import isclose
from typing import Any, NamedTuple

import numpy as np

from .distances import TIE, as_points, check_p, measure, refuse_overflow
from .inputs import check_k, check_magnitudes, check_not_huge


class Step(NamedTuple):
    """One move of a kd-tree search, at the node whose point is in row `node`.

    `action` is "descend" (arrive at the node), "measure" (take the distance to its point), "cross"
    (the ball reaches its splitting plane, so search the far child) or "skip" (leave that child).
    `best` holds the nearest rows so far, nearest first, and `radius` the distance of the k-th of
    them, which is infinite until there are k.
    """

    action: str
    node: int
    best: tuple[int, ...]
    radius: float


class KDTree:
    """A balanced kd-tree over `points`, of shape (rows, columns).

    Each node holds the upper median of its points along one axis, and the axes take turns.
    A node is known by the row number of its point, and `root` is the top one. The arrays `left`,
    `right` (-1 for no child), `axis` and `depth` are indexed by that number, as is `points`.

    >>> tree = KDTree([(2, 3), (5, 4), (9, 6), (4, 7), (8, 1), (7, 2)])
    >>> distances, rows = tree.query((3, 4.5), k=2)
    >>> distances.round(2), rows.tolist()
    (array([1.8 , 2.06]), [0, 1])
    """

    def __init__(self, points: Any) -> None:
        self.points = as_points(points, "points").copy()
        if self.points.ndim != 2 or not len(self.points):
            raise ValueError(
                f"points must be a table with at least one row, not of shape {self.points.shape}. "
                "Give one row for each point, as in [[2, 3], [5, 4]]."
            )
        self._names = [f"x{j}" for j in range(self.points.shape[1])]
        check_magnitudes(self.points, self._names)
        self.left, self.right, self.axis, self.depth = np.full((4, len(self.points)), -1)
        self.root = self._build(np.arange(len(self.points)), depth=0)

    def _build(self, rows: np.ndarray, depth: int) -> int:
        # Halving by position, not by value, keeps the depth at log2(rows) even among duplicates.
        if not len(rows):
            return -1
        axis, middle = depth % self.points.shape[1], len(rows) // 2
        rows = rows[np.lexsort((rows, self.points[rows, axis]))]
        node = int(rows[middle])
        self.axis[node], self.depth[node] = axis, depth
        self.left[node] = self._build(rows[:middle], depth + 1)
        self.right[node] = self._build(rows[middle + 1 :], depth + 1)
        return node

    def query(self, point: Any, k: int = 1, p: float = 2) -> tuple[np.ndarray, np.ndarray]:
        """The L_p distances and the row numbers of the `k` points nearest to one `point`.

        Both have shape (k,), nearest first. Distances that agree to nine digits are equal,
        and the earlier row comes first.
        """
        rows = np.array(self.steps(point, k, p)[-1].best)
        return measure(self.points[rows], as_points(point, "point"), float(p)), rows

    def steps(self, point: Any, k: int = 1, p: float = 2) -> list[Step]:
        """Every move of the search that `query` makes, in order, each as a `Step`."""
        check_p(p)
        check_k("k", k, len(self.points))
        point = as_points(point, "point")
        if point.shape != self.points.shape[1:]:
            raise ValueError(
                f"point has shape {point.shape}. Give one point with {self.points.shape[1]} "
                "coordinate(s), like those in the tree."
            )
        check_not_huge(point[None], self._names)
        found: list[tuple[float, int]] = []  # Pairs sort by distance, then by row.

        def radius() -> float:
            return found[-1][0] if len(found) == k else np.inf

        def search(node: int) -> Iterator[tuple[str, int]]:
            yield "descend", node
            offset = float(point[self.axis[node]]) - float(self.points[node, self.axis[node]])
            children = int(self.left[node]), int(self.right[node])
            near, far = children if offset < 0 else children[::-1]
            if near >= 0:
                yield from search(near)
            distance = float(measure(self.points[node], point, float(p)))
            equals = [other for other, _ in found if isclose(other, distance, rel_tol=TIE)]
            insort(found, (equals[0] if equals else distance, node))
            del found[k:]
            yield "measure", node
            # A ball that only touches the plane crosses too: an earlier row may tie beyond it.
            if far >= 0 and abs(offset) <= radius() * (1 + TIE):
                yield "cross", node
                yield from search(far)
            elif far >= 0:
                yield "skip", node

        steps = [
            Step(action, node, tuple(row for _, row in found), radius())
            for action, node in search(self.root)
        ]
        refuse_overflow(radius())
        return steps
