"""A learner's own file becomes a DataFrame."""

import io
import re
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from .arff import is_arff, read_arff
from .layout import find_header, refuse_sums, refuse_totals, take_names
from .options import Fixes, Options
from .rows import MAX_BYTES, Rows, check_size, decode, read_text, rows_of
from .values import GAPS, MAX_DIGITS, convert
from .workbooks import read_workbook

LEADING_ZERO = re.compile(r'0(?<![^,"\s]0)\d[\d.]*(?![^,"\s])')


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    header: int | Literal["auto"] | None = "auto",
    text: Collection[str] = (),
    replace: Fixes | None = None,
    skip_lines: Collection[int] = (),
    keep_lines: Collection[int] = (),
    like: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, ARFF or UCI .data file as number columns and text columns.

    Titles above the header, empty rows and stray spaces are left out. An empty cell is a gap, and
    so are marks such as NA and ?. Where the file can be read in two ways, a ValueError gives the
    line, the column and the option that settles it. Lines count from 1, as in an editor.

    `sheet` names the sheet of a workbook, and `encoding` that of a text file that is not UTF-8.
    `separator` is the character between cells, and `decimal` says whether 1,234 is near 1 (",")
    or above 1000 (".").
    `header` is the line with the column names, or None if there is none.
    `text` lists columns to keep as they are written.
    `replace` corrects cells by column, as in {"smoker": {"Yes": "yes", "unknown": ""}}.
    `skip_lines` lists lines to leave out, and `keep_lines` lines that only look like totals.
    `like` is an earlier table. Its columns keep their kinds, and any others are text.

    >>> from importlib.resources import files
    >>> read_table(files("slm_helpers.data") / "penguins.csv").shape
    (344, 7)
    """
    path, text = Path(path).expanduser(), [text] if isinstance(text, str) else list(text)
    options = Options(decimal, text, replace or {}, skip_lines, keep_lines, like)
    if separator is not None and not re.fullmatch(r'[^"\r\n]', str(separator)):
        raise ValueError(f"separator must be one character, such as ';', not {separator!r}.")
    if not path.is_file():
        cause = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise FileNotFoundError(f"{path.absolute()} {cause}. Check the file's name and folder.")
    check_size(path.stat().st_size, MAX_BYTES, "bytes")
    raw, suffix = path.read_bytes(), path.suffix.lower()
    if raw.startswith(b"PK\x03\x04"):
        rows = read_workbook(raw, sheet, decimal or ".")
    elif is_arff(lines := decode(raw, encoding)):
        rows, header, declared_text = read_arff(lines)
        options.text = [*text, *declared_text]
    else:
        rows = read_text(lines, separator)
    if not rows.separator.isascii():  # pandas' parser takes a separator of one byte.
        rows = rows_of({line: rows.cells(line) for line in rows})
    for line in set(skip_lines):
        if rows.pop(line, None) is None:
            raise ValueError(f"skip_lines names line {line!r}, which is empty or past the end.")
    if not rows:
        raise ValueError(f"{path.name} is empty. Save the table in it, with a header line first.")
    header = find_header(rows, suffix) if header == "auto" else header
    names = take_names(rows, header, suffix, options)
    cells = _read_cells(rows, names, header, options)
    refuse_totals(cells, options)
    table = convert(cells, "." if rows.separator == "," else None, options)
    refuse_sums(table, options)
    # pandas and R save their row labels as a first column without a name.
    return table.set_index("").rename_axis(None) if "" in table else table.reset_index(drop=True)


def _read_cells(rows: Rows, names: list[str], header: int | None, options: Options) -> pd.DataFrame:
    """The cells by line and name. Columns are text, unless they are numbers beyond doubt."""
    body = "".join(rows.values())
    read = partial(pd.read_csv, sep=rows.separator, header=None, skipinitialspace=True)
    read = partial(read, keep_default_na=False, low_memory=False)
    labels = names if header else [f"column {j + 1}" for j in range(len(names))]
    unknown = [name for name in [*options.text, *options.replace] if name not in labels]
    if unknown and options.like is None:
        raise ValueError(f"There is no column {unknown[0]!r}. The columns are {labels}.")
    columns = {}
    # pandas reads plain numbers quickly, but cannot tell if 007 is a code or 1.234 a thousand.
    if rows.separator == "," and options.decimal != "," and not LEADING_ZERO.search(body):
        table = read(io.BytesIO(body.encode()), usecols=range(len(names)), na_values=GAPS)
        for j, column in table.select_dtypes("number").items():
            settled = options.is_text(labels[j]) or labels[j] in options.replace
            if not settled and column.abs().max() < 10**MAX_DIGITS:
                columns[j] = column.to_numpy()
    if others := [j for j in range(len(names)) if j not in columns]:
        for j, column in read(io.BytesIO(body.encode()), usecols=others, dtype=object).items():
            codes, values = pd.factorize(column.to_numpy())
            values = np.array([value.strip() for value in values], dtype=object)
            for old, new in options.replace.get(labels[j], {}).items():
                values[values == str(old)] = "" if pd.isna(new) else str(new)
            columns[j] = values[codes]
    cells: dict[str, pd.Series] = {}
    for j, name in enumerate(labels):
        column = pd.Series(columns[j], dtype=columns[j].dtype)
        if not names[j] and (column == "").all():
            continue
        if name in cells or (not name and (cells or not column.is_unique)):
            cause = f"repeats the name {name!r}" if name else "has no name"
            raise ValueError(f"Line {header}, column {j + 1} {cause}. Give it a name of its own.")
        cells[name] = column
    return pd.DataFrame(cells).set_axis(list(rows))
