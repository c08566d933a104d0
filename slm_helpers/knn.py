"""The k nearest neighbours (algorithm 3.1): find the k nearest training rows, and let them vote.

A row votes by putting an amount in a box. A classifier has a box for each class, and a row puts 1
in the box of its class. A regressor has a single box, and a row puts in its target. Either way,
the prediction comes from the neighbours' mean vote. Finding them quickly is left to `Search`.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from .distances import check_p
from .engine.neighbours import Places, Search
from .information import settle_ties
from .inputs import (
    Classifier,
    Model,
    Regressor,
    check_choice,
    check_k,
    check_points,
    learn_points,
    values_to_try,
)


def mean_votes(places: Places, weights: str, ks: list[int]) -> np.ndarray:
    """The neighbours' mean vote for each k of `ks`, of shape (len(ks), queries, boxes).

    Axis 0 of the arrays in `places` runs over a query's first place, its second, and so on.
    `n_tied` rows lie at a place's `distance`, and `votes` is their total in each box.
    """
    weight = np.ones_like(places.distance)
    if weights == "distance":
        # nearest / distance is in proportion to 1 / distance. `where` skips rows at distance 0:
        # they keep their weight of 1, and since `nearest` is then 0, all others get 0.
        nearest = places.distance[0]
        np.divide(nearest, places.distance, out=weight, where=places.distance > 0)

    # If t rows tie for a place, each gets 1/t of it. So t rows that share m places vote m/t each.
    votes = places.votes * (weight / places.n_tied)

    # Running totals over the places give the result for k = 1, 2, 3, ... all at once.
    for place in range(1, len(votes)):
        votes[place] += votes[place - 1]
        weight[place] += weight[place - 1]
    last_places = [k - 1 for k in ks]
    return votes[last_places] / weight[last_places]


class KNN(Model):
    """What the classifier and the regressor share: all but `_ballots` and `_decide`."""

    _fitted_last = "search_"
    _takes_text_and_gaps = False

    def __init__(self, n_neighbors: int = 5, p: float = 2, weights: str = "uniform") -> None:
        self.n_neighbors = n_neighbors
        self.p = p
        self.weights = weights

    def fit(self, X: Any, y: Any) -> Self:
        """Keep a copy of the rows `X`, of shape (rows, columns), and of their targets `y`.

        Columns must hold numbers with no gaps; True and False count as 1 and 0.
        """
        values, target = self._read_training(X, y)
        points = learn_points(values, self.columns_, type(self).__name__)
        self._check_parameters(self.n_neighbors, len(points))
        boxes, amounts = self._ballots(target)  # Classes arrive numbered from 0.
        self.search_ = Search(points, boxes, amounts)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """One prediction for each row of `X`, of shape (rows,)."""
        return self.predict_each_k(X, [self.n_neighbors])[0]

    def predict_each_k(self, X: Any, ks: Iterable[int]) -> np.ndarray:
        """What `predict` would give with each k of `ks`, of shape (len(ks), rows).

        It searches once, since the nearest k rows are the first k of any longer list.
        """
        ks = values_to_try("ks", ks, 1, whole=True)
        blocks = self._vote(self._read_queries(X), ks)
        return np.hstack([self._decide(means) for means in blocks])

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances and row numbers of the training rows nearest to each row of `X`.

        Both have shape (rows, n_neighbors), nearest first, and the earlier row first among equals.
        With no `X`, each training row gets its neighbours among the others. `n_neighbors` replaces
        the model's own, and `return_distance=False` gives the row numbers alone.
        """
        self._require_fit()
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        if X is None:
            self._check_parameters(k, self.search_.n_rows - 1)
            distances, rows = self.search_.nearest_others(int(k), self.p)
        else:
            self._check_parameters(k, self.search_.n_rows)
            distances, rows = self.search_.nearest(self._read_queries(X), int(k), self.p)
        return (distances, rows) if return_distance else rows

    def _vote(self, queries: np.ndarray, ks: list[int]) -> Iterator[np.ndarray]:
        """The mean votes, for one block of queries at a time, so that they fit in memory."""
        self._check_parameters(max(ks), self.search_.n_rows)
        for places in self.search_.places(queries, int(max(ks)), self.p):
            yield mean_votes(places, self.weights, ks)

    def _ballots(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The box in which each training row votes, and the amount that it puts there."""
        raise NotImplementedError

    def _decide(self, means: np.ndarray) -> np.ndarray:
        """From mean votes, which lie along the last axis, to predictions."""
        raise NotImplementedError

    def _read_queries(self, X: Any) -> np.ndarray:
        return check_points(self._read_new(X), self.columns_, type(self).__name__)

    def _check_parameters(self, k: int, n_rows: int) -> None:
        check_k("n_neighbors", k, n_rows)
        check_p(self.p)
        check_choice("weights", self.weights, ("uniform", "distance"))


class KNNClassifier(Classifier, KNN):
    """Predicts the class with the most votes among the `n_neighbors` nearest training rows.

    `p` chooses the Minkowski distance: any number above 0, or np.inf. With `weights="uniform"`
    each neighbour has one vote. With `weights="distance"` it has 1 / distance, and rows at
    distance 0 vote alone. A tied vote goes to the first class in `classes_`.

    Rows whose distances agree to nine digits share the places that are left. Here, three rows
    share the second place:

    >>> model = KNNClassifier(2).fit([[0], [1], [1], [1]], ["a", "b", "b", "a"])
    >>> model.predict_proba([[0]]).round(3)
    array([[0.667, 0.333]])
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the votes, of shape (rows, classes), in the order of `classes_`."""
        blocks = self._vote(self._read_queries(X), [self.n_neighbors])
        votes = np.vstack([settle_ties(means[0]) for means in blocks])
        return votes / votes.sum(axis=1, keepdims=True)

    def _ballots(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return target, np.ones(len(target))  # A class's number is its box.

    def _decide(self, means: np.ndarray) -> np.ndarray:
        # `settle_ties` makes shares that are equal on paper tie, so that the first class wins.
        return self.classes_[settle_ties(means).argmax(axis=-1)]


class KNNRegressor(Regressor, KNN):
    """Predicts the mean target of the `n_neighbors` nearest training rows.

    `p`, `weights` and tied neighbours are as in `KNNClassifier`.

    >>> KNNRegressor(2).fit([[0], [1], [5]], [10, 20, 90]).predict([[0.4]])
    array([15.])
    """

    def _ballots(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(len(target), dtype=int), target

    def _decide(self, means: np.ndarray) -> np.ndarray:
        return means[..., 0]  # The only box holds the mean target.
