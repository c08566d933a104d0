"""Our trees against those of Weka, rpart and party, node by node."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from reference_files import REFERENCE, cases, read_case

import slm_helpers as slm


def outline(node):
    """An outside program's node with its empty branches dropped, and its children by label."""
    children = node.get("children", [])
    if "categories" in node:
        labels = [", ".join(sorted(names)) for names in node["categories"]]
    else:
        labels = ["≤", ">"][: len(children)]
    return {label: child for label, child in zip(labels, children, strict=True) if child["n"]}


def matched_nodes(model, expected):
    """Assert that the trees are the same, and give the pairs (our node, their node)."""
    table, pairs, stack = model.nodes(), [], [(0, expected["tree"])]
    while stack:
        node, theirs = stack.pop()
        pairs.append((node, theirs))
        ours, value = table.loc[node], model.tree_.value[node]
        assert ours["rows"] == approx(theirs["n"], rel=1e-9)
        if "mean" in theirs:
            assert value[0] == approx(theirs["mean"], rel=1e-9)
        else:
            assert value * ours["rows"] == approx(theirs["counts"], abs=1e-8)
            assert ours["prediction"] == expected["classes"][theirs["prediction"]]
        branches = table.loc[table["parent"] == node, "branch"]
        if "threshold" in theirs:
            assert ours["threshold"] == approx(theirs["threshold"], rel=1e-9)
            branches = branches.str[0]
        assert sorted(branches) == sorted(outline(theirs))
        if len(branches):
            assert ours["feature"] == theirs["feature"]
        stack += [(child, outline(theirs)[label]) for child, label in branches.items()]
    return pairs


def assert_same_tree(model, X, expected):
    if "classes" in expected:
        assert list(model.predict(X)) == [expected["classes"][k] for k in expected["predictions"]]
    else:
        assert model.predict(X) == approx(expected["predictions"], rel=1e-9)
    return matched_nodes(model, expected)


def cart_like_rpart(expected, cost, **params):
    if "classes" in expected:
        return slm.CARTClassifier(cost=cost, **params)
    return slm.CARTRegressor(**params)


@pytest.mark.parametrize("name", cases("id3"))
def test_id3_equals_weka(name):
    X, y, expected = read_case("id3", name)
    assert_same_tree(slm.ID3Classifier().fit(X, y), X, expected)


@pytest.mark.parametrize("name", cases("j48_pruned"))
@pytest.mark.parametrize("program, confidence", [("j48_pruned", 0.25), ("j48_unpruned", None)])
def test_c45_equals_j48(program, confidence, name):
    X, y, expected = read_case(program, name)
    model = slm.C45Classifier(confidence).fit(X, y)
    assert_same_tree(model, X, expected)
    assert model.predict_proba(X[:20]) == approx(np.array(expected["posteriors"]), abs=1e-9)


@pytest.mark.parametrize("name", cases("rpart_depth3_unpruned"))
def test_cart_equals_unpruned_rpart(name):
    X, y, expected = read_case("rpart_depth3_unpruned", name)
    assert_same_tree(cart_like_rpart(expected, "impurity", max_depth=3).fit(X, y), X, expected)


@pytest.mark.parametrize("name", cases("rpart_default"))
@pytest.mark.parametrize(
    "program, cp, params",
    [
        ("rpart_depth3", 0, {"max_depth": 3}),
        ("rpart_default", 0.01, {"min_samples_split": 20, "min_samples_leaf": 7}),
    ],
)
def test_cart_equals_rpart_and_its_cp_table(program, cp, params, name):
    X, y, expected = read_case(program, name)
    risk = expected["tree"]["risk"]
    model = cart_like_rpart(expected, "error", alpha=cp * risk, **params).fit(X, y)
    for node, theirs in assert_same_tree(model, X, expected):
        assert model.nodes()["cost"][node] == approx(theirs["risk"], rel=1e-9)
    path, table = model.pruning_path()[::-1], expected["cptable"]
    assert list(path["n_leaves"] - 1) == [row["nsplit"] for row in table]
    assert list(path["cost"] / risk) == approx([row["rel_error"] for row in table], rel=1e-9)
    assert list(path["alpha"] / risk)[:-1] == approx([row["cp"] for row in table[:-1]], rel=1e-9)


