"""A column of text cells becomes numbers or categories. Nothing ambiguous is guessed."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_numeric_dtype

from ..inputs.numbers import MAX_CODES

Fixes = Mapping[str, Mapping[str, str]]
GAPS = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?", "-"}
SPREADSHEET_ERRORS = {"#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"}
MAX_DIGITS = 15  # A float holds no more, so a longer number is a code, as is 007.
CODE = re.compile(rf"\x00(0\d[\d.]*|\d{{{MAX_DIGITS + 1},}})\x00")
MANY_CATEGORIES = 50
MAX_LISTED = 10  # A message that lists more is too long to read.
UNITS = "%$€£¥￥"
SPACERS = " \u00a0\u2009\u202f'’"  # As in 1 234 and 1'234.
PLAIN_SIGNS = str.maketrans("．，－−＋％", ".,--+%")


def _number_pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:\d++|(?!0)\d{{1,3}}(?:[{thousands}{SPACERS}]\d{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*+)?|[{decimal}]\d++)(?:[eE][-+]?\d+)?"
    sign = rf"(?:[-+]?[{UNITS}]|[{UNITS}][{SPACERS}]?-|[{UNITS}][{SPACERS}])"
    return rf"(?:[-+]?{digits}(?:[{SPACERS}]?[{UNITS}])?|{sign}{digits})"


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # By decimal mark.
ANY_NUMBER = re.compile("|".join(NUMBER.values()))
WITH_UNIT = re.compile(rf"(?:{ANY_NUMBER.pattern})\s?((?:[^\W\d_]|[°℃㎡])[^\d\s]*[23]?)")
MAX_UNITS = 3  # With more, the letters are parts of codes, as in the seat 12F.


def is_number(cell: str) -> bool:
    return bool(ANY_NUMBER.fullmatch(cell.translate(PLAIN_SIGNS)))


@dataclass
class Options:
    """What settles a doubt. Advice repeats what an option holds, so that it can be copied."""

    decimal: str | None
    text: Collection[str]
    replace: Fixes
    skip_lines: Collection[int]
    keep_lines: Collection[int]
    like: pd.DataFrame | None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        fixes = self.replace.values() if isinstance(self.replace, Mapping) else [None]
        if not all(isinstance(fix, Mapping) for fix in fixes):
            raise ValueError("replace must name the column too, as in {'smoker': {'Yes': 'yes'}}.")
        if not (is_list_like(self.skip_lines) and is_list_like(self.keep_lines)):
            raise ValueError("skip_lines and keep_lines must be lists of line numbers, like [12].")

    def is_text(self, name: str) -> bool:
        return name in self.text if self.like is None else not is_numeric_dtype(self.like.get(name))

    def adding(self, option: str, more: Collection) -> str:
        return f"{option}={[*getattr(self, option), *more]}"

    def refuse(self, lines: list[int], cause: str) -> None:
        if lines := [line for line in lines if line not in self.keep_lines]:
            raise ValueError(
                f"Line {lines[0]} {cause}. Pass {self.adding('skip_lines', lines)} to leave it "
                f"out, or {self.adding('keep_lines', lines)} if it is data."
            )


class Doubt(Exception):
    """Its arguments are a cell, why it is doubted, and the replacements that may settle it."""


def convert(cells: pd.DataFrame, usual: str | None, options: Options) -> pd.DataFrame:
    """Give each column its type. `usual` is the decimal mark that the kind of file suggests."""
    columns = {name: Column(cells[name]) for name in cells.select_dtypes(exclude="number")}
    # Columns that allow just one decimal mark show which one the file uses.
    marks = [column.marks for name, column in columns.items() if not options.is_text(name)]
    shown = {min(allowed) for allowed in marks if len(allowed) == 1}
    usual = shown.pop() if len(shown) == 1 else usual
    table, doubts, like = dict(cells.items()), {}, options.like
    for name, column in columns.items():
        try:
            if like is not None and options.is_text(name):
                table[name] = column.as_text(GAPS - set(like.get(name, ())))
            elif name in options.text:
                table[name] = column.as_text(gaps={""})
            elif like is None and column.holds_text():
                table[name] = column.as_text(column.gaps)
            else:
                table[name] = column.as_numbers(options.decimal, usual)
        except Doubt as doubt:
            doubts[name] = doubt.args
    if doubts:
        raise ValueError(_advice(cells, doubts, options))
    return pd.DataFrame(table, cells.index)


def _advice(cells: pd.DataFrame, doubts: dict[str, tuple], options: Options) -> str:
    found, lines, fixes = [], set(), dict(options.replace)
    for name, (cell, cause, fix) in list(doubts.items())[:MAX_LISTED]:
        holding = cells.index[cells[name] == cell].tolist()
        lines.update(holding)
        found.append(f"Line {holding[0]}, column {name!r} holds {cell!r}, {cause}.")
        if 0 < len(fix) <= MAX_LISTED:
            fixes[name] = {**fixes.get(name, {}), **fix}
    if options.like is None:
        found.append(f"Pass {options.adding('text', doubts)} to keep the cells as written.")
    if fixes != options.replace:
        found.append(f"To correct them, pass replace={fixes}, where '' is a gap.")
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
        self.gaps = GAPS if {"+", "++", "+++"}.isdisjoint(self.values) else GAPS - {"-"}
        self.is_known = np.array([value not in self.gaps for value in self.values])
        self.known = self.values[self.is_known].tolist()
        # Each distinct value is judged once, and all of them in one search.
        self.joined = "\0".join([*self.known, ""]).translate(PLAIN_SIGNS)
        self.marks = {m for m in NUMBER if re.fullmatch(f"(?:{NUMBER[m]}\0)*+", self.joined)}

    def as_text(self, gaps: set[str]) -> pd.Series:
        values = pd.Series([np.nan if cell in gaps else cell for cell in self.values], dtype="str")
        return values.take(self.codes).set_axis(self.cells.index)

    def holds_text(self) -> bool:
        if not self.marks:
            self._doubt_mixture()
            self._doubt_units()
            self._doubt_spellings()
        return not self.marks or bool(CODE.search("\0" + self.joined))

    def as_numbers(self, decimal: str | None, usual: str | None) -> np.ndarray:
        if not self.marks:
            self._doubt_mixture(must_be_numbers=True)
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

    def _parse(self, decimal: str) -> np.ndarray:
        unit = next((unit for unit in UNITS if unit in self.joined), "")
        if unit and self.joined.count(unit) != len(self.known):
            odd = next(cell for cell in self.known if unit not in cell.translate(PLAIN_SIGNS))
            raise Doubt(odd, f"but others have {unit}: use one unit in the file", {})
        ignored = unit + SPACERS + ".,".replace(decimal, "")
        text = self.joined.translate(str.maketrans(decimal, ".", ignored))
        numbers = np.full(len(self.values), np.nan)
        numbers[self.is_known] = text.split("\0")[:-1]
        if unit == "%":
            numbers /= 100
        elif not re.search("[.eE]", text) and (abs(numbers) < 10**MAX_DIGITS).all():
            numbers = numbers.astype(np.int64)
        return numbers[self.codes]

    def _doubt_mixture(self, must_be_numbers: bool = False) -> None:
        """Doubt a few words among numbers, two decimal marks, errors, and NA among EU and US."""
        words = [cell for cell in self.known if not is_number(cell)]
        if not words:
            comma = next(cell for cell in self.known if not re.fullmatch(NUMBER["."], cell))
            raise Doubt(comma, "but others have a decimal point: use one mark in the file", {})
        if must_be_numbers:
            raise Doubt(words[0], "but the earlier table has numbers", dict.fromkeys(words, ""))
        known_rows, word_rows = self.is_known[self.codes].sum(), self.cells.isin(words).sum()
        if 2 * len(words) < len(self.known) or 2 * word_rows <= known_rows:
            raise Doubt(words[0], "but other cells are numbers", dict.fromkeys(words, ""))
        if errors := [word for word in words if word in SPREADSHEET_ERRORS]:
            raise Doubt(errors[0], "a spreadsheet's error", dict.fromkeys(errors, ""))
        if "NA" in self.values and any(re.fullmatch("[A-Z]{2}", word) for word in words):
            raise Doubt("NA", "which may be a gap or a code like the others", {"NA": ""})

    def _doubt_units(self) -> None:
        """Doubt measurements such as 39.1 mm. A few whole ones, like 36 months, are categories."""
        found = [match for cell in self.known if (match := WITH_UNIT.fullmatch(cell))]
        if 2 * len(found) <= len(self.known) or len({match[1] for match in found}) > MAX_UNITS:
            return
        if len(found) > MAX_CODES or any(re.search(r"[.,]\d", match[0]) for match in found):
            cause = "a number with a unit: use one unit, and write it only in the header"
            raise Doubt(found[-1][0], cause, {})  # The first would pass for a line of units.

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
