"""How answers are compared with the truth. MAPE and R² have their usual forms."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from cattlesdk import GirthEstimator, GirthResult
from cattlesdk.arrays import Floats
from cattlesdk.geometry import View
from cattlesdk.girth.body import Body, Breed
from cattlesdk.girth.networks.outline import GROUND, KEYPOINTS
from cattlesdk.photo import PhotoSource
from cattlesdk.predictor import attempt
from cattlesdk.references import Reference
from cattlesdk.workers import in_parallel
from train.girth.animals import Animal
from train.scores import held

_BOUNDARY = 0.02  # of the photo's diagonal, as in Cheng et al. 2021
_KEYPOINT_SPREAD = 0.1  # of the root of the mask's area; COCO's hips and shoulders: 0.16 to 0.21


def measure_all(
    estimator: GirthEstimator,
    cases: Sequence[tuple[PhotoSource, Reference]],
    breed: Breed | None = None,
) -> list[GirthResult | None]:
    def measure(case: tuple[PhotoSource, Reference]) -> GirthResult | None:
        return attempt(partial(estimator.predict, reference=case[1], breed=breed), case[0]).result

    return list(in_parallel(measure, cases))


def answered(results: Sequence[object]) -> float:
    return 100 * float(np.mean([each is not None for each in results]))


def error(values: Sequence[float] | Floats, truths: Sequence[float] | Floats) -> float:
    """The mean absolute percentage error."""
    return 100 * float(np.abs(np.divide(values, truths) - 1).mean())


def girth_figures(results: Sequence[Body | None], truths: Sequence[float]) -> dict[str, float]:
    rows = [
        (each.girth_cm, *each.girth_interval_cm, truth)
        for each, truth in zip(results, truths, strict=True)
        if each
    ]
    girth, low, high, tape = np.reshape(rows, (-1, 4)).T
    return {
        "answered, %": answered(results),
        "girth error, %": error(girth, tape),
        "within 10%, %": 100 * np.mean(np.abs(girth / tape - 1) < 0.1),
        "R²": 1 - np.square(girth - tape).mean() / tape.var(),
        "girth in interval, %": held(low, high, tape),
        "interval half-width, %": 50 * np.mean((high - low) / tape),
    }


def weight_figures(results: Sequence[Body | None], truths: Sequence[float]) -> dict[str, float]:
    rows = [
        (each.weight_kg, *each.weight_interval_kg, truth)
        for each, truth in zip(results, truths, strict=True)
        if each
    ]
    weight, low, high, scale = np.reshape(rows, (-1, 4)).T
    return {
        "weight error, %": error(weight, scale),
        "weight in interval, %": held(low, high, scale),
    }


def outline_figures(
    results: Sequence[GirthResult | None], animals: Sequence[Animal]
) -> dict[str, float]:
    rows = [_outline_row(cow, animal) for cow, animal in zip(results, animals, strict=True) if cow]
    names = ("mask IoU", "boundary IoU", "OKS", "girth line error, %")
    return dict(zip(names, np.mean(rows, 0), strict=True))


def _outline_row(cow: GirthResult, animal: Animal) -> list[float]:
    assert animal.keypoints is not None
    size, labelled = (
        (cow.mask.shape[1], cow.mask.shape[0]),
        View.whole(cow.image_size, animal.image_size),
    )
    truth = animal.coverage(View.whole(animal.image_size, size).matrix, size) > 0.5
    # A reference on the ground is no part of the animal.
    _, parts = cv2.connectedComponents(np.uint8(1) * (cow.mask != GROUND))
    found = np.isin(parts, np.unique(parts[cow.mask == 1]))
    rims = [
        mask
        & (cv2.distanceTransform(np.uint8(1) * mask, cv2.DIST_L2, 3) < _BOUNDARY * np.hypot(*size))
        for mask in (truth, found)
    ]
    points = labelled.from_photo([cow.keypoints[name] for name in KEYPOINTS])
    area = truth.mean() * np.prod(animal.image_size)
    likeness = np.exp(
        -np.square(points - animal.keypoints).sum(1) / (2 * area * _KEYPOINT_SPREAD**2)
    )
    lines = [np.linalg.norm(each[0] - each[1]) for each in (points, animal.keypoints)]
    return [
        *((a & b).sum() / (a | b).sum() for a, b in ((truth, found), rims)),
        likeness.mean(),
        100 * float(abs(lines[0] / lines[1] - 1)),
    ]
