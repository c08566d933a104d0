import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from slm_helpers import CARTClassifier, ID3Classifier, KNNClassifier, Tuned, deal_folds, load
from slm_helpers.tuning import KS

IRIS = load("iris")
X, Y = IRIS.iloc[:, :2], IRIS["species"]


def test_each_row_is_tested_once_and_each_fold_has_low_and_high_amounts():
    folds = deal_folds(np.arange(10.0), 7)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(10))
    assert all(set(test > 4) == {False, True} for _, test in folds)
    assert all(sorted([*train, *test]) == list(range(10)) for train, test in folds)


def test_k_is_the_one_that_a_grid_search_finds():
    search = GridSearchCV(KNNClassifier(), {"n_neighbors": KS}, cv=deal_folds(Y, 3)).fit(X, Y)
    tuned = Tuned(make_pipeline(KNNClassifier())).fit(X, Y)
    assert tuned.model_[-1].n_neighbors == search.best_params_["n_neighbors"]


@pytest.mark.parametrize("seed", range(5))
def test_a_split_that_gives_the_answer_is_not_pruned_away(seed):
    """At the very alpha where the split goes, each fold's own tree may still keep it."""
    y = np.random.default_rng(seed).choice([*"abc"], 60)
    assert Tuned(ID3Classifier()).fit(pd.DataFrame({"x": y}), y).model_.get_n_leaves() == 3


def test_the_auc_is_scikit_learns():
    tuned = Tuned(CARTClassifier(), rare=True).fit(X, Y)
    expected = roc_auc_score(Y, tuned.predict_proba(X), multi_class="ovr")
    assert tuned.score(X, Y) == pytest.approx(expected)


def test_probabilities_are_real_shares_though_the_tree_is_weighted():
    x, y = [[0]] * 70 + [[1]] * 30, ["no"] * 90 + ["yes"] * 10
    tuned = Tuned(CARTClassifier(class_weight="balanced"), rare=True).fit(x, y)
    assert tuned.predict_proba([[0], [1]])[:, 1] == pytest.approx([0, 1 / 3])
    assert list(tuned.predict([[0], [1]])) == ["no", "yes"]
