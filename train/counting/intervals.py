"""Fits the counter's 90% interval."""

import numpy as np

from cattlesdk.arrays import Floats
from cattlesdk.counting.counter import count_interval

_WIDTHS = np.arange(0, 10, 0.01).round(2).tolist()


def least_width(counts_and_truths: list[tuple[Floats, Floats]]) -> float:
    """The least that holds nine truths in ten, each set weighing the same."""
    coverage = np.zeros(len(_WIDTHS))
    for counts, truths in counts_and_truths:
        for count, truth in zip(counts.tolist(), truths, strict=True):
            low, high = np.array([count_interval(count, width) for width in _WIDTHS]).T
            coverage += (low <= truth) * (truth <= high) / len(truths) / len(counts_and_truths)
    return float(_WIDTHS[min(int(np.searchsorted(coverage, 0.9 - 1e-9)), len(_WIDTHS) - 1)])
