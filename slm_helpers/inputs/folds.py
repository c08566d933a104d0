"""What `cv` and `groups` mean: the rows to train on and to test on, split by split."""

import os
from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import model_selection as selection
from tqdm.auto import tqdm

from ..language import _
from .frames import as_table, check_same_rows
from .parameters import check_number
from .targets import encode_classes, encode_numbers, read_target

SEED = 0
N_FOLDS, N_REPEATS = 5, 10  # For cv=None.


class Fold(NamedTuple):
    """The rows of one split."""

    X_train: Any
    y_train: Any
    X_test: Any
    y_test: Any


def folds(X: Any, y: Any, cv: Any, groups: Any, classify: bool) -> Iterator[Fold]:
    """Each split in turn, with a progress bar if they take long."""
    X = as_table(X)
    check_same_rows(X, y, "y")
    target = read_target(y, len(X))
    codes = encode_classes(target)[1] if classify else encode_numbers(target)
    is_odd = target.dtype.kind in "OmM" and not isinstance(target[0], str)
    if is_odd or not classify:  # scikit-learn refuses labels such as the intervals of pd.cut.
        target = codes
    y = pd.Series(target, y.index, name=y.name) if isinstance(y, pd.Series) else target

    groups = None if groups is None else _read_groups(groups, X)
    splitters = _splitters(cv, np.bincount(codes) if classify else None, groups)
    splits = [split for each in splitters for split in each.split(X, target, groups)]
    quiet = os.environ.get("SLM_STATIC") == "1"  # Stored notebooks must not depend on their speed.
    for split in tqdm(splits, unit=_("fold"), delay=2, leave=False, disable=quiet):
        train, test = (np.arange(len(X))[part] for part in split)  # Masks become row numbers.
        if len(test) or groups is None:  # A few large groups can leave a fold empty.
            yield Fold(X.take(train, 0), y.take(train), X.take(test, 0), y.take(test))


def _splitters(cv: Any, class_sizes: np.ndarray | None, groups: np.ndarray | None) -> list:
    if cv is not None and not isinstance(cv, Integral):
        return [selection.check_cv(cv)]
    n_folds = N_FOLDS if cv is None else int(cv)
    check_number("cv", n_folds, 2, whole=True)
    stratify = class_sizes is not None and class_sizes.max() >= n_folds
    if cv is None and class_sizes is not None:
        stratify = class_sizes.min() >= n_folds  # A rare class would bring ten warnings.

    if groups is None and cv is None:
        kind = selection.RepeatedStratifiedKFold if stratify else selection.RepeatedKFold
        return [kind(n_splits=n_folds, n_repeats=N_REPEATS, random_state=SEED)]
    if groups is None:
        kind = selection.StratifiedKFold if stratify else selection.KFold
        return [kind(n_folds, shuffle=True, random_state=SEED)]

    n_groups = len(pd.unique(groups))
    if n_groups < n_folds:
        remedy = f"Pass `cv={n_groups}`." if n_groups > 1 else "Give rows of several groups."
        raise ValueError(f"{n_groups} group(s) cannot fill {n_folds} folds. {remedy}")
    kind = selection.StratifiedGroupKFold if stratify else selection.GroupKFold
    seeds = range(N_REPEATS) if cv is None else [SEED]
    return [kind(n_folds, shuffle=True, random_state=seed) for seed in seeds]


def _read_groups(groups: Any, X: Any) -> np.ndarray:
    check_same_rows(X, groups, "groups")
    if np.shape(groups) != (len(X),) or pd.isna(pd.Series(groups)).any():
        raise ValueError(
            f"groups must give each of the {len(X)} rows its group, with no gaps. "
            "Pass one column, as in groups=table['patient']."
        )
    return pd.factorize(pd.Series(groups), sort=True)[0]
