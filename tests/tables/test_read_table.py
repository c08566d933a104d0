import ast
import contextlib
import datetime
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from slm_helpers import read_table
from slm_helpers.tables.rows import MAX_BYTES

pytestmark = pytest.mark.filterwarnings("error")

HERE = Path(__file__).parent
HARD = HERE / "hard"
GAP = np.nan
CLEAN = pd.DataFrame(
    {
        "花瓣长度": [1.4, 4.7, 1.3, 5.1, 4.5, 6.0, 1.5, 5.9],
        "weight": [20.5, 31, GAP, 44.25, 29.5, 47, 19.75, 45.5],
        "region": ["US", "EU", "US", "None", "EU", "亚洲", "亚洲", "EU"],
        "类别": [*"甲乙甲丙乙丙甲丙"],
    }
)
XY = {"x": [1, 2], "y": ["a", "b"]}


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    def workbook(*sheets, merge=(), start=(1, 1)):
        book = openpyxl.Workbook()
        for number, rows in enumerate(sheets, start=1):
            sheet = book.create_sheet(f"S{number}")
            for i, row in enumerate(rows, start[0]):
                for j, value in enumerate(row, start[1]):
                    sheet.cell(i, j, value)
        for cells in merge:
            sheet.merge_cells(cells)
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return workbook


def remedies(error):
    """Each option=value in a message, as a reader would copy it."""
    found = []
    for option in re.finditer(r"(\w+)=", str(error)):
        rest = str(error)[option.end() :]
        for end in re.finditer(r"[]}']|\d\b|None", rest):
            with contextlib.suppress(SyntaxError):
                found.append((option[1], ast.literal_eval(rest[: end.end()])))
                break
    return found


def assert_is(table, expected):
    assert_frame_equal(table, pd.DataFrame(expected))


@pytest.mark.parametrize("path", sorted((HERE / "saves").iterdir()), ids=lambda path: path.name)
def test_every_save_of_one_table_reads_the_same(path):
    assert_is(read_table(path, encoding="gbk" if path.stem == "gbk" else None), CLEAN)


