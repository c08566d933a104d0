"""The one grower. It splits a whole level of nodes at a time, by whichever rule it is given."""

import numpy as np

from ..inputs import Columns
from .cells import BLOCK, GAP, Ranks, bulk, line_up
from .cuts import SLACK
from .splitters import SplitRule
from .structure import NOWHERE, STRIDE, Splits, Tree, fan_out
from .targets import Batch, Target

MAX_COPIES = 10_000_000  # Fractional rows that one level's splits may make.


@np.errstate(divide="ignore", invalid="ignore", over="ignore")  # Empty sides are masked later.
def grow(
    values: np.ndarray, columns: Columns, target: Target, rule: SplitRule, max_depth: int | None
) -> Tree:
    """Split until each node is pure, too light, at `max_depth`, or declined by the rule."""
    ranks, values = Ranks(values, columns.is_numeric), np.ascontiguousarray(values)
    rows = np.arange(len(values))
    stack = [Batch(np.zeros(1, dtype=int), 0, rows, np.zeros_like(rows), None)]
    summaries, decisions, n_nodes = [], [], 1
    while stack:
        batch = stack.pop()
        if len(batch.ids) > 1 and bulk(batch, target) > BLOCK:
            # One half is finished first. That bounds memory, however gaps multiply the rows.
            half = np.arange(len(batch.ids)) < len(batch.ids) // 2
            stack += [batch.select(~half), batch.select(half)]
            continue
        weight, value, impurity = target.summarise(batch)
        summaries.append((batch.ids, np.full(len(weight), batch.depth), weight, value, impurity))
        is_open = (impurity > 0) & (weight >= rule.min_split - SLACK)
        if batch.depth == max_depth or not is_open.any():
            continue
        batch = batch.select(is_open)
        splits, high = _find_splits(batch, weight[is_open], ranks, target, rule)
        if splits.n_children.any():
            decisions.append((batch.ids, n_nodes, splits, high))
            stack.append(_children(batch, splits, values, n_nodes, columns))
            n_nodes += len(stack[-1].ids)
    return _assemble(summaries, decisions, ranks, rule)


