"""Time the helpers against their peers, as a Markdown table. Fails only if answers differ."""

import argparse
import os
import platform

import numpy as np
import sklearn

from .chapters import chapters
from .files import files
from .models import bayes, curves, gaps, knn, small, trees
from .outside import outside
from .timing import HEADER

ALL = [trees, gaps, outside, knn, curves, bayes, small, files, chapters]
GROUPS = {group.__name__: group for group in ALL}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--rows", type=int, default=100_000, help="rows of the large tables")
    parser.add_argument("--seed", type=int, default=0, help="seed of the made-up tables")
    options, agrees = parser.parse_args(), True
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no group is called {min(unknown)}; choose from {', '.join(GROUPS)}")
    if options.rows < 2000:
        parser.error("--rows must be 2000 or more")
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, scikit-learn {sklearn.__version__}"
    )
    print(f"\n{HEADER}")
    for name in options.groups or GROUPS:
        for result in GROUPS[name](options.rows, options.seed):
            print(result, flush=True)
            agrees &= result.agrees
    return 0 if agrees else 1


if __name__ == "__main__":
    raise SystemExit(main())
