"""Find the best split of each run of groups: by a threshold, or by its categories."""

from collections.abc import Callable
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..information import xlog2x
from .batch import Groups, in_blocks

SLACK = 1e-9  # Sums of fractional rows are compared up to rounding.
LIGHTEST_SIDE = 1e-15  # As a share of its node. Below it, a side's weight is lost in rounding.
MAX_SUBSET_CATEGORIES = 12  # 2,047 ways to split; each further category doubles that.
MAX_ORDERS = 10  # With more categories, each of this many common classes gives an order to try.


class Cuts(NamedTuple):
    """The target's sums and the weight on the left of many cuts, and on both sides together."""

    left: np.ndarray
    left_weight: np.ndarray
    total: np.ndarray
    weight: np.ndarray

    def excess(self) -> np.ndarray:
        """For each class, how much more lies on the left than its share would lead us to expect."""
        return self.left - self.total * (self.left_weight / self.weight)

    def balance(self) -> np.ndarray:
        """The weight on the left, times that on the right, over their sum."""
        balance = self.left_weight / self.weight * (self.weight - self.left_weight)
        return np.maximum(balance, LIGHTEST_SIDE * self.weight)


Measure = Callable[[Cuts], np.ndarray]  # How good each cut is, summed over its rows.


class Goal(NamedTuple):
    """What makes a split the best of its run."""

    measure: Measure
    least: list[np.ndarray]  # For each run: the rows, and perhaps the weight, of two branches.
    tolerance: np.ndarray  # For each run: scores that are closer than this tie.

    def is_met(self, counts: np.ndarray, spread: Callable) -> np.ndarray:
        """Whether branches of these `counts` are large enough. `spread` gives each its run's."""
        is_met = counts[0] >= spread(self.least[0])
        return is_met & (counts[-1] >= spread(self.least[1])) if self.least[1:] else is_met


