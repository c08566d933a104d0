"""Naive Bayes, for categorical and numeric columns together."""

from collections.abc import Mapping
from itertools import pairwise
from math import ceil
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from .engine.normal_curves import fit_gaussians
from .inputs import UNSEEN, Model, check_number

TIE = 1e-10  # Log scores this close differ by rounding alone.
FAR = 1e4  # A sum of z² above this has rounding errors that come near TIE.
BLOCK_CELLS = 120_000  # A block of this many values stays in the processor's cache.
MAX_TABLE_CELLS = 20_000_000


class NaiveBayesClassifier(ClassifierMixin, Model):
    """Choose the class with the largest P(class) * P(x1 | class) * P(x2 | class) * ...

    A categorical column is counted, and a numeric one gets a normal curve for each class.
    A gap, a category that training never saw and a constant numeric column are skipped.

    `smoothing` is the book's lambda, added to the count of every category and of every class.
    0 gives maximum likelihood, and 1 is Laplace smoothing.
    `priors` replaces the counted P(class): probabilities in the sorted order of the classes,
    or a dict from class to probability.

    After `fit`, see `priors_`, `tables_`, `means_` and `variances_`.
    """

    def __init__(self, smoothing: float = 1, priors: Any = None) -> None:
        self.smoothing = smoothing
        self.priors = priors

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the table `X` (rows, columns) and the class `y` of each row."""
        check_number("smoothing", self.smoothing, 0, 1e100)
        values, target = self._read_training(X, y)
        priors = self._smooth(np.bincount(target)) if self.priors is None else self._read_priors()
        self._tables = {
            j: self._count(j, values[:, j], target, len(categories))
            for j, categories in enumerate(self.columns_.categories)
            if categories is not None
        }
        with np.errstate(all="ignore"):
            self._curves = fit_gaussians(self._numbers(values), target, len(priors))
        self.class_prior_ = priors
        return self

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
        return self._by_numeric_column(self._curves.middle + self._curves.shift)

    @property
    def variances_(self) -> pd.DataFrame:
        """The variance (divisor n) of each curve, as (numeric columns, classes); NaN if skipped.

        None is below d² / 12, where d is the smallest step between the column's values.
        """
        self._require_fit()
        return self._by_numeric_column(self._curves.sd) ** 2

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row. A tie goes to the first class in sorted order."""
        winners = self._log_odds(X).argmax(axis=0)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        """P(class | row), of shape (rows, classes), in the order of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The natural logarithm of `predict_proba`, which stays finite where that rounds to 0."""
        scores = self._log_odds(X)
        return (scores - np.log(np.exp(scores).sum(axis=0))).T

    def predict_joint_log_proba(self, X: Any) -> np.ndarray:
        """The natural logarithm of the prior times all factors, of shape (rows, classes)."""
        peaks, squares = self._log_joint(self._read_new(X))
        return (peaks - squares / 2).T

    def explain(self, row: Any) -> pd.DataFrame:
        """The working for one row (a list, dict, Series or one-row table), with a column per class.

        Its lines are the prior, each column's factor (a probability, or a density for a number;
        1 if skipped), their product and the posterior.
        """
        X = self._one_row(row)
        values = self._read_new(X)
        # Row j of this table knows column j alone, so its score is that one factor.
        alone = np.where(np.eye(values.shape[1], dtype=bool), values, np.nan)
        peaks, squares = self._log_joint(alone, with_prior=False)
        labels = [self._describe(j, value) for j, value in enumerate(values[0])]
        logs = np.vstack([(peaks - squares / 2).T, self.predict_joint_log_proba(X)])
        with np.errstate(over="ignore"):
            lines = np.vstack([self.class_prior_, np.exp(logs), self.predict_proba(X)])
        return pd.DataFrame(lines, ["prior", *labels, "product", "posterior"], self.classes_)

    def _describe(self, j: int, value: float) -> str:
        name, categories = self.columns_.names[j], self.columns_.categories[j]
        if np.isnan(value):
            return f"{name}: a gap, skipped"
        if categories is None:
            constant = np.isnan(self._curves.sd[0, self.columns_.is_numeric[:j].sum()])
            return f"{name}: no spread, skipped" if constant else f"{name} = {value:.15g}"
        return (
            f"{name}: unseen, skipped" if value == UNSEEN else f"{name} = {categories[int(value)]}"
        )

    def _smooth(self, counts: np.ndarray) -> np.ndarray:
        """Counts as shares along the last axis. With nothing counted, the shares are equal."""
        counts = counts + float(self.smoothing)
        counts[counts.sum(axis=-1) == 0] = 1
        return counts / counts.sum(axis=-1, keepdims=True)

    def _count(self, j: int, codes: np.ndarray, target: np.ndarray, size: int) -> np.ndarray:
        """P(category | class) for column j, of shape (classes, categories)."""
        n_classes = len(self.classes_)
        if n_classes * size > MAX_TABLE_CELLS:
            raise ValueError(
                f"Column {self.columns_.names[j]!r} has {size:,} categories, too many to count for "
                f"{n_classes} classes. It looks like an ID: drop it."
            )
        cells = target * (size + 1) + _positions(codes)
        counts = np.bincount(cells, minlength=n_classes * (size + 1))
        return self._smooth(counts.reshape(n_classes, size + 1)[:, 1:])

    def _read_priors(self) -> np.ndarray:
        given, classes = self.priors, self.classes_.tolist()
        if isinstance(given, Mapping | pd.Series):
            given = [given[c] for c in classes] if set(given.keys()) == set(classes) else []
        priors = np.asarray(given)
        one_each = priors.shape == (len(classes),) and all(map(pd.api.types.is_number, priors))
        if not (one_each and (priors >= 0).all() and abs(priors.sum() - 1) < 1e-6):
            raise ValueError(
                f"priors must give a probability to each of the classes {classes}, with a sum of "
                f"1, as a list in that order or as a dict. It is {self.priors!r}."
            )
        return priors.astype(float) / float(priors.sum())

    def _numbers(self, values: np.ndarray) -> np.ndarray:
        return values[:, self.columns_.is_numeric] if self._tables else values

    def _by_numeric_column(self, by_class: np.ndarray) -> pd.DataFrame:
        names = pd.Index(self.columns_.names)[self.columns_.is_numeric]
        return pd.DataFrame(by_class.T, names, self.classes_)

    @np.errstate(all="ignore")
    def _log_joint(self, values: np.ndarray, with_prior: bool = True) -> np.ndarray:
        """The log score is `peaks - squares / 2`. Gives both, each of shape (classes, rows).

        `peaks` takes every curve at its highest point, and `squares` is the sum of z².
        """
        parts = np.zeros((2, len(self.classes_), len(values)))
        peaks = parts[0]
        peaks += np.log(self.class_prior_)[:, None] if with_prior else 0
        for j, table in self._tables.items():
            peaks += np.pad(np.log(table), ((0, 0), (1, 0))).take(_positions(values[:, j]), axis=1)
        numbers = self._numbers(values)
        n_blocks = ceil(numbers.size / BLOCK_CELLS)
        for start, stop in pairwise(np.linspace(0, len(values), n_blocks + 1, dtype=int)):
            parts[..., start:stop] += self._curves.log_density(numbers[start:stop])
        return parts

    @np.errstate(all="ignore")
    def _log_odds(self, X: Any) -> np.ndarray:
        """Each class's log score less the best one in its row, of shape (classes, rows)."""
        values = self._read_new(X)
        peaks, squares = self._log_joint(values)
        impossible = peaks.max(axis=0) == -np.inf
        if impossible.any():
            raise ValueError(
                f"Row {impossible.argmax()} (counting from 0) has probability 0 in every class, as "
                "each class never saw one of its categories or has a prior of 0. Fit with "
                "smoothing=1."
            )
        far = np.flatnonzero(((squares > FAR) | (peaks == -np.inf)).all(axis=0))
        scores = peaks - squares / 2
        if len(far):
            scores[:, far] = self._far_scores(self._numbers(values[far]), peaks[:, far])
        scores -= scores.max(axis=0)
        scores[(scores > -TIE) & (scores < 0)] = 0
        return scores

    def _far_scores(self, numbers: np.ndarray, peaks: np.ndarray) -> np.ndarray:
        """Score rows far from every class by duels: each class against the best one so far."""
        best, rows = peaks.argmax(axis=0), np.arange(peaks.shape[1])

        def lead(k: int) -> np.ndarray:
            return peaks[k] - peaks[best, rows] - self._curves.excess(numbers, k, best) / 2

        for k in range(len(peaks)):
            best[lead(k) > 0] = k
        return np.array([lead(k) for k in range(len(peaks))])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "class_prior_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _positions(codes: np.ndarray) -> np.ndarray:
    """Category codes moved up by one, so that 0 can stand for a gap or an unseen category."""
    return np.fmax(codes, UNSEEN).astype(np.intp) + 1
