"""Exercise notebooks that learners answered in the first release still run, and are still right.

`released/` holds those notebooks, filled in with that release's solutions. Never update them.
"""

import re
from pathlib import Path

import pytest
from notebook_runs import answered, run, solutions_of

from tools import course

RELEASED = sorted((Path(__file__).parent / "released").glob("*.ipynb"))


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_every_answer_is_still_right_and_every_exercise_has_hints(path, capsys):
    cells = course.read(path).cells
    check = run(cells, course.NOTEBOOKS / "exercises").check
    calls = sum(len(re.findall(r"^check\(", cell.source, re.MULTILINE)) for cell in cells)
    assert list(check.results.values()) == ["right"] * calls
    for number in re.findall(r"^## Exercise (\d+)", course.markdown(path), re.MULTILINE):
        check.hint(int(number))
        assert "Hint 1 of" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("splits", "verdict"),
    [
        ([0, 48, 142], "right"),  # wins only under that release's rules
        ([0, 113, 91], "right"),  # wins only under today's
        ([0, 142, 48], "wrong"),
    ],
)
def test_a_split_that_was_a_win_still_counts(splits, verdict):
    check = answered(solutions_of(13)).check
    check(4, splits)
    assert check.results[4] == verdict
