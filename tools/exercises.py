"""Make notebooks/exercises/ from notebooks/solutions/: python -m tools.exercises [SOLUTIONS...]

Text between the solution markers becomes a blank, and cells tagged `key` are left out. The checks
read those cells from the solutions notebook as they run, so an exercise notebook holds no answer.
"""

import argparse
import ast
import hashlib
import json
import re
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

from slm_helpers.language import _, set_language
from tools import course
from tools.translate.places import twin

# In Markdown a marker sits in an HTML comment, or it would be shown as a heading.
SOLUTION = re.compile(
    r"^(?P<indent> *)(<!-- )?### BEGIN SOLUTION( -->)?\n(?P<body>.*?)"
    r"^ *(<!-- )?### END SOLUTION( -->)?$",
    re.DOTALL | re.MULTILINE,
)
MARKER = re.compile(r"#\s*(BEGIN|END)\s+SOLUTION", re.IGNORECASE)


def instructions(name: str) -> str:
    return _(
        "Run the cells in order. Replace each `...` and each `raise NotImplementedError` with your "
        "answer, then run its `check` for feedback. When you are stuck on, say, exercise 2, run "
        "`check.hint(2)` in a new cell: each run unfolds one more hint. Proofs and experiments "
        "have hints too. `check.answer(2)` gives the answer away. Afterwards, compare your work "
        "with the [solutions](../solutions/{name})."
    ).format(name=name)


def without_answers(solutions: Path) -> NotebookNode:
    """Return the exercise notebook that belongs to the notebook at `solutions`."""
    notebook = course.read(solutions)
    kept = [cell for cell in notebook.cells if "key" not in cell.metadata.get("tags", [])]
    checked = _checked_names([cell.source for cell in kept if cell.cell_type == "code"])
    cells = []
    for cell in kept:
        if cell.cell_type == "code":
            source = SOLUTION.sub(lambda block: _blank_code(block, checked), cell.source)
            source = source.replace(
                "Checks()", f'Checks.from_solutions("../solutions/{solutions.name}")'
            )
            cells.append(v4.new_code_cell(source, id=cell.id))
        else:
            source = SOLUTION.sub(_("*Your answer here.*"), cell.source)
            cells.append(v4.new_markdown_cell(source, id=cell.id))
        if len(MARKER.findall(cell.source)) != 2 * len(SOLUTION.findall(cell.source)):
            raise ValueError(
                f"{solutions.name}: pair each line '### BEGIN SOLUTION' with a line "
                f"'### END SOLUTION' in this cell:\n{cell.source}"
            )
    title = f"# Solutions|{_('# Solutions')}"  # which may not be translated yet
    cells[0].source = re.sub(title, _("# Exercises"), cells[0].source, count=1)
    cells.insert(1, v4.new_markdown_cell(instructions(solutions.name), id="how-to"))
    exercises = v4.new_notebook(cells=cells, metadata={"kernelspec": notebook.metadata.kernelspec})
    exercises.metadata.language_info = {"name": "python"}
    exercises.metadata.fingerprint = fingerprint(exercises)
    return exercises


def in_own_language(solutions: Path) -> NotebookNode:
    """`without_answers`, with instructions in the language of the notebook's edition."""
    set_language("zh" if solutions.is_relative_to(course.CHINESE) else "en")
    try:
        return without_answers(solutions)
    finally:
        set_language("en")


def _checked_names(sources: list[str]) -> set[str]:
    """Find the variables that are handed to `check`."""
    return {
        node.id
        for call in ast.walk(ast.parse("\n".join(sources)))
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "check"
        for node in ast.walk(call)
        if isinstance(node, ast.Name)
    }


def _blank_code(block: re.Match[str], checked: set[str]) -> str:
    """Return what stands in for a solution, such that the untouched notebook still runs."""
    if block["indent"]:
        comment = _("# Replace this line with your code.")
        return f"{block['indent']}raise NotImplementedError  {comment}"
    assigned = [
        node.id
        for statement in ast.parse(block["body"]).body
        if isinstance(statement, ast.Assign)
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in checked
    ]
    blanks = [f"{name} = ..." for name in dict.fromkeys(assigned)]
    return "\n".join(blanks) or _("# Your code here.")


def fingerprint(notebook: NotebookNode) -> str:
    """Digest what a learner can type. Outputs and empty cells do not count."""
    typed = [[cell.cell_type, cell.source] for cell in notebook.cells if cell.source]
    return hashlib.sha256(json.dumps(typed).encode()).hexdigest()[:16]


def is_edited(notebook: NotebookNode) -> bool:
    """Has anyone changed this exercise notebook since it was generated?"""
    return notebook.metadata.get("fingerprint") != fingerprint(notebook)


def exercises_path(solutions: Path) -> Path:
    """Return where the exercise notebook for `solutions` is kept."""
    return solutions.resolve().parents[1] / "exercises" / solutions.name


def main(arguments: list[str] | None = None) -> int:
    """Write each exercise notebook that is safe to write. Return 1 if one was not, else 0."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", nargs="*", type=Path, help="default: all solutions notebooks")
    status = 0
    chosen = [path.resolve() for path in parser.parse_args(arguments).solutions]
    chosen = chosen or course.solutions()
    twins = filter(Path.exists, (twin(course.ROOT, path) for path in chosen))
    for path in dict.fromkeys([*chosen, *twins]):
        if not path.is_file() or path.parent.name != "solutions":
            parser.error(f"{path} is not a notebook in the folder `solutions`.")
        target = exercises_path(path)
        name = course.short_name(target)
        if target.exists() and is_edited(course.read(target)):
            print(f"Kept {name}: it has been edited. Rename it to get a fresh copy.")
            status = 1
            continue
        text = nbformat.writes(in_own_language(path)) + "\n"
        target.parent.mkdir(exist_ok=True)
        target.write_text(text, encoding="utf-8", newline="\n")
        print(f"Wrote {name}")
    return status


if __name__ == "__main__":
    sys.exit(main())
