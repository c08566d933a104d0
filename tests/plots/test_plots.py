"""The style, and every picture but the tree."""

import io
import logging
import subprocess
import sys
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from slm_helpers.datasets import load
from slm_helpers.plots import (
    PALETTE,
    class_colors,
    plot_classes,
    plot_confusion,
    plot_curve,
    plot_regions,
    plot_scores,
    use_style,
)
from slm_helpers.plots.fonts import register_fonts
from slm_helpers.plots.style import tint

AWKWARD = ["$", "$$", "$x^$", "<b>x</b>", "_hidden", "年龄"]
IRIS = load("iris")
PETALS, SPECIES = IRIS[["petal_length", "petal_width"]], IRIS["species"]
CURVE = pd.DataFrame({"mean": [0.8, 0.9, 0.7], "std": 0.05}, index=pd.Index([1, 3, 5], name="k"))


@pytest.fixture(autouse=True)
def plain_matplotlib(monkeypatch, caplog):
    """Default settings and no system fonts. A warning, such as of a missing glyph, fails."""
    plt.switch_backend("agg")
    register_fonts()
    ours = [f for f in fontManager.ttflist if f.name.startswith(("SLM", "DejaVu", "STIX", "cm"))]
    monkeypatch.setattr(fontManager, "ttflist", ours)
    with plt.style.context("default"), warnings.catch_warnings():
        warnings.simplefilter("error")
        yield
    plt.close("all")
    assert not [
        record for record in caplog.get_records("call") if record.levelno >= logging.WARNING
    ]


def rendered(ax):
    ax.figure.savefig(io.BytesIO())
    return [text for text in ax.figure.findobj(Text) if text.get_visible() and text.get_text()]


def words(texts):
    return [text.get_text() for text in texts]


def awkward_points():
    return pd.DataFrame({"$a^$": range(6), "身高": range(6)}), AWKWARD


PICTURES = {
    "classes": lambda **kw: plot_classes(*awkward_points(), **kw),
    "regions": lambda **kw: plot_regions(
        KNeighborsClassifier(1).fit(*awkward_points()), *awkward_points(), 10, **kw
    ),
    "confusion": lambda **kw: plot_confusion(AWKWARD, AWKWARD[::-1], **kw),
    "scores": lambda **kw: plot_scores(pd.DataFrame(np.eye(6), columns=AWKWARD), **kw),
    "curve": lambda **kw: plot_curve(CURVE, label=" ".join(AWKWARD), ylabel="$分数^$", **kw),
}


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("given_ax", [False, True])
def test_labels_are_literal_and_settings_unchanged(name, given_ax):
    given = plt.subplots()[1] if given_ax else None
    before = dict(plt.rcParams)
    ax = PICTURES[name](ax=given)
    texts = rendered(ax)
    assert set(AWKWARD) <= set(" ".join(words(texts)).split())
    assert not any(text.get_parse_math() for text in texts if "$" in text.get_text())
    assert ax.get_xlabel() and ax.get_ylabel()
    assert len(plt.get_fignums()) == 1 and (ax is given or not given_ax)
    assert dict(plt.rcParams) == before


def test_importing_changes_no_setting():
    code = (
        "import matplotlib as m; before = dict.copy(m.rcParams); import slm_helpers.plots;"
        "assert before == dict.copy(m.rcParams)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_style_draws_chinese_and_symbols_in_learners_own_plots():
    use_style()
    ax = plt.subplots()[1]
    (line,) = ax.plot([-1, 1])
    ax.set_title("信息增益 ≤ α χ² − é ü ł x₁", weight="bold")
    ax.set_xlabel(r"年龄 ≤ α χ² − é ü $L_\infty$")
    assert min(text.get_size() for text in rendered(ax)) >= 12
    assert line.get_color() == PALETTE[0]


def test_without_the_style_a_missing_glyph_is_noticed():
    ax = plt.subplots()[1]
    ax.set_title("年龄")
    with pytest.raises(UserWarning, match="missing from font"):
        rendered(ax)


@pytest.mark.parametrize(
    "name", ["iris", "wine", "breast_cancer", "penguins", "house_votes", "loans_zh", "titanic"]
)
def test_a_bundled_class_keeps_its_colour_alone(name):
    for label, color in class_colors(load(name).iloc[:, -1]).items():
        assert class_colors([label]) == {label: color}


@pytest.mark.parametrize(
    "labels", [["setosa", "yes", "Adelie", "a"], [1, "1", -1], [True, False], range(1000)]
)
def test_classes_never_share_a_colour(labels):
    assert len(set(class_colors(labels).values())) == len(labels)


def test_points_keep_their_place_colour_and_shape():
    every = plot_classes(PETALS, SPECIES).collections
    ax = plot_classes(PETALS[50:], SPECIES[50:])
    assert words(ax.get_legend().get_texts()) == ["versicolor", "virginica"]
    np.testing.assert_array_equal(ax.collections[1].get_offsets(), PETALS[100:])
    assert [to_hex(dots.get_facecolor()[0]) for dots in ax.collections] == list(PALETTE[1:3])
    shapes = [dots.get_paths()[0].vertices.tobytes() for dots in [*every, *ax.collections]]
    assert len(set(shapes[:3])) == 3 and shapes[1:3] == shapes[3:]


@pytest.mark.parametrize("fit_on", [PETALS, PETALS.to_numpy()])
@pytest.mark.parametrize("draw", [PETALS, PETALS.to_numpy().tolist()])
def test_each_region_has_the_colour_of_the_prediction(fit_on, draw):
    model = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(fit_on, SPECIES)
    ax = plot_regions(model, draw, SPECIES, 50, legend=False, equal_aspect=True)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1] / 255
    for point, color in zip([(1, 1), (3.5, 0.8), (6.9, 1.5)], PALETTE, strict=False):
        x, y = ax.transData.transform(point).astype(int)
        assert to_hex(pixels[y, x]) == tint(color, 0.25)
    assert ax.get_legend() is None and ax.get_aspect() == 1


