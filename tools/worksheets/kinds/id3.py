"""Chapter 6. Each tree asks three questions in a chain, and has four pure leaves."""

from itertools import product
from random import Random

import numpy as np
import pandas as pd

from slm_helpers import ID3Classifier, information_gain
from slm_helpers.language import _
from tools.worksheets.kinds import shared
from tools.worksheets.kinds.shared import CLASSES, GAIN_MARGIN, Columns
from tools.worksheets.problem import Part, Problem, Table, has_clear_largest, listed

ROWS = 12
VALUES = {name: shared.categories(name, 2) for name in "ABC"}
DEPTH, LEAVES = 3, 4
QUESTIONS_FOR_THE_QUERY = 2


def draw(rng: Random) -> Problem | None:
    X = {name: shared.column(rng, values, ROWS, least=4) for name, values in VALUES.items()}
    y = _classes_from_a_chain(rng, X)
    unseen = sorted(set(product(*VALUES.values())) - set(zip(*X.values(), strict=True)))
    if not unseen or min(shared.counts(y)) < 3 or shared.is_even(y):
        return None
    tree = ID3Classifier().fit(pd.DataFrame(X), y)
    if (tree.get_depth(), tree.get_n_leaves()) != (DEPTH, LEAVES):
        return None

    nodes = tree.nodes()
    conditions = shared.conditions(nodes)
    query = dict(zip(VALUES, rng.choice(unseen), strict=True))
    path = conditions[max(tree.visits(query))]
    if len(path) != QUESTIONS_FOR_THE_QUERY:
        return None
    asked = nodes["feature"].dropna()
    working = []
    for node, feature in asked.items():
        here = shared.reaching(X, conditions[node])
        left = {name: x[here] for name, x in X.items() if name not in conditions[node]}
        gains = [information_gain(y[here], x) for x in left.values()]
        if not has_clear_largest([0, *gains], GAIN_MARGIN):
            return None
        working.append(_node_working(conditions[node], left, y, here, feature))

    labels = [
        [f"{asked[n]}?" if n in asked else _("class {label}").format(label=label)]
        + [shared.tally(y[shared.reaching(X, conditions[n])])]
        for n, label in nodes["prediction"].items()
    ]
    leaves = nodes["prediction"].drop(asked.index)
    rules = [f"{shared.assignments(conditions[n])} → {label}" for n, label in leaves.items()]
    return Problem(
        _("Growing an ID3 tree"),
        shared.numbered(X, y),
        _("The table is a training set D, with three categorical features and two classes."),
        [*shared.entropy_rules(), *_rules()],
        [
            Part(
                _("Find the gain of each feature at the root. Which feature does the root ask?"),
                working[0],
                asked[0],
            ),
            Part(
                _("Grow the rest of the tree, showing the gains at each node, and draw it."),
                [*working[1], *working[2], shared.drawing(nodes, labels)],
                "; ".join(rules),
            ),
            Part(
                _("Classify the new row {row}.").format(row=shared.assignments(query)),
                [_("It follows the branches {path}.").format(path=shared.assignments(path))],
                _("The class is {label}.").format(label=tree.predict(pd.DataFrame([query]))[0]),
            ),
        ],
    )


def _classes_from_a_chain(rng: Random, X: Columns) -> np.ndarray:
    """Classes that a chain of questions explains. Random ones would seldom give the right tree."""
    last, *others = rng.sample(list(X), len(X))
    y = np.where(X[last] == VALUES[last][0], *rng.sample(CLASSES, 2))
    for name in others:
        y[X[name] == rng.choice(VALUES[name])] = rng.choice(CLASSES)
    return y


def _node_working(
    answers: dict[str, str], left: Columns, y: np.ndarray, here: np.ndarray, feature: str
) -> list[str | Table]:
    opening = _("Where {answers}, D is the rows {rows} ({tally}).")
    if not answers:
        opening = _("At the root, D is all the rows ({tally}).")
    opening = opening.format(
        answers=shared.assignments(answers),
        rows=listed(np.flatnonzero(here) + 1),
        tally=shared.tally(y[here]),
    )
    choice = _("Ask {feature}. A pure group becomes a leaf.").format(feature=feature)
    return [
        f"{opening} H(D) = {shared.entropy_sum(y[here])}",
        shared.gain_table(left, y[here]),
        choice,
    ]


def _rules() -> list[list[str]]:
    return [
        [
            _(
                "A node asks the feature with the largest gain on its own rows, among those not "
                "asked above it, and has a branch for each value."
            )
        ],
        [
            _(
                "A node is a leaf of its commonest class if its rows are all of one class, or no "
                "feature is left, or no gain is above 0. Do not prune."
            )
        ],
    ]
