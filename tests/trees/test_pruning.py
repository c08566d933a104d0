import numpy as np
import pytest
from pytest import approx
from sklearn.base import clone

from slm_helpers import CARTClassifier, CARTRegressor, ID3Classifier, load

LOANS = load("loans").iloc[:, :-1], load("loans")["approved"]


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


def test_a_pruned_copy_refits_to_itself():
    table = load("penguins")
    X, y = table.iloc[:, :-1], table["species"]
    pruned = CARTClassifier().fit(X, y).prune(2)
    assert clone(pruned).fit(X, y).rules() == pruned.rules()


def test_collapse_makes_leaves_and_remembers_their_origin():
    model = ID3Classifier().fit(*LOANS).collapse([1])
    assert (model.get_n_leaves(), list(model.tree_.origin)) == (2, [0, 1, 2])
    assert model.score(*LOANS) == approx(12 / 15)
