"""Answers that learners might write, unlike the worked solutions: right ones, and wrong ones."""

import itertools
import math
import statistics
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from notebook_runs import answered, solutions_of
from scipy import special, stats
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

from slm_helpers import CARTRegressor, KNNClassifier, entropy, estimated_errors, information_gain


def commonest(labels):
    return min(statistics.multimode(labels))


def norm(x, y, p, largest=lambda d: abs(d).max()):
    if len(x) != len(y):
        raise ValueError("lengths")
    return largest(np.subtract(x, y)) if p == math.inf else np.linalg.norm(np.subtract(x, y), p)


def voters(query, points, labels, k, distance=math.dist):
    rows = sorted(zip(points, labels, strict=True), key=lambda row: distance(query, row[0]))
    return [label for _, label in rows[:k]]


def cells(points, queries, k, metric="euclidean", group=frozenset):
    return len({group(row.argsort()[:k]) for row in cdist(queries, points, metric)})


def scaled_score(X, y, seen, hidden, k, spread):
    Z = X / spread(X[seen])
    return KNeighborsClassifier(k).fit(Z[seen], y[seen]).score(Z[hidden], y[hidden])


def bits(counts, log=np.log2):
    return -(counts / counts.sum() * log(counts / counts.sum())).sum()


def errors_within(rows, labels, key):
    groups = Counter(zip(map(key, rows), labels, strict=True))
    most = {row: count for (row, _), count in reversed(groups.most_common())}
    return len(rows) - sum(most.values())


def walk(tree, row, columns):
    """Keep the row whole, and drop each column's number once it is used."""
    while isinstance(tree, tuple):
        tree = tree[1][row[columns.pop(tree[0])]]
    return tree


def best_subtree(tree, alpha, first=None):
    below = [best_subtree(child, alpha, first) for child in tree[1][:first]]
    as_leaf = tree[0] + alpha, 1
    return min(as_leaf, tuple(np.sum(below, axis=0))) if below else as_leaf


def prunes(leaves, confidence, margin=0.1):
    def errors(a, b):
        return estimated_errors(a + b, min(a, b), confidence)

    return errors(*np.sum(leaves, axis=0)) - sum(itertools.starmap(errors, leaves)) <= margin


def gain_over(x, y, cuts):
    return max([0] + [information_gain(y, [value <= t for value in x]) for t in cuts])


def least_gini(yes, no, subsets):
    def cost(side):
        return 2 * yes[side].sum() * no[side].sum() / (yes + no)[side].sum()

    sides = [np.isin(range(len(yes)), subset) for subset in subsets]
    return min(cost(side) + cost(~side) for side in sides) / (yes + no).sum()


def prefixes(order):
    return [order[:n] for n in range(1, len(order))]


def least_g(tree, searched=lambda left, right: [left, right]):
    def leaves(node):
        return node if len(node) == 1 else leaves(node[1]) + leaves(node[2])

    own = (tree[0] - sum(leaves(tree))) / (len(leaves(tree)) - 1)
    return min([own] + [least_g(t, searched) for t in searched(*tree[1:]) if len(t) > 1])


def within_margin(means, std, n_folds):
    return np.flatnonzero(means.max() - means <= std / (n_folds - 1) ** 0.5)


def pearson(counts, correction):
    result = stats.chi2_contingency(counts, correction=correction)
    c = result.statistic * (counts.sum() - 1) / counts.sum()
    return [c, 1 - stats.chi2.cdf(c, result.dof)]


def shifted(priors, likelihoods, shift):
    logs = np.log(priors) + np.log(likelihoods).sum(axis=1)
    return np.exp(logs - shift(logs)) / np.exp(logs - shift(logs)).sum()


def laplace(x, y, value, c, n_classes):
    together = list(zip(x, y, strict=True)).count((value, c))
    return Fraction(
        (y.count(c) + 1) * (together + 1), (len(y) + n_classes) * (y.count(c) + len(set(x)))
    )


def cheapest(truth, scores, alarm, miss, thresholds):
    def cost(t):
        return alarm * sum(scores[~truth] >= t) + miss * sum(scores[truth] < t)

    return min(thresholds, key=cost)


def bag_score(votes, samples, y, winner=commonest):
    trees = list(zip(votes, samples, strict=True))
    ballots = [[said[row] for said, seen in trees if row not in seen] for row in range(len(y))]
    return np.mean([winner(ballot) == y[row] for row, ballot in enumerate(ballots) if ballot])


