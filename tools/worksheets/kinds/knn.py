"""Chapters 1 and 2. The two distances pick different neighbours, and both votes are two to one."""

from random import Random

import numpy as np

from slm_helpers import KNNClassifier, minkowski
from slm_helpers.language import _
from tools.worksheets.kinds.shared import CLASSES, column, is_pure, numbered, tally
from tools.worksheets.problem import Part, Problem, Table, decimals, listed

ROWS = 8
FEATURES = ["x_1", "x_2", "x_3"]
COORDINATES = range(10)  # So small that unequal distances differ by 0.03 or more.
K = 3
POWERS = (1, 2)


def draw(rng: Random) -> Problem | None:
    points = np.array([rng.choices(COORDINATES, k=len(FEATURES)) for row in range(ROWS)])
    query = np.array(rng.choices(COORDINATES, k=len(FEATURES)))
    y = column(rng, CLASSES, ROWS, least=ROWS // 2)
    manhattan, euclidean = (minkowski(points, query, p) for p in POWERS)
    for distances in (manhattan, euclidean):
        if not np.diff([0, *sorted(distances)[: K + 1]]).all():
            return None
    models = [KNNClassifier(n_neighbors=K, p=p).fit(points, y) for p in POWERS]
    voters = [model.kneighbors([query])[1][0] for model in models]
    if set(voters[0]) == set(voters[1]) or any(is_pure(y[rows]) for rows in voters):
        return None

    working = []
    for row, gaps in enumerate(np.abs(points - query)):
        plain, squares = (" + ".join(map(str, gaps**p)) for p in POWERS)
        root = f"√({squares}) = √{sum(gaps**2)} = {decimals(euclidean[row])}"
        working.append([row + 1, listed(gaps), f"{plain} = {manhattan[row]:g}", root])
    parts = [
        Part(
            _("Find the Manhattan and the Euclidean distance from the query to each row."),
            [Table([_("row"), _("differences"), "L_1", "L_2"], working)],
            _("See the columns L_1 and L_2."),
        )
    ]
    questions = [
        _("By Manhattan distance, list the {k} nearest rows, nearest first. Which class wins?"),
        _("Do the same by Euclidean distance."),
    ]
    for question, model, rows in zip(questions, models, voters, strict=True):
        votes = _("The neighbours' classes are {classes}, so the votes are {votes}.")
        votes = votes.format(classes=listed(y[rows]), votes=tally(y[rows]))
        answer = _("Rows {rows}. The class is {label}.")
        answer = answer.format(rows=listed(rows + 1), label=model.predict([query])[0])
        parts.append(Part(question.format(k=K), [votes], answer))
    setting = _("The table is a training set. Classify the query q = ({query}) with k = {k}.")
    return Problem(
        _("Distances and a KNN vote"),
        numbered(dict(zip(FEATURES, points.T, strict=True)), y),
        setting.format(query=listed(query), k=K),
        [
            [
                _("L_1 is Manhattan distance and L_2 Euclidean. Do not scale the features."),
                "L_1(x, q) = Σ |x_i − q_i|,    L_2(x, q) = √( Σ (x_i − q_i)² )",
            ],
            [_("Each of the k nearest rows has one vote, and the commonest class wins.")],
        ],
        parts,
    )
