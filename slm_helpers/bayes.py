"""Naive Bayes (algorithm 4.1), for categorical and numeric columns together.

To avoid underflow, we add logarithms. A "normal curve" is chapter 12's Gaussian density.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax

from .engine.normal_curves import NormalCurves
from .inputs import UNSEEN, Classifier, Model, check_number, check_table_size, read_priors
from .language import _

TIE = 1e-10  # Log scores this close differ by rounding alone.
FIRST_ROWS = 200  # A quick look at this many rows shows which columns may need a floor.


def smoothed_shares(counts: np.ndarray, smoothing: float) -> np.ndarray:
    """Add lambda to each count, and make shares along the last axis (formulas 4.10 and 4.11)."""
    counts = counts + float(smoothing)
    counts[counts.sum(axis=-1) == 0] = 1  # With nothing counted, the shares are equal.
    return counts / counts.sum(axis=-1, keepdims=True)


def rounding_sd(numbers: np.ndarray) -> np.ndarray:
    """Each column's variance floor, as an SD: its smallest step over sqrt(12); NaN if none."""
    steps = np.diff(np.sort(numbers, axis=0), axis=0)
    steps[steps == 0] = np.nan  # Equal values make no step.
    return np.fmin.reduce(steps, initial=np.nan) / np.sqrt(12)  # fmin passes over NaN.


