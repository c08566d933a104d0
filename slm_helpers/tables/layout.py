"""Which row names the columns, and which rows are not data."""

import re
from itertools import islice
from statistics import mode

import numpy as np
import pandas as pd

from .options import Options
from .rows import SAMPLE_ROWS, Rows, check_size
from .values import GAPS, is_number

TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|[合总小]\s*计)\s*[:：]?$", re.I)
AVERAGE = re.compile(r"(average|mean|平均值?)[:：]?$", re.I)
ORANGE_TYPES = {"c", "d", "s", "t", "continuous", "discrete", "string", "time"}
MAX_LISTED = 20


def _width(cells: list[str]) -> int:
    """The number of cells, up to the last that is filled."""
    return max((j + 1 for j, cell in enumerate(cells) if cell), default=0)


def _fits(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not any(cells[width:])


def find_header(rows: Rows, suffix: str) -> int | None:
    """The first line that is about as full as the table. Lines above it are titles."""
    top = {line: rows.cells(line) for line in islice(rows, SAMPLE_ROWS)}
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


def take_names(rows: Rows, header: int | None, suffix: str, options: Options) -> list[str]:
    """Remove the header and the titles from `rows`, and check that the rest fit the names."""
    if header is None:
        width = mode(len(rows.cells(line)) for line in islice(rows, SAMPLE_ROWS))
        names, header_row = [""] * width, ""
    elif isinstance(header, int) and header in rows:
        names, header_row = [" ".join(name.split()) for name in rows.cells(header)], rows[header]
        del names[_width(names) :]
        for line in [line for line in rows if line <= header]:
            del rows[line]
    else:
        raise ValueError(f"header={header!r} is no line with text. Lines count from 1.")
    if not rows:
        raise ValueError(f"The file has a header on line {header} but no rows. Add the data.")
    check_size(len(rows) * len(names))
    if suffix == ".tab" and header == 1 and 2 in rows and ORANGE_TYPES & {*rows.cells(2)}:
        lines = [line for line in (2, 3) if line in rows]
        _refuse_lines(lines, "holds Orange's types of columns", options)
    repeats = [line for line, row in rows.items() if row == header_row]
    _refuse_lines(repeats, "repeats the header", options)
    marks = len(names) - 1
    unsure = [n for n, row in rows.items() if '"' in row or row.count(rows.separator) != marks]
    ragged = [line for line in unsure if not _fits(rows.cells(line), len(names))]
    if ragged:
        line, remedy = ragged[0], options.adding("skip_lines", ragged[:MAX_LISTED])
        if line == min(rows) and len(ragged) == len(rows) > 1:
            remedy = f"header={line} if that line has the names"
        raise ValueError(
            f"Line {line} has {len(rows.cells(line))} cell(s), but the table has {len(names)} "
            "columns. Give each column a name and each row a cell for it, with quotes around a "
            f"cell that holds the separator. Or pass {remedy}."
        )
    return names


def _refuse_lines(lines: list[int], cause: str, options: Options) -> None:
    if lines := [line for line in lines if line not in options.keep_lines]:
        raise ValueError(
            f"Line {lines[0]} {cause}. Pass {options.adding('skip_lines', lines)} to leave it out, "
            f"or {options.adding('keep_lines', lines)} if it is data."
        )


def refuse_totals(cells: pd.DataFrame, options: Options) -> None:
    """Refuse a row that is labelled as a total, and a last row that is a lone remark."""
    for name, column in cells.select_dtypes(exclude="number").items():
        labels = [*filter(TOTAL.match, set(column.to_numpy())), *filter(AVERAGE.match, column[-1:])]
        for label in sorted(labels):
            lines = column.index[column == label].tolist()
            # A word that recurs is a category, as with total and partial eclipses.
            if len(lines) == 1 or re.match("sub|[合总小]", label, re.I):
                _refuse_lines(lines, f"looks like a total: {name!r} is {label!r}", options)
    first, *others = cells.iloc[-1].tolist()
    alone = others and all(cell == "" or pd.isna(cell) for cell in others)
    if alone and not is_number(str(first)) and (cells.iloc[:, 0] == first).sum() == 1:
        _refuse_lines(cells.index[-1:].tolist(), f"holds only {first!r}, like a note", options)


@np.errstate(all="ignore")
def refuse_sums(table: pd.DataFrame, options: Options) -> None:
    """Refuse a last row that adds up the rows above it, whatever its label."""
    numbers = table.select_dtypes("number")
    above, last = numbers.iloc[:-1], numbers.iloc[-1]
    summed = np.isclose(above.sum(), last, rtol=1e-6, atol=0) & (last != 0)
    above, last = above.loc[:, summed].fillna(0), last[summed]
    sums = (((above != 0).sum() > 2) & (last.abs() > above.abs().max())).sum()
    # One sum may be chance. Two are not, nor is one in a row with a gap for its label.
    if sums + table.iloc[-1].isna().any() > 1:
        _refuse_lines(table.index[-1:].tolist(), "holds the sums of the numbers above it", options)
