import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference_files import cases, read_case
from scipy.special import softmax
from scipy.stats import norm
from sklearn import datasets
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from slm_helpers import NaiveBayesClassifier, compare, load

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

BOOK_X = pd.DataFrame(
    {"X1": pd.Categorical([1] * 5 + [2] * 5 + [3] * 5), "X2": [*"SMMSSSMMLLLMMLL"]}
)
BOOK_Y = [-1, -1, 1, 1, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1, -1]


def column(values):
    return [[value] for value in values]


def fit(x, y, smoothing=0, **options):
    X = x if np.ndim(x) == 2 else column(x)
    return NaiveBayesClassifier(smoothing, **options).fit(X, list(y))


def mixed_table(seed, n=60):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    X = pd.DataFrame(
        {
            "u": rng.integers(8, size=n) + 2.0 * y,
            "colour": np.array([*"pqrs"])[rng.integers(2, size=n) + y],
            "v": rng.integers(5, size=n) * y * 1.0,
        }
    )
    return X.mask(rng.random(X.shape) < 0.15), y


@parametrize_with_checks([NaiveBayesClassifier()])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("smoothing", "priors", "products"),
    [(0, [6 / 15, 9 / 15], [1 / 15, 1 / 45]), (1, [7 / 17, 10 / 17], [28 / 459, 5 / 153])],
)
def test_book_examples(smoothing, priors, products):
    model = fit(BOOK_X, BOOK_Y, smoothing)
    assert_allclose(model.priors_[[-1, 1]], priors)
    assert_allclose(np.exp(model.predict_joint_log_proba([[2, "S"]])), [products])
    assert model.predict([[2, "S"]]).tolist() == [-1]


@pytest.mark.parametrize("row", [[2, "S"], {"X1": 2, "X2": "S"}, BOOK_X.iloc[5], BOOK_X.iloc[[5]]])
def test_explain_shows_the_books_working(row):
    working = fit(BOOK_X, BOOK_Y).explain(row)
    assert list(working.index) == ["prior", "X1 = 2", "X2 = S", "product", "posterior"]
    assert_allclose(working[1], [9 / 15, 3 / 9, 1 / 9, 1 / 45, 1 / 4])
    assert_allclose(working[-1], [6 / 15, 2 / 6, 3 / 6, 1 / 15, 3 / 4])


def test_explain_shows_densities_and_says_what_it_skips():
    X = [["u", 5, 1, 0], ["u", 5, 2, 2], ["v", 5, 3, 4], ["v", 5, 4, 8]]
    working = fit(X, "aabb").explain(["w", 6, None, 2.5])
    skipped = ["x0: unseen, skipped", "x1: no spread, skipped", "x2: a gap, skipped"]
    assert (working.loc[skipped] == 1).all(axis=None)
    assert_allclose(working.loc["x3 = 2.5"], norm.pdf(2.5, [1, 6], [1, 2]))
    assert_allclose(working.iloc[:-2].prod(), working.loc["product"])


def test_explain_says_what_it_skips_in_chinese(switch_language):
    model = fit([["u", 5, 1], ["u", 5, 2], ["v", 5, 3], ["v", 5, 4]], "aabb")
    switch_language("zh")
    labels = list(model.explain(["w", 6, None]).index)
    skipped = ["x0：没见过的取值，跳过", "x1：取值不变，跳过", "x2：缺失，跳过"]
    assert labels == ["prior", *skipped, "product", "posterior"]


