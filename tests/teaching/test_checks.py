"""Answer checks, as a learner meets them."""

import contextlib
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from slm_helpers.teaching import Checks, answers


@pytest.fixture
def check():
    check = Checks()
    check.add_value(1, {"a": 1 / 3, "b": [1, 2]}, mistakes={}, hints=["Gentle.", "Strong."])
    check.add_function(
        2,
        sorted,
        cases=[([1],), ([2, 1],), ([3, 1, 2],)],
        refuses=[([],)],
        mistakes={"It only reverses.": lambda values: values[::-1]},
        hints=[],
    )
    check.add_condition(3, lambda n: "It is odd." if n % 2 == 1 else None, mistakes={}, hints=[])
    check.add_quiz("Quiz 1", "b", a="Too small.", b="Just so.", c="Too large.")
    return check


def unwritten(values):
    raise NotImplementedError


def sorts_in_place(values):
    values.sort()
    return values


def sorts_or_refuses(values):
    if not values:
        raise ValueError("empty")
    return np.sort(values)


@pytest.mark.parametrize(
    ("name", "answer", "verdict", "feedback"),
    [
        (1, ..., "not attempted", "check.hint(1)"),
        (1, {"a": 0.333, "b": ...}, "not attempted", ""),
        (1, {"a": 0.333, "b": pd.Series([1.0, 2.0])}, "right", ""),
        (1, {"a": Fraction(1, 3), "b": (1, np.int64(2))}, "right", ""),
        (1, {"a": 0.3, "b": [9, 9]}, "wrong", "Part:     a\nGot:      0.3\n"),
        (1, {"a": 0.33, "b": [1, 2]}, "wrong", "That is close."),
        (1, {"a": np.nan, "b": [1, 2]}, "wrong", "nan"),
        (1, {"a": "1/3", "b": [1, 2]}, "wrong", "'1/3' should be one number"),
        (1, {"a": pd.NA, "b": [1, 2]}, "wrong", "should be one number"),
        (1, {"a": 0.333, "b": np.array([[1], [2]])}, "wrong", "[1] should be one number"),
        (2, unwritten, "not attempted", ""),
        (2, sorts_or_refuses, "right", ""),
        (2, list, "wrong", "Input:    [2, 1]\nGot:      [2, 1]\n"),
        (2, lambda values: values[::-1], "wrong", "It only reverses."),
        (2, sorted, "wrong", "Input:    []\nGot:      []\nOn this input, your function should"),
        (2, lambda values: None, "wrong", "`return` missing"),
        (2, lambda values: values[5], "wrong", "IndexError('list index out of range')"),
        (2, lambda: 0, "wrong", "TypeError"),
        (2, sorts_in_place, "wrong", "changed its input"),
        (2, [1, 2], "wrong", "function itself"),
        (3, 4, "right", ""),
        (3, 5, "wrong", "It is odd."),
        (3, [4], "wrong", "in the form that was asked for"),
        ("Quiz 1", ..., "not attempted", ""),
        ("Quiz 1", "(B)", "right", "Just so.\nThe other options:\n(a) Too small.\n(c) Too large."),
        ("Quiz 1", "（ｂ）", "right", ""),
        ("Quiz 1", "\u3000Ｂ。", "right", ""),
        ("Quiz 1", "（ａ）", "wrong", "Too small."),
        ("Quiz 1", "ab", "wrong", "a, b, c"),
        ("Quiz 1", "z", "wrong", "a, b, c"),
    ],
)
def test_feedback(check, capsys, name, answer, verdict, feedback):
    check(name, answer)
    printed = capsys.readouterr().out
    assert check.results == {name: verdict}
    assert printed.splitlines()[0].endswith(f": {verdict}.") and feedback in printed


def test_a_mistake_is_not_named_when_it_was_not_made(check, capsys):
    check(2, list)
    assert "reverses" not in capsys.readouterr().out


def test_a_wrong_option_explains_only_itself(check, capsys):
    check("Quiz 1", "a")
    assert capsys.readouterr().out == "Quiz 1: wrong.\n(a) Too small.\n"


def test_changing_the_input_does_not_spoil_the_next_try(check, capsys):
    check(2, sorts_in_place)
    check(2, sorts_in_place)
    assert capsys.readouterr().out.count("Input:    [2, 1]\nYour function changed") == 2


def test_hints_unfold_one_at_a_time(check, capsys):
    check.hint(1)
    first = capsys.readouterr().out
    assert "Gentle." in first and "Strong." not in first
    for _ in range(2):
        check.hint(1)
        assert capsys.readouterr().out.endswith("Hint 2 of 2: Strong.\nNo more hints.\n")


def test_unknown_names_and_missing_solutions_are_explained(check, tmp_path):
    with pytest.raises(ValueError, match=r"Choose from \[1, 2, 3, 'Quiz 1'\]"):
        check.hint(9)
    with pytest.raises(FileNotFoundError, match="next to the folder `solutions`"):
        Checks.from_solutions(tmp_path / "absent.ipynb")


