"""Chapter 4. Each search makes the same number of each move, and its first guess is wrong."""

from collections import Counter
from random import Random
from typing import Any

import numpy as np

from slm_helpers import KDTree, minkowski
from slm_helpers.language import _
from tools.worksheets.problem import Node, Part, Problem, Table, apart, decimals, listed

NAMES = "ABCDEFGHJK"  # I would look like 1.
AXES = "xy"
COORDINATES = range(1, 21)
MOVES = Counter(descend=7, measure=7, cross=2, skip=2)
MARGIN = 0.05


def draw(rng: Random) -> Problem | None:
    # No coordinate is drawn twice, so no median is tied and the query lies on no cut.
    drawn = np.column_stack([rng.sample(COORDINATES, len(NAMES) + 1) for axis in AXES])
    query, points = drawn[0], drawn[1:]
    tree = KDTree(points)
    steps = tree.steps(query)
    if Counter(step.action for step in steps) != MOVES:
        return None
    first_guess = next(step.node for step in steps if step.action == "measure")
    nearest = steps[-1].best[0]
    if nearest == first_guess or _has_close_call(tree, query, steps):
        return None

    def names(action: str) -> str:
        return listed(NAMES[step.node] for step in steps if step.action == action)

    outcome = _(
        "The order is {measured}. The far side is searched at {crossed}, and skipped at "
        "{skipped}. The nearest point is {point}, at {distance}."
    ).format(
        measured=names("measure"),
        crossed=names("cross"),
        skipped=names("skip"),
        point=NAMES[nearest],
        distance=decimals(steps[-1].radius),
    )
    setting = _("The table has {n} points in the plane. The query is q = ({query}).")
    return Problem(
        _("Building and searching a kd-tree"),
        Table([_("point"), *AXES], [[name, *at] for name, at in zip(NAMES, points, strict=True)]),
        setting.format(n=len(NAMES), query=listed(query)),
        _rules(),
        [
            Part(
                _("Build the kd-tree, and draw it."),
                [_medians(tree), _drawing(tree, tree.root)],
                _("The tree is as drawn, with {point} at the root.").format(point=NAMES[tree.root]),
            ),
            Part(
                _(
                    "Search the tree for the point nearest to q. List the points in the order in "
                    "which you measure them, and say which far sides you search and which you skip."
                ),
                [Table([_("point"), _("move"), "r"], [_move(tree, query, s) for s in steps])],
                outcome,
            ),
        ],
    )


def _rules() -> list[list[str]]:
    return [
        [
            _(
                "The root cuts x, its children cut y, and so on in turn. Sort a node's points "
                "along its axis and keep the middle one; of two middle ones, keep the upper. "
                "Smaller points go left, and larger ones right."
            )
        ],
        [
            _(
                "To search from a node, first search the query's side of its cut, if that side has "
                "points. Only then measure the Euclidean distance to the node's own point."
            )
        ],
        [
            _(
                "Let r be the least distance measured so far. If the node's far side has points, "
                "search it in the same way, unless the cut is farther than r from the query. "
                "Then go back to the parent."
            )
        ],
    ]


def _to_cut(tree: KDTree, query: np.ndarray, node: int) -> float:
    return abs(query - tree.points[node])[tree.axis[node]]


def _has_close_call(tree: KDTree, query: np.ndarray, steps: list[Any]) -> bool:
    distances = [minkowski(tree.points[s.node], query) for s in steps if s.action == "measure"]
    at_cuts = [step for step in steps if step.action in ("cross", "skip")]
    cuts_are_clear = all(apart(_to_cut(tree, query, s.node), s.radius, MARGIN) for s in at_cuts)
    return not cuts_are_clear or np.diff(sorted(distances)).min() < MARGIN


def _move(tree: KDTree, query: np.ndarray, step: Any) -> list[str]:
    """One line of the search's working."""
    point, axis = tree.points[step.node], tree.axis[step.node]
    arrival = _("Arrive. The cut is {cut}, so the query's side is the right.")
    if query[axis] < point[axis]:
        arrival = _("Arrive. The cut is {cut}, so the query's side is the left.")
    wording = {
        "descend": arrival,
        "measure": _("Measure: {distance}."),
        "cross": _("The cut is {gap:g} away, within r: search the far side."),
        "skip": _("The cut is {gap:g} away, beyond r: skip the far side."),
    }
    squares = " + ".join(f"{gap:g}²" for gap in abs(point - query))
    move = wording[step.action].format(
        cut=f"{AXES[axis]} = {point[axis]:g}",
        distance=f"√({squares}) = {decimals(minkowski(point, query))}",
        gap=_to_cut(tree, query, step.node),
    )
    return [NAMES[step.node], move, decimals(step.radius) if step.best else "∞"]


def _below(tree: KDTree, node: int) -> list[int]:
    """The node and all its descendants."""
    if node < 0:
        return []
    return [node, *_below(tree, tree.left[node]), *_below(tree, tree.right[node])]


def _medians(tree: KDTree) -> Table:
    rows = []
    for node in sorted(_below(tree, tree.root), key=lambda node: tree.depth[node]):
        along = tree.points[:, tree.axis[node]]
        group = sorted(_below(tree, node), key=along.__getitem__)
        if len(group) > 1:
            in_order = listed(f"{NAMES[other]} {along[other]:g}" for other in group)
            rows.append([AXES[tree.axis[node]], in_order, NAMES[node]])
    return Table([_("axis"), _("points in order"), _("median")], rows)


def _drawing(tree: KDTree, node: int) -> Node:
    x, y = tree.points[node]
    children = (tree.left[node], tree.right[node])
    left, right = (_drawing(tree, child) if child >= 0 else None for child in children)
    return Node([f"{NAMES[node]} ({x:g}, {y:g})"], left=left, right=right)