def test_explain_needs_memory_in_proportion_to_the_columns():
    X = np.random.default_rng(0).normal(size=(6, 20_000))
    model = fit(X, "aaabbb")
    tracemalloc.start()
    working = model.explain(X[0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert working.shape == (20_003, 2)
    assert peak < 20e6


def test_the_floor_looks_at_every_row():
    model = fit([0, 1] * 500 + [0.25, 9], "ab" * 501)
    assert model.variances_.loc["x0", "a"] == pytest.approx(0.25**2 / 12)


def test_fitted_tables():
    model = fit(BOOK_X, BOOK_Y, 1)
    assert_allclose(model.tables_["X2"].loc[["S", "M", "L"], 1], [2 / 12, 5 / 12, 5 / 12])
    model = fit([["u", 0], ["u", 2], ["v", 4], ["v", 8]], "aabb")
    assert model.means_.to_dict("index") == {"x1": {"a": 1, "b": 6}}
    assert model.variances_.to_dict("index") == {"x1": {"a": 1, "b": 4}}


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_equals_gaussian_nb(name, order):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    X, y = np.tile(X, (30, 1)).copy(order), np.tile(y, 30)  # Long enough for several blocks.
    ours, theirs = fit(X, y), GaussianNB(var_smoothing=0).fit(X, y)
    assert_allclose(ours.predict_joint_log_proba(X), theirs.predict_joint_log_proba(X), atol=1e-8)
    assert_allclose(ours.predict_log_proba(X), theirs.predict_log_proba(X), atol=1e-8)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("name", cases("naive_bayes_laplace1"))
def test_equals_e1071(name):
    X, y, expected = read_case("naive_bayes_laplace1", name)
    model = fit(X, y, 1, priors=y.value_counts(normalize=True))
    numbers = X.select_dtypes("number")
    if len(numbers.columns):  # e1071 divides a variance by n - 1, so widen our curves to match.
        n = numbers.groupby(y).count().to_numpy()
        model._curves.sd *= np.sqrt(n / (n - 1))
    assert_allclose(model.predict_proba(X[:20]), expected["posteriors"], atol=1e-9)
    assert_array_equal(model.predict(X), model.classes_[expected["predictions"]])


@pytest.mark.parametrize(
    ("x", "y", "query", "expected"),
    [
        (["red", "red", "blue"], "aab", "green", [2 / 3, 1 / 3]),
        (["red", "red", "blue"], "aab", None, [2 / 3, 1 / 3]),
        ([0, 0, 0, 1, 1], "aaabb", np.nan, [0.6, 0.4]),
        ([-1, 1] * 4, "aaaaaabb", 0, [0.75, 0.25]),
        ([1, 1, 1], "abb", 1, [1 / 3, 2 / 3]),
        ([0.1] * 10, "aaabbbbbbb", 1e100, [0.3, 0.7]),
        ([None] * 3, "abb", 4, [1 / 3, 2 / 3]),
        ([1, 3, None], "aab", 9, [2 / 3, 1 / 3]),
        (["u", "u", "v", None], "aaab", "u", [0.8, 0.2]),
        ([1, 2], "aa", 1e100, [1]),
    ],
)
def test_small_cases_without_smoothing(x, y, query, expected):
    assert_allclose(fit(x, y).predict_proba([[query]]), [expected])


def test_a_text_column_with_no_value_is_skipped():
    X = pd.DataFrame({"notes": pd.Series([None] * 3, dtype="str")})
    assert_allclose(fit(X, "abb").predict_proba([["late"]]), [[1 / 3, 2 / 3]])


@pytest.mark.parametrize(("u", "v"), ["uv", "vu", ("0", "99"), ("NA", "None"), (True, False)])
def test_smoothing_does_not_depend_on_spelling(u, v):
    assert_allclose(fit([u, u, v], "aab", 1).predict_proba([[u]])[0, 0], 27 / 35)


@pytest.mark.parametrize("s", [1e-100, 1, 1e6, 1e100])
def test_columns_of_unlike_scales(s):
    model = fit([[0, -s], [2, s]] * 2 + [[10, -s], [12, s]], "aaaabb")
    assert_allclose(model.predict_log_proba([[11, 0]])[0, 0], np.log(2) - 50)


@pytest.mark.parametrize(
    "x",
    [
        [20240103, 20240104],
        [1e-8, 3e-8],
        [0.3, 0.1 + 0.2],
        [1e99, 1.6e99],
        [-1e100, 1e100],
        [1e-100, 3e-100],
    ],
)
def test_classes_of_one_row_with_close_or_huge_values(x):
    # One step is sqrt(12) deviations, so the other class is exp(-12 / 2) times as likely.
    assert_allclose(fit(x, "ab").predict_proba(column(x)), softmax(6 * np.eye(2), axis=1))


def test_no_variance_is_below_that_of_rounding_to_the_columns_step():
    model = fit([[0, 7], [0, 7], [0.5, 7], [4.5, 7]], "aabb")
    assert_allclose(model.variances_, [[0.5**2 / 12, 4], [np.nan, np.nan]])


def test_one_hot_columns_and_pixels():
    penguins = load("penguins").dropna()
    one_hot = pd.get_dummies(penguins.drop(columns="species"), dtype=int)
    models = {"bayes": NaiveBayesClassifier()}
    assert compare(models, one_hot, penguins["species"], cv=5)["bayes"].mean() > 0.96
    assert compare(models, *datasets.load_digits(return_X_y=True), cv=5)["bayes"].mean() > 0.89


@pytest.mark.parametrize("outlier", [1e9, 1e100])
def test_an_outlier_in_one_class_does_not_blur_the_others(outlier):
    x = [0, 0, 2, 3, 5, 6, 20, outlier]
    assert "".join(fit(x, "aabbccdd").predict(column([0, 2.5, 5.5, outlier]))) == "abcd"


@pytest.mark.parametrize("far", [1e3, 1e9, 1e20, 1e100])
def test_far_queries(far):
    queries = column([-far, far])
    assert "".join(fit([0, 2, 10, 12], "aabb").predict(queries)) == "ab"  # The nearer curve.
    assert "".join(fit([0, 0.2, 10, 14], "aabb").predict(queries)) == "bb"  # The wider curve.
    alike = fit([[0, -1], [2, 1], [2, -1], [4, 1], [2, 0], [2, 0.1]], "aabbcc")
    assert_allclose(alike.predict_proba([[1, far]]), [softmax([0, -2, -np.inf])])


def test_far_queries_agree_with_exact_arithmetic():
    rng = np.random.default_rng(0)
    model = fit(rng.normal(size=(40, 3)), [0, 1, 2, 3] * 10)
    exact = np.vectorize(Fraction)
    means, variances = exact(model.means_), exact(model.variances_)
    for row in rng.normal(size=(50, 3)) * 10.0 ** rng.integers(4, 90, size=(50, 1)):
        squares = ((exact(row)[:, None] - means) ** 2 / variances).sum(axis=0)
        assert model.predict([row])[0] == squares.argmin()


@pytest.mark.parametrize("y", ["aabb", "bbaa"])
@pytest.mark.parametrize(
    ("X", "query"),
    [
        (column([0.1, 0.3, 0.5, 0.7]), [0.4]),
        (column([0.1, 0.1, 0.3, 0.3]), [0.2]),
        ([[0.1, 7], [0.1, 7], [0.3, 10], [0.3, 10]], [0.1, 10]),
        ([[*"uuv"], [*"uvv"], [*"vuu"], [*"vvu"]], [*"uuu"]),
    ],
)
def test_a_tie_goes_to_the_first_class(X, query, y):
    model = fit(X, y, 0.3)
    first, second = model.predict_proba([query])[0]
    assert first == second
    assert model.predict([query])[0] == "a"


def test_an_impossible_row_is_named():
    model = fit([[*"uu"], [*"vv"]], "ab")
    for method in model.predict, model.predict_proba:
        with pytest.raises(ValueError, match="Row 1 .*smoothing=1"):
            method([[*"uu"], [*"uv"]])
    assert np.isneginf(model.predict_joint_log_proba([[*"uv"]])).all()


def test_thousands_of_columns_do_not_underflow():
    model = fit([["u"] * 3000, ["v"] * 3000], "ab", 1)
    assert_allclose(model.predict_proba([["u"] * 1501 + ["v"] * 1499]), [[0.8, 0.2]])


def test_a_hundred_thousand_distinct_strings():
    X, y = pd.DataFrame({"id": [f"r{i}" for i in range(100_000)]}), np.arange(100_000)
    assert_array_equal(fit(X, y % 2, 1).predict(X), y % 2)
    with pytest.raises(ValueError, match="'id' has 100,000 categories.*drop it"):
        fit(X, y % 1000)


@pytest.mark.parametrize(
    "priors", [[0.1, 0.9], {"b": 0.9, "a": 0.1}, pd.Series({"b": 0.9, "a": 0.1})]
)
def test_given_priors_are_not_smoothed(priors):
    assert_allclose(fit([1, 1, 1], "aab", 1, priors=priors).predict_proba([[1]]), [[0.1, 0.9]])


def test_a_class_with_prior_zero_never_wins():
    assert "".join(fit([0, 1], "ab", priors=[0, 1]).predict([[0], [-1e100]])) == "bb"


@pytest.mark.parametrize(
    "priors",
    [
        [1],
        [0.5, 0.6],
        [-1, 2],
        [np.nan, 1],
        [None, 1],
        "equal",
        0.5,
        {"a": 1},
        {"a": 0.5, "c": 0.5},
    ],
)
def test_bad_priors(priors):
    with pytest.raises(ValueError, match=r"priors must .*\['a', 'b'\]"):
        fit([0, 1], "ab", priors=priors)


@pytest.mark.parametrize("smoothing", [-1, np.nan, np.inf, "1", None])
def test_bad_smoothing(smoothing):
    with pytest.raises(ValueError, match="smoothing must be a number"):
        fit([0, 1], "ab", smoothing)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([], [], "no rows"),
        ([[0], [1]], ["a"], "2 rows but y has 1"),
        ([[0], [np.inf]], ["a", "b"], "infinity in row 1"),
        ([[0], [1]], ["a", None], "gap"),
    ],
)
def test_bad_training_data(X, y, message):
    with pytest.raises(ValueError, match=message):
        NaiveBayesClassifier().fit(X, y)


