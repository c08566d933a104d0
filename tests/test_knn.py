"""The KNN estimators: hard cases, every search path against brute force, and bad input."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import LeaveOneOut
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from slm_helpers import KNNClassifier, KNNRegressor, k_curve, load
from slm_helpers.distances import minkowski
from slm_helpers.engine import screens

AWKWARD = {
    "normal": lambda x: x,
    "grid": lambda x: x.round(),
    "tenths": lambda x: x.round() / 10,
    "mostly zeros": lambda x: x * (x > 2),
    "few distinct rows": lambda x: x[np.arange(len(x)) % 7],
    "offset": lambda x: (3 * x).round() + 1.7e15,
    "tiny": lambda x: x * 1e-99,
    "p-values": lambda x: 10.0 ** -(x**2 * 100).clip(0, 320),
    "huge": lambda x: x * 1e96 + np.sign(x[:, :1]) * 9e99,
    "outliers": lambda x: np.where(np.arange(len(x))[:, None] % 400 == 0, 1e100, x),
    "far queries": lambda x: np.where(np.arange(len(x))[:, None] > 610, 1e99 * x, x * 1e-99),
    "far clusters": lambda x: x + 1e7 * np.sign(x[:, :1]),
    "unlike columns": lambda x: x * np.logspace(-30, 30, x.shape[1]),
    "unlike rows": lambda x: x * 10.0 ** (np.arange(len(x))[:, None] % 5 * 20 - 40),
    "near ties": lambda x: np.sign(x) + x * 1e-7,
}


def column(*values):
    return np.array(values)[:, None]


def awkward(kind, n_columns):
    table = AWKWARD[kind](np.random.default_rng(n_columns).normal(size=(620, n_columns)))
    return table[:600], np.vstack([table[600:], table[:5]])


@parametrize_with_checks([KNNClassifier(), KNNRegressor(), KNNClassifier(3, 1, "distance")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_majority_wins_and_not_the_largest_label():
    assert KNNClassifier(3).fit(column(0, 1, 2), [0, 0, 1]).predict([[2]]) == [0]


@pytest.mark.parametrize(
    ("X", "p", "query", "distance"),
    [
        (np.uint8([[9], [5]]), 2, np.uint8([3]), 2),
        ([[1700000000], [1700000003]], 2, [1700000002], 1),
        ([[100, 0], [50, 50]], 200, [0, 0], 50.173587),
        ([[1, 1], [3, 0]], 0.5, [0, 0], 3),
        ([[1e99], [1.6e99]], 2, [1.5e99], 1e98),
        ([[1e-300], [4e-300], [1]], 2, [3e-300], 1e-300),
    ],
)
def test_hard_cases_whose_second_row_is_nearest(X, p, query, distance):
    model = KNNClassifier(1, p).fit(X, list("abc")[: len(X)])
    assert model.predict([query]) == ["b"]
    np.testing.assert_allclose(model.kneighbors([query])[0], distance, rtol=1e-7)


def test_exact_matches_vote_alone():
    model = KNNClassifier(4, weights="distance").fit(column(0, 0, 0, 0.001), list("abba"))
    assert model.predict_proba([[0]]).tolist() == [[1 / 3, 2 / 3]]


@pytest.mark.parametrize("labels", ["abb", "baa"])
@pytest.mark.parametrize("scale", [1, 0.1, 0.7, 1e-99, 1e98])
@pytest.mark.parametrize("x", [(2, 3, 6), (6, 10, 15), (4, 5, 20)])
def test_votes_tied_up_to_rounding_go_to_the_first_class(labels, scale, x):
    model = KNNClassifier(3, weights="distance").fit(column(*x) * scale, list(labels))
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]
    assert model.predict([[0]]) == ["a"]


@pytest.mark.parametrize("n_columns", [2, 20])
@pytest.mark.parametrize("kind", ["normal", "few distinct rows", "grid", "outliers"])
def test_memory_stays_far_below_a_distance_matrix(kind, n_columns):
    X = AWKWARD[kind](np.random.default_rng(0).normal(size=(12_000, n_columns)))
    tracemalloc.start()
    rows = KNNRegressor(3).fit(X, X[:, 0]).kneighbors(X, return_distance=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 8
    for i in range(0, len(X), 1999):
        expected = levelled(minkowski(X, X[i])).argsort(kind="stable")
        np.testing.assert_array_equal(rows[i], expected[:3])


def levelled(distances):
    """Each distance, or the smallest one that it equals to nine digits."""
    level, result = -1, distances.copy()
    for row in distances.argsort():
        level = level if distances[row] <= level * (1 + 1e-9) else distances[row]
        result[row] = level
    return result


def shared_votes(distances, k):
    kth = np.sort(distances)[:, [k - 1]]
    nearer, tied = distances < kth, distances == kth
    return nearer + tied * (k - nearer.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)


@pytest.mark.parametrize("p", [0.5, 1, 2, 3, 10, 200, np.inf])
@pytest.mark.parametrize("n_columns", [2, 20])
@pytest.mark.parametrize("kind", AWKWARD)
def test_every_search_path_equals_brute_force(kind, n_columns, p):
    X, queries = awkward(kind, n_columns)
    y = np.random.default_rng(0).random(len(X))
    expected = np.array([levelled(minkowski(X, query, p)) for query in queries])
    order = expected.argsort(kind="stable")
    for k in 1, 5, 200:
        model = KNNRegressor(k, p).fit(X, y)
        distances, rows = model.kneighbors(queries)
        np.testing.assert_array_equal(rows, order[:, :k])
        np.testing.assert_allclose(distances, np.take_along_axis(expected, rows, 1), rtol=1e-14)
        np.testing.assert_allclose(model.predict(queries), shared_votes(expected, k) @ y / k)


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(
    ("screen", "p"),
    [(screens.TreeScreen, p) for p in (0.5, 1, 2, 3, 4, np.inf)]
    + [(screens.ScanScreen, p) for p in (1, 3, np.inf)]
    + [(screens.ProductScreen, 2)],
)
def test_no_screen_leaves_out_a_neighbour(kind, screen, p):
    X, queries = awkward(kind, 6)
    distances = minkowski(queries[:, None], X, p)
    missing = distances <= np.sort(distances)[:, [4]] * (1 + 1e-9)
    for found in screen(X, p).candidates(queries, 5):
        missing[found.queries[found.owners], found.rows] = False
    assert not missing.any()


@pytest.mark.parametrize("n_columns", [2, 20])
def test_many_tiny_steps_add_up_to_a_real_one(n_columns):
    X = np.outer(1 + 6e-10 * np.arange(100), np.ones(n_columns))
    model = KNNRegressor(3).fit(X, np.arange(100))
    assert model.predict(np.zeros((1, n_columns))) == pytest.approx((0 + 1 + 2.5) / 3)


@pytest.mark.parametrize("kind", ["tenths", "mostly zeros", "few distinct rows"])
@pytest.mark.parametrize("n_columns", [3, 12])
def test_a_shared_vote_is_weighted_by_distance(kind, n_columns):
    X, queries = awkward(kind, n_columns)
    y = np.random.default_rng(0).integers(4, size=len(X))
    distances = np.array([levelled(minkowski(X, query)) for query in queries])
    votes = shared_votes(distances, 7) / np.maximum(distances, 1e-100) @ np.eye(4)[y]
    shares = KNNClassifier(7, weights="distance").fit(X, y).predict_proba(queries)
    np.testing.assert_allclose(shares, votes / votes.sum(axis=1, keepdims=True), atol=1e-12)


@pytest.mark.parametrize(
    ("x", "y", "k", "query", "shares"),
    [((0.1, 0.3), "ab", 1, 0.2, [0.5, 0.5]), ((0, 1, 1, 1), "abba", 2, 0, [2 / 3, 1 / 3])],
)
def test_tied_neighbours_share_the_vote(x, y, k, query, shares):
    model = KNNClassifier(k).fit(column(*x), list(y))
    np.testing.assert_allclose(model.predict_proba([[query]]), [shares])
    assert model.kneighbors([[query]])[1].tolist() == [list(range(k))]


def test_the_order_of_the_rows_decides_nothing():
    table = load("titanic")
    X, y = pd.get_dummies(table.iloc[:, :-1]), table.iloc[:, -1]
    shares = KNNClassifier().fit(X, y).predict_proba(X)
    for rows in y.sort_values().index, y.sort_values(ascending=False).index:
        model = KNNClassifier().fit(X.loc[rows], y[rows])
        np.testing.assert_allclose(model.predict_proba(X), shares)
        curve = k_curve(model, X.loc[rows], y[rows], [5])
        assert curve["mean"][5] == pytest.approx(0.78, abs=0.015)


@pytest.mark.parametrize("unit", [1, 10, 1 / 2.54])
def test_the_unit_decides_nothing(unit):
    iris = load("iris")
    curve = k_curve(KNNClassifier(), iris.iloc[:, :2] * unit, iris["species"], [5], LeaveOneOut())
    assert curve["mean"][5] == pytest.approx(115 / 150)


def test_thousands_of_distinct_rows_can_tie_in_little_memory():
    X = np.eye(60)[np.indices((60, 60)).reshape(2, -1).T].reshape(3600, 120)
    model = KNNRegressor().fit(X, np.arange(3600))
    tracemalloc.start()
    predicted = model.predict(np.zeros((150, 120)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(predicted, 1799.5)
    assert peak < 100e6


def test_duplicates():
    model = KNNClassifier(3).fit(np.ones((3000, 2)), np.arange(3000) % 2)
    assert model.kneighbors([[1, 1]], return_distance=False).tolist() == [[0, 1, 2]]
    assert model.kneighbors()[1][[0, 2, 2999]].tolist() == [[1, 2, 3], [0, 1, 3], [0, 1, 2]]


@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("n_columns", [3, 18])
def test_equals_scikit_learn_without_ties(p, weights, n_columns):
    rng = np.random.default_rng(1)
    (X, queries), y = rng.normal(size=(2, 300, n_columns)), rng.integers(4, size=300)
    ours = KNNClassifier(6, p, weights).fit(X, y)
    theirs = KNeighborsClassifier(6, p=p, weights=weights).fit(X, y)
    np.testing.assert_array_equal(ours.predict(queries), theirs.predict(queries))
    np.testing.assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
    np.testing.assert_allclose(ours.kneighbors(), theirs.kneighbors())
    np.testing.assert_allclose(
        KNNRegressor(6, p, weights).fit(X, y).predict(queries),
        KNeighborsRegressor(6, p=p, weights=weights).fit(X, y).predict(queries),
    )


@pytest.mark.parametrize("model", [KNNClassifier, KNNRegressor])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_each_k_equals_refitting(model, weights):
    X, queries = awkward("grid", 4)
    y, ks = np.random.default_rng(2).integers(3, size=len(X)), [7, 1, 2, 30, 7, 600]
    np.testing.assert_allclose(
        model(weights=weights).fit(X, y).predict_each_k(queries, ks),
        [model(k, weights=weights).fit(X, y).predict(queries) for k in ks],
    )


def test_blocks_of_queries_are_joined_in_order(monkeypatch):
    X, queries = awkward("normal", 4)
    model = KNNClassifier().fit(X, np.arange(len(X)) % 3)
    shares, labels = model.predict_proba(queries), model.predict_each_k(queries, [1, 5])
    monkeypatch.setattr("slm_helpers.engine.neighbours.BLOCK", 50)
    np.testing.assert_array_equal(model.predict_proba(queries), shares)
    np.testing.assert_array_equal(model.predict_each_k(queries, [1, 5]), labels)


@pytest.mark.parametrize("n_columns", [2, 20])
def test_the_model_owns_its_data_and_pickles(n_columns):
    X, queries = awkward("normal", n_columns)
    given, y = X.copy(), X[:, 0].copy()
    model = KNNRegressor().fit(given, y)
    expected = model.predict(queries)
    np.testing.assert_array_equal(given, X)
    given[:], y[:] = 0, 0
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(queries), expected)


def test_parameters_set_after_fit_take_effect():
    model = KNNClassifier(1, p=1).fit([[5, 1], [4, 4]], ["a", "b"])
    assert model.predict([[1, 1]]) == ["a"]
    assert model.set_params(p=3).predict([[1, 1]]) == ["b"]


def test_true_and_false_count_as_one_and_zero():
    X = pd.DataFrame({"size": [0.0, 0.0], "red": [True, False], "sold": [True, True]})
    model = KNNClassifier(2, p=1).fit(X, ["a", "b"])
    for query in X.assign(sold=False)[:1], [[0, 1, 0]], [[0, np.True_, np.False_]]:
        assert model.kneighbors(query)[0].tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="'red' held True and False"):
        model.predict([[0, 7, 0]])


@pytest.mark.parametrize(
    "values",
    [list("uvuvuv"), pd.Categorical([1, 2] * 3), [1, 2, None] * 2, ["u", None, "v"] * 2],
)
def test_text_and_gaps_are_refused_with_a_pipeline_that_works(values):
    X, y = pd.DataFrame({"size": range(6), "odd": values, "flag": True}), list("aaaaab")
    with pytest.raises(ValueError, match="Column 'odd'") as error:
        KNNClassifier().fit(X, y)
    names = {"KNNClassifier": KNNClassifier}
    exec(str(error.value).split("\n\n", 1)[1], names)
    assert names["model"].fit(X, y).predict(X).tolist() == ["a"] * 6


TABLE = pd.DataFrame({"u": range(6), "v": range(6)})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.fit(TABLE[:0], []), "no rows"),
        (lambda model: model.fit(TABLE, [0, 1]), "6 rows but y has 2"),
        (lambda model: model.fit(TABLE.assign(v=np.inf), TABLE.u), "'v' holds infinity"),
        (lambda model: model.fit(TABLE, [0, 1, None] * 2), "target y has 2 gap"),
        (lambda model: model.fit(TABLE[:4], [0] * 4), "n_samples=4"),
        (lambda model: model.kneighbors(n_neighbors=6), "n_samples=5"),
        (lambda model: model.predict_each_k(TABLE, [1, 7]), "n_samples=6"),
        (lambda model: model.predict_each_k(TABLE, []), "ks must list"),
        (lambda model: model.set_params(n_neighbors=2.5).fit(TABLE, TABLE.u), "whole number"),
        (lambda model: model.set_params(p=0).fit(TABLE, TABLE.u), "p must be"),
        (lambda model: model.set_params(weights="near").fit(TABLE, TABLE.u), "'distance'"),
        (lambda model: model.predict(TABLE[["u"]]), "lacks the columns"),
        (lambda model: model.predict(TABLE[["v", "u"]]), "another order"),
        (lambda model: model.predict([[1, None]]), "'v' has a gap"),
        (lambda model: model.predict([[1, "a"]]), "'v' held numbers"),
        (lambda model: model.set_params(p=1e-4).predict([[7, 8]]), "Raise p"),
    ],
)
@pytest.mark.parametrize("model", [KNNClassifier, KNNRegressor])
def test_bad_input(model, call, message):
    fitted = model().fit(TABLE, TABLE.u)
    with pytest.raises(ValueError, match=message):
        call(fitted)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "kneighbors"])
def test_a_failed_fit_leaves_the_model_unfitted(method):
    model = KNNClassifier().fit(TABLE, TABLE.u)
    with pytest.raises(ValueError):
        model.fit(TABLE.assign(v="text"), TABLE.u)
    with pytest.raises(NotFittedError, match="Call model.fit"):
        getattr(model, method)(TABLE)
