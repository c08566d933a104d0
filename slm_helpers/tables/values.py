"""A column of text cells becomes numbers or categories. Nothing ambiguous is guessed."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd

from .options import Options

GAPS = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?", "-"}
SPREADSHEET_ERRORS = {"#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"}
MAX_DIGITS = 15  # A float holds no more.
CODE = re.compile(rf"\x00(0\d[\d.]*|\d{{{MAX_DIGITS + 1},}})\x00")
MANY_CATEGORIES = 50
MAX_FIXES = 10  # A message that lists more is too long to read.
UNITS = "%$€£¥￥"
SPACERS = " \u00a0\u2009\u202f'’"  # As in 1 234 and 1'234.
PLAIN_SIGNS = str.maketrans(
    "．，－−＋％", ".,--+%"
)  # As Chinese keyboards and typesetters have them.


def _number_pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:\d++|(?!0)\d{{1,3}}(?:[{thousands}{SPACERS}]\d{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*+)?|[{decimal}]\d++)(?:[eE][-+]?\d+)?"
    sign = rf"(?:[-+]?[{UNITS}]|[{UNITS}][{SPACERS}]?-|[{UNITS}][{SPACERS}])"
    return rf"(?:[-+]?{digits}(?:[{SPACERS}]?[{UNITS}])?|{sign}{digits})"


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # By decimal mark.
ANY_NUMBER = re.compile("|".join(NUMBER.values()))


def is_number(cell: str) -> bool:
    return bool(ANY_NUMBER.fullmatch(cell.translate(PLAIN_SIGNS)))


class Doubt(Exception):
    """Its arguments are a cell, why it is doubted, and the replacements that may settle it."""


def convert(cells: pd.DataFrame, usual: str | None, options: Options) -> pd.DataFrame:
    """Give each column its type. `usual` is the decimal mark that the kind of file suggests."""
    columns = {name: Column(cells[name]) for name in cells.select_dtypes(exclude="number")}
    # Columns that allow just one decimal mark show which one the file uses.
    marks = [column.marks for name, column in columns.items() if not options.is_text(name)]
    shown = {min(allowed) for allowed in marks if len(allowed) == 1}
    usual = shown.pop() if len(shown) == 1 else usual
    table, doubts = dict(cells.items()), {}
    for name, column in columns.items():
        try:
            if options.like is not None and options.is_text(name):
                table[name] = column.as_text(GAPS - set(options.like.get(name, ())))
            elif name in options.text:
                table[name] = column.as_text(gaps={""})
            elif options.like is None and column.holds_text():
                table[name] = column.as_text(column.gaps)
            else:
                table[name] = column.as_numbers(options.decimal, usual)
        except Doubt as doubt:
            doubts[name] = doubt.args
    if doubts:
        raise ValueError(_advice(cells, doubts, options))
    return pd.DataFrame(table)


def _advice(cells: pd.DataFrame, doubts: dict[str, tuple], options: Options) -> str:
    found, lines = [], set()
    for name, (cell, cause, _) in list(doubts.items())[:MAX_FIXES]:
        holding = cells.index[cells[name] == cell].tolist()
        lines.update(holding)
        found.append(f"Line {holding[0]}, column {name!r} holds {cell!r}, {cause}.")
    if options.like is None:
        found.append(f"Pass {options.adding('text', doubts)} to keep the cells as written.")
    if fixes := {name: fix for name, (*_, fix) in doubts.items() if 0 < len(fix) <= MAX_FIXES}:
        found.append(f"To correct them, pass {options.replacing(fixes)}, where '' is a gap.")
    if lines == {first := cells.index[0]}:
        found.append(f"If that line has units, pass {options.adding('skip_lines', lines)}.")
        found.append(f"If it has the names, pass header={first}.")
    return " ".join(found)


class Column:
    """One column's text. `marks` holds the decimal marks with which all its cells are numbers."""

    def __init__(self, cells: pd.Series) -> None:
        self.cells = cells
        self.codes, self.values = pd.factorize(cells.to_numpy())
        # Beside a plus, a minus is a test's result.
        self.gaps = GAPS - {"-"} if {"+", "++", "+++"} & set(self.values) else GAPS
        self.is_known = ~pd.Index(self.values, dtype=object).isin(self.gaps)
        self.known = self.values[self.is_known].tolist()
        # Each distinct value is judged once, and all of them in one search.
        self.joined = "\0".join([*self.known, ""]).translate(PLAIN_SIGNS)
        self.marks = {m for m in NUMBER if re.fullmatch(f"(?:{NUMBER[m]}\0)*+", self.joined)}

    def as_text(self, gaps: set[str]) -> pd.Series:
        values = pd.Series(self.values).astype("str").mask(pd.Series(self.values).isin(gaps))
        return values.take(self.codes).set_axis(self.cells.index)

    def holds_text(self) -> bool:
        if not self.marks:
            self._doubt_mixture()
            self._doubt_spellings()
            return True
        # As numbers, codes such as 007 and long IDs would lose digits.
        return bool(CODE.search("\0" + self.joined))

    def as_numbers(self, decimal: str | None, usual: str | None) -> pd.Series:
        if not self.marks:
            self._doubt_mixture()
            words = [cell for cell in self.known if not is_number(cell)]
            raise Doubt(words[0], "but the earlier table has numbers", dict.fromkeys(words, ""))
        if len(self.marks) == 1:
            return self._parse(min(self.marks))
        mark = re.search("[.,]", self.joined)
        if mark and not decimal and mark[0] != usual:
            cell = next(cell for cell in self.known if mark[0] in cell.translate(PLAIN_SIGNS))
            raise ValueError(
                f"Line {(self.cells == cell).idxmax()}, column {self.cells.name!r} holds {cell!r}, "
                f"where {mark[0]!r} may mark decimals or thousands. Name the file's decimal mark "
                "with decimal='.' or decimal=','."
            )
        return self._parse(decimal or usual or ".")

    def _parse(self, decimal: str) -> pd.Series:
        text = self.joined
        unit = next((unit for unit in UNITS if unit in text), "")
        if unit and text.count(unit) != len(self.known):
            odd = next(cell for cell in self.known if unit not in cell.translate(PLAIN_SIGNS))
            raise Doubt(odd, f"but others have {unit}: use one unit in the file", {})
        for char in unit + SPACERS + ".,".replace(decimal, ""):
            text = text.replace(char, "")
        numbers = np.full(len(self.values), np.nan)
        numbers[self.is_known] = text.replace(decimal, ".").split("\0")[:-1]
        if unit == "%":
            numbers /= 100
        elif not re.search("[.,eE]", text) and (abs(numbers) < 10**MAX_DIGITS).all():
            numbers = numbers.astype(np.int64)
        return pd.Series(numbers[self.codes], self.cells.index)

    def _doubt_mixture(self) -> None:
        """Doubt a few words among numbers, two decimal marks, errors, and NA among EU and US."""
        words = [cell for cell in self.known if not is_number(cell)]
        if not words:
            comma = next(cell for cell in self.known if not re.fullmatch(NUMBER["."], cell))
            raise Doubt(comma, "but others have a decimal point: use one mark in the file", {})
        if len(words) < len(self.known):
            known_rows, word_rows = self.is_known[self.codes].sum(), self.cells.isin(words).sum()
            if 2 * len(words) < len(self.known) or 2 * word_rows <= known_rows:
                raise Doubt(words[0], "but other cells are numbers", dict.fromkeys(words, ""))
        if errors := [word for word in words if word in SPREADSHEET_ERRORS]:
            raise Doubt(errors[0], "a spreadsheet's error", dict.fromkeys(errors, ""))
        if "NA" in self.values and any(re.fullmatch("[A-Z]{2}", word) for word in words):
            raise Doubt("NA", "which may be a gap or a code like the others", {"NA": ""})

    def _doubt_spellings(self) -> None:
        if len(self.values) > max(MANY_CATEGORIES, len(self.cells) / 2):
            return  # These are names or IDs, where two that look alike may well differ.
        commonest: dict[str, str] = {}
        fixes = {}
        for cell in self.values[np.argsort(-np.bincount(self.codes), kind="stable")]:
            plain = " ".join(normalize("NFKC", cell).casefold().split()).rstrip(".。")
            if cell not in self.gaps and commonest.setdefault(plain, cell) != cell:
                fixes[cell] = commonest[plain]
        for cell, usual in fixes.items():
            line = (self.cells == usual).idxmax()
            raise Doubt(cell, f"but line {line} spells it {usual!r}", fixes)
