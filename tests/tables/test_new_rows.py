import numpy as np
import pandas as pd
import pytest

from slm_helpers import read_new_rows, save_table

LIKE = pd.DataFrame({"age": [30, 40], "region": ["NA", "EU"]})


@pytest.fixture
def read(tmp_path):
    def read(content, read_options=None, **new_options):
        (tmp_path / "new.csv").write_text(content, encoding="utf-8")
        return read_new_rows(tmp_path / "new.csv", LIKE, read_options or {}, **new_options)

    return read


def test_columns_keep_the_kinds_and_the_gaps_that_they_had(read):
    rows = read("region,age,id\nNA,09,1.10\n?,-,x\n7,5,2", {"skip_lines": [2], "header": 9})
    expected = {"region": ["NA", np.nan, "7"], "age": [9, np.nan, 5], "id": ["1.10", "x", "2"]}
    pd.testing.assert_frame_equal(rows, pd.DataFrame(expected, [1, 2, 3]))


def test_an_error_names_the_file_and_a_remedy_that_works(read):
    content, options = "age,region\nten,EU\n-9,EU\nold,NA", {"replace": {"age": {"-9": ""}}}
    fix = {"age": {"-9": "", "ten": "", "old": ""}}
    with pytest.raises(ValueError, match="new.csv: Line 2, column 'age'.*new_options") as error:
        read(content, options)
    assert f"replace={fix}" in str(error.value) and "text=" not in str(error.value)
    assert read(content, options, replace=fix)["age"].isna().all()
    with pytest.raises(ValueError, match="new.csv: There is no column 'age'. Did you mean 'Age'"):
        read("Age,region\n1,EU")


def test_only_a_workbook_is_saved(tmp_path):
    with pytest.raises(ValueError, match="'a.xlsx'"):
        save_table(LIKE, tmp_path / "a.csv")


def test_no_file_is_overwritten(tmp_path):
    (tmp_path / "a.xlsx").write_text("my work")
    with pytest.raises(FileExistsError, match="another name"):
        save_table(LIKE, tmp_path / "a.xlsx")
    assert (tmp_path / "a.xlsx").read_text() == "my work"
