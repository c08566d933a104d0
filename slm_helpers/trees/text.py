"""A tree in words: its branches, its if-then rules, and the path of one row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..inputs import UNSEEN, Columns
from .structure import NOWHERE, STRIDE, Tree

MAX_CATEGORIES = 20
MAX_STEPS = 60


class Text(str):
    """A string that a notebook shows as it prints, without quotes and with its line breaks."""

    def __repr__(self) -> str:
        return str(self)


@dataclass
class Narrator:
    """Says what `tree` does, with the names of its `columns` and its `classes` (None if none)."""

    tree: Tree
    columns: Columns
    classes: np.ndarray | None

    def branch(self, node: int) -> str:
        """The answer that leads into `node`, such as "≤ 2.45" or "red, blue"."""
        parent = self.tree.parent[node]
        if np.isnan(self.tree.threshold[parent]):
            return _listed(self._categories(node))
        return f"{'≤' if node == self.tree.first_child[parent] else '>'} {self._threshold(parent)}"

    def rules(self, limit: int | None) -> list[str]:
        """A line for each leaf, from left to right."""
        tree, lines, n_leaves = self.tree, list[str](), self.tree.is_leaf.sum()
        stack: list[tuple[int, dict]] = [(0, {})]
        while stack and len(lines) != limit:
            node, above = stack.pop()
            # A later question about the same column and side replaces the earlier, looser one.
            latest = above | {self._side(node): node} if node else above
            stack += [(child, latest) for child in reversed(tree.children(node))]
            if tree.is_leaf[node]:
                asked = " AND ".join(self._conditions(latest))
                lines.append(f"{f'IF {asked} THEN' if asked else 'ALWAYS'} {self._leaf(node)}")
        if len(lines) < n_leaves:
            lines.append(
                f"... cut short: {len(lines)} of {n_leaves:,} rules. rules(None) gives them all."
            )
        return lines

    def path(self, row: np.ndarray, visits: dict[int, float]) -> list[str]:
        """A line for each question that the row meets, and for each leaf that it ends in."""
        tree, lines, stack = self.tree, list[str](), [(0, "")]
        while stack and len(lines) < MAX_STEPS:
            node, indent = stack.pop()
            children = [child for child in tree.children(node).tolist() if child in visits]
            if node and not np.isclose(visits[node], visits[tree.parent[node]], rtol=1e-12, atol=0):
                condition = self._conditions({self._side(node): node})[0]
                lines.append(f"{indent[2:]}{visits[node]:.1%} of the row: {condition}")
            if not children:
                lines.append(f"{indent}leaf: {self._leaf(node)}")
                continue
            lines.append(indent + self._answer(row[tree.feature[node]], node, children[0]))
            deeper = indent + "    " * (len(children) > 1)
            stack += [(child, deeper) for child in reversed(children)]
        return lines + [f"... cut short: the row meets {len(visits):,} nodes."] * bool(stack)

    def outcome(self, value: np.ndarray) -> str:
        """The prediction that class shares, or a mean, stand for."""
        if self.classes is not None:
            return str(self.classes[value.argmax()])
        # Means that lie close together, far from 0, need more digits to be told apart.
        digits = min(15, 6 + int(np.log10(max(1, abs(value[0]) / self._spread))))
        return f"{value[0]:.{digits}g}"

    @cached_property
    def _spread(self) -> float:
        return np.ptp(self.tree.value / 2) or np.inf

    def _answer(self, x: float, node: int, child: int) -> str:
        column = self.tree.feature[node]
        name, categories = self.columns.names[column], self.columns.categories[column]
        if np.isnan(x):
            return f"{name} is a gap, so the row goes down every branch"
        if categories is None:
            shown = repr(float(x)).removesuffix(".0")
            side, threshold = self.branch(child).replace("≤", "<=").split()
            if (x <= float(threshold)) != (side == "<="):  # x lies within the digits left off.
                threshold = repr(float(self.tree.threshold[node]))
            return f"{name} = {shown}, which is {side} {threshold}"
        first = np.zeros(1, dtype=int)
        values = np.full((1, len(self.columns.names)), x)
        if self.tree.step(values, first, first + node)[0] == NOWHERE:
            shown = "this category" if x == UNSEEN else str(categories[int(x)])
            return f"{name}: training never saw {shown} here, so the row goes down every branch"
        return f"{name} = {categories[int(x)]}"

    def _leaf(self, node: int) -> str:
        weight, value = self.tree.weight[node], self.tree.value[node]
        rows = f"{_count(weight)} row{'s' * (_count(weight) != '1')}"
        share = "mean of" if self.classes is None else f"{_count(weight * value.max())} of"
        return f"{self.outcome(value)} ({share} {rows})"

    def _conditions(self, latest: dict[tuple[int, bool], int]) -> list[str]:
        conditions = []
        for column in dict.fromkeys(column for column, _ in latest):
            name = self.columns.names[column]
            low, high = latest.get((column, False), 0), latest.get((column, True), 0)
            if self.columns.categories[column] is not None:
                names = self._categories(latest[column, False])
                is_one = len(names) == 1
                conditions.append(
                    name + (f" = {names[0]}" if is_one else f" in {{{_listed(names)}}}")
                )
            elif not high:
                conditions.append(f"{name} > {self._threshold(self.tree.parent[low])}")
            else:
                above = f"{self._threshold(self.tree.parent[low])} < " if low else ""
                conditions.append(f"{above}{name} <= {self._threshold(self.tree.parent[high])}")
        return conditions

    def _side(self, node: int) -> tuple[int, bool]:
        """The column asked just above `node`, and whether `node` has an upper bound on it."""
        tree, parent = self.tree, self.tree.parent[node]
        is_low = node == tree.first_child[parent] and not np.isnan(tree.threshold[parent])
        return int(tree.feature[parent]), bool(is_low)

    def _threshold(self, node: int) -> str:
        """Six digits, or as many as keep every training value on its own side."""
        (low, high), threshold = self.tree.around[node], self.tree.threshold[node]
        for digits in range(6, 18):
            shown = float(f"{threshold:.{digits}g}")
            if low <= shown < high:
                break
        return repr(shown).removesuffix(".0")

    def _categories(self, node: int) -> list[str]:
        tree, parent = self.tree, self.tree.parent[node]
        start, stop = tree.route_key.searchsorted([parent * STRIDE, (parent + 1) * STRIDE])
        if stop - start == tree.n_children[parent] > 2:  # One category a branch, in order.
            start += node - tree.first_child[parent]
            stop = start + 1
        codes = tree.route_key[start:stop][tree.route_child[start:stop] == node] % STRIDE
        return [
            str(name) for name in np.asarray(self.columns.categories[tree.feature[parent]])[codes]
        ]


def _listed(names: list[str]) -> str:
    rest = len(names) - MAX_CATEGORIES
    return ", ".join(names[:MAX_CATEGORIES]) + f", ... and {rest:,} more" * (rest > 0)


def _count(weight: float) -> str:
    return f"{weight:.2f}".rstrip("0").rstrip(".")
