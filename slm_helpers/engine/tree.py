"""A tree as flat arrays indexed by node, and how rows travel down it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ..information import settle_ties
from .arrays import fan_out, ranges

NOWHERE = -1  # The parent of the root, the feature of a leaf, the child for a row with a gap.
STRIDE = 2**32  # node * STRIDE + category is one integer that sorts by node, then by category.
CHUNK = 2**16  # Rows with gaps that travel together.


@dataclass
class Questions:
    """The question that each node asks. A node's children have consecutive numbers."""

    feature: np.ndarray
    threshold: np.ndarray  # x <= threshold goes to the first child; NaN for categories.
    first_child: np.ndarray
    n_children: np.ndarray
    routes: np.ndarray  # Three rows: a node, a category that it knows, and the branch for that.

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.n_children == 0

    @cached_property
    def _lookup(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The routes' keys in rising order, their branches, and where each node's routes start."""
        node, category, branch = self.routes.take(self.routes[0].argsort(kind="stable"), axis=1)
        return node * STRIDE + category, branch, node.searchsorted(np.arange(len(self.feature) + 1))

    def categories(self, node: int, branch: int) -> np.ndarray:
        """The codes of the categories that take one `branch` of a `node`."""
        keys, branches, starts = self._lookup
        start, stop = starts[node : node + 2]
        if stop - start == self.n_children[node] > 2:  # One category a branch, in order.
            start, stop = start + branch, start + branch + 1
        return keys[start:stop][branches[start:stop] == branch] % STRIDE

    def step(self, values: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """The child that each row goes to: NOWHERE at a leaf, a gap or an unseen category."""
        x = values.take(rows * values.shape[1] + self.feature.take(nodes))
        threshold = self.threshold.take(nodes)
        children = self.first_child.take(nodes) + (x > threshold)
        children[np.isnan(x)] = NOWHERE
        if self.routes.size:
            keys, branches, starts = self._lookup
            asks = (np.isnan(threshold) & (children != NOWHERE)).nonzero()[0]
            nodes, codes = nodes.take(asks), x.take(asks).astype(np.int64)
            wanted = nodes * STRIDE + codes
            # Most rows meet a node that knows the categories 0, 1, 2, ..., and need no search.
            at = (starts.take(nodes) + codes).clip(0, len(keys) - 1)
            missed = (keys.take(at) != wanted).nonzero()[0]
            at[missed] = keys[:-1].searchsorted(wanted[missed])
            children[asks] += branches.take(at)
            unseen = missed[keys[at[missed]] != wanted[missed]]
            children[asks[unseen]] = NOWHERE
        return children


@dataclass
class Tree(Questions):
    """The questions, and what training left in each node. Nodes are numbered level by level."""

    weight: np.ndarray  # Of the training rows; below a gap, a row counts by its share.
    value: np.ndarray  # Class shares (nodes, classes), or the mean target (nodes, 1).
    impurity: np.ndarray
    around: np.ndarray  # The training values on both sides of the threshold (nodes, 2).
    p_value: np.ndarray  # Of the split, adjusted; NaN except in conditional inference trees.
    notes: np.ndarray  # What the algorithm noted in its `Choice`; zeros where it was not asked.
    origin: np.ndarray  # The node's number in the tree as first grown.

    @cached_property
    def parent(self) -> np.ndarray:
        """Each node's parent."""
        return np.append(NOWHERE, np.arange(len(self.weight)).repeat(self.n_children))

    @cached_property
    def depth(self) -> np.ndarray:
        """The number of questions above each node."""
        sizes = [len(level) for level in self.levels()]
        return np.arange(len(sizes)).repeat(sizes)

    def levels(self, cut: np.ndarray | bool = False) -> list[np.ndarray]:
        """The nodes at depth 0, at depth 1, and so on, without those below the nodes in `cut`."""
        levels, n_children = [np.array([0])], np.where(cut, 0, self.n_children)
        while len(below := ranges(self.first_child[levels[-1]], n_children[levels[-1]])):
            levels.append(below)
        return levels

    def children(self, node: int) -> np.ndarray:
        """The numbers of one node's children; none for a leaf."""
        return self.first_child[node] + np.arange(self.n_children[node])

    def sum_children(self, amount: np.ndarray) -> np.ndarray:
        """For each node, the sum of `amount` over its children."""
        return np.bincount(self.parent[1:], amount[1:], len(amount))

    def fall(self, cost: np.ndarray) -> np.ndarray:
        """By how much each node's split lowers `cost`; rounding cannot make that negative."""
        return np.maximum(cost - self.sum_children(cost), 0)

    def collapse(self, cut: np.ndarray) -> "Tree":
        """A copy in which the nodes marked in `cut` are leaves."""
        kept, number = np.concatenate(self.levels(cut)), np.full(len(cut), NOWHERE)
        number[kept] = np.arange(len(kept))
        names = [field.name for field in fields(self) if field.name != "routes"]
        parts = {name: getattr(self, name).take(kept, axis=0) for name in names}
        n_children = parts["n_children"] = np.where(cut, 0, self.n_children)[kept]
        parts["first_child"] = 1 + n_children.cumsum() - n_children
        leaves = np.flatnonzero(n_children == 0)
        parts["first_child"][leaves] = parts["feature"][leaves] = NOWHERE
        parts["threshold"][leaves] = np.nan
        return Tree(routes=np.array([number[self.routes[0]], *self.routes[1:]]), **parts)

    def predict(self, values: np.ndarray) -> np.ndarray:
        """For each row, the `value` of its leaf, or the weighted mean of its leaves."""
        values, rows = np.ascontiguousarray(values), np.arange(len(values))
        stop, nodes = np.zeros_like(rows), np.zeros_like(rows)
        while len(rows):
            stop[rows] = nodes
            children = self.step(values, rows, nodes)
            moving = (children != NOWHERE).nonzero()[0]
            rows, nodes = rows.take(moving), children.take(moving)
        answers, stuck = self.value.take(stop, axis=0), ~self.is_leaf.take(stop)
        if stuck.any():
            answers[stuck] = self._blend(values[stuck], stop[stuck])
        return answers

    def walk(self, values: np.ndarray, start: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Send each row down from its `start`, and yield (rows, nodes, shares, children) steps.

        Where the child is NOWHERE, the row goes down every branch. It is followed into inner
        nodes only, so an ID column with 100,000 leaves costs nothing.
        """
        values, is_inner = np.ascontiguousarray(values), ~self.is_leaf
        inner, inner_before = is_inner.nonzero()[0], is_inner.cumsum() - is_inner
        inner_children = self.sum_children(is_inner).astype(int)
        proportion = self.weight / self.weight[self.parent]
        stack = [(np.arange(len(start)), start, np.ones(len(start)))] if len(inner) else []
        while stack:
            rows, nodes, shares = work = stack.pop()
            children = self.step(values, rows, nodes)
            lost = children == NOWHERE
            count = np.where(lost, inner_children[nodes], is_inner[children])
            if len(rows) > 1 and count.sum() > CHUNK:
                stack += zip(*(np.array_split(part, 2) for part in work), strict=True)
                continue
            yield rows, nodes, shares, children
            if count.any():
                first = inner_before[np.where(lost, self.first_child[nodes], children)]
                source, position = fan_out(first, count)
                nodes = inner[position]
                shares = shares[source] * np.where(lost[source], proportion[nodes], 1)
                stack.append((rows[source], nodes, shares))

    def passes(self, values: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """If each of the `rows` were in the parent of its node, the share that would enter."""
        parents = self.parent[nodes]
        child = self.step(values, rows, parents)
        return np.where(child == NOWHERE, self.weight[nodes] / self.weight[parents], child == nodes)

    def visits(self, values: np.ndarray) -> dict[int, float]:
        """The nodes that the one row of `values` reaches, each with the share that gets there."""
        found, nodes, shares = dict[int, float](), np.array([0]), np.array([1.0])
        while len(nodes):
            found.update(zip(nodes.tolist(), shares.tolist(), strict=True))
            source, nodes = fan_out(self.first_child[nodes], self.n_children[nodes])
            shares = shares[source] * self.passes(values, np.zeros_like(nodes), nodes)
            nodes, shares = nodes[shares > 0], shares[shares > 0]
        return found

    def _blend(self, values: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The mean of all leaves that each row reaches, weighted by its share in each."""
        of_leaf, proportion = self.value.T * self.is_leaf, self.weight / self.weight[self.parent]
        table = np.hstack([of_leaf, [self.sum_children(part * proportion) for part in of_leaf]])
        answers = np.zeros((len(table), len(values)))
        for rows, nodes, shares, children in self.walk(values, start):
            ends = np.where(children == NOWHERE, nodes + len(proportion), children)
            for answer, part in zip(answers, table, strict=True):
                np.add.at(answer, rows, shares * part.take(ends))
        return settle_ties(answers.T)


def midpoint(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The number halfway between two values, as a person would write it; `low` if there is none."""
    middle = (low + high) / 2
    # In binary, the midpoint of 0.1 and 0.7 is a hair under 0.4, which would send 0.4 right.
    size = np.abs(low) / 2 + np.abs(high) / 2
    scale = 10.0 ** (13 - np.floor(np.log10(size))).clip(0, 22)
    tidy = np.rint(middle * scale) / scale
    noise = np.spacing(np.maximum(np.abs(low), np.abs(high)))
    middle = np.where(np.abs(tidy - middle) <= noise, tidy, middle)
    return np.where((low <= middle) & (middle < high), middle, low)
