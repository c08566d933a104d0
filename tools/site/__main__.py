"""Build the site and the decks: python -m tools.site [--out DIR] [--frames N] [--language en]

It runs the chapters and solutions without writing to them, and keeps the results in build/cache.
"""

import argparse
import sys
from pathlib import Path

from tools import course
from tools.site.build import build
from tools.web.layout import languages
from tools.web.runs import RunError

FRAMES = 60


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=course.ROOT, help="the course to build")
    parser.add_argument("--out", type=Path, default=course.ROOT / "build" / "site", metavar="DIR")
    parser.add_argument(
        "--frames",
        type=int,
        default=FRAMES,
        metavar="N",
        help=f"pictures to a slider (default: {FRAMES}); its ends and its start are always drawn",
    )
    parser.add_argument("--language", choices=["en"], help="build the English edition alone")
    arguments = parser.parse_args()
    root, out = arguments.root.resolve(), arguments.out.resolve()
    if not (root / "README.md").is_file():
        parser.error(f"{root} holds no course: it has no README.md")

    editions = [arguments.language] if arguments.language else languages(root)
    try:
        missing = build(root, out, tuple(editions), arguments.frames)
    except (RunError, ValueError) as error:
        sys.exit(str(error))
    print(f"The site is in {out}. Open its index.html.")
    for fault in missing:
        print(fault, file=sys.stderr)
    return int(bool(missing))


if __name__ == "__main__":
    sys.exit(main())
