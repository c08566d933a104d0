"""Score every way to cut each run of groups in two, and find the best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..information import xlog2x
from .groups import Groups

SLACK = 1e-9  # Sums of fractional rows are compared up to rounding.
LIGHTEST_SIDE = 1e-15  # As a share of its node. Below it, a side's weight is lost in rounding.


@dataclass
class Cuts:
    """The target's sums and the weight on the left of many cuts, and in their whole runs."""

    left: np.ndarray
    left_weight: np.ndarray
    total: np.ndarray
    weight: np.ndarray
    sizes: np.ndarray  # Cuts in each run.

    def spread(self, amount: np.ndarray) -> np.ndarray:
        """From one number for each run, that number for each of its cuts."""
        return amount.repeat(self.sizes, axis=-1)

    def class_shares(self) -> np.ndarray:
        """Each class's share of the two sides together."""
        return self.spread(self.total / self.weight)

    def excess(self) -> np.ndarray:
        """For each class, how much more lies on the left than its share would lead us to expect."""
        expected = self.class_shares()
        expected *= self.left_weight
        return self.left - expected

    def balance(self) -> np.ndarray:
        """The weight on the left, times that on the right, over their sum."""
        weight = self.spread(self.weight)
        balance = self.left_weight * (weight - self.left_weight) / weight
        return np.maximum(balance, LIGHTEST_SIDE * weight, out=balance)


Measure = Callable[[Cuts], np.ndarray]  # How good each cut is, summed over its rows.


def entropy_cost(counts: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Weight times entropy, for class weights along the first axis."""
    return xlog2x(weight) - xlog2x(counts).sum(axis=0)


def fall_in_entropy(cuts: Cuts) -> np.ndarray:
    """Weight times information gain."""
    left = entropy_cost(cuts.left, cuts.left_weight)
    right_weight = cuts.spread(cuts.weight) - cuts.left_weight
    right = entropy_cost(cuts.spread(cuts.total) - cuts.left, right_weight)
    return cuts.spread(entropy_cost(cuts.total, cuts.weight)) - left - right


def fall_in_squared_error(cuts: Cuts) -> np.ndarray:
    """The squared error before the cut, less that of its two sides."""
    excess = cuts.excess()
    fall = np.einsum("k...,k...->...", excess, excess)
    fall /= cuts.balance()
    return fall


# Rows times the Gini index is the squared error of the classes' columns of 0 and 1.
fall_in_gini = fall_in_squared_error


@dataclass
class BestCut:
    """The best cut of each run. Its score is -inf where no cut is allowed."""

    score: np.ndarray
    last_left: np.ndarray  # The last group on the left, counting through all columns.
    cuts: Cuts
    allowed: np.ndarray  # For each group, whether one may cut after it.


def best_cut(
    groups: Groups, measure: Measure, min_rows: float | np.ndarray, tolerance: np.ndarray
) -> BestCut:
    """Score every cut between unequal neighbours, and take the lowest of the best."""
    rows_left, n_rows = (part * 1.0 for part in groups.running_total(groups.n_rows))
    is_weighted = groups.weight is not groups.n_rows
    left_weight, weight = (
        groups.running_total(groups.weight) if is_weighted else (rows_left, n_rows)
    )
    mirrored = measure is fall_in_gini and len(groups.sums) == 2  # One class tells all.
    left, total = groups.running_total(groups.sums[:1] if mirrored else groups.sums)
    if weight.ndim < groups.value.ndim:  # Without gaps or weights, all columns have one total.
        total = total[:, :1]
    cuts = Cuts(left, left_weight, total, weight, groups.sizes)
    score = measure(cuts)
    allowed = np.empty(score.shape, dtype=bool)
    np.not_equal(groups.value[..., :-1], groups.value[..., 1:], out=allowed[..., :-1])
    allowed[..., -1] = False
    allowed &= leaves_enough(rows_left, n_rows, min_rows, groups.sizes)
    np.putmask(score, ~allowed, -np.inf)
    best = np.maximum.reduceat(score, groups.starts, axis=-1)
    near_best = np.flatnonzero(score >= groups.spread(best - tolerance))
    starts = groups.starts + np.arange(0, score.size, score.shape[-1])[:, None]
    first = near_best.take(near_best.searchsorted(starts)).reshape(best.shape)
    return BestCut(score.take(first) * (1 + mirrored), first, cuts, allowed)


def leaves_enough(
    rows_left: np.ndarray, n_rows: np.ndarray, min_rows: float | np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Whether each cut leaves `min_rows`, one number or one for each run, on both sides."""
    least = min_rows - SLACK
    most = (n_rows - least).repeat(sizes, axis=-1)
    if isinstance(least, np.ndarray):
        least = least.repeat(sizes, axis=-1)
    return (rows_left >= least) & (rows_left <= most)
