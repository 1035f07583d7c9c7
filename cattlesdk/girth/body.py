"""Stage 6: from a trunk in centimetres to girth and weight, by breed."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from cattlesdk.arrays import Floats
from cattlesdk.girth.trunk import Measurement, Trunk
from cattlesdk.settings import Settings

Breed = Literal["beef", "dairy", "zebu"]

Z_90 = 1.645
_BUILD_SPREAD = {False: 0.05, True: 0.06}  # within a breed, standing and lying with loose legs
_HOOVES_SHARE = 0.65  # of a departure from the breed's build, how much is the hooves' doing
_WORST_HOOF_ERROR = 0.08
_HERD_REACH = 0.7  # in the log of weight: how far from a breed's usual weight its pull is felt
# What no tape has checked. These are judgements, not measurements.
_UNKNOWN_BREED_ERROR = 0.03
_LYING_ERROR = 0.02
_EXTRAPOLATION_ERROR = 0.06  # for each factor of e beyond the girths that were calibrated
_BLOATED_FLANK = 1.1  # times the chest's depth; the excess is added to the error


class Build(Settings):
    """A breed's usual trunk, as shares of the animal's height."""

    depth: PositiveFloat
    length: PositiveFloat

    def excess(self, trunk: Trunk, *, by_length_too: bool) -> float:
        """The log of how much larger the trunk is than this build's, at its height."""
        if trunk.height is None:
            return 0.0
        deeper = math.log(trunk.depth / trunk.height / self.depth)
        longer = math.log(trunk.length / trunk.height / self.length)
        return (deeper + longer) / 2 if by_length_too else deeper

    def steadied(self, measurement: Measurement) -> Trunk:
        """Hooves make a shaky ruler: they lift, and stand nearer or farther than the spine.

        So with a scale from height, an odd build is mostly their doing. But only so far: a calf
        really is leggier than its breed.
        """
        trunk = measurement.trunk
        blamed = _HOOVES_SHARE * self.excess(trunk, by_length_too=True) * measurement.from_hooves
        return trunk.times(math.exp(-min(max(blamed, -_WORST_HOOF_ERROR), _WORST_HOOF_ERROR)))


class Pull(Settings):
    """An animal that measures heavier than most of its breed is partly mismeasured.

    The pull fades far from the usual weight, where a calf or a bull is plainly what it seems.
    """

    usual_kg: PositiveFloat
    strength: float = Field(ge=0, lt=1)

    def __call__(self, weight_kg: Floats) -> Floats:
        gap = np.log(weight_kg / self.usual_kg)
        return weight_kg * np.exp(-self.strength * gap * np.exp(-0.5 * (gap / _HERD_REACH) ** 2))


class BreedFormula(Settings):
    """Errors are standard deviations of the logarithm."""

    build: Build
    girth_per_size: PositiveFloat
    girth_error: PositiveFloat
    kg_per_litre: PositiveFloat  # of girth x girth x length, which scales as a body does
    weight_error: PositiveFloat
    calibrated_girths_cm: tuple[PositiveFloat, PositiveFloat] | None = None  # None: on no animals
    pull: Pull | None = None


@dataclass(frozen=True)
class Body:
    girth_cm: float
    girth_interval_cm: tuple[float, float]
    weight_kg: float
    weight_interval_kg: tuple[float, float]
    chest_depth_cm: float
    body_length_cm: float


def estimate(
    measurement: Measurement,
    formulas: dict[Breed, BreedFormula],
    breed: Breed | None,
    correction: float = 1,
) -> Body:
    """A breed without a formula pools those that were calibrated. `correction` is for the girth."""
    if len(formulas) == 1:  # a model that was calibrated to one herd
        (breed,) = formulas
    known = breed in formulas
    pool = [
        each
        for name, each in formulas.items()
        if (name == breed if known else each.calibrated_girths_cm)
    ]
    shares = _shares(measurement, pool)
    logs, errors = np.stack([_by_formula(measurement, each, correction) for each in pool], axis=1)
    mean = shares @ logs
    variance = shares @ (errors**2 + (logs - mean) ** 2)
    if not known:
        variance += np.square(_UNKNOWN_BREED_ERROR * np.array([1, 2, 0, 0]))
    girth, weight, chest_depth, length = np.exp(mean).tolist()
    girth_factor, weight_factor, _, _ = np.exp(Z_90 * np.sqrt(variance)).tolist()
    return Body(
        girth_cm=girth,
        girth_interval_cm=(girth / girth_factor, girth * girth_factor),
        weight_kg=weight,
        weight_interval_kg=(weight / weight_factor, weight * weight_factor),
        chest_depth_cm=chest_depth,
        body_length_cm=length,
    )


def _shares(measurement: Measurement, pool: list[BreedFormula]) -> Floats:
    """A formula weighs more the nearer its build is to this animal's, and the surer it is.

    Length tells builds apart better than depth alone. But an animal at a slant looks short, and a
    deep chest on a short body would pass for a narrow breed's and so add no girth. Length is
    heeded only where the slant has been worked out, as it has for a lying animal, or with a scale
    from height, where the build decides most of the answer.
    """
    gaps = [
        each.build.excess(
            measurement.trunk, by_length_too=measurement.from_hooves or measurement.lying
        )
        for each in pool
    ]
    misfits = np.square(gaps) / (2 * _BUILD_SPREAD[measurement.lying] ** 2)
    weights = np.exp(misfits.min() - misfits) / [formula.girth_error for formula in pool]
    return weights / weights.sum()


def _by_formula(measurement: Measurement, formula: BreedFormula, correction: float) -> Floats:
    """(2, 4): the logs of girth, weight, chest depth and length, and the error of each."""
    trunk = formula.build.steadied(measurement)
    girth = formula.girth_per_size * trunk.size * correction
    weight = np.array(formula.kg_per_litre * litres(girth, trunk.length))
    calibrated = np.clip(girth, *formula.calibrated_girths_cm or (girth, girth))
    unchecked = math.hypot(
        measurement.error,
        _LYING_ERROR * measurement.lying,
        _EXTRAPOLATION_ERROR * math.log(girth / calibrated),
        max(0, trunk.flank_depth / trunk.chest_depth - _BLOATED_FLANK),
    )
    values = [
        girth,
        float(formula.pull(weight) if formula.pull else weight),
        trunk.chest_depth,
        trunk.length,
    ]
    errors = np.hypot(
        [formula.girth_error, formula.weight_error, 0, 0], unchecked * np.array([1, 3, 0, 0])
    )
    return np.array([np.log(values), errors])


def litres(girth_cm: float, length_cm: float) -> float:
    """Schaeffer's measure of a body, to which its weight is proportional."""
    return girth_cm**2 * length_cm / 1000
