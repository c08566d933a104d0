"""The table of each feature's best split at a node."""

import numpy as np
import pytest
from pytest import approx
from tree_tables import EAGER, LOANS, random_table

from slm_helpers import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    ID3Classifier,
    gain_ratio,
    information_gain,
    load,
)


def test_the_books_gains_and_gini_indices_on_the_loan_table():
    id3 = ID3Classifier().fit(*LOANS)
    assert list(id3.candidates(*LOANS)["gain"]) == approx([0.083, 0.324, 0.420, 0.363], abs=1e-3)
    below = id3.candidates(*LOANS, node=1)
    assert list(below["score"]) == approx([0.251, 0.918, np.nan, 0.474], abs=1e-3, nan_ok=True)
    assert list(below["split"]) == [
        "middle | old | young",
        "no | yes",
        "",
        "excellent | fair | good",
    ]
    assert list(below["best"]) == [False, True, False, False]
    cart = CARTClassifier().fit(*LOANS).candidates(*LOANS)
    assert list(cart["impurity_after"]) == approx([0.44, 0.32, 0.27, 0.32], abs=5e-3)
    assert cart.loc["credit", "split"] == "excellent, good | fair"


def test_the_squared_error_of_table_5_2():
    X, y = load("table_5_2")[["x"]], load("table_5_2")["y"]
    row = CARTRegressor().fit(X, y).candidates(X, y).loc["x"]
    assert (row["split"], row["impurity_after"] * 10) == ("≤ 5.5", approx(3.3587, abs=1e-4))


def test_gaps_count_as_in_the_functions_of_information():
    X, y = random_table(0, 100)
    table = ID3Classifier("gain_ratio").fit(X, y).candidates(X, y)
    assert table.loc["letter", "gain"] == approx(information_gain(y, X["letter"]))
    assert table.loc["letter", "score"] == approx(gain_ratio(y, X["letter"]))
    known = X["many"].notna()
    row = CARTRegressor().fit(X, y).candidates(X, y).loc["many"]
    assert row["impurity_before"] == approx(y[known].var())
    assert row["score"] == approx((row["impurity_before"] - row["impurity_after"]) * known.mean())


@pytest.mark.parametrize(
    "model",
    [*EAGER[:5], CARTRegressor(), CARTClassifier(alpha=1, class_weight="balanced")],
    ids=repr,
)
def test_the_first_best_candidate_is_the_trees_question(model):
    X, y = random_table(1)
    for node, asked in model.fit(X, y).nodes().dropna(subset="feature").iterrows():
        best = model.candidates(X, y, node).query("best")
        assert best.index[0] == asked["feature"]
        assert best["split"].iloc[0].startswith(model.branch_label(model.tree_.first_child[node]))


def test_all_that_tie_are_best_and_none_in_a_pure_node():
    X, y = [[0, 5, 0], [1, 3, 1], [2, 1, 0], [3, 0, 1]], [0, 0, 1, 1]
    for model in CARTClassifier().fit(X, y), CARTRegressor().fit(X, y):
        assert list(model.candidates(X, y)["best"]) == [True, True, False]
        pure = model.candidates(X, y, node=1)
        assert not pure["best"].any() and list(pure["score"]) == [0, 0, 0]


def test_c45_shows_its_penalty_and_average():
    days = load("weather_numeric")
    X, y = days.drop(columns="play"), days["play"]
    table = C45Classifier().fit(X, y).candidates(X, y)
    assert table.loc["outlook", ["gain", "score"]].tolist() == approx([0.24675, 0.15643], abs=1e-5)
    assert table.loc["humidity", "penalty"] == approx(np.log2(7) / 14)
    assert table["average_gain"].iloc[0] == approx(table.loc[["outlook", "windy"], "gain"].mean())


def test_other_rows_or_weights_are_refused_and_the_tree_is_unharmed():
    X, y = random_table(0)
    weights = np.arange(len(y))
    model = CARTClassifier().fit(X, y, sample_weight=weights)
    rules = model.rules()
    for wrong in [(X, y), (X[:30], y[:30]), (X, y % 2, 0, weights)]:
        with pytest.raises(ValueError, match="the same X and y as fit, and the same sample_weight"):
            model.candidates(*wrong)
    with pytest.raises(ValueError, match="node must be"):
        model.candidates(X, y, node=10_000)
    assert model.candidates(X, y, sample_weight=weights)["best"].any()
    assert model.rules() == rules
