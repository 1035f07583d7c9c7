import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cattlesdk.girth.body import estimate
from cattlesdk.girth.trunk import Measurement, Trunk

TRUNK = Trunk(chest_depth=200, flank_depth=191, length=440, height=360)


def body(estimator, cm_per_pixel, breed, trunk=TRUNK, error=0.0, lying=False):
    measurement = Measurement(trunk.times(cm_per_pixel), error, lying, 300, np.zeros(3))
    return estimate(measurement, estimator._model.config.breeds, breed)


def width(result):
    return result.girth_interval_cm[1] / result.girth_interval_cm[0]


@given(st.floats(0.3, 1.5), st.sampled_from([None, "beef", "dairy", "zebu"]))
def test_girth_scales_with_the_reference_and_weight_with_its_cube(estimator, factor, breed):
    cow, other = body(estimator, 0.3, breed), body(estimator, 0.3 * factor, breed)
    assert other.girth_cm == pytest.approx(cow.girth_cm * factor)
    pulled = breed in (None, "zebu")  # toward the zebu's usual weight
    assert other.weight_kg == pytest.approx(cow.weight_kg * factor**3, rel=0.6 if pulled else 1e-6)
    assert (other.weight_kg - cow.weight_kg) * (factor - 1) >= 0


@pytest.mark.parametrize("breed", [None, "beef", "dairy", "zebu"])
def test_weights_are_sensible_from_calf_to_bull(estimator, breed):
    unit = body(estimator, 1, breed).girth_cm
    assert 25 < body(estimator, 80 / unit, breed).weight_kg < 55
    assert 750 < body(estimator, 235 / unit, breed).weight_kg < 1300


def test_the_interval_widens_with_what_is_not_known(estimator):
    known = width(body(estimator, 0.32, "beef"))
    assert width(body(estimator, 0.32, None)) > known
    assert width(body(estimator, 0.32, "dairy")) > known
    assert width(body(estimator, 0.32, "beef", error=0.05)) > known
    assert width(body(estimator, 0.15, "beef")) > known  # a calf
    assert width(body(estimator, 0.32, "beef", lying=True)) > known
    assert width(body(estimator, 0.3, "beef", Trunk(200, 250, 440, 360))) > known  # bloated


@pytest.mark.parametrize(("height", "nearest"), [(320, "beef"), (440, "zebu")])
def test_an_unknown_breed_leans_to_the_one_with_its_build(estimator, height, nearest):
    trunk = Trunk(200, 191, 440, height)
    expected = body(estimator, 0.3, nearest, trunk).girth_cm
    assert body(estimator, 0.3, None, trunk).girth_cm == pytest.approx(expected, rel=0.015)
