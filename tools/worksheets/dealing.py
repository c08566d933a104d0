"""Give each student a problem of each kind, with a table that no other student has."""

from collections.abc import Iterator
from itertools import count
from random import Random

from tqdm import trange

from tools.worksheets.kinds import KINDS
from tools.worksheets.problem import Problem

MAX_STUDENTS = 999  # Sheets are numbered with three digits.

Sheet = dict[str, Problem]  # by kind


def deal(students: int, seed: str, kinds: list[str]) -> list[Sheet]:
    streams = {kind: problems(kind, seed) for kind in kinds}
    progress = trange(students, unit="sheet", leave=False, disable=None)  # only in a terminal
    return [{kind: next(streams[kind]) for kind in kinds} for _ in progress]


def problems(kind: str, seed: str) -> Iterator[Problem]:
    """One problem for each student in turn. None depends on later students, or on other kinds."""
    dealt = set()
    for student in count(1):
        rng = Random(f"{kind} {student} {seed}")  # Unlike hash(), the same in every process.
        problem = None
        while problem is None or problem.fingerprint in dealt:
            problem = KINDS[kind](rng)
        dealt.add(problem.fingerprint)
        yield problem
