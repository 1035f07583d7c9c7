"""Scores a girth estimator on real photos, through the SDK."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from cattlesdk import GirthEstimator, GirthResult
from cattlesdk.girth.body import Breed, estimate
from cattlesdk.photo import PhotoSource
from cattlesdk.references import CIGARETTE_BOX, Reference, Sticker, TwoPoints, WithersHeight
from train.counting.sets import read_herds
from train.files import files_in
from train.girth.animals import read_zebu
from train.girth.calibrate import ZEBU_STICKER, measure_silhouettes
from train.girth.measures import (
    answered,
    error,
    girth_figures,
    measure_all,
    outline_figures,
    weight_figures,
)
from train.girth.tape import TapedCow, read_taped
from train.scores import Score
from train.split import Part

_GIRTH_PER_HEIGHT = 1.52  # the Herefords' own ratio: what a photo has to beat


def score_estimator(estimator: GirthEstimator, data: Path, part: Part) -> Iterator[Score]:
    cows = read_taped(data, part)
    cases: list[tuple[PhotoSource, Reference]] = [
        (cow.path, WithersHeight(cow.withers_height_cm)) for cow in cows
    ]
    for breed in ("beef", None):
        results = measure_all(estimator, cases, breed)
        yield _herefords(results, cows, breed)
    yield _stretched(
        estimator,
        [(cow.path, each) for cow, each in zip(cows[::2], results[::2], strict=True) if each],
    )
    yield from _zebu_silhouettes(estimator, data, part)
    if part == "test":
        cases = [(path, ZEBU_STICKER) for path in files_in(data / "girth/zebu/photos")]
        results = measure_all(estimator, cases, "zebu")
        yield _zebu_photos(data, results)
    yield _changed(estimator, cases[:12])
    for reference in (ZEBU_STICKER, CIGARETTE_BOX):
        yield refusals(
            estimator,
            f"Herefords, asked for a {reference} that isn't there",
            [(cow.path, reference) for cow in cows],
        )
    for name in ("everyday", "horses", "sheep"):
        herds = read_herds(data, name, "validation")
        yield refusals(
            estimator, f"{name}, WithersHeight", [(herd.path, WithersHeight(120)) for herd in herds]
        )


def refusals(
    estimator: GirthEstimator, name: str, cases: list[tuple[PhotoSource, Reference]]
) -> Score:
    return Score(name, len(cases), {"refused, %": 100 - answered(measure_all(estimator, cases))})


def _herefords(
    results: list[GirthResult | None], cows: list[TapedCow], breed: Breed | None
) -> Score:
    pairs = [(each, cow) for each, cow in zip(results, cows, strict=True) if each]
    tapes = np.array([cow.girth_cm for _, cow in pairs])
    girths = np.array(
        [(each.girth_cm, _GIRTH_PER_HEIGHT * cow.withers_height_cm) for each, cow in pairs]
    ).T
    gains = 100 * np.diff(np.abs(girths / tapes - 1), axis=0)[0]
    # An animal's two photos err alike, so they are drawn together.
    by_animal = np.array([cow.animal for _, cow in pairs])
    means = [gains[by_animal == animal].mean() for animal in np.unique(by_animal)]
    low, high = np.quantile(
        np.random.default_rng(0).choice(means, (4000, len(means))).mean(1), [0.05, 0.95]
    )
    figures = girth_figures(results, [cow.girth_cm for cow in cows]) | {
        "error of 1.52 x height, %": error(girths[1], tapes),
        "gain over that, 5th percentile": low,
        "gain over that, 95th percentile": high,
        "chest depth error, %": error(
            [each.chest_depth_cm for each, _ in pairs], [cow.chest_depth_cm for _, cow in pairs]
        ),
    }
    return Score(
        f"Herefords, WithersHeight, breed={breed}",
        len(cows),
        figures | weight_figures(results, [cow.weight_kg for cow in cows]),
    )


def _stretched(estimator: GirthEstimator, measured: list[tuple[Path, GirthResult]]) -> Score:
    """A girth that is read from the photo grows when the photo is made taller."""
    cases: list[tuple[PhotoSource, Reference]] = []
    for path, first in measured:
        (x0, y), (x1, _), image = (
            first.keypoints["shoulder"],
            first.keypoints["pin"],
            Image.open(path),
        )
        along = TwoPoints((x0, y), (x1, y), first.body_length_cm)
        cases += [(path, along), (image.resize((image.width, round(1.1 * image.height))), along)]
    results = measure_all(estimator, cases)
    rises = _changes(results[::2], results[1::2])
    return Score(
        "Herefords, 10% taller, TwoPoints",
        len(rises),
        {"mean rise in girth, %": float(np.mean(rises)), "least rise, %": min(rises)},
    )


def _changed(estimator: GirthEstimator, cases: list[tuple[PhotoSource, Reference]]) -> Score:
    angles = np.random.default_rng(0)
    changes: dict[str, Callable[[Image.Image], Image.Image]] = {
        "mirrored": lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        "turned": lambda image: image.rotate(
            angles.uniform(0, 360), Image.Resampling.BICUBIC, expand=True
        ),
        "halved": lambda image: image.reduce(2),
    }
    # As bare pixels, so that no copy has a focal length that the others lack.
    images = [(np.asarray(Image.open(source)), reference) for source, reference in cases]  # type: ignore[arg-type]
    first, figures = measure_all(estimator, images), {}
    for name, change in changes.items():
        results = measure_all(
            estimator, [(change(Image.fromarray(pixels)), each) for pixels, each in images]
        )
        figures[f"change when {name}, %"] = float(np.abs(_changes(first, results)).mean())
        figures[f"answered when {name}, %"] = answered(results)
    if stickers := [
        (pixels, Sticker(0.6 * each.diameter_cm))
        for pixels, each in images
        if isinstance(each, Sticker)
    ]:
        figures["girth with a 0.6 x reference"] = (
            1 + float(np.mean(_changes(first, measure_all(estimator, stickers)))) / 100
        )
    return Score("real photos, changed", len(cases), figures)


def _changes(before: list[GirthResult | None], after: list[GirthResult | None]) -> list[float]:
    return [
        100 * (new.girth_cm / old.girth_cm - 1)
        for old, new in zip(before, after, strict=True)
        if old and new
    ]


def _zebu_silhouettes(estimator: GirthEstimator, data: Path, part: Part) -> Iterator[Score]:
    measured = measure_silhouettes(data, part)
    for name, most in (("zebu silhouettes, with no network", np.inf), ("those under 100 kg", 100)):
        chosen = [
            (estimate(each, estimator._model.config.breeds, "zebu"), kg)
            for each, kg in measured
            if kg < most
        ]
        yield Score(name, len(chosen), weight_figures(*zip(*chosen, strict=True)))


def _zebu_photos(data: Path, results: list[GirthResult | None]) -> Score:
    labels = {animal.mask_path.stem: (animal, weight) for animal, weight in read_zebu(data, "test")}
    animals, weights = zip(
        *(labels[path.stem] for path in files_in(data / "girth/zebu/photos")), strict=True
    )
    figures = (
        {"answered, %": answered(results)}
        | outline_figures(results, animals)
        | weight_figures(results, weights)
    )
    return Score("zebu photos, Sticker, breed=zebu", len(results), figures)
