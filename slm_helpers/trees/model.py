"""What every tree can do once it is grown: predict, explain itself, and be pruned."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags

from ..information import entropy_of_shares, settle_ties
from ..inputs import Model, check_number
from . import pruning
from .grower import grow
from .splitters import SplitRule
from .structure import Tree
from .targets import Classes, Numbers, Target
from .text import Narrator, Text

MAX_ROWS_TIMES_CLASSES = 50_000_000


class TreeModel(Model):
    """A decision tree. Subclasses supply the split rule, and what to do after growing."""

    max_depth: int | None
    _scale = 1.0  # The tree holds impurities of y / _scale.

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree on the table `X` (rows, columns) and the target `y` of each row.

        Numeric columns are split by thresholds. Text, category and bool columns are categories.
        A row with a gap goes down every branch, in proportion to the branches' weights.
        """
        if self.max_depth is not None:
            check_number("max_depth", self.max_depth, 0, whole=True)
        rule = self._rule()
        values, target = self._read_training(X, y)
        tree = grow(values, self.columns_, self._target(target), rule, self.max_depth)
        tree.value *= self._scale
        self.tree_ = self._finish(tree, rule)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The prediction for each row of `X`: a class, or for a regressor a number."""
        return self._decide(self._predict_values(X))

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
        with np.errstate(over="ignore"):
            table = {
                "parent": tree.parent,
                "depth": tree.depth,
                "branch": ["", *map(narrator.branch, range(1, len(tree.parent)))],
                "feature": np.array([*self.columns_.names, None])[tree.feature],
                "threshold": tree.threshold,
                "rows": tree.weight,
                "prediction": self._decide(tree.value),
                "impurity": tree.impurity * self._scale * self._scale,
                "cost": self._cost(tree) * self._scale * self._scale,
            }
        return pd.DataFrame(table).rename_axis("node")

    def rules(self, limit: int | None = 50) -> str:
        """The tree as text, with one if-then rule a line. `limit=None` never cuts it short."""
        if limit is not None:
            check_number("limit", limit, 1, whole=True)
        return Text("\n".join(self._narrator.rules(limit) + self._remarks()))

    def explain(self, row: Any) -> str:
        """As text, how one `row` (a list, dict, Series or one-row table) gets its prediction."""
        values, narrator = self._read_new(self._one_row(row)), self._narrator
        value = self.tree_.predict(values)[0]
        verdict = f"prediction: {narrator.outcome(value)}"
        if narrator.classes is not None:
            verdict += f", with probability {value.max():.3g}"
        lines = narrator.path(values[0], self.tree_.visits(values))
        return Text("\n".join([*lines, verdict, *self._remarks()]))

    def visits(self, row: Any) -> dict[int, float]:
        """The nodes that one `row` reaches, each with the share of the row that gets there."""
        return self._tree.visits(self._read_new(self._one_row(row)))

    def branch_label(self, node: int) -> str:
        """The answer that leads into a node other than the root, such as "≤ 2.45" or "sunny"."""
        check_number("node", node, 1, len(self._tree.parent) - 1, whole=True)
        return self._narrator.branch(node)

    def prune(self, alpha: float) -> Self:
        """A copy with the smallest subtree that minimises the leaves' cost + `alpha` * leaves.

        A leaf costs its training rows times its impurity, so alpha is N times scikit-learn's
        `ccp_alpha`.
        """
        pruned = self._with_tree(self._prune(self._tree, alpha))
        if hasattr(self, "alpha"):
            pruned.set_params(alpha=max(self.alpha, alpha))
        return pruned

    def collapse(self, nodes: Iterable[int]) -> Self:
        """A copy in which the listed `nodes` are leaves. The copy numbers its nodes afresh."""
        cut = np.zeros_like(self._tree.is_leaf)
        for node in nodes:
            check_number("each node", node, 0, len(cut) - 1, whole=True)
            cut[node] = True
        return self._with_tree(self.tree_.collapse(cut))

    def pruning_path(self) -> pd.DataFrame:
        """The weakest-link sequence, with a row for each subtree that `prune` can give.

        `alpha` is the lowest value that gives the subtree, and `n_leaves` its size. `cost` is the
        sum of its leaves' costs, without the alpha * n_leaves that pruning adds.
        """
        alphas, n_leaves, costs = pruning.pruning_path(self._tree, self._cost(self._tree))
        unit = self._scale * self._scale
        if not 1e-300 < unit < 1e300:
            raise ValueError("The squared errors of y do not fit into a float. Rescale y first.")
        return pd.DataFrame({"alpha": alphas * unit, "n_leaves": n_leaves, "cost": costs * unit})

    def _rule(self) -> SplitRule:
        """Check the parameters, and make the split rule."""
        raise NotImplementedError

    def _target(self, y: np.ndarray) -> Target:
        raise NotImplementedError

    def _decide(self, values: np.ndarray) -> np.ndarray:
        """From class shares or means to predictions."""
        raise NotImplementedError

    def _finish(self, tree: Tree, rule: Any) -> Tree:
        return self._prune(tree, getattr(self, "alpha", 0))

    def _cost(self, tree: Tree) -> np.ndarray:
        return tree.weight * tree.impurity

    def _remarks(self) -> list[str]:
        return []

    def _prune(self, tree: Tree, alpha: float) -> Tree:
        check_number("alpha", alpha, 0)
        return pruning.prune_at(tree, self._cost(tree), float(alpha) / self._scale / self._scale)

    def _predict_values(self, X: Any) -> np.ndarray:
        return self._tree.predict(self._read_new(X))

    def _predict_along(self, X: Any, alphas: np.ndarray) -> tuple[np.ndarray, ...]:
        tree, alphas = self._tree, alphas / self._scale / self._scale
        rows, ends, values = pruning.predictions_along(
            tree, self._cost(tree), self._read_new(X), alphas
        )
        return rows, ends, self._decide(settle_ties(values))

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
        return Narrator(self._tree, self.columns_, getattr(self, "classes_", None))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class TreeClassifier(ClassifierMixin, TreeModel):
    """A tree whose leaves hold class shares. A tie goes to the first class in `classes_`."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares in each row's leaf, as (rows, classes) in the order of `classes_`."""
        return self._predict_values(X)

    def _impurity(self) -> Callable[[np.ndarray], np.ndarray]:
        return entropy_of_shares

    def _target(self, y: np.ndarray) -> Target:
        if len(y) * len(self.classes_) > MAX_ROWS_TIMES_CLASSES:
            raise ValueError(
                f"{len(y):,} rows in {len(self.classes_)} classes would need too much memory: the "
                f"limit is {MAX_ROWS_TIMES_CLASSES:,} rows times classes. Merge rare classes, or "
                "take a sample of the rows."
            )
        return Classes(y.astype(np.int16), len(self.classes_), self._impurity())

    def _decide(self, values: np.ndarray) -> np.ndarray:
        return self.classes_.take(values.argmax(axis=1))


class TreeRegressor(RegressorMixin, TreeModel):
    """A tree whose leaves hold the mean of their training rows' targets."""

    def _target(self, y: np.ndarray) -> Target:
        # Squares of extreme values overflow or vanish. Dividing by a power of 2 loses no digit.
        exponent = int(np.frexp(np.abs(y).max())[1]) - 1
        self._scale = 2.0**exponent if abs(exponent) > 400 else 1.0
        return Numbers(y / self._scale)

    def _decide(self, values: np.ndarray) -> np.ndarray:
        return values[:, 0]
