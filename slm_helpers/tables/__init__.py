"""A learner's own file: its rows, its header, its values, and which columns to set aside."""

from .reading import read_table

__all__ = ["read_table"]
