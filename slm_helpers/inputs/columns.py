"""A table becomes one array of floats, in the same way for every model."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .categories import encode_categories, to_codes
from .frames import as_table, check_same_columns
from .numbers import check_magnitudes, check_not_huge, holds_numbers, spoilt_number, to_numbers


@dataclass
class Columns:
    """The names and kinds of a training table's columns, by which later tables are read.

    `categories[j]` lists column j's categories in sorted order, or is None if it holds numbers.
    `named` tells whether the names came from a DataFrame or were made up as x0, x1, ...
    `labels` are the DataFrame's own, which need not be text; an array has none.
    """

    names: list[str]
    categories: list[pd.Index | None]
    named: bool
    labels: list | None = None

    @property
    def is_numeric(self) -> np.ndarray:
        """One boolean for each column."""
        return np.array([categories is None for categories in self.categories])

    @property
    def numeric_names(self) -> pd.Index:
        """The names of the numeric columns."""
        return pd.Index(self.names)[self.is_numeric]

    def numbers(self, values: np.ndarray) -> np.ndarray:
        """The numeric columns of `values`."""
        return values if self.is_numeric.all() else values[:, self.is_numeric]


def learn_columns(X: Any) -> tuple[Columns, np.ndarray]:
    """Decide each column's kind, and give the table as floats of shape (rows, columns).

    A category becomes its position in sorted order, and a gap becomes NaN. The array may be the
    caller's own, so it must not be written to.
    """
    table = as_table(X)
    columns = _name_columns(table)
    values = _plain_numbers(table)
    if values is None:
        values, spoilt = np.empty(table.shape, order="F"), {}
        for j, column in enumerate(_each_column(table)):
            if holds_numbers(column, columns.names[j]):
                values[:, j] = to_numbers(column, columns.names[j])
                continue
            codes, categories = encode_categories(column)
            columns.categories[j] = categories
            values[:, j] = np.where(codes < 0, np.nan, codes)
            if column.dtype != "category" and (cell := spoilt_number(categories)) is not None:
                spoilt[j] = f"{cell!r} in row {np.argmax(codes == categories.get_loc(cell))}"
        _refuse_spoilt(spoilt, columns)
    check_magnitudes(values, columns.names)
    return columns, values


def read_columns(X: Any, columns: Columns, model_name: str) -> np.ndarray:
    """Read new rows as the training table was read; a new category becomes `UNSEEN`."""
    table = as_table(X)
    if isinstance(table, pd.DataFrame):
        _check_labels(table.columns, columns)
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
            if known is None:
                values[:, j] = to_numbers(column, name)
            else:
                values[:, j] = to_codes(column, known, name)
    check_not_huge(values, columns.names)
    return values


def _name_columns(table: Any) -> Columns:
    labels = table.columns.tolist() if isinstance(table, pd.DataFrame) else None
    named = labels is not None and not isinstance(table.columns, pd.RangeIndex)
    names = list(map(str, labels)) if labels and named else [f"x{j}" for j in range(table.shape[1])]
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        raise ValueError(f"Several columns are called {name!r}. Give each its own name.")
    return Columns(names, [None] * len(names), named, labels)


def _check_labels(labels: pd.Index, columns: Columns) -> None:
    """Labels must agree, unless one table has no labels beyond its positions 0, 1, 2, ..."""
    given, positions = labels.tolist(), list(range(len(columns.names)))
    fitted = columns.labels or positions
    comparable = columns.named or (columns.labels and labels.dtype.kind == "i")
    if set(given) == set(fitted) or (comparable and given != positions):
        check_same_columns(given, fitted)


def _refuse_spoilt(spoilt: dict[int, str], columns: Columns) -> None:
    """One stray word must not turn measurements into categories."""
    if spoilt:
        first = next(iter(spoilt))
        labels = [columns.labels[j] if columns.labels else j for j in spoilt]
        start = f"X = pd.DataFrame(X).copy(); names = {labels}; X[names] = X[names]"
        raise ValueError(
            f"Column {columns.names[first]!r} looks like numbers, but holds the text "
            f"{spoilt[first]} (counting from 0). To read numbers, with a gap for anything else:\n"
            f"`{start}.apply(pd.to_numeric, errors='coerce')`\n"
            f"If they are categories:\n`{start}.astype('category')`"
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
