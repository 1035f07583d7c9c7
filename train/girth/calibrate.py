"""Fits each breed's formula to the tape and the scale. It never sees the test animals."""

import math
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from cattlesdk import GirthEstimator, UnusablePhotoError
from cattlesdk.arrays import Floats
from cattlesdk.geometry import View, size_within
from cattlesdk.girth.body import Breed, BreedFormula, Trunk, hoof_correction
from cattlesdk.girth.networks import KEYPOINTS, REFERENCE
from cattlesdk.girth.outline import Outline
from cattlesdk.girth.scale import Scale, from_sticker
from cattlesdk.girth.sticker import fit_ellipse
from cattlesdk.photo import Photo
from cattlesdk.references import Sticker, WithersHeight
from train.girth.animals import Animal, read_zebu
from train.girth.tape import read_taped

ZEBU_STICKER = Sticker(10.16)
# No zebu photo has a taped girth. Taped girth over taped chest depth is 2.90 in the Herefords and
# 2.60 +- 0.20 in a table of 95 Indonesian cattle; the zebu's ratio is the Herefords' times that.
_ZEBU_PER_BEEF, _ZEBU_GIRTH_ERROR = 2.60 / 2.90, 0.20 / 2.60


def calibrate(estimator: GirthEstimator, data: Path, trust: float) -> dict[Breed, BreedFormula]:
    beef = _beef(estimator, data, trust)
    return {"beef": beef, "zebu": _zebu(data, beef)}


def _beef(estimator: GirthEstimator, data: Path, trust: float) -> BreedFormula:
    rows = []
    for cow in read_taped(data, "train", "validation"):
        photo = Photo(cow.path)
        with suppress(UnusablePhotoError):
            subject = estimator._find_subject(photo, WithersHeight(cow.withers_height_cm), None)
            trunk = Trunk.of(subject.outline, photo.size)
            if trunk.height:
                shape = [trunk.depth / trunk.height, trunk.length / trunk.depth]
                rows.append([*shape, cow.withers_height_cm, cow.girth_cm, cow.weight_kg])
    if len(rows) < 10:
        raise ValueError(f"The networks measure only {len(rows)} Herefords. Train them for longer.")
    stockiness, length_per_depth, height, girth, weight = np.array(rows).T
    usual, _ = _factor(stockiness)
    depth = height * stockiness * hoof_correction(usual / stockiness, trust)
    girth_per_depth, girth_error = _factor(girth / depth)
    litres = (girth_per_depth * depth) ** 2 * length_per_depth * depth / 1000
    kg_per_litre, weight_error = _factor(weight / litres)
    return BreedFormula(
        girth_per_depth=girth_per_depth,
        girth_error=girth_error,
        kg_per_litre=kg_per_litre,
        weight_error=weight_error,
        stockiness=usual,
        stockiness_trust=trust,
        calibrated_girths_cm=(girth.min(), girth.max()),
    )


def _zebu(data: Path, beef: BreedFormula) -> BreedFormula:
    girth_per_depth = round(beef.girth_per_depth * _ZEBU_PER_BEEF, 4)
    rows = []
    for animal, weight in read_zebu(data, "train"):
        trunk, scale = measure_silhouette(animal)
        if scale and trunk.height:
            girth = girth_per_depth * trunk.depth * scale.cm_per_pixel
            litres = girth**2 * trunk.length * scale.cm_per_pixel / 1000
            rows.append([trunk.depth / trunk.height, girth, weight / litres])
    stockiness, girths, densities = np.array(rows).T
    kg_per_litre, weight_error = _factor(densities)
    return BreedFormula(
        girth_per_depth=girth_per_depth,
        girth_error=round(math.hypot(beef.girth_error, _ZEBU_GIRTH_ERROR), 4),
        kg_per_litre=kg_per_litre,
        weight_error=weight_error,
        stockiness=_factor(stockiness)[0],
        stockiness_trust=beef.stockiness_trust,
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
    return round(median, 4), round(
        float(np.quantile(np.abs(np.log(ratios / median)), 0.9)) / 1.645, 4
    )
