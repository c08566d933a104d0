"""Chapter 9. Seven splits compete: four thresholds, and three categories against the rest.

With three categories, the book's splits and the chapter's subsets are the same.
"""

from random import Random

import numpy as np
import pandas as pd

from slm_helpers import CARTClassifier, gini
from slm_helpers.language import _
from tools.worksheets.kinds import shared
from tools.worksheets.kinds.shared import CLASSES
from tools.worksheets.problem import Part, Problem, Table, decimals, has_clear_least

ROWS = 12
NUMBERS, DISTINCT_NUMBERS = range(1, 16), 5
CATEGORIES = shared.categories("A", 3)
PURE_SIDES = 1
MARGIN = 0.01


def draw(rng: Random) -> Problem | None:
    x = shared.column(rng, rng.sample(NUMBERS, DISTINCT_NUMBERS), ROWS)
    a = shared.column(rng, CATEGORIES, ROWS, least=3)
    y = shared.column(rng, CLASSES, ROWS, least=4)
    splits = {f"x ≤ {threshold:g}": x <= threshold for threshold in shared.midpoints(x)}
    splits |= {f"A = {category}": a == category for category in CATEGORIES}
    sides = {name: (y[says_yes], y[~says_yes]) for name, says_yes in splits.items()}
    pure_sides = sum(shared.is_pure(side) for pair in sides.values() for side in pair)
    if shared.is_even(y) or pure_sides != PURE_SIDES:
        return None
    # With a column for each split, `candidates` scores them all, and not only each feature's best.
    answers = pd.DataFrame(splits)
    tree = CARTClassifier(max_depth=1).fit(answers, y)
    scored = tree.candidates(answers, y)
    after, best = scored["impurity_after"], scored["best"].idxmax()
    if not has_clear_least(after, MARGIN) or any(map(shared.is_even, sides[best])):
        return None
    predicted = tree.predict(answers)
    yes, no = predicted[splits[best]][0], predicted[~splits[best]][0]
    if yes == no:
        return None

    rows = []
    for name, pair in sides.items():
        terms = " + ".join(f"{len(side)}/{ROWS}×{decimals(gini(side))}" for side in pair)
        rows.append([name, *map(_gini_product, pair), f"{terms}\n= {decimals(after[name])}"])
    verdict = _("{split}. If so, the class is {yes}; if not, it is {no}.")
    return Problem(
        _("A split by the Gini index"),
        shared.numbered({"x": x, "A": a}, y),
        _("The table is a training set D. The feature x is a number, and A is a category."),
        _rules(),
        [
            Part(_("Find Gini(D)."), [_gini_product(y)], decimals(gini(y))),
            Part(
                _("List every split that CART tries, and find the Gini index after each."),
                [Table([_("split"), "Gini(D_1)", "Gini(D_2)", _("Gini index after")], rows)],
                _("See the last column."),
            ),
            Part(
                _("Which split does CART choose, and which class does each side predict?"),
                [_("The least is {score}.").format(score=decimals(after[best]))],
                verdict.format(split=best, yes=yes, no=no),
            ),
        ],
    )


def _gini_product(y: np.ndarray) -> str:
    shares = "×".join(f"{count}/{len(y)}" for count in shared.counts(y))
    return f"({shared.tally(y)})\n2×{shares} = {decimals(gini(y))}"


def _rules() -> list[list[str]]:
    return [
        [
            _("p is the share of class + in the rows D."),
            "Gini(D) = 1 − p² − (1 − p)² = 2 p (1 − p)",
        ],
        [
            _(
                "A split asks whether x ≤ t, where t is midway between two neighbouring values of "
                "x, or whether A has one given value. The rows that say yes are D_1, and the rest "
                "are D_2. The Gini index after the split is:"
            ),
            "(|D_1| / |D|) Gini(D_1) + (|D_2| / |D|) Gini(D_2)",
        ],
        [_("CART chooses the split that leaves the least. A side predicts its commonest class.")],
    ]
