"""The one grower. It splits a whole level of nodes at a time, as an algorithm's rule chooses."""

from collections.abc import Callable

import numpy as np

from .batch import Batch, Table
from .cuts import SLACK
from .level import Choice, Level
from .targets import Rows, Summary
from .tree import NOWHERE, STRIDE, Questions, Tree, fan_out

MAX_BULK = 2**15  # A larger batch of nodes is halved.
MAX_COPIES = 10_000_000  # Fractional rows that one level's splits may make.

# From the values on both sides of each cut, and a way to round down to a training value.
Threshold = Callable[[np.ndarray, np.ndarray, Callable[[np.ndarray], np.ndarray]], np.ndarray]


@np.errstate(divide="ignore", invalid="ignore")  # Cuts with an empty side are masked afterwards.
def grow(
    root: Batch,
    choose: Callable[[Level], Choice],
    threshold: Threshold,
    min_rows: float,
    max_depth: int | None,
) -> Tree:
    """Split until each node is pure, has under `min_rows`, is at `max_depth`, or has no choice."""

    def is_open(summary: Summary, depth: int) -> np.ndarray:
        return (summary.impurity > 0) & (summary.n_rows >= min_rows - SLACK) & (depth != max_depth)

    summaries, decisions, n_nodes = [root.summary], [], 1
    stack = [root] if is_open(root.summary, 0) else []
    while stack:
        batch = stack.pop()
        last = len(batch.ids) - 1
        if last and batch.bulk > MAX_BULK:
            # One half is finished first. That bounds memory, however gaps multiply the rows.
            stack += [batch.part(last // 2 + 1, last), batch.part(0, last // 2)]
            continue
        choice = choose(Level(batch))
        feature = np.where(choice.best.any(axis=1), choice.best.argmax(axis=1), NOWHERE)
        questions, high = choice.splits.questions(feature)
        decisions.append((batch.ids, n_nodes, questions, high, choice.notes))
        if not questions.n_children.any():
            continue
        rows, source = _send_down(batch, questions)
        summary = batch.target.summarise(rows)
        summaries.append(summary)
        nodes = is_open(summary, batch.depth + 1).nonzero()[0]
        if len(nodes):
            branch = nodes - questions.first_child.repeat(questions.n_children)[nodes]
            by_branch = branch.argsort(kind="stable")
            nodes, branch = nodes[by_branch], branch[by_branch]
            kept = fan_out(rows.starts[nodes], rows.sizes[nodes])[1]
            rows, source = rows.pick(kept, rows.sizes[nodes]), source.take(kept)
            stack.append(batch.below(n_nodes + nodes, rows, summary.pick(nodes), source, branch))
        n_nodes += len(summary.weight)
    return _assemble(summaries, decisions, root.table, threshold)


def place_thresholds(
    table: Table, threshold: Threshold, feature: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The threshold of each cut, and the training values on both sides of it."""
    placed = threshold(low, high, lambda numbers: table.around(feature, numbers)[:, 0])
    return placed, table.around(feature, placed)


def _send_down(batch: Batch, questions: Questions) -> tuple[Rows, np.ndarray]:
    """The children's rows, and where each stood in the batch. A gap enters every child."""
    rows, n_children = batch.rows, questions.n_children.sum()
    child = questions.step(batch.table.values, rows.number, rows.node)
    source = (child != NOWHERE).nonzero()[0]
    gaps = ((child == NOWHERE) & (questions.n_children > 0).take(rows.node)).nonzero()[0]
    child = child.take(source)
    share = None if rows.share is None else rows.share.take(source)
    if len(gaps):
        _refuse_too_many_copies(batch, questions, rows.node[gaps])
        weight = np.bincount(child, None if rows.weight is None else rows.weight.take(source))
        parent = np.arange(len(batch.ids)).repeat(questions.n_children)
        proportion = weight / np.bincount(parent, weight)[parent]
        node = rows.node[gaps]
        gap, gap_child = fan_out(questions.first_child[node], questions.n_children[node])
        whole = np.ones(len(rows.node)) if rows.share is None else rows.share
        share = np.append(whole.take(source), whole.take(gaps[gap]) * proportion[gap_child])
        source, child = np.append(source, gaps[gap]), np.append(child, gap_child)
    by_child = child.astype(np.min_scalar_type(n_children)).argsort(kind="stable")
    source = source.take(by_child)
    share = None if share is None else share.take(by_child)
    return Rows(rows.number.take(source), np.bincount(child), share, rows.sample_weight), source


def _refuse_too_many_copies(batch: Batch, questions: Questions, nodes: np.ndarray) -> None:
    copies = questions.n_children[nodes]
    if copies.sum() > MAX_COPIES:
        name = batch.table.columns.names[questions.feature[nodes[copies.argmax()]]]
        raise ValueError(
            f"Column {name!r} has so many categories and gaps that splitting on it would make "
            f"{copies.sum():,} fractional rows. Drop it if it is an ID, or merge its categories."
        )


def _assemble(
    summaries: list[Summary], decisions: list[tuple], table: Table, threshold: Threshold
) -> Tree:
    """Gather what was found batch by batch, and number the nodes level by level."""
    summary = Summary(*map(np.concatenate, zip(*summaries, strict=True)))
    n = len(summary.weight)
    feature = np.full(n, NOWHERE)
    first_child, n_children = np.zeros((2, n), dtype=int)
    low, high = np.full((2, n), np.nan)
    routes = [np.zeros((3, 0), dtype=np.int64)]
    notes = np.zeros((n, decisions[0][-1].shape[1] if decisions else 0))
    for ids, first_id, asked, above, noted in decisions:
        notes[ids] = noted
        feature[ids], low[ids], high[ids] = asked.feature, asked.threshold, above
        first_child[ids], n_children[ids] = first_id + asked.first_child, asked.n_children
        node, category = np.divmod(asked.route_key, STRIDE)
        routes.append(np.array([ids[node], category, asked.route_branch]))

    levels = [np.array([0])]
    while len(below := fan_out(first_child[levels[-1]], n_children[levels[-1]])[1]):
        levels.append(below)
    order, number = np.concatenate(levels), np.empty(n, dtype=np.int64)
    number[order] = np.arange(n)
    feature, n_children, summary = feature[order], n_children[order], summary.pick(order)
    node, category, branch = np.concatenate(routes, axis=1)
    key = number[node] * STRIDE + category
    by_key = key.argsort(kind="stable")
    placed, around = place_thresholds(table, threshold, feature, low[order], high[order])
    return Tree(
        feature=feature,
        threshold=placed,
        first_child=np.where(n_children, 1 + n_children.cumsum() - n_children, NOWHERE),
        n_children=n_children,
        route_key=key[by_key],
        route_branch=branch[by_key],
        parent=np.append(NOWHERE, np.arange(n).repeat(n_children)),
        depth=np.arange(len(levels)).repeat([len(level) for level in levels]),
        weight=summary.weight.astype(float),
        value=np.ascontiguousarray(summary.value),
        impurity=summary.impurity,
        around=around,
        p_value=np.full(n, np.nan),
        notes=notes[order],
        origin=np.arange(n),
    )
