import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import clone
from tree_tables import EAGER, LOANS, random_table

from slm_helpers import CARTClassifier, CARTRegressor, CTreeRegressor, ID3Classifier
from slm_helpers.trees import pruning


def test_the_loan_tree_goes_from_three_leaves_to_one():
    model = ID3Classifier().fit(*LOANS)
    assert [model.prune(alpha).get_n_leaves() for alpha in [7.28, 7.29, 8, np.inf]] == [3, 1, 1, 1]
    assert model.get_n_leaves() == 3
    assert list(model.nodes()["cost"][:2] + [8, 16]) == approx([22.56, 24.26], abs=0.005)
    path = CARTClassifier().fit(*LOANS).pruning_path()
    assert path.to_numpy() == approx(np.array([[0, 3, 0], [3.6, 1, 7.2]]))


@pytest.mark.parametrize("scale, shift", [(1, 0), (0.1, 0), (1, 1e9), (1e-95, 0), (1e95, 0)])
def test_a_regression_path_is_accepted_by_prune(scale, shift):
    model = CARTRegressor().fit([[0], [1], [2], [3]], np.array([0, 1, 10, 11]) * scale + shift)
    path = model.pruning_path()
    assert list(path["alpha"] / scale**2) == approx([0, 0.5, 100])
    assert list(path["n_leaves"]) == [4, 2, 1]
    assert [model.prune(alpha).get_n_leaves() for alpha in path["alpha"]] == [4, 2, 1]


@pytest.mark.parametrize("model, alpha", [(ID3Classifier(), 1.145247), (CARTClassifier(), 1 / 3)])
def test_alpha_is_in_the_books_units(model, alpha):
    model.fit([[0]] * 3 + [[1]] * 3, list("aaaaab"))
    assert list(model.pruning_path()["alpha"]) == approx([0, alpha], abs=1e-6)


def test_a_split_that_corrects_no_row_goes_at_alpha_zero():
    model = CARTClassifier(cost="error").fit([[0]] * 3 + [[1]] * 3, list("aaaaab"))
    assert model.get_n_leaves() == 1


@pytest.mark.parametrize("model", [*EAGER, CARTRegressor(), CTreeRegressor()], ids=repr)
def test_a_pruned_copy_refits_to_itself(model):
    X, y = random_table(0, 200, n_classes=4)  # With four classes, y rises with the features.
    alphas = model.fit(X, y).pruning_path()["alpha"]
    pruned = model.prune(alphas[len(alphas) // 2]).prune(0)
    assert 1 < pruned.get_n_leaves() < model.get_n_leaves()
    assert clone(pruned).fit(X, y).rules(None) == pruned.rules(None)


@pytest.mark.parametrize("model", [ID3Classifier(), CARTClassifier(), CARTRegressor()], ids=repr)
def test_one_walk_gives_the_predictions_of_every_pruned_tree(model, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_SUMS", 50)
    alphas = model.fit(*random_table(0, 100)).pruning_path()["alpha"].to_numpy()
    X = random_table(1, 40)[0]
    rows, ends, predictions = model._predict_along(X, alphas)
    for i, alpha in enumerate(alphas):
        latest = pd.Series(predictions[ends > i]).groupby(rows[ends > i]).last()
        assert list(latest) == approx(list(model.prune(alpha).predict(X)))


def test_one_walk_holds_no_class_shares_for_each_step():
    X, y = np.arange(1000.0)[:, None], np.arange(1000) % 500
    model = CARTClassifier(max_depth=40).fit(X, y)
    tracemalloc.start()
    rows, _, _ = model._predict_along(X, np.array([0.0, 1.0]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(rows) * 500 * 8 / 10


def test_collapse_makes_leaves_and_remembers_their_origin():
    model = ID3Classifier().fit(*LOANS).collapse([1])
    assert (model.get_n_leaves(), list(model.tree_.origin)) == (2, [0, 1, 2])
    assert model.score(*LOANS) == approx(12 / 15)
