"""What Weka, party, rpart and e1071 compute on the bundled tables; see reference/README.md."""

import json
from pathlib import Path

from slm_helpers.datasets import load

REFERENCE = Path(__file__).parent / "reference"


def cases(program, pattern="*.json"):
    names = sorted(path.stem for path in (REFERENCE / program).glob(pattern))
    assert names, f"no reference files for {program}"
    return names


def read_case(program, name):
    table = load(name.removesuffix("_complete"))
    if name.endswith("_complete"):
        table = table.dropna().reset_index(drop=True)
    expected = json.loads((REFERENCE / program / f"{name}.json").read_text(encoding="utf-8"))
    return table.iloc[:, :-1], table.iloc[:, -1], expected
