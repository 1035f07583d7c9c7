import dataclasses
import json
import pickle

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image
from scipy.spatial.distance import cdist

from cattlesdk import PhotoMismatchError, UnreadableInputError, UnusablePhotoError, Zones
from tests import drawn

HALVES = Zones(
    {
        "left": [(0, 0), (300, 0), (300, 400), (0, 400)],
        "right": [(300, 0), (600, 0), (600, 400), (300, 400)],
    },
    image_size=(600, 400),
)


@pytest.fixture(scope="module")
def herd(counter, paddock):
    return counter.predict(paddock, zones=HALVES)


def test_each_drawn_animal_is_counted_and_marked(herd):
    assert herd.count == 6 and herd.points.shape == (6, 2)
    assert cdist(drawn.HERD, herd.points).min(1).max() < 15
    assert herd.zone_counts == {"left": 3, "right": 3}
    assert herd.count_interval[0] < 6 < herd.count_interval[1]
    assert herd.density_map.dtype == np.float32 and herd.density_map.min() >= 0
    assert herd.density_map.sum() == pytest.approx(6, abs=0.5)


def test_the_zoom_follows_the_cattle_and_not_the_pixels(counter, paddock, herd):
    enlarged = counter.predict(cv2.resize(paddock, (4200, 2800)))
    assert enlarged.count == 6 and enlarged.density_map.size < 1.3 * herd.density_map.size
    specks = counter.predict(np.tile(cv2.resize(paddock, (600, 400)), (10, 10, 1)))
    assert specks.count == pytest.approx(100 * 6, rel=0.15)
    assert specks.density_map.size > 2 * herd.density_map.size


def test_a_mosaic_of_large_and_small_cattle_counts_as_its_parts(counter, paddock):
    near = cv2.resize(paddock[100:300, 50:350], drawn.SIZE)
    far = np.tile(cv2.resize(paddock, (600, 400), interpolation=cv2.INTER_AREA), (2, 2, 1))
    parts = [near, paddock, far, paddock]
    mosaic = np.vstack([np.hstack(parts[row:] + parts[:row]) for row in range(4)])
    apart = 4 * sum(item.result.count for item in counter.predict_many(parts))
    assert counter.predict(mosaic).count == pytest.approx(
        apart, rel=0.08
    )  # real photos: test_accuracy


def test_an_empty_field_counts_zero(counter):
    empty = counter.predict(drawn.field())
    assert empty.count == 0 and empty.points.shape == (0, 2) and empty.draw().size == drawn.SIZE


def blank(level, noise=0, stamp=False):
    pixels = np.random.default_rng(0).normal(level, noise, (720, 1280, 3)).clip(0, 255).astype("u1")
    return cv2.putText(pixels, "2026-05-04 06:07" * stamp, (30, 50), 0, 1.2, (255, 255, 255), 2)


@pytest.mark.parametrize("pixels", [blank(0), blank(255), blank(20, noise=6), blank(8, 3, True)])
def test_a_covered_camera_is_no_empty_pen(counter, pixels):
    with pytest.raises(UnusablePhotoError) as refusal:
        counter.predict(pixels)
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (copy.reason, str(copy)) == ("no_detail", str(refusal.value))


def test_a_result_is_frozen_plain_data(herd):
    assert pickle.loads(pickle.dumps(herd)).to_dict() == json.loads(json.dumps(herd.to_dict()))
    with pytest.raises(dataclasses.FrozenInstanceError):
        herd.count = 5


def test_a_correction_changes_every_figure_of_the_copy_only(herd):
    corrected = herd.with_points([(0, 0), (10, 700), (1200, 800)])
    assert (corrected.count, corrected.count_interval) == (3, (3, 3))
    assert corrected.zone_counts == {"left": 2, "right": 1}
    assert corrected.density_map.sum() == pytest.approx(3, abs=0.01)
    assert herd.count == 6 and herd.with_points([]).count == 0
    for bad in ([(5000, 5)], [(np.nan, 5)], [1, 2, 3, 4]):
        with pytest.raises(ValueError):
            herd.with_points(bad)


def test_a_drawing_carries_no_gps_position(counter, paddock):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (52.0, 1.0, 2.0)
    picture = counter.predict(drawn.encoded(paddock, "JPEG", exif=exif)).draw()
    assert not picture.getexif() and not picture.info


def test_many_are_lazy_in_order_and_fail_one_by_one(counter, paddock):
    sources = iter([paddock, b"junk", paddock[:, :800], drawn.field()])
    items = counter.predict_many(sources, zones=HALVES)
    assert next(items).result.count == 6
    assert sources.__length_hint__() == 3
    junk, square, empty = items
    assert junk.result is None and isinstance(junk.error, UnreadableInputError)
    assert isinstance(square.error, PhotoMismatchError)
    assert empty.error is None and empty.result.zone_counts == {"left": 0, "right": 0}
    with pytest.raises(TypeError):
        counter.predict_many("pen.jpg")