@pytest.mark.parametrize("path", sorted(HERE.parents[1].glob("data/*.csv")), ids=lambda p: p.name)
def test_clean_files_raise_no_alarm(path):
    assert_is(read_table(path), pd.read_csv(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("sep", "decimal"), [",.", ",,", ";.", ";,", "\t.", "\t,", "|."])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_ordinary_saves(read, encoding, sep, decimal, end):
    saved = CLEAN.to_csv(index=False, sep=sep, decimal=decimal, lineterminator=end)
    assert_is(read(saved.encode(encoding)), CLEAN)


@pytest.mark.parametrize(
    ("word", "encoding"),
    [(word, "cp1252") for word in ["café", "Größe", "€ sign", "°C", "it’s"]]
    + [("男", "gbk"), ("山鸢尾", "gbk"), ("臺灣", "big5"), ("東駅", "cp932")]
    + [("이름", "cp949"), ("Москва", "cp1251")],
)
def test_an_encoding_is_never_guessed_and_the_error_names_it(read, word, encoding):
    content = f"x,y\n1,{word}\n2,b\n".encode(encoding)
    with pytest.raises(ValueError, match="CSV UTF-8") as error:
        read(content)
    assert ("encoding", encoding) in remedies(error.value)
    assert read(content, encoding=encoding).y[0] == word


def test_a_gbk_file_with_an_english_header():
    with pytest.raises(ValueError, match="encoding='gbk'"):
        read_table(HARD / "gbk_english_header.csv")
    assert set(read_table(HARD / "gbk_english_header.csv", encoding="gbk").left) == {"是", "否"}


@pytest.mark.parametrize(
    "content",
    [
        "Survey\nx,y\n1,a\n2,b",
        "Survey, March\nx;y\n1;a\n2;b",
        "Survey;;\nby;us;\n\n;;x;y\n;;1;a\n;;2;b",
        "x y\n1  a\n2 b",
        '  x\ty \n 1   a\n 2 \t "b"',
        "sep=，\nx，y\n1，a\n2，b",
        "sep=:\nx:y\n1:a\n2:b",
        "x,y,,\n1,a\n\n2,b,\n,\n",
        "x\u00a0, y\n\u30001 , a\u00a0\n2,b",
        '"x", "y"\n"1" , "a"\n"2", "b" ',
    ],
)
def test_layouts(read, content):
    assert_is(read(content), XY)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('x,y\n1,"a,;\n""b"""\n2,5" nail', {"x": [1, 2], "y": ['a,;\n"b"', '5" nail']}),
        ("x,y\n1,a;b\n2,c;d", {"x": [1, 2], "y": ["a;b", "c;d"]}),
        ("x\ty\nMay 1 2024\ta", {"x": ["May 1 2024"], "y": ["a"]}),
        ("sold on day,y\nMay 1 2024,a", {"sold on day": ["May 1 2024"], "y": ["a"]}),
        ("x\n1\n2", {"x": [1, 2]}),
        ("x\n1,5\n2,5", {"x": [1.5, 2.5]}),
        ("full name\nAnn Lee\nBo Ray", {"full name": ["Ann Lee", "Bo Ray"]}),
        ("land,2019,2020\nUK,1,2", {"land": ["UK"], "2019": [1], "2020": [2]}),
        ("x,y,note\n1,a,\n2,b,", XY | {"note": [GAP, GAP]}),
        ("x;y\n1,234;1,5\n2,345;2", {"x": [1.234, 2.345], "y": [1.5, 2]}),
        (",x,y\nr,1,a\ns,2,b", pd.DataFrame(XY, ["r", "s"])),
    ],
)
def test_other_tables(read, content, expected):
    assert_is(read(content), expected)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "NA", "?", "", "n/a"], [1, GAP, GAP, GAP, GAP]),
        (["a", "NA", "?", "", "None"], ["a", GAP, GAP, GAP, "None"]),
        (["a", "N/A", "#N/A", "NaN", "NULL", "-"], ["a", GAP, GAP, GAP, GAP, GAP]),
        (["+", "-", "?"], ["+", "-", GAP]),
        (["1", "-", "2"], [1, GAP, 2]),
        (["NA", "NA"], [GAP, GAP]),
        (["038.9", "250.10", "250.1"], None),
        (["007", "?"], ["007", GAP]),
        (["007", "12"], None),
        (["1234567890123456789", "1234567890123456788"], None),
        (["TRUE", "FALSE"], None),
        (["2026-03-01", "01/02/2026", "1.2.2026"], None),
        (["total", "partial", "total"], None),
        (["1;2", "3;4"], None),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1,234,567", "2,000"], [1234567, 2000]),
        (["0,125", "2,000"], [0.125, 2]),
        (["1\u202f234", "2 000", "3'000"], [1234, 2000, 3000]),
        (["−1.5", "+2", "1E-3", ".5", "１．４"], [-1.5, 2, 0.001, 0.5, 1.4]),
        (["12.5%", "50 %"], [0.125, 0.5]),
        (["$1,200.50", "-$3", "$-4"], [1200.5, -3, -4]),
        (["1,5 €", "2 €"], [1.5, 2]),
    ],
)
def test_cells(read, cells, expected):
    table = read("x,y\n" + "".join(f'"{cell}",1\n' for cell in cells))
    assert_is(table[["x"]], {"x": expected or cells})


