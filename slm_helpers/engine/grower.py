"""The one grower. It splits a whole level of nodes at a time, as an algorithm's rule chooses."""

from collections.abc import Callable

import numpy as np

from ..information import settle_ties
from .arrays import fan_out, ranges
from .batch import Batch, Table
from .level import Choice, Level
from .rows import Rows, Summary
from .tree import NOWHERE, Questions, Tree

MAX_BULK = 2**15  # The children of a larger batch are halved.
MAX_COPIES = 10_000_000  # Fractional rows that one level's splits may make.

# From the values on both sides of each cut, and a way to round down to a training value.
Threshold = Callable[[np.ndarray, np.ndarray, Callable[[np.ndarray], np.ndarray]], np.ndarray]


@np.errstate(divide="ignore", invalid="ignore")  # Cuts with an empty side are masked afterwards.
def grow(
    root: Batch,
    choose: Callable[[Level], Choice],
    threshold: Threshold,
    is_open: Callable[[Summary, int], np.ndarray],
) -> Tree:
    """Split each node that `is_open`, by its summary and its depth, if `choose` finds a way."""
    summaries, decisions, n_nodes = [root.summary], [], 1
    stack = [(root, np.array([0]), 0)] if is_open(root.summary, 0) else []
    while stack:
        batch, ids, depth = stack.pop()
        choice = choose(Level(batch))
        asked, high = _questions(choice)
        decisions.append((ids, n_nodes, asked, high, choice.notes))
        if not asked.n_children.any():
            continue
        rows, source = _send_down(batch, asked)
        summary = batch.table.target.summarise(rows)
        summaries.append(summary)
        branch = np.arange(len(rows.sizes)) - asked.first_child.repeat(asked.n_children)
        waiting = is_open(summary, depth + 1).nonzero()[0]
        waiting = waiting[branch[waiting].argsort(kind="stable")]
        # One half is finished first. That bounds memory, however gaps multiply the rows.
        half = len(waiting) // 2 if batch.bulk > MAX_BULK else 0
        for nodes in filter(len, [waiting[half:], waiting[:half]]):
            kept = ranges(rows.starts[nodes], rows.sizes[nodes])
            these = Rows(rows.sizes[nodes], rows.number.take(kept), rows.share.take(kept))
            summed = Summary(*(part[nodes] for part in summary))
            below = batch.below(these, summed, source.take(kept), branch[nodes])
            stack.append((below, n_nodes + nodes, depth + 1))
        n_nodes += len(rows.sizes)
    return _assemble(summaries, decisions, root.table, threshold)


def _questions(choice: Choice) -> tuple[Questions, np.ndarray]:
    """Each node's split, with the value below the cut as its threshold; and the value above."""
    splits, nodes = choice.splits, np.arange(len(choice.best))
    feature = np.where(choice.best.any(axis=1), choice.best.argmax(axis=1), NOWHERE)
    low = np.where(feature == NOWHERE, np.nan, splits.low[nodes, feature])
    n_children, routes = 2 * np.isfinite(low), [np.zeros((3, 0), dtype=np.int64)]
    for groups, branch in splits.categories:
        node, column = groups.at
        won = (groups.spread(feature[node] == column) & ~np.isnan(groups.value)).nonzero()[0]
        node = groups.spread(node)[won]
        routes.append(np.array([node, groups.value[won], branch[won]], dtype=np.int64))
        np.maximum.at(n_children, node, branch[won] + 1)
    first_child = np.where(n_children, n_children.cumsum() - n_children, NOWHERE)
    asked = Questions(feature, low, first_child, n_children, np.concatenate(routes, axis=1))
    return asked, splits.high[nodes, feature]


def _send_down(batch: Batch, asked: Questions) -> tuple[Rows, np.ndarray]:
    """The children's rows, and where each stood in the batch. A gap enters every child."""
    table, rows, share = batch.table, batch.rows, batch.rows.share
    node, source = rows.spread(np.arange(len(rows.sizes))), np.arange(len(share))
    child = asked.step(table.values, rows.number, node)
    is_lost = child == NOWHERE
    if is_lost.any():
        copies = asked.n_children.take(node) * is_lost
        if copies.sum() > MAX_COPIES:
            name = table.columns.names[asked.feature[node[copies.argmax()]]]
            raise ValueError(
                f"Column {name!r} has so many categories and gaps that splitting on it would make "
                f"{copies.sum():,} fractional rows. Drop it if it is an ID, or merge categories."
            )
        source, child = fan_out(
            np.where(is_lost, asked.first_child[node], child), copies + ~is_lost
        )
        known = np.bincount(child, (table.target.weight[rows.number] * share * ~is_lost)[source])
        parent = np.arange(len(rows.sizes)).repeat(asked.n_children)
        proportion = known / np.bincount(parent, known)[parent]
        share = share[source] * np.where(is_lost[source], proportion[child], 1)
    by_child = child.astype(np.min_scalar_type(child.max())).argsort(kind="stable")
    source = source.take(by_child)
    return Rows(np.bincount(child), rows.number.take(source), share.take(by_child)), source


def _assemble(
    summaries: list[Summary], decisions: list[tuple], table: Table, threshold: Threshold
) -> Tree:
    """Gather what was found batch by batch into one tree."""
    _, weight, value, impurity = map(np.concatenate, zip(*summaries, strict=True))
    n = len(weight)
    feature, first_child, n_children = np.zeros((3, n), dtype=int)
    low, high, p_value = np.full((3, n), np.nan)
    routes = [np.zeros((3, 0), dtype=np.int64)]
    notes = np.zeros((n, decisions[0][-1].shape[1] if decisions else 0))
    for ids, first_id, asked, above, noted in decisions:
        feature[ids], low[ids], high[ids] = asked.feature, asked.threshold, above
        first_child[ids], n_children[ids] = first_id + asked.first_child, asked.n_children
        routes.append(np.array([ids[asked.routes[0]], *asked.routes[1:]]))
        notes[ids] = noted
    placed = threshold(low, high, lambda numbers: table.around(feature, numbers)[:, 0])
    around = table.around(feature, placed)
    questions = feature, placed, first_child, n_children, np.concatenate(routes, axis=1)
    tree = Tree(
        *questions, weight, settle_ties(value), impurity, around, p_value, notes, np.arange(n)
    )
    tree = tree.collapse(n_children == 0)  # That numbers the nodes level by level.
    tree.origin = np.arange(n)
    return tree
