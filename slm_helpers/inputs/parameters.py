"""Checks on the parameters of models and functions."""

from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd


def check_number(
    name: str, value: Any, low: float, high: float = np.inf, *, whole: bool = False
) -> None:
    """Refuse a parameter that is not a number (a whole one, if asked) from `low` to `high`."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):
        span = f"of {low} or more" if high == np.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a {'whole ' * whole}number {span}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Refuse a parameter that is not one of `choices`."""
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def check_k(name: str, k: Any, n_rows: int) -> None:
    """Refuse a number of neighbours that `n_rows` rows cannot supply."""
    check_number(name, k, 1, whole=True)
    if k > n_rows:
        raise ValueError(
            f"{name}={k} asks for more neighbours than there are rows to choose from "
            f"(n_samples={n_rows}). Lower {name}, or give more rows."
        )


def values_to_try(name: str, values: Any, low: int, *, whole: bool = False) -> list:
    """`values` as a list of one or more numbers, none below `low`."""
    values = list(values) if np.iterable(values) else []
    if not values:
        raise ValueError(f"{name} must list the values to try, as in {name}=[1, 3, 5].")
    for value in values:
        check_number(f"each of the {name}", value, low, whole=whole)
    return values


def read_priors(priors: Any, classes: np.ndarray) -> np.ndarray:
    """One probability for each of the `classes`, from a list in their order or from a dict."""
    given, labels = priors, classes.tolist()
    if isinstance(given, Mapping | pd.Series):
        given = [given[label] for label in labels] if set(given.keys()) == set(labels) else []
    shares = np.asarray(given)
    one_each = shares.shape == classes.shape and all(map(pd.api.types.is_number, shares))
    if not (one_each and (shares >= 0).all() and abs(shares.sum() - 1) < 1e-6):
        raise ValueError(
            f"priors must give a probability to each of the classes {labels}, with a sum of "
            f"1, as a list in that order or as a dict. It is {priors!r}."
        )
    return shares.astype(float) / float(shares.sum())
