"""C4.5 against Weka's J48 and ctree against party, from Debian's weka and r-cran-party."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import slm_helpers as slm

from .data import numbers
from .timing import Result, race

WEKA = Path("/usr/share/java/weka.jar")
PARTY = """suppressMessages(library(party))
d <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
seconds <- system.time(tree <- ctree(y ~ ., d))[["elapsed"]]
cat("model:", seconds, "Leaves :", length(unique(where(tree))))"""


def outside(rows: int, seed: int) -> Iterator[Result]:
    """Each program reports its own fit time, so starting it and reading the file do not count."""
    X, y = numbers(rows, 20, 2, seed)
    X = X.round(3)  # J48 takes values within 1e-5 of each other for equal, and we do not.
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "table.csv"))
        pd.DataFrame(X).add_prefix("x").assign(y=np.where(y, "b", "a")).to_csv(path, index=False)
        j48 = ["java", "-cp", str(WEKA), "weka.classifiers.trees.J48", "-S", "-no-cv", "-t", path]
        for name, model, command, installed in [
            ("C4.5 against J48", slm.C45Classifier(), j48, WEKA.exists()),
            (
                "ctree against party",
                slm.CTreeClassifier(),
                ["Rscript", "-e", PARTY, path],
                _party(),
            ),
        ]:
            if not installed:
                print(f"Skipped {name}: it is not installed.", file=sys.stderr)
                continue
            ours = race(f"{name}, fit, {rows:,} x 20", partial(model.fit, X, y))
            report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            seconds = float(re.findall(r"model: ([\d.]+)", report)[0])
            leaves = int(re.findall(r"Leaves\s*:\s*(\d+)", report)[0])
            work = f"{ours.work} ({model.get_n_leaves():,} and {leaves:,} leaves)"
            agrees = abs(model.get_n_leaves() - leaves) <= 0.01 * leaves  # Ties differ.
            yield replace(ours, work=work, peer=seconds, agrees=agrees)


def _party() -> bool:
    command = ["Rscript", "-e", "library(party)"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )
