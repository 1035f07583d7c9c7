"""Scores a girth estimator through the SDK."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from cattlesdk import GirthEstimator, GirthResult
from cattlesdk.girth.body import Breed, estimate
from cattlesdk.girth.networks import GROUND, KEYPOINTS
from cattlesdk.references import Reference, TwoPoints, WithersHeight
from train.counting.evaluate import WITHOUT_CATTLE
from train.counting.sets import read_herds
from train.files import files_in
from train.girth.animals import read_zebu
from train.girth.calibrate import ZEBU_STICKER, measure_silhouette
from train.girth.tape import TapedCow, read_taped
from train.scores import Score
from train.split import Part

_GIRTH_PER_HEIGHT = 1.52  # the Herefords' own ratio: what a photo has to beat


def score_estimator(estimator: GirthEstimator, data: Path, part: Part) -> Iterator[Score]:
    cows = read_taped(data, part)
    for breed in (None, "beef"):
        yield _herefords(estimator, cows, breed)
    yield _stretched(estimator, cows)
    yield _zebu_silhouettes(estimator, data, part)
    if part == "test":
        yield _zebu_photos(estimator, data)
    yield _refusals(
        estimator, "hereford, no sticker on them", [cow.path for cow in cows], ZEBU_STICKER
    )
    for name in WITHOUT_CATTLE:
        if paths := [herd.path for herd in read_herds(data, name, part)]:
            yield _refusals(estimator, f"{name}, WithersHeight", paths, WithersHeight(120))


def _by_height(estimator: GirthEstimator, cow: TapedCow, breed: Breed | None) -> GirthResult | None:
    reference = WithersHeight(cow.withers_height_cm)
    return next(estimator.predict_many([cow.path], reference=reference, breed=breed)).result


def _herefords(estimator: GirthEstimator, cows: list[TapedCow], breed: Breed | None) -> Score:
    pairs = [(each, cow) for cow in cows if (each := _by_height(estimator, cow, breed))]
    girth = [(each.girth_cm, cow.girth_cm) for each, cow in pairs]
    weight = [(each.weight_kg, cow.weight_kg) for each, cow in pairs]
    blind = [(_GIRTH_PER_HEIGHT * cow.withers_height_cm, cow.girth_cm) for _, cow in pairs]
    girth_ranges = [(*each.girth_interval_cm, cow.girth_cm) for each, cow in pairs]
    weight_ranges = [(*each.weight_interval_kg, cow.weight_kg) for each, cow in pairs]
    figures = {
        "answered, %": 100 * len(pairs) / len(cows),
        "girth error, %": _error(girth),
        "  of 1.52 x height, %": _error(blind),
        "girth in interval, %": _held(girth_ranges),
        "interval half-width, %": 50
        * np.mean([(high - low) / tape for low, high, tape in girth_ranges]),
        "weight error, %": _error(weight),
        "weight in interval, %": _held(weight_ranges),
        "chest depth error, %": _error(
            [(each.chest_depth_cm, cow.chest_depth_cm) for each, cow in pairs]
        ),
    }
    return Score(f"hereford, WithersHeight, breed={breed}", len(cows), figures)


def _stretched(estimator: GirthEstimator, cows: list[TapedCow]) -> Score:
    """A girth that is read from the photo grows when the photo is made taller."""
    rises = []
    for cow in cows:
        if first := _by_height(estimator, cow, None):
            (x0, y), (x1, _) = first.keypoints["shoulder"], first.keypoints["pin"]
            image = Image.open(cow.path)
            taller = image.resize((image.width, round(1.1 * image.height)))
            along = TwoPoints((x0, y), (x1, y), first.body_length_cm)
            before, after = (
                item.result for item in estimator.predict_many([image, taller], reference=along)
            )
            if before and after:
                rises.append(100 * (after.girth_cm / before.girth_cm - 1))
    figures = {"mean rise in girth, %": float(np.mean(rises)), "least rise, %": min(rises)}
    return Score("hereford, 10% taller, TwoPoints", len(rises), figures)


def _zebu_silhouettes(estimator: GirthEstimator, data: Path, part: Part) -> Score:
    weights, ranges = [], []
    for animal, weight in read_zebu(data, part):
        trunk, scale = measure_silhouette(animal)
        if scale:
            body = estimate(trunk, scale, estimator._model.config.breeds, "zebu")
            weights.append((body.weight_kg, weight))
            ranges.append((*body.weight_interval_kg, weight))
    figures = {"weight error, %": _error(weights), "weight in interval, %": _held(ranges)}
    return Score("zebu silhouettes with their own keypoints, no network", len(weights), figures)


def _zebu_photos(estimator: GirthEstimator, data: Path) -> Score:
    paths = files_in(data / "girth/zebu/photos")
    labels = {animal.mask_path.stem: (animal, weight) for animal, weight in read_zebu(data, "test")}
    overlaps, lines, weights = [], [], []
    for path, item in zip(
        paths, estimator.predict_many(paths, reference=ZEBU_STICKER, breed="zebu"), strict=True
    ):
        if cow := item.result:
            animal, weight = labels[path.stem]
            assert animal.keypoints is not None
            truth = (
                np.asarray(
                    Image.open(animal.mask_path).resize(
                        cow.mask.shape[::-1], Image.Resampling.NEAREST
                    )
                )
                != GROUND
            )
            overlaps.append(
                (truth & (cow.mask != GROUND)).sum() / (truth | (cow.mask != GROUND)).sum()
            )
            found = [cow.keypoints[name] for name in KEYPOINTS[:2]]
            lines.append((math.dist(*found), math.dist(*animal.keypoints[:2])))
            weights.append((cow.weight_kg, weight))
    figures = {
        "answered, %": 100 * len(weights) / len(paths),
        "mask IoU": float(np.mean(overlaps)),
        "girth line error, %": _error(lines),
        "weight error, %": _error(weights),
    }
    return Score("zebu photos, Sticker, breed=zebu", len(paths), figures)


def _refusals(
    estimator: GirthEstimator, name: str, paths: list[Path], reference: Reference
) -> Score:
    refused = [
        item.error is not None for item in estimator.predict_many(paths, reference=reference)
    ]
    return Score(name, len(paths), {"refused, %": 100 * float(np.mean(refused))})


def _error(estimates_and_truths: list[tuple[float, float]]) -> float:
    return 100 * float(np.mean([abs(value / truth - 1) for value, truth in estimates_and_truths]))


def _held(lows_highs_and_truths: list[tuple[float, float, float]]) -> float:
    return 100 * float(
        np.mean([low <= truth <= high for low, high, truth in lows_highs_and_truths])
    )
