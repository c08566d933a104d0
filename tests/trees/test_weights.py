"""Weighted rows and classes, against scikit-learn and against repeated rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tree_tables import LOANS, column, random_table

from slm_helpers import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    ID3Classifier,
)

PAIRS = [
    (CARTClassifier(), DecisionTreeClassifier()),
    (CARTClassifier("entropy"), DecisionTreeClassifier(criterion="entropy")),
    (CARTRegressor(), DecisionTreeRegressor()),
]
WEIGHTED = [ID3Classifier(), ID3Classifier("gain_ratio"), CARTClassifier(), CARTRegressor()]


def numbers(n=600):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 4)).astype(np.float32)
    return X, np.digitize(X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=n), [-1, 1])


def answers(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@pytest.mark.parametrize("ours, theirs", PAIRS, ids=repr)
@pytest.mark.parametrize("kind", ["mild", "some zero", "very unequal"])
def test_weighted_trees_equal_scikit_learns_at_any_scale(ours, theirs, kind):
    X, y = numbers()
    u = np.random.default_rng(1).random(len(y))
    weights = {"mild": u, "some zero": u * (u > 0.4), "very unequal": 1e-9**u}[kind]
    limits = {"max_depth": 3, "min_samples_leaf": 10}
    theirs = clone(theirs).set_params(**limits, random_state=0).fit(X, y, sample_weight=weights)
    alphas = theirs.cost_complexity_pruning_path(X, y, sample_weight=weights).ccp_alphas
    for scale in (1e-290, 1 / 150, 1000, 1e307):
        ours = clone(ours).set_params(**limits).fit(X, y, sample_weight=weights * scale)
        assert answers(ours, X) == approx(answers(theirs, X))
        assert ours.feature_importances_ == approx(theirs.feature_importances_)
        assert ours.pruning_path()["alpha"].iloc[-1] == approx(alphas[-1] * len(y))


@pytest.mark.parametrize("model", WEIGHTED, ids=repr)
@pytest.mark.parametrize("n", [300, 1200])
def test_whole_weights_equal_repeated_rows_even_with_gaps_and_categories(model, n):
    X, y = random_table(0, n)
    drawn = np.random.default_rng(0).integers(0, n, n)
    model = clone(model).set_params(max_depth=2)
    weighted = clone(model).fit(X, y, sample_weight=np.bincount(drawn, minlength=n))
    pd.testing.assert_frame_equal(weighted.nodes(), model.fit(X.iloc[drawn], y[drawn]).nodes())


@pytest.mark.parametrize("model", WEIGHTED, ids=repr)
def test_ties_do_not_depend_on_the_scale_of_the_weights(model):
    X, y = random_table(1, 300)
    weights = np.array([0.1, 0.7, 0.3])[y]
    trees = [model.fit(X, y, weights * scale).nodes()["branch"] for scale in (1, 1 / 3, 7e20)]
    assert trees[0].equals(trees[1]) and trees[0].equals(trees[2])


@pytest.mark.parametrize("ours, theirs", PAIRS, ids=repr)
def test_a_least_share_of_the_weight_equals_scikit_learns(ours, theirs):
    X, y = numbers()
    weights = np.random.default_rng(1).random(len(y)) ** 4  # unequal, so that no splits tie
    fitted = [
        clone(model).set_params(min_weight_fraction_leaf=0.051).fit(X, y, sample_weight=weights)
        for model in (ours, theirs)
    ]
    assert answers(fitted[0], X) == approx(answers(fitted[1], X))


def test_without_weights_a_least_share_is_a_least_number_of_rows():
    X, y = random_table(0, 300)
    by_share = CARTClassifier(min_weight_fraction_leaf=0.05).fit(X, y)
    assert by_share.rules() == CARTClassifier(min_samples_leaf=15).fit(X, y).rules()


@pytest.mark.parametrize("model", WEIGHTED, ids=repr)
@pytest.mark.parametrize("values", [(0, 1), "pq"])
def test_a_branch_that_is_too_light_is_not_made(model, values):
    for fraction, n_leaves in [(0.1, 2), (0.11, 1)]:
        model = clone(model).set_params(min_weight_fraction_leaf=fraction)
        assert model.fit(column(*values), [0, 1], sample_weight=[9, 1]).get_n_leaves() == n_leaves


@pytest.mark.parametrize("values", [(0, 1, 2, 3), "pqrs"])
def test_minimum_sizes_count_rows_not_weight(values):
    model = CARTClassifier(min_samples_leaf=2)
    model.fit(column(*values), list("abbb"), sample_weight=[1000, 1, 1, 1])
    assert list(model.nodes()["rows"] / 4 * 1003) == approx([1003, 1001, 2])


def test_a_very_light_row_is_cut_off_at_once():
    y = np.arange(100) == 70
    model = CARTClassifier().fit(column(*range(100)), y, sample_weight=np.where(y, 1e-4, 1))
    assert model.get_n_leaves() == 3


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5}, {0: 2, 1: 0, 2: 1, 3: 9}])
def test_class_weight_multiplies_sample_weight_as_in_scikit_learn(class_weight):
    X, y = numbers()
    weights = np.random.default_rng(1).random(len(y))
    params = {"class_weight": class_weight, "max_depth": 3, "min_samples_leaf": 10}
    ours = CARTClassifier(**params).fit(X, y, sample_weight=weights)
    theirs = DecisionTreeClassifier(**params, random_state=0).fit(X, y, sample_weight=weights)
    assert ours.predict_proba(X) == approx(theirs.predict_proba(X))
    root = ID3Classifier(class_weight=class_weight, max_depth=0).fit(X, y, sample_weight=weights)
    assert root.predict_proba(X[:1])[0] == approx(ours.tree_.value[0])


def test_stumps_boost_like_scikit_learns():
    X, y = numbers(300)
    ours, theirs = (
        AdaBoostClassifier(tree(max_depth=1), n_estimators=40, random_state=0).fit(X, y)
        for tree in (CARTClassifier, DecisionTreeClassifier)
    )
    assert ours.estimator_weights_ == approx(theirs.estimator_weights_)
    assert list(ours.predict(X)) == list(theirs.predict(X))


@pytest.mark.parametrize(
    "ours, criterion", [(CARTClassifier(), "gini"), (ID3Classifier(), "entropy")], ids=repr
)
def test_stumps_bag_like_scikit_learns(ours, criterion):
    X, y = numbers(300)
    ours, theirs = (
        BaggingClassifier(clone(tree).set_params(max_depth=1), random_state=0).fit(X, y)
        for tree in (ours, DecisionTreeClassifier(criterion=criterion))
    )
    assert ours.predict_proba(X) == approx(theirs.predict_proba(X))


def test_c45_takes_no_weights_and_is_bagged_on_repeated_rows():
    X, y = numbers(300)
    bag = BaggingClassifier(C45Classifier(), random_state=0).fit(X, y)
    rows, features = bag.estimators_samples_[0], bag.estimators_features_[0]
    assert bag.estimators_[0].rules() == C45Classifier().fit(X[rows][:, features], y[rows]).rules()


@pytest.mark.parametrize(
    "weights, message",
    [
        ([1, -1, 1], "-1.0 in row 1"),
        ([1, 1, np.nan], "nan in row 2"),
        ([1, None, 1], "nan in row 1"),
        ([np.inf, 1, 1], "inf in row 0"),
        ([1, "heavy", 1], "text"),
        ([0, 0, 0], "All weights are zero"),
        ([1, 1], "3 rows"),
        ([[1], [1], [1]], "one column"),
        (pd.Series([1, 2, 3], index=[2, 0, 1]), "order"),
    ],
)
def test_bad_sample_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        CARTRegressor().fit(pd.DataFrame({"x": [0, 1, 2]}), [0, 1, 2], sample_weight=weights)


@pytest.mark.parametrize(
    "class_weight, message",
    [
        ("equal", "'balanced' or a dict such as {'no': 2}"),
        ({"Yes": 2}, "'Yes', which is not in y"),
        ({"yes": -1}, "class_weight of 'yes'"),
        ({"yes": np.nan}, "class_weight of 'yes'"),
        ({"yes": 0, "no": 0}, "All weights are zero"),
    ],
)
def test_bad_class_weights_are_refused(class_weight, message):
    with pytest.raises(ValueError, match=message):
        ID3Classifier(class_weight=class_weight).fit(*LOANS)


def test_weights_count_when_every_row_that_is_left_weighs_more_than_the_average():
    X, y = column(0, 1, 2, 3, 4, 5), list("abaaaa")
    model = CARTClassifier(max_depth=1).fit(X, y, sample_weight=[1, 1, 2, 0, 0, 0])
    assert model.branch_label(1) == "≤ 1.5"
    assert model.candidates(X, y, 0, [1, 1, 2, 0, 0, 0])["score"].item() == approx(0.125)
