"""ID3, C4.5, CART and conditional inference trees: each is a split rule on the one grower."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ..information import entropy_of_shares, gini_of_shares
from ..inputs import check_choice, check_number
from . import pruning
from .cuts import SLACK, Measure, fall_in_entropy, fall_in_squares
from .inference import CTreeRule, adjusted, p_value
from .model import TreeClassifier, TreeModel, TreeRegressor
from .splitters import C45Rule, CARTRule, ID3Rule
from .structure import Tree


class ID3Classifier(TreeClassifier):
    """The book's algorithm 5.2: split on the largest information gain, a branch per category.

    `criterion="gain_ratio"` gives the book's C4.5, algorithm 5.3. A node is a leaf if its best
    score is below `epsilon`, or if no gain is positive. A numeric column is cut in two, at the
    midpoint with the largest gain. `max_depth` limits the questions on a path, and `alpha` prunes
    as `prune` does, with entropy in bits.
    """

    def __init__(
        self,
        criterion: str = "gain",
        epsilon: float = 0,
        *,
        max_depth: int | None = None,
        alpha: float = 0,
    ) -> None:
        self.criterion = criterion
        self.epsilon = epsilon
        self.max_depth = max_depth
        self.alpha = alpha

    def _rule(self) -> ID3Rule:
        check_choice("criterion", self.criterion, ("gain", "gain_ratio"))
        check_number("epsilon", self.epsilon, 0)
        return ID3Rule(self.criterion == "gain_ratio", self.epsilon)


class C45Classifier(TreeClassifier):
    """Quinlan's C4.5, as Weka's J48 grows and prunes it without subtree raising.

    A split needs two branches of `min_cases` rows or more. `confidence`, above 0 and up to 0.5,
    sets the pruning by estimated error: smaller prunes more, and None does not prune.
    `max_depth` limits the questions on a path.
    """

    def __init__(
        self, confidence: float | None = 0.25, min_cases: float = 2, *, max_depth: int | None = None
    ) -> None:
        self.confidence = confidence
        self.min_cases = min_cases
        self.max_depth = max_depth

    def _rule(self) -> C45Rule:
        if self.confidence is not None:
            check_number("confidence, unless it is None,", self.confidence, 1e-300, 0.5)
        check_number("min_cases", self.min_cases, 1)
        return C45Rule(self.min_cases)

    def _finish(self, tree: Tree, rule: Any) -> Tree:
        return pruning.prune_like_c45(tree, self.confidence)


class CARTClassifier(TreeClassifier):
    """Breiman's CART: two-way splits that lower the `criterion`, "gini" or "entropy", most.

    A categorical column is split into two sets: the best of all subsets for up to 12 categories
    in the node, and above that the best cut of the categories ordered by a common class's share.
    A node of fewer than `min_samples_split` rows is a leaf, and each side of a split needs
    `min_samples_leaf` rows. `max_depth` limits the questions on a path. `alpha` prunes as `prune`
    does; with `cost="error"` a leaf costs its misclassified rows, as in R's rpart.
    """

    def __init__(
        self,
        criterion: str = "gini",
        cost: str = "impurity",
        *,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        alpha: float = 0,
    ) -> None:
        self.criterion = criterion
        self.cost = cost
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.alpha = alpha

    def _rule(self) -> CARTRule:
        check_choice("criterion", self.criterion, ("gini", "entropy"))
        check_choice("cost", self.cost, ("impurity", "error"))
        return _cart_rule(self, fall_in_squares if self.criterion == "gini" else fall_in_entropy)

    def _impurity(self) -> Callable[[np.ndarray], np.ndarray]:
        return gini_of_shares if self.criterion == "gini" else entropy_of_shares

    def _cost(self, tree: Tree) -> np.ndarray:
        return pruning.errors(tree) if self.cost == "error" else super()._cost(tree)


class CARTRegressor(TreeRegressor):
    """A least-squares regression tree, the book's algorithm 5.5. A leaf predicts its mean.

    The parameters are those of `CARTClassifier`. In pruning, a leaf costs its squared error.
    """

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        alpha: float = 0,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.alpha = alpha

    def _rule(self) -> CARTRule:
        return _cart_rule(self, fall_in_squares)


class _CTree(TreeModel):
    def __init__(
        self,
        mincriterion: float = 0.95,
        *,
        max_depth: int | None = None,
        min_samples_split: int = 20,
        min_samples_leaf: int = 7,
    ) -> None:
        self.mincriterion = mincriterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf

    def node_tests(self, node: int = 0) -> pd.DataFrame:
        """The test of each column against the target, in one `node` (0 is the root).

        `statistic` follows a chi-squared law with `df` degrees of freedom if the two are
        unrelated. `adjusted_p` allows for testing all m columns: it is 1 - (1 - `p_value`)^m, and
        party's criterion is 1 minus that. A node that was not tested has statistics of 0.
        """
        check_number("node", node, 0, len(self._tree.parent) - 1, whole=True)
        statistic, freedom = self.tests_[self.tree_.origin[node]]
        p = p_value(statistic, freedom)
        table = {"statistic": statistic, "df": freedom.astype(int), "p_value": p}
        return pd.DataFrame(table | {"adjusted_p": adjusted(p, len(p))}, self.columns_.names)

    def _rule(self) -> CTreeRule:
        check_number("mincriterion", self.mincriterion, 0, 1)
        return CTreeRule(self.mincriterion, *_sizes(self))

    def _finish(self, tree: Tree, rule: Any) -> Tree:
        self.tests_ = np.zeros((len(tree.parent), 2, self.n_features_in_))
        for nodes, tests in rule.tested:
            self.tests_[nodes] = tests
        inner = (~tree.is_leaf).nonzero()[0]
        p = p_value(*self.tests_[inner, :, tree.feature[inner]].T)
        tree.p_value[inner] = adjusted(p, self.n_features_in_)
        return tree

    def _remarks(self) -> list[str]:
        rows, smallest_p = self.tree_.weight[0], self.node_tests()["adjusted_p"].min()
        if len(self.tests_) > 1 or self.max_depth == 0:
            return []
        if rows < self.min_samples_split - SLACK:
            why = f"{rows:g} rows are too few to test; it takes {self.min_samples_split}"
            why += " (min_samples_split)"
        elif 1 - smallest_p > self.mincriterion:
            why = f"no cut leaves {self.min_samples_leaf} rows (min_samples_leaf) on each side"
        else:
            why = f"the smallest adjusted p-value, {smallest_p:.3g}, is not significant"
        return [f"The tree is one leaf because {why}."]


class CTreeClassifier(_CTree, TreeClassifier):
    """A conditional inference tree (Hothorn, Hornik and Zeileis, 2006), with party's defaults.

    Each node tests every column against the class, and splits in two on the best only if
    1 - its adjusted p-value is above `mincriterion`; so the tree stops by itself. A node of fewer
    than `min_samples_split` rows is not tested. Each side needs `min_samples_leaf` rows, and 1% of
    the node's rows plus one. `max_depth` limits the questions on a path.
    """


class CTreeRegressor(_CTree, TreeRegressor):
    """A conditional inference tree for a numeric target, with `CTreeClassifier`'s parameters."""


def _cart_rule(model: CARTClassifier | CARTRegressor, measure: Measure) -> CARTRule:
    min_split, min_leaf = _sizes(model)
    return CARTRule(measure, max(min_split, 2 * min_leaf), min_leaf)


def _sizes(model: CARTClassifier | CARTRegressor | _CTree) -> tuple[int, int]:
    check_number("min_samples_split", model.min_samples_split, 2, whole=True)
    check_number("min_samples_leaf", model.min_samples_leaf, 1, whole=True)
    return model.min_samples_split, model.min_samples_leaf
