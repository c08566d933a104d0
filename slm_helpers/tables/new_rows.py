"""New rows come in from a file, and their predictions go out to one."""

from pathlib import Path
from typing import Any

import pandas as pd

from .reading import read_table
from .screening import require_columns

OF_ONE_FILE = ("sheet", "header", "skip_lines", "keep_lines")


def read_new_rows(
    path: str | Path, like: pd.DataFrame, read_options: dict[str, Any], **new_options: Any
) -> pd.DataFrame:
    """Read a file that has the columns of `like`, which was read with `read_options`.

    Those options hold again, except for a sheet and line numbers. `new_options` come on top.
    Rows without labels are numbered from 1.

    >>> from importlib.resources import files
    >>> like = pd.DataFrame({"X1": ["1", "2", "3"]})
    >>> read_new_rows(files("slm_helpers.data") / "table_4_1.csv", like, {})["X1"][1]
    '1'
    """
    options = {k: v for k, v in read_options.items() if k not in OF_ONE_FILE or v is None}
    try:
        rows = read_table(path, like=like, **options | new_options)
        require_columns(like.columns, rows)
    except ValueError as error:
        raise ValueError(f"In {path}: {error} Options for this file go in new_options.") from None
    return rows.set_axis(rows.index + 1) if rows.index.equals(pd.RangeIndex(len(rows))) else rows


def save_table(table: pd.DataFrame, path: str | Path) -> None:
    """Save `table` and its row labels as an xlsx workbook, in which text stays text.

    From a CSV file, a spreadsheet would run =A1 as a formula, and turn 007 into 7.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     save_table(pd.DataFrame({"code": ["007", "=A1"]}), f"{folder}/codes.xlsx")
    ...     read_table(f"{folder}/codes.xlsx", text=["code"])["code"].tolist()
    ['007', '=A1']
    """
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    path = Path(path).expanduser()
    if path.suffix.lower() != ".xlsx":
        raise ValueError(f"save_table writes workbooks. Name the file {path.stem + '.xlsx'!r}.")
    if path.exists():
        raise FileExistsError(f"{path} exists already. Choose another name, or delete that file.")
    book = Workbook()
    for i, row in enumerate([[table.index.name, *table], *table.itertuples()], start=1):
        for j, value in enumerate(row, start=1):
            if isinstance(value, str):
                book.active.cell(i, j, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
            elif pd.notna(value):
                book.active.cell(i, j, value)
    book.save(path)
