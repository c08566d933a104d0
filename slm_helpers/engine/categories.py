"""The ways to split each run of categories. Each gives the runs' scores and each group's branch."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from .batch import GAP, in_blocks
from .cuts import SLACK, Cuts, Measure, best_cut, entropy_cost, leaves_enough
from .groups import Groups

MAX_SUBSET_CATEGORIES = 12  # 2,047 ways to split; each further category doubles that.
MAX_ORDERS = 10  # With more categories, each of this many common classes gives an order to try.

Found = tuple[np.ndarray, np.ndarray]
Search = Callable[[Groups, Measure, float | np.ndarray, np.ndarray], Found]


def branch_each(
    groups: Groups, measure: Measure, min_rows: float | np.ndarray, tolerance: np.ndarray
) -> Found:
    """A branch for each category, of which two must be large enough; scored by entropy."""
    before = entropy_cost(groups.total(groups.sums), groups.total(groups.weight))
    fall = before - groups.total(entropy_cost(groups.sums, groups.weight))
    is_large = groups.n_rows >= groups.spread(np.full(len(fall), min_rows - SLACK))
    fall[groups.total(is_large) < 2] = -np.inf
    return fall, np.arange(len(groups.value)) - groups.spread(groups.starts)


def best_subset(
    groups: Groups, measure: Measure, min_rows: float | np.ndarray, tolerance: np.ndarray
) -> Found:
    """Two sets of categories: the best of all, unless there are too many to try."""
    sums, n_classes = groups.sums[:1], len(groups.sums)
    if n_classes > 2:
        sizes = groups.total(groups.sums).round(9)
        commonest = (-sizes).argsort(axis=0, kind="stable")[:MAX_ORDERS]
        sums = np.take_along_axis(groups.sums, groups.spread(commonest), axis=0)
    score, branch = _cut_in_order(groups, sums / groups.weight, measure, min_rows, tolerance)
    # For two classes or a numeric target, the order of the means holds the best subset
    # (Breiman and others, 1984), unless a minimum size rules that subset out.
    is_known = groups.value != GAP
    has_small = groups.total((groups.n_rows < min_rows) & is_known) > 0
    is_unsure = (n_classes > 2) | has_small | (score == -np.inf)
    n_categories = groups.total(is_known).astype(int) * is_unsure
    for n in set(n_categories.tolist()) & set(range(2, MAX_SUBSET_CATEGORIES + 1)):
        # The bits of 1, 3, 5, ... list every subset that holds the first category but not all.
        on_left = np.arange(1, 2**n - 1, 2) >> np.arange(n)[:, None] & 1
        all_runs = (n_categories == n).nonzero()[0]
        for block in in_blocks(len(all_runs), 2**n):
            runs = all_runs[block]
            members = groups.starts[runs, None] + np.arange(n)
            scores = _score_subsets(groups, members, on_left * 1.0, measure, min_rows)
            score[runs] = scores.max(axis=1)
            first_best = (scores >= (score[runs] - tolerance[runs])[:, None]).argmax(axis=1)
            branch[members] = 1 - on_left.T[first_best]
    return score, branch


def ordered_by_z(
    groups: Groups, measure: Measure, min_rows: float | np.ndarray, tolerance: np.ndarray
) -> Found:
    """Two sets of categories, cut from the order of their z-scores for each class, as in party."""
    weight = groups.spread(groups.total(groups.weight))
    excess = groups.sums - groups.spread(groups.total(groups.sums)) / weight * groups.weight
    z = excess / np.sqrt(groups.weight * (weight - groups.weight))
    z = z.round(12)  # So that categories with equal entries stay together.
    return _cut_in_order(groups, z if len(z) > 2 else z[:1], measure, min_rows, tolerance)


def _cut_in_order(
    groups: Groups,
    keys: Iterable[np.ndarray],
    measure: Measure,
    min_rows: float | np.ndarray,
    tolerance: np.ndarray,
) -> Found:
    """Sort the categories by each of the `keys`, cut as if they were numbers, and keep the best."""
    run = groups.spread(np.arange(len(groups.sizes)))
    score, branch = np.full(len(groups.sizes), -np.inf), np.zeros(len(run), dtype=int)
    for key in keys:
        key = np.where(groups.value == GAP, GAP, key)
        order = np.lexsort((key, run))
        n_rows, sums = groups.n_rows[order], groups.sums[:, order]
        weight = n_rows if groups.weight is groups.n_rows else groups.weight[order]
        ordered = replace(groups, value=key[order], n_rows=n_rows, weight=weight, sums=sums)
        cut = best_cut(ordered, measure, min_rows, tolerance)
        is_better = cut.score > score + tolerance
        score[is_better] = cut.score[is_better]
        moved = is_better[run].nonzero()[0]
        branch[order[moved]] = moved > cut.last_left[run[moved]]
    return score, branch ^ groups.spread(branch[groups.starts])  # The first category goes left.


def _score_subsets(
    groups: Groups,
    members: np.ndarray,
    on_left: np.ndarray,
    measure: Measure,
    min_rows: float | np.ndarray,
) -> np.ndarray:
    """The score of each subset (a column of `on_left`) of each run (a row of `members`)."""

    def left_and_total(amount: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        amount = amount[..., members] * 1.0
        return (amount @ on_left).reshape(*amount.shape[:-2], -1), amount.sum(axis=-1)

    sizes = np.full(len(members), on_left.shape[1])
    left, total = left_and_total(groups.sums)
    left_weight, weight = left_and_total(groups.weight)
    score = measure(Cuts(left, left_weight, total, weight, sizes))
    score[~leaves_enough(*left_and_total(groups.n_rows), min_rows, sizes)] = -np.inf
    return score.reshape(len(members), -1)
