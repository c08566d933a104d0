import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

import slm_helpers as slm
from slm_helpers.engine.neighbours import Search
from slm_helpers.inputs import folds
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


def own_score(model, X, y):
    """Looks at the whole pipeline, at other rows than the fold's, and at the labels' index."""
    return model[-1].score(model[:-1].transform(X.iloc[::2]), y.loc[X.index[::2]])


MACRO_F1 = make_scorer(f1_score, average="macro", pos_label=None)
SCORINGS = [
    ("breast_cancer", "roc_auc"),
    ("wine", "accuracy"),
    ("wine", "neg_log_loss"),
    ("wine", "roc_auc_ovr"),
    ("wine", "balanced_accuracy"),
    ("wine", MACRO_F1),
    ("wine", own_score),
    ("diabetes", "neg_mean_absolute_error"),
    ("diabetes", own_score),
]


@pytest.mark.parametrize("name, scoring", SCORINGS)
def test_scoring_and_groups_equal_cross_val_score(name, scoring):
    X, y = table(name)
    X, y = X[len(y) % 2 :], y[len(y) % 2 :]  # Each fold trains on exactly half of the rows.
    options = {"cv": GroupKFold(2), "groups": np.arange(len(y)) % 2, "scoring": scoring}
    knn, tree = slm.KNNClassifier(weights="distance"), slm.CARTClassifier()
    if name == "diabetes":
        knn, tree = slm.KNNRegressor(), slm.CARTRegressor()
    knn, tree = (make_pipeline(StandardScaler(), model) for model in (knn, tree))

    def expected(model, **params):
        model = clone(model)
        model[-1].set_params(**params)
        return cross_val_score(model, X, y, **options, error_score="raise")

    curve = slm.k_curve(knn, X, y, [9, 1, 4], **options)
    assert list(curve["mean"]) == approx([expected(knn, n_neighbors=k).mean() for k in (9, 1, 4)])
    curve = slm.alpha_curve(tree, X, y, alphas=[0, 7, 9e4], **options)
    assert list(curve["mean"]) == approx([expected(tree, alpha=a / 2).mean() for a in (0, 7, 9e4)])
    assert list(slm.compare({"knn": knn}, X, y, **options)["knn"]) == approx(expected(knn))


@pytest.mark.parametrize("scoring", [None, "neg_log_loss", MACRO_F1])
def test_k_curve_searches_once_a_fold(monkeypatch, scoring):
    searches, places = [], Search.places
    monkeypatch.setattr(Search, "places", lambda *args: searches.append(1) or places(*args))
    model = make_pipeline(StandardScaler(), slm.KNNClassifier())
    slm.k_curve(model, *table("iris"), [1, 2, 3], scoring=scoring)
    assert len(searches) == 5


@pytest.mark.parametrize("cv", [None, 3])
@pytest.mark.parametrize("model", [slm.KNNClassifier(1), slm.KNNRegressor(1)], ids=repr)
def test_a_group_is_never_on_both_sides_of_a_split(model, cv):
    patients = np.arange(120) % 30
    X, y = patients[:, None], patients % 2

    def nearest(model, X, y):
        return model.kneighbors(X)[0].min()

    options = {"cv": cv, "groups": [f"patient {i}" for i in patients], "scoring": nearest}
    scores = slm.compare({"knn": model}, X, y, **options)["knn"]
    assert len(scores) == (cv or 50) and scores.min() >= 1
    assert slm.k_curve(model, X, y, [1], **options)["mean"][1] == approx(scores.mean())


def test_a_number_of_folds_shuffles_sorted_rows():
    X, _ = table("iris")
    curve = slm.k_curve(slm.KNNRegressor(), X.iloc[:, :3], X["petal_width"], range(1, 20))
    assert curve["mean"].max() == approx(0.94, abs=0.01)
    X, y = table("diabetes")
    rows, models = y.sort_values().index, {"knn": slm.KNNRegressor(20)}
    unsorted = slm.compare(models, X, y, cv=5)["knn"].mean()
    assert slm.compare(models, X.loc[rows], y[rows], cv=5)["knn"].mean() == approx(
        unsorted, abs=0.05
    )


def test_leave_one_out_needs_a_score_other_than_r2_which_may_be_tiny():
    (X, y), model = table("diabetes", 20), slm.KNNRegressor()
    with pytest.raises(ValueError, match="scoring='neg_mean_squared_error'"):
        slm.k_curve(model, X, y, [5], LeaveOneOut())
    options = {"cv": LeaveOneOut(), "scoring": "neg_mean_squared_error"}
    expected = cross_val_score(model, X, y * 1e-12, **options).mean()
    assert slm.k_curve(model, X, y * 1e-12, [5], **options)["mean"][5] / expected == approx(1)


def test_compare_gives_every_model_the_same_splits():
    cv = ShuffleSplit(20, test_size=0.2, random_state=check_random_state(0))  # New at each call.
    scores = slm.compare({"a": slm.KNNClassifier(), "b": slm.KNNClassifier()}, *table("wine"), cv)
    assert list(scores["a"]) == list(scores["b"]) and scores["a"].std() > 0


def test_compare_copes_with_a_class_of_one_row():
    scores = slm.compare({"tree": slm.CARTClassifier()}, *table("iris", 101))
    assert scores.shape == (50, 1) and scores["tree"].mean() > 0.95


def test_a_long_run_shows_progress(monkeypatch, capsys):
    bar = folds.tqdm
    monkeypatch.setattr(folds, "tqdm", lambda *args, **kw: bar(*args, **kw | {"delay": 0}))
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
        (lambda X, y: slm.paired_interval(X, 0.2), "Subtract one"),
        (lambda X, y: slm.paired_interval(X.set_axis(range(4), axis=1), 0.2), "Subtract one"),
        (lambda X, y: slm.paired_interval(y, 0.2), "one number"),
        (lambda X, y: slm.k_curve(slm.KNNClassifier(), X, y, [1], scoring="best"), "scoring"),
        (lambda X, y: slm.k_curve(slm.KNNClassifier(), X, y, [1], scoring=["f1"]), "one name"),
        (lambda X, y: slm.k_curve(slm.KNNClassifier(), X, y, [1], groups="id"), "one column"),
        (lambda X, y: slm.k_curve(slm.KNNClassifier(), X, y, [1], groups=y), "cv=3"),
        (lambda X, y: slm.k_curve(slm.KNNClassifier(), X, y, [1], cv=1), "cv must be"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call(*table("iris"))
