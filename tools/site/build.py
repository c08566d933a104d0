"""Run the notebooks, then write each edition's pages, decks and search index."""

import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from nbformat import NotebookNode

from slm_helpers.language import set_language
from tools import course
from tools.decks.deck import write_deck
from tools.exercises import without_answers
from tools.site.download import write_archive
from tools.site.frame import write_pages
from tools.site.pages import pages_of
from tools.site.search import write_index
from tools.web import assets, runs
from tools.web.layout import Edition

MARKER = ".built-by-tools-site"
MOST_KERNELS = 4


def build(root: Path, out: Path, languages: tuple[str, ...], frames: int) -> list[str]:
    """Build the course at `root` into the folder `out`. Return what was found missing."""
    if out.exists() and not (out / MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise ValueError(f"{out} holds other files than an earlier build. Choose an empty folder.")
    assets.install()
    editions = [Edition(root, out, language, languages) for language in languages]
    notebooks = _run_notebooks(editions, frames)

    # Only now, so that a notebook which fails leaves the earlier build standing.
    if out.exists():
        shutil.rmtree(out)
    out.mkdir(parents=True)
    (out / MARKER).touch()
    assets.copy_to(out / "_static")
    for edition in editions:
        set_language(edition.language)
        _write_edition(edition, notebooks)
    write_archive(root, out, notebooks, {path for edition in editions for path in edition.linked})
    return sorted({fault for edition in editions for fault in edition.missing})


def _run_notebooks(editions: list[Edition], frames: int) -> dict[Path, NotebookNode]:
    root = editions[0].root
    originals = course.chapters(root) + course.solutions(root)
    paths = list(dict.fromkeys(e.source(original) for original in originals for e in editions))
    run = partial(runs.fresh, frames=frames, root=root)
    with ProcessPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS)) as pool:
        return dict(zip(paths, pool.map(run, paths), strict=True))


def _write_edition(edition: Edition, notebooks: dict[Path, NotebookNode]) -> None:
    # Exercises are made afresh, because the files in their folder may hold a learner's answers.
    for solutions in map(edition.source, course.solutions(edition.root)):
        exercises = solutions.parents[1] / "exercises" / solutions.name
        notebooks.setdefault(exercises, without_answers(solutions))
    for chapter in map(edition.source, course.chapters(edition.root)):
        write_deck(notebooks[chapter], chapter, edition)
    pages = pages_of(edition, notebooks)
    write_pages(pages)
    write_index(pages, edition)
