"""What every model does first: check its parameters, and turn its table and target into arrays."""

from .base import Model, encode_classes, encode_numbers, read_target
from .columns import UNSEEN, Columns, as_table, encode_categories, learn_columns
from .parameters import check_choice, check_k, check_number, values_to_try
from .points import check_points, learn_points

__all__ = [
    "UNSEEN",
    "Columns",
    "Model",
    "as_table",
    "check_choice",
    "check_k",
    "check_number",
    "check_points",
    "encode_categories",
    "encode_classes",
    "encode_numbers",
    "learn_columns",
    "learn_points",
    "read_target",
    "values_to_try",
]
