"""Cross-validation: a score for every k, for every alpha, or for several models side by side."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.base import clone, is_classifier
from sklearn.metrics import check_scoring, r2_score
from sklearn.pipeline import Pipeline

from .engine.each_setting import knn_at_each_k, tree_scores_along
from .inputs import check_number, values_to_try
from .inputs.folds import Fold, folds
from .knn import KNN
from .trees.model import TreeModel


def k_curve(
    model: Any,
    X: Any,
    y: Any,
    ks: Iterable[int],
    cv: Any = 5,
    *,
    scoring: Any = None,
    groups: Any = None,
) -> pd.DataFrame:
    """The cross-validated score of a KNN `model` for each k of `ks`, from one search per fold.

    `model` may be a Pipeline that ends in one; its other steps are fitted inside each fold.
    `cv` is a number of folds, which are shuffled with a fixed seed and keep the classes' shares.
    It may also be a scikit-learn splitter or a list of (train, test) row numbers, used as given.
    `groups` gives each row's group, such as its patient; a number of folds never parts a group.
    `scoring` is a name or a callable, as in `cross_val_score`; by default accuracy, or R².

    The result is indexed by k, and holds the `mean` and the `std` (divisor n) of the folds' scores.

    >>> from slm_helpers import KNNClassifier, load
    >>> iris = load("iris")
    >>> curve = k_curve(KNNClassifier(), iris.iloc[:, :4], iris["species"], ks=[1, 15, 100])
    >>> curve["mean"].round(2).to_dict()
    {1: 0.96, 15: 0.97, 100: 0.65}
    """
    _require_last_step(model, KNN, "k_curve", "KNNClassifier")
    ks = values_to_try("ks", ks, 1, whole=True)
    scores: list[Any] = []
    for fold in _checked_folds(model, X, y, cv, scoring, groups):
        fitted = _fit(model, fold.X_train, fold.y_train, n_neighbors=max(ks))
        knn, queries = _last_step(fitted), _prepare(fitted, fold.X_test)
        if not _is_default(scoring, model):
            scores.append(_score_each(knn_at_each_k(knn, queries, ks), fitted, fold, scoring))
        elif is_classifier(model):
            correct = knn.predict_each_k(queries, ks) == np.asarray(fold.y_test)
            scores.append(correct.mean(axis=1))
        else:
            predicted = knn.predict_each_k(queries, ks)
            truth = np.broadcast_to(fold.y_test, predicted.shape)
            scores.append(r2_score(truth.T, predicted.T, multioutput="raw_values"))
    return _curve(scores, pd.Index(ks, name="k"))


def alpha_curve(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = 5,
    *,
    alphas: Iterable[float] | None = None,
    scoring: Any = None,
    groups: Any = None,
) -> pd.DataFrame:
    """The cross-validated score of a tree `model` pruned at each alpha, from one tree per fold.

    The `alphas` default to the pruning path of the tree grown on all rows; the model's own alpha
    is ignored. Costs are sums over rows, so a fold's tree is pruned at alpha times its share of the
    rows. The result is indexed by rising alpha; the rest is as in `k_curve`.

    >>> from slm_helpers import CARTClassifier, load
    >>> iris = load("iris")
    >>> curve = alpha_curve(CARTClassifier(), iris.iloc[:, :4], iris["species"], alphas=[1, 45, 60])
    >>> curve["mean"].round(2).to_dict()
    {1.0: 0.93, 45.0: 0.67, 60.0: 0.33}
    """
    _require_last_step(model, TreeModel, "alpha_curve", "CARTClassifier")
    if alphas is None:
        alphas = _last_step(_fit(model, X, y, alpha=0)).pruning_path()["alpha"]
    grid = np.unique(values_to_try("alphas", alphas, 0)).astype(float)
    scores: list[Any] = []
    for fold in _checked_folds(model, X, y, cv, scoring, groups):
        fitted = _fit(model, fold.X_train, fold.y_train, alpha=0)
        tree, fold_alphas = _last_step(fitted), grid * (len(fold.y_train) / len(y))
        if _is_default(scoring, model):
            rows = _prepare(fitted, fold.X_test)
            scores.append(tree_scores_along(tree, rows, np.asarray(fold.y_test), fold_alphas))
        else:
            scores.append(_score_each(map(tree.prune, fold_alphas), fitted, fold, scoring))
    return _curve(scores, pd.Index(grid, name="alpha"))


def compare(
    models: Mapping[str, Any],
    X: Any,
    y: Any,
    cv: Any = None,
    *,
    scoring: Any = None,
    groups: Any = None,
) -> pd.DataFrame:
    """Score all `models`, a dict from name to model, on the same splits of `X` and `y`.

    The result has a row for each split and a column for each model. `cv`, `scoring` and `groups`
    are as in `k_curve`. The default is 5 folds, shuffled 10 times with a fixed seed, and stratified
    if every class has 5 rows or more.

    >>> from slm_helpers import CARTClassifier, load
    >>> iris = load("iris")
    >>> models = {"stump": CARTClassifier(max_depth=1), "tree": CARTClassifier()}
    >>> compare(models, iris.iloc[:, :4], iris["species"], cv=5).mean().round(2).to_dict()
    {'stump': 0.67, 'tree': 0.93}
    """
    if not (isinstance(models, Mapping) and models):
        raise ValueError("models must be a dict of models, as in {'tree': CARTClassifier()}.")
    if len({is_classifier(model) for model in models.values()}) > 1:
        raise ValueError("Accuracy and R² cannot be compared. Give classifiers or regressors only.")
    first = next(iter(models.values()))
    scores: dict[str, list] = {name: [] for name in models}
    for fold in _checked_folds(first, X, y, cv, scoring, groups):
        for name, model in models.items():
            fitted = clone(model).fit(fold.X_train, fold.y_train)
            scores[name].append(check_scoring(model, scoring)(fitted, fold.X_test, fold.y_test))
    return pd.DataFrame(scores).rename_axis("split")


def paired_interval(
    differences: Iterable[float], test_share: float, level: float = 0.95
) -> tuple[float, float]:
    """A confidence interval (low, high) for the mean of two models' score `differences`.

    Give one difference for each shared split, and as `test_share` the share of the rows that a
    split tests on: 0.2 for 5 folds. Training sets overlap, so the differences are correlated, and
    the interval is widened by the correction of Nadeau and Bengio (2003).

    >>> low, high = paired_interval([0.02, 0.05, -0.01, 0.03, 0.01], test_share=0.2)
    >>> round(low, 3), round(high, 3)
    (-0.022, 0.062)
    """
    is_column = np.iterable(differences) and not isinstance(differences, pd.DataFrame | Mapping)
    values = np.array(list(differences) if is_column else [])
    if values.ndim != 1 or len(values) < 2 or not _all_finite(values):
        raise ValueError(
            "differences must hold one number for each of two or more splits. Subtract one "
            "model's scores from another's, as in `scores.iloc[:, 0] - scores.iloc[:, 1]`."
        )
    check_number("test_share", test_share, 0, 0.999)
    check_number("level", level, 0, 1)
    variance = values.var(ddof=1) * (1 / len(values) + test_share / (1 - test_share))
    margin = stdtrit(len(values) - 1, (1 + level) / 2) * np.sqrt(variance)
    return float(values.mean() - margin), float(values.mean() + margin)


def _all_finite(values: np.ndarray) -> bool:
    return values.dtype.kind in "iuf" and bool(np.isfinite(values).all())


def _checked_folds(
    model: Any, X: Any, y: Any, cv: Any, scoring: Any, groups: Any
) -> Iterable[Fold]:
    if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
        raise ValueError("scoring must be one name or one callable, as in scoring='f1_macro'.")
    check_scoring(model, scoring)
    needs_two_rows = not is_classifier(model) and _is_default(scoring, model)
    for fold in folds(X, y, cv, groups, is_classifier(model)):
        if needs_two_rows and len(fold.y_test) < 2:
            raise ValueError(
                "R² needs two or more test rows in each split. Use fewer folds, or pass "
                "`scoring='neg_mean_squared_error'`."
            )
        yield fold


def _is_default(scoring: Any, model: Any) -> bool:
    return scoring in (None, "accuracy" if is_classifier(model) else "r2")


def _score_each(last_steps: Iterable[Any], fitted: Any, fold: Fold, scoring: Any) -> list[float]:
    """The score of the `fitted` model with each of `last_steps` in place of its own."""
    scorer = check_scoring(fitted, scoring)
    if isinstance(scoring, str):  # A named score needs only predictions, so prepare the rows once.
        rows = _prepare(fitted, fold.X_test)
        return [scorer(step, rows, fold.y_test) for step in last_steps]
    return [scorer(_with_last_step(fitted, step), fold.X_test, fold.y_test) for step in last_steps]


def _fit(model: Any, X: Any, y: Any, **params: Any) -> Any:
    """A fitted copy of `model` whose last step has `params`."""
    model = clone(model)
    _last_step(model).set_params(**params)
    return model.fit(X, y)


def _prepare(model: Any, X: Any) -> Any:
    """X as the fitted model's last step sees it."""
    while isinstance(model, Pipeline):
        X = model[:-1].transform(X) if len(model) > 1 else X
        model = model[-1]
    return X


def _last_step(model: Any) -> Any:
    return _last_step(model[-1]) if isinstance(model, Pipeline) else model


def _with_last_step(model: Any, step: Any) -> Any:
    if not isinstance(model, Pipeline):
        return step
    twin = copy(model)
    *earlier, (name, last) = model.steps
    twin.steps = [*earlier, (name, _with_last_step(last, step))]
    return twin


def _require_last_step(model: Any, kind: type, function: str, example: str) -> None:
    if not isinstance(_last_step(model), kind):
        raise TypeError(
            f"{function} cannot use {_last_step(model)!r}. Give a model of slm_helpers such as "
            f"{example}(), or a Pipeline that ends in one."
        )


def _curve(scores: list, index: pd.Index) -> pd.DataFrame:
    # Without the rounding, which of two equal means is "best" would depend on the order of a sum.
    means = [float(f"{mean:.13g}") for mean in np.mean(scores, axis=0)]
    return pd.DataFrame({"mean": means, "std": np.std(scores, axis=0)}, index)
