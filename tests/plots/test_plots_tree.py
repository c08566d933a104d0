"""What plot_tree draws, measured on the rendered figure."""

import re
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from sklearn.pipeline import make_pipeline
from test_plots import AWKWARD, plain_matplotlib, rendered, words  # noqa: F401

from slm_helpers.datasets import NAMES, load
from slm_helpers.plots import class_colors, plot_tree, use_style
from slm_helpers.plots.style import INK
from slm_helpers.plots.tree import GREY_TEXT
from slm_helpers.trees import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    CTreeClassifier,
    CTreeRegressor,
    ID3Classifier,
)


def fit(model, name):
    table = load(name)
    return model.fit(table.iloc[:, :-1], table.iloc[:, -1])


def part(ax, gid):
    return next(collection for collection in ax.collections if collection.get_gid() == gid)


def said(ax, gid):
    return words(text for text in ax.texts if text.get_gid() == gid)


def frames(ax):
    return [path.get_extents(ax.transData) for path in part(ax, "boxes").get_paths()]


def cards(ax, grey=False):
    """The words in each box that is, or is not, greyed out."""
    texts = [text for text in ax.texts if (text.get_color() == GREY_TEXT) == grey]
    places = ax.transData.transform([text.get_position() for text in texts] or np.empty((0, 2)))
    found = [
        " ".join(t.get_text() for t, xy in zip(texts, places, strict=True) if frame.contains(*xy))
        for frame in frames(ax)
    ]
    return sorted(filter(None, found))


def assert_legible(ax):
    rendered(ax)
    boxes, inside, outside = frames(ax), [], []
    for text in ax.texts:
        assert text.get_size() >= 9
        is_inside = text.get_gid() in ("title", "detail")
        (inside if is_inside else outside).append(text.get_window_extent().padded(-1))
    if legend := ax.get_legend():
        outside.append(legend.get_window_extent())
    for text in inside:
        assert any(box.contains(*text.min) and box.contains(*text.max) for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes + outside, 2))
    room = ax.bbox.padded(1)
    assert all(room.contains(*item.min) and room.contains(*item.max) for item in boxes + outside)
    for edge in part(ax, "edges").get_paths():
        line = edge.transformed(ax.transData)
        assert not any(line.intersects_bbox(item.padded(-2), False) for item in boxes + outside)


def test_the_loan_tree():
    plt.figure()
    before = dict(plt.rcParams)
    ax = plot_tree(fit(ID3Classifier(), "loans"))
    assert cards(ax) == ["house n = 15", "job n = 9", "no 6 | 0", "yes 0 | 3", "yes 0 | 6"]
    assert said(ax, "edge") == ["no", "yes", "no", "yes"]
    assert words(ax.get_legend().get_texts()) == ["no", "yes"]
    assert dict(plt.rcParams) == before


def test_each_edge_label_stands_over_its_own_branch():
    ax = plot_tree(fit(ID3Classifier(), "weather"), compact=True)
    titles = {t.get_position(): t.get_text() for t in ax.texts if t.get_gid() == "title"}
    found = set()
    for edge in (text for text in ax.texts if text.get_gid() == "edge"):
        x, y = edge.get_position()
        found.add((edge.get_text(), titles[min(xy for xy in titles if xy[0] == x and xy[1] > y)]))
    assert found == {
        *[("overcast", "yes"), ("rainy", "windy"), ("sunny", "humidity")],
        *[("no", "yes"), ("yes", "no"), ("high", "no"), ("normal", "yes")],
    }
    assert not part(ax, "bars").get_paths() and not said(ax, "detail")


def test_bars_show_the_class_shares():
    ax = plot_tree(CARTClassifier().fit([[0]] * 4, list("abbb")))
    bars = part(ax, "bars")
    first, second = (path.get_extents().width for path in bars.get_paths())
    assert second == pytest.approx(3 * first)
    assert list(map(to_hex, bars.get_facecolor())) == list(class_colors("ab").values())


def test_ctree_shows_p_values():
    found = cards(plot_tree(fit(CTreeClassifier(), "iris")))
    assert {"petal_length n = 150 p < 0.001", "versicolor 0 | 45 | 1"} <= set(found)


def test_regression_leaves_show_means_with_enough_digits():
    ax = plot_tree(fit(CARTRegressor(max_depth=1), "table_5_2"))
    assert cards(ax) == ["mean 5.06 n = 5", "mean 8.176 n = 5", "x n = 10"]
    close = CARTRegressor().fit([[0], [1]], [1e9, 1e9 + 0.5])
    assert said(plot_tree(close, compact=True), "title") == ["x0", "1000000000", "1000000000.5"]


@pytest.mark.parametrize(
    ("house", "edges", "n_dark"),
    [
        ("no", ["no", "yes", "no", "yes"], 2),
        (None, ["no (60%)", "yes (40%)", "no (60%)", "yes"], 3),
    ],
)
def test_a_rows_path_is_dark_and_divides_at_a_gap(house, edges, n_dark):
    row = pd.Series({"age": "old", "job": "no", "house": house, "credit": "good"})
    ax = plot_tree(fit(ID3Classifier(), "loans"), row=row)
    assert said(ax, "edge") == edges
    assert list(map(to_hex, part(ax, "edges").get_edgecolor())).count(INK) == n_dark
    assert list(map(to_hex, part(ax, "boxes").get_edgecolor())).count(INK) == n_dark + 1


