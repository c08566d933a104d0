"""Test the course as it was published: python -m tools.test [pytest's arguments]

Notebooks that a learner has saved or answered are theirs. If there are any, the tests run in a copy
of the project that holds the published notebooks in their place. With SLM_STRICT=1, as under
.ci/run, every file is tested as it stands.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import course
from tools.exercises import is_edited

NOT_COPIED = shutil.ignore_patterns(".git", ".venv", "build", ".*_cache", "__pycache__")
SNAPSHOT = ".published"  # run.py keeps the notebooks here, in a download that has no git history


def is_learners(path: Path) -> bool:
    """Was this notebook last written by a learner, and not by the course's tools?"""
    try:
        notebook = course.read(path)
    except ValueError:  # cut off in the middle of a save
        return True
    if path.parent.name == "exercises" and is_edited(notebook):
        return True
    return course.saved_by_jupyter(notebook)


def published(root: Path, name: Path) -> bytes | None:
    """The notebook as it was last committed or downloaded, or None if a learner made it."""
    if (root / ".git").exists() and shutil.which("git"):
        command = ["git", "show", f"HEAD:{name.as_posix()}"]
        return subprocess.run(command, cwd=root, capture_output=True).stdout or None
    kept = root / SNAPSHOT / name
    return kept.read_bytes() if kept.exists() else None


def learners_notebooks(root: Path) -> list[Path]:
    notebooks = filter(course.is_course_notebook, sorted(root.glob("notebooks/**/*.ipynb")))
    return [path.relative_to(root) for path in notebooks if is_learners(path)]


def run_pytest(root: Path, arguments: list[str]) -> int:
    return subprocess.call([sys.executable, "-m", "pytest", *arguments], cwd=root)


def main(root: Path, arguments: list[str]) -> int:
    own = [] if course.is_strict() else learners_notebooks(root)
    if not own:
        return run_pytest(root, arguments)
    print(
        "These notebooks hold your work. They stay as they are, and the published ones are tested:"
    )
    print(*(f"  {name}" for name in own), sep="\n", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(
            shutil.copytree(root, Path(scratch, "course"), symlinks=True, ignore=NOT_COPIED)
        )
        for name in own:
            (copy / name).unlink()
            if original := published(root, name):
                (copy / name).write_bytes(original)
        return run_pytest(copy, arguments)


if __name__ == "__main__":
    sys.exit(main(course.ROOT, sys.argv[1:]))
