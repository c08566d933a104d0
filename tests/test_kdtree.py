"""The book's kd-tree: its example, its recorded search, and agreement with brute force."""

import numpy as np
import pytest

from slm_helpers import KDTree
from slm_helpers.distances import minkowski

BOOK = [(2, 3), (5, 4), (9, 6), (4, 7), (8, 1), (7, 2)]


def test_example_3_2():
    tree = KDTree(BOOK)
    assert tree.root == 5
    assert tree.left.tolist() == [-1, 0, 4, -1, -1, 1]
    assert tree.right.tolist() == [-1, 3, -1, -1, -1, 2]
    assert tree.depth.tolist() == [2, 1, 1, 2, 2, 0]
    assert tree.axis.tolist() == [0, 1, 1, 0, 0, 0]


def test_exercise_3_2():
    distances, rows = KDTree(BOOK).query((3, 4.5), k=3)
    assert rows.tolist() == [0, 1, 3]
    assert distances == pytest.approx([1.8028, 2.0616, 2.6926], abs=1e-4)


def test_the_steps_of_exercise_3_2():
    steps = KDTree(BOOK).steps((3, 4.5))
    assert [step[:3] for step in steps] == [
        ("descend", 5, ()),
        ("descend", 1, ()),
        ("descend", 3, ()),
        ("measure", 3, (3,)),
        ("measure", 1, (1,)),
        ("cross", 1, (1,)),
        ("descend", 0, (1,)),
        ("measure", 0, (0,)),
        ("measure", 5, (0,)),
        ("skip", 5, (0,)),
    ]
    radii = [np.inf] * 3 + [2.6926] + [2.0616] * 3 + [1.8028] * 3
    assert [step.radius for step in steps] == pytest.approx(radii, abs=1e-4)


def test_backtracking():
    distances, rows = KDTree([(0, 0), (5, 9), (6, 0)]).query((4, 0))
    assert (distances.tolist(), rows.tolist()) == ([2], [2])


def test_duplicates_keep_the_tree_shallow():
    tree = KDTree(np.ones((3000, 2)))
    assert tree.depth.max() == 11
    assert tree.query((1, 1), k=3)[1].tolist() == [0, 1, 2]


def test_the_search_skips_most_of_a_plane():
    tree = KDTree(np.random.default_rng(0).random((2000, 2)))
    assert sum(step.action == "measure" for step in tree.steps((0.5, 0.5))) < 100


@pytest.mark.parametrize("p", [0.5, 1, 1.5, 2, 3, 200, np.inf])
@pytest.mark.parametrize("scale", [1, 0.1, 1e-90, 1e99])
def test_equals_brute_force(p, scale):
    rng = np.random.default_rng(1)
    for _ in range(25):
        n_rows, n_columns = rng.integers(1, 40), rng.integers(1, 4)
        point, *points = rng.integers(rng.choice([2, 5]), size=(n_rows + 1, n_columns)) * scale
        if rng.random() < 0.3:
            points = points * rng.random((n_rows, n_columns))
        k, expected = rng.integers(1, n_rows + 1), minkowski(points, point, p)
        distances, rows = KDTree(points).query(point, k, p)
        places = np.isclose(expected[:, None], np.sort(expected), rtol=1e-9, atol=0).argmax(axis=1)
        np.testing.assert_array_equal(rows, places.argsort(kind="stable")[:k])
        np.testing.assert_array_equal(distances, expected[rows])


def test_keeps_its_own_points():
    points = np.array(BOOK, dtype=float)
    tree = KDTree(points)
    points[:] = 0
    assert tree.query((9, 6))[0] == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: KDTree(np.empty((0, 2))), "at least one row"),
        (lambda: KDTree([1, 2, 3]), "one row for each point"),
        (lambda: KDTree([[1, np.nan]]), "gap"),
        (lambda: KDTree(BOOK).query((1, 2, 3)), "2 coordinate"),
        (lambda: KDTree(BOOK).query((1, 2), k=7), "Lower k"),
        (lambda: KDTree(BOOK).query((1, 2), k=0), "k must be a whole number"),
        (lambda: KDTree(BOOK).query((1, 2), p=0), "p must be"),
        (lambda: KDTree(BOOK).query((0, 0), p=1e-4), "Raise p"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
