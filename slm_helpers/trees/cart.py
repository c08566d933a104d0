"""CART, the book's algorithms 5.5 and 5.6: split in two wherever the impurity falls most.

Read id3.py first. As there, each array in `_choose` is a table with a row for each node and a
column for each feature. The pruning of chapter 10 is in pruning.py.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from ..engine.cuts import Measure, best_subset, fall_in_entropy, fall_in_gini, fall_in_squared_error
from ..engine.level import Choice, Level
from ..engine.tree import Tree
from ..information import entropy_of_shares, gini_of_shares
from ..inputs import Regressor, check_choice, check_number
from . import pruning
from .candidates import ShowsCandidates
from .model import TakesWeights, TreeClassifier
from .weights import ClassWeight


@dataclass(repr=False, eq=False, kw_only=True)
class CART(TakesWeights, ShowsCandidates):
    """What the classifier and the regressor share: all but their measure of impurity."""

    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_weight_fraction_leaf: float = 0
    alpha: float = 0

    def _choose(self, level: Level) -> Choice:
        """Take the two-way split whose sides are left with the least impurity."""
        splits = level.best_splits(
            self._fall_in_impurity(),
            categories=best_subset,
            min_rows=self.min_samples_leaf,
            min_weight_fraction=self.min_weight_fraction_leaf,
        )
        # The gain is the fall in impurity. Even 0 is taken, as the next split may gain much (XOR).
        can_split = np.isfinite(splits.gain)  # A feature with no split has gain -inf.
        return splits.take_best(splits.gain, can_split)

    def _fall_in_impurity(self) -> Measure:
        return fall_in_squared_error  # The regressor's; the classifier has its own.

    def _min_rows_to_split(self) -> float:
        return max(self.min_samples_split, 2 * self.min_samples_leaf)  # Enough for both sides.

    def _parts_of_score(self, level: Level, choice: Choice) -> dict[str, np.ndarray]:
        """Columns for `candidates`. Solves gain = (before - after) * share of rows with no gap."""
        before, gain = level.known.impurity, choice.splits.gain
        after = np.maximum(before - gain * level.weight / level.known.weight, 0)
        return {"impurity_before": before, "impurity_after": after, "score": gain}

    def _check_parameters(self) -> None:
        check_number("min_samples_split", self.min_samples_split, 2, whole=True)
        check_number("min_samples_leaf", self.min_samples_leaf, 1, whole=True)


@dataclass(repr=False, eq=False)
class CARTClassifier(CART, TreeClassifier):
    """Breiman's CART: two-way splits that lower the `criterion`, "gini" or "entropy", most.

    A categorical column is split into two sets: the best of all subsets for up to 12 categories
    in the node, and above that the best cut of the categories ordered by a common class's share.
    A node of fewer than `min_samples_split` rows is a leaf, and each side of a split needs
    `min_samples_leaf` rows. `max_depth` limits the questions on a path. `alpha` is the price of a
    leaf in pruning (chapter 10); with `cost="error"` a leaf costs its misclassified rows, as in
    R's rpart. For the weights of chapter 15, see `fit`.

    >>> CARTClassifier().fit([[1], [2], [3], [4]], ["no", "no", "no", "yes"]).rules()
    IF x0 <= 3.5 THEN no (3 of 3 rows)
    IF x0 > 3.5 THEN yes (1 of 1 row)
    """

    criterion: str = "gini"
    cost: str = "impurity"
    _keywords: KW_ONLY  # The parameters below are given by name.
    class_weight: ClassWeight = None

    def _impurity(self, shares: np.ndarray) -> np.ndarray:
        return gini_of_shares(shares) if self.criterion == "gini" else entropy_of_shares(shares)

    def _fall_in_impurity(self) -> Measure:
        return fall_in_gini if self.criterion == "gini" else fall_in_entropy

    def _leaf_cost(self, tree: Tree) -> np.ndarray:
        return pruning.errors(tree) if self.cost == "error" else super()._leaf_cost(tree)

    def _check_parameters(self) -> None:
        check_choice("criterion", self.criterion, ("gini", "entropy"))
        check_choice("cost", self.cost, ("impurity", "error"))
        super()._check_parameters()


class CARTRegressor(Regressor, CART):
    """A least-squares regression tree, the book's algorithm 5.5. A leaf predicts its mean.

    The parameters are those of `CARTClassifier`. In pruning, a leaf costs its squared error.

    >>> CARTRegressor(max_depth=1).fit([[1], [2], [3], [4]], [1, 2, 8, 9]).rules()
    IF x0 <= 2.5 THEN 1.5 (mean of 2 rows)
    IF x0 > 2.5 THEN 8.5 (mean of 2 rows)
    """
