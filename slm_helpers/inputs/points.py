"""A table becomes points for KNN, which can measure only numbers with no gaps."""

import numpy as np
import pandas as pd

from .categories import UNSEEN
from .columns import Columns

PIPELINE = """Prepare the DataFrame in a pipeline, which encodes text, fills gaps and scales:

from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from slm_helpers import {model}

numbers = make_pipeline(SimpleImputer(), StandardScaler())
prepare = make_column_transformer(
    (numbers, make_column_selector(dtype_include="number")),
    remainder=OneHotEncoder(handle_unknown="ignore", max_categories=50, sparse_output=False),
)
model = make_pipeline(prepare, {model}())"""


def learn_points(values: np.ndarray, columns: Columns, model_name: str) -> np.ndarray:
    """A copy of the training `values`, in which True and False are 1 and 0."""
    points = np.array(values, order="C")
    for j, categories in enumerate(columns.categories):
        if categories is None or categories.empty:
            continue
        if categories.inferred_type != "boolean":
            raise ValueError(
                f"Column {columns.names[j]!r} holds text or categories, which have no distances. "
                + PIPELINE.format(model=model_name)
            )
        points[:, j] += categories[0]  # In a column that is all True, True has the code 0.
        columns.categories[j] = pd.Index([False, True], dtype=object)
    return check_points(points, columns, model_name)


def check_points(points: np.ndarray, columns: Columns, model_name: str) -> np.ndarray:
    """Refuse gaps, and anything but True and False in a column that held those."""
    if np.isnan(points.min()):
        row, j = np.argwhere(np.isnan(points))[0]
        raise ValueError(
            f"Column {columns.names[j]!r} has a gap (NaN) in row {row} (counting from 0), so no "
            "distance. " + PIPELINE.format(model=model_name)
        )
    for j in np.flatnonzero(~columns.is_numeric):
        if (points[:, j] == UNSEEN).any():
            raise ValueError(
                f"Column {columns.names[j]!r} held True and False at fit. Give only those."
            )
    return points
