import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from cattlesdk.counting.points import place_points
from cattlesdk.geometry import cell_centres


def density_of(points, sigma):
    distances = cdist(cell_centres(64, 48).reshape(-1, 2), points).reshape(48, 64, -1)
    return np.exp(-0.5 * (distances / sigma) ** 2).sum(-1) / (2 * np.pi * sigma**2)


@given(st.sets(st.tuples(st.integers(1, 7), st.integers(1, 5)), min_size=1), st.floats(0.75, 1.6))
def test_separate_animals_get_their_own_points(places, sigma):
    truth = 8 * np.array(list(places)) + 0.3
    points = place_points(density_of(truth, sigma), np.full((48, 64), sigma), len(truth))
    assert cdist(truth, points).min(1) == pytest.approx(0, abs=0.5)


def test_a_blob_of_three_gets_three_points_before_a_faint_one_gets_any():
    huddle = density_of(np.array([[20, 20], [21.5, 20], [23, 20]]), 1)
    faint = 0.3 * density_of(np.array([[50, 30]]), 1)
    points = place_points(huddle + faint, np.ones((48, 64)), 3)
    assert cdist(points, [[21.5, 20]]).max() < 2.5
    assert len(np.unique(points.round(1), axis=0)) == 3
