"""Work in pieces that suit the processor, and on many ranges at once."""

import numpy as np

CACHE = 2**18  # About as many numbers as stay in the processor's cache.


def slices(length: int, step: int) -> list[slice]:
    """Pieces of `step` items, or of one item if `step` is 0."""
    step = max(step, 1)
    return [slice(start, start + step) for start in range(0, length, step)]


def ranges(first: np.ndarray, count: np.ndarray) -> np.ndarray:
    """range(first[i], first[i] + count[i]) for each i, joined up."""
    return np.arange(count.sum()) + (first + count - count.cumsum()).repeat(count)


def fan_out(first: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The i that each number of `ranges` comes from, and those numbers."""
    return np.arange(len(count)).repeat(count), ranges(first, count)
