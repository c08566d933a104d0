"""Models that tune themselves on their training rows, for any table that a learner brings."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from .evaluation import alpha_curve, k_curve
from .language import _
from .trees import CARTClassifier, CARTRegressor, ID3Classifier

KS = (1, 3, 5, 9, 15, 25, 51)
INNER_FOLDS = 3
MAX_ALPHAS = 30
ROUNDING = 1e-9
CUSHION = 5  # Rows added to each class, so that a tiny one does not claim every row.
Pruned = ID3Classifier | CARTClassifier | CARTRegressor


def deal_folds(y: Any, folds: int, seed: int = 0) -> list[tuple[np.ndarray, np.ndarray]]:
    """A list of (training rows, test rows): shuffle, sort by class, and deal like cards.

    A class may have a single row. Numbers are dealt as two classes, above the median and the rest.
    A tiny table gets fewer folds, so that each has two rows.

    >>> [sorted("aaaabb"[row] for row in test) for train, test in deal_folds(list("aaaabb"), 2)]
    [['a', 'a', 'b'], ['a', 'a', 'b']]
    """
    y = np.asarray(y)
    classes = y > np.median(y) if y.dtype.kind in "iuf" else y
    order = np.random.default_rng(seed).permutation(len(y))
    order = order[np.argsort(classes[order], kind="stable")]
    folds = min(folds, len(y) // 2)
    hands = [order[fold::folds] for fold in range(folds)]
    return [(np.setdiff1d(order, hand), hand) for hand in hands]


class Tuned(BaseEstimator):
    """A `model` that chooses its k or its alpha in folds of the rows that `fit` is given.

    KNN, as a Pipeline's last step, takes the best k. ID3 and CART take the largest alpha within one
    standard error of the best. Other models are fitted as they are. The result is `model_`.

    With `rare=True` the score is the AUC, averaged over the classes, and a row is given the class
    whose probability is the largest multiple of that class's training rows, plus 5.

    >>> from slm_helpers import load
    >>> iris = load("iris")
    >>> Tuned(CARTClassifier()).fit(iris.iloc[:, :4], iris["species"]).model_.get_n_leaves()
    3
    """

    def __init__(self, model: Any, rare: bool = False) -> None:
        self.model = model
        self.rare = rare

    def fit(self, X: Any, y: Any) -> Self:
        model, folds = clone(self.model), deal_folds(y, INNER_FOLDS)
        scoring = _mean_auc if self.rare else None
        if isinstance(model, Pipeline) and hasattr(model[-1], "n_neighbors"):
            ks = [k for k in KS if k <= len(X) / 2]
            curve = k_curve(model, X, y, ks, folds, scoring=scoring)
            model[-1].set_params(n_neighbors=curve["mean"].idxmax())
        self.model_ = model.fit(X, y)
        if isinstance(model, Pruned):
            # As in chapter 10, try the middle of each subtree's interval. Large ones are sampled.
            starts = model.pruning_path()["alpha"].to_numpy()
            alphas = np.append(np.sqrt(starts[:-1] * starts[1:]), 2 * starts[-1])
            alphas = alphas[-np.geomspace(1, len(alphas), MAX_ALPHAS).astype(int)]
            curve = alpha_curve(model, X, y, folds, alphas=alphas, scoring=scoring)
            best = curve.loc[curve["mean"].idxmax()]
            good_enough = best["mean"] - best["std"] / np.sqrt(len(folds) - 1) - ROUNDING
            self.model_ = model.prune(curve.index[curve["mean"] >= good_enough].max())
        if hasattr(model, "classes_"):
            self.classes_, self.counts_ = np.unique(y, return_counts=True)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability, with the effect of a tree's class weights taken out."""
        probabilities = self.model_.predict_proba(X)
        if isinstance(self.model_, Pruned):
            probabilities = probabilities * self.counts_ / self.model_.tree_.value[0]
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        if not self.rare:
            return self.model_.predict(X)
        return self.classes_[np.argmax(self.predict_proba(X) / (self.counts_ + CUSHION), axis=1)]

    def score(self, X: Any, y: Any) -> float:
        return _mean_auc(self, X, y) if self.rare else self.model_.score(X, y)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)


def _mean_auc(model: Any, X: Any, y: Any) -> float:
    """Unlike scikit-learn's AUC, this allows a fold that lacks a class."""
    aucs = []
    for label, probabilities in zip(model.classes_, model.predict_proba(X).T, strict=True):
        inside = np.asarray(y) == label
        if inside.any() and not inside.all():
            ranks = rankdata(probabilities.round(12))
            aucs.append(0.5 + (ranks[inside].mean() - ranks[~inside].mean()) / len(ranks))
    return float(np.mean(aucs)) if aucs else 0.5


def risk_rules(tree: Any, y: pd.Series, limit: int = 50) -> str:
    """The rules of a tree with class weights, in real rows of its target `y`.

    The leaves that raise their class's share the most come first.

    >>> X, y = pd.DataFrame({"age": [20] * 6 + [70] * 4}), pd.Series(["no"] * 8 + ["yes"] * 2)
    >>> print(risk_rules(CARTClassifier(class_weight="balanced").fit(X, y), y))
    IF age > 45 THEN yes (2 of 4 rows: 50%, against 20% of all rows)
    IF age <= 45 THEN no (6 of 6 rows: 100%, against 80% of all rows)
    """
    shares = y.value_counts(normalize=True)[tree.classes_].to_numpy()
    nodes, rules = tree.tree_, iter(tree.rules(tree.get_n_leaves()).splitlines())
    wording = _("({right:.0f} of {rows:.0f} rows: {share:.3g}%, against {usual:.3g}% of all rows)")
    found, waiting = [], [0]
    while waiting:  # From left to right, as the rules are.
        node = waiting.pop()
        waiting.extend(reversed(nodes.children(node)))
        if nodes.is_leaf[node]:
            counts = nodes.weight[node] * nodes.value[node] * shares / nodes.value[0]
            said, rows = nodes.value[node].argmax(), counts.sum()
            share, usual = 100 * counts[said] / rows, 100 * shares[said]
            size = wording.format(right=counts[said], rows=rows, share=share, usual=usual)
            found.append((share / usual, f"{next(rules).rpartition(' (')[0]} {size}"))
    lines = [rule for rise, rule in sorted(found, reverse=True)[:limit]]
    if len(found) > limit:
        note = _("... cut short: {shown} of {total:,} rules.")
        lines.append(note.format(shown=limit, total=len(found)))
    return "\n".join(lines)
