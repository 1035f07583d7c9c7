import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cattlesdk import Zones

TRIANGLE = [(0, 0), (900, 0), (900, 400)]


@given(st.integers(1, 99), st.integers(1, 59), st.sampled_from([1, 3, 7]))
def test_zones_that_tile_the_photo_hold_each_point_once(x, y, zoom):
    corners = [(0, 0), (100, 0), (100, 60), (0, 60)]
    fan = {str(side): [corners[side - 1], corners[side], (x, y)] for side in range(4)}
    # Every whole position, so that many lie on edges and corners.
    points = np.stack(np.meshgrid(np.arange(101), np.arange(61)), -1).reshape(-1, 2) * float(zoom)
    counts = Zones(fan, image_size=(100, 60)).count(points, (100 * zoom, 60 * zoom))
    assert sum(counts.values()) == len(points)


def test_zones_rescale_but_refuse_another_shape():
    zones = Zones({"trough": TRIANGLE}, image_size=(1920, 1080))
    assert zones.count(np.array([[400, 50], [500, 50]]), (960, 540)) == {"trough": 1}
    with pytest.raises(ValueError, match="aspect ratio"):
        zones.count(np.empty((0, 2)), (1080, 1920))


def test_saved_zones_load_equal(tmp_path):
    zones = Zones({"auge 牛": TRIANGLE}, image_size=(1920, 1080))
    zones.save(tmp_path / "zones.json")
    assert Zones.load(tmp_path / "zones.json") == zones


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_however_an_editor_saved_it(tmp_path, encoding):
    text = '{"format_version": 1, "image_size": [1920, 1080],\r\n"zones": {"é": [[0,0],[900,0],[900,400]]}}'  # fmt: skip  # noqa: E501
    (tmp_path / "zones.json").write_text(text, encoding)
    assert Zones.load(tmp_path / "zones.json") == Zones({"é": TRIANGLE}, image_size=(1920, 1080))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"format_version": 1,\noops}', "line 3"),
        ('{"format_version": 2}', "newer"),
        ("[]", "format_version"),
        ('{"zones": {"pen": [], "pen": []}}', "'pen' stands twice"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    (tmp_path / "zones.json").write_text(text)
    with pytest.raises(ValueError, match=f"zones.json.*{cause}"):
        Zones.load(tmp_path / "zones.json")


@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (5, 5)],
        [(0, 0), (5, 5), (9, 9)],
        [(0, 0), (1, 0), (1, 0.5)],
        [(0, 0), (9, np.nan), (9, 9)],
    ],
)
def test_a_zone_that_could_hold_nothing_is_refused(corners):
    with pytest.raises(ValueError, match="pen"):
        Zones({"pen": corners}, image_size=(100, 100))
