"""The small tables that ship with the course."""

from importlib.resources import files

import pandas as pd

NAMES = sorted(
    file.name.removesuffix(".csv")
    for file in files("slm_helpers.data").iterdir()
    if file.name.endswith(".csv")
)


def load(name: str) -> pd.DataFrame:
    """Return a bundled table as a fresh DataFrame, with the target in the last column.

    `name` is one of these (rows x features):

    - "iris" (150 x 4), "wine" (178 x 13), "breast_cancer" (569 x 30): numbers.
    - "diabetes" (442 x 10): numbers, with a numeric target.
    - "penguins" (344 x 6): numbers and text, with gaps.
    - "titanic" (2201 x 3), "house_votes" (435 x 16, with gaps): text.
    - "flights" (8000 x 7): numbers, with a rare class: 8% of the flights are late.
    - "weather", "weather_numeric" (14 x 4): Quinlan's examples.
    - "loans" (15 x 4): the book's table 5.1. "loans_zh" is the same in Chinese.
    - "table_4_1" (15 x 2), "table_5_2" (10 x 1): the book's tables of those numbers.

    >>> load("iris").shape
    (150, 5)
    """
    if name not in NAMES:
        raise ValueError(
            f"There is no bundled data set called {name!r}. Choose one of: {', '.join(NAMES)}. "
            "For a file of your own, use read_table(path)."
        )
    with (files("slm_helpers.data") / f"{name}.csv").open(encoding="utf-8") as file:
        table = pd.read_csv(file)
    if name == "table_4_1":
        # Its 1, 2 and 3 are the names of categories, not amounts.
        table["X1"] = table["X1"].astype("category")
    return table
