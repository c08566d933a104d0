"""The book's trees, awkward inputs, and what a tree says about itself."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from slm_helpers import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    CTreeClassifier,
    CTreeRegressor,
    ID3Classifier,
    estimated_errors,
    load,
    plot_tree,
)

LOANS = load("loans").iloc[:, :-1], load("loans")["approved"]
EAGER = [
    ID3Classifier(),
    ID3Classifier("gain_ratio"),
    C45Classifier(None, 1),
    CARTClassifier(),
    CARTClassifier("entropy"),
    CTreeClassifier(0, min_samples_split=2, min_samples_leaf=1),
]
each_classifier = pytest.mark.parametrize("model", EAGER, ids=repr)


def column(*values):
    return [[value] for value in values]


@pytest.mark.parametrize("model", [*EAGER[:5], C45Classifier()], ids=repr)
def test_the_loan_tree(model):
    assert model.fit(*LOANS).rules().splitlines() == [
        "IF house = no AND job = no THEN no (6 of 6 rows)",
        "IF house = no AND job = yes THEN yes (3 of 3 rows)",
        "IF house = yes THEN yes (6 of 6 rows)",
    ]


def test_epsilon_stops_below_the_gain_or_the_ratio():
    def leaves(criterion, epsilon):
        return ID3Classifier(criterion, epsilon).fit(*LOANS).get_n_leaves()

    assert [leaves("gain", 0.419), leaves("gain", 0.421)] == [3, 1]
    assert [leaves("gain_ratio", 0.432), leaves("gain_ratio", 0.433)] == [3, 1]
    assert ID3Classifier(epsilon=1).fit(column("p", "q"), [0, 1]).get_n_leaves() == 2


def test_the_regression_stump_of_table_5_2():
    table = load("table_5_2")
    nodes = CARTRegressor(max_depth=1).fit(table[["x"]], table["y"]).nodes()
    assert nodes["threshold"][0] == 5.5
    assert list(nodes["prediction"][1:]) == approx([5.06, 8.176])
    assert nodes["cost"][1:].sum() == approx(3.3587, abs=1e-4)


@each_classifier
def test_column_order_does_not_matter(model):
    rows = [[a, b] for a in "ft" for b in "ft"] * 2
    both = [row == ["t", "t"] for row in rows]
    assert list(model.fit(rows, both).predict(rows)) == both
    X, y = LOANS
    for order in [[3, 2, 1, 0], [1, 3, 0, 2], [2, 0, 3, 1]]:
        assert model.fit(X.iloc[:, order], y).score(X.iloc[:, order], y) == 1


def test_zero_gain_stops_id3_but_cart_learns_xor():
    assert ID3Classifier().fit(column(*"ppqqqq"), list("ababab")).get_n_leaves() == 1
    for levels in [(0, 1), "ft"]:
        X, y = [[a, b] for a in levels for b in levels], [0, 1, 1, 0]
        assert ID3Classifier().fit(X, y).get_n_leaves() == 1
        assert CARTClassifier().fit(X, y).get_n_leaves() == 4


@each_classifier
def test_gaps_and_unseen_categories_go_down_every_branch(model):
    model.fit(column("red", "red", "blue") * 2, list("aab") * 2)
    assert model.get_n_leaves() == 2
    assert model.predict_proba([["green"], [None]]) == approx(np.array([[2 / 3, 1 / 3]] * 2))
    model.fit(column(0, 0, 0, 1, 1), list("aaabb"))
    assert model.predict_proba([[np.nan]])[0] == approx([0.6, 0.4])
    assert model.visits([np.nan]) == approx({0: 1, 1: 0.6, 2: 0.4})


@each_classifier
@pytest.mark.parametrize(
    "low, high",
    [
        (20240103, 20240104),
        (1e-8, 3e-8),
        (0.3, 0.1 + 0.2),
        (6e99, 9e99),
        (-9e99, 9e99),
        (2e-100, 3e-100),
    ],
)
def test_close_or_huge_values_are_told_apart_also_in_print(model, low, high):
    X, y = column(low, high) * 2, list("abab")
    assert list(model.fit(X, y).predict(X)) == y
    assert low <= float(model.branch_label(1).split()[1]) < high


def test_each_algorithm_places_its_threshold():
    X, y = [["p", 1], ["p", 9], ["q", 4], ["q", 4], ["q", 6]] * 9, list("abccc") * 9
    thresholds = [model.fit(X, y).nodes()["threshold"].dropna().item() for model in EAGER]
    assert thresholds == [5, 5, 4, 5, 5, 1]


def test_a_printed_midpoint_is_the_one_in_use():
    assert "x0 <= 0.002 THEN a" in CARTClassifier().fit(column(0.001, 0.003), ["a", "b"]).rules()
    model = CARTClassifier().fit(column(0.1, 0.7), ["a", "b"])
    assert (model.branch_label(1), model.predict([[0.4]])[0]) == ("≤ 0.4", "a")


@pytest.mark.parametrize(
    "y, leaves",
    [
        ([1e9, 1e9, 1e9 + 1, 1e9 + 1], 2),
        ([1e15, 1e15, 1e15 + 1, 1e15 + 1], 2),
        ([3.3] * 7, 1),
        ([0, 1, 0, 1, 1e9], 5),
        ([1e12, 0, 1e-6, 0, 1e-6], 5),
        ([0, 1e-100, 3e-100], 3),
        ([-9e99, 6e99, 9e99], 3),
    ],
)
def test_regression_at_any_scale(y, leaves):
    X = column(*range(len(y)))
    model = CARTRegressor().fit(X, y)
    assert (model.get_n_leaves(), list(model.predict(X))) == (leaves, y)


def test_ties_go_to_the_first_column_the_lowest_cut_and_the_first_class():
    model = CARTRegressor().fit([[1, 1], [2, 2], [3, 3]], [0, 1, 0])
    assert model.nodes().loc[0, ["feature", "threshold"]].tolist() == ["x0", 1.5]
    assert CARTClassifier().fit(column(1, 1), ["b", "a"]).predict([[1]])[0] == "a"
    X, y = column(*range(60)), list("a" * 10 + "b" * 20 + "a" * 20 + "b" * 10)
    assert CARTClassifier().fit(X, y).predict([[None]])[0] == "a"


def test_a_deep_tree_fits_pickles_and_prints():
    X, y = column(*range(1200)), np.arange(1200) % 2
    model = pickle.loads(pickle.dumps(CARTClassifier().fit(X, y)))
    assert (model.score(X, y), model.get_depth()) == (1, 1199)
    assert "cut short: 50 of 1,200 rules" in model.rules()
    assert len(model.rules(None).splitlines()) == 1200
    assert "cut short" in model.explain([1199])
    assert model.predict_proba([[None]])[0] == approx([0.5, 0.5])
    assert model.pruning_path()["n_leaves"].iloc[-1] == 1


@pytest.mark.parametrize("model", [ID3Classifier(), CARTClassifier()], ids=repr)
def test_many_gaps_leave_fewer_leaves_than_rows(model):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((1000, 10)) < 0.3, np.nan, rng.normal(size=(1000, 10)))
    tree = model.fit(X, rng.integers(0, 2, 1000)).tree_
    assert 100 < model.get_n_leaves() < 1000
    assert tree.weight[tree.is_leaf].sum() == approx(1000)


@pytest.mark.parametrize("model", [*EAGER[::3], C45Classifier(), CTreeClassifier()], ids=repr)
def test_100_000_distinct_strings(model):
    ids, y = pd.DataFrame({"id": np.arange(100_000).astype(str)}), np.arange(100_000) % 4 == 0
    model.fit(ids, y)
    assert model.predict_proba("new" + ids).mean(axis=0) == approx([0.75, 0.25])
    assert len(model.rules()) + len(model.explain(["new"])) < 10_000


def test_a_split_that_would_exhaust_memory_names_its_column():
    ids = pd.DataFrame({"id": [str(i) if i % 2 else None for i in range(20_000)]})
    with pytest.raises(ValueError, match="'id' has so many categories and gaps"):
        ID3Classifier().fit(ids, np.arange(20_000) % 3)


def test_ctree_statistic_and_why_it_stops():
    X, y = column(*[0] * 5, *[1] * 5), [0] * 5 + [1] * 5
    tests = CTreeClassifier(min_samples_split=2).fit(X, y).node_tests().loc["x0"]
    assert [tests["statistic"], tests["p_value"]] == approx([9, 0.0026998], abs=1e-7)
    assert "10 rows are too few" in CTreeClassifier().fit(X, y).rules()
    assert "no cut leaves 7 rows" in CTreeRegressor(min_samples_split=2).fit(X, y).explain([0])
    assert "not significant" in CTreeClassifier().fit(X * 2, [0, 1] * 10).rules()


@pytest.mark.parametrize("model", [CTreeClassifier(), CTreeRegressor()], ids=repr)
def test_ctree_tests_the_known_rows(model):
    penguins = load("penguins")
    X, y = penguins[["bill_depth_mm", "sex"]], penguins["species"].factorize()[0]
    found = model.fit(X, y).node_tests()["statistic"]
    for name in X:
        known = X[name].notna()
        alone = model.fit(X.loc[known, [name]], y[known]).node_tests()["statistic"]
        assert found[name] == approx(alone[name])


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


def test_feature_importances_share_out_the_fall_in_impurity():
    assert CARTClassifier().fit(*LOANS).feature_importances_ == approx([0, 4 / 7.2, 3.2 / 7.2, 0])


def test_estimated_errors_match_quinlans_example():
    assert estimated_errors(np.array([6, 9, 1]), 0) / [6, 9, 1] == approx(
        [0.206, 0.143, 0.750], abs=5e-4
    )
    assert estimated_errors(3, 2.6) == approx(3)


def test_the_picture_of_a_one_leaf_ctree_says_why():
    ax = plot_tree(CTreeClassifier().fit(*LOANS))
    assert "15 rows are too few" in " ".join(text.get_text() for text in ax.texts)
    plt.close(ax.figure)


def test_above_twelve_categories_cart_orders_them_by_each_common_class():
    codes = np.repeat(np.arange(30), 2)
    y = np.where(codes % 2, "z", np.where(codes % 4, "a", "b"))
    tree = CARTClassifier(max_depth=1).fit(column(*codes.astype(str)), y).tree_
    assert sorted(tree.value[1:, 2]) == [0, 1]
