"""What every model does first: check its parameters, and turn its table and target into arrays."""

from .base import Model, check_choice, check_number, encode_classes, encode_numbers, read_target
from .columns import UNSEEN, Columns, as_table, encode_categories, learn_columns

__all__ = [
    "UNSEEN",
    "Columns",
    "Model",
    "as_table",
    "check_choice",
    "check_number",
    "encode_categories",
    "encode_classes",
    "encode_numbers",
    "learn_columns",
    "read_target",
]
