"""Seeded random tables: the grower against a slow search, pruning against all subtrees."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tree_tables import random_table

import slm_helpers as slm
from slm_helpers.engine import batch, grower
from slm_helpers.engine import tree as tree_arrays

TREES = [
    slm.ID3Classifier(),
    slm.C45Classifier(),
    slm.CARTClassifier(),
    slm.CARTRegressor(),
    slm.CTreeClassifier(0.5),
    slm.CTreeRegressor(0.5),
]
each_tree = pytest.mark.parametrize("model", TREES, ids=repr)


def cost(model, y, w):
    if isinstance(model, slm.CARTRegressor):
        return w @ (y - np.average(y, weights=w)) ** 2
    shares = np.bincount(y, w) / w.sum()
    if model.criterion == "gini":
        return w.sum() * (1 - shares @ shares)
    return -w.sum() * sum(p * np.log2(p) for p in shares if p)


def all_splits(model, x):
    values = sorted(set(x))
    if x.dtype != object:
        return [[x <= value, x > value] for value in values[:-1]]
    if isinstance(model, slm.ID3Classifier):
        return [[x == value for value in values]]
    subsets = [s for size in range(1, len(values)) for s in combinations(values, size)]
    return [[np.isin(x, subset), ~np.isin(x, subset)] for subset in subsets]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "model",
    [
        slm.ID3Classifier(),
        slm.CARTClassifier(),
        slm.CARTClassifier("entropy", min_samples_leaf=4),
        slm.CARTRegressor(),
        slm.CARTRegressor(min_samples_leaf=9),
    ],
    ids=repr,
)
def test_every_split_is_the_best_of_all_and_in_the_first_such_column(model, seed):
    X, y = random_table(seed, gaps=0.2 * (seed % 2), n_classes=2 + seed // 2 % 2)
    nodes, least = model.fit(X, y).nodes(), getattr(model, "min_samples_leaf", 1) - 1e-9
    shares = pd.DataFrame([model.visits(row) for _, row in X.iterrows()]).fillna(0)
    assert list(shares.sum()[nodes.index]) == approx(list(nodes["rows"]))
    for node in nodes.dropna(subset="feature").index:
        best = {}
        for name in X:
            known = (shares[node] > 0) & X[name].notna()
            x, t, w = X[name][known].to_numpy(), y[known], shares[node][known].to_numpy()
            falls = [
                cost(model, t, w) - sum(cost(model, t[side], w[side]) for side in sides)
                for sides in all_splits(model, x)
                if sum(w[side].sum() >= least for side in sides) >= 2
            ]
            best[name] = max(falls, default=-np.inf)
        winner = next(name for name in X if best[name] > max(best.values()) - 1e-10)
        assert nodes["feature"][node] == winner
        known = X[winner].notna()
        children = nodes.index[nodes["parent"] == node]
        before, *after = (cost(model, y[known], shares[n][known]) for n in [node, *children])
        assert before - sum(after) == approx(best[winner], abs=1e-9)


@each_tree
def test_a_prediction_is_the_mean_of_the_leaves_that_a_row_reaches(model):
    tree = model.fit(*random_table(0, 200)).tree_
    X = random_table(1, 30, gaps=0.4)[0].replace("t", "new")
    predict = getattr(model, "predict_proba", model.predict)
    for found, (_, row) in zip(predict(X), X.iterrows(), strict=True):
        reached = model.visits(row).items()
        assert found == approx(sum(s * tree.value[n] for n, s in reached if tree.is_leaf[n]))


@each_tree
def test_working_in_small_pieces_changes_nothing(model, monkeypatch):
    X, y = random_table(0, 300)
    rules, predictions = model.fit(X, y).rules(None), model.predict(X)
    for module, name in [(grower, "MAX_BULK"), (batch, "CACHE"), (tree_arrays, "CHUNK")]:
        monkeypatch.setattr(module, name, 16)
    assert model.fit(X, y).rules(None) == rules
    assert model.predict(X) == approx(predictions)


@each_tree
@pytest.mark.parametrize("seed", range(3))
def test_renaming_shifting_and_rescaling_change_no_training_prediction(model, seed):
    X, y = random_table(seed, 150)
    expected = model.fit(X, y).predict(X)
    for scale, shift in [(1, 1.7e9), (1e-95, 0), (1e95, 0), (0.1, -3)]:
        moved = X.assign(many=X["many"] * scale + shift, few=X["few"] * scale + shift)
        moved.columns = ["z", "年龄", "$x$", "a"]
        assert model.fit(moved, y).predict(moved) == approx(expected)


@pytest.mark.parametrize("regress", [False, True])
def test_cart_and_its_alphas_equal_scikit_learn_where_nothing_ties(regress):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 5)).astype(np.float32)
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=2000)
    y, params = y if regress else np.digitize(y, [-1, 0, 1]), {"max_depth": 3}
    ours = (slm.CARTRegressor if regress else slm.CARTClassifier)(**params).fit(X, y)
    theirs = (DecisionTreeRegressor if regress else DecisionTreeClassifier)(**params).fit(X, y)
    assert ours.predict(X) == approx(theirs.predict(X))
    assert ours.feature_importances_ == approx(theirs.feature_importances_)
    alphas = theirs.cost_complexity_pruning_path(X, y).ccp_alphas
    assert list(ours.pruning_path()["alpha"]) == approx(alphas * 2000)


def all_subtrees(nodes, node=0):
    """The (cost, leaves) of every subtree."""
    below = [all_subtrees(nodes, child) for child in nodes.index[nodes["parent"] == node]]
    joined = [tuple(np.sum(parts, axis=0)) for parts in product(*below)] if below else []
    return [(nodes["cost"][node], 1), *joined]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "model",
    [
        slm.ID3Classifier(max_depth=2),
        slm.CARTClassifier(max_depth=4),
        slm.CARTClassifier(cost="error", max_depth=4),
        slm.CARTRegressor(max_depth=4),
    ],
    ids=repr,
)
def test_pruning_finds_the_smallest_of_the_cheapest_subtrees(model, seed):
    model.fit(*random_table(seed, 40, gaps=0.2 * (seed % 2)))
    costs, leaves = np.array(all_subtrees(model.nodes())).T
    path = model.pruning_path()
    for alpha in [*path["alpha"], *path["alpha"] * 0.999, *path["alpha"] + 0.3]:
        total = costs + alpha * leaves
        kept = model.prune(alpha).nodes().query("feature.isna()")
        assert len(kept) == leaves[total < total.min() + 1e-9].min()
        assert kept["cost"].sum() + alpha * len(kept) == approx(total.min())
        step = path[path["alpha"] <= alpha + 1e-9].iloc[-1]
        assert (step["n_leaves"], step["cost"]) == approx((len(kept), kept["cost"].sum()))


@each_tree
@pytest.mark.parametrize("setting", ["MANY_ROWS", "MANY_BRANCHES"])
def test_counting_and_sorting_afresh_change_nothing(model, setting, monkeypatch):
    X, y = random_table(0, 300)
    expected = model.fit(X, y).nodes()
    monkeypatch.setattr(batch, setting, 0)
    pd.testing.assert_frame_equal(model.fit(X, y).nodes(), expected)
