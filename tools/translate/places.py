"""Where each English file's Chinese twin and catalogue are, and how a twin links to others."""

import os
from pathlib import Path

from tools import course

PAGES = ("README.md", "docs/book-map.md", "docs/reading-files.md")


def sources(root: Path) -> list[Path]:
    """The English files that have a catalogue. Exercises are made from their solutions."""
    pages = [root / name for name in PAGES if (root / name).exists()]
    return [*pages, *course.chapters(root), *course.solutions(root)]


def catalogue_of(root: Path, english: Path) -> Path:
    return root / "translations" / "zh" / english.relative_to(root).with_suffix(".po")


def twin(root: Path, english: Path) -> Path:
    """The Chinese counterpart of a file, or the file itself if it has none."""
    if not english.is_relative_to(root) or english.is_relative_to(root / "notebooks" / "zh"):
        return english
    name = english.relative_to(root)
    is_notebook = name.parts[:1] == ("notebooks",) and course.is_course_notebook(name)
    has_twin = is_notebook or name.as_posix() in (*PAGES, course.PICTURE)
    return course.translation(root, english, "zh") if has_twin else english


def relink(root: Path, english: Path, link: str) -> str:
    """What a relative link in the file `english` becomes in its twin."""
    path, mark, heading = link.partition("#")
    target = Path(os.path.normpath(english.parent / path)) if path else english
    here = twin(root, english)
    if target == here:  # the link to the other language
        target = english
    elif twin(root, target) != target:  # whose headings are in other words
        target, mark, heading = twin(root, target), "", ""
    return Path(os.path.relpath(target, here.parent)).as_posix() + mark + heading