def entropy_cost(counts: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Weight times entropy, for class weights along the first axis."""
    return xlog2x(weight) - xlog2x(counts).sum(axis=0)


def fall_in_entropy(cuts: Cuts) -> np.ndarray:
    """Weight times information gain."""
    left = entropy_cost(cuts.left, cuts.left_weight)
    right = entropy_cost(cuts.total - cuts.left, cuts.weight - cuts.left_weight)
    return entropy_cost(cuts.total, cuts.weight) - left - right


def fall_in_squared_error(cuts: Cuts) -> np.ndarray:
    """The squared error before the cut, less that of its two sides."""
    excess = cuts.excess()
    fall = np.einsum("k...,k...->...", excess, excess)
    fall /= cuts.balance()
    return fall


# Rows times the Gini index is the squared error of the classes' columns of 0 and 1.
fall_in_gini = fall_in_squared_error


def best_cut(groups: Groups, goal: Goal) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Score every cut between unequal neighbours, and take the lowest of the best.

    Gives each run's score (-inf if it has no cut) and the last group on its left, counting
    through all columns; and for each group, whether a cut after it is allowed.
    """
    left, total = groups.running_total(groups.sums)
    counts_left, counts = groups.running_total(groups.counts)
    if counts.shape[1] == 1 and groups.value.ndim == 2:  # All columns have the same total.
        total = total[:, :1]
    counts = groups.spread(counts)
    score = goal.measure(Cuts(left, counts_left[-1], groups.spread(total), counts[-1]))
    allowed = np.zeros(score.shape, dtype=bool)
    np.less(groups.value[..., :-1], groups.value[..., 1:], out=allowed[..., :-1])
    allowed &= goal.is_met(np.minimum(counts_left, counts - counts_left), groups.spread)
    np.putmask(score, ~allowed, -np.inf)
    best = np.maximum.reduceat(score, groups.starts, axis=-1)
    near_best = np.flatnonzero(score >= groups.spread(best - goal.tolerance))
    starts = groups.starts + np.arange(0, score.size, score.shape[-1])[:, None]
    first = near_best.take(near_best.searchsorted(starts)).reshape(best.shape)
    return score.take(first), first, allowed


# Each way to split categories gives the score of each run, and the branch of each group.
Found = tuple[np.ndarray, np.ndarray]
Search = Callable[[Groups, Goal], Found]


def branch_each(groups: Groups, goal: Goal) -> Found:
    """A branch for each category, of which two must be large enough; scored by entropy."""
    total = groups.total(groups.sums)
    after = groups.branch_terms - groups.total(xlog2x(groups.sums).sum(axis=0))
    fall = entropy_cost(total, total.sum(axis=0)) - after
    fall[groups.total(goal.is_met(groups.counts, groups.spread)) < 2] = -np.inf
    return fall, np.arange(len(groups.value)) - groups.spread(groups.starts)


def best_subset(groups: Groups, goal: Goal) -> Found:
    """Two sets of categories: the best of all, unless there are too many to try."""
    sums, n_classes = groups.sums[:1], len(groups.sums)
    if n_classes > 2:
        commonest = (-groups.total(groups.sums).round(9)).argsort(axis=0, kind="stable")
        sums = np.take_along_axis(groups.sums, groups.spread(commonest[:MAX_ORDERS]), axis=0)
    score, branch = _cut_in_order(groups, sums / groups.counts[-1], goal)
    # For two classes or a numeric target, the order of the means holds the best subset
    # (Breiman and others, 1984), unless a minimum size rules that subset out.
    is_known = ~np.isnan(groups.value)
    has_small = groups.total(~goal.is_met(groups.counts, groups.spread) & is_known) > 0
    is_unsure = (n_classes > 2) | has_small | (score == -np.inf)
    n_categories = groups.total(is_known).astype(int) * is_unsure
    for n in set(n_categories.tolist()) & set(range(2, MAX_SUBSET_CATEGORIES + 1)):
        # The bits of 1, 3, 5, ... list every subset that holds the first category but not all.
        on_left = (np.arange(1, 2**n - 1, 2) >> np.arange(n)[:, None] & 1).astype(float)
        for runs in in_blocks((n_categories == n).nonzero()[0], 2**n):
            members = groups.starts[runs, None] + np.arange(n)
            sums, counts = groups.sums[:, members], groups.counts[:, members]
            total, in_all = sums.sum(axis=2, keepdims=True), counts.sum(axis=2, keepdims=True)
            left = counts @ on_left
            scores = goal.measure(Cuts(sums @ on_left, left[-1], total, in_all[-1]))
            smaller = np.minimum(left, in_all - left)
            scores[~goal.is_met(smaller, itemgetter((runs, None)))] = -np.inf
            score[runs] = scores.max(axis=1)
            first_best = (scores >= (score[runs] - goal.tolerance[runs])[:, None]).argmax(axis=1)
            branch[members] = 1 - on_left.T[first_best]
    return score, branch


def ordered_by_z(groups: Groups, goal: Goal) -> Found:
    """Two sets of categories, cut from the order of their z-scores for each class, as in party."""
    total, weight = (groups.spread(groups.total(part)) for part in (groups.sums, groups.counts[-1]))
    alone = Cuts(groups.sums, groups.counts[-1], total, weight)
    z = (alone.excess() / np.sqrt(alone.balance())).round(12)  # Equal categories stay together.
    return _cut_in_order(groups, z if len(z) > 2 else z[:1], goal)


def _cut_in_order(groups: Groups, keys: np.ndarray, goal: Goal) -> Found:
    """Sort the categories by each of the `keys`, cut as if they were numbers, and keep the best."""
    run = groups.spread(np.arange(len(groups.sizes)))
    score, branch = np.full(len(groups.sizes), -np.inf), np.zeros(len(run), dtype=int)
    for key in np.where(np.isnan(groups.value), np.nan, keys):
        order = np.lexsort((key, run))
        counts, sums = groups.counts[:, order], groups.sums[:, order]
        in_order = replace(groups, value=key[order], counts=counts, sums=sums)
        found, last_left, _ = best_cut(in_order, goal)
        is_better = found > score + goal.tolerance
        score[is_better] = found[is_better]
        moved = is_better[run].nonzero()[0]
        branch[order[moved]] = moved > last_left[run[moved]]
    return score, branch ^ groups.spread(branch[groups.starts])  # The first category goes left.
