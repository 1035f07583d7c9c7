import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cattlesdk.girth.sticker import _fit_rim
from cattlesdk.photo import Photo
from tests import drawn

COAT = drawn.texture((1200, 1200), (140, 80, 48))


def photo_of(pixels):
    return Photo(cv2.resize(pixels, (300, 300), interpolation=cv2.INTER_AREA))


@given(st.integers(24, 110), st.floats(0.75, 1), st.integers(0, 179), st.floats(0.85, 1.2))
def test_the_diameter_survives_tilt_a_rope_and_a_rough_start(diameter, squash, degrees, misjudged):
    pixels = COAT.copy()
    axes = (2 * diameter, round(2 * diameter * squash))
    cv2.ellipse(pixels, (600, 600), axes, degrees, 0, 360, (230, 220, 90), -1)
    cv2.line(pixels, (0, 560), (1200, 620), (30, 30, 30), diameter // 8)
    disc = _fit_rim(
        photo_of(pixels), np.array([151.0, 149.0]), misjudged * diameter / 2 * squash**0.5
    )
    assert disc.mark.sides.max() == pytest.approx(diameter, rel=0.02, abs=0.6)


@pytest.mark.parametrize(
    "corners",
    [[(450, 450), (750, 450), (750, 750), (450, 750)], [(400, 700), (800, 700), (600, 380)]],
)
def test_what_is_not_round_is_no_sticker(corners):
    pixels = cv2.fillPoly(COAT.copy(), [np.array(corners)], (240, 240, 240))
    assert _fit_rim(photo_of(pixels), np.array([150.0, 150.0]), 40) is None