def _find_splits(
    batch: Batch, weight: np.ndarray, ranks: Ranks, target: Target, rule: SplitRule
) -> tuple[Splits, np.ndarray]:
    """Each node's split, with the value below the cut as threshold; and the value above it."""
    nodes, n_columns = np.arange(len(weight)), len(ranks.codes)
    sides = np.zeros((2, n_columns, len(nodes)), dtype=int)
    scores, categorical = np.empty(0), []
    for cells in line_up(batch, ranks, target, rule.needs_squares):
        shape = len(cells.columns), len(nodes)
        found, split = rule.score(cells, weight[None].repeat(shape[0], axis=0).ravel())
        if not scores.size:
            scores = np.empty((len(found), n_columns, len(nodes)))
        scores[:, cells.columns] = np.array(found).reshape(-1, *shape)
        if cells.is_numeric:
            both = cells.code.take((split, split + 1), mode="clip")
            sides[:, cells.columns] = both.reshape(2, *shape)
        else:
            categorical.append((cells.columns, cells.starts, cells.sizes, cells.code, split))
    feature = rule.choose(scores, batch.ids, ranks)
    low, high = ranks.value(feature, sides[:, feature, nodes])
    by_threshold = (feature != NOWHERE) & ranks.is_numeric[feature]
    n_children, key, branch = by_threshold * 2, nodes[:0], nodes[:0]
    if categorical:
        key, branch = _routes(categorical, feature)
        np.maximum.at(n_children, key // STRIDE, branch + 1)
    first_child = np.where(n_children, n_children.cumsum() - n_children, NOWHERE)
    threshold, child = np.where(by_threshold, low, np.nan), first_child[key // STRIDE] + branch
    return Splits(feature, threshold, first_child, n_children, key, child), high


def _routes(blocks: list[tuple], feature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted (node, category) keys of the categorical columns that won, and their branches."""
    keys, branches = [], []
    for columns, starts, sizes, code, branch in blocks:
        won = (columns[:, None] == feature).ravel().nonzero()[0]
        source, cell = fan_out(starts[won], sizes[won])
        known = code[cell] != GAP
        keys.append((won[source] % len(feature) * STRIDE + code[cell] - 1)[known])
        branches.append(branch[cell[known]])
    key = np.concatenate(keys)
    order = key.argsort(kind="stable")
    return key[order], np.concatenate(branches)[order]


def _children(
    batch: Batch, splits: Splits, values: np.ndarray, first_id: int, columns: Columns
) -> Batch:
    """The next level. A row with a gap enters every child, in proportion to its known weight."""
    ids = np.arange(first_id, first_id + splits.n_children.sum())
    child, rows, weights = splits.step(values, batch.rows, batch.node), batch.rows, batch.weights
    lost = child == NOWHERE
    if lost.any():
        gaps, known = lost.nonzero()[0], (~lost).nonzero()[0]
        count = splits.n_children[batch.node[gaps]]  # 0 in nodes that became leaves.
        if count.sum() > MAX_COPIES:
            name = columns.names[splits.feature[batch.node[gaps[count.argmax()]]]]
            raise ValueError(
                f"Column {name!r} has so many categories and gaps that splitting on it would make "
                f"{count.sum():,} fractional rows. Drop it if it is an ID, or merge its categories."
            )
        source, copy_child = fan_out(splits.first_child[batch.node[gaps]], count)
        if len(source) and weights is None:
            weights = np.ones(len(rows))
        if weights is not None:
            size = np.bincount(child[known], weights[known], len(ids))
            parent = np.arange(len(batch.ids)).repeat(splits.n_children)
            share = size / np.bincount(parent, size)[parent]
            weights = np.concatenate([weights[known], weights[gaps[source]] * share[copy_child]])
        rows = np.concatenate([rows[known], rows[gaps[source]]])
        child = np.concatenate([child[known], copy_child])
    return Batch(ids, batch.depth + 1, rows, child, weights)


def _assemble(
    summaries: list[tuple], decisions: list[tuple], ranks: Ranks, rule: SplitRule
) -> Tree:
    """Gather what was found batch by batch into arrays indexed by node."""
    ids, *parts = (np.concatenate(part) for part in zip(*summaries, strict=True))
    order, n = ids.argsort(kind="stable"), len(ids)
    depth, weight, value, impurity = (part[order] for part in parts)
    feature, first_child, n_children = np.full(n, NOWHERE), np.full(n, NOWHERE), np.zeros(n, int)
    low, high = np.full((2, n), np.nan)
    parents, keys, children = [np.array([NOWHERE])], [ids[:0]], [ids[:0]]
    for ids, first_id, splits, above in decisions:
        feature[ids], n_children[ids] = splits.feature, splits.n_children
        first_child[ids], low[ids], high[ids] = (
            splits.first_child + first_id,
            splits.threshold,
            above,
        )
        parents.append(ids.repeat(splits.n_children))
        if len(splits.route_key):
            keys.append(ids[splits.route_key // STRIDE] * STRIDE + splits.route_key % STRIDE)
            children.append(splits.route_child + first_id)
    first_child[feature == NOWHERE] = NOWHERE
    key = np.concatenate(keys)
    order = key.argsort(kind="stable")
    threshold, around = rule.threshold(low, high), np.full((n, 2), np.nan)
    numeric = (~np.isnan(low)).nonzero()[0]
    for column in set(feature[numeric].tolist()):
        nodes, distinct = numeric[feature[numeric] == column], ranks.distinct(column)
        around[nodes] = distinct[
            distinct.searchsorted(threshold[nodes], "right")[:, None] + (-1, 0)
        ]
    return Tree(
        feature=feature,
        threshold=around[:, 0].copy() if rule.threshold_is_a_training_value else threshold,
        first_child=first_child,
        n_children=n_children,
        route_key=key[order],
        route_child=np.concatenate(children)[order],
        parent=np.concatenate(parents),
        depth=depth,
        weight=weight.astype(float),
        value=np.ascontiguousarray(value),
        impurity=impurity,
        around=around,
        p_value=np.full(n, np.nan),
        origin=np.arange(n),
    )
