"""One fitted model stands in for many: a KNN model for every k, and a tree for every alpha."""

from collections.abc import Iterator
from copy import copy
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from .arrays import slices

MAX_VOTES_HELD = 2**25  # Only with hundreds of classes does this force a second search.


def knn_at_each_k(knn: Any, X: Any, ks: list[int]) -> Iterator[Any]:
    """For each k, a copy of `knn` that knows its vote on the rows `X` without searching again."""
    known = knn._read_queries(X)

    def recall(k: int, vote: np.ndarray, queries: np.ndarray, asked: list[int]) -> Any:
        if asked == [k] and np.array_equal(queries, known):
            return [vote[None]]
        return knn._vote(queries, asked)

    for part in slices(len(ks), MAX_VOTES_HELD // (len(known) * knn.search_.n_boxes)):
        votes = np.concatenate(list(knn._vote(known, ks[part])), axis=1)
        for k, vote in zip(ks[part], votes, strict=True):
            twin = copy(knn)
            twin.n_neighbors, twin._vote = k, partial(recall, k, vote)
            yield twin


def tree_scores_along(tree: Any, X: Any, y: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Accuracy or R² at each alpha, by adding up how each change of a prediction changes a loss."""
    rows, ends, predicted = tree._predict_along(X, alphas)
    loss = (predicted != y[rows]) * 1.0 if is_classifier(tree) else (predicted - y[rows]) ** 2
    change = loss - np.where(np.diff(rows, prepend=-1), 0, np.roll(loss, 1))
    total = np.bincount(ends, change, len(alphas) + 1)[:0:-1].cumsum()[::-1]
    if is_classifier(tree):
        return (len(y) - total) / len(y)
    spread = ((y - y.mean()) ** 2).sum()
    return 1 - total / spread if spread else np.isclose(total, 0, atol=1e-12 * loss.max()) * 1.0
