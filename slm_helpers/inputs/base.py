"""What all models have in common, as scikit-learn estimators."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags

from .columns import learn_columns, read_columns
from .frames import check_same_rows
from .targets import encode_classes, encode_numbers, read_target


class Model(BaseEstimator):
    """A scikit-learn estimator that reads tables with named, mixed columns."""

    _fitted_last: str  # The attribute that a successful `fit` sets last.
    _takes_text_and_gaps = True

    def _read_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """X as floats, and y as positions in `classes_` (classifiers) or floats (regressors)."""
        # A fit that fails must not leave half of an earlier model behind.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        columns, values = learn_columns(X)
        check_same_rows(X, y, "y")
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
            for names in self.columns_.names, list(map(str, self.columns_.labels or [])):
                if names and all(name in cells for name in names):
                    row = [cells[name] for name in names]
        table = row if np.ndim(row) == 2 else [row]
        if len(table) != 1:
            raise ValueError(f"Give one row, not {len(table)}. Pass X.iloc[0], say.")
        return table

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, self._fitted_last)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = self._takes_text_and_gaps
        return tags

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet. Call model.fit(X, y) first."
            )


class Classifier(ClassifierMixin):
    """A model that predicts classes, of any type."""

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy: the share of the rows of `X` whose predicted class is that in `y`."""
        # scikit-learn refuses labels such as the intervals of pd.cut, but takes them as text.
        truth, predicted = (
            labels.astype(str) if labels.dtype.kind in "OmM" else labels
            for labels in _truth_and_predictions(self, X, y)
        )
        return accuracy_score(truth, predicted, sample_weight=sample_weight)


class Regressor(RegressorMixin):
    """A model that predicts numbers."""

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R²: 1 for perfect predictions of `y`, and 0 for predictions as good as its mean."""
        return r2_score(*_truth_and_predictions(self, X, y), sample_weight=sample_weight)


def _truth_and_predictions(model: Any, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    check_same_rows(X, y, "y")
    predicted = model.predict(X)
    return read_target(y, len(predicted)), predicted
