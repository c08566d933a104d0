"""Rows that count for more than others: `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from ..inputs import check_number, check_same_rows
from .model import TreeModel

NEGLIGIBLE = 1e-100  # A row that weighs less than this share of the heaviest weighs nothing.

ClassWeight = Mapping[Any, float] | str | None


class TakesWeights(TreeModel):
    """A tree whose rows may be weighted."""

    class_weight: ClassWeight = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree on the table `X` (rows, columns) and the target `y` of each row.

        Numeric columns are split by thresholds. Text, category and bool columns are categories.
        A row with a gap goes down every branch, in proportion to the branches' weights.

        `sample_weight` has a number of 0 or more for each row. A classifier multiplies it by its
        `class_weight`: a dict from class to weight, or "balanced" for weights in inverse proportion
        to the classes' sizes. Weights enter impurities and predictions, while minimum sizes count
        rows. They are rescaled to average 1, and a row of weight 0 is left out.

        >>> from slm_helpers import CARTClassifier
        >>> CARTClassifier().fit([[0], [0]], ["a", "b"], sample_weight=[1, 3]).predict_proba([[0]])
        array([[0.25, 0.75]])
        """
        return self._fit(X, y, sample_weight)

    def _row_weights(self, X: Any, y: np.ndarray, sample_weight: Any) -> np.ndarray | None:
        weights = np.ones(len(y))
        if sample_weight is not None:
            check_same_rows(X, sample_weight, "sample_weight")
            weights = _relative(_read_sample_weight(sample_weight, len(y)))
        if self.class_weight is not None:
            of_classes = _read_class_weight(self.class_weight, self.classes_.tolist(), y)
            weights = _relative(weights * of_classes[y])
        return None if (weights == 1).all() else weights / weights.mean()


def _relative(weights: np.ndarray) -> np.ndarray:
    if not weights.any():
        raise ValueError(
            "All weights are zero. Give some row a sample_weight and a class_weight above 0."
        )
    weights = weights / weights.max()
    return np.where(weights < NEGLIGIBLE, 0, weights)


def _read_sample_weight(sample_weight: Any, n_rows: int) -> np.ndarray:
    try:
        weights = np.asarray(sample_weight, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(
            "sample_weight holds text or a gap. Give a number of 0 or more for each row."
        ) from None
    if weights.shape != (n_rows,):
        raise ValueError(
            f"X has {n_rows} rows, but sample_weight has the shape {weights.shape}. "
            "Give one column, with a number for each row."
        )
    is_wrong = ~np.isfinite(weights) | (weights < 0)
    if is_wrong.any():
        row = is_wrong.argmax()
        raise ValueError(
            f"sample_weight is {weights[row]} in row {row} (counting from 0), but no weight may be "
            "negative, missing or infinite. Give a number of 0 or more; 0 leaves the row out."
        )
    return weights


def _read_class_weight(class_weight: ClassWeight, classes: list, y: np.ndarray) -> np.ndarray:
    if isinstance(class_weight, str) and class_weight == "balanced":
        return 1 / np.bincount(y)
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f"class_weight must be None, 'balanced' or a dict such as {{{classes[0]!r}: 2}}, "
            f"not {class_weight!r}."
        )
    unknown = [label for label in class_weight if label not in classes]
    # If every class has a weight, a spare one is no misspelling: a fold may lack a rare class.
    if unknown and any(label not in class_weight for label in classes):
        raise ValueError(
            f"class_weight names {unknown[0]!r}, which is not in y. Use the classes {classes}; "
            "if a fold may lack a rare class, give every class a weight."
        )
    for label, weight in class_weight.items():
        check_number(f"The class_weight of {label!r}", weight, 0, 1 / NEGLIGIBLE)
    return np.array([class_weight.get(label, 1) for label in classes], dtype=float)