def test_bad_calls():
    model = NaiveBayesClassifier()
    for call in (
        lambda: model.predict(BOOK_X),
        lambda: model.explain([2, "S"]),
        lambda: model.means_,
    ):
        with pytest.raises(NotFittedError, match="Call model.fit"):
            call()
    model.fit(BOOK_X, BOOK_Y)
    with pytest.raises(ValueError, match="another order"):
        model.predict(BOOK_X[["X2", "X1"]])
    with pytest.raises(ValueError, match="lacks the columns"):
        model.predict(BOOK_X[["X2"]])
    with pytest.raises(ValueError, match="one row, not 15"):
        model.explain(BOOK_X)


@pytest.mark.parametrize("shape", [(6, 1), (6, 3)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_callers_data_is_unchanged(shape, order):
    X = np.random.default_rng(0).normal(size=shape).copy(order)
    X[0, 0] = np.nan
    before = X.copy()
    fit(X, "aaabbb").predict(X)
    assert_array_equal(X, before)


@pytest.mark.parametrize("seed", range(10))
def test_names_order_shifts_and_scales_change_nothing(seed):
    X, y = mixed_table(seed)
    model = fit(X, y, 1)
    expected = model.predict_proba(X)
    assert_array_equal(model.predict(X), expected.argmax(axis=1))
    for changed in [
        X.set_axis(["年龄", "$", "a"], axis=1),
        X[["v", "u", "colour"]],
        X.assign(u=X.u + 1e15, v=X.v - 1.7e9),
        X.assign(u=X.u * 1e-100, v=X.v * -1e99),
        X.assign(u=(X.u - 5.5) * 1e99),
    ]:
        other = fit(changed, y, 1)
        assert_allclose(other.predict_proba(changed), expected, atol=1e-9)
        assert_array_equal(other.predict(changed), model.predict(X))


def test_grid_search_and_pickle():
    X, y = mixed_table(0)
    search = GridSearchCV(NaiveBayesClassifier(), {"smoothing": [1, 1e6]}, cv=3).fit(
        X[["colour"]], y
    )
    assert search.best_params_ == {"smoothing": 1}
    model = fit(X, y, 1)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))
