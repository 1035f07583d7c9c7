import json
import pickle

import cv2
import numpy as np
import pytest

from cattlesdk import UnusablePhotoError
from cattlesdk.references import Sticker, TwoPoints, WithersHeight
from tests import drawn

STICKER, HEIGHT = Sticker(drawn.STICKER_CM), WithersHeight(drawn.HEIGHT_CM)
METRE = TwoPoints((400, 300), (400 + 100 * drawn.PIXELS_PER_CM, 300), 100)


def reason(estimator, photo, **options):
    with pytest.raises(UnusablePhotoError) as refusal:
        estimator.predict(photo, **options)
    return refusal.value.reason


@pytest.mark.parametrize("reference", [STICKER, HEIGHT, METRE])
def test_each_reference_gives_the_drawn_cows_chest_depth(estimator, cow, reference):
    # The drawing is flat, which is what a very long lens sees.
    result = estimator.predict(cow, reference=reference, focal_length_35mm=1000)
    assert result.chest_depth_cm == pytest.approx(drawn.CHEST_DEPTH_CM, rel=0.06)
    assert result.girth_interval_cm[0] < result.girth_cm < result.girth_interval_cm[1]
    assert result.weight_interval_kg[0] < result.weight_kg < result.weight_interval_kg[1]


def test_the_result_shows_where_it_measured(estimator, cow):
    result = estimator.predict(cow, reference=STICKER)
    mask, truth = cv2.resize(result.mask, drawn.SIZE, interpolation=0), drawn.silhouette() > 0
    assert ((mask > 0) & truth).sum() / ((mask > 0) | truth).sum() > 0.93
    assert np.argwhere(mask == 2).mean(0)[::-1] == pytest.approx(drawn.STICKER_CENTRE, abs=2)
    for name in ("girth_top", "girth_bottom", "shoulder", "pin"):
        assert result.keypoints[name] == pytest.approx(drawn.KEYPOINTS[name], abs=50)
    assert result.box == pytest.approx((180, 136, 1008, 680), abs=15)
    assert pickle.loads(pickle.dumps(result)).to_dict() == json.loads(json.dumps(result.to_dict()))
    assert {each.size for each in (result.draw(), *result.draw_stages().values())} == {drawn.SIZE}


def test_girth_follows_the_photo_and_the_reference(estimator, cow):
    girth = estimator.predict(cow, reference=METRE).girth_cm
    assert estimator.predict(cv2.resize(cow, (1200, 880)), reference=METRE).girth_cm > 1.05 * girth
    smaller = TwoPoints(METRE.start, METRE.end, 60)
    assert estimator.predict(cow, reference=smaller).girth_cm == pytest.approx(0.6 * girth)


def test_mirroring_and_enlarging_change_little(estimator, cow):
    photos = [cow, cow[:, ::-1], cv2.resize(cow, (3600, 2400))]
    girths = [item.result.girth_cm for item in estimator.predict_many(photos, reference=STICKER)]
    assert girths == pytest.approx([girths[0]] * 3, rel=0.02)


def test_a_near_camera_makes_the_sticker_look_larger(estimator, cow):
    wide, long = (estimator.predict(cow, reference=STICKER, focal_length_35mm=f) for f in (24, 200))
    assert 1.05 < wide.girth_cm / long.girth_cm < 1.13


@pytest.mark.parametrize(
    ("change", "reference", "expected"),
    [
        (np.zeros_like, HEIGHT, "no_detail"),
        (lambda _: drawn.field(), HEIGHT, "no_cow"),
        (lambda _: drawn.cow(stickers=[]), STICKER, "reference_not_found"),
        (lambda _: drawn.cow(stickers=[(620, 300), (800, 290)]), STICKER, "several_references"),
        (lambda cow: cow, STICKER.at((900, 250)), "reference_not_found"),
        (lambda cow: cow, TwoPoints((400, 300), (410, 300), 2.5), "reference_too_small"),
        (lambda cow: cow[:, :880], HEIGHT, "cow_cut_off"),
        (lambda cow: cow[:600], HEIGHT, "cow_cut_off"),
        (
            lambda cow: cv2.resize(cow, (180, 120), interpolation=cv2.INTER_AREA),
            HEIGHT,
            "cow_too_small",
        ),
        (lambda cow: np.hstack([cow, cow]), HEIGHT, "several_cows"),
        (lambda cow: cow, WithersHeight(1.29), "implausible_size"),
        (lambda cow: cow, Sticker(120), "implausible_size"),
    ],
)
def test_a_photo_that_will_not_do_is_refused(estimator, cow, change, reference, expected):
    assert reason(estimator, change(cow), reference=reference) == expected


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_photo_gives_the_same_girth(estimator, cow, quarters):
    upright, turned = (
        estimator.predict(each, reference=STICKER) for each in (cow, np.rot90(cow, quarters))
    )
    # One drawing scatters more than the mean over real photos, which test_accuracy holds to 3%.
    assert turned.girth_cm == pytest.approx(upright.girth_cm, rel=0.05)


def test_a_sticker_needs_no_hooves(estimator, cow):
    whole, cropped = (
        estimator.predict(photo, reference=STICKER, breed="beef") for photo in (cow, cow[:600])
    )
    assert cropped.girth_cm == pytest.approx(whole.girth_cm, rel=0.04)


def test_among_two_it_takes_the_one_with_the_sticker_or_the_one_pointed_at(estimator, cow):
    pair = np.hstack([drawn.cow(stickers=[]), cow])
    assert estimator.predict(pair, reference=STICKER).box[0] > 1200
    assert estimator.predict(pair, reference=HEIGHT, animal=(700, 300)).box[2] < 1200
    assert reason(estimator, pair, reference=STICKER, animal=(700, 300)) == "reference_not_found"
    assert reason(estimator, pair, reference=HEIGHT, animal=(1200, 20)) == "no_cow"


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"reference": "withers:120"}, TypeError),
        ({"reference": HEIGHT, "breed": "yak"}, ValueError),
        ({"reference": HEIGHT, "animal": (5000, 5)}, ValueError),
        ({"reference": HEIGHT, "animal": 5}, TypeError),
        ({"reference": STICKER, "focal_length_35mm": 4.2}, ValueError),
        ({"reference": TwoPoints((0, 0), (5000, 0), 100)}, ValueError),
    ],
)
def test_a_bad_argument_is_a_value_or_type_error(estimator, cow, options, error):
    with pytest.raises(error):
        estimator.predict(cow, **options)