@pytest.mark.parametrize(
    ("content", "message", "option", "expected"),
    [
        ('x,y\n5,a\n"1,234",b', "Line 3, column 'x' holds '1,234'", {"decimal": "."}, [5, 1234]),
        ("x;y\n5;a\n1,234;b", "Line 3, column 'x' holds '1,234'", {"decimal": ","}, [5, 1.234]),
        ("x;y\n5;0,5\n1.234;1", "Line 3, column 'x' holds '1.234'", {"decimal": ","}, [5, 1234]),
        ("x;y\n1.5;a\n2,5;b", "Line 3.*decimal point", {"text": ["x"]}, ["1.5", "2,5"]),
        ("x,y\n5%,a\n0.5,b", "Line 3.*others have %", {"text": ["x"]}, ["5%", "0.5"]),
        ("x,y\n1,a\nten,b", "Line 3.*'ten'", {"replace": {"x": {"ten": ""}}}, [1, GAP]),
        ("x,y\n1,a\n2+,b", "Line 3, column 'x'", {"text": ["x"]}, ["1", "2+"]),
        ("x,y\na,1\n#REF!,2", "Line 3.*error", {"replace": {"x": {"#REF!": ""}}}, ["a", GAP]),
        ("x,y\nno,1\nNo,2", "Line 3.*line 2", {"replace": {"x": {"No": "no"}}}, ["no", "no"]),
        ("x,y\nAA,1\nAa,2", "Line 3.*line 2", {"text": ["x"]}, ["AA", "Aa"]),
        ("x,y\nno,1\nｎｏ.,2", "Line 3.*line 2", {"text": ["x"]}, ["no", "ｎｏ."]),
        ("x,y\n1,a\n2\n3,c", "Line 3 has 1 cell", {"skip_lines": [3]}, [1, 3]),
        ('x,y\n1,"a\nb"\n2,b,c', "Line 4 has 3 cell", {"skip_lines": [4]}, [1]),
        ("x,y\ncm,kg\n1,2\n3,4", "Line 2.*units", {"skip_lines": [2]}, [1, 3]),
        ("x,y\n1,a\nx,y\n2,b", "Line 3 repeats", {"skip_lines": [3]}, [1, 2]),
        ("x,y\n1,5\n2,6\nTotal,11", "Line 4.*'Total'", {"skip_lines": [4]}, [1, 2]),
        ("x,y\na,5\n合计,5\nb,1", "Line 3.*'合计'", {"skip_lines": [3]}, ["a", "b"]),
        ("x,y\nShell,5\nTotal,6", "Line 3.*'Total'", {"keep_lines": [3]}, ["Shell", "Total"]),
        ("x,y\n1,a\n2,b\n4,c\n7,", "Line 5.*sums", {"skip_lines": [5]}, [1, 2, 4]),
        ("x,y\n1,1\n2,1\n4,1\n7,3", "Line 5.*sums", {"keep_lines": [5]}, [1, 2, 4, 7]),
        ("x,y\na,1\nb,2\nSource: us,", "Line 4.*only", {"skip_lines": [4]}, ["a", "b"]),
        ("1,a\n2,b", "Line 1 should name", {"header": None}, [1, 2]),
        ("a,no\nb,no\na,yes", "Line 1 should name", {"header": None}, ["a", "b", "a"]),
        ("0,1\n5,6", "Line 1 should name", {"header": 1}, [5]),
        ("Survey, March\nx,y\n1,2\n3,4", "Line 2", {"header": 2}, [1, 3]),
        ("x,y\nEU,1\nNA,2", "Line 3.*gap or a code", {"text": ["x"]}, ["EU", "NA"]),
        ("x,y\nEU,1\nNA,2", "Line 3.*code", {"replace": {"x": {"NA": ""}}}, ["EU", GAP]),
        (
            "x\ty\n1.234\ta\n950\tb\n12.500\tc",
            "Line 2.*'1.234'",
            {"decimal": ","},
            [1234, 950, 12500],
        ),
        ("x|y\n1.234|a\n950|b", "Line 2.*'1.234'", {"decimal": "."}, [1.234, 950]),
    ],
)
def test_an_ambiguity_is_located_and_the_named_option_settles_it(
    read, content, message, option, expected
):
    with pytest.raises(ValueError, match=message) as error:
        read(content)
    ((name, value),) = option.items()
    assert f"{name}={value!r}" in str(error.value).replace('"', "'")
    assert_is(read(content, **option).iloc[:, 0].to_frame("x"), {"x": expected})


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n,,\n", {}, "is empty"),
        ("x,y\n", {}, "no rows"),
        ("x,x\n1,2", {}, "column 2 repeats the name 'x'"),
        ("x,,z\n1,2,3", {}, "column 2 has no name"),
        ("x,y\na,b,c\nd,e,f", {}, "one name for each cell"),
        ('x,y\n1,"a\n2,b\n3,c', {}, "Line 2 has a quote"),
        ('x,y\n1,a\n2,"b', {}, "Line 3 has a quote"),
        pytest.param("x,y\n1," + "a" * 200_000, {}, "Line 2 .* enormous", id="enormous"),
        ("@relation r\n@attribute x real\n@data\n1,{2}", {}, "Line 4 has a weight"),
        ("@relation r\n@attribute x real\n1", {}, "no @data"),
        ('x,y\n1,"a\n2,"b\n3,c', {}, "Line 2 has a quote"),
        ("x,y\n1,a\ninf,b", {}, "Line 3, column 'x' holds 'inf'"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), {}, "save it as xlsx"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        ("x\n1".encode("utf-16-le"), {"encoding": "utf-8"}, "not utf-8 text"),
        ("x\né", {"encoding": "ascii"}, "cannot be read as ascii"),
        ("x\n1", {"encoding": "chinese please"}, "name its encoding"),
        ("x\n1", {"text": ["z"]}, "no column 'z'"),
        ("x\n1", {"header": 0}, "count from 1"),
        ("x\n1", {"skip_lines": [9]}, "past the end"),
        ("x\n1", {"skip_lines": 2}, "lists of line numbers"),
        ("x\n1", {"decimal": "comma"}, "decimal must"),
        ("x\n1", {"separator": "tab"}, "one character"),
        ("x\n1", {"replace": {"Yes": "yes"}}, "name the column"),
    ],
)
def test_bad_files_and_options(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="nothing.csv does not exist"):
        read_table(tmp_path / "nothing.csv")
    with pytest.raises(FileNotFoundError, match="is a folder"):
        read_table(tmp_path)


