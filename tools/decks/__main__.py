"""Build and check a chapter's deck: python -m tools.decks NOTEBOOK [--shots DIR] [--frames N]

The deck is made from the stored outputs, unless --frames has the notebook run as for the site.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from slm_helpers.language import set_language
from tools import browser, course
from tools.decks.deck import write_deck
from tools.decks.shots import contact_sheets
from tools.web import assets, runs
from tools.web.layout import TAGS, Edition, Place


def _build(path: Path, frames: int | None, out: Path) -> Place:
    language = path.parent.name if path.parent.name in TAGS else "en"
    set_language(language)
    try:
        notebook = runs.fresh(path, frames, course.ROOT) if frames else course.read(path)
    except runs.RunError as error:
        sys.exit(str(error))
    return write_deck(notebook, path, Edition(course.ROOT, out, language, (language,)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--shots", type=Path, metavar="DIR", help="write contact sheets here")
    parser.add_argument("--frames", type=int, metavar="N", help="run it, with N frames to a slider")
    arguments = parser.parse_args()
    for path in arguments.notebooks:
        if path.suffix != ".ipynb" or not path.is_file():
            parser.error(f"there is no notebook {path}")
    executable = browser.find_browser() or sys.exit(browser.NO_BROWSER)

    failed = False
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.serve(Path(folder)) as address,
        browser.open_browser(executable) as chromium,
    ):
        assets.copy_to(Path(folder, "_static"))
        for path in arguments.notebooks:
            place = _build(path.resolve(), arguments.frames, Path(folder))
            page = browser.new_page(chromium)
            faults = browser.page_faults(page, f"{address}/{place.path()}")
            count = page.evaluate("Reveal.getTotalSlides()")
            print(f"{path.name}: {count} slides, {len(faults)} faults", *faults, sep="\n  ")
            if arguments.shots:
                print(*contact_sheets(page, arguments.shots / path.stem), sep="\n")
            page.close()
            failed = failed or bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
