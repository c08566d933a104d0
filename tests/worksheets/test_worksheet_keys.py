"""Solve each printed sheet in plain Python, with no helper, and compare with its printed key."""

import math
import re
from collections import Counter
from itertools import pairwise

import pytest
from printed import numbers, pages

from tools.worksheets.dealing import deal
from tools.worksheets.kinds import KINDS
from tools.worksheets.pages import body

SEEDS = range(20)
STUDENTS = 2


def exact(value):
    return value


def rounded(value):
    return round(value, 3)


def show(value, places=3):
    return f"{value + 1e-10:.{places}f}"


def least(scores):
    """The key of the one least score."""
    first, *others = sorted(scores, key=scores.get)
    assert all(scores[other] - scores[first] > 1e-6 for other in others), "a tie"
    return first


def largest(scores):
    return least({key: -score for key, score in scores.items()})


def commonest(labels):
    return largest(Counter(labels))


def entropy(labels, r):
    shares = [r(n / len(labels)) for n in Counter(labels).values()]
    return r(sum(r(p * r(math.log2(1 / p))) for p in shares))


def gain(rows, j, r):
    groups = [[row[-1] for row in rows if row[j] == v] for v in {row[j] for row in rows}]
    left = sum(r(r(len(group) / len(rows)) * entropy(group, r)) for group in groups)
    return entropy([row[-1] for row in rows], r) - left


def tally(labels):
    return f"{labels.count('+')}+, {labels.count('−')}−"


def results(table, column=-1):
    """The number that ends each cell of a column."""
    return [row[column].split()[-1] for row in table]


# Each solver passes every intermediate result through `r`, and returns the choices that it made.
# Given a key, it also checks that key, and that the solution has the kind's shape.


def knn(sheet, r, key=None):
    query = numbers(sheet.setting)[:3]
    gaps = [[abs(int(a) - b) for a, b in zip(row[1:4], query, strict=True)] for row in sheet.rows]
    manhattan, euclidean = [sum(g) for g in gaps], [r(math.hypot(*g)) for g in gaps]
    answers, voters = [], []
    for distances in (manhattan, euclidean):
        left, nearest = dict(enumerate(distances)), []
        while len(nearest) < 3:
            nearest.append(least(left))
            del left[nearest[-1]]
        votes = [sheet.rows[i][-1] for i in nearest]
        assert len(set(votes)) == 2
        voters.append(set(nearest))
        rows = ", ".join(sheet.rows[i][0] for i in nearest)
        answers.append(f"Rows {rows}. The class is {commonest(votes)}.")
    if key:
        assert key.answers[1:] == answers and voters[0] != voters[1]
        assert results(key.working[0], 2) == [f"{d:g}" for d in manhattan]
        assert results(key.working[0], 3) == [show(d) for d in euclidean]
    return answers


