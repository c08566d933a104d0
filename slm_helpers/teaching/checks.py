"""Instant feedback on exercises. What belongs to one exercise is in its solutions notebook."""

import contextlib
import functools
import io
import json
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..language import _
from .answers import Endless, advice, attempt, plain, same, show_input, typed

Name = int | str
Case = tuple[Any, ...]
SIZES = np.repeat(range(1, 9), 25).tolist()  # one for each random case
WIDE_CHARACTER = "[\u3000-\u9fff\uff01-\uff60]"
CHINESE_PAUSE = "[，。；：？、](?!\0?[”）])"  # but not before a closing mark
FILLER, MAY_BREAK = "\0", "\v"  # textwrap takes the first for a letter, the second for a space


@dataclass
class Question:
    """How to judge one answer. `mistakes` maps each diagnosis to an answer that earns it."""

    fault: Callable[[Any], str | None]
    mistakes: dict[str, Any] = field(default_factory=dict)
    alike: Callable[[Any, Any], bool] = lambda answer, other: False
    explanation: str = ""
    answer: str = ""


class Checks:
    """The checks of one exercise notebook: `check(2, answer)`, `check.hint(2)`, `check.answer(2)`.

    A solutions notebook defines them with the `add_` methods. In each, `name` is the exercise's
    number or name, `hints` go from gentle to strong, and `mistakes` maps a sentence that explains a
    usual mistake to a wrong answer that makes it. `results` holds the latest verdict for each name:
    "not attempted", "wrong" or "right".

    >>> check = Checks()
    >>> check.add_value(1, 5, mistakes={"Take the root.": 25}, hints=["Use Pythagoras."])
    >>> check(1, 3**2 + 4**2)
    Exercise 1: wrong.
    Got:      25
    A usual mistake gives this result. Take the root.
    For a hint, run check.hint(1). To see the answer, run check.answer(1).
    >>> check(1, 25**0.5)
    Exercise 1: right.
    """

    def __init__(self) -> None:
        self.questions: dict[Name, Question] = {}
        self.hints: dict[Name, Sequence[str]] = {}
        self.results: dict[Name, str] = {}
        self._hints_shown: dict[Name, int] = {}
        self._worked_cells: list[str] = []

    @staticmethod
    def from_solutions(path: str | Path) -> "Checks":
        """Return the checks that the solutions notebook at `path` defines, showing none of it.

        This runs that notebook's first code cell, and its cells tagged `key` or `shared`.
        """
        if not Path(path).is_file():
            raise FileNotFoundError(
                f"The checks are kept in {path}, which was not found. Keep this notebook in the "
                "folder `exercises`, next to the folder `solutions`."
            )
        cells = json.loads(Path(path).read_text(encoding="utf-8"))["cells"]
        names: dict[str, Any] = {"__name__": "__main__"}
        with contextlib.redirect_stdout(io.StringIO()):
            for i, cell in enumerate(cell for cell in cells if cell["cell_type"] == "code"):
                if i == 0 or {"key", "shared"} & set(cell["metadata"].get("tags", [])):
                    exec("".join(cell["source"]), names)
        names["check"].results.clear()
        names["check"]._worked_cells = ["".join(cell["source"]) for cell in cells]
        return names["check"]

    def __call__(self, name: Name, answer: Any) -> None:
        """Print whether `answer` is not attempted, right or wrong, and why."""
        name = self._known(name, self.questions)
        try:
            verdict, lines = _judge(self.questions[name], answer)
        except NotImplementedError:
            verdict, lines = "not attempted", []
        except Endless:
            verdict, lines = "wrong", [_("Your code did not finish. Does each of its loops end?")]
        self.results[name] = verdict
        if verdict != "right" and self.hints[name]:
            offer = _(
                "For a hint, run check.hint({name}). To see the answer, run check.answer({name})."
            )
            lines.append(offer.format(name=repr(name)))
        heading = {
            "right": _("{exercise}: right."),
            "wrong": _("{exercise}: wrong."),
            "not attempted": _("{exercise}: not attempted."),
        }
        print(heading[verdict].format(exercise=_title(name)), *filter(None, lines), sep="\n")

    def hint(self, name: Name) -> None:
        """Print the hints seen so far for the exercise `name`, and one more."""
        name = self._known(name, self.hints)
        total = len(self.hints[name])
        shown = self._hints_shown[name] = min(self._hints_shown.get(name, 0) + 1, total)
        for n, hint in enumerate(self.hints[name][:shown], start=1):
            print(_wrap(_("Hint {n} of {total}: {hint}").format(n=n, total=total, hint=hint)))
        print(_("Run this again for more.") if shown < total else _("No more hints."))

    def answer(self, name: Name) -> None:
        """Print the answer to the exercise `name`, and the code that leads to it."""
        name = self._known(name, self.hints)
        if name in self.questions and self.questions[name].answer:
            print(self.questions[name].answer)
        for source in self._worked_cells:
            if re.search(rf"^check\(\s*{re.escape(json.dumps(name))},", source, re.MULTILINE):
                print(re.sub(r" *### (BEGIN|END) SOLUTION\n", "", source))
        print(_("The whole solution is in the notebook of this name in the folder `solutions`."))

    def add_hints(self, name: Name, hints: Sequence[str]) -> None:
        """Give hints for an exercise that has no check, such as a proof or an experiment."""
        self.hints[name] = hints

    def add_value(
        self,
        name: Name,
        expected: Any,
        *,
        mistakes: dict[str, Any],
        hints: Sequence[str],
        tolerance: float = 1e-3,
    ) -> None:
        """Expect a number (within `tolerance`), a text, or a sequence or dict of them.

        Of a dict, only the first wrong part is reported, which leaves the rest to work out.
        """

        def alike(answer: Any, other: Any) -> bool:
            return same(plain(answer), plain(other), tolerance)

        def fault(answer: Any) -> str | None:
            if alike(answer, expected):
                return None
            got, wanted = plain(answer), plain(expected)
            if isinstance(got, dict) and isinstance(wanted, dict) and got.keys() == wanted.keys():
                part = next(part for part in wanted if not alike(got[part], wanted[part]))
                return (
                    _("Part:     {part}").format(part=part) + "\n" + _got(got[part], wanted[part])
                )
            return _got(got, wanted)

        self.questions[name] = Question(fault, mistakes, alike, answer=_expected(plain(expected)))
        self.hints[name] = hints

    def add_function(
        self,
        name: Name,
        reference: Callable[..., Any],
        *,
        cases: Sequence[Case],
        mistakes: dict[str, Callable[..., Any]],
        hints: Sequence[str],
        random_case: Callable[[np.random.Generator, int], Case] | None = None,
        allowed: Callable[..., Any] = lambda *case: True,
        refuses: Sequence[Case] = (),
        also_right: Sequence[Callable[..., Any]] = (),
        tolerance: float = 1e-7,
    ) -> None:
        """Expect a function that agrees with `reference` and leaves its arguments unchanged.

        A case is a tuple of arguments. To `cases` are added those of `random_case(rng, size)`, for
        sizes from 1 to 8, that pass `allowed(*case)`. The shortest that fails is reported. On those
        in `refuses`, the function must raise ValueError. It may follow one of `also_right` instead.
        """
        rng = np.random.default_rng(0)
        drawn = [random_case(rng, size) for size in SIZES] if random_case else []
        trials = [*cases, *(case for case in drawn if allowed(*case))]
        trials = [*sorted(trials, key=lambda case: len(repr(plain(case)))), *refuses]
        has_failed = False

        @functools.cache
        def wanted(rule: Callable[..., Any], i: int) -> Any:
            return plain(rule(*trials[i])) if i < len(trials) - len(refuses) else ValueError()

        def alike(answer: Any, other: Any) -> bool:
            return all(same(attempt(answer, c)[0], attempt(other, c)[0], tolerance) for c in trials)

        def fault(answer: Any) -> str | None:
            nonlocal has_failed
            if not callable(answer):
                return _(
                    "Give the check your function itself: its name, with no brackets after it."
                )
            rules = [reference, *also_right]
            for i, case in enumerate(trials):
                got, changed = attempt(answer, case)
                if changed:
                    complaint = _("Your function changed its input. Work on a copy instead.")
                    return f"{show_input(case)}\n{complaint}"
                expected = wanted(rules[0], i)
                rules = [rule for rule in rules if same(got, wanted(rule, i), tolerance)]
                if not rules:
                    first_time = _("Work this input out by hand. A second try shows the result.")
                    last_line = _expected(expected) if has_failed else first_time
                    has_failed = True
                    return f"{show_input(case)}\n{_got(got, expected)}\n{last_line}"
            return None

        self.questions[name] = Question(fault, mistakes, alike)
        self.hints[name] = hints

    def add_condition(
        self,
        name: Name,
        fault: Callable[[Any], str | None],
        *,
        mistakes: dict[str, Any],
        hints: Sequence[str],
    ) -> None:
        """Accept any answer for which `fault(answer)` returns None and not a complaint."""

        def safe_fault(answer: Any) -> str | None:
            complaint = attempt(fault, (answer,))[0]
            if isinstance(complaint, Exception):
                doubt = _("Is your answer in the form that was asked for? Using it raised {error}.")
                return doubt.format(error=repr(complaint))
            return complaint

        def alike(answer: Any, other: Any) -> bool:
            return safe_fault(answer) == safe_fault(other)

        self.questions[name] = Question(safe_fault, mistakes, alike)
        self.hints[name] = hints

    def add_quiz(self, name: Name, right: str, **why: str) -> None:
        """Expect the letter `right`. `why` explains each option by its letter: a="...", b="..."."""
        reasons = {letter: _wrap(f"({letter}) {reason}") for letter, reason in why.items()}

        def fault(answer: Any) -> str | None:
            letter = typed(answer).strip("()[]【】.。、 ")
            unknown = _("Answer with one of these letters, in quotes: {letters}.")
            reason = reasons.get(letter, unknown.format(letters=", ".join(why)))
            return None if letter == right else reason

        others = [reason for letter, reason in reasons.items() if letter != right]
        lesson = "\n".join([reasons[right], _("The other options:"), *others])
        self.questions[name] = Question(fault, explanation=lesson, answer=lesson)
        self.hints[name] = ()

    def _known(self, name: Name, names: dict[Name, Any]) -> Name:
        for known in names:
            spellings = [known, f"Exercise {known}", _title(known)]
            if typed(name).replace(" ", "") in [typed(s).replace(" ", "") for s in spellings]:
                return known
        unknown = _("There is no check {name}. Choose from {names}.")
        raise ValueError(unknown.format(name=repr(name), names=list(names)))