def test_size_limits(tmp_path, read):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(ValueError, match="over 100,000,000 bytes"):
        read_table(tmp_path / "big.csv")
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.write(tmp_path / "big.csv", "sheet.xml")
    with pytest.raises(ValueError, match="bytes unpacked"):
        read_table(tmp_path / "big.xlsx")
    with pytest.raises(ValueError, match="over 5,000,000 cells"):
        read(("1," * 999 + "1\n") * 5001, header=None)


def test_workbook_cells(workbook):
    rows = [
        ["Survey"],
        ["group", "day", "member", "size", "code"],
        ["a", datetime.date(2026, 3, 1), True, 1.234, "007"],
        [None, datetime.datetime(2026, 3, 2, 9, 30), False, "2.5", "012"],
    ]
    path = workbook(rows, merge=["C2:G2", "C4:C5"], start=(2, 3))
    expected = {
        "group": ["a", "a"],
        "day": ["2026-03-01", "2026-03-02 09:30:00"],
        "member": ["TRUE", "FALSE"],
        "size": [1.234, 2.5],
        "code": ["007", "012"],
    }
    assert_is(read_table(path), expected)


def test_the_decimal_option_leaves_a_workbooks_true_numbers_alone(workbook):
    path = workbook([["x", "y"], [1.234, "1,234"]])
    assert_is(read_table(path, decimal=","), {"x": [1.234], "y": [1.234]})


def test_sheets(workbook):
    rows = [["x", "y"], [1, "a"], [2, "b"]]
    assert_is(read_table(workbook([["Notes on the data"]], rows)), XY)
    path = workbook([["u", "v"], [1, 2]], rows)
    assert_is(read_table(path, sheet="S2"), XY)
    with pytest.raises(ValueError, match=r"\['S1', 'S2'\]. Choose one: sheet="):
        read_table(path)
    with pytest.raises(ValueError, match="no sheet 'S3'"):
        read_table(path, sheet="S3")