def kdtree(sheet, r, key=None):
    query = numbers(sheet.setting)[1:]
    at = {name: (int(x), int(y)) for name, x, y in sheet.rows}
    measured, crossed, skipped = {}, [], []

    def build(names, axis):
        if not names:
            return None
        assert len({at[name][axis] for name in names}) == len(names)
        names, middle = sorted(names, key=lambda name: at[name][axis]), len(names) // 2
        label = f"{names[middle]} {at[names[middle]]}"
        return [label], "", build(names[:middle], 1 - axis), build(names[middle + 1 :], 1 - axis)

    def search(node, axis):
        name = node[0][0][0]
        offset = query[axis] - at[name][axis]
        near, far = node[2:] if offset < 0 else node[:1:-1]
        if near:
            search(near, 1 - axis)
        measured[name] = r(math.dist(query, at[name]))
        radius = measured[least(measured)]
        assert offset and not (far and abs(offset) == radius)
        if far and abs(offset) < radius:
            crossed.append(name)
            search(far, 1 - axis)
        elif far:
            skipped.append(name)

    tree = build(list(at), 0)
    search(tree, 0)
    nearest = least(measured)
    if key:
        assert key.tree == tree
        assert nearest == least({name: math.dist(query, at[name]) for name in at})
        assert (len(measured), len(crossed), len(skipped)) == (7, 2, 2)
        order, crosses, skips = map(", ".join, (measured, crossed, skipped))
        assert key.answers[1] == (
            f"The order is {order}. The far side is searched at {crosses}, and skipped at {skips}. "
            f"The nearest point is {nearest}, at {show(measured[nearest])}."
        )
        assert all(
            row[1].split(", ")[len(row[1].split(", ")) // 2][0] == row[2] for row in key.working[0]
        )
    return list(measured), crossed, skipped, nearest


def gain_and_ratio(sheet, r, key=None):
    rows = sheet.rows
    gains = {name: gain(rows, j, r) for j, name in enumerate("ABC", 1)}
    own = {name: entropy([row[j] for row in rows], r) for j, name in enumerate("ABC", 1)}
    ratios = {name: r(gains[name] / own[name]) for name in gains}
    if key:
        assert sorted(len({row[j] for row in rows}) for j in (1, 2, 3)) == [2, 3, 4]
        assert key.answers[0] == show(entropy([row[-1] for row in rows], r))
        for answer, scores in zip(key.answers[1:], (gains, ratios), strict=True):
            listed = ", ".join(f"{name}: {show(score)}" for name, score in scores.items())
            assert answer == f"{listed}. The largest is that of {largest(scores)}."
        assert largest(gains) != largest(ratios)
    return largest(gains), largest(ratios)


def id3(sheet, r, key=None):
    gains, rules = [], {}

    def grow(rows, path, branch):
        labels = [row[-1] for row in rows]
        if len(set(labels)) == 1:
            rules[tuple(path.items())] = labels[0]
            return [f"class {labels[0]}", tally(labels)], branch, None, None
        scores = {name: gain(rows, j, r) for j, name in enumerate("ABC", 1) if name not in path}
        gains.append([show(score) for score in scores.values()])
        name = largest(scores)
        j = " ABC".index(name)
        values = sorted({row[j] for row in rows})
        below = [grow([x for x in rows if x[j] == v], path | {name: v}, v) for v in values]
        return [f"{name}?", tally(labels)], branch, *below

    tree = grow(sheet.rows, {}, "")
    query = dict(re.findall(r"(\w) = (\w\d)", sheet.questions[2]))
    (label,) = [label for path, label in rules.items() if set(path) <= set(query.items())]
    if key:
        assert sorted(map(len, rules)) == [1, 2, 3, 3]
        assert list(query.values()) not in [row[1:4] for row in sheet.rows]
        assert key.tree == tree
        assert [results(table) for table in key.working] == gains
        written = {", ".join(map(" = ".join, path)) + f" → {c}" for path, c in rules.items()}
        assert set(key.answers[1].split("; ")) == written
        assert key.answers[::2] == [tree[0][0][0], f"The class is {label}."]
    return tree, label


def pruning(sheet, r, key=None):
    (alpha,) = numbers(sheet.setting)
    labels, cost = {}, {}

    def subtrees(node):
        """The leaves of every subtree, the whole tree last."""
        (name, counts), _, left, right = node
        plus, minus = map(int, numbers(counts))
        labels[name] = ["+"] * plus + ["−"] * minus
        cost[name] = r((plus + minus) * entropy(labels[name], r))
        below = [a + b for a in subtrees(left) for b in subtrees(right)] if left else []
        return [(name,), *below]

    def merge_siblings(node):
        """The book's algorithm 5.4."""
        (name, _), _, left, right = node
        leaves = merge_siblings(left) + merge_siblings(right) if left else (name,)
        if len(leaves) == 2 and cost[name] <= sum(map(cost.get, leaves)) + alpha:
            return (name,)
        return leaves

    totals = {tree: sum(cost[t] + alpha for t in tree) for tree in subtrees(sheet.tree)}
    best, whole = least(totals), list(totals)[-1]
    assert merge_siblings(sheet.tree) == best
    if key:
        assert len(whole) == 5 and len(best) in (3, 4)
        assert results(key.working[0]) == [show(cost[name]) for name in sorted(cost)]
        leaves = ", ".join(f"{name} ({commonest(labels[name])})" for name in sorted(best))
        assert key.answers[1:] == [
            f"The leaves and their classes are {leaves}.",
            f"{show(totals[whole])} before, and {show(totals[best])} after.",
        ]
        for _, as_leaf, as_split, choice in key.working[1]:
            assert (choice == "collapse") == (numbers(as_leaf)[-1] < numbers(as_split)[-1])
        assert numbers(key.working[1][-1][2])[-1] == pytest.approx(totals[best], abs=0.001)
    return best


def thresholds(x):
    return [(a + b) / 2 for a, b in pairwise(sorted(set(x)))]


def gini(sheet, r, key=None):
    def impurity(labels):
        return r(1 - sum(r(r(n / len(labels)) ** 2) for n in Counter(labels).values()))

    _, x, a, y = zip(*sheet.rows, strict=True)
    tests = {f"x ≤ {t:g}": [int(v) <= t for v in x] for t in thresholds(map(int, x))}
    tests |= {f"A = {value}": [v == value for v in a] for value in sorted(set(a))}
    sides = {
        name: [
            [c for c, said in zip(y, says, strict=True) if said == side] for side in (True, False)
        ]
        for name, says in tests.items()
    }
    after = {n: sum(r(r(len(s) / len(y)) * impurity(s)) for s in two) for n, two in sides.items()}
    best = least(after)
    yes, no = map(commonest, sides[best])
    if key:
        assert [row[0] for row in key.working[0]] == list(after) and len(after) == 7
        assert results(key.working[0]) == [show(score) for score in after.values()]
        verdict = f"{best}. If so, the class is {yes}; if not, it is {no}."
        assert key.answers[::2] == [show(impurity(y)), verdict]
    return best, yes, no


def stump(sheet, r, key=None):
    def mean(side):
        return r(sum(side) / len(side))

    def error(side):  # This form suffers most from rounding.
        return sum(y * y for y in side) - r(len(side) * r(mean(side) ** 2))

    y_at = {int(x): int(y) for _, x, y in sheet.rows}
    sides = {
        t: [[y for x, y in y_at.items() if (x <= t) == is_left] for is_left in (True, False)]
        for t in thresholds(y_at)
    }
    totals = {t: sum(map(error, two)) for t, two in sides.items()}
    best, (query,) = least(totals), numbers(sheet.questions[2])
    if key:
        assert [float(row[0]) for row in key.working[0]] == list(totals) and len(totals) == 6
        assert results(key.working[0]) == [show(total) for total in totals.values()]
        left, right = (show(mean(side)) for side in sides[best])
        assert query != best
        assert key.answers[1:] == [
            f"t = {best:g}. It predicts {left} if x ≤ t, and {right} if not.",
            left if query < best else right,
        ]
    return best


def bayes(sheet, r, key=None):
    query, rows = re.findall(r"= (\w\d)", sheet.setting), sheet.rows
    winners = []
    for smoothing in (0, 1):
        factors = {}
        for label in "+−":
            own = [row for row in rows if row[-1] == label]
            factors[label] = [r((len(own) + smoothing) / (len(rows) + 2 * smoothing))]
            for j, value in enumerate(query, 1):
                count, kinds = sum(row[j] == value for row in own), len({row[j] for row in rows})
                factors[label].append(r((count + smoothing) / (len(own) + kinds * smoothing)))
        products = {label: r(math.prod(factors[label])) for label in factors}
        winners.append(f"The class is {largest(products)}.")
        if key:
            assert [*factors["+"], *factors["−"]].count(0) == 1 - smoothing
            for column, label in enumerate("+−", 1):
                expected = [*map(show, factors[label]), show(products[label], 5)]
                assert results(key.working[smoothing], column) == expected
    if key:
        assert key.answers == [*winners, show(products["+"] / sum(products.values()))]
    return winners


SOLVERS = dict(
    knn=knn,
    kdtree=kdtree,
    gain=gain_and_ratio,
    id3=id3,
    pruning=pruning,
    gini=gini,
    stump=stump,
    bayes=bayes,
)


def equations(text):
    """Each `sum = number` in the text, with the sum as Python."""
    text = re.sub(r"log2 (\d+/\d+)", r"×log(\1)", text.replace("\n+", " +").replace("\n=", " ="))
    text = re.sub(r"√(\d+)", r"√(\1)", text)
    for line in text.splitlines():
        for left, right in pairwise(line.split(" = ")):
            left = re.sub(r"^.*(: |−\) ?)", "", left)
            if re.fullmatch(r"(log|[\d.+−×/²√() ])+", left) and (value := numbers(right)):
                python = {"−": "-", "×": "*", "²": "**2", "√": "sqrt"}
                is_root = right.startswith("√")
                yield left.translate(str.maketrans(python)), value[0] ** (0.5 if is_root else 1)


@pytest.mark.parametrize("kind", KINDS)
def test_keys_are_right_and_rounding_changes_no_choice(kind):
    for seed in SEEDS:
        for dealt in deal(STUDENTS, str(seed), [kind]):
            (sheet,), (key,) = (pages(body(dealt, "001", is_key)) for is_key in (False, True))
            assert (key.given, key.questions) == (sheet.given, sheet.questions)
            assert SOLVERS[kind](sheet, exact, key) == SOLVERS[kind](sheet, rounded)

            steps = "\n".join(cell.text for cell in key.section.select(".part td, .step"))
            sums = list(equations(steps))
            assert len(sums) >= 7
            for python, value in sums:
                result = eval(python, {"log": math.log2, "sqrt": math.sqrt})
                assert result == pytest.approx(value, abs=0.003), python
