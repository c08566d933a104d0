"""Tables and targets that would give a wrong model in silence, and the remedies in errors."""

import io
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

import slm_helpers as slm

MODELS = [slm.KNNClassifier(), slm.NaiveBayesClassifier(), slm.CARTClassifier(), slm.KNNRegressor()]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)
IRIS = slm.load("iris")
X, Y = IRIS.iloc[:, :4], IRIS["species"].astype("category").cat.codes


def remedies(call, cause):
    """The pieces of code between backticks in the error that `call` raises."""
    with pytest.raises(ValueError, match=cause) as error:
        call()
    return re.findall("`(.+?)`", str(error.value))


def run(code, **names):
    names["pd"] = pd
    exec(code, names)
    return names


@each_model
def test_one_stray_mark_does_not_turn_measurements_into_categories(model):
    table = X.astype(object)
    table.iloc[7, 1], table.iloc[9, 3] = "?", "none"
    table = pd.read_csv(io.StringIO(table.to_csv(index=False)))
    as_numbers, as_categories = remedies(lambda: clone(model).fit(table, Y), r"'\?' in row 7")
    mended = run(as_numbers, X=table)["X"]
    assert mended.isna().sum().tolist() == [0, 1, 0, 1]
    assert slm.CARTClassifier().fit(mended, Y).columns_.is_numeric.all()
    coded = run(as_categories, X=table)["X"]
    assert slm.CARTClassifier().fit(coded, Y).columns_.is_numeric.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    "table",
    [
        np.array([[1.5, "a"], [2.5, "b"]]),
        [[1.5, "a"], ["n/a", "b"]],
        [[1, "a"], ["one", "b"]],
        pd.DataFrame([["1e-3", "a"], [" 2.5", "b"]], dtype="string"),
        [["3", "a"], ["-", "b"]],
        [[str(age), "a"] for age in range(20, 40)] + [["unknown", "b"]],
    ],
)
def test_numbers_held_as_text_are_refused_with_remedies_that_work(table):
    y, model = np.arange(len(table)) % 2, slm.NaiveBayesClassifier()
    as_numbers, as_categories = remedies(lambda: model.fit(table, y), "looks like numbers")
    for code, kinds in (as_numbers, [True, False]), (as_categories, [False, False]):
        mended = run(code, X=table)["X"]
        assert model.fit(mended, y).columns_.is_numeric.tolist() == kinds
        assert len(model.predict(mended)) == len(y)


@pytest.mark.parametrize(
    "column",
    [
        [str(code) for code in range(50)],
        ["2", "3", "4", "5more"],
        ["038.9", "250.1"],
        ["low", "high", "0.5"],
        [True, False, "unknown"],
        pd.Categorical(["1.5", "2.5", "?"]),
        pd.cut([1, 2, 3], 3).astype(object),
    ],
)
def test_codes_stay_categories(column):
    table, y = pd.DataFrame({"code": column}), np.arange(len(column)) % 2
    model = slm.ID3Classifier().fit(table, y)
    assert not model.columns_.is_numeric[0]
    assert model.score(table, y) == 1


@each_model
def test_rows_in_another_order_are_not_paired_by_position(model):
    shuffled = X.sample(frac=1, random_state=0)
    by_label, by_position = remedies(lambda: clone(model).fit(shuffled, Y), "another order")
    assert clone(model).fit(shuffled, eval(by_label, {"X": shuffled, "y": Y})).score(X, Y) > 0.9
    assert clone(model).fit(shuffled, eval(by_position, {"y": Y})).score(X, Y) < 0.5


@pytest.mark.parametrize(
    "call",
    [
        lambda rows: slm.information_gain(Y, rows["petal_width"]),
        lambda rows: slm.minkowski(X["petal_width"], rows["petal_width"]),
        lambda rows: slm.KNNClassifier().fit(X, Y).score(rows, Y),
        lambda rows: slm.KNNRegressor().fit(X, Y).score(rows, Y),
        lambda rows: slm.k_curve(slm.KNNClassifier(), rows, Y, [1]),
        lambda rows: slm.alpha_curve(slm.CARTClassifier(), rows, Y, alphas=[1]),
        lambda rows: slm.compare({"a": slm.KNNClassifier()}, X, Y, groups=rows["petal_width"]),
        lambda rows: slm.CARTClassifier().fit(pd.concat([rows, rows]), pd.concat([Y, Y])),
    ],
)
def test_whatever_pairs_rows_checks_their_labels(call):
    call(X)
    with pytest.raises(ValueError, match="same index labels in another order"):
        call(X[::-1])


