"""A table becomes numeric and categorical arrays, once, for every model."""

from collections import Counter
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

UNSEEN = -1  # The code of a category that training never saw.
NUMBERS = ("integer", "floating", "mixed-integer-float")  # As pandas names them.


@dataclass
class Columns:
    """The names and kinds of a training table's columns, by which later tables are read.

    `categories[j]` lists column j's categories in sorted order, or is None if it holds numbers.
    `named` tells whether the names came from a DataFrame or were made up as x0, x1, ...
    """

    names: list[str]
    categories: list[pd.Index | None]
    named: bool

    @property
    def is_numeric(self) -> np.ndarray:
        """One boolean for each column."""
        return np.array([categories is None for categories in self.categories])


def learn_columns(X: Any) -> tuple[Columns, np.ndarray]:
    """Decide each column's kind, and give the table as floats of shape (rows, columns).

    A category becomes its position in sorted order, and a gap becomes NaN. The array may be the
    caller's own, so it must not be written to.
    """
    table = as_table(X)
    names = _names(table)
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise ValueError(f"Several columns are called {repeated[0]!r}. Give each its own name.")
    columns = Columns(names, [None] * len(names), _has_headers(table))
    values = _plain_numbers(table)
    if values is None:
        values = np.empty(table.shape, order="F")
        for j, (name, column) in enumerate(zip(names, _each_column(table), strict=True)):
            if _holds_numbers(column, name):
                values[:, j] = _to_numbers(column, name)
            else:
                codes, categories = encode_categories(column)
                if column.dtype == object:
                    refuse_mixture(categories, f"Column {name!r}")
                columns.categories[j] = categories
                values[:, j] = np.where(codes < 0, np.nan, codes)
    return columns, _refuse_infinity(values, names)


def read_columns(X: Any, columns: Columns, model_name: str) -> np.ndarray:
    """Read new rows as the training table was read; a new category becomes `UNSEEN`."""
    table = as_table(X)
    if columns.named and _has_headers(table):
        _check_names(_names(table), columns.names)
    if table.shape[1] != len(columns.names):
        raise ValueError(
            f"X has {table.shape[1]} features, but {model_name} is expecting "
            f"{len(columns.names)} features as input. Give the columns that were given to fit."
        )
    values = _plain_numbers(table) if columns.is_numeric.all() else None
    if values is None:
        values = np.empty(table.shape, order="F")
        for j, column in enumerate(_each_column(table)):
            name, known = columns.names[j], columns.categories[j]
            values[:, j] = (
                _to_numbers(column, name) if known is None else _to_codes(column, known, name)
            )
    return _refuse_infinity(values, columns.names)


def encode_categories(column: Any) -> tuple[np.ndarray, pd.Index]:
    """Each value's position among the sorted distinct values (-1 for a gap), and those values."""
    codes, found = _factorize(column)
    try:
        order = found.argsort()
    except TypeError:  # Text and numbers cannot be compared, so sort them as they print.
        order = found.map(str).argsort()
    return np.append(np.argsort(order), -1)[codes], found[order]


def refuse_mixture(values: pd.Index, where: str) -> None:
    """Refuse numbers beside text: one stray word must not turn measurements into categories."""
    if values.inferred_type.startswith("mixed"):
        words = [value for value in values if isinstance(value, str)]
        numbers = [v for v in values if isinstance(v, Real) and not isinstance(v, bool)]
        if words and numbers:
            raise ValueError(
                f"{where} holds both numbers, like {numbers[0]}, and text, like {words[0]!r}. "
                "Correct the text or make it a gap; or, if all are categories, use .astype(str)."
            )


def _factorize(column: Any) -> tuple[np.ndarray, pd.Index]:
    # pandas hashes a plain array of text about twice as fast as it does a column of dtype str.
    is_text = isinstance(column.dtype, pd.StringDtype) and column.dtype.storage == "python"
    codes, found = pd.factorize(np.asarray(column) if is_text else column)
    return codes, pd.Index(np.asarray(found, dtype=object), dtype=object, tupleize_cols=False)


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
            "your data: write [row] for one row, and table[['name']] or x.reshape(-1, 1) for one "
            "column."
        )
    if not X.shape[1]:
        raise ValueError(
            f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required. "
            "Keep at least one column besides the target."
        )
    return X


