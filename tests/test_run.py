"""run.py, on a tiny project whose one package is installed from a folder, with no network."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import run
from tools.course import ROOT

pytestmark = pytest.mark.xdist_group("run")


def start(folder, *arguments):
    command = [sys.executable, str(folder / "run.py"), *arguments]
    return subprocess.run(command, cwd=folder.parent, capture_output=True, text=True)


def make_wheel(folder):
    """A stand-in for JupyterLab that prints how it was started, and exits with 7."""
    files = {
        "jupyterlab.py": "import sys\nprint('started', sys.prefix, *sys.argv[1:])\nsys.exit(7)",
        "fake-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: fake\nVersion: 1\n",
        "fake-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "fake-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / "fake-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my course"
    folder.mkdir()
    shutil.copy(ROOT / "run.py", folder)
    (folder / "pyproject.toml").write_text("")
    (folder / "requirements.txt").write_text("--no-index\n--find-links .\nfake==1\n")
    return folder


def test_an_install_resumes_and_is_repeated_only_when_needed(project):
    failed = start(project, "lab")
    assert failed.returncode == 1 and "Run the same command" in failed.stderr

    make_wheel(project)
    first = start(project, "lab", "--port=9999")
    assert "Installing" in first.stdout and first.returncode == 7
    started = first.stdout.splitlines()[-1]
    assert started.startswith(f"started {(project / '.venv').resolve()}")
    assert "00_start_here.ipynb" in started and started.endswith("--port=9999")

    chinese = start(project, "lab", "zh", "--port=9999").stdout.split()
    assert [word for word in chinese if "00_start_here" in word] == [run.FIRST_CHINESE_PAGE]
    assert "zh" not in chinese

    second = start(project, "lab")
    assert second.stdout.startswith("started") and second.returncode == 7

    # What is left when pip is cut off in the middle of a package.
    (module,) = project.glob(".venv/[lL]ib/**/site-packages/jupyterlab.py")
    module.unlink()
    (module.parent / "fake-1.dist-info" / "INSTALLER").unlink()
    (project / ".venv" / "requirements.txt.installed").unlink()
    assert start(project, "lab").returncode == 7

    (project / "pyproject.toml").write_text("# changed")
    assert "Installing" in start(project, "lab").stdout

    if os.name == "posix":  # Windows may still hold the folder open
        moved = project.rename(project.with_name("moved"))
        again = start(moved, "lab")
        assert "Installing" in again.stdout and again.returncode == 7


@pytest.mark.parametrize(
    ("files", "another_python", "rebuilt"),
    [
        (["install.unfinished"], True, True),
        (["install.unfinished", "requirements.txt.installed"], True, True),
        ([], True, True),
        (["requirements.txt.installed"], True, False),
        (["install.unfinished"], False, False),
    ],
)
def test_only_another_pythons_failed_install_is_rebuilt(
    monkeypatch, tmp_path, files, another_python, rebuilt
):
    monkeypatch.setattr(run, "PYTHON", Path(sys.executable))
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "UNFINISHED", tmp_path / "install.unfinished")
    if another_python:
        monkeypatch.setattr(sys, "version", "3.99.0")
    for name in files:
        (tmp_path / name).touch()
    assert run.needs_new_venv() == rebuilt


@pytest.mark.parametrize(("arguments", "status"), [([], 2), (["labs"], 2), (["--help"], 0)])
def test_without_a_command_it_explains_itself_and_installs_nothing(project, arguments, status):
    result = start(project, *arguments)
    assert result.returncode == status and "python run.py lab" in result.stdout
    assert not (project / ".venv").exists()


def test_jupyter_keeps_its_token_and_loopback_defaults():
    options = {option.partition("=")[0] for option in run.LAB[1:]}
    assert options <= {"--LabApp.default_url", "--allow-root"}
