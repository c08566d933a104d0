"""The tests of a conditional inference tree, and why it stops."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx
from tree_tables import LOANS, column, random_table

from slm_helpers import (
    CTreeClassifier,
    CTreeRegressor,
    load,
    plot_tree,
)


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


def test_the_picture_of_a_one_leaf_ctree_says_why():
    ax = plot_tree(CTreeClassifier().fit(*LOANS))
    assert "15 rows are too few" in " ".join(text.get_text() for text in ax.texts)
    plt.close(ax.figure)


def test_a_pruned_ctree_keeps_each_nodes_tests_and_blames_no_test():
    X, y = random_table(0, 400)
    model = CTreeClassifier().fit(X, y)
    pruned = model.collapse([1])
    for node, origin in enumerate(pruned.tree_.origin):
        assert pruned.node_tests(node).equals(model.node_tests(origin))
    assert model.tree_.p_value[0] == approx(model.node_tests()["adjusted_p"].min(), abs=0)
    assert "because" not in model.prune(np.inf).rules()


def test_the_first_of_two_columns_with_the_same_test_is_asked():
    for seed in range(10):
        x, noise = np.random.default_rng(seed).normal(size=(2, 100))
        model = CTreeRegressor().fit(np.c_[x * 0.1 + 3, x], x + noise / 4)
        assert set(model.nodes()["feature"].dropna()) == {"x0"}


def test_a_numeric_target_of_any_unit_gets_the_same_tree():
    X, y = random_table(0, 300, n_classes=4)  # With four classes, y rises with the features.
    trees = [CTreeRegressor().fit(X, y * unit).nodes()["branch"] for unit in (1, 1e-30, 1e30)]
    assert len(trees[0]) > 1 and trees[0].equals(trees[1]) and trees[0].equals(trees[2])


def test_the_one_percent_is_of_the_known_rows():
    X, y = column(*range(1000), *[None] * 1000), np.arange(2000) < 11
    assert CTreeClassifier(max_depth=1).fit(X, y).branch_label(1) == "≤ 10"


def test_a_target_that_is_constant_in_the_known_rows_has_no_test():
    X, y = column(None, *range(30)), [7.7] + [0.1] * 30
    assert list(CTreeRegressor().fit(X, y).node_tests().loc["x0"]) == [0, 0, 1, 1]


def test_less_than_one_known_row_has_no_test():
    X, y = random_table(0, 300, gaps=0.6)
    model = CTreeClassifier(0, min_samples_split=2, min_samples_leaf=1).fit(X, y)
    assert all(model.node_tests(node)["statistic"].min() >= 0 for node in model.nodes().index)