@pytest.mark.parametrize("name", cases("ctree"))
def test_ctree_equals_party_with_its_statistics(name):
    X, y, expected = read_case("ctree", name)
    model = (slm.CTreeClassifier if "classes" in expected else slm.CTreeRegressor)().fit(X, y)
    for node, theirs in assert_same_tree(model, X, expected):
        tests = model.node_tests(node)
        assert list(tests["statistic"]) == approx(theirs["statistic"], rel=1e-7, abs=1e-7)
        for p, criterion in zip(tests["adjusted_p"], theirs["criterion"], strict=True):
            assert criterion is None or 1 - p == approx(criterion, abs=1e-7)


def test_ctree_scores_what_party_scores_on_200_splits():
    stored = json.loads((REFERENCE / "iris_splits.json").read_text(encoding="utf-8"))
    X, y, _ = read_case("ctree", "iris")
    splits = [(np.setdiff1d(np.arange(150), test), test) for test in stored["test_rows"]]
    scores = slm.compare({"ctree": slm.CTreeClassifier()}, X, y, cv=splits)
    assert list(scores["ctree"] * 30) == approx(stored["ctree"]["correct"])


@pytest.mark.parametrize("name", ["house_votes_complete", "titanic", "weather"])
def test_gain_and_gain_ratio_equal_weka(name):
    X, y, expected = read_case("attribute_eval", name)
    assert [slm.information_gain(y, X[c]) for c in X] == approx(expected["info_gain"], abs=1e-9)
    assert [slm.gain_ratio(y, X[c]) for c in X] == approx(expected["gain_ratio"], abs=1e-9)


def read_rule_case(name):
    table = pd.read_csv(REFERENCE / "rules" / f"{name}.csv", encoding="utf-8")
    printed = (REFERENCE / "rules" / f"{name}.txt").read_text(encoding="utf-8")
    return table.drop(columns="y"), table["y"], printed


def branches(model, node=0):
    """From top to bottom as printed: each node below `node`, and the condition that leads to it."""
    nodes = model.nodes()
    for child, label in nodes.loc[nodes["parent"] == node, "branch"].items():
        answer = label.replace("≤", "<=") if label[0] in "≤>" else f"= {label}"
        yield nodes.loc[child], f"{nodes['feature'][node]} {answer}"
        yield from branches(model, child)


@pytest.mark.parametrize("name", cases("rules", "c45_*.csv"))
def test_c45_equals_j48_where_one_rule_decides(name):
    X, y, printed = read_rule_case(name)
    lines, model = [], slm.C45Classifier().fit(X, y)
    for node, condition in list(branches(model)) or [(model.nodes().loc[0], "")]:
        leaf = f": {node['prediction']} ({round(node['rows'], 2)})"
        lines.append("|   " * (node["depth"] - 1) + condition + leaf * pd.isna(node["feature"]))
    assert lines == re.sub(r"/[\d.]+", "", printed).splitlines()


@pytest.mark.parametrize("name", cases("rules", "ctree_*.csv"))
def test_ctree_equals_party_where_one_rule_decides(name):
    X, y, printed = read_rule_case(name)
    model = slm.CTreeClassifier().fit(X, y)
    conditions = re.findall(r"\d\) ([^;\n]+)", re.sub("[{}]", "", printed).replace("==", "="))
    assert [condition for _, condition in branches(model)] == conditions
    sizes = model.nodes().query("feature.isna()")["rows"]
    assert sorted(sizes) == sorted(map(int, re.findall(r"weights = (\d+)", printed)))
