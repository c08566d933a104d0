"""C4.5, as Quinlan's program and Weka's J48 run it: ID3 with guards against luck, and pruning.

Read id3.py first. As there, each array in `_choose` is a table with a row for each node and a
column for each feature.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.special import ndtri

from ..engine.batch import Batch
from ..engine.cuts import SLACK, branch_each, fall_in_entropy
from ..engine.level import Choice, Level
from ..engine.tree import Tree
from ..inputs import check_number
from . import pruning
from .candidates import ShowsCandidates
from .model import TreeClassifier

# These are J48's numbers. Chapter 8 uses the first two and the last, and leaves out the rest.
SIDE_SHARE = 0.1  # Each side of a cut needs this share of an average class's rows...
SIDE_CAP = 25  # ...but never more rows than this.
ID_LIKE_SHARE = 0.3  # A feature is like an ID if it has this many categories per training row.
AVERAGE_MARGIN = 0.001  # A gain this little below the average still counts as average.
TOLERANCE = 1e-6  # Gains, ratios and estimates that differ by less are equal.
MIN_CORRECTED = 0.001  # A subtree stays only if it saves more training errors than this.
PRUNING_MARGIN = 0.1  # A leaf replaces a subtree even if it is expected to err this much more.


@dataclass(repr=False, eq=False)
class C45Classifier(ShowsCandidates, TreeClassifier):
    """Quinlan's C4.5, as Weka's J48 grows and prunes it without subtree raising.

    A split needs two branches of `min_cases` rows or more. `confidence`, above 0 and up to 0.5,
    sets the pruning by estimated error: smaller prunes more, and None does not prune.
    `max_depth` limits the questions on a path, and `alpha` then prunes further, as `prune` does.

    >>> from slm_helpers import load
    >>> days = load("weather_numeric")
    >>> tree = C45Classifier().fit(days.drop(columns="play"), days["play"])
    >>> tree.rules().splitlines()[-1]
    'IF outlook = sunny AND humidity > 75 THEN no (3 of 3 rows)'
    """

    confidence: float | None = 0.25
    min_cases: float = 2
    _keywords: KW_ONLY  # The parameters below are given by name.
    max_depth: int | None = None
    alpha: float = 0

    def _choose(self, level: Level) -> Choice:
        """Among the features of at least average gain, ask about that of the largest gain ratio."""
        splits = level.best_splits(
            fall_in_entropy,
            categories=branch_each,
            min_rows=self._min_branch_rows(level),
            tolerance=TOLERANCE,
        )
        # The best of C cuts is partly luck, so it is charged log2(C) / N bits. Categories pay 0.
        penalty = np.log2(np.maximum(splits.n_cuts, 1)) / level.n_rows
        gain = splits.gain - penalty
        # A threshold must gain something after the charge. A feature with no split has gain -inf.
        can_split = np.where(level.is_numeric, gain > TOLERANCE, np.isfinite(gain))

        # An ID's huge gain would lift the average too high, so leave it out. SLACK is for rounding.
        is_id_like = level.n_categories >= ID_LIKE_SHARE * level.n_training_rows - SLACK
        in_average = can_split if is_id_like.all() else can_split & ~is_id_like
        total = gain.sum(axis=1, where=in_average, keepdims=True)
        average = total / in_average.sum(axis=1, keepdims=True)

        # A lopsided split has a tiny divisor, so the ratio alone would favour it.
        ratio = gain / splits.split_information
        allowed = can_split & (gain >= average - AVERAGE_MARGIN) & (ratio > TOLERANCE)
        return splits.take_best(
            ratio,
            allowed,
            gain=gain,
            penalty=penalty,
            average_gain=average,
            split_information=splits.split_information,
        )

    def _min_branch_rows(self, level: Level) -> np.ndarray:
        """The rows that a branch needs: `min_cases`, or more for a cut in a large node."""
        average_class = level.known.n_rows / level.n_classes  # N / K; `known` omits the gaps.
        for_a_cut = np.minimum(SIDE_SHARE * average_class, SIDE_CAP)
        return np.maximum(self.min_cases, np.where(level.is_numeric, for_a_cut, 0))

    def _min_rows_to_split(self) -> float:
        return 2 * self.min_cases

    def _threshold(self, low: np.ndarray, high: np.ndarray, round_down: Callable) -> np.ndarray:
        """For a cut between `low` and `high`: the largest training value not above their middle."""
        middle = (low + high) / 2
        middle += 4 * np.spacing(np.abs(middle))  # A hair up, as (0.1 + 0.7) / 2 is just under 0.4.
        below_high = np.nextafter(high, -np.inf)  # The next number down: `high` must go right.
        return round_down(np.minimum(middle, below_high))  # Down to a value that occurs.

    def _grow(self, root: Batch) -> Tree:
        """Grow; drop the subtrees that correct no training row; then prune by estimated errors."""
        tree = super()._grow(root)
        tree = pruning.prune(tree, pruning.errors(tree), margin=MIN_CORRECTED)
        if self.confidence is None:
            return tree
        estimates = estimated_errors(tree.weight, pruning.errors(tree), self.confidence)
        return pruning.prune(tree, estimates, margin=PRUNING_MARGIN + TOLERANCE)

    def _check_parameters(self) -> None:
        if self.confidence is not None:
            check_number("confidence, unless it is None,", self.confidence, 1e-300, 0.5)
        check_number("min_cases", self.min_cases, 1)


def estimated_errors(
    n: float | np.ndarray, wrong: float | np.ndarray, confidence: float = 0.25
) -> np.ndarray:
    """C4.5's pessimistic count of errors for a leaf with `n` training rows, `wrong` of them wrong.

    It is n times an upper confidence limit of the error rate, computed as Weka's J48 does.
    A smaller `confidence` gives a larger count. Arrays give one count for each leaf.

    >>> print(estimated_errors(6, 0).round(3))
    1.238
    """
    n, wrong = np.asarray(n, dtype=float), np.asarray(wrong, dtype=float)
    if not (0 < confidence <= 0.5 and np.all((n > 0) & (wrong >= 0) & (wrong <= n))):
        raise ValueError("Give n > 0, wrong from 0 to n, and a confidence above 0 and up to 0.5.")
    # With no error, the upper limit U solves (1 - U)^n = confidence. "Extra" is n U less `wrong`.
    extra_at_zero = n * (1 - confidence ** (1 / n))

    # From one error up, U is the larger root of (U - f)² = z² U (1 - U) / n.
    z = -ndtri(confidence)  # The same as chapter 8's norm.ppf(1 - confidence).
    e = np.maximum(wrong, 1)
    f = np.minimum((e + 0.5) / n, 1)  # On a smooth curve, e reaches to e + 0.5.
    spread = z * np.sqrt(f * (1 - f) / n + z**2 / (4 * n**2))
    upper_limit = (f + z**2 / (2 * n) + spread) / (1 + z**2 / n)
    extra = np.maximum(n * upper_limit - e, 0)

    # From one error up this is wrong + extra. Between 0 and 1, a straight line joins the two cases.
    return wrong + extra_at_zero + np.minimum(wrong, 1) * (extra - extra_at_zero)