@pytest.mark.parametrize(
    "cells",
    [
        ["39.1 mm", "40 mm", "unknown", "38.2 mm"],
        ["1,2 kg", "900 g", "1,5 kg"],
        ["-3.5°C", "4°C"],
        [f"{age}岁" for age in range(20, 33)],
        [f"{area} m2" for area in range(20, 33)],
    ],
)
def test_measurements_with_a_unit_do_not_become_categories_unasked(read, cells):
    content = "x;y\n" + "".join(f"{cell};a\n" for cell in cells)
    with pytest.raises(ValueError, match=f"'x' holds '{cells[-1]}'.*in the header") as error:
        read(content)
    assert read(content, **dict(remedies(error.value)))["x"].tolist() == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["36 months", "60 months"],
        [f"{row}{seat}" for row in range(1, 9) for seat in "ABCD"],
        [f"{day}日" for day in range(1, 13)],
        [f"2024年{month}月{day}日" for month in (1, 2) for day in range(1, 20)],
        [f"{age}-{age + 4} years" for age in range(0, 90, 5)],
        ["1.5 L", "electric", "hybrid"],
    ],
)
def test_codes_and_bands_with_letters_stay_text(read, cells):
    assert read("x;y\n" + "".join(f"{cell};a\n" for cell in cells))["x"].tolist() == cells


def test_formulas_and_error_cells(workbook, tmp_path):
    with pytest.raises(ValueError, match="Line 3, column 'x' holds '#DIV/0!'"):
        read_table(workbook([["x"], [1], ["#DIV/0!"]]))
    path = workbook([["x"], [1], ["=A2+1"]])
    with pytest.raises(ValueError, match="Cell A3 .* no saved result"):
        read_table(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", old.read(name)))
    assert_is(read_table(tmp_path / "saved.xlsx"), {"x": [1, 2]})


def test_a_stray_cell_far_away_does_not_fill_memory(workbook):
    path = workbook([["x"]] + [[1]] * 400 + [[None] * 16_000 + ["stray"]])
    with pytest.raises(ValueError, match="over 5,000,000 cells"):
        read_table(path)


@pytest.mark.parametrize("seed", range(10))
def test_what_pandas_saves_comes_back(read, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "whole": rng.integers(-999, 10**9, size=30),
            "word": rng.choice(["a,b", "c;d", 'e "f"', "g\nh", "None", "男"], size=30),
            "real": rng.normal(size=30) * 10.0 ** rng.integers(-30, 30, size=30),
        }
    )
    saved = table.to_csv(sep=",;\t"[seed % 3], decimal=".,"[seed % 2])
    assert_frame_equal(read(saved), table, rtol=1e-14, atol=0)


def test_both_unicode_spellings_of_an_accent_are_one_category(tmp_path):
    table = pd.DataFrame({"drink": ["caf\u00e9", "cafe\u0301", "tea"], "cups": [1, 2, 4]})
    table.to_csv(tmp_path / "a.csv", index=False)
    table.to_excel(tmp_path / "a.xlsx", index=False)
    for name in ["a.csv", "a.xlsx"]:
        assert list(read_table(tmp_path / name)["drink"]) == ["caf\u00e9", "caf\u00e9", "tea"]


@pytest.mark.parametrize(
    ("name", "shape", "gaps"),
    [
        ("r_style_na.csv", (12, 3), 5),
        ("question_marks.csv", (4, 3), 2),
        ("dashes.csv", (4, 3), 2),
        ("spaces_and_tab.data", (4, 4), 0),
        ("garden.arff", (8, 3), 0),
    ],
)
def test_files_from_other_programs(name, shape, gaps):
    table = read_table(HARD / name)
    assert (table.shape, table.isna().sum().sum()) == (shape, gaps)


def test_oranges_lines_of_types_and_roles():
    with pytest.raises(ValueError, match=r"skip_lines=\[2, 3\]"):
        read_table(HARD / "three_header_lines.tab")
    assert len(read_table(HARD / "three_header_lines.tab", skip_lines=[2, 3])) == 4


def test_counts_with_words_are_first_offered_as_text_all_at_once():
    with pytest.raises(ValueError) as error:
        read_table(HARD / "counts_and_words.csv")
    assert remedies(error.value)[0] == ("text", ["rooms", "beds"])