@pytest.mark.parametrize(
    ("language", "exercise", "quiz"),
    [
        ("en", "Exercise 1", "Quiz 1"),
        ("zh", "Exercise 1", "Quiz 1"),
        ("zh", "练习 1", "小测 1"),
        ("zh", "练习１", "小测1"),
    ],
)
def test_the_names_that_the_learner_sees_are_known(
    check, capsys, switch_language, language, exercise, quiz
):
    switch_language(language)
    check.hint(exercise)
    check.answer(quiz)
    check(exercise, ...)
    check(quiz, "b")
    hint, _, answer, *_ = capsys.readouterr().out.splitlines()
    assert hint.endswith("Gentle.") and answer == "(b) Just so."
    assert check.results == {1: "not attempted", "Quiz 1": "right"}


def test_an_unknown_name_is_explained_in_chinese(check, switch_language):
    switch_language("zh")
    with pytest.raises(ValueError, match=r"没有名为 '小测 2' 的题目.*\[1, 2, 3, 'Quiz 1'\]"):
        check.answer("小测 2")  # Exercise 2 exists, but is not what was asked for.


def test_a_table_counts_as_its_rows_and_case_does_not_count(capsys):
    check = Checks()
    check.add_value(1, [[1, 2], [3, 4]], mistakes={}, hints=[])
    check.add_value(2, "B", mistakes={}, hints=[])
    check(1, pd.DataFrame({"a": [1, 3], "b": [2, 4]}))
    check("２", " ｂ")
    assert check.results == {1: "right", 2: "right"}
    check(1, [[1], [3]])
    assert "[1] should be a list of length 2" in capsys.readouterr().out


def test_a_value_is_kept_back_until_it_is_asked_for(check, capsys):
    for _ in range(3):
        check(1, {"a": 0.5, "b": [1, 2]})
    printed = capsys.readouterr().out
    assert "0.33" not in printed and "check.answer(1)" in printed
    check.answer(1)
    assert "0.333" in capsys.readouterr().out


def test_a_functions_result_is_shown_from_the_second_wrong_try_on(check, capsys):
    check(2, list)
    assert "[1, 2]" not in capsys.readouterr().out
    check(2, list)
    assert "Expected: [1, 2]" in capsys.readouterr().out


def test_random_cases_are_seeded_and_the_shortest_failure_is_reported(capsys):
    for _ in range(2):
        check = Checks()
        check.add_function(
            1,
            max,
            cases=[([5, 5, 5, 5, 5, 5, 9],)],
            random_case=lambda rng, size: (rng.integers(0, 9, size).tolist(),),
            allowed=lambda values: 0 not in values,
            mistakes={},
            hints=[],
        )
        check(1, lambda values: values[0])
    first, second = re.findall(r"Input: +(.*)", capsys.readouterr().out)
    assert first == second and re.fullmatch(r"\[[1-8], [1-8]\]", first)


def test_a_function_may_follow_either_of_two_rules_but_not_mix_them():
    check = Checks()
    check.add_function(
        1, min, cases=[([1, 2],), ([4, 3],)], also_right=[max], mistakes={}, hints=[]
    )
    for answer, verdict in [(min, "right"), (max, "right"), (lambda values: values[0], "wrong")]:
        check(1, answer)
        assert check.results[1] == verdict


def spins(*_):
    while True:
        pass


def spins_and_catches(*_):
    while True:
        with contextlib.suppress(Exception):
            print("Still here.")


@pytest.mark.parametrize("endless", [spins, spins_and_catches])
@pytest.mark.parametrize("name", [2, 4])
def test_a_function_that_never_returns_is_stopped(check, capsys, monkeypatch, name, endless):
    monkeypatch.setattr(answers, "SECONDS_FOR_A_CALL", 0.2)
    check.add_condition(4, lambda function: function(), mistakes={}, hints=[])
    check(name, endless)
    printed = capsys.readouterr().out
    assert check.results == {name: "wrong"}
    assert "Interrupt Kernel" in printed and "did not finish" in printed
    assert "Still here." not in printed


def test_a_proof_has_hints(check, capsys):
    check.add_hints(5, ["Use induction."])
    check.hint(5)
    assert "Use induction." in capsys.readouterr().out


@pytest.mark.parametrize("clause", ["先求出每个叶结点的代价，", "再问“它该剪掉吗？”然后比较。"])
@pytest.mark.parametrize("indent", range(12))
def test_a_chinese_hint_wraps_by_its_width_on_screen_and_after_a_clause(clause, indent, capsys):
    hint = "甲" * indent + clause * 9
    check = Checks()
    check.add_hints(1, [hint])
    check.hint(1)
    *lines, _ = capsys.readouterr().out.splitlines()
    assert "".join(line.strip() for line in lines) == f"Hint 1 of 1: {hint}"
    for line in lines:
        assert len(line.encode("gb2312")) <= 96  # two bytes for each character of two columns
        assert line.endswith(("，", "。"))
