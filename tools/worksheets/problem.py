"""What a problem is made of. In any text, `x_1` prints with a subscript."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256

NOISE = 1e-9  # More than floats are ever off by, and far less than is printed.


@dataclass
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass
class Node:
    """A binary tree to be drawn: a box of `lines`, below an edge that is labelled `branch`."""

    lines: Sequence[str]
    branch: str = ""
    left: "Node | None" = None
    right: "Node | None" = None


@dataclass
class Part:
    """A question. Only the key shows its `working` and its `answer`."""

    question: str
    working: Sequence[str | Table | Node]
    answer: str


@dataclass
class Problem:
    """One page. `rules` are the conventions that the answers depend on, each with its formulas."""

    title: str
    given: Table | Node
    setting: str
    rules: Sequence[Sequence[str]]
    parts: Sequence[Part]

    @property
    def fingerprint(self) -> str:
        """A digest of the given tree, or of the given rows without their names and order."""
        content = repr(self.given)
        if isinstance(self.given, Table):
            content = repr(sorted(list(map(str, row[1:])) for row in self.given.rows))
        return sha256(content.encode()).hexdigest()


def decimals(value: float, places: int = 3) -> str:
    """`value` as a student would round it: 0.3125 is 0.313, where Python prints 0.312."""
    return f"{value + NOISE:.{places}f}"


def apart(a: float, b: float, margin: float) -> bool:
    return abs(a - b) > margin - NOISE


def has_clear_least(scores: Iterable[float], margin: float) -> bool:
    least, next_least = sorted(scores)[:2]
    return apart(least, next_least, margin)


def has_clear_largest(scores: Iterable[float], margin: float) -> bool:
    return has_clear_least((-score for score in scores), margin)


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
