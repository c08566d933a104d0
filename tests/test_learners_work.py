"""The test command leaves a learner's work alone, and still finds wrong numbers."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import run
from tools import course
from tools.refresh import refresh
from tools.test import is_learners, learners_notebooks

pytestmark = pytest.mark.xdist_group("learner")


@pytest.fixture
def project(tmp_path):
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(course.ROOT / name, tmp_path)
    shutil.copytree(course.ROOT / "tools", tmp_path / "tools", ignore=lambda *_: ["node_modules"])
    chapter = tmp_path / "notebooks" / "01_squares.ipynb"
    chapter.parent.mkdir()
    nbformat.write(new_notebook(cells=[new_code_cell("print(111 * 111)")]), chapter)
    assert refresh(chapter) == []
    return tmp_path


def run_tests(project, strict=""):
    command = [sys.executable, "-m", "tools.test"]
    environment = {**os.environ, "SLM_STRICT": strict}
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


def break_and_save_as_jupyter_does(path):
    notebook = course.read(path)
    notebook.cells[0].source = "1 / 0"
    notebook.metadata.language_info.version = "3.11.7"
    nbformat.write(notebook, path)
    return path.read_bytes()


def commit(project):
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Publish"]):
        subprocess.run([*git, *words], cwd=project, check=True, capture_output=True)


def test_in_a_clone_the_committed_notebook_is_tested_except_when_strict(project, need):
    need(shutil.which("git"), "git is not installed")
    commit(project)
    chapter = project / "notebooks" / "01_squares.ipynb"
    work = break_and_save_as_jupyter_does(chapter)
    shutil.copy(chapter, chapter.with_name("02_my_notes.ipynb"))
    result = run_tests(project)
    assert result.returncode == 0 and "1 passed" in result.stdout, result.stdout + result.stderr
    assert chapter.read_bytes() == work
    assert "2 failed" in run_tests(project, strict="1").stdout


def test_in_a_download_a_wrong_published_number_fails_even_under_a_learners_save(
    project, monkeypatch
):
    chapter = project / "notebooks" / "01_squares.ipynb"
    chapter.write_text(chapter.read_text().replace("12321", "12421"))
    assert learners_notebooks(project) == []
    monkeypatch.setattr(run, "ROOT", project)
    run.keep_published_notebooks()
    break_and_save_as_jupyter_does(chapter)
    run.keep_published_notebooks()
    result = run_tests(project)
    assert result.returncode == 1 and "12421" in result.stdout, result.stdout + result.stderr


def test_an_answered_exercise_is_the_learners(tmp_path):
    path = tmp_path / "exercises" / course.exercises()[0].name
    path.parent.mkdir()
    notebook = course.read(course.exercises()[0])
    nbformat.write(notebook, path)
    assert not is_learners(path)
    notebook.cells[-1].source = "answer = 42"
    nbformat.write(notebook, path)
    assert is_learners(path)
