"""What every model does first: check its parameters, and turn its table and target into arrays."""

from .base import Classifier, Model, Regressor
from .categories import UNSEEN, check_table_size, encode_categories, has_fractions
from .columns import Columns, learn_columns
from .frames import as_table, check_same_rows
from .numbers import check_magnitudes, check_not_huge
from .parameters import check_choice, check_k, check_number, read_priors, values_to_try
from .points import check_points, learn_points
from .targets import encode_classes, encode_numbers, read_target
