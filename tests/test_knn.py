"""The KNN estimators: hard cases, every search path against brute force, and bad input."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from slm_helpers import KNNClassifier, KNNRegressor
from slm_helpers.distances import minkowski
from slm_helpers.engine import screens

AWKWARD = {
    "normal": lambda x: x,
    "grid": lambda x: x.round(),
    "tenths": lambda x: x.round() / 10,
    "mostly zeros": lambda x: x * (x > 2),
    "few distinct rows": lambda x: x[np.arange(len(x)) % 7],
    "offset": lambda x: (3 * x).round() + 1.7e15,
    "tiny": lambda x: x * 1e-200,
    "subnormal": lambda x: (3 * x).round() * 5e-324,
    "huge": lambda x: x * 1e304 + np.sign(x[:, :1]) * 1.7e308,
    "outliers": lambda x: np.where(np.arange(len(x))[:, None] % 400 == 0, 1e300, x),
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
        ([[1e308], [1.6e308]], 2, [1.5e308], 1e307),
        ([[1e-200], [4e-200]], 2, [3e-200], 1e-200),
    ],
)
def test_hard_cases_whose_second_row_is_nearest(X, p, query, distance):
    model = KNNClassifier(1, p).fit(X, ["a", "b"])
    assert model.predict([query]) == ["b"]
    np.testing.assert_allclose(model.kneighbors([query])[0], distance, rtol=1e-7)


def test_exact_matches_vote_alone():
    model = KNNClassifier(4, weights="distance").fit(column(0, 0, 0, 0.001), list("abba"))
    assert model.predict_proba([[0]]).tolist() == [[1 / 3, 2 / 3]]


def test_equal_distances_go_to_the_earlier_row():
    for X in [[3, 4], [5, 0]], [[5, 0], [3, 4]]:
        assert KNNClassifier(1).fit(X, ["b", "a"]).predict([[0, 0]]) == ["b"]


@pytest.mark.parametrize("labels", ["abb", "baa"])
@pytest.mark.parametrize("scale", [1, 0.1, 0.7, 1e-310, 1e300])
@pytest.mark.parametrize("x", [(2, 3, 6), (6, 10, 15), (4, 5, 20)])
def test_votes_tied_up_to_rounding_go_to_the_first_class(labels, scale, x):
    model = KNNClassifier(3, weights="distance").fit(column(*x) * scale, list(labels))
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]
    assert model.predict([[0]]) == ["a"]


def test_huge_targets_have_a_mean():
    model = KNNRegressor(2).fit(column(0, 1), [1e308, 1.6e308])
    assert model.predict([[0]]) == pytest.approx([1.3e308])


@pytest.mark.parametrize("p", [0.5, 1, 2, 3, 10, 200, np.inf])
@pytest.mark.parametrize("n_columns", [2, 20])
@pytest.mark.parametrize("kind", AWKWARD)
def test_every_search_path_equals_brute_force(kind, n_columns, p):
    X, queries = awkward(kind, n_columns)
    expected = minkowski(queries[:, None], X, p)
    order = expected.argsort(kind="stable")
    model = KNNRegressor(p=p).fit(X, np.zeros(len(X)))
    for k in 1, 5, 40, 200:
        distances, rows = model.kneighbors(queries, k)
        np.testing.assert_array_equal(rows, order[:, :k])
        np.testing.assert_array_equal(distances, np.take_along_axis(expected, rows, 1))


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(
    ("screen", "p", "dtype"),
    [(screens.TreeScreen, p, np.float64) for p in (1, 2, 3, np.inf)]
    + [(screens.ScanScreen, p, np.float32) for p in (1, 3, np.inf)]
    + [(screens.ProductScreen, 2, dtype) for dtype in (np.float32, np.float64)],
)
def test_no_row_left_out_by_a_screen_is_below_its_floor(kind, screen, p, dtype):
    X, queries = awkward(kind, 8)
    rows, floor = screen(X, p, dtype).propose(queries, 6)
    distances = minkowski(queries[:, None], X, p)
    np.put_along_axis(distances, rows, np.inf, 1)
    assert (distances.min(axis=1) >= floor).all()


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
        np.testing.assert_array_equal(rows[i], minkowski(X, X[i]).argsort(kind="stable")[:3])


@pytest.mark.parametrize(("n_hidden", "screen"), [(2, "TreeScreen"), (12, "ProductScreen")])
def test_a_tree_is_used_only_where_the_rows_lie_in_few_dimensions(n_hidden, screen):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(3200, n_hidden)) @ rng.normal(size=(n_hidden, 12))
    X, queries = X[:3000], X[3000:]
    model = KNNRegressor().fit(X, X[:, 0])
    expected = minkowski(queries[:, None], X).argsort(kind="stable")[:, :5]
    np.testing.assert_array_equal(model.kneighbors(queries)[1], expected)
    assert {type(used).__name__ for used in model.search_.screens.values()} == {screen}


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
    np.testing.assert_array_equal(
        model(weights=weights).fit(X, y).predict_each_k(queries, ks),
        [model(k, weights=weights).fit(X, y).predict(queries) for k in ks],
    )


def test_blocks_of_queries_are_joined_in_order(monkeypatch):
    X, queries = awkward("normal", 4)
    model = KNNClassifier().fit(X, np.arange(len(X)) % 3)
    shares, labels = model.predict_proba(queries), model.predict_each_k(queries, [1, 5])
    monkeypatch.setattr("slm_helpers.knn.MAX_NEIGHBOURS_HELD", 35)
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
        (lambda model: model.predict_each_k(TABLE, []), "ks is empty"),
        (lambda model: model.set_params(n_neighbors=2.5).fit(TABLE, TABLE.u), "whole number"),
        (lambda model: model.set_params(p=0).fit(TABLE, TABLE.u), "p must be"),
        (lambda model: model.set_params(weights="near").fit(TABLE, TABLE.u), "'distance'"),
        (lambda model: model.predict(TABLE[["u"]]), "lacks the columns"),
        (lambda model: model.predict(TABLE[["v", "u"]]), "another order"),
        (lambda model: model.predict([[1, None]]), "'v' has a gap"),
        (lambda model: model.predict([[1, "a"]]), "'v' held numbers"),
        (lambda model: model.predict([[1.7e308, 1.7e308]]), "largest float"),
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