def test_rows_with_other_labels_are_paired_by_position():
    assert slm.KNNClassifier().fit(X.set_axis(X.index + 5), Y).score(X, Y) > 0.9


@each_model
@pytest.mark.parametrize("labels", [pd.RangeIndex(4), [0, 1, 2, 3], [3, 1, 0, 2], list("abcd")])
def test_columns_in_another_order_or_in_excess(model, labels):
    table = X.set_axis(labels, axis=1)
    model = clone(model).fit(table, Y)
    for given in table.iloc[:, [1, 0, 3, 2]], table.iloc[:, ::-1], table.assign(extra=0):
        with pytest.raises(ValueError, match="another order|extra columns|5 features") as error:
            model.predict(given)
        for code in re.findall("`(.+?)`", str(error.value)):
            assert (model.predict(eval(code, {"X": given})) == model.predict(table)).all()
    assert (model.predict(table.to_numpy()) == model.predict(table)).all()


def test_numbered_columns_are_known_by_their_numbers():
    table = pd.DataFrame(X.to_numpy())
    model = slm.NaiveBayesClassifier().fit(table, Y)
    assert model.explain(table.iloc[0, ::-1]).equals(model.explain(table.iloc[0]))
    with pytest.raises(ValueError, match=r"lacks the columns \[3\]"):
        model.predict(table.set_axis([0, 1, 2, 4], axis=1))
    with pytest.raises(ValueError, match="another order"):
        model.fit(X.to_numpy(), Y).predict(table[[1, 0, 3, 2]])


@pytest.mark.parametrize("model", [slm.ID3Classifier(), slm.NaiveBayesClassifier()], ids=repr)
@pytest.mark.parametrize("labels", [None, [1, 2, 3], list("abc")])
def test_raw_numbers_are_not_taken_for_unseen_bins(model, labels):
    binned = X.apply(pd.cut, bins=3, labels=labels)
    model = clone(model).fit(binned, Y)
    assert model.score(binned, Y) > 0.9
    with pytest.raises(ValueError, match="Prepare new rows as the training rows were"):
        model.predict(X)


def test_other_bins_are_refused_but_a_bin_that_was_empty_is_unseen():
    binned = X.apply(pd.cut, bins=[0, 2, 4, 8])
    model = slm.NaiveBayesClassifier().fit(binned[:50], Y[:50])
    assert len(model.predict(binned)) == 150
    with pytest.raises(ValueError, match="same bins"):
        model.predict(X.apply(pd.cut, bins=3))


@each_model
@pytest.mark.parametrize("arrow", [False, True])
def test_decimals_are_numbers(model, arrow):
    decimals = X.map(lambda value: Decimal(str(value)))
    if arrow:
        decimals = decimals.astype(pd.ArrowDtype(pytest.importorskip("pyarrow").decimal128(5, 1)))
    fitted = clone(model).fit(decimals, Y)
    assert fitted.columns_.is_numeric.all()
    assert (fitted.predict(decimals) == clone(model).fit(X, Y).predict(X)).all()


def test_decimal_targets_are_measurements():
    y = X["petal_width"].map(lambda value: Decimal(str(value)))
    assert slm.KNNRegressor().fit(X, y).score(X, y) > 0.9
    with pytest.raises(ValueError, match="Use a regressor"):
        slm.KNNClassifier().fit(X, y)


