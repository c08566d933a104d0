"""Each small change to a worked solution is refused, unless a far larger search finds it right."""

import contextlib
import warnings
from unittest import mock

import numpy as np
import pytest
from mutants import disturbed, mutants
from notebook_runs import answered

from slm_helpers import Checks
from slm_helpers.teaching import answers
from slm_helpers.teaching.answers import Endless, plain, same
from tools import course

SEARCHED_INPUTS = 2000
ROUNDING = 0.01  # No question asks for fewer than two decimals.


def handed_in(code, names):
    """Run a cell, and return what it gives to `check`, by name."""
    given = {}
    exec(code, names | {"check": given.__setitem__})
    return given


def passing(code, names, check):
    """What a cell hands in, if it runs and passes all of its checks."""
    with contextlib.suppress(Endless), mock.patch.object(answers, "SECONDS_FOR_A_CALL", 1):
        given = answers.attempt(lambda: handed_in(code, names), ())[0]
        if isinstance(given, dict) and not any(check.questions[n].fault(given[n]) for n in given):
            return given
    return None


def outcome(function, case):
    try:
        return plain(function(*case))
    except Exception as error:
        return error


def further_inputs(options, solution):
    """New inputs that the question covers, half of them disturbed, with the solution's results."""
    rng, found = np.random.default_rng(1), []
    allowed = options.get("allowed", lambda *case: True)
    for _ in range(SEARCHED_INPUTS // 2):
        fresh = options["random_case"](rng, int(rng.integers(1, 11)))
        for case in (fresh, disturbed(fresh, rng)):
            if outcome(allowed, case) is True:
                result = outcome(solution, case)
                found += [] if isinstance(result, Exception) else [(case, result)]
    assert len(found) > SEARCHED_INPUTS / 4, "`allowed` turns down too many random cases"
    return sorted(found, key=lambda pair: len(repr(plain(pair[0]))))


def counterexample(mutant, inputs, options):
    """An input on which the solution and the reference agree, and the mutant does not."""
    tolerance = options.get("tolerance", 1e-7)
    for case, result in inputs:
        differs = not same(outcome(mutant, case), result, tolerance)
        if differs and same(outcome(options["reference"], case), result, tolerance):
            return case
    return None


def wrong_survivors(source, names, run):
    """Describe each mutant of one cell that passes its checks although it is wrong."""
    worked, inputs = handed_in(source, names), {}
    if not worked.keys() & {*run.values, *run.functions}:
        return
    for change, code in mutants(source):
        for name, answer in (passing(code, names, run.check) or {}).items():
            if name in run.values and not same(answer, plain(worked[name]), ROUNDING):
                yield f"check {name} passes {change}, which gives {answer}"
            if name in run.functions:
                if name not in inputs:
                    inputs[name] = further_inputs(run.functions[name], worked[name])
                if case := counterexample(answer, inputs[name], run.functions[name]):
                    yield f"check {name} passes {change}, which is wrong for {case}"


@pytest.mark.parametrize("solutions", course.solutions(), ids=lambda path: path.stem)
def test_each_wrong_mutant_is_refused(solutions):
    run = answered(solutions)
    for name, options in run.functions.items():
        assert options.get("random_case"), f"check {name} needs a random_case"
    with warnings.catch_warnings(action="ignore"):
        faults = [fault for cell in run.checked_cells for fault in wrong_survivors(*cell, run)]
    remedy = "Add the input to `cases`. If the question does not cover it, say so in `allowed`."
    assert not faults, "\n".join([*faults, remedy])


def test_the_search_exposes_a_check_whose_cases_are_all_positive():
    def random_case(rng, size):
        return (rng.integers(1, 9, size),)

    def reference(x):
        return max(map(abs, x))

    check = Checks()
    check.add_function(1, reference, cases=[], random_case=random_case, mistakes={}, hints=[])
    functions = {1: {"reference": reference, "random_case": random_case}}
    run = mock.Mock(check=check, values=set(), functions=functions)
    source = (
        "def f(x):\n    ### BEGIN SOLUTION\n    return abs(x).max()\n    ### END SOLUTION\n"
        "check(1, f)"
    )
    (fault,) = wrong_survivors(source, {}, run)
    assert "`abs(x)` as `x`" in fault