def test_the_legend_names_a_region_whose_class_has_no_point():
    model = KNeighborsClassifier().fit(PETALS, SPECIES)
    ax = plot_regions(model, PETALS[:100], SPECIES[:100], 10)
    assert words(ax.get_legend().get_texts()) == ["setosa", "versicolor", "virginica"]


def test_regions_allow_gaps_and_a_constant_column():
    X, y = [[1, 5], [2, 5], [None, 5]], list("aab")
    ax = plot_regions(DummyClassifier().fit(X, y), X, y, 10)
    assert ax.get_ylim() == (4.5, 5.5) and ax.get_xlim() == pytest.approx((0.92, 2.08))


def test_confusion_has_true_classes_in_rows_and_pairs_by_position():
    ax = plot_confusion(pd.Series(list("aab"), index=[9, 4, 0]), pd.Series(list("acb")))
    np.testing.assert_array_equal(ax.images[0].get_array(), [[1, 0, 1], [0, 1, 0], [0, 0, 0]])
    ones = {text.get_position() for text in ax.texts if text.get_text() == "1"}
    assert ones == {(0, 0), (2, 0), (1, 1)}
    assert words(ax.get_xticklabels()) == words(ax.get_yticklabels()) == list("abc")


def test_curve_shows_mean_band_and_best():
    ax = plot_curve(CURVE[::-1], best=3, ylabel="accuracy")
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), [[1, 0.8], [3, 0.9], [5, 0.7]])
    band = ax.collections[0].get_paths()[0].vertices
    assert (band[:, 1].min(), band[:, 1].max()) == pytest.approx((0.65, 0.95))
    assert list(ax.lines[1].get_xdata()) == [3, 3]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("k", "accuracy")
    plot_curve(CURVE, label="_scaled", ax=ax)
    assert words(ax.get_legend().get_texts()) == ["mean ± 1 SD", "k = 3", "_scaled"]


def test_a_log_axis_keeps_alpha_zero_in_view():
    ax = plot_curve(CURVE.set_axis(pd.Index([0, 0.5, 100], name="alpha")), log=True)
    assert -0.1 < ax.get_xlim()[0] < 0 and ax.get_xlim()[1] > 100


def test_scores_lie_beside_their_model():
    ax = plot_scores(pd.DataFrame({"a": [0.1, 0.2, 0.6], "b": [0.7, 0.8, 0.9]}))
    dots = np.asarray(ax.collections[0].get_offsets())
    assert list(dots[dots[:, 1].round() == 1, 0]) == [0.7, 0.8, 0.9]
    assert words(ax.get_yticklabels()) == ["a", "b"]
    assert words(ax.texts) == ["mean 0.300", "mean 0.800"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot_classes(IRIS, SPECIES), "exactly two columns of numbers"),
        (lambda: plot_classes(IRIS.iloc[:, 3:], SPECIES), "1 of them numeric"),
        (lambda: plot_classes(PETALS, SPECIES[:5]), "each of the 150 rows"),
        (lambda: plot_classes(PETALS, np.arange(150) / 7), "not measurements"),
        (lambda: plot_classes([[1, np.nan]], ["a"]), "Every row of X has a gap"),
        (lambda: plot_regions(None, PETALS, SPECIES, 0), "resolution must be"),
        (lambda: plot_regions(KNeighborsClassifier(), PETALS, SPECIES), "not fitted"),
        (lambda: plot_confusion(["a", None], ["a", "b"]), "y_true has gaps"),
        (lambda: plot_confusion([], []), "y_true is empty"),
        (lambda: plot_confusion([0, 1], np.eye(2)), "y_pred must hold one label"),
        (lambda: plot_confusion([0, 1], ["a", "b"]), "one holds text"),
        (lambda: plot_curve(IRIS), "k_curve"),
        (lambda: plot_scores(IRIS), "result of compare"),
    ],
)
def test_bad_input_is_explained_and_leaves_no_figure(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
    assert not plt.get_fignums()


def test_rows_in_another_order_are_refused():
    table = pd.DataFrame({"a": [1, 2, 3], "b": [3, 1, 2], "label": list("xyy")})
    with pytest.raises(ValueError, match="another order"):
        plot_classes(table[["a", "b"]], table["label"][::-1])
    with pytest.raises(ValueError, match="another order"):
        plot_confusion(table["label"], table["label"][::-1])
