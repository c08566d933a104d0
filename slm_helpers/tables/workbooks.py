"""An xlsx workbook is read as rows, or written from a table."""

import io
import re
import warnings
import zlib
from pathlib import Path
from typing import Any
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

import pandas as pd

from .rows import MAX_BYTES, SAVE_AGAIN, Rows, check_size, join

UNSAVED_FORMULA = r"""<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>"""


def read_workbook(raw: bytes, sheet: str | None, decimal: str) -> Rows:
    """The named sheet, or the one with a table. Its numbers are written with the mark `decimal`."""
    import openpyxl  # Slow to import, and most lessons never need it.

    try:
        with ZipFile(io.BytesIO(raw)) as archive, warnings.catch_warnings(action="ignore"):
            check_size(sum(f.file_size for f in archive.infolist()), MAX_BYTES, "bytes unpacked")
            book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
            if sheet is not None and sheet not in book.sheetnames:
                raise ValueError(f"There is no sheet {sheet!r}. Choose from {book.sheetnames}.")
            visible = [page.title for page in book.worksheets if page.sheet_state == "visible"]
            names = [sheet] if sheet else visible
            sheets = {name: _read_sheet(book[name], archive, decimal) for name in names}
    except (BadZipFile, KeyError, OSError, SyntaxError, zlib.error):
        raise ValueError(f"The file is damaged, or is no xlsx workbook. {SAVE_AGAIN}") from None
    filled = [name for name in sheets if sheets[name]]
    # Beside a table, a sheet with one cell to a line holds notes.
    tables = [n for n in filled if any(sum(map(bool, row)) > 1 for row in sheets[n].values())]
    names = tables or filled
    if len(names) > 1:
        raise ValueError(f"The workbook has the sheets {names}. Choose one: sheet={names[0]!r}.")
    return {line: join(row) for name in names for line, row in sheets[name].items()}


def _read_sheet(sheet: Any, archive: ZipFile, decimal: str) -> dict[int, list[str]]:
    from openpyxl.utils import range_boundaries

    # In read-only mode, openpyxl shows neither merged cells nor formulas without a result.
    xml = archive.read(sheet._worksheet_path).decode(errors="replace")
    if formula := re.search(UNSAVED_FORMULA, xml):
        raise ValueError(f"Cell {formula[1]} has a formula with no saved result. {SAVE_AGAIN}")
    sheet.reset_dimensions()  # Some programs state the wrong size.
    rows, width = {}, 1
    for line, row in enumerate(sheet.values, start=1):
        if any(cells := [_as_text(value, decimal) for value in row]):
            rows[line], width = cells, max(width, len(cells))
        check_size(width * len(rows) + line)
    for cells in rows.values():
        cells += [""] * (width - len(cells))
    for merged in re.findall(r'<mergeCell ref="(\w+:\w+)"', xml):
        left, top, _, bottom = range_boundaries(merged)
        for line in range(top + 1, bottom + 1):  # A merged cell belongs to each of its rows.
            if top in rows and line in rows and left <= width:
                rows[line][left - 1] = rows[top][left - 1]
    return rows


def _as_text(value: Any, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).replace(".", decimal)
    if isinstance(value, str | None):
        return normalize("NFC", value or "").strip()
    return str(value).upper().removesuffix(" 00:00:00")  # As a CSV has them: TRUE, 2026-03-01.


def save_table(table: pd.DataFrame, path: str | Path) -> None:
    """Save `table` and its row labels as an xlsx workbook, in which text stays text.

    From a CSV file, a spreadsheet would run =A1 as a formula, and turn 007 into 7.

    >>> from tempfile import TemporaryDirectory
    >>> from slm_helpers import read_table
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