@pytest.mark.parametrize(
    ("content", "first_row"),
    [
        ("5.1,3.5,setosa\n4.9,?,setosa\n\n", [5.1, 3.5, "setosa"]),
        ("39, State-gov, <=50K\n50, ?, >50K\n", [39, "State-gov", "<=50K"]),
        ("p,x,s\ne,x,s\ne,b,?\n", ["p", "x", "s"]),
        ('18.0   8   3504.\t"big car"\n15.0   8   ?\t"old van"\n', [18, 8, 3504, "big car"]),
        ("15.26\t14.84\t1\n14.88\t\t14.57\t1\n14.29\t14.09\t2\n", [15.26, 14.84, 1]),
        (" 1  1  3\n 2  1  2\n10  2  3\n", [1, 1, 3]),
        ("1,,a,\n2,,b,\n", [1, "a"]),
        ("A11 6 A34\nA12 48 A32\n", ["A11", 6, "A34"]),
    ],
)
def test_uci_files_have_no_header(read, content, first_row):
    table = read(content, name="uci.data")
    assert (table.columns[0], table.iloc[0].tolist()) == ("column 1", first_row)


ARFF = r"""% A comment, with 'a quote
@RELATION 'a garden'
@attribute 'stem height' REAL % in cm
@attribute grade{1, 2}
@attribute	"note" string
@attribute sown date "yyyy-MM-dd HH:mm"
@attribute 花 {NA, 'a, b', 红}

@DATA
1.5, 2, 'it\'s 5%', "2026-03-01 09:30", 'a, b'
% Another comment
?,1,'?',?,红
{2 "two\nlines", 3 ?}
"""


def test_arff(read):
    expected = {
        "stem height": [1.5, GAP, 0],
        "grade": ["2", "1", "1"],
        "note": ["it's 5%", "?", "two\nlines"],
        "sown": ["2026-03-01 09:30", GAP, GAP],
        "花": ["a, b", "红", "NA"],
    }
    assert_is(read(ARFF), expected)


# Several doubts in one file, so that each remedy has to keep those that came before it.
DOUBTFUL = [
    "x,y,z\n1,no,EU\nten,No,NA\n3,no,US\nx,y,z\n4\n5,yes,EU\nTotal,,\n",
    "x;y;z\ncm;kg;m\n1.234;5%;1\n950;0.5;2+\n3;6%;3\n4;7%;4",
    "x,y\na,1\n小计,1\nb,2\n小计,2\n合计,3\nc,1,1\nSource: us,",
    "x,y\n1,1\n2,1\n4,1\nx,y\n7,3",
    "Survey, March, by, us\nx,y\n1,2\n3,4",
    "x,y\na,b,c\nd,e,f\ng,h,i",
    "1,a\n2,b\nmany,A\n4,a",
    "x,y\n1,it's\n2,It's\nn.d.,#REF!\n4,it's",
    *(HARD / name for name in ["counts_and_words.csv", "three_header_lines.tab"]),
]


@pytest.mark.parametrize("source", DOUBTFUL, ids=range(len(DOUBTFUL)))
def test_every_remedy_works_word_for_word(read, source):
    def follow(options, seen):
        try:
            table = (read if isinstance(source, str) else read_table)(source, **options)
        except ValueError as error:
            assert str(error) not in seen and len(seen) < 10
            assert remedies(error), f"{options} leads to: {error}"
            for option, value in remedies(error):
                follow(options | {option: value}, [*seen, str(error)])
        else:
            assert seen and len(table)

    follow({}, [])


def test_plain_numbers_read_the_same_beside_a_code(read):
    """A leading zero anywhere takes the whole file off pandas' quick way."""
    rows = ["1,2.5,NA,1e3,-", "+2, .5,3,-1E-2,4"]
    quick = read("a,b,c,d,e\n" + "\n".join(rows))
    careful = read("a,b,c,d,e,code\n" + "\n".join(f"{row},007" for row in rows))
    assert_is(careful.drop(columns="code"), quick)
