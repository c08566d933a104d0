"""ID3 on the book's table, and where it stops."""

from itertools import product

import pytest
from tree_tables import EAGER, LOANS, column

from slm_helpers import (
    C45Classifier,
    CARTClassifier,
    ID3Classifier,
)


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


def test_zero_gain_stops_id3_but_cart_learns_xor():
    assert ID3Classifier().fit(column(*"ppqqqq"), list("ababab")).get_n_leaves() == 1
    for levels in [(0, 1), "ft"]:
        X, y = [[a, b] for a in levels for b in levels], [0, 1, 1, 0]
        assert ID3Classifier().fit(X, y).get_n_leaves() == 1
        assert CARTClassifier().fit(X, y).get_n_leaves() == 4


def test_a_gain_that_is_only_rounding_splits_nothing():
    for a, b, times in product(range(1, 5), repeat=3):
        X, y = column(*"p" * (a + b), *"q" * (a + b) * times), ([0] * a + [1] * b) * (1 + times)
        assert not ID3Classifier().fit(X, y).candidates(X, y)["best"].any()
