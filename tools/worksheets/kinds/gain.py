"""Chapter 5. The gain and the gain ratio choose different features."""

from random import Random

from slm_helpers import entropy, gain_ratio, information_gain
from slm_helpers.language import _
from tools.worksheets.kinds import shared
from tools.worksheets.kinds.shared import CLASSES, GAIN_MARGIN, is_even, is_pure
from tools.worksheets.problem import Part, Problem, Table, decimals, has_clear_largest

ROWS = 12
FEATURES = "ABC"
VALUES = (2, 3, 4)  # dealt to the features in any order
HARD_GROUPS = 5  # neither pure nor even, so that their entropy needs a calculator


def draw(rng: Random) -> Problem | None:
    sizes = zip(FEATURES, rng.sample(VALUES, len(VALUES)), strict=True)
    X = {name: shared.column(rng, shared.categories(name, n), ROWS) for name, n in sizes}
    y = shared.column(rng, CLASSES, ROWS, least=4)
    groups = [group for x in X.values() for group in shared.groups(x, y).values()]
    if is_even(y) or sum(not (is_even(g) or is_pure(g)) for g in groups) != HARD_GROUPS:
        return None
    gains = {name: information_gain(y, x) for name, x in X.items()}
    if not has_clear_largest(gains.values(), GAIN_MARGIN):
        return None
    ratios = {name: gain_ratio(y, x) for name, x in X.items()}
    by_gain, by_ratio = max(X, key=gains.__getitem__), max(X, key=ratios.__getitem__)
    if by_gain == by_ratio or not has_clear_largest(ratios.values(), GAIN_MARGIN):
        return None

    divisions = []
    for name, x in X.items():
        quotient = f"{decimals(gains[name])} / {decimals(entropy(x))} = {decimals(ratios[name])}"
        divisions.append([name, shared.entropy_sum(x), quotient])
    verdict = _("{scores}. The largest is that of {feature}.")
    ratio_rule = [
        _("The gain ratio divides by the entropy of the feature's own values, not by H(D)."),
        "g_R(D, X) = g(D, X) / H_X(D),    H_X(D) = − Σ (|D_i| / |D|) log_2 (|D_i| / |D|)",
    ]
    return Problem(
        _("Information gain and gain ratio"),
        shared.numbered(X, y),
        _("The table is a training set D, with three categorical features and two classes."),
        [*shared.entropy_rules(), ratio_rule],
        [
            Part(
                _("Find the entropy H(D)."),
                [f"D ({shared.tally(y)}): H(D) = {shared.entropy_sum(y)}"],
                decimals(entropy(y)),
            ),
            Part(
                _("Find the information gain of each feature. Which is largest?"),
                [shared.gain_table(X, y)],
                verdict.format(scores=shared.scores(gains), feature=by_gain),
            ),
            Part(
                _("Find the gain ratio of each feature. Which is largest?"),
                [Table(["X", "H_X(D)", "g_R(D, X)"], divisions)],
                verdict.format(scores=shared.scores(ratios), feature=by_ratio),
            ),
        ],
    )
