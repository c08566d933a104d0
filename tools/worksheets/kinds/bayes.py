"""Chapter 12. Exactly one count is 0, so that without smoothing one class is ruled out."""

from random import Random

import numpy as np
import pandas as pd

from slm_helpers import NaiveBayesClassifier
from slm_helpers.language import _
from tools.worksheets.kinds import shared
from tools.worksheets.kinds.shared import CLASSES, Columns
from tools.worksheets.problem import Part, Problem, Table, decimals, has_clear_largest

ROWS = 14
VALUES = {name: shared.categories(name, n) for name, n in {"A": 2, "B": 3, "C": 3}.items()}
SMOOTHING = 1
PRODUCT_PLACES = 5
MARGIN = 0.005  # between the two products, which a student may round to three decimals


def draw(rng: Random) -> Problem | None:
    X = {name: shared.column(rng, values, ROWS) for name, values in VALUES.items()}
    y = shared.column(rng, CLASSES, ROWS, least=5)
    query = {name: rng.choice(values) for name, values in VALUES.items()}
    matches = [shared.counts(y[X[name] == value]) for name, value in query.items()]
    if shared.is_even(y) or np.sum(np.array(matches) == 0) != 1:
        return None
    plain, plain_working, plain_answer = _solve(X, y, query, smoothing=0)
    smoothed, working, answer = _solve(X, y, query, SMOOTHING)
    if not all(has_clear_largest(lines.loc["product"], MARGIN) for lines in (plain, smoothed)):
        return None

    products = [decimals(product, PRODUCT_PLACES) for product in smoothed.loc["product"]]
    posterior = decimals(smoothed.loc["posterior", shared.PLUS])
    setting = _("The table is a training set. Classify the new row {row} by naive Bayes.")
    return Problem(
        _("Naive Bayes with smoothing"),
        shared.numbered(X, y),
        setting.format(row=shared.assignments(query)),
        _rules(),
        [
            Part(
                _("With λ = 0, find the product for each class. Which class wins?"),
                [plain_working],
                plain_answer,
            ),
            Part(_("Do the same with λ = {value}.").format(value=SMOOTHING), [working], answer),
            Part(
                _("With λ = {value}, find the posterior of class +.").format(value=SMOOTHING),
                [f"{products[0]} / ({' + '.join(products)})"],
                posterior,
            ),
        ],
    )


def _solve(
    X: Columns, y: np.ndarray, query: dict[str, str], smoothing: int
) -> tuple[pd.DataFrame, Table, str]:
    """The model's explanation, the same with the counts behind each factor, and its verdict."""
    model = NaiveBayesClassifier(smoothing=smoothing).fit(pd.DataFrame(X), y)
    lines = model.explain(query)

    def fraction(count: int, total: int, choices: int, value: float) -> str:
        if smoothing:
            return f"({count} + {smoothing})/({total} + {choices}×{smoothing}) = {decimals(value)}"
        return f"{count}/{total} = {decimals(value)}"

    columns = [["P(c)", *(f"P({name} = {value} | c)" for name, value in query.items())]]
    for label in CLASSES:
        members, (prior, *factors) = y == label, lines[label]
        cells = [fraction(members.sum(), ROWS, len(CLASSES), prior)]
        for (name, value), factor in zip(query.items(), factors, strict=False):
            count = np.sum(X[name][members] == value)
            cells.append(fraction(count, members.sum(), len(VALUES[name]), factor))
        columns.append(cells)
    products = [decimals(product, PRODUCT_PLACES) for product in lines.loc["product"]]
    rows = [*zip(*columns, strict=True), (_("product"), *products)]
    verdict = _("The class is {label}.").format(label=lines.loc["posterior"].idxmax())
    return lines, Table(["", *(f"c = {label}" for label in CLASSES)], rows), verdict


def _rules() -> list[list[str]]:
    return [
        [
            _(
                "Of the N rows, N_c are of class c, and N_cv of those have the value v of the "
                "feature X. The whole table has K classes, and S values of X. Smooth the prior too."
            ),
            "P(c) = (N_c + λ) / (N + K λ),    P(X = v | c) = (N_cv + λ) / (N_c + S λ)",
        ],
        [
            _(
                "A class's product is P(c) times one P(X = v | c) for each feature, and the "
                "largest product wins. Keep the factors as fractions, and give the products to "
                "five decimals."
            )
        ],
        [_("A class's posterior is its product divided by the sum of both products.")],
    ]
