"""Rows that count for more than others: `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..inputs import check_number, check_same_rows

NEGLIGIBLE = 1e-100  # A row that weighs less than this share of the heaviest weighs nothing.

ClassWeight = Mapping[Any, float] | str | None


def row_weights(model: Any, X: Any, y: np.ndarray, sample_weight: Any) -> np.ndarray:
    """Each row's `sample_weight` times the `model`'s weight of its class, rescaled to average 1."""
    weights = np.ones(len(y))
    if sample_weight is not None:
        check_same_rows(X, sample_weight, "sample_weight")
        weights = _relative(_read_sample_weight(sample_weight, len(y)))
    if getattr(model, "class_weight", None) is not None:
        of_classes = _read_class_weight(model.class_weight, model.classes_.tolist(), y)
        weights = _relative(weights * of_classes[y])
    return weights / weights.mean()


def _relative(weights: np.ndarray) -> np.ndarray:
    if not weights.any():
        raise ValueError(
            "All weights are zero. Give some row a sample_weight and a class_weight above 0."
        )
    weights = weights / weights.max()
    return np.where(weights < NEGLIGIBLE, 0, weights)


def _read_sample_weight(sample_weight: Any, n_rows: int) -> np.ndarray:
    weights = np.asarray(sample_weight)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"X has {n_rows} rows, but sample_weight has the shape {weights.shape}. "
            "Give one column, with a number for each row."
        )
    weights = pd.to_numeric(weights, errors="coerce").astype(float)
    is_wrong = ~np.isfinite(weights) | (weights < 0)
    if is_wrong.any():
        row = is_wrong.argmax()
        raise ValueError(
            f"sample_weight reads as {weights[row]} in row {row} (counting from 0). No weight may "
            "be negative, missing, infinite or text. Give a number; 0 leaves the row out."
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
