"""Columns of numbers: how to know one, how to read it, and how large its values may be."""

import re
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

# Within these limits, squares and their sums neither overflow nor vanish.
SMALLEST, LARGEST = 1e-100, 1e100
MAX_CODES = 12  # More whole numbers than this, beside a stray word, are taken for measurements.
MAX_STRAY_WORDS = 3


def holds_numbers(column: Any, name: str) -> bool:
    """Whether a column holds numbers and gaps alone. True and False are not numbers."""
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: use the real part of column {name!r}.")
    if column.dtype.kind in "mM":
        raise ValueError(
            f"Column {name!r} holds dates or times. Drop it, or turn it into numbers first, as in "
            "`(column - column.min()).dt.days`."
        )
    if column.dtype != object:
        return pd.api.types.is_numeric_dtype(column.dtype) and column.dtype.kind != "b"
    cells = np.asarray(column)
    kinds = set(map(type, cells[~pd.isna(cells)]))
    for kind in kinds:
        if not issubclass(kind, str | bytes | pd.Interval) and not hasattr(kind, "__float__"):
            raise TypeError(
                f"Column {name!r} holds a {kind.__name__}, but each cell of the argument must be "
                "a string or a real number. Turn the column into text or numbers, or drop it."
            )
    categories = str | bytes | bool | np.bool_ | pd.Interval
    return bool(kinds) and not any(issubclass(kind, categories) for kind in kinds)


def to_numbers(column: Any, name: str) -> np.ndarray:
    """A column as floats, with NaN for a gap."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return np.asarray(column, dtype=float)
    cells = np.asarray(column, dtype=object)
    gaps = pd.isna(cells)
    if not holds_numbers(column, name):
        for cell in cells[~gaps]:
            if not isinstance(cell, Number | np.bool_):
                raise ValueError(
                    f"Column {name!r} held numbers at fit, but now holds {cell!r}. "
                    "Give a number, or None for a gap."
                )
    return np.where(gaps, np.nan, cells).astype(float)


def spoilt_number(values: pd.Index) -> Any:
    """If a text column's distinct `values` look like measurements, the value to blame; or None."""
    if not any(isinstance(value, str) for value in values):
        return None
    numbers = np.asarray(pd.to_numeric(values.to_numpy(), errors="coerce"), dtype=float)
    is_number = np.isfinite(numbers)
    words, written = values[~is_number], values[is_number]
    if not len(written):
        return None
    blamed = words[0] if len(words) else written[0]
    if any(isinstance(value, Number) and not isinstance(value, bool) for value in written):
        return next(value for value in values if isinstance(value, str))
    if len(words) > len(written) or any(re.match(r"0\d", str(code)) for code in written):
        return None
    if (numbers[is_number] % 1).any():
        return blamed
    # Whole numbers may be codes, and so may a short list like 1, 2, 3, "more".
    only_marks = not any(re.search(r"\w", str(word)) for word in words)
    if 0 < len(words) <= MAX_STRAY_WORDS and (only_marks or len(written) > MAX_CODES):
        return blamed
    return None


def check_not_huge(values: np.ndarray, names: list[str]) -> None:
    """Refuse infinity, and any other value of `values` (rows, columns) beyond the limit."""
    if np.fmax.reduce(values, None) > LARGEST or np.fmin.reduce(values, None) < -LARGEST:
        row, j = np.argwhere(np.abs(values) > LARGEST)[0]
        where = f"in row {row} (counting from 0)"
        if np.isinf(values[row, j]):
            raise ValueError(
                f"Column {names[j]!r} holds infinity {where}. Look for a division by zero, then "
                "correct the value or remove the row."
            )
        unit = 10.0 ** int(np.log10(np.nanmax(np.abs(values[:, j]).clip(max=1e308))))
        raise ValueError(
            f"Column {names[j]!r} holds {values[row, j]:g} {where}, and the limit is {LARGEST:g}. "
            f"Correct that value, or divide the column by {unit:g}, in the training rows too."
        )


def check_magnitudes(values: np.ndarray, names: list[str]) -> None:
    """In training, each column's largest magnitude must be 0, or within the limits."""
    check_not_huge(values, names)
    doubtful = np.flatnonzero(~(np.abs(values[0]) >= SMALLEST))  # The first row clears most.
    sizes = np.fmax.reduce(np.abs(values[:, doubtful]))
    for j, size in zip(doubtful, sizes, strict=True):
        if 0 < size < SMALLEST:
            raise ValueError(
                f"Column {names[j]!r} has no value larger than {size:g}, and the limit is "
                f"{SMALLEST:g}. Multiply the column by 1e{min(-int(np.log10(size)), 300)}."
            )
