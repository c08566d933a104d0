"""What every tree can do once it is grown: predict, explain itself, and be pruned."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from ..engine.batch import Batch, Table
from ..engine.cuts import SLACK
from ..engine.grower import grow
from ..engine.level import Choice, Level
from ..engine.rows import Rows, Summary, Target
from ..engine.tree import Tree, midpoint
from ..information import entropy_of_shares
from ..inputs import Classifier, Model, check_number
from . import pruning
from .text import Narrator, Text
from .weights import row_weights

MAX_ROWS_TIMES_CLASSES = 50_000_000


class TreeModel(Model):
    """A decision tree. Each algorithm supplies `_choose`, its rule for splitting a node."""

    max_depth: int | None
    alpha: float
    _fitted_last = "tree_"
    _dates: tuple[str, ...] = ()
    _choose: Callable[[Level], Choice]
    _check_parameters: Callable[[], None]

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree on the table `X` (rows, columns) and the target `y` of each row.

        Numeric columns are split by thresholds. Text, category and bool columns are categories.
        A row with a gap goes down every branch, in proportion to the branches' weights.
        """
        return self._fit(X, y, None)

    def predict(self, X: Any) -> np.ndarray:
        """The prediction for each row of `X`: a class, or for a regressor a number."""
        return self._decide(self._tree.predict(self._read_new(X)))

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return int(self._tree.is_leaf.sum())

    def get_depth(self) -> int:
        """The number of questions on the longest path; 0 for a single leaf."""
        return int(self._tree.depth.max())

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the fall in impurity over all splits; zeros for a single leaf."""
        tree = self._tree
        fall = tree.fall(tree.weight * tree.impurity)
        total = np.bincount(tree.feature + 1, fall, self.n_features_in_ + 1)[1:]
        return total / (total.sum() or 1)

    def nodes(self) -> pd.DataFrame:
        """The tree as a table, indexed by node; the root is 0, and its `parent` is -1.

        `branch` is the answer that leads into the node, and `feature` the column that it asks
        about (a gap in a leaf). `rows` is its training weight, `prediction` what it would say as
        a leaf, and `cost` what it would then cost in pruning.
        """
        tree, narrator = self._tree, self._narrator
        table = {
            "parent": tree.parent,
            "depth": tree.depth,
            "branch": ["", *map(narrator.branch, range(1, len(tree.parent)))],
            "feature": np.array([*self.columns_.names, None])[tree.feature],
            "threshold": tree.threshold,
            "rows": tree.weight,
            "prediction": self._decide(tree.value),
            "impurity": tree.impurity,
            "cost": self._leaf_cost(tree),
        }
        return pd.DataFrame(table).rename_axis("node")

    def rules(self, limit: int | None = 50) -> str:
        """The tree as text, with one if-then rule a line. `limit=None` never cuts it short."""
        if limit is not None:
            check_number("limit", limit, 1, whole=True)
        return Text.of_lines(self._narrator.rules(limit) + self._remarks())

    def explain(self, row: Any) -> str:
        """As text, how one `row` (a list, dict, Series or one-row table) gets its prediction."""
        values = self._read_new(self._one_row(row))
        return Text.of_lines(self._narrator.explain(values) + self._remarks())

    def visits(self, row: Any) -> dict[int, float]:
        """The nodes that one `row` reaches, each with the share of the row that gets there."""
        return self._tree.visits(self._read_new(self._one_row(row)))

    def branch_label(self, node: int) -> str:
        """The answer that leads into a node other than the root, such as "≤ 2.45" or "sunny"."""
        self._check_node(node, lowest=1)
        return self._narrator.branch(node)

    def prune(self, alpha: float) -> Self:
        """A copy with the smallest subtree that minimises the leaves' cost + `alpha` * leaves.

        A leaf costs its training rows times its impurity, so alpha is N times scikit-learn's
        `ccp_alpha`.
        """
        check_number("alpha", alpha, 0)
        pruned = self._with_tree(pruning.prune_at(self._tree, self._leaf_cost(self._tree), alpha))
        pruned.alpha = max(self.alpha, alpha)  # So that a clone grows the same tree.
        return pruned

    def collapse(self, nodes: Iterable[int]) -> Self:
        """A copy in which the listed `nodes` are leaves. The copy numbers its nodes afresh."""
        cut = np.zeros_like(self._tree.is_leaf)
        for node in nodes:
            self._check_node(node)
            cut[node] = True
        return self._with_tree(self.tree_.collapse(cut))

    def with_dates(self, names: Iterable[str]) -> Self:
        """A copy that prints and draws the columns `names`, days since 1970, as dates.

        >>> from slm_helpers import CARTClassifier
        >>> CARTClassifier().fit([[0], [2]], ["old", "new"]).with_dates(["x0"]).branch_label(1)
        '≤ 1970-01-02'
        """
        twin = copy(self)
        twin._dates = tuple(names)
        return twin

    def pruning_path(self) -> pd.DataFrame:
        """The weakest-link sequence, with a row for each subtree that `prune` can give.

        `alpha` is the lowest value that gives the subtree, and `n_leaves` its size. `cost` is the
        sum of its leaves' costs, without the alpha * n_leaves that pruning adds.
        """
        return pruning.pruning_path(self._tree, self._leaf_cost(self._tree))

    # What an algorithm may change.

    def _min_rows_to_split(self) -> float:
        return 2

    def _impurity(self, shares: np.ndarray) -> np.ndarray:
        return entropy_of_shares(shares)

    def _threshold(self, low: np.ndarray, high: np.ndarray, round_down: Callable) -> np.ndarray:
        """Where to put the threshold of a cut between the values `low` and `high`."""
        return midpoint(low, high)

    def _grow(self, root: Batch) -> Tree:
        return grow(root, self._choose, self._threshold, self._may_split)

    def _leaf_cost(self, tree: Tree) -> np.ndarray:
        return tree.weight * tree.impurity

    def _remarks(self) -> list[str]:
        return []

    # What all share.

    def _fit(self, X: Any, y: Any, sample_weight: Any) -> Self:
        self._check_parameters()
        check_number("alpha", self.alpha, 0)
        if self.max_depth is not None:
            check_number("max_depth", self.max_depth, 0, whole=True)
        tree = self._grow(self._root(X, y, sample_weight))
        self.tree_ = pruning.prune_at(tree, self._leaf_cost(tree), self.alpha)
        return self

    def _may_split(self, nodes: Summary, depth: int) -> np.ndarray:
        is_large = nodes.n_rows >= self._min_rows_to_split() - SLACK
        return is_large & (nodes.impurity > 0) & (depth != self.max_depth)

    def _root(self, X: Any, y: Any, sample_weight: Any) -> Batch:
        """Read the training rows into one node, leaving out those that weigh nothing."""
        values, y = self._read_training(X, y)
        weight = row_weights(self, X, y, sample_weight)
        if not weight.all():
            values, y, weight = (part[weight > 0] for part in (values, y, weight))
        rows = Rows(np.array([len(y)]), np.arange(len(y)), np.ones(len(y)))
        return Batch.of(Table(values, self.columns_, self._target(y, weight)), rows)

    def _target(self, y: np.ndarray, weight: np.ndarray) -> Target:
        if not is_classifier(self):
            return Target(y[None], np.zeros(len(y), dtype=int), weight, None)
        if len(y) * len(self.classes_) > MAX_ROWS_TIMES_CLASSES:
            raise ValueError(
                f"{len(y):,} rows in {len(self.classes_)} classes would need too much memory: the "
                f"limit is {MAX_ROWS_TIMES_CLASSES:,} rows times classes. Merge rare classes, or "
                "take a sample of the rows."
            )
        return Target(y == np.arange(len(self.classes_))[:, None], y, weight, self._impurity)

    def _decide(self, values: np.ndarray) -> np.ndarray:
        """From class shares or means to predictions."""
        return self.classes_.take(values.argmax(axis=1)) if is_classifier(self) else values[:, 0]

    def _check_node(self, node: int, lowest: int = 0) -> None:
        check_number("node", node, lowest, len(self._tree.parent) - 1, whole=True)

    def _predict_along(self, X: Any, alphas: np.ndarray) -> tuple[np.ndarray, ...]:
        tree, values = self._tree, self._read_new(X)
        return pruning.predictions_along(tree, self._leaf_cost(tree), values, alphas, self._decide)

    def _with_tree(self, tree: Tree) -> Self:
        twin = copy(self)
        twin.tree_ = tree
        return twin

    @property
    def _tree(self) -> Tree:
        self._require_fit()
        return self.tree_

    @property
    def _narrator(self) -> Narrator:
        return Narrator(self._tree, self.columns_, getattr(self, "classes_", None), self._dates)


class TreeClassifier(Classifier, TreeModel):
    """A tree whose leaves hold class shares. A tie goes to the first class in `classes_`."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares in each row's leaf, as (rows, classes) in the order of `classes_`."""
        return self._tree.predict(self._read_new(X))


class TakesWeights(TreeModel):
    """A tree whose rows may be weighted."""

    min_weight_fraction_leaf: float

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree on the table `X` (rows, columns) and the target `y` of each row.

        `sample_weight` has a number of 0 or more for each row. A classifier multiplies it by its
        `class_weight`: a dict from class to weight, or "balanced" for weights in inverse proportion
        to the classes' sizes. Weights enter impurities and predictions, while minimum sizes count
        rows. They are rescaled to average 1, and a row of weight 0 is left out. A split needs two
        branches that each hold `min_weight_fraction_leaf` of the whole weight.

        >>> from slm_helpers import CARTClassifier
        >>> CARTClassifier().fit([[0], [0]], ["a", "b"], sample_weight=[1, 3]).predict_proba([[0]])
        array([[0.25, 0.75]])
        """
        check_number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
        return self._fit(X, y, sample_weight)
