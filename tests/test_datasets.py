from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from slm_helpers.datasets import NAMES, load

# Rows, features, target, and rows with a gap.
TABLES = {
    "breast_cancer": (569, 30, "diagnosis", 0),
    "diabetes": (442, 10, "progression", 0),
    "flights": (8000, 7, "late", 0),
    "house_votes": (435, 16, "party", 203),
    "iris": (150, 4, "species", 0),
    "loans": (15, 4, "approved", 0),
    "loans_zh": (15, 4, "类别", 0),
    "penguins": (344, 6, "species", 11),
    "table_4_1": (15, 2, "Y", 0),
    "table_5_2": (10, 1, "y", 0),
    "titanic": (2201, 3, "survived", 0),
    "weather": (14, 4, "play", 0),
    "weather_numeric": (14, 4, "play", 0),
    "wine": (178, 13, "cultivar", 0),
}


@pytest.mark.parametrize("name", NAMES)
def test_shape_target_and_gaps(name):
    table = load(name)
    gaps = table.isna().any(axis=1).sum()
    assert (len(table), table.shape[1] - 1, table.columns[-1], gaps) == TABLES[name]


@pytest.mark.parametrize("name", TABLES)
def test_every_table_is_documented_and_credited(name):
    assert f'"{name}"' in load.__doc__
    assert f"`{name}`" in (files("slm_helpers.data") / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_values_equal_scikit_learn(name):
    theirs, ours = getattr(datasets, f"load_{name}")(), load(name)
    np.testing.assert_array_equal(ours.iloc[:, :-1], theirs.data)
    assert list(ours.iloc[:, -1]) == list(theirs.target_names[theirs.target])


def test_loans_are_the_same_table_in_both_languages():
    english, chinese = load("loans"), load("loans_zh")
    assert list(english) == ["age", "job", "house", "credit", "approved"]
    assert english["approved"].value_counts().to_dict() == {"yes": 9, "no": 6}
    codes = [pd.factorize(table.to_numpy().ravel())[0] for table in (english, chinese)]
    np.testing.assert_array_equal(*codes)


def test_coded_categories_have_a_category_dtype():
    assert list(load("table_4_1")["X1"].cat.categories) == [1, 2, 3]


def test_each_call_gives_a_fresh_table():
    first = load("iris")
    first.iloc[0, 0] = 99.0
    assert load("iris").iloc[0, 0] == 5.1


@pytest.mark.parametrize("name", ["Iris", "my_file.csv", None, ["iris"]])
def test_an_unknown_name_lists_the_known_ones(name):
    with pytest.raises(ValueError, match="Choose one of: breast_cancer, .*iris.*read_table"):
        load(name)
