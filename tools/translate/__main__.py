"""Update the Chinese edition, and list what needs translating: python -m tools.translate [FILE ...]

FILE is an English page, chapter or solutions notebook; the default is all of them. Each passage
that has no translation is added to its catalogue, and is shown in English for now.
"""

import argparse
import sys
import textwrap
from pathlib import Path

from tools import course, exercises, refresh
from tools.translate import edition, faithful, places
from tools.translate.catalogue import Catalogue


def report(catalogue: Catalogue) -> bool:
    """Print what this catalogue lacks or has wrong. Return whether anything is wrong."""
    name = catalogue.path.relative_to(course.ROOT).as_posix()
    is_wrong = False
    for entry in catalogue.used.values():
        passage = textwrap.shorten(entry.msgid, 70)
        if not entry.translated():
            print(f"{name}: needs translating: {passage}")
            continue
        for fault in faithful.faults(entry):
            print(f"{name}: the translation {fault}: {passage}")
            is_wrong = True
    return is_wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    chosen = [path.resolve() for path in parser.parse_args().files]
    sources = places.sources(course.ROOT)
    for path in chosen:
        if path not in sources:
            parser.error(f"{path} is not an English chapter, solutions notebook or translated page")

    catalogues = [] if chosen else [edition.helpers_catalogue(course.ROOT)]
    to_run, solutions = [], []
    for english in chosen or sources:
        catalogue, needs_run = edition.write_twin(course.ROOT, english)
        catalogues.append(catalogue)
        twin = places.twin(course.ROOT, english)
        if needs_run:
            to_run.append(twin)
        if twin.parent.name == "solutions":
            solutions.append(str(twin))
    failed = refresh.refresh_all(to_run)
    if solutions:
        failed |= bool(exercises.main(solutions))
    for catalogue in catalogues:
        catalogue.save()
        failed |= report(catalogue)
    missing = sum(len(catalogue.untranslated()) for catalogue in catalogues)
    print(f"{missing} passage(s) need translating.")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
