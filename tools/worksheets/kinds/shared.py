"""What several kinds need: random columns, class counts, and the working of a gain."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from slm_helpers import conditional_entropy, entropy, information_gain
from slm_helpers.language import _
from tools.worksheets.problem import Node, Table, decimals, listed

Columns = dict[str, np.ndarray]

CLASSES = PLUS, MINUS = "+", "−"
GAIN_MARGIN = 0.02  # Rounding moves a gain, or a gain ratio, by less than a quarter of this.
ENTROPY = "H(D) = − Σ p_c log_2 p_c ,    0 log_2 0 = 0,    log_2 p = ln p / ln 2"
GAIN = "g(D, X) = H(D) − H(D | X),    H(D | X) = Σ (|D_i| / |D|) H(D_i)"


def column(rng: Random, values: Sequence[Any], rows: int, least: int = 2) -> np.ndarray:
    """A random column in which each of the `values` occurs `least` times or more."""
    cells = [*values] * least + rng.choices(values, k=rows - least * len(values))
    return np.array(rng.sample(cells, rows))


def categories(feature: str, number: int) -> list[str]:
    return [f"{feature.lower()}{i + 1}" for i in range(number)]


def numbered(X: Columns, y: np.ndarray, target: str | None = None) -> Table:
    rows = enumerate(zip(*X.values(), y, strict=True), start=1)
    return Table([_("row"), *X, target or _("class")], [[n, *row] for n, row in rows])


def counts(y: np.ndarray) -> tuple[int, int]:
    labels = y.tolist()
    return labels.count(PLUS), labels.count(MINUS)


def is_even(y: np.ndarray) -> bool:
    return len(set(counts(y))) == 1


def is_pure(y: np.ndarray) -> bool:
    return 0 in counts(y)


def tally(y: np.ndarray) -> str:
    return "{}+, {}−".format(*counts(y))


def groups(x: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    """The classes of the rows that have each value of `x`."""
    return {str(value): y[x == value] for value in np.unique(x)}


def scores(values: dict[str, float]) -> str:
    return listed(f"{name}: {decimals(value)}" for name, value in values.items())


def assignments(row: dict[str, str]) -> str:
    return listed(f"{feature} = {value}" for feature, value in row.items())


def entropy_rules() -> list[list[str]]:
    return [
        [_("Entropy is in bits. p_c is the share of class c in the rows D."), ENTROPY],
        [_("A feature X divides D into groups D_i, one for each of its values."), GAIN],
    ]


def entropy_sum(labels: np.ndarray) -> str:
    """Such as "− 1/4 log_2 1/4 − 3/4 log_2 3/4 = 0.811"."""
    if len(set(labels)) == 1:
        return "0"
    shares = [f"{n}/{len(labels)}" for n in np.unique(labels, return_counts=True)[1]]
    terms = " ".join(f"− {share} log_2 {share}" for share in shares)
    return f"{terms} = {decimals(entropy(labels))}"


def gain_table(X: Columns, y: np.ndarray) -> Table:
    """The working of each feature's gain on these rows."""
    rows = []
    for feature, x in X.items():
        parts = groups(x, y)
        entropies = [
            f"{value} ({tally(part)}): {entropy_sum(part)}" for value, part in parts.items()
        ]
        terms = [f"{len(part)}/{len(y)}×{decimals(entropy(part))}" for part in parts.values()]
        left = decimals(conditional_entropy(y, x))
        gain = f"{decimals(entropy(y))} − {left}\n= {decimals(information_gain(y, x))}"
        rows.append([feature, "\n".join(entropies), "\n+ ".join(terms) + f" = {left}", gain])
    return Table(["X", "H(D_i)", "H(D | X)", "g(D, X)"], rows)


def conditions(nodes: pd.DataFrame) -> list[dict[str, str]]:
    """For each line of a tree's `nodes()`, the answers that lead to it from the root."""
    found: list[dict[str, str]] = [{}]
    for node in nodes.iloc[1:].itertuples():
        found.append(found[node.parent] | {nodes["feature"][node.parent]: node.branch})
    return found


def reaching(X: Columns, answers: dict[str, str]) -> np.ndarray:
    """A mask of the rows that give these `answers`."""
    mask = np.ones(len(next(iter(X.values()))), dtype=bool)
    for feature, value in answers.items():
        mask &= X[feature] == value
    return mask


def drawing(nodes: pd.DataFrame, labels: Iterable[Sequence[str]]) -> Node:
    """A binary tree's `nodes()` as a drawing, with these lines in the boxes."""
    boxes = [Node(lines, branch) for lines, branch in zip(labels, nodes["branch"], strict=True)]
    for parent, children in nodes.iloc[1:].groupby("parent").groups.items():
        boxes[parent].left, boxes[parent].right = (boxes[child] for child in children)
    return boxes[0]


def midpoints(x: np.ndarray) -> np.ndarray:
    values = np.unique(x)
    return (values[:-1] + values[1:]) / 2
