import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cattlesdk.geometry import View, cell_centres, sample

corners, lengths = st.floats(-500, 500), st.floats(1, 3000)
boxes = st.builds(lambda x, y, w, h: (x, y, x + w, y + h), corners, corners, lengths, lengths)
sizes = st.tuples(st.integers(8, 400), st.integers(8, 400))


@given(boxes, sizes)
def test_a_view_around_a_box_holds_it_undistorted(box, size):
    view = View.around(box, size, margin=0.1)
    inside = view.from_photo(np.reshape(box, (2, 2)))
    assert (inside > 0).all() and (inside < size).all()
    assert view.step[0] == pytest.approx(view.step[1])
    assert view.to_photo(inside).ravel() == pytest.approx(box, abs=1e-6)


def test_resampling_and_sampling_agree_on_where_a_pixel_is():
    coarse, fine = View((0, 0, 400, 300), (40, 30)), View((100, 50, 300, 250), (100, 100))
    x_of_each_cell = coarse.to_photo(cell_centres(40, 30))[..., 0].astype(np.float32)
    expected = fine.to_photo(cell_centres(100, 100))[..., 0]
    assert coarse.resample(x_of_each_cell, fine) == pytest.approx(expected, abs=0.2)
    assert sample(x_of_each_cell, np.array([[12.25, 7.0]])) == pytest.approx([122.5], abs=0.2)