def test_pruning_greys_what_is_lost_and_moves_nothing():
    model, places = fit(CARTClassifier(), "iris"), set()
    for alpha in model.pruning_path()["alpha"]:
        pruned = model.prune(alpha)
        ax = plot_tree(model, pruned=pruned)
        assert cards(ax) == cards(plot_tree(pruned))
        assert len(cards(ax, grey=True)) == len(model.tree_.parent) - len(pruned.tree_.parent)
        places.add(tuple(t.get_position() for t in ax.texts if t.get_gid() == "edge"))
        assert_legible(ax)
    assert len(places) == 1


def test_the_full_iris_tree_fits_a_notebook_whole():
    use_style()
    ax = plot_tree(fit(CARTClassifier(), "iris"))
    assert_legible(ax)
    assert len(frames(ax)) == 17 and not said(ax, "note")
    assert ax.figure.bbox.width <= 900


@pytest.mark.parametrize("name", NAMES)
def test_trees_of_every_bundled_table_are_legible(name):
    is_number = name in ("diabetes", "table_5_2")
    for model in [CARTRegressor, CTreeRegressor] if is_number else [ID3Classifier, C45Classifier]:
        assert_legible(plot_tree(fit(model(), name), row=load(name).iloc[3, :-1]))


@pytest.mark.parametrize(
    ("size", "has_bars", "is_cut"), [((8, 6), 1, 0), ((6, 4), 0, 0), ((3, 2.5), 0, 1)]
)
def test_a_small_axes_gets_the_compact_form_and_then_a_part(size, has_bars, is_cut):
    figure, given = plt.subplots(figsize=size, layout="constrained")
    ax = plot_tree(fit(CARTClassifier(), "iris"), ax=given)
    assert ax is given and tuple(figure.get_size_inches()) == size
    assert_legible(ax)
    assert (bool(part(ax, "bars").get_paths()), bool(said(ax, "note"))) == (has_bars, is_cut)


def test_max_depth_cuts_a_tree_or_lets_a_large_one_be_whole():
    model = fit(CARTClassifier(), "iris")
    assert said(plot_tree(model, max_depth=1), "note") == ["Cut short: 3 of 17 nodes are shown."]
    chain = CARTClassifier().fit(np.arange(20)[:, None], np.arange(20) % 2)
    assert len(frames(plot_tree(chain))) < 39 == len(frames(plot_tree(chain, max_depth=99)))


def test_labels_stay_text():
    X = pd.DataFrame({"年龄 $x^$": AWKWARD})
    ax = plot_tree(ID3Classifier().fit(X, AWKWARD))
    assert_legible(ax)
    assert said(ax, "title") == ["年龄 $x^$", *sorted(AWKWARD)]
    assert said(ax, "edge") == words(ax.get_legend().get_texts()) == sorted(AWKWARD)


HUGE = {
    "deep": lambda: CARTClassifier().fit(np.arange(1200)[:, None], np.arange(1200) % 2),
    "wide": lambda: ID3Classifier().fit([[f"r{i}"] for i in range(100_000)], [0, 1] * 50_000),
    "long": lambda: ID3Classifier().fit(
        pd.DataFrame({"问" * 999: ["W" * 9999, "a\nb", "c, " * 999]}), ["M" * 999, "b", "类" * 99]
    ),
    "category sets": lambda: CARTClassifier().fit([[f"c{i}"] for i in range(600)], [0, 1] * 300),
    "classes": lambda: CARTClassifier(max_depth=2).fit(np.arange(300)[:, None], np.arange(300)),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_tree_gives_a_view_that_says_it_is_cut_short(name):
    ax = plot_tree(HUGE[name]())
    assert_legible(ax)
    assert "cut short" in " ".join(said(ax, "note")).lower()
    assert (ax.figure.bbox.size <= 901).all()


def test_a_shortened_set_of_categories_names_only_its_own():
    ax = plot_tree(HUGE["category sets"]())
    edge = [
        t
        for t in ax.texts
        if t.get_gid() == "edge" and t.get_position()[0] < np.mean(ax.get_xlim())
    ]
    names = re.findall(r"c\d*", " ".join(words(edge)))
    assert len({int(name[1:]) % 2 for name in names}) == 1


def test_c45_shows_its_own_pruning():
    model, pruned = (fit(C45Classifier(confidence=c), "house_votes") for c in (None, 0.25))
    ax = plot_tree(model, pruned=pruned, max_depth=99)
    assert cards(ax) == cards(plot_tree(pruned)) and cards(ax, grey=True)


def test_a_cut_view_keeps_the_rows_branch():
    ax = plot_tree(HUGE["wide"](), row=["r77777"])
    assert "r77777" in said(ax, "edge")
    assert f"{100_000 - len(said(ax, 'edge')):,} more" in said(ax, "title")


def test_bad_input_is_explained_and_leaves_no_figure():
    model = fit(CARTClassifier(), "iris")
    with pytest.raises(ValueError, match="not fitted"):
        plot_tree(CARTClassifier())
    with pytest.raises(TypeError, match=r"pipeline\[-1\]"):
        plot_tree(make_pipeline(model))
    with pytest.raises(TypeError, match="model.prune"):
        plot_tree(model, pruned=0.5)
    with pytest.raises(ValueError, match="model.prune"):
        plot_tree(model, pruned=fit(CARTClassifier(), "wine"))
    with pytest.raises(ValueError, match="max_depth must be"):
        plot_tree(model, max_depth=-1)
    assert not plt.get_fignums()
