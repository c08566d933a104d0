"""A normal curve for each class and numeric column, accurate at any scale and offset."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Gaussians:
    """Curves as arrays of shape (classes, columns). A constant or empty column has `sd` NaN.

    A mean is kept in two parts, `middle + shift`, since one float near 1e15 has no decimals.
    """

    middle: np.ndarray
    shift: np.ndarray
    sd: np.ndarray

    def z(self, x: np.ndarray, at: Any) -> np.ndarray:
        """Standard scores of `x` (rows, columns) under the curves that the index `at` picks."""
        middle, shift, sd = self.middle[at], self.shift[at], self.sd[at]
        z = (x - middle - shift) / sd
        # The difference of two values near 1e308 can overflow, but that of their halves cannot.
        return (x / 2 - middle / 2 - shift / 2) / sd * 2 if np.isinf(z).any() else z

    def log_density(self, x: np.ndarray) -> np.ndarray:
        """Two arrays (classes, rows): the sums of the curves' log heights, and of z².

        The log density is the first less half the second. Gaps add nothing to either.
        """
        used = ~np.isnan(self.sd)
        heights = np.where(used, -np.log(self.sd) - np.log(2 * np.pi) / 2, 0)
        # As (x - m)² = x² - 2mx + m², matrix products serve all classes at once. That is accurate
        # where a mean m lies within a few deviations of the origin; other curves go one by one.
        origin = (self.middle / len(self.middle)).sum(axis=0)
        mean = self.middle - origin + self.shift
        easy = (abs(mean) < 10 * self.sd) & (abs(np.log10(self.sd)) < 100)
        weight, mean = np.where(easy, self.sd**-2.0, 0), np.where(easy, mean, 0)
        constants = np.stack([heights, weight * mean**2])
        moved = x - origin
        gaps = np.isnan(moved)
        if gaps.any():
            moved[gaps] = 0
            sums = constants @ ~gaps.T
        else:
            sums = constants.sum(axis=2, keepdims=True).repeat(len(x), axis=2)
        sums[1] -= 2 * weight * mean @ moved.T
        sums[1] += weight @ np.square(moved, out=moved).T
        if not np.isfinite(sums[1]).all():
            sums[1], easy[:] = 0, False
        for k in np.flatnonzero((used & ~easy).any(axis=1)):
            hard = used[k] & ~easy[k]
            sums[1, k] += np.fmax(self.z(x[:, hard], (k, hard)) ** 2, 0).sum(axis=1)
        return sums

    def excess(self, x: np.ndarray, k: int, rival: np.ndarray) -> np.ndarray:
        """Each row's sum of z² in class `k`, less that in its class `rival`.

        Far from the data, both sums are so large that rounding hides their difference.
        Written as step * (step + 2z), with the step between the two z, the difference survives.
        """
        z = self.z(x, rival).clip(-1e100, 1e100)
        between = self.z(self.middle[rival], k) + self.shift[rival] / self.sd[k]
        step = z * ((self.sd[rival] - self.sd[k]) / self.sd[k]) + between
        step = np.nan_to_num(step, nan=np.inf).clip(-1e150, 1e150)
        excess = np.nansum(step * (step + 2 * z), axis=1)
        rounding = 1e-14 * np.nansum(abs(step) * (abs(step) + 2 * abs(z)), axis=1)
        return np.where(abs(excess) <= rounding, 0, excess)


def fit_gaussians(values: np.ndarray, target: np.ndarray, n_classes: int) -> Gaussians:
    """Fit `values` (rows, columns; NaN for a gap), given each row's class number in `target`."""
    if not values.flags.forc:  # `take` would copy the whole of a strided table at every call.
        values = values.copy()
    by_class = [_moments(values, np.flatnonzero(target == k)) for k in range(n_classes)]
    middle, shift, sd = curves = np.stack(by_class, axis=1)
    lacking = ~(sd > 0).all(axis=0)
    if lacking.any():
        whole = _moments(values[:, lacking], np.arange(len(values)))
        # A class with no known value borrows the curve of the whole column.
        curves[..., lacking] = np.where(
            np.isnan(sd[:, lacking]), whole[:, None], curves[..., lacking]
        )
    steps = np.diff(np.sort(values.T.copy()))
    step = np.fmin.reduce(np.where(steps > 0, steps, np.nan), axis=1, initial=np.nan)
    sd = np.maximum(sd, step / 12**0.5)
    return Gaussians(np.nan_to_num(middle), shift, sd)


def _moments(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each column's `middle`, `shift` and `sd` over the known values in `rows`."""
    # NumPy is fastest along memory, so the copy holds each column in one piece.
    if values.flags.f_contiguous:
        x = values.T.take(rows, axis=1)
    else:
        x = np.empty((values.shape[1], len(rows)))
        for start in range(0, len(rows), 1000):  # Small pieces are turned within the cache.
            x[:, start : start + 1000] = values.take(rows[start : start + 1000], axis=0).T
    low, high = np.fmin.reduce(x, axis=1), np.fmax.reduce(x, axis=1)
    middle = np.where(low == high, low, low / 2 + high / 2)
    reach = np.where(low == high, 1, np.maximum(high - middle, middle - low))
    x -= middle[:, None]
    x /= reach[:, None]  # Between -1 and 1, squares neither overflow nor vanish.
    gaps = np.flatnonzero(np.isnan(x))
    known = len(rows) - np.bincount(gaps // len(rows), minlength=len(x))
    x.put(gaps, 0)
    mean = x.sum(axis=1) / known
    x -= mean[:, None]
    x.put(gaps, 0)
    return np.array([middle, mean * reach, np.sqrt(np.einsum("ij,ij->i", x, x) / known) * reach])
