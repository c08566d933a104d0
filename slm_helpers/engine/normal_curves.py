"""A normal curve for each class and numeric column, accurate at any scale and offset."""

from typing import Any

import numpy as np

from .arrays import CACHE, slices

FAR = 1e4  # Above this, rounding in a sum of z² could decide between two classes.


class NormalCurves:
    """The curves of `values` (rows, columns; NaN for a gap), given each row's class in `target`.

    Arrays have the shape (classes, columns). A column whose `sd` is NaN is skipped.
    A mean is kept in two parts, `middle + shift`, since one float near 1e15 has no decimals.
    """

    def __init__(self, values: np.ndarray, target: np.ndarray, n_classes: int) -> None:
        curves = np.stack([_moments(values[target == c]) for c in range(n_classes)], axis=1)
        # A class with no known value borrows the curve of the whole column.
        for c, j in np.argwhere(np.isnan(curves[0]) & ~np.isnan(curves[0]).all(axis=0)):
            curves[:, c, j] = _moments(values[:, [j]])[:, 0]
        self.middle, self.shift, self.sd = curves

    @property
    def mean(self) -> np.ndarray:
        return self.middle + self.shift

    @np.errstate(over="ignore")
    def log_densities(self, row: np.ndarray) -> np.ndarray:
        """The logarithm of each curve's height at one row's value; 0 where that is skipped."""
        logs = self._log_peaks() - self._z(row, slice(None)) ** 2 / 2
        return np.where(np.isnan(logs), 0, logs)

    def log_joint(self, x: np.ndarray, others: np.ndarray) -> np.ndarray:
        """`others` (classes, rows) plus the sum of the log densities of each row of `x`."""
        peaks, squares = self._sums(x)
        return others + peaks - squares / 2

    @np.errstate(over="ignore", invalid="ignore")
    def log_scores(self, x: np.ndarray, others: np.ndarray) -> np.ndarray:
        """`log_joint` up to a constant in each row, but able to rank the classes at any range."""
        peaks, squares = self._sums(x)
        peaks += others
        scores = peaks - squares / 2
        far = ((squares > FAR) | (peaks == -np.inf)).all(axis=0)
        if far.any():
            scores[:, far] = self._duels(x[far], peaks[:, far])
        return scores

    def _z(self, x: np.ndarray, classes: Any) -> np.ndarray:
        z = x - self.middle[classes]
        z -= self.shift[classes]
        z /= self.sd[classes]
        return z

    def _log_peaks(self) -> np.ndarray:
        return -np.log(self.sd) - np.log(2 * np.pi) / 2

    @np.errstate(all="ignore")
    def _sums(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each class and row, the sums of the curves' log peaks and of z²."""
        # As (x - m)² = x² - 2mx + m², matrix products serve all classes at once. That is accurate
        # where a mean m lies within a few deviations of the origin; other curves go one by one.
        origin = self.middle.mean(axis=0)
        mean = self.middle - origin + self.shift
        easy = (abs(mean) < 10 * self.sd) & (self.sd > 1e-40)
        hard = ~easy & ~np.isnan(self.sd)
        weight, mean = np.where(easy, self.sd**-2.0, 0), np.where(easy, mean, 0)
        constants = np.stack([np.nan_to_num(self._log_peaks()), weight * mean**2])
        peaks, squares = sums = np.empty((2, len(self.sd), len(x)))
        for part in slices(len(x), CACHE // 4 // max(x.shape[1], 1)):
            moved = x[part] - origin
            gaps = np.isnan(moved)
            moved[gaps] = 0
            sums[..., part] = constants @ ~gaps.T if gaps.any() else constants.sum(2, keepdims=True)
            squares[:, part] += weight @ (moved**2).T - 2 * weight * mean @ moved.T
            for c in np.flatnonzero(hard.any(axis=1)):
                z = self._z(x[part, hard[c]], (c, hard[c]))
                squares[c, part] += np.fmax(z**2, 0).sum(axis=1)  # fmax turns a gap into 0.
        return peaks, squares

    def _duels(self, x: np.ndarray, peaks: np.ndarray) -> np.ndarray:
        """Score rows that are far from every class: each class against the best one so far."""
        best, rows = peaks.argmax(axis=0), np.arange(len(x))

        def lead(c: int) -> np.ndarray:
            return peaks[c] - peaks[best, rows] - self._excess(x, c, best) / 2

        for c in range(len(peaks)):
            best[lead(c) > 0] = c
        return np.array([lead(c) for c in range(len(peaks))])

    def _excess(self, x: np.ndarray, c: int, rival: np.ndarray) -> np.ndarray:
        """Each row's sum of z² in class `c`, less that in its class `rival`.

        Far from the data, both sums are so large that rounding hides their difference.
        Written as step * (step + 2z), with the step between the two z, the difference survives.
        """
        z = self._z(x, rival).clip(-1e100, 1e100)
        between = self._z(self.middle[rival], c) + self.shift[rival] / self.sd[c]
        step = z * ((self.sd[rival] - self.sd[c]) / self.sd[c]) + between
        step = np.nan_to_num(step, nan=np.inf).clip(-1e150, 1e150)
        excess = np.nansum(step * (step + 2 * z), axis=1)
        rounding = 1e-14 * np.nansum(abs(step) * (abs(step) + 2 * abs(z)), axis=1)
        return np.where(abs(excess) <= rounding, 0, excess)


@np.errstate(invalid="ignore")
def _moments(values: np.ndarray) -> np.ndarray:
    """Each column's `middle`, `shift` and `sd` over its known values."""
    x = values.T.copy()  # NumPy is fastest along memory.
    low, high = np.fmin.reduce(x, axis=1), np.fmax.reduce(x, axis=1)
    middle, reach = (low + high) / 2, np.where(low < high, high - low, 1)
    x -= middle[:, None]
    x /= reach[:, None]  # Otherwise the squares of a class of tiny p-values would vanish.
    gaps = np.flatnonzero(np.isnan(x))
    n_known = len(values) - np.bincount(gaps // len(values), minlength=len(x))
    x.put(gaps, 0)
    mean = x.sum(axis=1) / n_known
    x -= mean[:, None]
    x.put(gaps, 0)
    return np.array([middle, mean * reach, np.sqrt(np.vecdot(x, x) / n_known) * reach])
