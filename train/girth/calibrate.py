"""Fits each breed's formula to the tape and the scale. It never sees the test animals."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from cattlesdk import GirthEstimator, UnusablePhotoError
from cattlesdk.arrays import Floats
from cattlesdk.geometry import View, size_within
from cattlesdk.girth.body import LENGTH_SHARE, Z_90, Breed, BreedFormula, Build, Trunk, litres
from cattlesdk.girth.networks import KEYPOINTS, REFERENCE
from cattlesdk.girth.outline import Outline
from cattlesdk.girth.scale import Scale, from_height, from_sticker
from cattlesdk.girth.sticker import fit_ellipse
from cattlesdk.photo import Photo
from cattlesdk.references import Sticker, WithersHeight
from train.girth.animals import Animal, read_zebu
from train.girth.tape import read_taped

ZEBU_STICKER = Sticker(10.16)
# No zebu photo has a taped girth. Taped girth over taped chest depth is 2.90 in the Herefords and
# 2.60 +- 0.20 in a table of 95 Indonesian cattle; the zebu's ratio is the Herefords' times that.
_ZEBU_PER_BEEF, _ZEBU_GIRTH_ERROR = 2.60 / 2.90, 0.20 / 2.60


@dataclass(frozen=True)
class _Weighed:
    trunk: Trunk
    cm_per_pixel: float
    weight_kg: float


def calibrate(estimator: GirthEstimator, data: Path) -> dict[Breed, BreedFormula]:
    beef = _beef(estimator, data)
    return {"beef": beef, "zebu": _zebu(data, beef)}


def _beef(estimator: GirthEstimator, data: Path) -> BreedFormula:
    measured = []
    for cow in read_taped(data, "train", "validation"):
        photo, height = Photo(cow.path), WithersHeight(cow.withers_height_cm)
        with suppress(UnusablePhotoError):
            outline = estimator._find_subject(photo, height, None).outline
            scale = from_height(height, outline, photo.size)
            measured.append((cow, Trunk.of(outline, photo.size), scale.cm_per_pixel))
    if len(measured) < 10:
        raise ValueError(f"The networks measure only {len(measured)} Herefords. Train for longer.")
    build = _build([trunk for _, trunk, _ in measured])
    cattle = [
        _Weighed(trunk, scale * trunk.hoof_correction(build), cow.weight_kg)
        for cow, trunk, scale in measured
    ]
    girths = np.array([cow.girth_cm for cow, _, _ in measured])
    sizes = [each.trunk.size * each.cm_per_pixel for each in cattle]
    return _formula(cattle, build, *_factor(girths / sizes))


def _zebu(data: Path, beef: BreedFormula) -> BreedFormula:
    cattle = []
    for animal, weight in read_zebu(data, "train"):
        trunk, scale = measure_silhouette(animal)
        if scale:
            cattle.append(_Weighed(trunk, scale.cm_per_pixel, weight))
    build = _build([each.trunk for each in cattle])
    # The taped ratios are to depth, and a size holds some length too.
    shorter = (beef.build.length / beef.build.depth) / (build.length / build.depth)
    girth_per_size = beef.girth_per_size * _ZEBU_PER_BEEF * shorter**LENGTH_SHARE
    return _formula(cattle, build, girth_per_size, math.hypot(beef.girth_error, _ZEBU_GIRTH_ERROR))


def _build(trunks: list[Trunk]) -> Build:
    shares = [np.divide((each.depth, each.length), each.height) for each in trunks if each.height]
    depth, length = np.median(shares, axis=0).round(4)
    return Build(depth=depth, length=length)


def _formula(
    cattle: list[_Weighed], build: Build, girth_per_size: float, girth_error: float
) -> BreedFormula:
    girths = [girth_per_size * each.trunk.size * each.cm_per_pixel for each in cattle]
    densities = [
        each.weight_kg / litres(girth, each.trunk.length * each.cm_per_pixel)
        for each, girth in zip(cattle, girths, strict=True)
    ]
    kg_per_litre, weight_error = _factor(np.array(densities))
    return BreedFormula(
        build=build,
        girth_per_size=round(girth_per_size, 4),
        girth_error=round(girth_error, 4),
        kg_per_litre=round(kg_per_litre, 4),
        weight_error=round(weight_error, 4),
        calibrated_girths_cm=tuple(np.quantile(girths, [0.02, 0.98]).round()),
    )


def measure_silhouette(animal: Animal) -> tuple[Trunk, Scale | None]:
    """The SDK's geometry, on a labelled mask and keypoints in place of the networks'."""
    assert animal.keypoints is not None
    mask = Image.open(animal.mask_path)
    view = View.whole(mask.size, size_within(mask.size, 480))
    body = animal.coverage(view.matrix, view.size)
    keypoints = dict(zip(KEYPOINTS, animal.keypoints, strict=True))
    outline = Outline(view, body, np.zeros_like(body), keypoints, np.array([1.0, 0, 0]))
    rims, _ = cv2.findContours(
        np.uint8(1) * (np.asarray(mask) == REFERENCE), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    trunk = Trunk.of(outline, mask.size)
    if len(rims) != 1 or len(rims[0]) < 50:
        return trunk, None
    disc = fit_ellipse(rims[0].reshape(-1, 2) + 0.5)
    return trunk, from_sticker(ZEBU_STICKER, disc, outline, mask.size, None)


def _factor(ratios: Floats) -> tuple[float, float]:
    """The median, and the deviation of a log-normal that holds the same nine ratios in ten."""
    median = float(np.median(ratios))
    return median, float(np.quantile(np.abs(np.log(ratios / median)), 0.9)) / Z_90
