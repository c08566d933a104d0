"""Chapter 7. Of a tree's five leaves, three or four are left.

The book's algorithm 5.4, which only merges sibling leaves, gives the same subtree.
"""

from itertools import product
from random import Random

import numpy as np
import pandas as pd

from slm_helpers import ID3Classifier
from slm_helpers.language import _
from tools.worksheets.kinds import shared
from tools.worksheets.kinds.shared import CLASSES, Columns
from tools.worksheets.problem import NOISE, Part, Problem, Table, decimals, listed

FEATURES = "ABC"
ROWS_IN_A_CELL = range(3, 8)
NODES_ON_EACH_LEVEL = [1, 2, 4, 2]
PURE_NODES = 1
LEAVES_LEFT = (3, 4)
ALPHAS = (1, 1.5, 2, 2.5, 3, 3.5, 4)
MARGIN = 0.25  # An entropy's rounding is multiplied by up to 56 rows.


def draw(rng: Random) -> Problem | None:
    X, y = _table(rng)
    tree = ID3Classifier().fit(pd.DataFrame(X), y)
    lowest = np.flatnonzero(tree.nodes()["depth"] == 2).tolist()
    if len(lowest) != NODES_ON_EACH_LEVEL[2]:
        return None
    tree = tree.collapse(rng.sample(lowest, len(lowest) - 1))
    alphas = [alpha for alpha in ALPHAS if tree.prune(alpha).get_n_leaves() in LEAVES_LEFT]
    nodes = tree.nodes()
    if not alphas or np.bincount(nodes["depth"]).tolist() != NODES_ON_EACH_LEVEL:
        return None
    conditions = shared.conditions(nodes)
    classes = [y[shared.reaching(X, answers)] for answers in conditions]
    if sum(map(shared.is_pure, classes)) != PURE_NODES or any(map(shared.is_even, classes)):
        return None

    alpha = rng.choice(alphas)
    pruned = tree.prune(alpha).nodes()
    numbers = np.array([conditions.index(answers) for answers in shared.conditions(pruned)])
    is_leaf = pruned["feature"].isna().to_numpy()
    comparisons = _comparisons(nodes, alpha, kept=numbers[~is_leaf])
    if comparisons is None:
        return None

    labels = [[f"t{node + 1}", shared.tally(part)] for node, part in enumerate(classes)]
    costs = []
    for label, part, cost in zip(labels, classes, nodes["cost"], strict=True):
        costs.append([*label, shared.entropy_sum(part), decimals(cost)])
    leaves = zip(numbers[is_leaf], pruned["prediction"][is_leaf], strict=True)
    outcome = _("The leaves and their classes are {leaves}.")
    (sum_before, before), (sum_after, after) = _cost(nodes, alpha), _cost(pruned, alpha)
    setting = _(
        "Each node of this tree shows its name, and how many training rows of class + and of "
        "class − reach it. Prune the tree with α = {alpha:g}."
    )
    return Problem(
        _("Pruning at a given α"),
        shared.drawing(nodes.assign(branch=""), labels),
        setting.format(alpha=alpha),
        _rules(),
        [
            Part(
                _("Find N_t H_t for every node."),
                [Table(["t", _("rows"), "H_t", "N_t H_t"], costs)],
                _("See the last column."),
            ),
            Part(
                _("Which leaves does the pruned tree have, and which class does each predict?"),
                [comparisons],
                outcome.format(leaves=listed(f"t{node + 1} ({label})" for node, label in leaves)),
            ),
            Part(
                _("Find the cost C_α(T) before and after pruning."),
                [f"{sum_before} = {before}", f"{sum_after} = {after}"],
                _("{before} before, and {after} after.").format(before=before, after=after),
            ),
        ],
    )


def _table(rng: Random) -> tuple[Columns, np.ndarray]:
    """A few rows for each combination of values, which leans to one class or the other."""
    rows = []
    for cell in product(*(shared.categories(name, 2) for name in FEATURES)):
        lean = rng.uniform(0.1, 0.9)
        labels = rng.choices(CLASSES, [lean, 1 - lean], k=rng.choice(ROWS_IN_A_CELL))
        rows += [(*cell, label) for label in labels]
    *columns, y = np.array(rows).T
    return dict(zip(FEATURES, columns, strict=True)), y


def _comparisons(nodes: pd.DataFrame, alpha: float, kept: np.ndarray) -> Table | None:
    """Why `prune` kept these splits and no others; None unless each reason is clear."""
    price = (nodes["cost"] + alpha).tolist()  # of each node as a leaf, until its split is kept
    rows = []
    for node in reversed(nodes["feature"].dropna().index):
        children = [price[child] for child in nodes.index[nodes["parent"] == node]]
        as_leaf, as_split = price[node], sum(children)
        saving = as_leaf - as_split if node in kept else as_split - as_leaf
        if saving < MARGIN - NOISE:
            return None
        if node in kept:
            price[node] = as_split
        rows.append(
            [
                f"t{node + 1}",
                f"{decimals(nodes['cost'][node])} + {alpha:g} = {decimals(as_leaf)}",
                f"{' + '.join(map(decimals, children))} = {decimals(as_split)}",
                _("keep the split") if node in kept else _("collapse"),
            ]
        )
    return Table(["t", _("as a leaf"), _("the children's best"), _("choice")], rows)


def _cost(nodes: pd.DataFrame, alpha: float) -> tuple[str, str]:
    """A tree's cost as a sum, and the total."""
    costs = nodes["cost"][nodes["feature"].isna()]
    terms = [*map(decimals, costs), f"{alpha:g} × {len(costs)}"]
    return " + ".join(terms), decimals(costs.sum() + alpha * len(costs))


def _rules() -> list[list[str]]:
    return [
        [
            _(
                "Node t has N_t rows, of which the share p_c is of class c. H_t is their entropy "
                "in bits. The cost of a tree T sums over its |T| leaves."
            ),
            "C_α(T) = Σ N_t H_t + α |T|,    H_t = − Σ p_c log_2 p_c ,    log_2 p = ln p / ln 2",
        ],
        [
            _(
                "Work from the leaves up. A leaf's best cost is N_t H_t + α. Collapse a node into "
                "a leaf if that costs no more than the sum of its children's best costs; its own "
                "best cost is the smaller of the two. A leaf predicts its commonest class."
            )
        ],
    ]
