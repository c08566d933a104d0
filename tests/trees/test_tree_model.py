"""What all trees share: gaps, thresholds, and awkward tables."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tree_tables import EAGER, LOANS, column, each_classifier

from slm_helpers import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    CTreeClassifier,
    CTreeRegressor,
    ID3Classifier,
)


@each_classifier
def test_column_order_does_not_matter(model):
    rows = [[a, b] for a in "ft" for b in "ft"] * 2
    both = [row == ["t", "t"] for row in rows]
    assert list(model.fit(rows, both).predict(rows)) == both
    X, y = LOANS
    for order in [[3, 2, 1, 0], [1, 3, 0, 2], [2, 0, 3, 1]]:
        assert model.fit(X.iloc[:, order], y).score(X.iloc[:, order], y) == 1


@each_classifier
def test_gaps_and_unseen_categories_go_down_every_branch(model):
    model.fit(column("red", "red", "blue") * 2, list("aab") * 2)
    assert model.get_n_leaves() == 2
    assert model.predict_proba([["green"], [None]]) == approx(np.array([[2 / 3, 1 / 3]] * 2))
    model.fit(column(0, 0, 0, 1, 1), list("aaabb"))
    assert model.predict_proba([[np.nan]])[0] == approx([0.6, 0.4])
    assert model.visits([np.nan]) == approx({0: 1, 1: 0.6, 2: 0.4})


@each_classifier
@pytest.mark.parametrize(
    "low, high",
    [
        (20240103, 20240104),
        (1e-8, 3e-8),
        (0.3, 0.1 + 0.2),
        (6e99, 9e99),
        (-9e99, 9e99),
        (2e-100, 3e-100),
    ],
)
def test_close_or_huge_values_are_told_apart_also_in_print(model, low, high):
    X, y = column(low, high) * 2, list("abab")
    assert list(model.fit(X, y).predict(X)) == y
    assert low <= float(model.branch_label(1).split()[1]) < high


def test_each_algorithm_places_its_threshold():
    X, y = [["p", 1], ["p", 9], ["q", 4], ["q", 4], ["q", 6]] * 9, list("abccc") * 9
    thresholds = [model.fit(X, y).nodes()["threshold"].dropna().item() for model in EAGER]
    assert thresholds == [5, 5, 4, 5, 5, 1]


def test_a_deep_tree_fits_pickles_and_prints():
    X, y = column(*range(1200)), np.arange(1200) % 2
    model = pickle.loads(pickle.dumps(CARTClassifier().fit(X, y)))
    assert (model.score(X, y), model.get_depth()) == (1, 1199)
    assert "cut short: 50 of 1,200 rules" in model.rules()
    assert len(model.rules(None).splitlines()) == 1200
    assert "cut short" in model.explain([1199])
    assert model.predict_proba([[None]])[0] == approx([0.5, 0.5])
    assert model.pruning_path()["n_leaves"].iloc[-1] == 1


@pytest.mark.parametrize("model", [ID3Classifier(), CARTClassifier()], ids=repr)
def test_many_gaps_leave_fewer_leaves_than_rows(model):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((1000, 10)) < 0.3, np.nan, rng.normal(size=(1000, 10)))
    tree = model.fit(X, rng.integers(0, 2, 1000)).tree_
    assert 100 < model.get_n_leaves() < 1000
    assert tree.weight[tree.is_leaf].sum() == approx(1000)


@pytest.mark.parametrize("model", [*EAGER[::3], C45Classifier(), CTreeClassifier()], ids=repr)
def test_100_000_distinct_strings(model):
    ids, y = pd.DataFrame({"id": np.arange(100_000).astype(str)}), np.arange(100_000) % 4 == 0
    model.fit(ids, y)
    assert model.predict_proba("new" + ids).mean(axis=0) == approx([0.75, 0.25])
    assert len(model.rules()) + len(model.explain(["new"])) < 10_000


def test_a_split_that_would_exhaust_memory_names_its_column():
    ids = pd.DataFrame({"id": [str(i) if i % 2 else None for i in range(20_000)]})
    with pytest.raises(ValueError, match="'id' has so many categories and gaps"):
        ID3Classifier().fit(ids, np.arange(20_000) % 3)


def test_feature_importances_share_out_the_fall_in_impurity():
    assert CARTClassifier().fit(*LOANS).feature_importances_ == approx([0, 4 / 7.2, 3.2 / 7.2, 0])


@pytest.mark.parametrize("model", [CARTRegressor(), CTreeRegressor()], ids=repr)
@pytest.mark.parametrize("extreme", [[0, 1e-200, 3e-200], [-1.7e308, 1e308, 1.7e308]])
def test_values_past_the_limit_on_magnitudes_are_refused(model, extreme):
    for X, y in [(column(0, 1, 2), extreme), (column(*extreme), [0, 1, 2])]:
        with pytest.raises(ValueError, match="1e"):
            model.fit(X, y)


@each_classifier
def test_p_values_near_zero_are_told_apart(model):
    X, y = column(0, 5e-324, 1e-300, 0.5) * 8, list("abcd") * 8
    assert list(model.fit(X, y).predict(X)) == y