def _title(name: Name) -> str:
    """The name that the learner sees: "Exercise 2" or "Quiz 1", in their language."""
    label = _("Quiz {number}") if str(name).startswith("Quiz ") else _("Exercise {number}")
    return label.format(number=str(name).removeprefix("Quiz "))


def _judge(question: Question, answer: Any) -> tuple[str, list[str]]:
    """Return the verdict on an answer, and the lines that explain it."""
    if _is_blank(plain(answer)):
        return "not attempted", []
    fault = question.fault(answer)
    if not fault:
        return "right", [question.explanation]
    for why, mistake in question.mistakes.items():
        if question.alike(answer, mistake):
            diagnosis = _("A usual mistake gives this result. {why}").format(why=why)
            return "wrong", [fault, _wrap(diagnosis)]
    return "wrong", [fault]


def _is_blank(answer: Any) -> bool:
    """Is any part of a plain answer still the `...` that the notebook came with?"""
    parts = list(answer.values()) if isinstance(answer, dict) else answer
    return any(map(_is_blank, parts)) if isinstance(parts, list) else answer is ...


def _got(got: Any, expected: Any) -> str:
    return f"{_('Got:      {value}').format(value=repr(got))}\n{advice(got, expected)}".strip()


def _expected(value: Any) -> str:
    return _("Expected: {value}").format(value=repr(value))


def _wrap(text: str) -> str:
    """Fill lines. A Chinese character takes two columns, and a line may end after its comma."""
    marked = re.sub(WIDE_CHARACTER, lambda found: FILLER + found[0], text.replace("\n", " "))
    marked = re.sub(CHINESE_PAUSE, lambda found: found[0] + MAY_BREAK, marked)
    filled = textwrap.fill(marked, width=96, subsequent_indent="    ", replace_whitespace=False)
    return filled.replace(FILLER, "").replace(MAY_BREAK, "")
