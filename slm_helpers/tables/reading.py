"""A learner's own file becomes a DataFrame: which row names the columns, and which are data."""

import csv
import io
import re
from collections.abc import Collection
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Literal

import numpy as np
import pandas as pd

from .arff import ARFF_START, read_arff
from .rows import MAX_BYTES, SAMPLE_ROWS, Rows, check_size, decode, join, read_text, split
from .values import GAPS, MAX_DIGITS, MAX_LISTED, Fixes, Options, convert, is_number
from .workbooks import read_workbook

LEADING_ZERO = re.compile(r'0(?<![^,"\s]0)\d[\d.]*(?![^,"\s])')
TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|[合总小]\s*计)\s*[:：]?$", re.I)
AVERAGE = re.compile(r"(average|mean|平均值?)[:：]?$", re.I)
ORANGE_TYPES = {"c", "d", "s", "t", "continuous", "discrete", "string", "time"}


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
        rows, separator = read_workbook(raw, sheet, decimal or "."), ","
    elif ARFF_START.match(content := decode(raw, encoding)):
        rows, declared_text = read_arff(content)
        header, separator, options.text = min(rows), ",", [*text, *declared_text]
    else:
        rows, separator = read_text(content, separator)
    if not separator.isascii():  # pandas' parser takes a separator of one byte.
        rows, separator = {line: join(split(row, separator)) for line, row in rows.items()}, ","
    for line in set(skip_lines):
        if rows.pop(line, None) is None:
            raise ValueError(f"skip_lines names line {line!r}, which is empty or past the end.")
    has_text = re.compile(rf'[^\s"{re.escape(separator)}]').search
    rows = {line: row for line, row in rows.items() if has_text(row)}
    if not rows:
        raise ValueError(f"{path.name} is empty. Save the table in it, with a header line first.")
    top = {line: split(rows[line], separator) for line in islice(rows, SAMPLE_ROWS)}
    header = _find_header(top, suffix) if header == "auto" else header
    if suffix == ".tab" and header == 1 and ORANGE_TYPES & {*top.get(2, [])}:
        options.refuse([n for n in (2, 3) if n in rows], "holds Orange's types of columns")
    names = _find_names(rows, header, separator, options)
    unknown = [name for name in [*options.text, *options.replace] if name not in names]
    if unknown and like is None:
        raise ValueError(f"There is no column {unknown[0]!r}. The columns are {names}.")
    body = {line: row for line, row in rows.items() if line > (header or 0)}
    check_size(len(body) * len(names))
    _refuse_ragged(body, len(names), separator, options)
    cells = _read_cells(body, names, separator, options)
    _refuse_totals(cells, options)
    table = convert(cells, "." if separator == "," else None, options)
    _refuse_sums(table, options)
    # pandas and R save their row labels as a first column without a name.
    return table.set_index("").rename_axis(None) if "" in table else table.reset_index(drop=True)


def _width(cells: list[str]) -> int:
    """The number of cells, up to the last that is filled."""
    return max((j + 1 for j, cell in enumerate(cells) if cell), default=0)


def _find_header(top: dict[int, list[str]], suffix: str) -> int | None:
    """The first line that is about as full as the table. Lines above it are titles."""
    width = mode(map(_width, top.values()))
    line = next(line for line in top if _width(top[line]) >= width)
    names = {j: name for j, name in enumerate(top[line]) if name}
    named = numbers = repeats = years = 0
    for j, name in names.items():
        below = [row[j] for n, row in top.items() if n > line and j < len(row)]
        numbers += is_number(name)
        years += bool(re.fullmatch(r"(19|20)\d\d", name)) and name not in below
        named += not is_number(name) and name not in GAPS and any(map(is_number, below))
        repeats += name in below
    numeric = numbers >= max(named, 1) and not 1 < years == numbers
    # A line of several cells just above may be the real header, short of a name.
    crowded = sum(map(bool, top.get(line - 1, []))) > 1
    if not numeric and (named or not (crowded or 2 * repeats >= len(names))):
        return line
    if suffix in (".data", ".test"):  # UCI keeps the names in a file of their own.
        return None
    raise ValueError(
        f"Line {line} should name the columns, but {top[line][:6]} looks like data. Pass "
        f"header=None if no line does, or header={line} if these are the names. A header needs "
        "one name for each cell of a row."
    )


def _find_names(rows: Rows, header: int | None, separator: str, options: Options) -> list[str]:
    if header is None:
        width = mode(len(split(row, separator)) for row in islice(rows.values(), SAMPLE_ROWS))
        return [f"column {j + 1}" for j in range(width)]
    if not (isinstance(header, int) and header in rows):
        raise ValueError(f"header={header!r} is no line with text. Lines count from 1.")
    if header == max(rows):
        raise ValueError(f"The file has a header on line {header} but no rows. Add the data.")
    written = rows[header]
    repeats = [line for line, row in rows.items() if row == written and line > header]
    options.refuse(repeats, "repeats the header")
    names = [" ".join(name.split()) for name in split(written, separator)]
    return names[: _width(names)]


