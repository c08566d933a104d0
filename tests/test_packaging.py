"""The package as others install it: from a wheel or a git URL, away from the checkout."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from tools.course import ROOT

USE_THE_PACKAGE = """
import io, sys, warnings
import slm_helpers, slm_helpers.data

for module in (slm_helpers, slm_helpers.data):
    assert module.__file__.startswith(sys.argv[1]), module.__file__
warnings.filterwarnings("error", message=".*[Gg]lyph.*")
assert slm_helpers.load("iris").shape == (150, 5)
model = slm_helpers.ID3Classifier().fit([["青年"], ["老年"]], ["否", "是"])
slm_helpers.plot_tree(model).figure.savefig(io.BytesIO())
"""


def call(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix() for path in files if path.suffix != ".pyc"}


@pytest.fixture
def source(tmp_path, need):
    """A copy of the project, since a build leaves files behind."""
    need(importlib.util.find_spec("setuptools"), "building needs requirements-dev.txt")
    copy = tmp_path / "source"
    for folder in ("slm_helpers", "data"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns(".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_has_every_module_table_and_font(route, source, tmp_path, need):
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    if route == "wheel":
        call(*pip, "wheel", *offline, "--wheel-dir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        git = [need(shutil.which("git"), "git is not installed"), "-C", source]
        settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        call(*git, "init")
        call(*git, "add", ".")
        call(*git, *settings, "commit", "-m", "Copy")
        package = "git+" + source.as_uri()
    target = tmp_path / "installed"
    call(*pip, "install", *offline, "--target", target, package)

    data = {f"data/{name}" for name in files_in(source / "data")}
    assert files_in(target / "slm_helpers") == files_in(source / "slm_helpers") | data
    (licences,) = target.glob("slm_helpers-*.dist-info/licenses")
    texts = {f"data/licences/{name}" for name in files_in(source / "data" / "licences")}
    assert files_in(licences) == texts | {"LICENSE", "data/README.md", "data/fonts/OFL.txt"}
    environment = {**os.environ, "PYTHONPATH": str(target), "MPLBACKEND": "agg"}
    call(sys.executable, "-c", USE_THE_PACKAGE, target, cwd=tmp_path, env=environment)


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14", "3.15"])
def test_every_dependency_is_pinned_once_within_its_range(python):
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if "==" in line]
    pins = [
        pin for pin in pins if not pin.marker or pin.marker.evaluate({"python_version": python})
    ]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for dependency in map(Requirement, project["dependencies"]):
        (pin,) = [pin for pin in pins if pin.name == dependency.name]
        assert str(pin.specifier).removeprefix("==") in dependency.specifier
    assert "-e ." in lines
