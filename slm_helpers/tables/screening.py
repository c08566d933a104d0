"""From a table to a target and features: which columns to use, and as what."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..language import _
from .reading import read_table

MIN_ROWS = 6
FEW_VALUES = 10
MANY_VALUES = 20
SENTENCE_LENGTH = 40
ID_NAME = r"(?i:(^|[\W_])id$|^id[\W_]|[\W_](no|nr|number)\.?$)|[a-z]I[dD]$|[编序学工账单]号"
DATE_NAME = r"(?i)(?<![a-z])(date|day|week|month|year|time)|[日年月]|时间"
# 31 Dec 2024, December 31, 2024 and 2024年12月31日 have one reading, so they need no date_format.
NAMED_MONTH = r"\d\d?[- ][A-Za-z]{3,9}[- ]\d{4}|[A-Za-z]{3,9} \d\d?,? \d{4}|\d{4}年\d+月\d"
DATE_TEXT = NAMED_MONTH + r"|\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/]\w{1,3}[-/]\d\d|(\d\d?\.){2}\d{4}"
OF_ONE_FILE = ("sheet", "header", "skip_lines", "keep_lines")
YEARS = 1900, 2100
SPREADSHEET_DAYS = 36526, 51136  # How a spreadsheet counts the days of 2000 to 2039.


def choose_target(table: pd.DataFrame, target: str, task: str = "auto") -> pd.Series:
    """The column `target` without its gaps: text for classification, numbers for regression.

    With `task="auto"`, numbers are taken for classes if they have at most 10 values, which repeat.

    >>> choose_target(pd.DataFrame({"won": [0, 1, 1, None, 0, 0, 1]}), "won").tolist()
    ['0', '1', '1', '0', '0', '1']
    """
    if task not in ("auto", "classification", "regression"):
        raise ValueError(f"task must be 'auto', 'classification' or 'regression', not {task!r}.")
    _require_columns([target], table)
    y = table[target].dropna()
    if len(y) < MIN_ROWS or y.nunique() < 2:
        raise ValueError(f"Learning needs 6 or more rows of {target!r}, and 2 different values.")
    if task == "regression" and not is_numeric_dtype(y):
        raise ValueError(f"Regression needs numbers, but {target!r} holds text. Set task = 'auto'.")
    if is_numeric_dtype(y):
        if task == "regression" or (task == "auto" and y.nunique() > min(FEW_VALUES, len(y) / 2)):
            return y
        y = y.map("{:.15g}".format)
    if y.nunique() > max(FEW_VALUES, len(y) / 2):
        raise ValueError(f"{target!r} has too many values to be classes. Is it an ID or an amount?")
    return y.astype("str")


def audit_columns(
    table: pd.DataFrame,
    set_aside: Collection[str] = (),
    keep: Collection[str] = (),
    date_format: str = "ISO8601",
) -> pd.DataFrame:
    """A row for each column: its `kind`, its `values` and `gaps`, and any `objection` to it.

    The kind is "number", "text" or "date". The objection is "" for a feature. IDs, free text and
    constant columns are found by rules of thumb, which the lists `set_aside` and `keep` overrule.

    >>> table = pd.DataFrame({"name": ["Ann", "Bo", "Cy"], "age": [31, 9, 70]})
    >>> audit_columns(table)["objection"].to_dict()
    {'name': 'text that seldom repeats', 'age': ''}
    """
    if isinstance(set_aside, str) or isinstance(keep, str):
        raise ValueError("set_aside and keep are lists. Put even one name in brackets: ['name'].")
    _require_columns([*set_aside, *keep], table)
    rows = {}
    for name, column in table.items():
        values = column.dropna()
        kind = _kind(values, date_format)
        objection = "" if name in keep else _objection(values, kind, date_format)
        rows[name] = [kind, values.nunique(), len(column) - len(values), objection]
    audit = pd.DataFrame.from_dict(rows, "index", columns=["kind", "values", "gaps", "objection"])
    if audit["objection"].all():  # With no other feature, 1, 2, 3 are more likely measurements.
        audit.loc[(audit["kind"] == "number") & (audit["values"] > 1), "objection"] = ""
    audit.loc[list(set_aside), "objection"] = _("listed in set_aside")
    return audit


def to_features(
    rows: pd.DataFrame, audit: pd.DataFrame, date_format: str = "ISO8601"
) -> pd.DataFrame:
    """The columns to which `audit` has no objection. Dates become days since 1970.

    Each row is treated alone, so nothing is learnt here, and nothing can leak.

    >>> table = pd.DataFrame({"sold": ["1970-01-02", "1970-02-01"], "shop": "A"})
    >>> to_features(table, audit_columns(table)).to_dict("list")
    {'sold': [1.0, 31.0]}
    """
    features = {}
    for name, kind in audit.loc[audit["objection"] == "", "kind"].items():
        if kind == "date":
            features[name] = _days(rows[name], date_format)
            if unread := (features[name].isna() & rows[name].notna()).sum():
                note = _("Dates in {name!r} that do not fit date_format, and count as gaps: {n}.")
                print(note.format(name=name, n=unread))
        else:
            features[name] = rows[name].astype(float if kind == "number" else "category")
    if not features:
        reasons = audit["objection"].to_dict()
        raise ValueError(f"No feature is left. Set aside: {reasons}. List those to use in keep.")
    return pd.DataFrame(features)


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
        _require_columns(like.columns, rows)
    except ValueError as error:
        raise ValueError(f"In {path}: {error} Options for this file go in new_options.") from None
    return rows.set_axis(rows.index + 1) if rows.index.equals(pd.RangeIndex(len(rows))) else rows


def _require_columns(names: Collection[str], table: pd.DataFrame) -> None:
    for name in names:
        if name not in list(table):
            guesses = get_close_matches(str(name), list(table), n=1)
            advice = f" Did you mean {guesses[0]!r}?" if guesses else ""
            raise ValueError(f"There is no column {name!r}.{advice} Choose from {list(table)}.")


def _days(column: pd.Series, date_format: str) -> pd.Series:
    parse = partial(pd.to_datetime, errors="coerce", utc=True)
    text = column.fillna("").astype("str")
    named = text.where(text.str.match(NAMED_MONTH), "").str.replace("[年月日]", " ", regex=True)
    dates = parse(text, format=date_format).combine_first(parse(named, format="mixed"))
    return (dates - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1).as_unit("s")


def _kind(values: pd.Series, date_format: str) -> str:
    if is_numeric_dtype(values):
        return "number"
    fits_own_format = date_format != "ISO8601" and _days(values, date_format).notna().mean() > 0.5
    return "date" if fits_own_format or values.str.match(DATE_TEXT).mean() > 0.5 else "text"


def _objection(values: pd.Series, kind: str, date_format: str) -> str:
    distinct = values.nunique()
    if distinct < 2:
        return _("only one value") if distinct else _("only gaps")
    if kind == "date":
        unread = _days(values, date_format).hasnans
        return _("dates that do not all fit date_format") if unread else ""
    if kind == "number" and (values % 1 != 0).any():
        return ""  # Fractions are measurements.
    if re.search(ID_NAME, str(values.name)) and distinct > min(MANY_VALUES, len(values) / 2):
        return _("named like an ID")
    if kind == "number":
        return _("row numbers") if _counts_up(values) and not _is_calendar(values) else ""
    if values.is_unique or distinct > max(FEW_VALUES, len(values) / 2):
        return _("text that seldom repeats")
    is_prose = distinct > MANY_VALUES and values.str.len().mean() > SENTENCE_LENGTH
    return _("free text") if is_prose else ""


def _counts_up(values: pd.Series) -> bool:
    """Whether the numbers go up in ones, apart from some rows that were deleted."""
    steps = np.diff(np.sort(values))
    return bool(len(values) >= MIN_ROWS and steps.all() and np.mean(steps == 1) >= 2 / 3)


def _is_calendar(values: pd.Series) -> bool:
    """Whether whole numbers are years or days, such as 2024, 45657 or 20241231."""
    days = pd.to_datetime(values.map("{:08.0f}".format), format="%Y%m%d", errors="coerce")
    in_range = values.between(*YEARS).all() or values.between(*SPREADSHEET_DAYS).all()
    named = re.search(DATE_NAME, str(values.name))
    return bool(named or in_range or days.dt.year.between(*YEARS).all())