def _refuse_ragged(body: Rows, width: int, separator: str, options: Options) -> None:
    unsure = [n for n, row in body.items() if '"' in row or row.count(separator) != width - 1]
    reader = csv.reader(map(body.__getitem__, unsure), delimiter=separator, skipinitialspace=True)
    cells = {line: row for line, row in zip(unsure, reader, strict=True) if len(row) != width}
    ragged = [n for n, row in cells.items() if len(row) < width or "".join(row[width:]).strip()]
    if ragged:
        line, remedy = ragged[0], options.adding("skip_lines", ragged[:MAX_LISTED])
        if len(ragged) == len(body) > 1:
            remedy = f"header={line} if that line has the names"
        raise ValueError(
            f"Line {line} has {len(cells[line])} cell(s), but the table has {width} columns. Give "
            "each column a name and each row a cell for it, with quotes around a cell that holds "
            f"the separator. Or pass {remedy}."
        )


def _read_cells(body: Rows, names: list[str], separator: str, options: Options) -> pd.DataFrame:
    """The cells by line and name. Columns are text, unless they are numbers beyond doubt."""
    text, columns = "".join(body.values()), {}
    read = partial(pd.read_csv, sep=separator, header=None, skipinitialspace=True)
    read = partial(read, keep_default_na=False, low_memory=False)
    # pandas reads plain numbers quickly, but cannot tell if 007 is a code or 1.234 a thousand.
    if separator == "," and options.decimal != "," and not LEADING_ZERO.search(text):
        table = read(io.BytesIO(text.encode()), usecols=range(len(names)), na_values=GAPS)
        for j, column in table.select_dtypes("number").items():
            settled = options.is_text(names[j]) or names[j] in options.replace
            if not settled and column.abs().max() < 10**MAX_DIGITS:
                columns[j] = column
    if others := [j for j in range(len(names)) if j not in columns]:
        for j, column in read(io.BytesIO(text.encode()), usecols=others, dtype=object).items():
            codes, values = pd.factorize(column.to_numpy())
            values = np.array([value.strip() for value in values], dtype=object)
            for old, new in options.replace.get(names[j], {}).items():
                values[values == str(old)] = "" if pd.isna(new) else str(new)
            columns[j] = pd.Series(values[codes], dtype=object)
    cells: dict[str, pd.Series] = {}
    for j, name in enumerate(names):
        if name in ("", f"column {j + 1}") and (columns[j] == "").all():
            continue
        if name in cells or (not name and (cells or not columns[j].is_unique)):
            cause = f"repeats the name {name!r}" if name else "has no name"
            raise ValueError(f"In the header, column {j + 1} {cause}. Give it a name of its own.")
        cells[name] = columns[j]
    return pd.DataFrame(cells, copy=False).set_axis(np.fromiter(body, int))


def _refuse_totals(cells: pd.DataFrame, options: Options) -> None:
    """Refuse a row that is labelled as a total, and a last row that is a lone remark."""
    for name, column in cells.select_dtypes(exclude="number").items():
        labels = [*filter(TOTAL.match, column.unique()), *filter(AVERAGE.match, column.tail(1))]
        for label in labels:
            lines = cells.index[column == label].tolist()
            # A word that recurs is a category, as with total and partial eclipses.
            if len(lines) == 1 or re.match("sub|[合总小]", label, re.I):
                options.refuse(lines, f"looks like a total: {name!r} is {label!r}")
    first, *others = cells.iloc[-1]
    alone = others and all(cell == "" or pd.isna(cell) for cell in others)
    if alone and not is_number(str(first)) and (cells.iloc[:, 0] == first).sum() == 1:
        options.refuse(cells.index[-1:].tolist(), f"holds only {first!r}, like a note")


@np.errstate(all="ignore")
def _refuse_sums(table: pd.DataFrame, options: Options) -> None:
    """Refuse a last row that adds up the rows above it, whatever its label."""
    numbers = np.nan_to_num(table.select_dtypes("number").to_numpy(float))
    above, last = numbers[:-1], numbers[-1]
    is_sum = np.isclose(above.sum(axis=0), last, rtol=1e-6, atol=0)
    is_sum &= (np.count_nonzero(above, axis=0) > 2) & (abs(last) > abs(above)).all(axis=0)
    # One sum may be chance. Two are not, nor is one in a row with a gap for its label.
    if is_sum.sum() + table.iloc[-1].isna().any() > 1:
        options.refuse(table.index[-1:].tolist(), "holds the sums of the numbers above it")
