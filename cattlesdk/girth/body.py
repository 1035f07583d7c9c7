"""Stage 4: from lengths in the photo to girth and weight, by breed."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cattlesdk.arrays import Floats, Size
from cattlesdk.girth.outline import Outline
from cattlesdk.girth.scale import Scale, plumb_line
from cattlesdk.settings import Settings

Breed = Literal["beef", "dairy", "zebu"]

_Z_90 = 1.645
_STOCKINESS_SPREAD = 0.06  # within a breed, as photos show it
_WORST_HOOF_ERROR = 1.07
_UNKNOWN_BREED_ERROR = 0.04  # for breeds unlike either that was calibrated
_EXTRAPOLATION_ERROR = 0.15  # for each factor of e beyond the girths that were calibrated


class BreedFormula(Settings):
    """Errors are standard deviations of the logarithm."""

    girth_per_depth: float
    girth_error: float
    kg_per_litre: float  # of girth x girth x length: Schaeffer's form, which scales as a body does
    weight_error: float
    stockiness: float  # the breed's usual trunk depth over its height
    stockiness_trust: float  # see hoof_correction
    calibrated_girths_cm: tuple[float, float]


@dataclass(frozen=True)
class Trunk:
    """In pixels."""

    chest_depth: float
    depth: float  # of chest and flank together, which a swinging leg disturbs less
    length: float
    height: float | None

    @classmethod
    def of(cls, outline: Outline, image_size: Size) -> "Trunk":
        chest, flank = (
            outline.span(f"{part}_top", f"{part}_bottom") for part in ("girth", "flank")
        )
        plumb = plumb_line(outline, image_size)
        height = None if plumb is None else math.dist(*plumb)
        return cls(
            chest, chest ** (2 / 3) * flank ** (1 / 3), outline.span("shoulder", "pin"), height
        )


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
    """A breed without a formula of its own pools those there are, by how stocky the animal is."""
    known = breed is not None and breed in formulas
    pool = [formula for name, formula in formulas.items() if name == breed or not known]
    shares = np.array([_likeness(trunk, formula) for formula in pool])
    shares /= shares.sum()
    logs, errors = np.stack([_by_formula(trunk, scale, formula) for formula in pool], axis=1)
    mean = shares @ logs
    variance = shares @ (errors**2 + (logs - mean) ** 2)
    variance += np.square(_UNKNOWN_BREED_ERROR * np.array([0, 1, 2]) * (not known))
    cm_per_pixel, girth, weight = np.exp(mean).tolist()
    _, girth_factor, weight_factor = np.exp(_Z_90 * np.sqrt(variance)).tolist()
    return Body(
        girth_cm=girth,
        girth_interval_cm=(girth / girth_factor, girth * girth_factor),
        weight_kg=weight,
        weight_interval_kg=(weight / weight_factor, weight * weight_factor),
        chest_depth_cm=trunk.chest_depth * cm_per_pixel,
        body_length_cm=trunk.length * cm_per_pixel,
    )


def hoof_correction(usual_per_seen: Floats | float, trust: float) -> Floats:
    """Hooves make a shaky ruler: they lift, and stand nearer or farther than the spine.

    So a scale from height believes the photo's stockiness by the share `trust`, and the breed's for
    the rest. But only so far: a calf really is leggier than its breed.
    """
    return np.clip(usual_per_seen ** (1 - trust), 1 / _WORST_HOOF_ERROR, _WORST_HOOF_ERROR)


def _likeness(trunk: Trunk, formula: BreedFormula) -> float:
    if trunk.height is None:
        return 1.0
    gap = math.log(trunk.depth / trunk.height / formula.stockiness) / _STOCKINESS_SPREAD
    return math.exp(-0.5 * gap**2) + 1e-300


def _by_formula(trunk: Trunk, scale: Scale, formula: BreedFormula) -> Floats:
    """(2, 3): the logs of scale, girth and weight, and the error of each."""
    cm_per_pixel = scale.cm_per_pixel
    if scale.from_hooves and trunk.height:
        usual = formula.stockiness * trunk.height / trunk.depth
        cm_per_pixel *= hoof_correction(usual, formula.stockiness_trust)
    girth = formula.girth_per_depth * trunk.depth * cm_per_pixel
    weight = formula.kg_per_litre * girth**2 * trunk.length * cm_per_pixel / 1000
    beyond = abs(math.log(girth / np.clip(girth, *formula.calibrated_girths_cm)))
    extra = math.hypot(scale.error, _EXTRAPOLATION_ERROR * beyond)
    errors = [
        0,
        math.hypot(formula.girth_error, extra),
        math.hypot(formula.weight_error, 3 * extra),
    ]
    return np.array([np.log([cm_per_pixel, girth, weight]), errors])