class NaiveBayesClassifier(Classifier, Model):
    """Choose the class with the largest P(class) * P(x1 | class) * P(x2 | class) * ...

    A categorical column is counted, and a numeric one gets a normal curve for each class.
    A gap, a category that training never saw and a constant numeric column are skipped.

    `smoothing` is the book's lambda, added to the count of every category and of every class.
    0 gives maximum likelihood, and 1 is Laplace smoothing.
    `priors` replaces the counted P(class): probabilities in the sorted order of the classes,
    or a dict from class to probability.

    After `fit`, see `priors_`, `tables_`, `means_` and `variances_`. The book's example 4.1:

    >>> from slm_helpers import load
    >>> table = load("table_4_1")
    >>> model = NaiveBayesClassifier(smoothing=0).fit(table[["X1", "X2"]], table["Y"])
    >>> model.explain([2, "S"]).round(3)
                  -1      1
    prior      0.400  0.600
    X1 = 2     0.333  0.333
    X2 = S     0.500  0.111
    product    0.067  0.022
    posterior  0.750  0.250
    """

    _fitted_last = "class_prior_"

    def __init__(self, smoothing: float = 1, priors: Any = None) -> None:
        self.smoothing = smoothing
        self.priors = priors

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the table `X` (rows, columns) and the class `y` of each row."""
        check_number("smoothing", self.smoothing, 0, 1e100)
        # Categories and classes arrive numbered from 0, and a gap arrives as NaN.
        values, target = self._read_training(X, y)
        categorical = np.flatnonzero(~self.columns_.is_numeric).tolist()
        self._tables = {j: self._count(j, values[:, j], target) for j in categorical}
        self._curves = self._fit_curves(self.columns_.numbers(values), target)
        if self.priors is None:
            self.class_prior_ = smoothed_shares(np.bincount(target), self.smoothing)
        else:
            self.class_prior_ = read_priors(self.priors, self.classes_)
        return self

    def _count(self, j: int, column: np.ndarray, target: np.ndarray) -> np.ndarray:
        """P(category | class) for column j, of shape (classes, categories)."""
        shape = len(self.classes_), int(np.fmax.reduce(column, initial=-1)) + 1  # fmax skips gaps.
        check_table_size(self.columns_.names[j], *shape)
        known = ~np.isnan(column)
        counts = np.zeros(shape)
        np.add.at(counts, (target[known], column[known].astype(int)), 1)  # Each row adds 1.
        return smoothed_shares(counts, self.smoothing)

    def _fit_curves(self, numbers: np.ndarray, target: np.ndarray) -> NormalCurves:
        """Each class's mean and standard deviation in each column, with a floor on the latter."""
        curves = NormalCurves(numbers, target, len(self.classes_))
        # More rows can only lower a floor, so curves wider than the first rows' floor need none.
        wide = curves.sd.min(axis=0) >= rounding_sd(numbers[:FIRST_ROWS])
        curves.sd[:, ~wide] = np.maximum(curves.sd[:, ~wide], rounding_sd(numbers[:, ~wide]))
        return curves

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row. A tie goes to the first class in sorted order."""
        winners = self._log_scores(X).argmax(axis=0)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        """P(class | row), of shape (rows, classes), in the order of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The natural logarithm of `predict_proba`, which stays finite where that rounds to 0."""
        return log_softmax(self._log_scores(X), axis=0).T  # Chapter 12's `posteriors`, in logs.

    def predict_joint_log_proba(self, X: Any) -> np.ndarray:
        """The log score: log prior plus the logs of all factors, of shape (rows, classes)."""
        values = self._read_new(X)
        return self._curves.log_joint(self.columns_.numbers(values), self._log_counted(values)).T

    def _factors(self, j: int, column: np.ndarray) -> np.ndarray:
        """P(category | class) for each cell of column j, as (classes, rows); 1 if it is skipped."""
        table = self._tables[j]
        with_ones = np.column_stack([table, np.ones(len(table))])
        known = column >= 0  # A gap or an unseen category takes column -1, the ones.
        return with_ones.take(np.where(known, column, -1).astype(int), axis=1)

    @np.errstate(divide="ignore")  # A zero count has the logarithm -inf, with no warning.
    def _log_counted(self, values: np.ndarray) -> np.ndarray:
        """The log of the prior times the categorical factors, of shape (classes, rows)."""
        logs = np.log(self.class_prior_)[:, None].repeat(len(values), axis=1)
        for j in self._tables:
            logs += np.log(self._factors(j, values[:, j]))
        return logs

    def _log_scores(self, X: Any) -> np.ndarray:
        """Each class's log score, less the largest for that row, as (classes, rows)."""
        values = self._read_new(X)
        counted = self._log_counted(values)
        impossible = counted.max(axis=0) == -np.inf
        if impossible.any():
            raise ValueError(
                f"Row {impossible.argmax()} (counting from 0) has probability 0 in every class, as "
                "each class never saw one of its categories or has a prior of 0. Fit with "
                "`smoothing=1`."
            )
        # The curves add each numeric column's log density to what was counted.
        scores = self._curves.log_scores(self.columns_.numbers(values), counted)
        scores -= scores.max(axis=0)
        scores[scores > -TIE] = 0  # Equal on paper to the best, so they tie.
        return scores

    @np.errstate(over="ignore")
    def explain(self, row: Any) -> pd.DataFrame:
        """The working for one row (a list, dict, Series or one-row table), with a column per class.

        Its lines are the prior, each column's factor (a probability, or a density for a number;
        1 if skipped), their product and the posterior.
        """
        X = self._one_row(row)
        values, numeric = self._read_new(X)[0], self.columns_.is_numeric
        factors = np.empty((len(values), len(self.classes_)))
        factors[numeric] = np.exp(self._curves.log_densities(values[numeric])).T
        for j in self._tables:
            factors[j] = self._factors(j, values[[j]]).T
        constant = set(np.flatnonzero(numeric)[np.isnan(self._curves.sd[0])])
        labels = [self._label(j, value, j in constant) for j, value in enumerate(values)]
        product = np.exp(self.predict_joint_log_proba(X))
        lines = np.vstack([self.class_prior_, factors, product, self.predict_proba(X)])
        return pd.DataFrame(lines, ["prior", *labels, "product", "posterior"], self.classes_)

    def _label(self, j: int, value: float, is_constant: bool) -> str:
        name, categories = self.columns_.names[j], self.columns_.categories[j]
        if np.isnan(value):
            return _("{name}: a gap, skipped").format(name=name)
        if is_constant:
            return _("{name}: no spread, skipped").format(name=name)
        if categories is None:
            return f"{name} = {value:.15g}"
        if value == UNSEEN:
            return _("{name}: unseen, skipped").format(name=name)
        return f"{name} = {categories[int(value)]}"

    @property
    def priors_(self) -> pd.Series:
        """P(class), indexed by class."""
        self._require_fit()
        return pd.Series(self.class_prior_, self.classes_, name="prior")

    @property
    def tables_(self) -> dict[str, pd.DataFrame]:
        """For each categorical column's name, P(category | class) as (categories, classes)."""
        self._require_fit()
        names, categories = self.columns_.names, self.columns_.categories
        return {
            names[j]: pd.DataFrame(table.T, pd.Index(categories[j], name=names[j]), self.classes_)
            for j, table in self._tables.items()
        }

    @property
    def means_(self) -> pd.DataFrame:
        """The mean of each curve, as (numeric columns, classes)."""
        self._require_fit()
        return pd.DataFrame(self._curves.mean.T, self.columns_.numeric_names, self.classes_)

    @property
    def variances_(self) -> pd.DataFrame:
        """The variance (divisor n) of each curve, as (numeric columns, classes); NaN if skipped.

        None is below d² / 12, where d is the smallest step between the column's values.
        """
        self._require_fit()
        return pd.DataFrame(self._curves.sd.T**2, self.columns_.numeric_names, self.classes_)
