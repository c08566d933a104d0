import math

import numpy as np
import pytest
from pytest import approx

from slm_helpers import conditional_entropy, entropy, gain_ratio, gini, information_gain, load


def test_the_books_loan_table():
    X, y = load("loans").iloc[:, :-1], load("loans")["approved"]
    assert entropy(y) == approx(0.970951, abs=1e-6)
    assert gini(y) == approx(0.48)
    gains = [information_gain(y, X[name]) for name in X]
    assert gains == approx([0.083007, 0.323650, 0.419973, 0.362990], abs=1e-6)
    ratios = [gain_ratio(y, X[name]) for name in X]
    assert ratios == approx([0.0524, 0.3524, 0.4325, 0.2319], abs=5e-5)
    rest = X["house"] == "no"
    assert entropy(y[rest]) == approx(0.918296, abs=1e-6)
    gains = [information_gain(y[rest], X.loc[rest, name]) for name in ["age", "job", "credit"]]
    assert gains == approx([0.251629, 0.918296, 0.473851], abs=1e-6)


def test_gini_after_the_binary_splits_of_example_5_4():
    loans = load("loans")
    after = {
        ("age", "young"): 0.44,
        ("age", "middle"): 0.48,
        ("age", "old"): 0.44,
        ("job", "yes"): 0.32,
        ("house", "yes"): 0.27,
        ("credit", "excellent"): 0.36,
        ("credit", "good"): 0.47,
        ("credit", "fair"): 0.32,
    }
    for (name, value), expected in after.items():
        sides = loans.groupby(loans[name] == value)["approved"]
        assert sum(len(y) / 15 * gini(y) for _, y in sides) == approx(expected, abs=0.005)


def test_gain_ratio_resists_a_many_valued_feature():
    y, ids, f = list("aaaabbbb"), [f"r{i}" for i in range(8)], list("pppppqqq")
    assert [information_gain(y, ids), information_gain(y, f)] == approx([1, 0.548795], abs=1e-6)
    assert [gain_ratio(y, ids), gain_ratio(y, f)] == approx([1 / 3, 0.574995], abs=1e-6)
    assert gain_ratio(y, ["c"] * 8) == 0


def test_zeros_are_exact_and_positive():
    zeros = [entropy(list("aaa")), gini(list("aaa")), conditional_entropy(list("ab"), list("pq"))]
    zeros += [
        information_gain(list("ababab"), list("ppqqqq")),
        gain_ratio(list("ababab"), list("ppqqqq")),
    ]
    assert [repr(zero) for zero in zeros] == ["0.0"] * 5


def test_gaps_scale_the_gain_and_count_as_a_branch():
    y, x = list("aabb"), ["p", None, "q", np.nan]
    assert (information_gain(y, x), gain_ratio(y, x)) == approx((0.5, 0.5 / 1.5))
    assert information_gain(y, [None] * 4) == 0


def test_two_id_columns_need_no_square_table():
    ids = np.arange(100_000).astype(str)
    assert information_gain(ids, ids) == approx(math.log2(100_000))


@pytest.mark.parametrize("seed", range(30))
def test_gain_is_symmetric_and_lies_between_zero_and_the_entropy(seed):
    rng = np.random.default_rng(seed)
    y, x = rng.integers(0, rng.integers(1, 6, (2, 1)), (2, rng.integers(1, 40)))
    gain = information_gain(y, x)
    assert 0 <= gain <= entropy(y)
    assert gain == approx(information_gain(x, y), abs=1e-12)
    assert gain == approx(entropy(y) - conditional_entropy(y, x), abs=1e-12)


@pytest.mark.parametrize(
    "y, x, cause",
    [
        ([], [], "empty"),
        (list("ab"), ["p"], "y has 2 values but x has 1"),
        (["a", None], list("pq"), "gap in row 1"),
        (list("ab"), np.eye(2), "one column"),
        ("play", "wind", "not a column's name"),
        (list("abab"), "wind", "x must be a sequence"),
        ({"a": 9, "b": 5}, list("pq"), "or its counts"),
        (load("loans")["job"].value_counts(), list("pq"), "or its counts"),
        ([0.5, 0.5], list("pq"), "not shares"),
        (3, list("pq"), "sequence"),
    ],
)
def test_bad_input(y, x, cause):
    with pytest.raises(ValueError, match=cause):
        information_gain(y, x)
