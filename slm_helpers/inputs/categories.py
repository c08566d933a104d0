"""Columns of categories: each value becomes its position among the sorted distinct values."""

from typing import Any

import numpy as np
import pandas as pd

UNSEEN = -1  # The code of a category that training never saw.
MAX_COUNTS = 20_000_000
# Kinds of values, as pandas names them.
NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}
ANYTHING = {"empty", "mixed", "mixed-integer"}


def encode_categories(column: Any) -> tuple[np.ndarray, pd.Index]:
    """Each value's position among the sorted distinct values (-1 for a gap), and those values."""
    codes, found = _factorize(column)
    try:
        order = found.argsort()
    except TypeError:  # Text and numbers cannot be compared, so sort them as they print.
        order = found.map(str).argsort()
    return np.append(np.argsort(order), -1)[codes], found[order]


def to_codes(column: Any, known: pd.Index, name: str) -> np.ndarray:
    """Each value's position among the `known` categories; `UNSEEN` if new, and NaN for a gap."""
    codes, found = _factorize(column)
    if known.inferred_type == "boolean":
        found = found.map(lambda value: {0: False, 1: True}.get(value, value))
    positions = known.get_indexer(found)
    unseen = found[positions == UNSEEN]
    if not _could_join(unseen, known):
        raise ValueError(
            f"Column {name!r} held values like {known[0]!r} at fit, but now holds {unseen[0]!r}. "
            "Prepare new rows as the training rows were: text for text, codes for codes, and the "
            "same bins for bins."
        )
    return np.append(positions, np.nan)[codes]


def check_table_size(name: str, n_classes: int, n_categories: int) -> None:
    """Refuse a column whose table of counts would not fit in memory."""
    if n_classes * n_categories > MAX_COUNTS:
        raise ValueError(
            f"Column {name!r} has {n_categories:,} categories, too many to count for "
            f"{n_classes} classes. It looks like an ID: drop it."
        )


def has_fractions(values: Any) -> bool:
    """Whether some of the distinct `values` are numbers that are not whole."""
    return any(pd.api.types.is_number(value) and float(value) % 1 != 0 for value in values)


def _could_join(unseen: pd.Index, known: pd.Index) -> bool:
    """Whether `unseen` values are just more categories of the kind that is `known`."""
    kinds = {known.inferred_type, unseen.inferred_type}
    if kinds & ANYTHING:
        return True
    if kinds <= NUMBERS:
        return has_fractions(known) or not has_fractions(unseen)
    if kinds == {"interval"}:
        return not any(new.overlaps(old) for new in unseen for old in known)
    return len(kinds) == 1


def _factorize(column: Any) -> tuple[np.ndarray, pd.Index]:
    # pandas hashes a plain array of text about twice as fast as it does a column of dtype str.
    is_text = isinstance(column.dtype, pd.StringDtype) and column.dtype.storage == "python"
    codes, found = pd.factorize(np.asarray(column) if is_text else column)
    return codes, pd.Index(np.asarray(found, dtype=object), dtype=object, tupleize_cols=False)
