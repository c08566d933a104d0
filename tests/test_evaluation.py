import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

import slm_helpers as slm
from slm_helpers import evaluation
from slm_helpers.trees import model as tree_model


def table(name, rows=None):
    data = slm.load(name)[:rows]
    return data.iloc[:, :-1], data.iloc[:, -1]


@pytest.mark.parametrize(
    "name, knn",
    [
        ("wine", slm.KNNClassifier()),
        ("iris", slm.KNNClassifier(p=1, weights="distance")),
        ("diabetes", slm.KNNRegressor()),
    ],
)
def test_k_curve_equals_refitting(name, knn):
    X, y = table(name)
    model = make_pipeline(SimpleImputer(), make_pipeline(StandardScaler(), knn))
    curve = slm.k_curve(model, X, y, [7, 1, 2, 30])
    assert list(curve.index) == [7, 1, 2, 30]
    for k, row in curve.iterrows():
        knn.set_params(n_neighbors=k)
        splitter = KFold if name == "diabetes" else StratifiedKFold
        scores = cross_val_score(model, X, y, cv=splitter(5, shuffle=True, random_state=0))
        assert list(row) == approx([scores.mean(), scores.std()])


@pytest.mark.parametrize(
    "name, rows, model",
    [
        ("penguins", None, slm.ID3Classifier()),
        ("house_votes", 200, slm.CARTClassifier()),
        ("house_votes", None, slm.C45Classifier()),
        ("breast_cancer", None, slm.CARTClassifier(cost="error")),
        ("diabetes", 60, slm.CARTRegressor()),
        ("diabetes", None, slm.CTreeRegressor()),
    ],
)
def test_alpha_curve_equals_pruning_each_fold_at_each_alpha(name, rows, model):
    X, y = table(name, rows)
    cv = KFold(4, shuffle=True, random_state=0)
    curve, scores = slm.alpha_curve(model, X, y, cv), []
    assert list(curve.index) == list(model.fit(X, y).pruning_path()["alpha"])
    for train, test in cv.split(X):
        tree = clone(model).fit(X.iloc[train], y[train])
        alphas = curve.index * (len(train) / len(X))
        scores.append([tree.prune(alpha).score(X.iloc[test], y[test]) for alpha in alphas])
    assert list(curve["mean"]) == approx(np.mean(scores, axis=0))
    assert list(curve["std"]) == approx(np.std(scores, axis=0))


def test_alpha_curve_grows_once_a_fold_and_ignores_the_models_alpha(monkeypatch):
    grown, grow = [], tree_model.grow
    monkeypatch.setattr(tree_model, "grow", lambda *args: grown.append(1) or grow(*args))
    model = make_pipeline(StandardScaler(), slm.CARTClassifier(alpha=1000))
    curve = slm.alpha_curve(model, *table("iris"), alphas=[1000, 0])
    assert len(grown) == 5 and model[-1].alpha == 1000
    assert curve["mean"][0.0] > 0.9 and curve["mean"][1000.0] == approx(1 / 3)


def test_compare_gives_every_model_the_same_splits():
    cv = ShuffleSplit(20, test_size=0.2, random_state=check_random_state(0))  # New at each call.
    scores = slm.compare({"a": slm.KNNClassifier(), "b": slm.KNNClassifier()}, *table("wine"), cv)
    assert list(scores["a"]) == list(scores["b"]) and scores["a"].std() > 0


def test_compare_copes_with_a_class_of_one_row():
    scores = slm.compare({"tree": slm.CARTClassifier()}, *table("iris", 101))
    assert scores.shape == (50, 1) and scores["tree"].mean() > 0.95


def test_a_long_run_shows_progress(monkeypatch, capsys):
    bar = evaluation.tqdm
    monkeypatch.setattr(evaluation, "tqdm", lambda *args, **kw: bar(*args, **kw | {"delay": 0}))
    monkeypatch.delenv("SLM_STATIC", raising=False)
    slm.k_curve(slm.KNNClassifier(), *table("iris"), [1])
    assert "0/5" in capsys.readouterr().err


def test_paired_interval_widens_the_t_interval():
    d = np.random.default_rng(0).normal(size=16)
    low, high = stats.ttest_1samp(d, 0).confidence_interval()
    assert slm.paired_interval(d, 0) == approx((low, high))
    assert np.ptp(slm.paired_interval(d, 0.2)) == approx((high - low) * np.sqrt(1 + 16 / 4))


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda X, y: slm.k_curve(slm.CARTClassifier(), X, y, [1]), "such as KNNClassifier"),
        (lambda X, y: slm.k_curve(slm.KNNClassifier(), X, y, 5), "ks must list"),
        (lambda X, y: slm.k_curve(slm.KNNClassifier(), X, y, [0, 1]), "each of the ks"),
        (lambda X, y: slm.k_curve(slm.KNNClassifier(), X, y, [121]), "n_samples=120"),
        (lambda X, y: slm.alpha_curve(slm.KNNClassifier(), X, y), "such as CARTClassifier"),
        (lambda X, y: slm.alpha_curve(slm.CARTClassifier(), X, y, alphas=[-1]), "alphas"),
        (lambda X, y: slm.compare([slm.CARTClassifier()], X, y), "dict"),
        (lambda X, y: slm.compare({"a": slm.CARTClassifier()}, X, y[1:]), "y has 149"),
        (lambda X, y: slm.compare({1: slm.KNNClassifier(), 2: slm.KNNRegressor()}, X, y), "only"),
        (lambda X, y: slm.paired_interval([0.1], 0.2), "two or more"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call(*table("iris"))