@pytest.mark.parametrize("model", list(filter(is_classifier, MODELS)), ids=repr)
@pytest.mark.parametrize(
    "y",
    [pd.cut(X["petal_length"], 3), (Y == 0).astype(object), pd.to_datetime(Y, unit="D")],
    ids=["bins", "bools", "dates"],
)
def test_labels_of_any_type_can_be_scored(model, y):
    model = clone(model).fit(X, y)
    assert model.score(X, y) == np.mean(model.predict(X) == y.to_numpy()) > 0.9
    for scoring in None, "f1_macro":
        assert slm.compare({"a": model}, X, y, cv=3, scoring=scoring)["a"].mean() > 0.9


@pytest.mark.parametrize("y", [[1, "one"] * 75, X["petal_width"], [0.5, 1.5] * 75])
def test_the_remedy_for_odd_labels_works(y):
    model = slm.CARTClassifier()
    (code,) = remedies(lambda: model.fit(X, y), "really is a class")
    assert len(model.fit(X, eval(code, {"pd": pd, "y": y})).classes_) == len(set(y))


def test_the_remedies_for_shares_as_labels_work():
    for code in remedies(lambda: slm.entropy([0.25, 0.75]), "not shares"):
        assert slm.entropy(eval(code, {"pd": pd, "y": [0.25, 0.75]})) == 1


@each_model
@pytest.mark.parametrize("plain", [False, True])
def test_the_remedy_for_a_target_with_gaps_works(model, plain):
    rows, y = X[::-1], Y.mask(Y.index < 3)[::-1]
    rows, y = (rows.to_numpy().tolist(), y.tolist()) if plain else (rows, y)
    (code,) = remedies(lambda: clone(model).fit(rows, y), "3 gap")
    names = run(code, X=rows, y=y)
    assert clone(model).fit(names["X"], names["y"]).score(X, Y) > 0.9


def test_the_remedies_for_one_row_and_for_one_column_work():
    model = slm.KNNClassifier().fit(X, Y)
    for row in X.iloc[0], X.iloc[0].tolist(), X.to_numpy()[0]:
        one_row, one_column = remedies(lambda row=row: model.predict(row), "Reshape")
        assert model.predict(eval(one_row, {"X": row})).tolist() == [0]
    assert model.fit(eval(one_column, {"pd": pd, "X": X["petal_width"]}), Y).n_features_in_ == 1


def test_the_remedy_for_dates_works():
    column = pd.to_datetime(Y, unit="D")
    (code,) = remedies(lambda: slm.CARTClassifier().fit(column.to_frame(), Y), "dates")
    days = eval(code, {"column": column}).to_frame()
    assert slm.CARTClassifier().fit(days, Y).score(days, Y) == 1


@each_model
@pytest.mark.parametrize("scale", [1e-320, 1e-200, 1e-102, 1e101, -1e200, 2e307])
def test_a_column_past_the_limit_is_refused_with_a_factor_that_works(model, scale):
    table = X[["petal_length"]] * scale
    with pytest.raises(ValueError, match="'petal_length' .* the limit is 1e[-+]100") as error:
        clone(model).fit(table, Y)
    verb, factor = re.search(r"(\w+) the column by (1e\+?\d+)", str(error.value)).groups()
    table = table * float(factor) if verb == "Multiply" else table / float(factor)
    assert clone(model).fit(table, Y).score(table, Y) > 0.9


def test_the_limit_holds_for_targets_new_rows_and_the_kd_tree():
    for call in (
        lambda: slm.KNNRegressor().fit(X, Y * 1e200),
        lambda: slm.KNNRegressor().fit(X, Y * 1e-200),
        lambda: slm.NaiveBayesClassifier().fit(X, Y).predict(X * 1e200),
        lambda: slm.KDTree(X * 1e200),
        lambda: slm.KDTree(X).query([1e200] * 4),
    ):
        with pytest.raises(ValueError, match="the limit is"):
            call()


@each_model
def test_a_column_of_p_values_is_within_the_limit(model):
    p_values, y = np.r_[np.arange(1, 11) * 1e-300, np.arange(1, 11) / 10][:, None], [0] * 10
    model = clone(model).fit(p_values, y + [1] * 10)
    assert model.predict([[3e-300]]) == 0
    assert model.predict([[0.5]]) == 1
