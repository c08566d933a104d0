"""Conditional inference trees, as R's package party grows them: test, then stop or cut.

Read id3.py first. As there, each array in `_choose` is a table with a row for each node and a
column for each feature.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from sklearn.base import is_classifier

from ..engine.batch import Batch
from ..engine.cuts import Cuts, fall_in_squared_error, ordered_by_z
from ..engine.level import Choice, Level
from ..engine.tree import Tree
from ..information import ROUNDING
from ..inputs import Regressor, check_number
from .model import TreeClassifier, TreeModel
from .text import why_one_leaf

# These are party's numbers.
MIN_SIDE_SHARE = 0.01  # Each side of a cut needs this share of the node's rows, and one row more.
TRIES = 2  # If the most significant feature has no allowed cut, one more feature is tried.


@dataclass(repr=False, eq=False)
class CTree(TreeModel):
    """What the classifier and the regressor share."""

    mincriterion: float = 0.95
    _keywords: KW_ONLY  # The parameters below are given by name.
    max_depth: int | None = None
    min_samples_split: int = 20
    min_samples_leaf: int = 7
    alpha: float = 0

    def _choose(self, level: Level) -> Choice:
        """Cut the feature that is most surely related to the target, if that is sure enough."""
        # 1. Test every feature against the target.
        statistic, freedom = independence_test(level, is_classifier(self))
        c = statistic.astype(np.float32).astype(float)  # About seven digits, so equal tests tie.
        criterion = (1 - p_value(c, freedom)) ** self.n_features_in_  # 1 - the adjusted p-value
        # Rank 0 has the largest criterion. Tiny p-values all give 1, and then the larger c wins.
        rank = np.lexsort((-c, -criterion)).argsort()  # lexsort sorts by its last key first.

        # 2. Stop, unless one of the best features is significant.
        is_significant = (rank < TRIES) & (criterion > self.mincriterion)

        # 3. Cut the best of those that has a cut. `ordered_by_z` lines categories up by excess.
        min_rows = np.maximum(self.min_samples_leaf, MIN_SIDE_SHARE * level.known.n_rows + 1)
        # Classes are cut by the largest c, and a numeric target as in CART.
        measure = largest_c if is_classifier(self) else fall_in_squared_error
        splits = level.best_splits(measure, categories=ordered_by_z, min_rows=min_rows)
        allowed = is_significant & np.isfinite(splits.gain)
        best = allowed & (rank == rank.min(axis=1, where=allowed, initial=TRIES, keepdims=True))
        return Choice(splits, best, parts={}, notes=np.hstack([statistic, freedom]))

    def _min_rows_to_split(self) -> float:
        return self.min_samples_split

    def _threshold(self, low: np.ndarray, high: np.ndarray, round_down: Callable) -> np.ndarray:
        """The largest value on the left."""
        return low

    def _grow(self, root: Batch) -> Tree:
        """Grow, and give each split its p-value for `plot_tree` to show."""
        tree = super()._grow(root)
        inner = np.flatnonzero(~tree.is_leaf)  # The nodes that ask a question.
        p = p_value(*np.hsplit(tree.notes, 2))[inner, tree.feature[inner]]  # Noted by `_choose`.
        tree.p_value[inner] = adjusted(p, self.n_features_in_)
        self.stopped_at_root_ = len(tree.parent) == 1
        return tree

    def node_tests(self, node: int = 0) -> pd.DataFrame:
        """The test of each column against the target, in one `node` (0 is the root).

        `statistic` is c. It has a chi-squared distribution with `df` degrees of freedom if the two
        are unrelated. `adjusted_p` allows for testing all m columns: it is 1 - (1 - `p_value`)^m,
        and party's criterion is 1 minus that. A node that was not tested has statistics of 0.
        """
        self._check_node(node)
        statistic, freedom = np.resize(self.tree_.notes[node], (2, self.n_features_in_))
        p = p_value(statistic, freedom)
        table = {"statistic": statistic, "df": freedom.astype(int), "p_value": p}
        return pd.DataFrame(table | {"adjusted_p": adjusted(p, len(p))}, self.columns_.names)

    def _remarks(self) -> list[str]:
        """Why a tree that never split did not."""
        if not self.stopped_at_root_ or self.max_depth == 0:
            return []
        p = self.node_tests()["adjusted_p"].min()
        return [why_one_leaf(self.tree_.weight[0], p, self.get_params())]

    def _check_parameters(self) -> None:
        check_number("mincriterion", self.mincriterion, 0, 1)
        check_number("min_samples_split", self.min_samples_split, 2, whole=True)
        check_number("min_samples_leaf", self.min_samples_leaf, 1, whole=True)


class CTreeClassifier(CTree, TreeClassifier):
    """A conditional inference tree (Hothorn, Hornik and Zeileis, 2006), with party's defaults.

    Each node tests every column against the class, and splits in two on the best only if
    1 - its adjusted p-value is above `mincriterion`; so the tree stops by itself. A node of fewer
    than `min_samples_split` rows is not tested. Each side needs `min_samples_leaf` rows, and 1% of
    the node's rows plus one. `max_depth` limits the questions on a path. `alpha` is the price of a
    leaf in pruning (chapter 10), not the significance level.

    >>> from slm_helpers import load
    >>> iris = load("iris")
    >>> CTreeClassifier().fit(iris.drop(columns="species"), iris["species"]).get_n_leaves()
    4
    """


class CTreeRegressor(Regressor, CTree):
    """A conditional inference tree for a numeric target, with `CTreeClassifier`'s parameters.

    >>> CTreeRegressor().fit([[x] for x in range(20)], [0] * 10 + [5] * 10).rules()
    IF x0 <= 9 THEN 0 (mean of 10 rows)
    IF x0 > 9 THEN 5 (mean of 10 rows)
    """


def independence_test(level: Level, has_classes: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's statistic c and its degrees of freedom; both 0 if there is no test.

    For classes, c = (N - 1) / S * sum of T_k² / n_k, and `explained` holds each T_k² / S.
    For a numeric target, c = (N - 1) R², with the R² of a straight line or of category means.
    """
    n, (explained, freedom) = level.known.n_rows, level.explained()  # N counts no gaps.
    if has_classes:
        shares = level.known.value  # n_k / N
        is_present = shares > ROUNDING  # A class that is absent from the node takes no part.
        statistic = (n - 1) / n * (explained / shares).sum(axis=2, where=is_present)
        freedom *= is_present.sum(axis=2) - 1  # (L - 1)(K - 1), or K - 1 for a number
    else:
        variance = level.known.impurity
        statistic = (n - 1) * explained[..., 0] / (n * variance)
        freedom *= variance > ROUNDING * level.impurity  # A constant target has no test.
    is_testable = (freedom > 0) & (n > 1)
    return np.where(is_testable, statistic, 0), np.where(is_testable, freedom, 0)


def largest_c(cuts: Cuts) -> np.ndarray:
    """Each cut's c of "goes left" against "is in this class", for the class of largest c."""
    share = cuts.total / cuts.weight  # n_k / N
    variance = share * (1 - share)
    squares = np.where(variance > ROUNDING, cuts.excess() ** 2 / variance, 0)  # The excess is T.
    return squares.max(axis=0) / cuts.balance()  # Balance is S. A factor (N - 1) / N is left out.


def p_value(statistic: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """Chapter 11's chi2.sf(c, d). Where there was nothing to test, c is 0 and this is 1."""
    return chdtrc(np.maximum(freedom, 1), statistic)


def adjusted(p: np.ndarray, n_tests: int) -> np.ndarray:
    """Šidák's 1 - (1 - p)^m, in a form that keeps the digits of a tiny p."""
    with np.errstate(divide="ignore"):
        return 0.0 - np.expm1(n_tests * np.log1p(-p))  # log1p(x) = log(1 + x); expm1(x) = e^x - 1
