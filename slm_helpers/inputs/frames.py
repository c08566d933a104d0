"""The outside of a table: its shape, and the labels of its rows and columns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse


def as_table(X: Any) -> pd.DataFrame | np.ndarray:
    """A DataFrame or a 2-D array with at least one row and one column, or a clear error."""
    if issparse(X):
        raise TypeError("X is a sparse matrix, which is not supported. Pass X.toarray() instead.")
    if isinstance(X, list | tuple) and X and all(isinstance(row, dict | pd.Series) for row in X):
        X = pd.DataFrame(list(X))
    elif isinstance(X, list | tuple):
        if len({len(row) for row in X if isinstance(row, list | tuple | np.ndarray)}) > 1:
            raise ValueError("The rows of X differ in length. Give every row one value per column.")
        X = np.array(X, dtype=object)  # As objects, the numbers beside text stay numbers.
    elif isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.array(None), X.data)
    elif not isinstance(X, pd.DataFrame):
        X = np.asarray(X)
    if X.ndim and not len(X):
        raise ValueError("X has no rows. Check that a filter or a split has not removed them all.")
    if X.ndim != 2:
        raise ValueError(
            f"X must be a table of rows and columns, but it has {X.ndim} dimension(s). Reshape "
            "your data: write `[X]` if it is one row, and `pd.DataFrame(X)` if it is one column."
        )
    if not X.shape[1]:
        raise ValueError(
            f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required. "
            "Keep at least one column besides the target."
        )
    return X


def check_same_rows(X: Any, other: Any, name: str, table_name: str = "X") -> None:
    """Refuse to pair by position what carries the same row labels in another order."""
    if not all(isinstance(side, pd.Series | pd.DataFrame) for side in (X, other)):
        return
    if len(X) != len(other) or X.index.equals(other.index):
        return
    if X.index.isin(other.index).all() and other.index.isin(X.index).all():
        by_label = f"To pair them by label, pass `{name}.loc[{table_name}.index]`."
        if not other.index.is_unique:
            by_label = "Sort or shuffle the whole table first, and then take both from it."
        raise ValueError(
            f"{table_name} and {name} have the same index labels in another order, as if only one "
            f"was sorted or shuffled. {by_label} To pair them by position, pass "
            f"`{name}.to_numpy()`."
        )


def check_same_columns(given: list, fitted: list) -> None:
    """Refuse column labels that are not those of the training table, in its order."""
    given_names, fitted_names = list(map(str, given)), list(map(str, fitted))
    if given_names == fitted_names:
        return
    by_name = dict(zip(given_names, given, strict=True))
    missing = [label for label in fitted if str(label) not in by_name]
    if missing:
        raise ValueError(f"X lacks the columns {missing}. It has {given}, but fit had {fitted}.")
    extra = [by_name[name] for name in by_name.keys() - set(fitted_names)]
    cause = f"the extra columns {extra}" if extra else "its columns in another order than at fit"
    raise ValueError(f"X has {cause}. Pass `X[{[by_name[name] for name in fitted_names]}]`.")
