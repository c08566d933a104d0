"""What every model does first: check its parameters, and read its table and its target."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import DataConversionWarning, NotFittedError

from .columns import encode_categories, learn_columns, read_columns, refuse_mixture

MAX_CLASSES = 1000


class Model(BaseEstimator):
    """A scikit-learn estimator that reads tables with named, mixed columns."""

    def _read_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """X as floats, and y as positions in `classes_` (classifiers) or floats (regressors)."""
        # A fit that fails must not leave half of an earlier model behind.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        columns, values = learn_columns(X)
        target = read_target(y, len(values))
        if is_classifier(self):
            self.classes_, target = encode_classes(target)
        else:
            target = encode_numbers(target)
        self.columns_, self.n_features_in_ = columns, values.shape[1]
        if columns.named:
            self.feature_names_in_ = np.array(columns.names, dtype=object)
        return values, target

    def _read_new(self, X: Any) -> np.ndarray:
        """New rows as floats, read as the training rows were."""
        self._require_fit()
        return read_columns(X, self.columns_, type(self).__name__)

    def _one_row(self, row: Any) -> Any:
        """One row as a table. A dict or a Series is read by column name."""
        self._require_fit()
        if isinstance(row, dict | pd.Series):
            cells = {str(name): cell for name, cell in row.items()}
            if all(name in cells for name in self.columns_.names):
                row = [cells[name] for name in self.columns_.names]
        table = row if np.ndim(row) == 2 else [row]
        if len(table) != 1:
            raise ValueError(f"Give one row, not {len(table)}. Pass X.iloc[0], say.")
        return table

    def __sklearn_is_fitted__(self) -> bool:
        """Each model overrides this with a look at the last thing that its `fit` sets."""
        raise NotImplementedError

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet. Call model.fit(X, y) first."
            )


def read_target(y: Any, n_rows: int) -> np.ndarray:
    """The target as an array with one value for each of `n_rows` rows."""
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
    # scikit-learn's scores refuse numbers that are held as objects.
    is_boxed = target.dtype == object and not isinstance(target[0], str)
    return np.asarray(pd.Series(target).infer_objects()) if is_boxed else target


def _refuse_gaps(gaps: np.ndarray) -> None:
    if gaps.any():
        raise ValueError(
            f"The target y has {gaps.sum()} gap(s) (NaN), the first in row {gaps.argmax()} "
            "(counting from 0). Remove those rows, for example with table.dropna(subset=[target])."
        )


def encode_classes(target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes in sorted order, and each row's position among them."""
    if target.dtype.kind in "iub":  # Nothing to refuse, so small tables skip the checks.
        codes, labels = pd.factorize(target, sort=True)
        if len(labels) <= MAX_CLASSES:
            return labels, codes
    codes, classes = encode_categories(target)
    _refuse_gaps(codes < 0)
    refuse_mixture(classes, "The target y")
    if any(isinstance(label, float) and not label.is_integer() for label in classes):
        encode_numbers(target)  # An infinity gets its own message.
        raise ValueError(
            "Unknown label type: continuous. y holds measurements, not classes. Use a regressor, "
            "or y.astype(str) if each value really is a class."
        )
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(classes):,} different values, and the limit is {MAX_CLASSES:,} classes. "
            "Check that it is the target and not an ID, or use a regressor if it is a measurement."
        )
    return np.asarray(classes, dtype=target.dtype), codes


def encode_numbers(target: np.ndarray) -> np.ndarray:
    """A regressor's target as finite floats."""
    _refuse_gaps(pd.isna(target))
    try:
        if target.dtype.kind in "mM":
            raise TypeError
        numbers = target.astype(float)
    except (TypeError, ValueError):
        raise ValueError(
            "A regressor needs numbers in y, but y holds text or dates. Use a classifier, or "
            "turn y into numbers."
        ) from None
    if np.isinf(numbers).any():
        row = np.isinf(numbers).argmax()
        raise ValueError(f"The target y holds infinity in row {row}. Correct or remove that row.")
    return numbers
