"""Cut a grown tree back: at one alpha (the book's algorithm 5.4), or at every alpha (5.7)."""

import heapq
from collections.abc import Callable

import numpy as np
import pandas as pd

from ..engine.tree import NOWHERE, Tree
from ..information import settle_ties

ROUNDING = 1e-10  # Costs are equal if they differ by less than this share of the node's own cost.
MAX_SUMS = 2**20  # Class shares to hold at a time, for rows with gaps.


def prune(tree: Tree, leaf_cost: np.ndarray, margin: float | np.ndarray) -> Tree:
    """From the leaves up, collapse each node that costs no more than its best subtree + margin."""
    cut, below = tree.is_leaf.copy(), np.zeros(len(leaf_cost))
    limit = leaf_cost - margin
    if (cut | (limit > tree.sum_children(leaf_cost))).all():
        return tree  # Every split pays for itself.
    for level in reversed(tree.levels()[1:]):
        best = np.where(cut[level], leaf_cost[level], below[level])
        parents = tree.parent[level]
        np.add.at(below, parents, best)  # So `below` is the cost of a node's best subtree.
        cut[parents] = limit[parents] <= below[parents]
    return tree.collapse(cut)


def prune_at(tree: Tree, cost: np.ndarray, alpha: float) -> Tree:
    """The smallest subtree that minimises the leaves' `cost` + alpha * leaves."""
    # An alpha above the root's cost prunes everything; capped, it cannot overflow.
    return prune(tree, cost + min(alpha, 2 * cost[0]), ROUNDING * cost)


def weakest_links(tree: Tree, cost: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the alpha from which it is no longer split, and the same less rounding.

    A split is worth its fall in cost per extra leaf. Splits below it that are worth more outlive
    their weaker neighbours and go with it, so they join its average, the strongest first.
    """
    falls, extras = (cost - tree.sum_children(cost)).tolist(), (tree.n_children - 1).tolist()
    parents, inner = tree.parent.tolist(), (~tree.is_leaf).nonzero()[0]
    heaps: dict[int, list[tuple[float, int]]] = {}
    for node in inner[::-1].tolist():
        heap = heaps.pop(node, [])
        while heap and -heap[0][0] >= falls[node] / extras[node]:
            stronger = heapq.heappop(heap)[1]
            falls[node] += falls[stronger]
            extras[node] += extras[stronger]
        heapq.heappush(heap, (-falls[node] / extras[node], node))
        smaller, larger = sorted([heap, heaps.get(parents[node], [])], key=len)
        for link in smaller:
            heapq.heappush(larger, link)
        heaps[parents[node]] = larger
    alphas = np.zeros((2, len(cost)))
    fall, extra = np.array(falls)[inner], np.array(extras)[inner]
    alphas[:, inner] = np.maximum([fall, fall - ROUNDING * cost[inner]], 0) / extra
    for level in tree.levels()[1:]:
        alphas[:, level] = np.minimum(alphas[:, level], alphas[:, tree.parent[level]])
    return alphas[0], alphas[1]


def pruning_path(tree: Tree, cost: np.ndarray) -> pd.DataFrame:
    """Each alpha at which the best subtree changes, with that subtree's leaves and their cost."""
    exact, rounded = weakest_links(tree, cost)
    inner = (~tree.is_leaf).nonzero()[0]
    inner = inner[rounded[inner].argsort()]
    alphas = np.unique(np.append(exact[inner], 0))
    n_gone, first = np.unique(rounded[inner].searchsorted(alphas, "right"), return_index=True)
    falls = tree.fall(cost)[inner]
    leaves = np.append(tree.is_leaf.sum(), 1 - tree.n_children[inner]).cumsum()
    costs = np.append(cost[tree.is_leaf].sum(), falls).cumsum()
    return pd.DataFrame({"alpha": alphas[first], "n_leaves": leaves[n_gone], "cost": costs[n_gone]})


def predictions_along(
    tree: Tree, cost: np.ndarray, values: np.ndarray, alphas: np.ndarray, decide: Callable
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every prediction that a row gets as the rising `alphas` prune the tree, from one walk.

    Gives (rows, ends, predictions), by row and then by falling `ends`: each prediction holds for
    alphas[:end], unless a later one of the same row replaces it.
    """
    roots = np.zeros(len(values), dtype=int)
    into_root = np.arange(len(values)), roots + NOWHERE, roots + 1.0, roots
    steps = map(np.concatenate, zip(into_root, *tree.walk(values, roots), strict=True))
    rows, nodes, shares, children = steps
    # A step down counts until its node is pruned. The step into the root always counts.
    ends = np.append(alphas.searchsorted(weakest_links(tree, cost)[1]), len(alphas))[nodes]
    order = np.lexsort((-ends, rows))
    order = order[children[order] != NOWHERE]  # The mean of all branches is the node's own value.
    rows, nodes, shares, children = rows[order], nodes[order], shares[order], children[order]
    predictions = decide(tree.value)[children]

    # A row that went down several branches gets the sum of the changes that its steps make.
    blended = np.flatnonzero((np.bincount(rows, shares != 1) > 0)[rows])
    first_steps = rows[blended].searchsorted(rows[blended])
    piece = first_steps * tree.value.shape[1] // MAX_SUMS
    for part in np.split(blended, np.flatnonzero(np.diff(piece)) + 1) if len(blended) else []:
        before = tree.value[nodes[part]] * (nodes[part, None] != NOWHERE)
        changes = (tree.value[children[part]] - before) * shares[part, None]
        sums = pd.DataFrame(changes).groupby(rows[part]).cumsum().to_numpy()
        predictions[part] = decide(settle_ties(sums))
    return rows, ends[order], predictions


def errors(tree: Tree) -> np.ndarray:
    """The training weight that each node would misclassify as a leaf."""
    return tree.weight * np.sort(tree.value, axis=1)[:, :-1].sum(axis=1)
