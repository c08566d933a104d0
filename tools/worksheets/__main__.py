"""Write a printable worksheet for each student, with tables of their own, and a key for each."""

import argparse
import sys
from pathlib import Path

from slm_helpers.language import LANGUAGES, set_language
from tools.worksheets import folder
from tools.worksheets.dealing import MAX_STUDENTS, deal
from tools.worksheets.kinds import KINDS


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.worksheets", description=__doc__)
    add = parser.add_argument
    add("--students", required=True, type=int, metavar="N", help=f"from 1 to {MAX_STUDENTS}")
    add("--seed", required=True, metavar="S", help="a number or a phrase that students can't guess")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write in")
    add(
        "--kinds",
        nargs="+",
        action="extend",
        choices=KINDS,
        metavar="KIND",
        help=f"the problems, in order, from: {' '.join(KINDS)} (default: all)",
    )
    add("--language", choices=LANGUAGES, default="en", help="English (the default) or Chinese")
    options = parser.parse_args(arguments)
    options.kinds = options.kinds or list(KINDS)
    if not 1 <= options.students <= MAX_STUDENTS:
        parser.error(f"--students must be from 1 to {MAX_STUDENTS}, not {options.students}")
    if not options.seed.strip():
        parser.error("--seed is empty: give a number or a phrase")
    if len(set(options.kinds)) < len(options.kinds):
        parser.error("--kinds names a kind twice: a sheet has one problem of each kind")
    if options.out.is_file():
        parser.error(f"--out must be a folder, and {options.out} is a file")
    return options


def main(arguments: list[str] | None = None) -> None:
    options = parse(arguments)
    set_language(options.language)
    sheets = deal(options.students, options.seed, options.kinds)
    try:
        folder.write(options.out, folder.files_of(sheets, options.language))
    except OSError as error:
        sys.exit(str(error))
    print(f"To print every sheet, open {options.out / folder.ALL_SHEETS} in a browser.")
    print(f"The keys are in {options.out / 'keys'}. The seed is stored nowhere, so note it down.")
    if len(options.kinds) % 2:
        print("Each sheet has an odd number of pages, so print on one side of the paper.")


if __name__ == "__main__":
    main()
