"""A text file is cut into rows. They stay lines of CSV, which pandas parses quickly."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice
from unicodedata import normalize

from .values import is_number

Rows = dict[int, str]  # Under their line numbers.
MAX_BYTES = 100_000_000
MAX_CELLS = 5_000_000
SAMPLE_ROWS = 200  # Enough to find the separator and the header.
QUOTED_CELL = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')
SAVE_AGAIN = 'Open it in Excel and save it as xlsx or "CSV UTF-8".'


def split(row: str, separator: str) -> list[str]:
    cells = next(csv.reader([row], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def join(cells: Iterable[str]) -> str:
    """A line of CSV, with commas."""
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue()


def check_size(size: int, limit: int = MAX_CELLS, unit: str = "cells") -> None:
    if size > limit:
        raise ValueError(f"The file has over {limit:,} {unit}. Save a part of it, and read that.")


def decode(raw: bytes, encoding: str | None) -> str:
    encoding = encoding or ("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
    try:
        text = io.TextIOWrapper(io.BytesIO(raw), encoding).read().removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise ValueError(
            f"The file cannot be read as {encoding} text. {SAVE_AGAIN} Or name its encoding: "
            "encoding='gbk' (Simplified Chinese), encoding='big5' (Traditional Chinese), "
            "encoding='cp1252' (Western), encoding='cp932' (Japanese), encoding='cp949' (Korean) "
            "or encoding='cp1251' (Cyrillic)."
        ) from None
    if "\0" in text:
        raise ValueError(f"The file is not {encoding} text. {SAVE_AGAIN}")
    check_size(text.count("\n"))
    return normalize("NFC", text)  # An accented letter has two spellings in Unicode.


def read_text(text: str, separator: str | None) -> tuple[Rows, str]:
    """The rows of a file in which one character divides the cells, and that character."""
    lines = list(io.StringIO(text))
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text):
        separator, lines[0] = separator or declared[1], ""
    separator = separator or _find_separator(list(islice(filter(str.strip, lines), SAMPLE_ROWS)))
    if separator == " ":
        lines = list(map(_single_spaced, lines))
    if '"' not in text and max(map(len, lines), default=0) < csv.field_size_limit():
        return dict(enumerate(lines, start=1)), separator
    rows, start = {}, 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for _cells in reader:
            row = rows[start + 1] = "".join(lines[start : reader.line_num])
            if "\n" in row[:-1] or reader.line_num == len(lines):  # A stray quote swallows lines.
                next(csv.reader([re.sub('" +', '"', row)], reader.dialect, strict=True))
            start = reader.line_num
    except csv.Error:
        raise ValueError(
            f'Line {start + 1} has a quote (") that is never closed, or a cell of enormous length. '
            "Correct it in the file."
        ) from None
    return rows, separator


def _single_spaced(line: str) -> str:
    return re.sub(r"[ \t]+", " ", line.strip()) + "\n"


def _agreement(lines: list[str], mark: str) -> int:
    """How many lines `mark` cuts into one and the same number of cells, above 1."""
    widths = Counter(line.count(mark) + 1 for line in lines)
    return max((count for width, count in widths.items() if width > 1), default=0)


def _find_separator(lines: list[str]) -> str:
    lines = QUOTED_CELL.sub("text", "".join(lines)).splitlines() or [""]
    best = max("\t;|,", key=partial(_agreement, lines))  # A comma may mark decimals: it loses ties.
    spaced, words = list(map(_single_spaced, lines)), lines[-1].split()
    # Spaces divide the cells if they line up more rows, or as many and uncover more numbers.
    by_spaces = _agreement(spaced, " "), sum(map(is_number, words))
    by_best = _agreement(lines, best), sum(is_number(c.strip()) for c in lines[-1].split(best))
    if by_spaces > by_best and by_spaces[1] and all(is_number(w) for w in words if best in w):
        return " "
    lone_numbers = best not in lines[0] and all(is_number(line.strip()) for line in lines[1:])
    return best if by_best[0] and not lone_numbers else ";"
