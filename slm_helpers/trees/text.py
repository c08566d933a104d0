"""A tree in words: its branches, its if-then rules, and the path of one row."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..engine.tree import NOWHERE, Tree
from ..inputs import UNSEEN, Columns
from ..language import _

MAX_CATEGORIES = 20  # Named in one condition, unless all are asked for.
SECONDS_IN_A_DAY = 86_400
MAX_STEPS = 60  # Lines in the path of one row.
LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")  # All that splitlines knows.


class Text(str):
    """A string that a notebook shows as it prints, without quotes and with its line breaks."""

    @classmethod
    def of_lines(cls, lines: list[str]) -> "Text":
        """The lines, joined. A line break inside a name or a label is written as in Python."""
        return cls("\n".join(LINE_BREAK.sub(lambda m: repr(m[0])[1:-1], line) for line in lines))

    def __repr__(self) -> str:
        return str(self)


@dataclass
class Narrator:
    """Says what `tree` does, with the names of its `columns` and its `classes` (None if none)."""

    tree: Tree
    columns: Columns
    classes: np.ndarray | None
    dates: Collection[str] = ()  # The columns that count days since 1970.

    def branch(self, node: int) -> str:
        """The answer that leads into `node`, such as "≤ 2.45" or "red, blue"."""
        parent = self.tree.parent[node]
        if np.isnan(self.tree.threshold[parent]):
            return listed(self._categories(node))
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
                asked = " AND ".join(self._conditions(latest, whole=limit is None))
                lines.append(f"{f'IF {asked} THEN' if asked else 'ALWAYS'} {self._leaf(node)}")
        if len(lines) < n_leaves:
            note = _("... cut short: {shown} of {total:,} rules. rules(None) gives them all.")
            lines.append(note.format(shown=len(lines), total=n_leaves))
        return lines

    def explain(self, values: np.ndarray) -> list[str]:
        """The path of the one row in `values`, and its prediction."""
        value = self.tree.predict(values)[0]
        verdict = _("prediction: {outcome}, with probability {probability:.3g}")
        if self.classes is None:
            verdict = _("prediction: {outcome}")
        verdict = verdict.format(outcome=self._outcome(value), probability=value.max())
        return [*self._path(values[0], self.tree.visits(values)), verdict]

    def _path(self, row: np.ndarray, visits: dict[int, float]) -> list[str]:
        """A line for each question that the row meets, and for each leaf that it ends in."""
        tree, lines, stack = self.tree, list[str](), [(0, "")]
        while stack and len(lines) < MAX_STEPS:
            node, indent = stack.pop()
            children = [child for child in tree.children(node).tolist() if child in visits]
            if node and not np.isclose(visits[node], visits[tree.parent[node]], rtol=1e-12, atol=0):
                condition = self._conditions({self._side(node): node})[0]
                part = _("{share:.1%} of the row: {condition}")
                lines.append(indent[2:] + part.format(share=visits[node], condition=condition))
            if not children:
                lines.append(indent + _("leaf: {leaf}").format(leaf=self._leaf(node)))
                continue
            lines.append(indent + self._answer(row[tree.feature[node]], node, children[0]))
            deeper = indent + "    " * (len(children) > 1)
            stack += [(child, deeper) for child in reversed(children)]
        if stack:
            lines.append(_("... cut short: the row meets {n:,} nodes.").format(n=len(visits)))
        return lines

    def _outcome(self, value: np.ndarray) -> str:
        """The prediction that class shares, or a mean, stand for."""
        if self.classes is not None:
            return str(self.classes[value.argmax()])
        # Means that lie close together, far from 0, need more digits to be told apart.
        digits = 6 + int(np.log10(max(1, abs(value[0]) / self._spread)))
        whole_digits = len(str(int(abs(value[0]))))
        return f"{value[0]:.{min(15, max(digits, whole_digits))}g}"

    @cached_property
    def _spread(self) -> float:
        return np.ptp(self.tree.value) / 2 or np.inf

    def _answer(self, x: float, node: int, child: int) -> str:
        column = self.tree.feature[node]
        name, categories = self.columns.names[column], self.columns.categories[column]
        if np.isnan(x):
            return _("{name} is a gap, so the row goes down every branch").format(name=name)
        if categories is None:
            shown = repr(float(x)).removesuffix(".0")
            side, threshold = self.branch(child).replace("≤", "<=").split(maxsplit=1)
            if name in self.dates:
                shown = _date(x)
            elif (x <= float(threshold)) != (side == "<="):  # x lies within the digits left off.
                threshold = repr(float(self.tree.threshold[node]))
            answer = _("{name} = {value}, which is {side} {threshold}")
            return answer.format(name=name, value=shown, side=side, threshold=threshold)
        first = np.zeros(1, dtype=int)
        values = np.full((1, len(self.columns.names)), x)
        if self.tree.step(values, first, first + node)[0] == NOWHERE:
            shown = _("this category") if x == UNSEEN else str(categories[int(x)])
            answer = _("{name}: training never saw {value} here, so the row goes down every branch")
            return answer.format(name=name, value=shown)
        return f"{name} = {categories[int(x)]}"

    def _leaf(self, node: int) -> str:
        weight, value = self.tree.weight[node], self.tree.value[node]
        rows, right = _count(weight), _count(weight * value.max())
        if self.classes is None:
            size = _("mean of 1 row") if rows == "1" else _("mean of {rows} rows")
        else:
            size = _("{right} of 1 row") if rows == "1" else _("{right} of {rows} rows")
        return f"{self._outcome(value)} ({size.format(rows=rows, right=right)})"

    def _conditions(self, latest: dict[tuple[int, bool], int], whole: bool = False) -> list[str]:
        conditions = []
        for column in dict.fromkeys(column for column, side in latest):
            name = self.columns.names[column]
            low, high = latest.get((column, False), 0), latest.get((column, True), 0)
            if self.columns.categories[column] is not None:
                names = self._categories(latest[column, False])
                shown = ", ".join(names) if whole else listed(names)
                conditions.append(f"{name} in {{{shown}}}" if names[1:] else f"{name} = {shown}")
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
        threshold, (low, high) = self.tree.threshold[node], self.tree.around[node]
        if self.columns.names[self.tree.feature[node]] in self.dates:
            return _date(threshold // 1 if threshold // 1 >= low else threshold)
        for digits in range(6, 18):  # Six, or enough to keep each training value on its side.
            shown = float(f"{threshold:.{digits}g}")
            if low <= shown < high:
                break
        return repr(shown + 0.0).removesuffix(".0")  # Adding 0.0 turns -0.0 into 0.0.

    def _categories(self, node: int) -> list[str]:
        tree, parent = self.tree, self.tree.parent[node]
        codes = tree.categories(parent, node - tree.first_child[parent])
        categories = np.asarray(self.columns.categories[tree.feature[parent]])
        return [str(name) for name in categories[codes]]


def why_one_leaf(rows: float, p: float, parameters: dict) -> str:
    """Why a ctree did not split its root, whose smallest adjusted p-value is `p`."""
    if rows < parameters["min_samples_split"]:
        remark = _(
            "The tree is one leaf because {rows:g} rows are too few to test; "
            "it takes {min_samples_split} (min_samples_split)."
        )
    elif 1 - p > parameters["mincriterion"]:
        remark = _(
            "The tree is one leaf because no cut leaves {min_samples_leaf} rows "
            "(min_samples_leaf) on each side."
        )
    else:
        remark = _(
            "The tree is one leaf because the smallest adjusted p-value, {p:.3g}, "
            "is not significant."
        )
    return remark.format(rows=rows, p=p, **parameters)


def listed(names: list[str], separator: str = ", ") -> str:
    """The names in a row, cut short if they are many."""
    if len(names) > MAX_CATEGORIES:
        rest = _("... and {n:,} more").format(n=len(names) - MAX_CATEGORIES)
        names = [*names[:MAX_CATEGORIES], rest]
    return separator.join(names)


def _date(days: float) -> str:
    moment = np.datetime64(round(days * SECONDS_IN_A_DAY), "s")
    return str(moment).removesuffix("T00:00:00").replace("T", " ")


def _count(weight: float) -> str:
    return f"{weight:.2g}" if weight < 0.01 else f"{weight:.2f}".rstrip("0").rstrip(".")
