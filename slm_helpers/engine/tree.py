"""A tree as flat arrays indexed by node, and how rows travel down it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from ..information import settle_ties

NOWHERE = -1  # The parent of the root, the feature of a leaf, the child for a row with a gap.
STRIDE = 2**32  # node * STRIDE + category is one integer that sorts by node, then by category.
CHUNK = 2**14  # Rows that travel together; so few stay in the processor's cache.


@dataclass
class Questions:
    """The question that each node asks. A node's children have consecutive numbers.

    A numeric node sends x <= threshold to its first child. A categorical node has threshold NaN,
    and sends a category down the `route_branch` beside its `route_key`.
    """

    feature: np.ndarray
    threshold: np.ndarray
    first_child: np.ndarray
    n_children: np.ndarray
    route_key: np.ndarray
    route_branch: np.ndarray

    def step(self, values: np.ndarray, rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """The child that each row goes to: NOWHERE at a leaf, a gap or an unseen category."""
        x = values.take(rows * values.shape[1] + self.feature.take(nodes))
        threshold = self.threshold.take(nodes)
        children = self.first_child.take(nodes) + (x > threshold)
        children[np.isnan(x)] = NOWHERE
        if len(self.route_key):
            asks = (np.isnan(threshold) & (children != NOWHERE)).nonzero()[0]
            keys = nodes[asks] * STRIDE + x[asks].astype(np.int64)
            at = self.route_key[:-1].searchsorted(keys)
            is_seen = self.route_key[at] == keys
            children[asks] = np.where(is_seen, children[asks] + self.route_branch[at], NOWHERE)
        return children


@dataclass
class Tree(Questions):
    """The questions, and what training left in each node. A parent comes before its children."""

    parent: np.ndarray
    depth: np.ndarray
    weight: np.ndarray  # Of the training rows; below a gap, a row counts by its share.
    value: np.ndarray  # Class shares (nodes, classes), or the mean target (nodes, 1).
    impurity: np.ndarray
    around: np.ndarray  # The training values on both sides of the threshold (nodes, 2).
    p_value: np.ndarray  # Of the split, adjusted; NaN except in conditional inference trees.
    notes: np.ndarray  # What the algorithm noted in its `Choice`; zeros where it was not asked.
    origin: np.ndarray  # The node's number in the tree as first grown.

    @property
    def is_leaf(self) -> np.ndarray:
        """One boolean for each node."""
        return self.feature == NOWHERE

    def levels(self) -> list[np.ndarray]:
        """The nodes at depth 0, at depth 1, and so on."""
        return np.split(self.depth.argsort(kind="stable"), np.bincount(self.depth).cumsum()[:-1])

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
        splits = ~cut & ~self.is_leaf
        kept = np.ones(len(cut), dtype=bool)
        for level in self.levels()[1:]:
            kept[level] = kept[self.parent[level]] & splits[self.parent[level]]
        number = np.append(kept.cumsum() - 1, NOWHERE)
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        node, category = np.divmod(parts.pop("route_key"), STRIDE)
        routes = (kept & splits)[node]
        tree = Tree(
            route_key=(number[node] * STRIDE + category)[routes],
            route_branch=parts.pop("route_branch")[routes],
            **{name: part[kept] for name, part in parts.items()},
        )
        leaf = ~splits[kept]
        tree.feature[leaf] = tree.first_child[leaf] = NOWHERE
        tree.threshold[leaf] = tree.p_value[leaf] = np.nan
        tree.n_children[leaf] = 0
        tree.parent, tree.first_child = number[tree.parent], number[tree.first_child]
        return tree

    def predict(self, values: np.ndarray) -> np.ndarray:
        """For each row, the `value` of its leaf, or the weighted mean of its leaves."""
        chunks = range(0, len(values), CHUNK)
        stop = np.concatenate([self._descend(values[start : start + CHUNK]) for start in chunks])
        answers = self.value.take(stop, axis=0)
        stuck = (self.feature.take(stop) != NOWHERE).nonzero()[0]
        if len(stuck):
            answers[stuck] = self._blend(values[stuck], stop[stuck])
        return answers

    def walk(self, values: np.ndarray, start: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Send each row down from its `start`, and yield (rows, nodes, shares, children) steps.

        Where the child is NOWHERE, the row goes down every branch. It is followed into inner
        nodes only, so an ID column with 100,000 leaves costs nothing.
        """
        values, is_inner = np.ascontiguousarray(values), ~self.is_leaf
        inner, before = is_inner.nonzero()[0], is_inner.cumsum() - is_inner
        inner_children = self.sum_children(is_inner).astype(int)
        # Each row is bound for `count` consecutive members of `inner`, with density * weight each.
        stack = [
            (np.arange(len(start)), before[start], is_inner[start] * 1, 1 / self.weight[start])
        ]
        while stack:
            rows, first, count, density = work = stack.pop()
            if len(rows) > 1 and count.sum() > 4 * CHUNK:
                stack += zip(*(np.array_split(part, 2) for part in work), strict=True)
            elif count.any():
                source, position = fan_out(first, count)
                rows, nodes = rows[source], inner[position]
                shares = density[source] * self.weight[nodes]
                children = self.step(values, rows, nodes)
                yield rows, nodes, shares, children
                lost = children == NOWHERE
                first = before[np.where(lost, self.first_child[nodes], children)]
                count = np.where(lost, inner_children[nodes], is_inner[children])
                density = shares / self.weight[np.where(lost, nodes, children)]
                stack.append((rows, first, count, density))

    def arrivals(self, values: np.ndarray, node: int) -> np.ndarray:
        """For each row, the share of it that reaches `node`."""
        rows, shares = np.arange(len(values)), np.ones(len(values))
        while (parent := self.parent[node]) != NOWHERE:
            children = self.step(values, rows, np.full(len(rows), parent))
            if_lost = self.weight[node] / self.weight[parent]
            shares *= np.where(children == NOWHERE, if_lost, children == node)
            node = parent
        return shares

    def visits(self, values: np.ndarray) -> dict[int, float]:
        """The nodes that the one row of `values` reaches, each with the share that gets there."""
        found = {0: 1.0}
        for _, *steps in self.walk(values, np.zeros(1, dtype=int)):
            for node, share, child in zip(*steps, strict=True):
                if child == NOWHERE:
                    children = self.children(node)
                    shares = share * self.weight[children] / self.weight[node]
                    found.update(zip(children.tolist(), shares.tolist(), strict=True))
                else:
                    found[int(child)] = float(share)
        return found

    def _descend(self, values: np.ndarray) -> np.ndarray:
        """The node at which each row stops: its leaf, or the first question it cannot answer."""
        values, rows = np.ascontiguousarray(values), np.arange(len(values))
        stop, nodes = np.zeros_like(rows), np.zeros_like(rows)
        while len(rows):
            stop[rows] = nodes
            children = self.step(values, rows, nodes)
            moving = (children != NOWHERE).nonzero()[0]
            rows, nodes = rows.take(moving), children.take(moving)
        return stop

    def _blend(self, values: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The mean of all leaves that each row reaches, weighted by its share in each."""
        is_leaf, share = self.is_leaf, self.weight / self.weight[self.parent]
        of_leaf = self.value.T * is_leaf
        of_leaf_children = [self.sum_children(part * share) for part in of_leaf]
        table = np.hstack([of_leaf, of_leaf_children])
        answers = np.zeros((len(table), len(values)))
        for rows, nodes, shares, children in self.walk(values, start):
            ends = np.where(children == NOWHERE, nodes + len(share), children)
            for answer, part in zip(answers, table, strict=True):
                np.add.at(answer, rows, shares * part.take(ends))
        return settle_ties(answers.T)


def fan_out(first: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All pairs (i, j) with first[i] <= j < first[i] + count[i], as two arrays."""
    source = np.arange(len(count)).repeat(count)
    return source, np.arange(len(source)) + (first + count - count.cumsum()).take(source)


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
