"""A text file is cut into rows. Workbooks and ARFF files are brought to the same form."""

import csv
import io
import re
from collections import Counter
from functools import partial
from itertools import islice
from unicodedata import normalize

from .values import is_number

MAX_BYTES = 100_000_000
MAX_CELLS = 5_000_000
SAMPLE_ROWS = 200  # Enough to find the separator and the header.
QUOTED_CELL = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')
SAVE_AGAIN = 'Open it in Excel and save it as xlsx or "CSV UTF-8".'


class Rows(dict[int, str]):
    """The text of each row that is not empty, under its line number."""

    def __init__(self, rows: dict[int, str], separator: str) -> None:
        has_text = re.compile(rf'[^\s"{re.escape(separator)}]').search
        super().__init__({line: row for line, row in rows.items() if has_text(row)})
        self.separator = separator

    def cells(self, line: int) -> list[str]:
        reader = csv.reader([self[line]], delimiter=self.separator, skipinitialspace=True)
        try:
            return [cell.strip() for cell in next(reader)]
        except csv.Error:
            raise ValueError(f"Line {line} has a cell of enormous length. Shorten it.") from None


def rows_of(cells: dict[int, list[str]]) -> Rows:
    """Rows that are already cut into cells, written as CSV."""
    return Rows({line: ",".join(map(_quote, row)) + "\n" for line, row in cells.items()}, ",")


def _quote(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if re.search('[,"\r\n]', cell) else cell


def check_size(size: int, limit: int = MAX_CELLS, unit: str = "cells") -> None:
    if size > limit:
        raise ValueError(f"The file has over {limit:,} {unit}. Save a part of it, and read that.")


def decode(raw: bytes, encoding: str | None) -> list[str]:
    """The lines of a text file."""
    encoding = encoding or ("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
    try:
        text = raw.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise ValueError(
            f"The file cannot be read as {encoding} text. {SAVE_AGAIN} Or name its encoding: "
            "encoding='gbk' (Simplified Chinese), encoding='big5' (Traditional Chinese), "
            "encoding='cp1252' (Western), encoding='cp932' (Japanese), encoding='cp949' (Korean) "
            "or encoding='cp1251' (Cyrillic)."
        ) from None
    if "\0" in text:
        raise ValueError(f"The file is not {encoding} text. {SAVE_AGAIN}")
    # An accented letter has two spellings in Unicode, which no reader can tell apart.
    lines = list(islice(io.StringIO(normalize("NFC", text), newline=None), MAX_CELLS + 1))
    check_size(len(lines))
    return lines


def read_text(lines: list[str], separator: str | None) -> Rows:
    """The rows of a file in which one character divides the cells."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\n?', lines[0])):
        separator, lines[0] = separator or declared[1], ""
    separator = separator or _find_separator(list(islice(filter(str.strip, lines), SAMPLE_ROWS)))
    if separator == " ":
        lines = list(map(_single_spaced, lines))
    if not any('"' in line for line in lines):
        return Rows(dict(enumerate(lines, start=1)), separator)
    rows, start = {}, 0
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for _ in reader:
            row = rows[start + 1] = "".join(lines[start : reader.line_num])
            if "\n" in row[:-1] or reader.line_num == len(lines):  # A stray quote swallows lines.
                next(csv.reader([re.sub('" +', '"', row)], reader.dialect, strict=True))
            start = reader.line_num
    except csv.Error:
        raise ValueError(
            f'Line {start + 1} has a quote (") that is never closed, or a cell of enormous length. '
            "Correct it in the file."
        ) from None
    return Rows(rows, separator)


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
