"""What a tree says about itself."""

import numpy as np
import pandas as pd
import pytest
from tree_tables import LOANS, column

from slm_helpers import (
    CARTClassifier,
    CARTRegressor,
    CTreeClassifier,
    ID3Classifier,
    load,
)


def test_a_printed_midpoint_is_the_one_in_use():
    assert "x0 <= 0.002 THEN a" in CARTClassifier().fit(column(0.001, 0.003), ["a", "b"]).rules()
    model = CARTClassifier().fit(column(0.1, 0.7), ["a", "b"])
    assert (model.branch_label(1), model.predict([[0.4]])[0]) == ("≤ 0.4", "a")


def test_rules_merge_conditions_and_explain_follows_the_row():
    iris = load("iris")
    model = CTreeClassifier().fit(iris.iloc[:, :-1], iris["species"])
    rule = "IF 1.9 < petal_length <= 4.8 AND petal_width <= 1.7 THEN versicolor (45 of 46 rows)"
    assert rule in model.rules().splitlines()
    assert model.explain(iris.iloc[0, ::-1]).splitlines() == [
        "petal_length = 1.4, which is <= 1.9",
        "leaf: setosa (50 of 50 rows)",
        "prediction: setosa, with probability 1",
    ]
    row = {"house": None, "job": "no", "age": "old", "credit": "good"}
    assert ID3Classifier().fit(*LOANS).explain(row).splitlines() == [
        "house is a gap, so the row goes down every branch",
        "  60.0% of the row: house = no",
        "    job = no",
        "    leaf: no (6 of 6 rows)",
        "  40.0% of the row: house = yes",
        "    leaf: yes (6 of 6 rows)",
        "prediction: no, with probability 0.6",
    ]


def test_all_rules_name_all_categories():
    names = [f"town {i}" for i in range(60)]
    model = CARTClassifier().fit(column(*names), np.arange(60) % 2)
    assert all(f"{name}," in model.rules(None).replace("}", ",") for name in names)
    assert model.rules().count("... and 10 more") == 2


@pytest.mark.parametrize("mark", ["\n", "\r\n", "\v", "\x85", "\u2028"])
def test_a_line_break_in_a_name_starts_no_new_line(mark):
    X = pd.DataFrame({f"my{mark}column": [f"p{mark}q", "r"]})
    model = ID3Classifier().fit(X, [f"a{mark}b", "c"])
    assert len(model.rules(None).splitlines()) == 2
    assert len(model.explain(X.iloc[0]).splitlines()) == 3
    assert f"THEN a{repr(mark)[1:-1]}b" in model.rules()


def test_large_means_and_light_leaves_keep_their_digits():
    model = CARTRegressor().fit(column(0, 1), [1234567.8, 3], sample_weight=[1, 1e-5])
    assert model.rules().splitlines() == [
        "IF x0 <= 0.5 THEN 1234568 (mean of 2 rows)",
        "IF x0 > 0.5 THEN 3 (mean of 2e-05 rows)",
    ]
