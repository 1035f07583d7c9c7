"""Stage 4: from lengths in the photo to girth and weight, by breed."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from cattlesdk.arrays import Floats, Size
from cattlesdk.girth.outline import Outline
from cattlesdk.girth.scale import Scale, plumb_line
from cattlesdk.settings import Settings

Breed = Literal["beef", "dairy", "zebu"]

LENGTH_SHARE = 0.25  # of the trunk's size; the rest is its depth
Z_90 = 1.645
_BUILD_SPREAD = 0.05  # within a breed, as photos show it
_HOOVES_SHARE = 0.65  # of a departure from the breed's build, how much is the hooves' doing
_WORST_HOOF_ERROR = 0.08
_UNKNOWN_BREED_ERROR = 0.04  # for breeds unlike any that was calibrated
_EXTRAPOLATION_ERROR = 0.15  # for each factor of e beyond the girths that were calibrated


class Build(Settings):
    """A breed's usual trunk, as shares of the animal's height."""

    depth: PositiveFloat
    length: PositiveFloat


class BreedFormula(Settings):
    """Errors are standard deviations of the logarithm."""

    build: Build
    girth_per_size: PositiveFloat
    girth_error: PositiveFloat
    kg_per_litre: PositiveFloat  # of girth x girth x length, which scales as a body does
    weight_error: PositiveFloat
    calibrated_girths_cm: tuple[PositiveFloat, PositiveFloat]


@dataclass(frozen=True)
class Trunk:
    """In pixels."""

    chest_depth: float
    depth: float  # of chest and flank together, which a swinging leg disturbs less
    length: float
    height: float | None  # None where the hooves are out of view

    @classmethod
    def of(cls, outline: Outline, image_size: Size) -> "Trunk":
        chest = outline.span("girth_top", "girth_bottom")
        depth = chest ** (2 / 3) * outline.span("flank_top", "flank_bottom") ** (1 / 3)
        plumb = plumb_line(outline, image_size)
        height = None if plumb is None else math.dist(*plumb)
        return cls(chest, depth, outline.span("shoulder", "pin"), height)

    @property
    def size(self) -> float:
        return self.depth ** (1 - LENGTH_SHARE) * self.length**LENGTH_SHARE

    def stockier_than(self, build: Build, *, by_length_too: bool) -> float:
        """The log of how much larger the trunk is than the build's at this height."""
        if self.height is None:
            return 0.0
        deeper = math.log(self.depth / self.height / build.depth)
        longer = math.log(self.length / self.height / build.length)
        return (deeper + longer) / 2 if by_length_too else deeper

    def hoof_correction(self, build: Build) -> float:
        """A factor for a scale from height.

        Hooves make a shaky ruler: they lift, and stand nearer or farther than the spine. So an odd
        build is mostly their doing. But only so far: a calf really is leggier than its breed.
        """
        blamed = _HOOVES_SHARE * self.stockier_than(build, by_length_too=True)
        return math.exp(-min(max(blamed, -_WORST_HOOF_ERROR), _WORST_HOOF_ERROR))


@dataclass(frozen=True)
class Body:
    girth_cm: float
    girth_interval_cm: tuple[float, float]
    weight_kg: float
    weight_interval_kg: tuple[float, float]
    chest_depth_cm: float
    body_length_cm: float


def estimate(
    trunk: Trunk, scale: Scale, formulas: dict[Breed, BreedFormula], breed: Breed | None
) -> Body:
    """A breed without a formula of its own pools those there are."""
    known = breed in formulas
    pool = [formula for name, formula in formulas.items() if name == breed or not known]
    shares = _shares(trunk, scale, pool)
    logs, errors = np.stack([_by_formula(trunk, scale, formula) for formula in pool], axis=1)
    mean = shares @ logs
    variance = shares @ (errors**2 + (logs - mean) ** 2)
    if not known:
        variance += np.square(_UNKNOWN_BREED_ERROR * np.array([0, 1, 2]))
    cm_per_pixel, girth, weight = np.exp(mean).tolist()
    _, girth_factor, weight_factor = np.exp(Z_90 * np.sqrt(variance)).tolist()
    return Body(
        girth_cm=girth,
        girth_interval_cm=(girth / girth_factor, girth * girth_factor),
        weight_kg=weight,
        weight_interval_kg=(weight / weight_factor, weight * weight_factor),
        chest_depth_cm=trunk.chest_depth * cm_per_pixel,
        body_length_cm=trunk.length * cm_per_pixel,
    )


def _shares(trunk: Trunk, scale: Scale, pool: list[BreedFormula]) -> Floats:
    """A formula weighs more the nearer its build is to this animal's, and the surer it is.

    Length tells builds apart better than depth alone, but an animal at a slant looks short. It is
    heeded only with a scale from height, where the build decides most of the answer.
    """
    gaps = [trunk.stockier_than(each.build, by_length_too=scale.from_hooves) for each in pool]
    misfits = np.square(gaps) / (2 * _BUILD_SPREAD**2)
    weights = np.exp(misfits.min() - misfits) / [formula.girth_error for formula in pool]
    return weights / weights.sum()


def _by_formula(trunk: Trunk, scale: Scale, formula: BreedFormula) -> Floats:
    """(2, 3): the logs of scale, girth and weight, and the error of each."""
    cm_per_pixel = scale.cm_per_pixel
    if scale.from_hooves:
        cm_per_pixel *= trunk.hoof_correction(formula.build)
    girth = formula.girth_per_size * trunk.size * cm_per_pixel
    weight = formula.kg_per_litre * litres(girth, trunk.length * cm_per_pixel)
    beyond = abs(math.log(girth / np.clip(girth, *formula.calibrated_girths_cm)))
    extra = math.hypot(scale.error, _EXTRAPOLATION_ERROR * beyond)
    errors = np.hypot([0, formula.girth_error, formula.weight_error], [0, extra, 3 * extra])
    return np.array([np.log([cm_per_pixel, girth, weight]), errors])


def litres(girth_cm: float, length_cm: float) -> float:
    """Schaeffer's measure of a body, to which its weight is proportional."""
    return girth_cm**2 * length_cm / 1000