def _has_headers(table: Any) -> bool:
    return isinstance(table, pd.DataFrame) and not isinstance(table.columns, pd.RangeIndex)


def _names(table: Any) -> list[str]:
    if _has_headers(table):
        return [str(name) for name in table.columns.tolist()]
    return [f"x{j}" for j in range(table.shape[1])]


def _check_names(given: list[str], fitted: list[str]) -> None:
    if given == fitted:
        return
    missing = [name for name in fitted if name not in given]
    extra = [name for name in given if name not in fitted]
    causes = [f"lacks the columns {missing}"] * bool(missing)
    causes += [f"has the extra columns {extra}"] * bool(extra)
    raise ValueError(
        f"X {' and '.join(causes) or 'has its columns in another order than at fit'}. "
        f"Give the columns that were given to fit, in their order: X[{fitted}]."
    )


def _plain_numbers(table: Any) -> np.ndarray | None:
    """The whole table at once, if no column needs a closer look."""
    dtypes = set(table.dtypes.tolist()) if isinstance(table, pd.DataFrame) else {table.dtype}
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes):
        return None
    return table.to_numpy(float) if isinstance(table, pd.DataFrame) else np.asarray(table, float)


def _each_column(table: Any) -> list[Any]:
    if isinstance(table, pd.DataFrame):
        return [column for _, column in table.items()]
    return list(np.asarray(table).T)


def _holds_numbers(column: Any, name: str) -> bool:
    if column.dtype != object:
        _refuse_odd_dtype(column, name)
        return column.dtype.kind in "iuf"
    cells = np.asarray(column)
    kinds = set(map(type, cells[~pd.isna(cells)]))
    for kind in kinds:
        if not issubclass(kind, str | bytes | np.bool_) and not hasattr(kind, "__float__"):
            raise TypeError(
                f"Column {name!r} holds a {kind.__name__}, but each cell of the argument must be "
                "a string or a real number. Turn the column into text or numbers, or drop it."
            )
    return not any(issubclass(kind, str | bytes | bool | np.bool_) for kind in kinds)


def _refuse_odd_dtype(column: Any, name: str) -> None:
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: use the real part of column {name!r}.")
    if column.dtype.kind in "mM":
        raise ValueError(
            f"Column {name!r} holds dates or times. Turn them into numbers first, for example "
            "(column - column.min()).dt.days, or drop the column."
        )


def _to_numbers(column: Any, name: str) -> np.ndarray:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return np.asarray(column, dtype=float)
    cells = np.asarray(column, dtype=object)
    gaps = pd.isna(cells)
    if not _holds_numbers(column, name):
        for cell in cells[~gaps]:
            if not isinstance(cell, Real):
                raise ValueError(
                    f"Column {name!r} held numbers at fit, but now holds {cell!r}. "
                    "Give a number, or None for a gap."
                )
    return np.where(gaps, np.nan, cells).astype(float)


def _to_codes(column: Any, known: pd.Index, name: str) -> np.ndarray:
    codes, found = _factorize(column)
    kinds = {known.inferred_type, found.inferred_type}
    if "string" in kinds and kinds & {*NUMBERS, "boolean"}:
        raise ValueError(
            f"Column {name!r} held values like {known[0]!r} at fit, but now holds {found[0]!r}. "
            "Give text for text and numbers for numbers, with the columns in their order at fit."
        )
    if known.inferred_type == "boolean":
        found = found.map(lambda value: {0: False, 1: True}.get(value, value))
    return np.append(known.get_indexer(found), np.nan)[codes]


def _refuse_infinity(values: np.ndarray, names: list[str]) -> np.ndarray:
    infinite = np.isinf(values)
    if infinite.any():
        row, column = np.argwhere(infinite)[0]
        raise ValueError(
            f"Column {names[column]!r} holds infinity in row {row} (counting from 0). "
            "Look for a division by zero, then correct the value or remove the row."
        )
    return values