def boosted(X, y, n_rounds, rate, start=np.mean, depth=1):
    residuals = y - start(y)
    for _ in range(n_rounds):
        residuals = residuals - rate * CARTRegressor(max_depth=depth).fit(X, residuals).predict(X)
    return y - residuals


RIGHT = [
    (1, 2, lambda q, points, p: [norm(q, point, p) for point in points]),
    (1, 2, lambda q, points, p: pd.Series(cdist([q], points, "minkowski", p=p)[0])),
    (1, 3, norm),
    (1, 5, lambda x, y, p: np.exp(special.logsumexp(p * np.log(abs(x - y))) / p)),
    (2, 2, lambda t, p, cs: [[list(zip(t, p, strict=True)).count((a, b)) for b in cs] for a in cs]),
    (
        2,
        2,
        lambda t, p, cs: pd.crosstab(np.array(t), np.array(p)).reindex(
            cs, columns=cs, fill_value=0
        ),
    ),
    (2, 3, lambda *case: commonest(voters(*case))),
    (2, 3, lambda q, points, labels, k: KNNClassifier(k).fit(points, labels).predict([q])[0]),
    (
        2,
        "3b",
        lambda d, k: KNNClassifier(k).fit(d[:, None], range(len(d))).predict_proba([[0]])[0] * k,
    ),
    (3, 1, cells),
    (3, 3, lambda k, q: (w := 1 - stats.binom.cdf(k // 2, k, q)) * (1 - q) + (1 - w) * q),
    (3, 4, lambda *case: scaled_score(*case, lambda X: X.std(axis=0, ddof=1))),
    (4, 4, lambda points, q, k: sorted((norm(q, point, 2), point) for point in points)[:k]),
    (5, 2, lambda counts: bits(counts, lambda p: np.log2(p + 1e-12))),
    (5, 2, lambda counts: bits(counts, lambda p: np.log2(p + 1e-9))),
    (5, 2, lambda counts: stats.entropy(counts, base=2)),
    (5, 3, lambda y, x: (entropy(y) + entropy(x) - entropy(np.char.add(y, x))) / (entropy(x) or 1)),
    (6, 3, lambda rows, labels: errors_within(rows, labels, tuple)),
    (6, 4, lambda tree, row: walk(tree, row, list(range(len(row))))),
    (7, 2, lambda tree, alpha: best_subtree(tree, alpha)[0]),
    (7, 3, best_subtree),
    (8, 3, prunes),
    (8, 4, lambda x, y: gain_over(x, y, [(a + b) / 2 for a, b in itertools.pairwise(sorted(x))])),
    (9, 3, lambda y: [n * y[:n].var() + len(y[n:]) * y[n:].var() for n in range(1, len(y))]),
    (9, 4, lambda yes, no: least_gini(yes, no, prefixes(np.argsort(no / (yes + no))))),
    (10, 3, least_g),
    (10, 4, lambda a, m, s, n: a[within_margin(m, s[m.argmax()], n)[-1]]),
    (11, 2, lambda counts: pearson(counts, correction=False)),
    (11, 3, lambda p: p.index(min(p)) if min(p) < 1 - 0.95 ** (1 / len(p)) else -1),
    (12, 2, lambda *case: list(shifted(*case, special.logsumexp))),
    (12, 3, lambda x, y, value, c: laplace(x, y, value, c, len(set(y)))),
    (13, 2, lambda train, test: np.mean(test == pd.Series(train).mode()[0])),
    (13, 3, lambda v, t: statistics.mean(b[a.argmax()] for a, b in zip(v, t, strict=True))),
    (15, 3, metrics.average_precision_score),
    (15, 4, lambda t, s, *costs: cheapest(t, s, *costs, [math.inf, *sorted(s[t], reverse=True)])),
    (16, 2, lambda p, n: 1 - stats.binom.cdf(n / 2, n, p)),
    (16, 4, bag_score),
    (17, 1, {"error": 0.2, "say": 0.693, "Z": 0.8, "weights": [0.25, 0.25, 0.188, 0.313]}),
    (17, 2, lambda w, wrong: [w[i] / w[wrong == wrong[i]].sum() / 2 for i in range(len(w))]),
    (17, 5, boosted),
]

WRONG = [
    (1, 2, lambda q, points, p: [norm(x, q, p, largest=max) for x in points]),
    (1, 2, lambda q, points, p: [norm(q, x, p, largest=max) for x in points]),
    (1, 2, lambda q, points, p: [norm(q[:2], x[:2], p) for x in points]),
    (1, 2, lambda q, points, p: [norm(q, x, np.floor(p)) for x in points]),
    (1, 2, lambda q, points, p: [norm(q, x, math.inf if p > 10 else p) for x in points]),
    (1, 2, lambda q, points, p: [round(norm(q, x, p), 4) for x in points]),
    (1, 3, lambda x, y, p: norm(x, y, p, largest=max)),
    (1, 3, lambda x, y, p: norm(y, x, p, largest=max)),
    (1, 3, lambda x, y, p: norm(x, y, p, largest=lambda d: abs(d.max()))),
    (1, 3, lambda x, y, p: norm(x, y[: len(x)], p)),
    (1, 5, lambda x, y, p: norm(x, y, math.inf if p > 100 else p)),
    (1, 5, lambda x, y, p: (m := abs(x - y).sum() or 1) * norm(x / m, y / m, p)),
    (2, 2, lambda t, p, cs: pd.crosstab(np.array(t), np.array(p))),
    (2, 3, lambda *case: min(voters(*case))),
    (2, 3, lambda *case: max(statistics.multimode(voters(*case)))),
    (2, 3, lambda q, *rest: commonest(voters([0] * len(q), *rest))),
    (2, 3, lambda *case: commonest(voters(*case, lambda a, b: abs(a[0] - b[0])))),
    (2, 3, lambda *case: commonest(voters(*case, lambda a, b: math.dist(a[:2], b[:2])))),
    (2, 3, lambda *case: commonest(voters(*case, lambda a, b: norm(a, b, 1)))),
    (2, 3, lambda *case: commonest(voters(*case, lambda a, b: norm(a, b, 3)))),
    (2, 3, lambda q, points, labels, k: commonest(voters(q, points[::-1], labels[::-1], k))),
    (2, 3, lambda q, points, labels, k: commonest(voters(q, points, labels, min(k, 5)))),
    (3, 1, lambda *case: cells(*case, metric="cityblock")),
    (3, 1, lambda *case: cells(*case, metric="chebyshev")),
    (3, 1, lambda *case: cells(*case, group=sum)),
    (3, 1, lambda points, queries, k: cells(points, queries, min(k, 2))),
    (3, 4, lambda *case: scaled_score(*case, lambda X: X.var(axis=0))),
    (3, 4, lambda *case: scaled_score(*case, lambda X: np.ptp(X, axis=0))),
    (4, 4, lambda points, q, k: sorted({(math.dist(q, point), point) for point in points})[:k]),
    (5, 2, lambda counts: stats.entropy(counts[:4], base=2)),
    (5, 2, lambda counts: bits(counts, lambda p: np.log2(p.clip(0.01)))),
    (5, 3, lambda y, x: information_gain(y, x) / (np.log2(len(set(x))) or 1)),
    (6, 3, lambda rows, labels: errors_within(rows, labels, frozenset)),
    (6, 3, lambda rows, labels: errors_within(rows, labels, "".join)),
    (6, 3, lambda rows, labels: errors_within(rows, labels, lambda row: row[:2])),
    (6, 3, lambda rows, labels: len(set(zip(rows, labels, strict=True))) - len(set(rows))),
    (7, 2, lambda tree, alpha: best_subtree(tree, alpha, first=2)[0]),
    (7, 2, lambda tree, alpha: best_subtree(tree, alpha, first=3)[0]),
    (7, 3, lambda tree, alpha: best_subtree(tree, int(alpha))),
    (8, 3, lambda *case: prunes(*case, margin=0.09)),
    (8, 3, lambda *case: prunes(*case, margin=0.11)),
    (8, 3, lambda leaves, confidence: prunes(leaves[:3], confidence)),
    (8, 4, lambda x, y: gain_over(x, y, [min(x)])),
    (8, 4, lambda x, y: gain_over(x, y, [np.median(x)])),
    (8, 4, lambda x, y: gain_over(x, y, range(int(min(x)) - 1, int(max(x)) + 1))),
    (8, 4, lambda x, y: gain_over(x, y, x[:-1])),
    (8, 4, lambda x, y: gain_over(x, [label == y[0] for label in y], x)),
    (9, 4, lambda yes, no: least_gini(yes, no, range(len(yes)))),
    (9, 4, lambda yes, no: least_gini(yes, no, prefixes(np.argsort(yes / (no + 1))))),
    (10, 3, lambda tree: least_g(tree, lambda left, right: [left if len(left) > 1 else right])),
    (10, 3, lambda tree: least_g(tree, lambda left, right: [max(left, right)])),
    (10, 4, lambda a, m, s, n: within_margin(m, s[m.argmax()], n)[-1]),
    (10, 4, lambda a, m, s, n: a[within_margin(m, s, n)[-1]]),
    (10, 4, lambda a, m, s, n: a[within_margin(m, s.mean(), n)[-1]]),
    (11, 2, lambda counts: pearson(counts, correction=True)),
    (11, 3, lambda p: p.index(min(p)) if (1 - min(p)) ** min(len(p), 3) > 0.95 else -1),
    (12, 2, lambda *case: shifted(*case, np.min)),
    (12, 2, lambda *case: shifted(*case, np.mean)),
    (12, 3, lambda *case: laplace(*case, n_classes=2)),
    (13, 2, lambda train, test: np.mean(test == np.sort(train)[len(train) // 2])),
    (13, 2, lambda train, test: np.mean(test == np.sort(train)[(len(train) - 1) // 2])),
    (13, 2, lambda train, test: np.mean(test == statistics.mode(train))),
    (13, 3, lambda v, t: t[v == v.max(axis=1, keepdims=True)].mean()),
    (13, 3, lambda v, t: np.median(t[range(len(t)), v.argmax(axis=1)])),
    (15, 3, lambda t, s: metrics.auc(*metrics.precision_recall_curve(t, s)[1::-1])),
    (15, 3, lambda t, s: metrics.average_precision_score(t, s + 1e-6 * t)),
    (15, 4, lambda t, s, *costs: cheapest(t, s, *costs, [*sorted(s, reverse=True), math.inf])),
    (15, 4, lambda t, s, *costs: cheapest(t, s, *costs, [math.inf, *sorted(s)])),
    (15, 4, lambda t, s, *costs: cheapest(t, s, *costs, [math.inf, *s])),
    (16, 2, lambda p, n: stats.binom.sf(round(n / 2), n, p)),
    (16, 4, lambda *case: bag_score(*case, winner=any)),
    (16, 4, lambda *case: bag_score(*case, winner=all)),
    (16, 4, lambda *case: bag_score(*case, winner=statistics.mode)),
    (17, 2, lambda w, wrong: w * (1 + wrong) / (w * (1 + wrong)).sum()),
    (17, 5, lambda *case: boosted(*case, start=np.median)),
    (17, 5, lambda *case: boosted(*case, depth=2)),
]


@pytest.mark.parametrize(
    ("verdict", "chapter", "name", "answer"),
    [("right", *row) for row in RIGHT] + [("wrong", *row) for row in WRONG],
)
def test_verdict(verdict, chapter, name, answer, capsys):
    check = answered(solutions_of(chapter)).check
    capsys.readouterr()
    check(name, answer)
    printed = capsys.readouterr().out
    assert check.results[name] == verdict, printed
    assert "stopped with that error" not in printed


def gain(labels, feature):
    def h(values):
        return stats.entropy(list(Counter(values).values()), base=2)

    gained = h(labels) + h(feature) - h(zip(labels, feature, strict=True))
    return round(gained, 9), round(gained / (h(feature) or 1), 9)


def distances_disagree(a, b):
    return sum(map(abs, a)) < sum(map(abs, b)) and np.dot(b, b) < np.dot(a, a)


def only_together(first, second):
    even = all(sorted(feature[:2]) == sorted(feature[2:]) for feature in (first, second))
    rows = list(zip(first, second, strict=True))
    return even and not set(rows[:2]) & set(rows[2:])


def criteria_disagree(first, second):
    (gain_1, ratio_1), (gain_2, ratio_2) = gain("nnnyyy", first), gain("nnnyyy", second)
    return gain_1 > gain_2 and ratio_2 > ratio_1


@pytest.mark.parametrize(
    ("chapter", "name", "is_right", "values", "length"),
    [
        (1, 4, distances_disagree, range(-6, 7), 2),
        (5, 4, only_together, list("ab"), 4),
        (6, 5, criteria_disagree, list("aaabcde"), 6),
    ],
)
def test_random_examples_are_judged_as_the_question_says(chapter, name, is_right, values, length):
    check = answered(solutions_of(chapter)).check
    examples = np.random.default_rng(0).choice(values, (300, 2, length)).tolist()
    verdicts = [check.questions[name].fault(example) is None for example in examples]
    assert verdicts == [is_right(*example) for example in examples]
    assert any(verdicts) and not all(verdicts)
