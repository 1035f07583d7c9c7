"""Scores a counter through the SDK, with default arguments."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from cattlesdk import CattleCounter, CountResult
from cattlesdk.arrays import Floats
from cattlesdk.photo import PhotoSource
from train.counting.sets import Herd, read_herds
from train.scores import Score, held
from train.split import Part

WITH_CATTLE = ("pasture", "drone", "coco")
WITHOUT_CATTLE = ("empty", "everyday", "horses", "sheep", "livestock")
_MOSAIC_PART = (1280, 960)


def count_herds(counter: CattleCounter, herds: list[Herd]) -> list[CountResult | None]:
    return [item.result for item in counter.predict_many([herd.path for herd in herds])]


def counts_and_truths(
    herds: list[Herd], results: list[CountResult | None]
) -> tuple[Floats, Floats]:
    """A refusal counts as zero, so refusing never improves a score on cattle."""
    counts = np.array([result.count if result else 0 for result in results])
    return counts, np.array([len(herd.points) for herd in herds])


def errors(counts: Floats, truths: Floats) -> dict[str, float]:
    gaps = counts - truths
    return {"MAE": np.abs(gaps).mean(), "RMSE": np.sqrt(np.square(gaps).mean())}


def point_f1(herds: list[Herd], results: list[CountResult | None]) -> float:
    pairs = zip(results, herds, strict=True)
    matches = sum(matched(result.points, herd) for result, herd in pairs if result)
    return float(2 * matches / np.sum(counts_and_truths(herds, results)))


def score_counter(counter: CattleCounter, data: Path, part: Part) -> Iterator[Score]:
    """Only the pasture set has a test part, so the test scores include those on validation."""
    if part == "test":
        yield from _score_sets(counter, data, "test", ["pasture"])
        yield _mosaics(counter, read_herds(data, "pasture", "test"))
    yield from _score_sets(counter, data, "validation", [*WITH_CATTLE, "closeups", *WITHOUT_CATTLE])
    yield _changed(
        counter,
        [herd for name in WITH_CATTLE[:2] for herd in read_herds(data, name, "validation")[::2]],
    )


def _score_sets(
    counter: CattleCounter, data: Path, part: Part, names: list[str]
) -> Iterator[Score]:
    for name in names:
        if not (herds := read_herds(data, name, part)):
            continue
        results = count_herds(counter, herds)
        counts, truths = counts_and_truths(herds, results)
        figures = {"refused": float(results.count(None))}
        if name in WITHOUT_CATTLE:
            figures["count 0, %"] = 100 * np.mean(
                [bool(each and not each.count) for each in results]
            )
        else:
            low, high = np.array([each.count_interval if each else (0, 0) for each in results]).T
            figures |= {
                "mean count": truths.mean(),
                **errors(counts, truths),
                "point F1": point_f1(herds, results),
                "in interval, %": held(low, high, truths),
                "interval width": np.mean(high - low),
            }
        yield Score(f"{name}, {part}", len(herds), figures)


def _changed(counter: CattleCounter, herds: list[Herd]) -> Score:
    def resized(image: Image.Image, factor: float) -> PhotoSource:
        return image.resize((round(factor * image.width), round(factor * image.height)))

    def compressed(image: Image.Image) -> PhotoSource:
        image.save(file := io.BytesIO(), "JPEG", quality=60)
        return file.getvalue()

    changes: dict[str, Callable[[Image.Image], PhotoSource]] = {
        "mirrored": ImageOps.mirror,
        "resized by 0.7": partial(resized, factor=0.7),
        "resized by 2": partial(resized, factor=2),
        "JPEG 60": compressed,
    }
    first, _ = counts_and_truths(herds, count_herds(counter, herds))
    figures = {}
    for name, change in changes.items():
        items = counter.predict_many(
            [change(Image.open(herd.path).convert("RGB")) for herd in herds]
        )
        counts, _ = counts_and_truths(herds, [item.result for item in items])
        figures[f"change when {name}, %"] = 100 * np.mean(
            np.abs(counts - first) / first.clip(min=1)
        )
    return Score("pasture and drone validation, changed", len(herds), figures)


def _mosaics(counter: CattleCounter, herds: list[Herd]) -> Score:
    gaps = [
        mosaic_gap(counter, [herds[i].path for i in order])
        for order in np.random.default_rng(0).permutation(len(herds))[:48].reshape(3, 16)
    ]
    figures = {
        "from the sum of its parts, %": float(np.abs(gaps).mean()),
        "at the worst, %": max(gaps, key=abs),
    }
    return Score("4 x 4 mosaics of test photos", len(gaps), figures)


def mosaic_gap(counter: CattleCounter, paths: list[Path]) -> float:
    """How many percent more sixteen photos count side by side than one by one."""
    parts = [
        np.asarray(ImageOps.pad(Image.open(path).convert("RGB"), _MOSAIC_PART)) for path in paths
    ]
    whole = np.vstack([np.hstack(parts[row : row + 4]) for row in range(0, 16, 4)])
    apart = sum(item.result.count for item in counter.predict_many(parts) if item.result)
    return 100 * (counter.predict(whole).count / apart - 1)


def matched(points: Floats, herd: Herd) -> int:
    """How many points pair off with a label less than half that animal's size away."""
    near = cdist(points, herd.points) < herd.sizes / 2
    return int(near[linear_sum_assignment(near, maximize=True)].sum())
