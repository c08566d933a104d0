"""What all models have in common: scikit-learn's contract, column kinds, and clear errors."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

import slm_helpers as slm

MODELS = [getattr(slm, name)() for name in slm.__all__ if name.endswith(("ifier", "Regressor"))]
TREES = [model for model in MODELS if hasattr(model, "rules")]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)
X = pd.DataFrame({"a": np.arange(8.0), "b": [0.0, 1] * 4})
Y = np.array([0] * 4 + [1] * 4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", TREES, ids=repr)
def test_trees_pass_check_estimator(model):
    check_estimator(model)


@each_model
@pytest.mark.parametrize(
    "rows, y, cause",
    [
        (X[:0], Y[:0], "no rows"),
        ([], [], "no rows"),
        (X[[]], Y, "0 feature"),
        (X["a"], Y, "Reshape"),
        ([[1, 2], [3]], [0, 1], "differ in length"),
        (X, Y[1:], "8 rows but y has 7"),
        (X.replace(3, np.inf), Y, "'a' holds infinity in row 3"),
        (X, [0, 1, None, 1] * 2, "2 gap.*row 2"),
        (X, ["p", "q", np.nan, "q"] * 2, "2 gap.*row 2"),
        ([[1.5], ["n/a"]], [0, 1], "'x0' looks like numbers, but holds the text 'n/a' in row 1"),
        (X[["a", "a"]], Y, "Several columns are called 'a'"),
        (X.assign(a=pd.Timestamp("2026-01-01")), Y, "'a' holds dates"),
    ],
)
def test_bad_training_data(model, rows, y, cause):
    model = clone(model)
    with pytest.raises(ValueError, match=cause):
        model.fit(rows, y)
    with pytest.raises(NotFittedError, match="fit"):
        model.predict(X)


@each_model
@pytest.mark.parametrize(
    "rows, cause",
    [
        (X[["b", "a"]], "another order"),
        (X[["a"]], r"lacks the columns \['b'\]"),
        (X.assign(y=Y), r"extra columns \['y'\]"),
        ([[1, 2, 3]], "3 features"),
        ([[1, "two"]], "'b' held numbers at fit, but now holds 'two'"),
        ([[-np.inf, 0]], "infinity"),
    ],
)
def test_bad_rows_at_prediction(model, rows, cause):
    with pytest.raises(ValueError, match=cause):
        clone(model).fit(X, Y).predict(rows)


@each_model
@pytest.mark.parametrize("value", [-1, "many", np.nan])
def test_each_parameter_is_checked(model, value):
    for name in model.get_params():
        with pytest.raises((ValueError, TypeError), match=name):
            clone(model).set_params(**{name: value}).fit(X, Y)


@each_model
def test_the_callers_data_is_neither_changed_nor_kept(model):
    rows, y = X.to_numpy(copy=True), Y * 1.0
    model = clone(model).fit(rows, y)
    expected = model.predict(rows)
    assert (rows == X.to_numpy()).all() and (y == Y).all()
    rows[:], y[:] = 0, 0
    assert (model.predict(X) == expected).all()


def test_column_kinds_are_the_same_in_every_container():
    rows = [[1, "p", True, 0.5], [2, None, False, None], [3, "q", True, 1.5]]
    nullable = pd.DataFrame(rows).convert_dtypes()
    for table in [rows, np.array(rows, dtype=object), pd.DataFrame(rows), nullable]:
        kinds = slm.CARTClassifier().fit(table, [0, 1, 1]).columns_.is_numeric
        assert list(kinds) == [True, False, False, True]


def test_coded_categories_stay_categories_at_prediction():
    codes = pd.DataFrame({"code": pd.Categorical([1, 2, 3])})
    model = slm.ID3Classifier().fit(codes, list("aba"))
    assert list(model.predict([[2], [3.0]])) == ["b", "a"]
    with pytest.raises(ValueError, match="like 1 at fit, but now holds '2'"):
        model.predict([["2"]])


def test_intervals_from_pd_cut_are_categories():
    bins = pd.DataFrame({"a": pd.cut(X["a"], [-1, 3, 9])})
    assert "a = (-1, 3]" in slm.ID3Classifier().fit(bins, Y).explain(bins.iloc[0])


def test_labels_held_as_objects_keep_their_type_and_must_not_mix():
    assert slm.CARTClassifier().fit(X, Y.astype(object)).classes_.dtype.kind == "i"
    with pytest.raises(ValueError, match="target y holds both numbers"):
        slm.CARTClassifier().fit(X, [1, "one"] * 4)


def test_a_classifier_refuses_measurements_and_ids():
    with pytest.raises(ValueError, match="Use a regressor"):
        slm.CARTClassifier().fit(X, X["a"] / 3)
    with pytest.raises(ValueError, match="2,000 different values"):
        slm.CARTClassifier().fit(np.ones((2000, 1)), np.arange(2000).astype(str))


def test_models_import_neither_matplotlib_nor_ipython():
    code = "import sys, slm_helpers; assert not {'matplotlib', 'IPython'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
