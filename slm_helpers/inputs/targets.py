"""The target y becomes class numbers for a classifier, and floats for a regressor."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import DataConversionWarning

from .categories import encode_categories, has_fractions
from .numbers import check_magnitudes

MAX_CLASSES = 1000


def read_target(y: Any, n_rows: int) -> np.ndarray:
    """The target as an array with one value, and no gap, for each of `n_rows` rows."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None. Call fit(X, y).")
    # Through pandas, a NaN among text labels stays a gap and does not become the text "nan".
    target = np.asarray(pd.Series(y) if isinstance(y, list | tuple) and np.ndim(y) == 1 else y)
    if target.ndim == 2 and target.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected. It was flattened."
        warnings.warn(message, DataConversionWarning, stacklevel=4)
        target = target[:, 0]
    if target.ndim != 1:
        raise ValueError(f"y should be a 1d array, not of shape {target.shape}. Pass one column.")
    if len(target) != n_rows:
        raise ValueError(
            f"X has {n_rows} rows but y has {len(target)} values. Take both from the same table, "
            "after any rows are dropped."
        )
    if target.dtype.kind == "c":
        raise ValueError("Complex data not supported: use the real part of y.")
    gaps = pd.isna(target)
    if gaps.any():
        raise ValueError(
            f"The target y has {gaps.sum()} gap(s) (NaN), the first in row {gaps.argmax()} "
            "(counting from 0). Remove those rows: `known = pd.notna(y); "
            "X, y = pd.DataFrame(X)[known], pd.Series(y)[known]`."
        )
    # scikit-learn's scores refuse numbers that are held as objects.
    is_boxed = target.dtype == object and not isinstance(target[0], str)
    return np.asarray(pd.Series(target).infer_objects()) if is_boxed else target


def encode_classes(target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes in sorted order, and each row's position among them."""
    if target.dtype.kind in "iub":  # Whole numbers need no closer look.
        codes, classes = pd.factorize(target, sort=True)
    else:
        codes, classes = encode_categories(target)
        _check_labels(classes)
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(classes):,} different values, and the limit is {MAX_CLASSES:,} classes. "
            "Check that it is the target and not an ID, or use a regressor if it is a measurement."
        )
    return np.asarray(classes, dtype=target.dtype), codes


def _check_labels(classes: pd.Index) -> None:
    words = [label for label in classes if isinstance(label, str)]
    if 0 < len(words) < len(classes):
        raise ValueError(
            f"The target y holds both numbers and text, like {words[0]!r}. Correct the text; or, "
            "if each value really is a class, pass `pd.Series(y).astype(str)`."
        )
    if has_fractions(classes):
        encode_numbers(classes.to_numpy())  # An infinity gets its own message.
        raise ValueError(
            "Unknown label type: continuous. y holds measurements, not classes. Use a regressor; "
            "or, if each value really is a class, pass `pd.Series(y).astype(str)`."
        )


def encode_numbers(target: np.ndarray) -> np.ndarray:
    """A regressor's target as finite floats."""
    numbers = np.array(pd.to_numeric(target, errors="coerce"), dtype=float)
    unreadable = np.isnan(numbers) | (target.dtype.kind in "mM")
    if unreadable.any():
        row = unreadable.argmax()
        raise ValueError(
            f"A regressor needs numbers in y, but row {row} (counting from 0) holds "
            f"{str(target[row])!r}. Correct or remove that row, or use a classifier."
        )
    check_magnitudes(numbers[:, None], ["y"])
    return numbers
