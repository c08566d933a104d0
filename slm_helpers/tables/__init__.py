"""A learner's own file: its rows, its header, its values, and which columns to set aside."""

from .new_rows import read_new_rows, save_table
from .reading import read_table
from .screening import audit_columns, choose_target, to_features

__all__ = [
    "audit_columns",
    "choose_target",
    "read_new_rows",
    "read_table",
    "save_table",
    "to_features",
]
