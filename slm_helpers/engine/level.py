"""What an algorithm sees of the nodes that it splits.

Every array here has a row for each node and a column for each feature, or one column for all.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..information import ROUNDING, xlog2x
from .batch import Batch, Groups
from .cuts import SLACK, Goal, Measure, Search, best_cut, branch_each, fall_in_gini
from .rows import Summary

FINEST = 0.01  # The least share of the usual tolerance that still covers rounding.


@dataclass
class Splits:
    """The best split of each node on each feature. Where there is none, its gain is -inf."""

    gain: np.ndarray  # The fall in impurity among the known rows, times their share.
    low: np.ndarray  # The values on both sides of a numeric feature's cut.
    high: np.ndarray
    split_information: np.ndarray  # The entropy of the branches' sizes; only with `branch_each`.
    n_cuts: np.ndarray  # How many the best was picked from; only with `branch_each`.
    tolerance: np.ndarray  # Scores that are closer than this tie.
    categories: list[tuple[Groups, np.ndarray]]  # With the branch of each group.

    def take_best(self, score: np.ndarray, allowed: np.ndarray, **parts: np.ndarray) -> "Choice":
        """In each node, the first allowed feature of the top `score`. `parts` explain the score."""
        top = score.max(axis=1, where=allowed, initial=-np.inf, keepdims=True)
        return Choice(self, allowed & (score >= top - self.tolerance), parts | {"score": score})


class Choice(NamedTuple):
    """An algorithm's verdict. A node asks about its first `best` feature, or is a leaf."""

    splits: Splits
    best: np.ndarray
    parts: dict[str, np.ndarray]  # What `candidates` shows.
    notes: np.ndarray = np.zeros((1, 0))  # A row for each node, which the tree keeps.


class Level:
    """The nodes that are to be split next."""

    def __init__(self, batch: Batch) -> None:
        self._batch, table = batch, batch.table
        self._y, self._counts = table.target.standardise(batch.rows, batch.summary)
        self.n_rows, self.weight, _, self.impurity = (part[:, None] for part in batch.summary)
        self.n_classes, self.n_training_rows = table.target.y.shape
        self.is_numeric = table.is_numeric
        self.n_categories = np.where(self.is_numeric, 0, table.n_values)
        self.shape = len(self.n_rows), len(self.is_numeric)

    @cached_property
    def known(self) -> Summary:
        """The summary of just those rows in which the feature is no gap."""
        table, rows = self._batch.table, self._batch.rows
        known = Summary(*(part[:, None].repeat(self.shape[1], 1) for part in self._batch.summary))
        for j in table.has_gaps.nonzero()[0]:
            share = rows.share * ~np.isnan(table.values[rows.number, j])
            summary = table.target.summarise(replace(rows, share=share))
            for whole, part in zip(known, summary, strict=True):
                whole[:, j] = part
        return known

    def best_splits(
        self,
        measure: Measure,
        categories: Search,
        min_rows: float | np.ndarray = 1,
        min_weight_fraction: float = 0,
        tolerance: float = ROUNDING,
    ) -> Splits:
        """Each feature's best split by the `measure`.

        A numeric feature is cut in two; `categories` says how the others are split. Two branches
        or more need `min_rows`, and `min_weight_fraction` of the whole table's weight.
        """
        y, target, unit = self._y, self._batch.table.target, np.ones_like(self.n_rows)
        margin = tolerance * self.n_rows
        if not target.class_impurity:
            unit = self.impurity  # The sums are of z-scores, so they give gains in variances.
        elif target.is_weighted:
            margin *= np.clip(self.impurity, FINEST, 1)  # A light class leaves little to gain.
        if measure is fall_in_gini and self.n_classes == 2:  # The second class mirrors the first.
            y, unit, margin = y[:1], 2 * unit, margin / 2

        fall = np.full(self.shape, -np.inf)
        low, high = np.full((2, *self.shape), np.nan)
        terms, n_cuts = np.zeros((2, *self.shape))
        rows, found = np.full(self.shape, min_rows - SLACK), []
        for groups, is_numeric in self._batch.line_up(y, self._counts):
            at = node, _ = groups.at
            least = [rows[at if np.ndim(min_rows) else (node, 0)]]
            if min_weight_fraction:  # In each node, the weights were scaled to average 1.
                min_weight = min_weight_fraction * target.weight.sum() * self.n_rows / self.weight
                least.append(min_weight[node, 0] - SLACK)
            goal = Goal(measure, least, margin[node, 0])
            if is_numeric:
                fall[at], last_left, allowed = best_cut(groups, goal)
                low[at], high[at] = groups.value.take([last_left, last_left + 1], mode="clip")
            else:
                fall[at], branch = categories(groups, goal)
                found.append((groups, branch))
            if categories is branch_each:
                n_cuts[at] = groups.total(allowed) if is_numeric else 1
                terms[at] = _branch_terms(groups, low[at] if is_numeric else None, self.n_rows)
        information = np.maximum(np.log2(self.n_rows) - terms / self.n_rows, ROUNDING)
        unit = unit / self.n_rows
        return Splits(fall * unit, low, high, information, n_cuts, margin * unit, found)

    def explained(self) -> tuple[np.ndarray, np.ndarray]:
        """The target's sum of squares that each feature explains, and its degrees of freedom.

        A number explains by a straight line, and categories by their means. The first array has a
        last axis for each class's 0-or-1 column, or for the numeric target.
        """
        squares, freedom = np.zeros((*self.shape, self.n_classes)), np.zeros(self.shape)
        for groups, is_numeric in self._batch.line_up(self._y, self._counts):
            weight = groups.counts[-1]
            known = groups.total(weight)
            excess = groups.sums - groups.spread(groups.total(groups.sums) / known) * weight
            if is_numeric:  # On a scale from 0 to 1 in each node, squares keep their digits.
                x = np.fmax(groups.value - groups.spread(groups.value[..., groups.starts]), 0)
                span = np.maximum.reduceat(x, groups.starts, axis=-1)
                x /= groups.spread(span)
                x -= groups.spread(groups.total(x * weight) / known)
                found = groups.total(excess * x) ** 2 / groups.total(x * x * weight)
            else:
                found = groups.total(np.where(weight > 0, excess**2 / weight, 0))
            squares[groups.at] = np.moveaxis(found, 0, -1)
            freedom[groups.at] = span > 0 if is_numeric else (groups.total(weight > 0) - 1).clip(0)
        is_z_score = not self._batch.table.target.class_impurity
        return squares * self.impurity[..., None] if is_z_score else squares, freedom


def _branch_terms(groups: Groups, low: np.ndarray | None, n_rows: np.ndarray) -> np.ndarray:
    """The sum of w log2(w) over the weights w of a split's branches, and that of its gaps."""
    known = groups.total(groups.counts[-1])
    gaps = xlog2x(n_rows.take(groups.at[0]) - known)
    if low is None:
        return groups.branch_terms + gaps
    left = groups.total(groups.counts[-1] * (groups.value <= groups.spread(low)))
    return xlog2x(left) + xlog2x(known - left) + gaps
