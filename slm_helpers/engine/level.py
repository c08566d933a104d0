"""What an algorithm sees of the nodes that it splits.

Every array here has a row for each node and a column for each feature, or one column for all.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..information import ROUNDING, xlog2x
from .batch import GAP, Batch
from .categories import Search, branch_each
from .cuts import BestCut, Measure, best_cut
from .groups import Groups, line_up
from .targets import Numbers, times
from .tree import NOWHERE, STRIDE, Questions

FINEST = 0.01  # The least share of the usual tolerance that still covers rounding.


@dataclass
class Splits:
    """The best split of each node on each feature. Where there is none, its gain is -inf."""

    gain: np.ndarray  # The fall in impurity among the known rows, times their share.
    low: np.ndarray  # The values on both sides of a numeric feature's cut.
    high: np.ndarray
    split_information: np.ndarray  # The entropy of the branches; only with `branch_each`.
    n_cuts: np.ndarray  # How many the best was picked from; only with `branch_each`.
    tolerance: np.ndarray  # One for each node. Scores that are closer than this tie.
    categories: list[tuple[Groups, np.ndarray]]  # With the branch of each group.

    def take_best(self, score: np.ndarray, allowed: np.ndarray, **parts: np.ndarray) -> "Choice":
        """In each node, the first allowed feature of the top `score`. `parts` explain the score."""
        contest = np.where(allowed, score, -np.inf)
        best = allowed & (contest >= (contest.max(axis=1) - self.tolerance)[:, None])
        return Choice(self, score, best, parts)

    def questions(self, feature: np.ndarray) -> tuple[Questions, np.ndarray]:
        """Each node's split on its `feature`, with `low` as the threshold; and its `high`."""
        nodes = np.arange(len(feature))
        low = np.where(feature == NOWHERE, np.nan, self.low[nodes, feature])
        n_children, key, branch = 2 * np.isfinite(low), nodes[:0], nodes[:0]
        if self.categories:
            key, branch = self._routes(feature)
            np.maximum.at(n_children, key // STRIDE, branch + 1)
        first_child = np.where(n_children, n_children.cumsum() - n_children, NOWHERE)
        questions = Questions(feature, low, first_child, n_children, key, branch)
        return questions, self.high[nodes, feature]

    def _routes(self, feature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        keys, branches = [], []
        for groups, branch in self.categories:
            won = (groups.columns[:, None] == feature).ravel()
            kept = (groups.spread(won) & (groups.value != GAP)).nonzero()[0]
            keys.append(groups.spread(groups.node)[kept] * STRIDE + groups.value[kept].astype("i8"))
            branches.append(branch[kept])
        key = np.concatenate(keys)
        order = key.argsort(kind="stable")
        return key[order], np.concatenate(branches)[order]


class Choice(NamedTuple):
    """An algorithm's verdict. A node asks about its first `best` feature, or is a leaf."""

    splits: Splits
    score: np.ndarray
    best: np.ndarray
    parts: dict[str, np.ndarray]
    notes: np.ndarray = np.zeros((1, 0))  # A row for each node, which the tree keeps.


class Relations(NamedTuple):
    """How each feature bears on the target, among the rows where the feature is known.

    The first three have a last axis for each class's 0-or-1 column, or for the numeric target.
    """

    mean: np.ndarray
    variance: np.ndarray
    explained: np.ndarray  # The sum of squares that a straight line, or category means, explain.
    freedom: np.ndarray  # 1 for a line, categories - 1 for the means, 0 for a constant feature.


class Level:
    """The nodes that are to be split next."""

    def __init__(self, batch: Batch) -> None:
        self._batch, table = batch, batch.table
        self.n_rows = batch.summary.n_rows[:, None]
        self.n_classes = batch.target.width
        self.is_numeric = table.is_numeric
        self.n_categories = np.where(table.is_numeric, 0, table.n_codes - table.has_gaps)
        self.n_training_rows = len(table.values)

    def known_rows(self) -> np.ndarray:
        """The number of rows in which the feature is no gap."""
        table, rows = self._batch.table, self._batch.rows
        known = np.tile(self.n_rows * 1.0, len(self.is_numeric))
        for j in table.has_gaps.nonzero()[0]:
            is_known = ~np.isnan(table.values[rows.number, j])
            known[:, j] = rows.total(times(is_known * 1.0, rows.share))
        return known

    def known_impurity(self) -> tuple[np.ndarray, np.ndarray]:
        """In a level of one node: the impurity of each feature's known rows, and their share."""
        batch = self._batch
        impurity, weight = np.full((2, 1, len(self.is_numeric)), np.nan)
        for j, x in enumerate(batch.table.values[batch.rows.number].T):
            if len(known := np.flatnonzero(~np.isnan(x))):
                summary = batch.target.summarise(batch.rows.pick(known, np.array([len(known)])))
                impurity[:, j], weight[:, j] = summary.impurity, summary.weight
        return impurity, weight / batch.summary.weight

    def best_splits(
        self,
        measure: Measure,
        categories: Search,
        min_rows: float | np.ndarray = 1,
        tolerance: float = ROUNDING,
    ) -> Splits:
        """Each feature's best split by the `measure`, with `min_rows` in two branches or more.

        A numeric feature is cut in two; `categories` says how the others are split.
        """
        batch, n_nodes = self._batch, len(self.n_rows)
        n_rows, impurity = batch.summary.n_rows, batch.summary.impurity
        unit, margin = np.ones(n_nodes), np.full(n_nodes, tolerance)
        if isinstance(batch.target, Numbers):
            unit = impurity  # The sums are of z-scores, so they give gains in variances.
        elif batch.rows.sample_weight is not None:
            margin *= np.clip(impurity, FINEST, 1)  # A very light class leaves little to gain.

        fall, low, high, branches, n_cuts = np.full((5, len(self.is_numeric), n_nodes), np.nan)
        found = []
        for groups in line_up(batch):
            least, columns = min_rows, groups.columns
            if isinstance(min_rows, np.ndarray):
                least = min_rows.T[columns].reshape(*groups.value.shape[:-1], -1)
            limits = least, (margin * n_rows).take(groups.node)
            cut = best_cut(groups, measure, *limits) if self.is_numeric[columns[0]] else None
            if cut:
                score, at = cut.score, cut.last_left.reshape(-1, n_nodes)
                low[columns] = groups.value.take(at)
                high[columns] = groups.value.take(at + 1, mode="clip")
            else:
                score, branch = categories(groups, measure, *limits)
                found.append((groups, branch))
            fall[columns] = score.reshape(-1, n_nodes)
            if categories is branch_each:
                branches[columns] = _branch_terms(groups, cut, n_rows).reshape(-1, n_nodes)
                n_cuts[columns] = groups.total(cut.allowed).reshape(-1, n_nodes) if cut else 1
        gain = fall * (unit / n_rows)
        information = np.maximum(np.log2(n_rows) - branches / n_rows, ROUNDING)
        return Splits(gain.T, low.T, high.T, information.T, n_cuts.T, margin * unit, found)

    def relations(self) -> Relations:
        """The sums from which a test of independence is made."""
        batch, n_nodes = self._batch, len(self.n_rows)
        mean, explained = np.empty((2, self.n_classes, len(self.is_numeric), n_nodes))
        freedom = np.empty(mean.shape[1:])
        for groups in line_up(batch):
            known, shape = groups.total(groups.weight), (len(groups.columns), n_nodes)
            centre = groups.total(groups.sums) / known
            excess = groups.sums - groups.spread(centre) * groups.weight
            explain = _by_a_line if self.is_numeric[groups.columns[0]] else _by_category_means
            squares, n_free = explain(groups, excess, known)
            mean[:, groups.columns] = centre.reshape(-1, *shape)
            explained[:, groups.columns] = squares.reshape(-1, *shape)
            freedom[groups.columns] = n_free.reshape(shape)
        if isinstance(batch.target, Numbers):
            is_known = ~np.isnan(batch.table.values[batch.rows.number].T)
            squares = batch.rows.total(is_known * times(batch.labels**2, batch.weight))
            variance = squares / self.known_rows().T - mean**2
        else:
            variance = mean * (1 - mean)
        return Relations(mean.T, variance.T, explained.T, freedom.T)


def _branch_terms(groups: Groups, cut: BestCut | None, n_rows: np.ndarray) -> np.ndarray:
    """The sum of w log2(w) over the weights w of a split's branches, and that of its gaps."""
    if cut is None:
        known, terms = groups.total(groups.weight), groups.total(xlog2x(groups.weight))
    else:
        known, left = cut.cuts.weight, cut.cuts.left_weight.take(cut.last_left, mode="wrap")
        terms = xlog2x(left) + xlog2x(known - left)
    return terms + xlog2x(n_rows.take(groups.node) - known)


def _by_a_line(groups: Groups, excess: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, ...]:
    # On a scale from 0 to 1 in each node, squares keep their digits.
    lowest = groups.value.take(groups.starts, axis=-1)
    x = np.where(groups.value == GAP, 0, groups.value - groups.spread(lowest))
    span = np.maximum.reduceat(x, groups.starts, axis=-1)
    x /= groups.spread(span)
    x -= groups.spread(groups.total(x * groups.weight) / known)
    return groups.total(excess * x) ** 2 / groups.total(x * x * groups.weight), span > 0


def _by_category_means(
    groups: Groups, excess: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, ...]:
    is_known = groups.value != GAP
    explained = groups.total(np.where(is_known, excess**2 / groups.weight, 0))
    return explained, np.maximum(groups.total(is_known) - 1, 0)
