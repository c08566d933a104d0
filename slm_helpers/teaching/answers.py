"""Run a learner's code, compare its answer with the expected one, and say how they differ."""

import contextlib
import copy
import ctypes
import io
import math
import sys
import threading
import unicodedata
import warnings
from collections.abc import Callable
from numbers import Real
from typing import Any

import pandas as pd

from ..language import _

SECONDS_FOR_A_CALL = 3
NEARLY = 0.005  # A wrong number this close to the right one has probably been rounded.


class Endless(BaseException):
    """Stops code that has run for too long. A learner's `except Exception` lets it pass."""


def plain(value: Any) -> Any:
    """Turn arrays, tables and tuples into lists and dicts, so that the container does not count."""
    if isinstance(value, pd.DataFrame):
        value = value.to_numpy()
    if hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def typed(value: Any) -> str:
    """`value` as text in which capitals, full-width forms and outer spaces do not count."""
    return unicodedata.normalize("NFKC", str(value)).strip().casefold()


def same(got: Any, expected: Any, tolerance: float) -> bool:
    """Are two plain values equal, up to rounding and an absolute `tolerance`?"""
    if isinstance(got, dict) and isinstance(expected, dict):
        return got.keys() == expected.keys() and all(
            same(got[key], expected[key], tolerance) for key in got
        )
    if isinstance(got, list) and isinstance(expected, list):
        return len(got) == len(expected) and all(
            same(a, b, tolerance) for a, b in zip(got, expected, strict=True)
        )
    if isinstance(got, Real) and isinstance(expected, Real):
        both_gaps = got != got and expected != expected
        return both_gaps or math.isclose(got, expected, rel_tol=1e-9, abs_tol=tolerance)
    if isinstance(got, str) and isinstance(expected, str):
        return typed(got) == typed(expected)
    if isinstance(expected, Exception):
        return isinstance(got, type(expected))
    return (got == expected) is True


def advice(got: Any, expected: Any) -> str:
    """Say what kind of fault `got` has, if that can be told, without giving `expected` away."""
    if isinstance(expected, Exception):
        return _("On this input, your function should raise a ValueError.")
    if isinstance(got, Exception):
        return _("Your function stopped with that error.")
    if got is None:
        return _("Nothing came back. Is a `return` missing?")
    if same(got, expected, NEARLY):
        return _("That is close. Did you round too soon, or add a small number somewhere?")
    if isinstance(expected, list):
        if not isinstance(got, list) or len(got) != len(expected):
            return _("{got} should be a list of length {n}.").format(got=repr(got), n=len(expected))
        return advice(*next(p for p in zip(got, expected, strict=True) if not same(*p, NEARLY)))
    if isinstance(expected, Real) and not isinstance(got, Real):
        return _("{got} should be one number.").format(got=repr(got))
    return ""


def attempt(function: Callable[..., Any], case: tuple[Any, ...]) -> tuple[Any, bool]:
    """Call `function` on a copy of `case`. Return its result or error, and if the copy changed."""
    arguments = copy.deepcopy(case)
    before = repr(plain(arguments))
    timer = threading.Timer(SECONDS_FOR_A_CALL, _stop, (threading.get_ident(), sys.stdout, case))
    timer.start()
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            outcome = plain(function(*arguments))
    except NotImplementedError:
        raise
    except Exception as error:
        outcome = error
    finally:
        timer.cancel()
    return outcome, repr(plain(arguments)) != before


def _stop(thread: int, screen: io.TextIOBase, case: tuple[Any, ...]) -> None:
    message = _("Stopping your code. If this cell runs on, choose Kernel > Interrupt Kernel.")
    print(message, show_input(case), sep="\n", file=screen, flush=True)
    # Unlike an alarm signal, this works on Windows too.
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Endless))


def show_input(case: tuple[Any, ...]) -> str:
    separator = ",\n" if "\n" in repr(case) else ", "
    arguments = separator.join(map(repr, case)).replace("\n", "\n          ")
    return _("Input:    {arguments}").format(arguments=arguments)
