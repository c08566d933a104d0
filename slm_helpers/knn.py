"""Classification and regression by the k nearest neighbours."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin

from .distances import check_p
from .engine.neighbours import Search, check_k
from .information import settle_ties
from .inputs import UNSEEN, Model, check_choice, check_number

MAX_NEIGHBOURS_HELD = 2**21
PIPELINE = """Prepare the DataFrame in a pipeline, which encodes text, fills gaps and scales:

from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

numbers = make_pipeline(SimpleImputer(), StandardScaler())
prepare = make_column_transformer(
    (numbers, make_column_selector(dtype_include="number")),
    remainder=OneHotEncoder(handle_unknown="ignore", max_categories=50, sparse_output=False),
)
model = make_pipeline(prepare, {model}())"""


class _KNN(Model):
    def __init__(self, n_neighbors: int = 5, p: float = 2, weights: str = "uniform") -> None:
        self.n_neighbors = n_neighbors
        self.p = p
        self.weights = weights

    def fit(self, X: Any, y: Any) -> Self:
        """Keep a copy of the rows `X`, of shape (rows, columns), and of their targets `y`.

        Columns must hold numbers with no gaps; True and False count as 1 and 0.
        """
        points, self.targets_ = self._read_training(X, y)
        points = np.array(points, order="C")
        for j, categories in enumerate(self.columns_.categories):
            if categories is not None and categories.inferred_type != "boolean":
                self._refuse(j, "holds text or categories, which have no distances")
            elif categories is not None:  # A column may be all True, and so have the code 0.
                points[:, j] += categories[0]
                self.columns_.categories[j] = pd.Index([False, True], dtype=object)
        self._refuse_gaps(points)
        self._check_parameters(self.n_neighbors, len(points))
        self.search_ = Search(points, int(self.n_neighbors), float(self.p))
        return self

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances and row numbers of the training rows nearest to each row of `X`.

        Both have shape (rows, n_neighbors), nearest first; equal distances go to the earlier row.
        With no `X`, each training row gets its neighbours among the others. `n_neighbors` replaces
        the model's own, and `return_distance=False` gives the row numbers alone.
        """
        self._require_fit()
        points, k = self.search_.points, self.n_neighbors if n_neighbors is None else n_neighbors
        self._check_parameters(k, len(points) - (X is None))
        if X is None:
            distances, rows = self._search(int(k) + 1).nearest(points)
            others = rows != np.arange(len(points))[:, None]
            others[others.all(axis=1), -1] = False  # Earlier copies crowded the row itself out.
            distances, rows = distances[others].reshape(-1, k), rows[others].reshape(-1, k)
        else:
            distances, rows = self._search(int(k)).nearest(self._read_queries(X))
        return (distances, rows) if return_distance else rows

    def predict(self, X: Any) -> np.ndarray:
        """One prediction for each row of `X`, of shape (rows,)."""
        return self.predict_each_k(X, [self.n_neighbors])[0]

    def predict_each_k(self, X: Any, ks: Iterable[int]) -> np.ndarray:
        """What `predict` would give with each k of `ks`, of shape (len(ks), rows).

        It searches once, since the nearest k rows are the first k of any longer list.
        """
        ks = list(ks)
        return np.hstack([self._decide(*block, ks) for block in self._neighbours(X, ks)])

    def _decide(self, targets: np.ndarray, weights: np.ndarray, ks: list[int]) -> np.ndarray:
        raise NotImplementedError

    def _neighbours(self, X: Any, ks: list[int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The neighbours' targets and weights, of shape (largest k, rows), for blocks of rows."""
        queries = self._read_queries(X)
        if not ks:
            raise ValueError("ks is empty. Give at least one k, as in ks=[1, 3, 5].")
        for k in ks:
            check_number("n_neighbors", k, 1, whole=True)
        self._check_parameters(max(ks), len(self.targets_))
        search = self._search(int(max(ks)))
        size = max(1, MAX_NEIGHBOURS_HELD // search.k)
        for start in range(0, len(queries), size):
            distances, rows = search.nearest(queries[start : start + size])
            weights = np.ones(rows.shape)
            if self.weights == "distance":
                # Unlike 1 / d, nearest / d cannot overflow, and exact matches get all the weight.
                np.divide(distances[:, :1], distances, out=weights, where=distances > 0)
            yield self.targets_[rows.T], weights.T

    def _search(self, k: int) -> Search:
        fitted = self.search_
        same = (fitted.k, fitted.p) == (k, self.p)
        return fitted if same else Search(fitted.points, k, float(self.p))

    def _check_parameters(self, k: Any, n_rows: int) -> None:
        check_p(self.p)
        check_choice("weights", self.weights, ("uniform", "distance"))
        check_k("n_neighbors", k, n_rows)

    def _read_queries(self, X: Any) -> np.ndarray:
        queries = self._read_new(X)
        self._refuse_gaps(queries)
        for j in np.flatnonzero(~self.columns_.is_numeric):
            if (queries[:, j] == UNSEEN).any():
                name = self.columns_.names[j]
                raise ValueError(f"Column {name!r} held True and False at fit. Give only those.")
        return queries

    def _refuse_gaps(self, points: np.ndarray) -> None:
        if np.isnan(points.min()):
            row, j = np.argwhere(np.isnan(points))[0]
            self._refuse(j, f"has a gap (NaN) in row {row} (counting from 0), so no distance")

    def _refuse(self, j: int, cause: str) -> None:
        remedy = PIPELINE.format(model=type(self).__name__)
        raise ValueError(f"Column {self.columns_.names[j]!r} {cause}. {remedy}")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "search_")


class KNNClassifier(ClassifierMixin, _KNN):
    """Predicts the class with the most votes among the `n_neighbors` nearest training rows.

    `p` chooses the Minkowski distance: any number above 0, or np.inf. With `weights="uniform"`
    each neighbour has one vote. With `weights="distance"` it has 1 / distance, and rows at
    distance 0 vote alone. A tied vote goes to the first class in `classes_`.
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the votes, of shape (rows, classes), in the order of `classes_`."""
        ks = [self.n_neighbors]
        blocks = self._neighbours(X, ks)
        votes = np.vstack([votes for block in blocks for _, votes in self._votes(*block, ks)])
        return votes / votes.sum(axis=1, keepdims=True)

    def _decide(self, targets: np.ndarray, weights: np.ndarray, ks: list[int]) -> np.ndarray:
        winners = {k: votes.argmax(axis=1) for k, votes in self._votes(targets, weights, ks)}
        return self.classes_[np.array([winners[k] for k in ks])]

    def _votes(
        self, targets: np.ndarray, weights: np.ndarray, ks: list[int]
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Let the neighbours vote one after another, and report the count at each k of `ks`."""
        rows, wanted = np.arange(targets.shape[1]), set(ks)
        votes = np.zeros((len(rows), len(self.classes_)))
        for k, (target, weight) in enumerate(zip(targets, weights, strict=True), start=1):
            votes[rows, target] += weight
            if k in wanted:
                yield k, votes if self.weights == "uniform" else settle_ties(votes)


class KNNRegressor(RegressorMixin, _KNN):
    """Predicts the mean target of the `n_neighbors` nearest training rows.

    `p` chooses the Minkowski distance: any number above 0, or np.inf. With `weights="uniform"`
    the mean is plain. With `weights="distance"` each neighbour counts by 1 / distance, and rows at
    distance 0 count alone.
    """

    def _decide(self, targets: np.ndarray, weights: np.ndarray, ks: list[int]) -> np.ndarray:
        unit = 2.0**40 if np.abs(self.targets_).max() > 1e290 else 1.0  # So no sum overflows.
        means = (targets / unit * weights).cumsum(axis=0) / weights.cumsum(axis=0)
        return means[np.array(ks, dtype=int) - 1] * unit
