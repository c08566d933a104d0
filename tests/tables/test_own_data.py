"""Chapter 14 runs on any ordinary table, with nothing changed but its settings."""

import ast
import contextlib
import io
import itertools
import warnings
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import openpyxl
import pandas as pd
import pytest

from slm_helpers import load, save_table
from tools import course

CHAPTER = course.read(course.ROOT / "notebooks" / "14_your_own_data.ipynb")
START, SETTINGS, *CELLS = [cell.source for cell in CHAPTER.cells if cell.cell_type == "code"]
TABLES = course.ROOT / "tests" / "tables" / "saves"
HARD = TABLES.with_name("hard")
REGRESSORS = ["baseline", "KNN", "CART", "ctree", "forest"]
CLASSIFIERS = [*REGRESSORS[:-1], "ID3", "C4.5", "naive Bayes", "forest"]


def assert_ticks_stand_apart(figure):
    for ax in filter(lambda ax: ax.axison, figure.axes):
        labels = [t for t in ax.get_xticklabels() if t.get_text() and not t.get_rotation()]
        boxes = [label.get_window_extent() for label in labels]
        assert all(left.x1 < right.x0 for left, right in itertools.pairwise(boxes))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`run(file or DataFrame, target, **settings)` gives the chapter's variables and `printed`.

    It stops once the variable named by `until` exists. `render=True` turns figures into pixels.
    """
    monkeypatch.setenv("SLM_STATIC", "1")
    plt.switch_backend("Agg")

    def run_chapter(source, target, until=None, render=False, **settings):
        if isinstance(source, pd.DataFrame):
            source.to_csv(tmp_path / "table.csv", index=False)
            source = tmp_path / "table.csv"
        names, printed, drawn = {}, io.StringIO(), []

        def show():
            if render:
                plt.gcf().canvas.draw()
                assert_ticks_stand_apart(plt.gcf())
            drawn.append(
                {text.get_text() for text in plt.gcf().findobj(plt.Text)} if render else {}
            )
            plt.close("all")

        monkeypatch.setattr(plt, "show", show)
        exec(SETTINGS, names)
        assert set(settings) <= set(names)
        names.update(path=source, target=target, **settings)
        with (
            warnings.catch_warnings(action="error"),
            contextlib.redirect_stdout(printed),
            plt.rc_context(),
            pd.option_context("display.html.use_mathjax", True),
        ):
            for cell in CELLS:
                exec(cell, names)
                if until in names:
                    break
        return SimpleNamespace(**names, printed=printed.getvalue(), drawn=drawn)

    return run_chapter


def reasons(chapter):
    return {name: reason for name, reason in chapter.audit["objection"].items() if reason}


def assert_finished(chapter, models, set_aside=()):
    assert list(chapter.scores) == models
    assert np.isfinite(chapter.scores).all(axis=None)
    assert list(reasons(chapter)) == list(set_aside)
    assert len(chapter.answers) and chapter.answers.filter(like="predicts").notna().all(axis=None)
    assert len(chapter.drawn) == 6 + (chapter.tree.get_n_leaves() > 1)


def people(n=40, **columns):
    """A table whose `group` follows from `height`, with further columns."""
    height = np.random.default_rng(0).normal(170, 10, n).round(3)
    return pd.DataFrame({"height": height, "group": np.where(height > 170, "a", "b"), **columns})


def test_the_cell_to_edit_holds_only_settings():
    for line in ast.parse(SETTINGS).body:
        assert isinstance(line, ast.Assign)
        ast.literal_eval(line.value)


def test_cells_that_run_on_after_a_mistake_draw_nothing():
    """The kernel may let any later cell through, and would show its empty figure."""
    plt.switch_backend("Agg")
    plt.close("all")
    names = {}
    with plt.rc_context(), pd.option_context("display.html.use_mathjax", True):
        for cell in [SETTINGS.replace("penguins.csv", "pengiuns.csv"), *CELLS]:
            with contextlib.suppress(FileNotFoundError, NameError):
                exec(cell, names)
            assert plt.get_fignums() == [], cell
    assert "plt" in names and "table" not in names


@pytest.mark.parametrize("name", ["house_votes", "diabetes", "loans_zh", "table_5_2"])
def test_bundled_tables(run, name):
    table = load(name)
    chapter = run(course.ROOT / "data" / f"{name}.csv", table.columns[-1])
    assert_finished(chapter, REGRESSORS if name in ("diabetes", "table_5_2") else CLASSIFIERS)
    assert chapter.X.shape == (len(table), table.shape[1] - 1)
    assert ("rough hint" in chapter.printed) == (len(table) < 50)
    if len(table) > 100:
        means = chapter.scores.mean()
        assert means.drop("baseline").min() > means["baseline"] + 0.05
        tested, in_use = chapter.leak.mean()
        assert tested > means["CART"] > in_use


def test_eight_rows_with_chinese_names(run):
    chapter = run(TABLES / "clean.csv", "类别", render=True)
    assert_finished(chapter, CLASSIFIERS)
    assert list(chapter.audit["kind"]) == ["number", "number", "text"]


def test_seven_rows_of_regression(run):
    chapter = run(TABLES / "clean.csv", "weight")
    assert_finished(chapter, REGRESSORS)
    assert list(chapter.answers.index) == [3]


N = 60
RNG = np.random.default_rng(1)
DAYS = pd.date_range("2024-01-01", periods=N)
USELESS = {
    "code": ([f"P{i:03}" for i in range(N)], "text that seldom repeats"),
    "row": (range(1, N + 1), "row numbers"),
    "customer": (1001 + RNG.permutation(N), "row numbers"),
    "line": ([i for i in range(70) if i % 7], "row numbers"),
    "staff": ([i for i in range(78) if i % 13 not in (3, 7, 11)], "row numbers"),
    "pupil": (20240001 + np.arange(N), "row numbers"),
    "PatientID": (RNG.choice(10**6, N, replace=False), "named like an ID"),
    "visitor_id": (np.arange(N) // 2, "named like an ID"),
    "学号": (7 * np.arange(N), "named like an ID"),
    "remark": ([f"Seen on visit {i}, and well" for i in range(N)], "text that seldom repeats"),
    "letter": ([f"{'A long story. ' * 4}Part {i % 25}" for i in range(N)], "free text"),
    "born": (DAYS.strftime("%d/%m/%Y"), "dates that do not all fit date_format"),
    "country": ("UK", "only one value"),
    "version": (3, "only one value"),
    "blank": (np.nan, "only gaps"),
}
USEFUL = {
    "income": RNG.choice(10**5, N, replace=False),
    "sorted weight": np.sort(RNG.normal(size=N)),
    "acid": RNG.choice(500, N, replace=False),
    "joined": DAYS.strftime("%Y%m%d").astype(int),
    "sold": 45000 + np.arange(N),
    "season": 1960 + np.arange(N),
    "day": range(N),
    "stamp": 1_700_000_000 + 3600 * np.arange(N),
    "seen": DAYS.strftime("%Y-%m-%d"),
    "left": [None, *DAYS[1:].strftime("%Y/%m/%d %H:%M")],
    "town": [f"town {i % 22}" for i in range(N)],
    "rarely known": [1.5, 2.5] + [None] * (N - 2),
    "rarely said": ["x", "x", "z"] + [None] * (N - 3),
}
MESSY = people(N, **{name: values for name, (values, _) in USELESS.items()}, **USEFUL)


def test_a_messy_table_loses_only_its_useless_columns_and_says_why(run):
    table = MESSY.copy()
    table.loc[[5, 17, 30], "group"] = None
    table.loc[[10, 11, 12], "group"] = ["alone", "pair", "pair"]
    chapter = run(table, "group")
    assert_finished(chapter, CLASSIFIERS, USELESS)
    assert reasons(chapter) == {name: reason for name, (_, reason) in USELESS.items()}
    assert list(chapter.X) == ["height", *USEFUL]
    assert list(chapter.dates) == ["seen", "left"]
    assert chapter.X["seen"][1] == 54 * 365 + 13  # The days and leap days since 1970.
    assert "no target: 3." in chapter.printed and "['pair', 'alone']" in chapter.printed
    assert "mislead CART: ['town']" in chapter.printed
    assert list(chapter.answers.index) == [6, 18, 31]


def test_the_settings_overrule_the_guesses(run):
    settings = {"keep": ["row"], "set_aside": ["income"], "date_format": "%d/%m/%Y"}
    chapter = run(MESSY, "group", until="X", read_options={"text": ["version"]}, **settings)
    assert "row" in chapter.X and chapter.X["born"].dtype == float
    assert reasons(chapter)["income"] == "listed in set_aside"
    assert chapter.table["version"][1] == "3"


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        ([0, 1], "auto", {"0", "1"}),
        ([1, 2, 3, None], "auto", {"1", "2", "3"}),
        ([0.5, 1, 1.5], "auto", {"0.5", "1", "1.5"}),
        ([1, 2, 3], "regression", None),
        (range(12), "auto", None),
        (range(12), "classification", set(map(str, range(12)))),
        (np.linspace(0, 1, 40), "auto", None),
    ],
)
def test_a_numeric_target_is_classes_only_if_it_has_few_values(run, values, task, classes):
    chapter = run(people(mark=np.resize(values, 40)), "mark", until="X", task=task)
    assert chapter.classify == bool(classes)
    assert set(chapter.y) == classes if classes else chapter.y.dtype.kind in "if"


def test_a_single_text_feature_and_many_fractional_classes(run):
    marks = np.arange(60) % 12 / 2
    table = pd.DataFrame({"band": np.where(marks > 2, "high", "low"), "mark": marks})
    assert_finished(run(table, "mark", task="classification"), CLASSIFIERS)


def test_names_are_drawn_as_they_are_written(run):
    table = people(**{"<b>kind</b>": ["$_$", "<b>x</b>"] * 20})
    table["group"] = table["group"].map({"a": "$", "b": "$$"})
    table = table.rename(columns={"height": "from $ to ^$", "group": "$\\price$"})
    chapter = run(table, "$\\price$", render=True)
    assert_finished(chapter, CLASSIFIERS)
    assert {"from $ to ^$", "<b>kind</b>", "$\\price$", "$$"} <= chapter.drawn[0]


def test_a_large_table_is_sampled_for_the_comparison_only(run):
    table = people(4000, row=range(4000), town=["x", "y", "z", None] * 1000)
    chapter = run(table, "group", max_rows=600)
    assert_finished(chapter, CLASSIFIERS, ["row"])
    assert "on 600 of 4,000 rows" in chapter.printed
    assert chapter.tree.nodes()["rows"][0] == 4000


def test_a_file_of_new_rows_is_read_by_column_name(run, tmp_path):
    (tmp_path / "new.csv").write_text("seen,town,height\n2025-03-01,7,195\n,x,150\n")
    table = people(town=["x", "y"] * 20, seen=DAYS[:40])
    chapter = run(table, "group", new_path=tmp_path / "new.csv")
    assert list(chapter.answers["CART predicts"]) == ["a", "b"]


def test_noise_with_many_categories_stays_out_of_the_tree_that_is_read(run):
    rng = np.random.default_rng(1)
    table = people(1500, postcode=[f"P{code}" for code in rng.integers(300, size=1500)])
    table["group"] = np.where((table["height"] > 170) != (rng.random(1500) < 0.25), "a", "b")
    chapter = run(table, "group")
    assert_finished(chapter, CLASSIFIERS)
    assert chapter.tree_name == "ctree"
    assert chapter.importance.to_dict() == {"height": 1, "postcode": 0}


def test_many_small_classes(run):
    table = people(90, size=np.arange(90) % 30 + 0.5)
    table["group"] = [f"class {i % 30}" for i in range(90)]
    assert_finished(run(table, "group"), CLASSIFIERS)


@pytest.mark.parametrize(
    ("table", "target", "settings", "message"),
    [
        (people(), "gruop", {}, "no column 'gruop'. Did you mean 'group'"),
        (people(), "group", {"set_aside": ["hieght"]}, "Did you mean 'height'"),
        (people(), "group", {"keep": "height"}, "in brackets"),
        (people(), "group", {"task": "classes"}, "task must be"),
        (people(), "group", {"task": "regression"}, "Regression needs numbers"),
        (people(5), "group", {}, "6 or more rows"),
        (MESSY, "country", {}, "2 different values"),
        (MESSY, "blank", {}, "6 or more rows"),
        (MESSY, "code", {}, "too many values to be classes"),
        (MESSY[["code", "group"]], "group", {}, "No feature is left.*'code'"),
    ],
)
def test_a_mistake_in_the_settings_is_named(run, table, target, settings, message):
    with pytest.raises(ValueError, match=message):
        run(table, target, **settings)


def test_new_rows_are_read_as_the_training_rows_were(run, tmp_path):
    table = people(id=[f"P{i}" for i in range(40)], town=["x", "y"] * 20)
    new = pd.DataFrame({"id": ["007", "=1+1"], "height": [-999, 150], "town": ["?", "z"]})
    with pd.ExcelWriter(tmp_path / "both.xlsx") as book:
        table.to_excel(book, sheet_name="Old", index=False)
        new.to_excel(book, sheet_name="New", index=False)
        book.sheets["New"]["A3"].data_type = "s"
    path = tmp_path / "both.xlsx"
    settings = {"new_path": path, "read_options": {"sheet": "Old"}}
    settings["read_options"]["replace"] = {"height": {"-999": ""}, "group": {"A": "a"}}
    chapter = run(path, "group", new_options={"sheet": "New"}, **settings)
    assert chapter.X_new.isna().to_numpy().tolist() == [[True, True], [False, False]]
    assert "'town', training never saw 1 of the values, such as ['z']" in chapter.printed
    assert list(chapter.answers["id"]) == ["007", "=1+1"]
    assert np.allclose(chapter.answers[["P(a)", "P(b)"]].sum(axis=1), 1)

    save_table(chapter.answers, tmp_path / "answers.xlsx")
    ids = openpyxl.load_workbook(tmp_path / "answers.xlsx").active["B"]
    assert [(cell.value, cell.data_type) for cell in ids[1:]] == [("007", "s"), ("=1+1", "s")]


@pytest.mark.parametrize("keep", [[], ["code"]])
def test_codes_in_new_rows(run, keep):
    settings = {"read_options": {"text": ["code"]}, "new_path": HARD / "codes_new.csv"}
    chapter = run(HARD / "codes_train.csv", "won", keep=keep, **settings)
    assert len(chapter.answers) == 3 and "Rows predicted: 3." in chapter.printed


def test_rows_sorted_by_class_do_not_hurt_knn(run):
    chapter = run(HARD / "sorted_by_class.csv", "flowers", until="scores")
    assert chapter.scores["KNN"].mean() == pytest.approx(0.85, abs=0.03)


def test_a_rare_class_gets_a_measure_and_a_tree_that_find_it(run):
    rng = np.random.default_rng(0)
    ill = np.arange(600) < 48
    table = pd.DataFrame({"marker": rng.normal(0.95 * ill), "noise": rng.normal(size=600)})
    chapter = run(table.assign(ill=np.where(ill, "yes", "no")), "ill")
    assert "The measure for this table is AUC" in chapter.printed
    assert chapter.scores["baseline"].mean() == 0.5 and chapter.scores.mean().max() > 0.65
    assert chapter.importance.idxmax() == "marker"
    assert "THEN yes" in chapter.printed and "against 8% of all rows" in chapter.printed
    assert (chapter.said[ill] == "yes").mean() > 0.5


def test_a_weighted_tree_of_one_leaf_names_the_commonest_class(run):
    table = pd.DataFrame({"x": [0.5, 1.5] * 30, "y": ["ill"] * 10 + ["well"] * 50})
    chapter = run(table, "y")
    assert chapter.rare and "ALWAYS well (50 of 60 rows" in chapter.printed
    assert "In real rows, the probability is 0.833." in chapter.printed


def test_a_class_of_one_row_does_not_claim_the_commonest_class(run):
    y = ["usual"] * 59 + ["odd"] + ["rare"] * 15
    chapter = run(pd.DataFrame({"x": [0.5] * 60 + [1.5] * 15, "y": y}), "y", until="tree")
    assert list(chapter.tree.predict(chapter.X.iloc[[0, -1]])) == ["usual", "rare"]


def test_rules_that_do_not_clearly_beat_the_baseline_come_with_a_warning(run):
    table = pd.DataFrame({"x": np.arange(6) + 0.5, "y": [*"aaabbb"]})
    assert "may be noise" in run(table, "y", until="gains").printed
    assert "may be noise" not in run(people(), "group", until="gains").printed


@pytest.mark.parametrize("form", ["%b %d %Y", "%d-%b-%Y", "%B %d, %Y", "%Y年%m月%d日"])
def test_a_date_that_names_its_month_needs_no_format(run, form):
    days = [form.replace("%d", str(day)).replace("%m", "1") for day in range(1, 21)]
    chapter = run(people(20, seen=list(map(DAYS[0].strftime, days))), "group", until="X")
    assert list(chapter.X["seen"]) == list(54 * 365 + 13 + np.arange(20))


def test_a_tree_of_one_leaf_says_so_and_draws_no_empty_chart(run):
    chapter = run(pd.DataFrame({"x": [0.5, 1.5] * 20, "y": [*"aabb"] * 10}), "y")
    assert_finished(chapter, CLASSIFIERS)
    assert "No question earned its place" in chapter.printed and len(chapter.drawn) == 6


def test_dates_and_prices_are_legible(run):
    price = np.where(DAYS > "2024-02-01", 2_500_000, 1_200_000) + 1000 * RNG.permutation(N)
    chapter = run(pd.DataFrame({"sold": DAYS, "price": price}), "price", render=True)
    assert (
        "IF sold <= 2024-02-01 THEN" in chapter.printed or "< sold <= 2024-02-01" in chapter.printed
    )
    assert "sold = 2024-01-01, which is <= 2024-02-01" in chapter.printed
    assert "≤ 2024-02-01" in chapter.drawn[-1] and "2,000,000" in chapter.drawn[0]


def test_the_audit_shows_every_column_of_a_wide_table(run):
    wide = people(**{f"c{j}": RNG.normal(size=40) for j in range(80)})
    printed = run(wide, "group", until="X").printed
    assert all(f"\nc{j} " in printed for j in range(80))
