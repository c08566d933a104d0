"""The table that one works out by hand at a node: each feature's best split, and its score."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ..engine.batch import Batch
from ..engine.grower import grow
from ..engine.level import Choice, Level
from ..engine.rows import Rows
from ..information import ROUNDING
from .model import TreeModel
from .text import listed


class ShowsCandidates(TreeModel):
    """A tree that can show how it chose each question."""

    @np.errstate(divide="ignore", invalid="ignore")  # Features with no split are masked.
    def candidates(self, X: Any, y: Any, node: int = 0, sample_weight: Any = None) -> pd.DataFrame:
        """What each feature offers at `node`, given the `X`, `y` and weights that `fit` was given.

        The table has each feature's best `split`, the parts of its `score`, and that score. `best`
        marks every feature that ties for first among those that the algorithm allows, and the tree
        asks about the first of them. A feature that cannot be split there has gaps for numbers.
        In a leaf, the table shows what growing on would do.

        >>> from slm_helpers import ID3Classifier, load
        >>> loans = load("loans")
        >>> X, y = loans.drop(columns="approved"), loans["approved"]
        >>> ID3Classifier().fit(X, y).candidates(X, y)["gain"].round(3).to_dict()
        {'age': 0.083, 'job': 0.324, 'house': 0.42, 'credit': 0.363}
        """
        self._check_node(node)
        batch = self._node_with_its_rows(X, y, node, sample_weight)
        level = Level(batch)
        choice = self._choose(level)
        can_split = np.isfinite(choice.splits.gain[0])
        table = pd.DataFrame(index=pd.Index(self.columns_.names, name="feature"))
        table["split"] = [self._describe(batch, choice, j) for j in range(len(table))]
        rounding = ROUNDING * min(1, batch.summary.impurity[0]) / 10
        for name, part in self._parts_of_score(level, choice).items():
            part = np.where(np.abs(part[0]) <= rounding, 0, part[0])
            table[name] = np.where(can_split, part, np.nan)
        table["best"] = choice.best[0] & (batch.summary.impurity > 0)
        return table

    def _parts_of_score(self, level: Level, choice: Choice) -> dict[str, np.ndarray]:
        return choice.parts

    def _node_with_its_rows(self, X: Any, y: Any, node: int, sample_weight: Any) -> Batch:
        self._read_new(X)  # Refuses other columns.
        tree, root = self.tree_, copy(self)._root(X, y, sample_weight)
        rows, shares, below = root.rows.number, np.ones(len(root.rows.number)), node
        while below:
            shares *= tree.passes(root.table.values, rows, np.full(len(rows), below))
            below = tree.parent[below]
        if len(here := np.flatnonzero(shares)):
            batch = Batch.of(root.table, Rows(np.array([len(here)]), here, shares[here]))
            found = np.append(batch.summary.weight, batch.summary.value)
            fitted = np.append(tree.weight[node], tree.value[node])
            if len(found) == len(fitted) and np.allclose(found, fitted):
                return batch
        raise ValueError(
            "These are not the rows that the tree was grown on. Give candidates the same X and y "
            "as fit, and the same sample_weight if there was one."
        )

    def _describe(self, batch: Batch, choice: Choice, j: int) -> str:
        """The branches of a stump that is made to ask about feature `j`."""
        forced = np.isfinite(choice.splits.gain) & (np.arange(self.n_features_in_) == j)
        choice = choice._replace(best=forced)
        stump = grow(
            batch, lambda level: choice, self._threshold, lambda _, depth: np.array([not depth])
        )
        labels = list(map(self._with_tree(stump)._narrator.branch, stump.children(0)))
        return listed(labels if np.isnan(stump.threshold[0]) else labels[:1], " | ")
