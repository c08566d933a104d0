"""The models and the curves against scikit-learn."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import slm_helpers as slm

from .data import numbers, with_gaps, words
from .timing import Result, race


def duel(
    work: str,
    ours: Any,
    peer: Any,
    data: tuple,
    target: float | None,
    agree: Callable = np.allclose,
) -> Result:
    """Time fit on data = (X, y), and predict as well if data = (X, y, new rows)."""

    def run(model: Any) -> Any:
        model.fit(*data[:2])
        return model.predict(data[2]) if len(data) > 2 else model

    def same_on_training_rows(*models: Any) -> bool:
        return agree(*(model.predict(data[0]) for model in models))

    check = agree if len(data) > 2 else same_on_training_rows
    return race(work, partial(run, ours), partial(run, peer), target, check)


def mostly(share: float) -> Callable:
    """For sides that break ties differently or are different algorithms."""
    return lambda ours, theirs: np.isclose(ours, theirs).mean() >= share


def trees(rows: int, seed: int) -> Iterator[Result]:
    for classes, target in [(0, 2), (6, 2), (2, 4)]:
        ours = slm.CARTClassifier() if classes else slm.CARTRegressor()
        peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(random_state=0)
        X, y = numbers(rows, 20, classes, seed)
        kind = f"{classes} classes" if classes else "regression"
        yield duel(f"CART fit, {rows:,} x 20, {kind}", ours, peer, (X, y), target)

    weights = np.random.default_rng(seed).uniform(0.5, 2, rows)
    yield race(
        "The same, with `sample_weight`",
        partial(ours.fit, X, y, sample_weight=weights),
        partial(peer.fit, X, y, sample_weight=weights),
        agree=lambda *models: np.array_equal(*(model.predict(X) for model in models)),
    )
    yield race(
        f"Tree prediction, {rows:,} rows", partial(ours.predict, X), partial(peer.predict, X)
    )
    work = f"CART fit, {rows:,} x 20, 2 classes, values with two decimals"
    yield duel(work, ours, peer, (X.round(2), y), 4)

    peer = make_pipeline(
        OneHotEncoder(sparse_output=False), DecisionTreeClassifier(criterion="entropy")
    )
    work = f"ID3 fit, {rows:,} x 10 text columns"
    yield duel(work, slm.ID3Classifier(), peer, words(rows, 10, seed), 5, mostly(0.99))


def gaps(rows: int, seed: int) -> Iterator[Result]:
    """There is no peer: scikit-learn sends a gap down one branch, which makes another tree."""
    for n in (rows // 20, rows // 2):
        X, y = numbers(n, 10, 2, seed)
        fit = partial(slm.CARTClassifier().fit, with_gaps(X, 0.3, seed), y)
        yield race(f"CART fit, {n:,} x 10, 30% gaps", fit)


def knn(rows: int, seed: int) -> Iterator[Result]:
    n, queries = rows // 2, rows // 20
    for columns, p in [(4, 2), (16, 2), (64, 2), (200, 2), (16, 1)]:
        X, y = numbers(n + queries, columns, 3, seed)
        ours, peer = slm.KNNClassifier(p=p), KNeighborsClassifier(p=p, n_jobs=-1)
        work = f"KNN, p = {p}, {n:,} x {columns}, {queries:,} queries"
        yield duel(work, ours, peer, (X[:n], y[:n], X[n:]), 2 if p == 2 else None, mostly(0.998))


def curves(rows: int, seed: int) -> Iterator[Result]:
    """Both sides get the same folds. Their scores differ a little, as they break ties apart."""

    def grid(model: Any, name: str, values: Any, **options: Any) -> np.ndarray:
        search = GridSearchCV(model, {name: list(values)}, refit=False, **options)
        return search.fit(X, y).cv_results_["mean_test_score"]

    def close(curve: Any, scores: np.ndarray, margin: float) -> bool:
        return np.allclose(curve["mean"], scores, atol=margin)

    X, y = datasets.load_digits(return_X_y=True)
    ks, cv = range(1, 51), StratifiedKFold(10, shuffle=True, random_state=seed)
    first = "`k_curve`, 50 values, 10 folds, digits"
    for work, scoring, target in [(first, None, 40), ("The same, by macro F1", "f1_macro", None)]:
        yield race(
            work,
            partial(slm.k_curve, slm.KNNClassifier(), X, y, ks, cv=cv, scoring=scoring),
            partial(grid, KNeighborsClassifier(), "n_neighbors", ks, cv=cv, scoring=scoring),
            target,
            partial(close, margin=0.002),
        )

    X, y = numbers(3000, 20, 2, seed)
    alphas = slm.CARTClassifier().fit(X, y).pruning_path()["alpha"]
    peer = DecisionTreeClassifier(random_state=0)
    cv = StratifiedKFold(5, shuffle=True, random_state=seed)
    first = f"`alpha_curve`, {len(alphas)} alphas, 5 folds, {len(X):,} x 20"
    for work, scoring, target in [(first, None, 100), ("The same, by F1", "f1", None)]:
        yield race(
            work,
            partial(slm.alpha_curve, slm.CARTClassifier(), X, y, cv=cv, scoring=scoring),
            partial(grid, peer, "ccp_alpha", alphas / len(X), cv=cv, scoring=scoring),
            target,
            partial(close, margin=0.02),
        )


def bayes(rows: int, seed: int) -> Iterator[Result]:
    X, y = numbers(rows, 20, 3, seed)
    ours, peer = slm.NaiveBayesClassifier(smoothing=0), GaussianNB(var_smoothing=0)
    yield duel(f"Naive Bayes, {rows:,} x 20 numbers", ours, peer, (X, y, X), 2)
    X, y = words(rows, 20, seed)
    ours = slm.NaiveBayesClassifier(priors=np.bincount(y) / rows)
    peer = make_pipeline(OrdinalEncoder(), CategoricalNB())
    yield duel(f"Naive Bayes, {rows:,} x 20 text columns", ours, peer, (X, y, X), 2)


def small(rows: int, seed: int) -> Iterator[Result]:
    """Fit and predict on classroom tables, given as DataFrames."""
    for name, ours, peer in [
        ("iris", slm.KNNClassifier(), KNeighborsClassifier()),
        ("iris", slm.CARTClassifier(), DecisionTreeClassifier(random_state=0)),
        ("breast_cancer", slm.CARTClassifier(), DecisionTreeClassifier(random_state=0)),
        ("diabetes", slm.CARTRegressor(), DecisionTreeRegressor(random_state=0)),
    ]:
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        work = f"`{type(ours).__name__}` on `{name}`"
        yield duel(work, ours, peer, (X, y, X), None, mostly(0.99))
