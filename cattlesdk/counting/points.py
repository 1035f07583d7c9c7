"""From a density map to one point for each animal."""

import math

import numpy as np

from cattlesdk.arrays import Floats
from cattlesdk.geometry import cell_centres


def place_points(density: Floats, sigma: Floats, count: int) -> Floats:
    """(count, 2) in cells, in reading order. `sigma` is an animal's spread in each cell.

    Takes the likeliest animal, removes one animal's worth of density around it, and repeats. So a
    blob that adds up to three gets three points, though it has one peak.
    """
    left, area = density.astype(np.float64), sigma**2
    centres = cell_centres(*density.shape[::-1])
    best_in_row = (left * area).max(1)  # spares a search of the whole map for each animal
    points = np.empty((count, 2))
    for index in range(count):
        row = int(best_in_row.argmax())
        column = int((left[row] * area[row]).argmax())
        spread = float(sigma[row, column])
        reach = math.ceil(3 * spread)
        rows = slice(max(0, row - reach), row + reach + 1)
        window = rows, slice(max(0, column - reach), column + reach + 1)
        distance = np.square(centres[window] - centres[row, column]).sum(-1) / spread**2
        core = left[window] * np.exp(-distance / 2) + 1e-12 * (distance == 0)
        points[index] = np.tensordot(core, centres[window], 2) / core.sum()
        left[window] -= _one_animal(left[window], np.exp(-distance / 2))
        best_in_row[rows] = (left[rows] * area[rows]).max(1)
    return points[np.lexsort(points.T)]


def _one_animal(available: Floats, shape: Floats) -> Floats:
    """Density of about this shape that adds up to one, nowhere more than is available."""
    heights = np.geomspace(1, 64, 13)[:, None, None] / shape.sum()
    taken = np.minimum(available, heights * shape)
    enough = np.searchsorted(taken.sum((1, 2)), 0.98)
    return np.asarray(taken[min(enough, len(taken) - 1)])
