"""The table that one works out by hand at a node: each feature's best split, and its score."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from ..engine.batch import Batch
from ..engine.grower import place_thresholds
from ..engine.level import Choice, Level
from ..engine.targets import Rows
from ..engine.tree import STRIDE
from ..information import ROUNDING
from .model import TreeModel
from .text import listed, short_threshold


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
        numbers = self._parts_of_score(level, choice) | {"score": choice.score}
        rounding = ROUNDING * min(1, batch.summary.impurity[0]) / 10
        for name, part in numbers.items():
            part = np.where(np.abs(part[0]) <= rounding, 0, part[0])
            table[name] = np.where(can_split, part, np.nan)
        table["best"] = choice.best[0] & (batch.summary.impurity > 0)
        return table

    def _parts_of_score(self, level: Level, choice: Choice) -> dict[str, np.ndarray]:
        return choice.parts

    def _node_with_its_rows(self, X: Any, y: Any, node: int, sample_weight: Any) -> Batch:
        self._read_new(X)  # Refuses other columns.
        tree, root = self.tree_, copy(self)._root(X, y, sample_weight)
        shares = tree.arrivals(root.table.values, node)
        here = np.flatnonzero(shares)
        if len(here):
            rows = Rows(here, np.array([len(here)]), shares[here], root.rows.sample_weight)
            summary = root.target.summarise(rows)
            found = np.concatenate([summary.weight, summary.value[0]])
            fitted = np.append(tree.weight[node], tree.value[node])
            if len(found) == len(fitted) and np.allclose(found, fitted):
                return root.below(np.array([node]), rows, summary, here, branch=np.array([0]))
        raise ValueError(
            "These are not the rows that the tree was grown on. Give candidates the same X and y "
            "as fit, and the same sample_weight if there was one."
        )

    def _describe(self, batch: Batch, choice: Choice, j: int) -> str:
        if not np.isfinite(choice.splits.gain[0, j]):
            return ""
        feature, categories = np.array([j]), self.columns_.categories[j]
        asked, high = choice.splits.questions(feature)
        if categories is None:
            cut = feature, asked.threshold, high
            threshold, around = place_thresholds(batch.table, self._threshold, *cut)
            return f"≤ {short_threshold(threshold[0], *around[0])}"
        names = pd.Series(categories[asked.route_key % STRIDE].map(str))
        return listed([listed(list(side)) for _, side in names.groupby(asked.route_branch)], " | ")
