"""CART's cuts, subsets and minimum sizes."""

import numpy as np
import pytest
from pytest import approx
from tree_tables import column

from slm_helpers import (
    CARTClassifier,
    CARTRegressor,
    load,
)


def test_the_regression_stump_of_table_5_2():
    table = load("table_5_2")
    nodes = CARTRegressor(max_depth=1).fit(table[["x"]], table["y"]).nodes()
    assert nodes["threshold"][0] == 5.5
    assert list(nodes["prediction"][1:]) == approx([5.06, 8.176])
    assert nodes["cost"][1:].sum() == approx(3.3587, abs=1e-4)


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


def test_above_twelve_categories_cart_orders_them_by_each_common_class():
    codes = np.repeat(np.arange(30), 2)
    y = np.where(codes % 2, "z", np.where(codes % 4, "a", "b"))
    tree = CARTClassifier(max_depth=1).fit(column(*codes.astype(str)), y).tree_
    assert sorted(tree.value[1:, 2]) == [0, 1]


def test_twelve_categories_of_many_classes_get_the_best_of_all_subsets():
    subsets = np.arange(1, 2**11)[:, None] >> np.arange(12) & 1
    for seed in range(40):  # On most tables, ordering the categories finds the best too.
        counts = np.random.default_rng(seed).integers(1, 6, (12, 6))
        category, y = np.divmod(np.arange(72).repeat(counts.ravel()), 6)
        sides = np.array([subsets @ counts, (1 - subsets) @ counts])
        costs = sides.sum(axis=2) - (sides**2).sum(axis=2) / sides.sum(axis=2)
        nodes = CARTClassifier(max_depth=1).fit(column(*category.astype(str)), y).nodes()
        assert nodes["cost"][1:].sum() == approx(costs.sum(axis=0).min())


def test_the_minimum_sizes_are_inclusive():
    def leaves(**sizes):
        return CARTClassifier(**sizes).fit(column(*range(6)), list("aaabbb")).get_n_leaves()

    assert [leaves(min_samples_split=6), leaves(min_samples_split=7)] == [2, 1]
    assert [leaves(min_samples_leaf=3), leaves(min_samples_leaf=4)] == [2, 1]


def test_the_order_by_the_commonest_class_is_not_the_only_one_tried():
    codes = np.repeat(np.arange(30), 5)
    y = np.where(np.arange(150) % 5 < 3, "common", np.where(codes % 2, "odd", "even"))
    tree = CARTClassifier(max_depth=1).fit(column(*codes.astype(str)), y).tree_
    assert sorted(tree.value[1:, 2]) == approx([0, 0.4])


def test_a_minimum_size_can_join_the_lowest_and_the_highest_category():
    X, y = column(*"pp", *"qqqq", *"rrrr", "s"), [0] * 2 + [50] * 4 + [51] * 4 + [52]
    assert CARTRegressor(min_samples_leaf=3).fit(X, y).branch_label(1) == "p, s"
