"""Cross-validation: a score for every k, for every alpha, or for several models side by side."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.base import clone, is_classifier
from sklearn.metrics import r2_score
from sklearn.model_selection import (
    KFold,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    check_cv,
)
from sklearn.pipeline import Pipeline
from tqdm.auto import tqdm

from .inputs import (
    as_table,
    check_number,
    encode_classes,
    encode_numbers,
    read_target,
    values_to_try,
)
from .knn import KNNClassifier, KNNRegressor
from .trees.model import TreeModel


def k_curve(model: Any, X: Any, y: Any, ks: Iterable[int], cv: Any = 5) -> pd.DataFrame:
    """The cross-validated score of a KNN `model` for each k of `ks`, from one search per fold.

    `model` may be a Pipeline that ends in one; its other steps are fitted inside each fold.
    `cv` is a number of folds, a scikit-learn splitter or a list of (train, test) row numbers.
    The score is accuracy, or R² for a regressor. The result is indexed by k, and holds the `mean`
    and the `std` (divisor n) of the folds' scores.
    """
    _require_last_step(model, (KNNClassifier, KNNRegressor), "k_curve", "KNNClassifier")
    ks, scores = values_to_try("ks", ks, 1, whole=True), []
    for train, X_test, y_test in _folds(model, X, y, cv):
        knn, X_test = _prepare(_fit(model, train, n_neighbors=max(ks)), X_test)
        predicted = knn.predict_each_k(X_test, ks)
        if is_classifier(knn):
            scores.append((predicted == y_test).mean(axis=1))
        else:
            truth = np.broadcast_to(y_test, predicted.shape)
            scores.append(r2_score(truth.T, predicted.T, multioutput="raw_values"))
    return _curve(scores, pd.Index(ks, name="k"))


def alpha_curve(
    model: Any, X: Any, y: Any, cv: Any = 5, *, alphas: Iterable[float] | None = None
) -> pd.DataFrame:
    """The cross-validated score of a tree `model` pruned at each alpha, from one tree per fold.

    The `alphas` default to the pruning path of the tree grown on all rows; the model's own alpha
    is ignored. Costs are sums over rows, so a fold's tree is pruned at alpha times its share of the
    rows. The result is indexed by rising alpha; the rest is as in `k_curve`.
    """
    _require_last_step(model, TreeModel, "alpha_curve", "CARTClassifier")
    unpruned = {"alpha": 0} if hasattr(_last_step(model), "alpha") else {}
    folds = _folds(model, X, y, cv)
    if alphas is None:
        alphas = _last_step(_fit(model, (X, y), **unpruned)).pruning_path()["alpha"]
    grid, scores = np.unique(values_to_try("alphas", alphas, 0)) * 1.0, []
    for train, X_test, y_test in folds:
        tree, X_test = _prepare(_fit(model, train, **unpruned), X_test)
        scores.append(_scores_along(tree, X_test, y_test, grid * (len(train[1]) / len(y))))
    return _curve(scores, pd.Index(grid, name="alpha"))


def compare(models: Mapping[str, Any], X: Any, y: Any, cv: Any = None) -> pd.DataFrame:
    """Score all `models`, a dict from name to model, on the same splits of `X` and `y`.

    The result has a row for each split and a column for each model. Scores and `cv` are as in
    `k_curve`. The default is 5 folds, shuffled 10 times with a fixed seed, and stratified if every
    class has 5 rows or more.
    """
    if not (isinstance(models, Mapping) and models):
        raise ValueError("models must be a dict of models, as in {'tree': CARTClassifier()}.")
    if len({is_classifier(model) for model in models.values()}) > 1:
        raise ValueError("Accuracy and R² cannot be compared. Give classifiers or regressors only.")
    first = next(iter(models.values()))
    if cv is None:
        labels = pd.Series(read_target(y, len(as_table(X))))
        stratify = is_classifier(first) and labels.value_counts().min() >= 5
        splitter = RepeatedStratifiedKFold if stratify else RepeatedKFold
        cv = splitter(n_splits=5, n_repeats=10, random_state=0)
    scores = [
        [clone(model).fit(*train).score(X_test, y_test) for model in models.values()]
        for train, X_test, y_test in _folds(first, X, y, cv)
    ]
    return pd.DataFrame(scores, columns=list(models)).rename_axis("split")


def paired_interval(
    differences: Iterable[float], test_share: float, level: float = 0.95
) -> tuple[float, float]:
    """A confidence interval (low, high) for the mean of two models' score `differences`.

    Give one difference for each shared split, and as `test_share` the share of the rows that a
    split tests on: 0.2 for 5 folds. Training sets overlap, so the differences are correlated, and
    the interval is widened by the correction of Nadeau and Bengio (2003).
    """
    values = np.array(list(differences), dtype=float)
    if values.ndim != 1 or len(values) < 2 or not np.isfinite(values).all():
        raise ValueError("differences must hold one number for each of two or more splits.")
    check_number("test_share", test_share, 0, 0.999)
    check_number("level", level, 0, 1)
    variance = values.var(ddof=1) * (1 / len(values) + test_share / (1 - test_share))
    margin = stdtrit(len(values) - 1, (1 + level) / 2) * np.sqrt(variance)
    return float(values.mean() - margin), float(values.mean() + margin)


def _scores_along(tree: TreeModel, X: Any, y: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Each alpha's score, by adding up how each change of a row's prediction changes its loss."""
    rows, ends, predicted = tree._predict_along(X, alphas)
    loss = (predicted != y[rows]) * 1.0 if is_classifier(tree) else (predicted - y[rows]) ** 2
    change = loss - np.where(np.diff(rows, prepend=-1), 0, np.roll(loss, 1))
    total = np.bincount(ends, change, len(alphas) + 1)[:0:-1].cumsum()[::-1]
    if is_classifier(tree):
        return (len(y) - total) / len(y)
    spread = ((y - y.mean()) ** 2).sum()
    return 1 - total / spread if spread else np.isclose(total, 0, atol=1e-12 * loss.max()) * 1.0


