"""Fits each breed's formula to the tape and the scale. It never sees the test animals."""

import math
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.optimize import minimize

from cattlesdk import GirthEstimator, UnusablePhotoError
from cattlesdk.arrays import Floats
from cattlesdk.girth.body import Z_90, Breed, BreedFormula, Build, Pull, litres
from cattlesdk.girth.camera import Camera
from cattlesdk.girth.networks.outline import REFERENCE
from cattlesdk.girth.scale import Scene
from cattlesdk.girth.sticker import fit_ellipse
from cattlesdk.girth.trunk import LENGTH_SHARE, Measurement, Trunk
from cattlesdk.photo import Photo
from cattlesdk.references import Sticker, WithersHeight
from train.girth.animals import read_zebu, traced
from train.girth.tape import read_taped
from train.split import Part

ZEBU_STICKER = Sticker(10.16)
# No zebu or dairy photo has a taped girth. Taped girth over taped chest depth is 2.90 in the
# Herefords and 2.60 +- 0.20 in a table of 95 Indonesian cattle, which stands in for both.
_NARROW_PER_BEEF, _NARROW_GIRTH_ERROR = 2.60 / 2.90, 0.20 / 2.60
_SCHAEFFER_KG_PER_LITRE = (
    1000 * 0.4536 / (300 * 2.54**3)
)  # pounds = girth² x length / 300, in inches


def calibrate(estimator: GirthEstimator, data: Path) -> dict[Breed, BreedFormula]:
    beef = _beef(estimator, data)
    zebu = _zebu(data, beef)
    return {"beef": beef, "dairy": _dairy(beef, zebu), "zebu": zebu}


def _beef(estimator: GirthEstimator, data: Path) -> BreedFormula:
    measured = {}
    for cow in read_taped(data, "train", "validation"):
        with suppress(UnusablePhotoError):
            measured[cow] = estimator._sight(
                Photo(cow.path), WithersHeight(cow.withers_height_cm)
            ).scale.measurement
    if len(measured) < 10:
        raise ValueError(f"The networks measure only {len(measured)} Herefords. Train for longer.")
    build = _build([each.trunk for each in measured.values()])
    trunks = [build.steadied(each) for each in measured.values()]
    girth_per_size, girth_error = factor(
        [cow.girth_cm for cow in measured] / np.array([each.size for each in trunks])
    )
    return _formula(
        trunks, np.array([cow.weight_kg for cow in measured]), build, girth_per_size, girth_error
    )


def _zebu(data: Path, beef: BreedFormula) -> BreedFormula:
    measured = measure_silhouettes(data, "train")
    trunks, weights = [each.trunk for each, _ in measured], np.array([kg for _, kg in measured])
    build = _build(trunks)
    formula = _formula(trunks, weights, build, *_narrow_chested(build, beef))
    volumes = _litres(trunks, formula.girth_per_size)

    def pulled(guess: Floats) -> Floats:
        return (
            Pull.model_construct(usual_kg=guess[1], strength=guess[2])(guess[0] * volumes) / weights
        )

    start = [formula.kg_per_litre, np.median(weights), 0.3]
    best = minimize(
        lambda guess: np.abs(pulled(guess) - 1).mean(), start, method="Nelder-Mead"
    ).x.round(4)
    pull = Pull(usual_kg=best[1], strength=best[2])
    return formula.model_copy(
        update={"kg_per_litre": float(best[0]), "pull": pull, "weight_error": spread(pulled(best))}
    )


def _dairy(beef: BreedFormula, zebu: BreedFormula) -> BreedFormula:
    """Assumed, not fitted: a narrow chest on a build between the two."""
    depth, length = np.mean(
        [(each.build.depth, each.build.length) for each in (beef, zebu)], 0
    ).round(4)
    build = Build(depth=depth, length=length)
    girth_per_size, girth_error = _narrow_chested(build, beef)
    return BreedFormula(
        build=build,
        girth_per_size=girth_per_size,
        girth_error=girth_error,
        kg_per_litre=round(_SCHAEFFER_KG_PER_LITRE, 4),
        weight_error=round(math.hypot(beef.weight_error, 2 * _NARROW_GIRTH_ERROR), 4),
    )


def _narrow_chested(build: Build, beef: BreedFormula) -> tuple[float, float]:
    # The taped ratios are to depth, and a size holds some length too.
    shorter = (beef.build.length / beef.build.depth) / (build.length / build.depth)
    girth_per_size = beef.girth_per_size * _NARROW_PER_BEEF * shorter**LENGTH_SHARE
    return round(girth_per_size, 4), round(math.hypot(beef.girth_error, _NARROW_GIRTH_ERROR), 4)


def _build(trunks: list[Trunk]) -> Build:
    shares = [np.divide((each.depth, each.length), each.height) for each in trunks if each.height]
    depth, length = np.median(shares, axis=0).round(4)
    return Build(depth=depth, length=length)


def _formula(
    trunks: list[Trunk], weights: Floats, build: Build, girth_per_size: float, girth_error: float
) -> BreedFormula:
    kg_per_litre, weight_error = factor(weights / _litres(trunks, girth_per_size))
    girths = [girth_per_size * each.size for each in trunks]
    return BreedFormula(
        build=build,
        girth_per_size=girth_per_size,
        girth_error=girth_error,
        kg_per_litre=kg_per_litre,
        weight_error=weight_error,
        calibrated_girths_cm=tuple(np.quantile(girths, [0.02, 0.98]).round()),
    )


def _litres(trunks: list[Trunk], girth_per_size: float) -> Floats:
    return np.array([litres(girth_per_size * each.size, each.length) for each in trunks])


def measure_silhouettes(data: Path, part: Part) -> list[tuple[Measurement, float]]:
    """The SDK's geometry on the zebu's own masks and keypoints, each with its weight in kg."""
    measured = []
    for animal, weight in read_zebu(data, part):
        mask = Image.open(animal.mask_path)
        sticker = np.uint8(1) * (np.asarray(mask) == REFERENCE)
        rims, _ = cv2.findContours(sticker, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        if len(rims) == 1 and len(rims[0]) >= 50:
            scene = Scene(traced(animal), Camera(mask.size, None), None)
            with suppress(UnusablePhotoError):
                scale = scene.scale(ZEBU_STICKER, [fit_ellipse(rims[0].reshape(-1, 2) + 0.5).mark])
                measured.append((scale.measurement, weight))
    return measured


def factor(ratios: Floats) -> tuple[float, float]:
    """The median, and the ratios' spread about it."""
    median = float(np.median(ratios))
    return round(median, 4), spread(ratios / median)


def spread(ratios: Floats) -> float:
    """The deviation of a log-normal about 1 that holds the same nine ratios in ten."""
    return round(float(np.quantile(np.abs(np.log(ratios)), 0.9)) / Z_90, 4)
