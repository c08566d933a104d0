"""Every solutions notebook, the exercises made from it, and the tool that makes them."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat import v4
from notebook_runs import answered, run

from tools import course
from tools.exercises import SOLUTION, exercises_path, is_edited, main, without_answers


@pytest.fixture(scope="module", params=course.solutions(), ids=lambda p: p.stem)
def solutions(request) -> Path:
    return request.param


@pytest.fixture(scope="module")
def check(solutions):
    """The checks as a learner has them, with the results of the untouched exercise notebook."""
    check = run(without_answers(solutions).cells, solutions.parent).check
    check.untouched = dict(check.results)
    return check


def test_each_solution_is_right_in_the_learners_notebook(solutions):
    worked = answered(solutions)
    assert worked.verdicts == dict.fromkeys(worked.check.questions, "right")


def test_each_blank_is_not_attempted(check):
    assert check.untouched == dict.fromkeys(check.questions, "not attempted")


def test_each_usual_mistake_is_wrong_and_named(check, capsys):
    for name, question in check.questions.items():
        assert question.mistakes or question.explanation, (
            f"check {name} needs a plausible wrong answer"
        )
        for diagnosis, answer in question.mistakes.items():
            check(name, answer)
            assert check.results[name] == "wrong", diagnosis
            assert "".join(diagnosis.split()) in "".join(capsys.readouterr().out.split())


def test_there_are_four_exercises_and_three_fully_explained_quizzes(solutions, check):
    texts = [cell.source for cell in without_answers(solutions).cells]
    assert sum(text.startswith("## Exercise ") for text in texts) >= 4
    quizzes = {found[1]: text for text in texts if (found := re.match(r"## (Quiz \d+)", text))}
    assert len(quizzes) >= 3
    for name, text in quizzes.items():
        offered = re.findall(r"^- \*\*\((\w)\)\*\*", text, re.MULTILINE)
        explained = re.findall(r"^\((\w)\) \S", check.questions[name].explanation, re.MULTILINE)
        assert offered == sorted(explained), name


def test_every_exercise_has_two_hints_and_an_answer(solutions, check, capsys):
    numbers = map(int, re.findall(r"^## Exercise (\d+)", course.markdown(solutions), re.MULTILINE))
    for name in {*numbers, *check.questions}:
        if not str(name).startswith("Quiz"):
            assert len(check.hints.get(name, [])) >= 2, f"exercise {name} needs two hints"
        check.answer(name)
        assert ("check(" in capsys.readouterr().out) == (name in check.questions), name


def test_no_answer_leaks(solutions, check):
    exercises = without_answers(solutions)
    assert not any(cell.get("outputs") or cell.metadata for cell in exercises.cells)
    text = " ".join(" ".join(cell.source for cell in exercises.cells).split())
    assert not re.search(r"SOLUTION|check\.add_|check\.hint\([^2]|\*\*Solution", text)
    assert not re.search(r"""check\("Quiz \d+", ["']""", text)
    secrets = [
        block["body"]
        for cell in nbformat.read(solutions, 4).cells
        for block in SOLUTION.finditer(cell.source)
    ]
    secrets += [hint for hints in check.hints.values() for hint in hints]
    secrets += [why for question in check.questions.values() for why in question.mistakes]
    assert [secret for secret in secrets if " ".join(secret.split()) in text] == []


def test_the_stored_exercises_are_current(solutions, need):
    stored, fresh = nbformat.read(exercises_path(solutions), 4), without_answers(solutions)
    assert stored.metadata.fingerprint == fresh.metadata.fingerprint, "python -m tools.exercises"
    worked_in = is_edited(stored) or any(cell.get("outputs") for cell in stored.cells)
    need(not worked_in, f"exercises/{solutions.name} holds a learner's work")


def test_each_chapter_that_teaches_a_method_has_solutions():
    chapters = {p.name for p in course.chapters() if p.name[:2] not in ("00", "14")}
    assert {path.name for path in course.solutions()} == chapters


def write_solutions(folder, *cells):
    path = folder / "solutions" / "sample.ipynb"
    path.parent.mkdir(exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3"}
    cells = [v4.new_markdown_cell("# Solutions 1"), *cells]
    nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def marked(text):
    return f"### BEGIN SOLUTION\n{text}\n### END SOLUTION"


def test_answers_become_blanks(tmp_path):
    path = write_solutions(
        tmp_path,
        v4.new_code_cell("secret = 42", metadata={"tags": ["key"]}),
        v4.new_code_cell(marked("step = 6\na, b = 7 * step, 0") + "\ncheck(1, [a, b])"),
        v4.new_code_cell(
            "def f():\n    ### BEGIN SOLUTION\n    return 42\n    ### END SOLUTION\n"
            + marked("f()")
        ),
        v4.new_markdown_cell("Why?\n<!-- ### BEGIN SOLUTION -->\n42\n<!-- ### END SOLUTION -->"),
    )
    title, _, *rest = (cell.source for cell in without_answers(path).cells)
    assert title == "# Exercises 1"
    assert rest == [
        "a = ...\nb = ...\ncheck(1, [a, b])",
        "def f():\n    raise NotImplementedError  # Replace this line with your code.\n"
        "# Your code here.",
        "Why?\n*Your answer here.*",
    ]


@pytest.mark.parametrize(
    "source",
    ["### BEGIN SOLUTION\nx = 1", "# begin solution\nx = 1\n# end solution", marked(marked("x"))],
)
def test_unpaired_markers_are_refused(tmp_path, source):
    with pytest.raises(ValueError, match="pair each line"):
        without_answers(write_solutions(tmp_path, v4.new_code_cell(source)))


def test_an_untouched_notebook_is_updated_and_an_edited_one_is_kept(tmp_path, capsys):
    path = write_solutions(tmp_path, v4.new_code_cell("x = 1"))
    assert main([str(path)]) == 0
    write_solutions(tmp_path, v4.new_code_cell("x = 2"))
    assert main([str(path)]) == 0
    target = exercises_path(path)
    notebook = nbformat.read(target, 4)
    assert notebook.cells[-1].source == "x = 2" and not is_edited(notebook)

    notebook.cells[-1].source = "x = 'my work'"
    nbformat.write(notebook, target)
    before = target.read_bytes()
    assert main([str(path)]) == 1
    assert target.read_bytes() == before and "has been edited" in capsys.readouterr().out
