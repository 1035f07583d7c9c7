"""Scores a girth estimator on rendered lying scenes, through the SDK, with default arguments."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cattlesdk import GirthEstimator, references
from cattlesdk.photo import PhotoSource
from cattlesdk.references import CIGARETTE_BOX, Rectangle, Reference
from cattlesdk.tables import read_sheet
from cattlesdk.workers import in_parallel
from train.girth.evaluate import refusals
from train.girth.lying.scene import Laid
from train.girth.lying.sets import Studio, read_lying
from train.girth.measures import answered, girth_figures, measure_all, outline_figures
from train.scores import Score
from train.split import Part

_STEEP = math.radians(40)
_COMPARED: list[Laid] = [
    CIGARETTE_BOX,
    references.CIGARETTE_BOX_100,
    references.BANK_CARD,
    references.A4,
    references.LETTER,
    references.Aruco(15),
    references.BANK_CARD.on("flank"),
    references.Sticker(10.16),
]
_COMPARED_ANIMALS, _REFUSED_SCENES = 12, 36


def score_foreign_scenes(estimator: GirthEstimator, data: Path) -> Score:
    """They come from another renderer, and are a test set."""
    rows = read_sheet(data / "girth/lying/truth.csv", "image").rows
    results = measure_all(
        estimator, [(data / "girth/lying" / row["image"], CIGARETTE_BOX) for row in rows]
    )
    figures = girth_figures(results, [row.number("heart_girth_cm") for row in rows])
    return Score("lying, rendered by another renderer", len(rows), figures)


def score_own_scenes(
    estimator: GirthEstimator, data: Path, labels: Path, part: Part
) -> Iterator[Score]:
    cows = read_lying(labels, part)
    results = measure_all(estimator, [(cow.path, cow.reference) for cow in cows])
    girths = [cow.girth_cm or math.nan for cow in cows]
    figures = girth_figures(results, girths) | outline_figures(
        results, [cow.animal for cow in cows]
    )
    yield Score("lying, rendered", len(cows), figures)
    steep = [
        (each, girth)
        for each, girth, cow in zip(results, girths, cows, strict=True)
        if cow.down[2] < math.cos(_STEEP)
    ]
    yield Score(
        "those rendered at 40 to 60 degrees", len(steep), girth_figures(*zip(*steep, strict=True))
    )

    studio = Studio(data, labels, part)

    def scenes(
        laid: list[Laid], count: int, asked: Reference
    ) -> list[tuple[PhotoSource, Reference]]:
        def render(number: int) -> tuple[PhotoSource, Reference]:
            posed = studio.pose(number)
            return studio.renderer.render(
                posed.seed, posed.animal, posed.cm_per_pixel, laid, 1600
            ).jpeg, asked

        return list(in_parallel(render, range(count)))

    by_reference = [
        measure_all(estimator, scenes([each], _COMPARED_ANIMALS, each)) for each in _COMPARED
    ]
    found = np.array([[cow.girth_cm if cow else np.nan for cow in row] for row in by_reference])
    some = found[:, np.isfinite(found).any(0)]
    gaps = 100 * (some / np.nanmedian(some, axis=0) - 1)
    figures = {
        f"{each}, from the median, %": float(np.nanmean(row))
        for each, row in zip(_COMPARED, gaps, strict=True)
    }
    figures["mean gap between two, %"] = float(
        np.nanmean(np.abs(gaps[:, None] - gaps)[np.triu_indices(len(gaps), 1)])
    )
    figures["answered, %"] = float(np.mean([answered(row) for row in by_reference]))
    yield Score("rendered animals, by each reference", found.size, figures)
    unfit: dict[str, tuple[list[Laid], int]] = {
        "no reference": ([], _REFUSED_SCENES),
        "two boxes": ([CIGARETTE_BOX] * 2, _COMPARED_ANIMALS),
        "a square box": ([Rectangle(7, 7, 2.2)], _COMPARED_ANIMALS),
    }
    for name, (laid, count) in unfit.items():
        yield refusals(estimator, f"rendered with {name}", scenes(laid, count, CIGARETTE_BOX))
