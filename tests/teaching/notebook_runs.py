"""Run exercise notebooks in this process, as a learner's kernel would."""

import contextlib
import functools
import re
from types import SimpleNamespace
from unittest import mock

import matplotlib.pyplot as plt

from slm_helpers import Checks, set_language
from tools import course
from tools.exercises import SOLUTION, without_answers


def run(cells, folder):
    """Run the code in `cells` from `folder`. Keep the variables that each checked cell met."""
    names, checked_cells = {"__name__": "__main__", "display": print}, []
    plt.switch_backend("Agg")
    with (
        mock.patch.dict("os.environ", SLM_STATIC="1"),
        mock.patch.object(plt, "show", lambda: plt.close("all")),
        contextlib.chdir(folder),
        plt.rc_context(),
    ):
        for cell in cells:
            if cell.cell_type == "code":
                if re.search(r"^check\(", cell.source, re.MULTILINE):
                    checked_cells.append((cell.source, dict(names)))
                exec(cell.source, names)
    set_language("en")
    return SimpleNamespace(check=names["check"], checked_cells=checked_cells)


@functools.cache
def answered(solutions):
    """The run of an exercise notebook that is filled in with its worked solutions.

    `values` and `functions` hold what `add_value` and `add_function` were given, by check.
    """
    answers = {c.id: c for c in course.read(solutions).cells if SOLUTION.search(c.source)}
    cells = [answers.get(cell.id, cell) for cell in without_answers(solutions).cells]
    with _watched("add_value") as add_value, _watched("add_function") as add_function:
        result = run(cells, solutions.parent)
    result.verdicts = dict(result.check.results)
    result.values = {call.args[1] for call in add_value.mock_calls}
    result.functions = {
        call.args[1]: {"reference": call.args[2], **call.kwargs} for call in add_function.mock_calls
    }
    return result


def _watched(method):
    return mock.patch.object(Checks, method, autospec=True, side_effect=getattr(Checks, method))


def solutions_of(chapter):
    return next(path for path in course.solutions() if path.name.startswith(f"{chapter:02}_"))
