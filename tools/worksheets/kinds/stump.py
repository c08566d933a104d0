"""Chapter 9. Six thresholds compete, and the best leaves two rows or more on each side."""

from random import Random

import numpy as np
import pandas as pd

from slm_helpers import CARTRegressor
from slm_helpers.language import _
from tools.worksheets.kinds import shared
from tools.worksheets.problem import Part, Problem, Table, decimals, has_clear_least

ROWS = 7
NUMBERS = range(1, 21)
SHORTCUT = "Σ y² − (Σ y)² / n"
SMALLEST_SIDE = 2
MARGIN = 1  # Squaring a rounded mean, and multiplying by the rows, can be 0.14 out.


def draw(rng: Random) -> Problem | None:
    query, *inputs = rng.sample(NUMBERS, ROWS + 1)
    x, y = np.sort(inputs), np.array(rng.sample(NUMBERS, ROWS))
    tree = CARTRegressor(max_depth=1).fit(x[:, None], y)
    root, left, right = tree.nodes().itertuples()
    if min(left.rows, right.rows) < SMALLEST_SIDE or query == root.threshold:
        return None

    rows, totals = [], []
    for threshold in shared.midpoints(x):
        is_left = x <= threshold
        forced = CARTRegressor(max_depth=1).fit(pd.DataFrame({"side": ~is_left * 1}), y)
        if forced.get_n_leaves() == 1:  # The two means are equal.
            return None
        costs = forced.nodes()["cost"][1:]
        totals.append(costs.sum())
        sides = map(_squared_error, (y[is_left], y[~is_left]), costs)
        rows.append([f"{threshold:g}", *sides, decimals(totals[-1])])
    if not has_clear_least(totals, MARGIN):
        return None

    is_left = x <= root.threshold
    means = [
        f"{side}: {part.sum()}/{len(part)} = {decimals(leaf.prediction)}"
        for side, part, leaf in (("x ≤ t", y[is_left], left), ("x > t", y[~is_left], right))
    ]
    verdict = _("t = {threshold:g}. It predicts {left} if x ≤ t, and {right} if not.").format(
        threshold=root.threshold, left=decimals(left.prediction), right=decimals(right.prediction)
    )
    return Problem(
        _("A regression stump"),
        shared.numbered({"x": x}, y, target="y"),
        _("Fit a stump, which is a regression tree of one split, to predict y from x."),
        _rules(),
        [
            Part(
                _("List every threshold t, and find the total squared error of each."),
                [Table(["t", f"x ≤ t: {SHORTCUT}", f"x > t: {SHORTCUT}", _("total")], rows)],
                _("See the last column."),
            ),
            Part(
                _("Which threshold does the stump choose, and what does each side predict?"),
                [_("The least is {score}.").format(score=decimals(min(totals))), *means],
                verdict,
            ),
            Part(
                _("Predict y at x = {query}.").format(query=query),
                [f"{query} {'≤' if query <= root.threshold else '>'} {root.threshold:g}"],
                decimals(tree.predict([[query]])[0]),
            ),
        ],
    )


def _squared_error(y: np.ndarray, cost: float) -> str:
    return f"{np.sum(y**2)} − {y.sum()}²/{len(y)} = {decimals(cost)}"


def _rules() -> list[list[str]]:
    return [
        [_("A split asks whether x ≤ t, where t is midway between two neighbouring values of x.")],
        [
            _("A side with n rows predicts the mean m of their y. Its squared error is:"),
            f"Σ (y − m)² = {SHORTCUT}",
        ],
        [_("The stump chooses the split with the least total of the two sides' squared errors.")],
    ]