def _folds(model: Any, X: Any, y: Any, cv: Any) -> Iterator[tuple[tuple, Any, np.ndarray]]:
    """((X_train, y_train), X_test, y_test) for each split, with a progress bar if that is slow."""
    X = as_table(X)
    y = read_target(y, len(X))
    y = y if is_classifier(model) else encode_numbers(y)
    labels = encode_classes(y)[1] if is_classifier(model) else y
    if isinstance(cv, int | np.integer):
        splitter = StratifiedKFold if is_classifier(model) else KFold
        cv = splitter(cv, shuffle=True, random_state=0)
    splits = list(check_cv(cv, labels, classifier=is_classifier(model)).split(X, labels))
    if not is_classifier(model) and min(len(test) for _, test in splits) < 2:
        raise ValueError("R² needs two or more test rows in each split. Use fewer folds.")
    # Stored notebooks must not depend on how fast they ran.
    quiet = os.environ.get("SLM_STATIC") == "1"
    for split in tqdm(splits, unit="split", delay=2, leave=False, disable=quiet):
        train, test = (np.arange(len(X))[part] for part in split)  # Masks become row numbers.
        yield (X.take(train, axis=0), y[train]), X.take(test, axis=0), y[test]


def _fit(model: Any, train: tuple, **params: Any) -> Any:
    """A copy of `model` whose last step has `params`, fitted to train = (X, y)."""
    model = clone(model)
    _last_step(model).set_params(**params)
    return model.fit(*train)


def _prepare(model: Any, X: Any) -> tuple[Any, Any]:
    """The fitted model's last step, and X as that step sees it."""
    while isinstance(model, Pipeline):
        X = model[:-1].transform(X) if len(model) > 1 else X
        model = model[-1]
    return model, X


def _last_step(model: Any) -> Any:
    return _last_step(model[-1]) if isinstance(model, Pipeline) else model


def _require_last_step(model: Any, kinds: Any, function: str, example: str) -> None:
    if not isinstance(_last_step(model), kinds):
        raise TypeError(
            f"{function} cannot use {_last_step(model)!r}. Give a model of slm_helpers such as "
            f"{example}(), or a Pipeline that ends in one."
        )


def _curve(scores: list[np.ndarray], index: pd.Index) -> pd.DataFrame:
    # Without the rounding, which of two equal means is "best" would depend on the order of a sum.
    return pd.DataFrame({"mean": np.mean(scores, 0).round(13), "std": np.std(scores, 0)}, index)
