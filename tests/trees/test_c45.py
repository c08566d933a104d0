"""C4.5's estimate of errors, and its limits. test_trees_reference.py compares it with J48."""

import numpy as np
import pytest
from pytest import approx
from tree_tables import column

from slm_helpers import C45Classifier, estimated_errors


def test_estimated_errors_match_quinlans_example():
    assert estimated_errors(np.array([6, 9, 1]), 0) / [6, 9, 1] == approx(
        [0.206, 0.143, 0.750], abs=5e-4
    )
    assert estimated_errors(3, 2.6) == approx(3)


def test_a_threshold_on_the_midpoint_is_not_lost_to_rounding():
    X, y = [["p", 0.1], ["p", 0.7], ["q", 0.4], ["q", 0.4]] * 9, list("abcc") * 9
    assert C45Classifier().fit(X, y).nodes()["threshold"].dropna().item() == 0.4


def test_min_cases_is_needed_in_two_branches():
    X, y = column(*"pppqqqr"), list("aaabbbb")
    assert [C45Classifier(None, m).fit(X, y).get_n_leaves() for m in (3, 3.5)] == [3, 1]


@pytest.mark.parametrize(("n_known", "n_leaves"), [(1900, 2), (2100, 1)])
def test_a_split_must_correct_a_thousandth_of_a_row(n_known, n_leaves):
    """The gap's share in p, 2 / n_known, is all that is corrected. `J48 -U` gives these sizes."""
    X, y = column(*"pp", *"q" * (n_known - 2), None), [*"ab", *"a" * (n_known - 2), "b"]
    assert C45Classifier(None).fit(X, y).get_n_leaves() == n_leaves
