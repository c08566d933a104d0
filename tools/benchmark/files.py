"""Reading a learner's file, against pandas."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import slm_helpers as slm

from .data import numbers, with_gaps, words
from .timing import Result, race


def files(rows: int, seed: int) -> Iterator[Result]:
    """A CSV file with numbers, gaps and text."""
    for n in (150, rows):
        X = with_gaps(numbers(n, 16, 3, seed)[0], 0.05, seed).round(3)
        table = pd.DataFrame(X).add_prefix("x").join(words(n, 4, seed)[0])
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            table.to_csv(path, index=False)
            work = f"`read_table`, {n:,} x 20, against `read_csv`"
            ours, peer = partial(slm.read_table, path), partial(pd.read_csv, path)
            yield race(work, ours, peer, agree=same_table)


def same_table(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    return ours.astype(theirs.dtypes).equals(theirs)
