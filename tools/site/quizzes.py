"""Quizzes that can be clicked, made from the `check.add_quiz` calls of a solutions notebook."""

import ast
from dataclasses import dataclass
from html import escape

from nbformat import NotebookNode

from slm_helpers.language import _
from tools.web.prose import parse


@dataclass
class Quiz:
    right: str
    reasons: dict[str, str]  # by letter


def quizzes_of(solutions: NotebookNode) -> dict[str, Quiz]:
    """Each quiz, by the id of the cell that asks it: the last prose before its `add_quiz`."""
    quizzes, question = {}, ""
    for cell in solutions.cells:
        if cell.cell_type == "markdown":
            question = cell.id
        elif cell.cell_type == "code" and "add_quiz(" in cell.source:
            for call in ast.walk(ast.parse(cell.source)):
                if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(".add_quiz"):
                    quizzes[question] = _quiz(call)
    return quizzes


def _quiz(call: ast.Call) -> Quiz:
    given = dict(zip(["name", "right"], call.args, strict=False))
    given |= {str(keyword.arg): keyword.value for keyword in call.keywords}
    del given["name"]
    if not all(isinstance(value, ast.Constant) for value in given.values()):
        raise ValueError(f"Write the letter and the reasons as plain strings: {ast.unparse(call)}")
    texts = {name: ast.literal_eval(value) for name, value in given.items()}
    return Quiz(texts.pop("right"), dict(sorted(texts.items())))


def clickable(question: str, quiz: Quiz) -> str:
    """The question's HTML, in which each option of the last list unfolds its verdict and reason."""
    soup = parse(question)
    lists = soup.find_all(["ul", "ol"], recursive=False)
    options = lists[-1].find_all("li", recursive=False) if lists else []
    if len(options) != len(quiz.reasons):
        asked = " ".join(soup.get_text().split())
        raise ValueError(f"This quiz needs a list of {len(quiz.reasons)} options: {asked}")
    lists[-1]["class"] = "quiz"
    for option, (letter, reason) in zip(options, quiz.reasons.items(), strict=True):
        is_right = letter == quiz.right
        verdict = _("Right.") if is_right else _("Not this one.")
        unfolding = parse(
            f'<details class="{"right" if is_right else "wrong"}">'
            f"<summary>{option.decode_contents()}</summary>"
            f'<p class="reason mathjax_ignore"><strong>{escape(verdict)}</strong> {escape(reason)}'
            "</p></details>"
        )
        option.clear()
        option.append(unfolding)
    return str(soup)
