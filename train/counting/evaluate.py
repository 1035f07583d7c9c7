"""Scores a counter through the SDK, with default arguments."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from cattlesdk import CattleCounter, CountResult
from cattlesdk.arrays import Floats
from train.counting.sets import Herd, read_herds
from train.scores import Score
from train.split import Part

WITH_CATTLE = ("pasture", "drone", "coco")
WITHOUT_CATTLE = ("everyday", "horses", "sheep")


def count_herds(counter: CattleCounter, herds: list[Herd]) -> list[CountResult | None]:
    return [item.result for item in counter.predict_many(herd.path for herd in herds)]


def score_counter(counter: CattleCounter, data: Path, part: Part) -> Iterator[Score]:
    for name in WITH_CATTLE + WITHOUT_CATTLE:
        if not (herds := read_herds(data, name, part)):
            continue
        results = count_herds(counter, herds)
        # A refusal counts as zero, so refusing never improves a score on cattle.
        counts = np.array([result.count if result else 0 for result in results])
        truths = np.array([len(herd.points) for herd in herds])
        figures = {"refused": float(results.count(None))}
        if name in WITHOUT_CATTLE:
            figures["count 0, %"] = 100 * np.mean(
                [bool(each and not each.count) for each in results]
            )
        else:
            pairs = [(result, herd) for result, herd in zip(results, herds, strict=True) if result]
            matches = sum(matched(result.points, herd) for result, herd in pairs)
            low, high = np.array([each.count_interval if each else (0, 0) for each in results]).T
            figures |= {
                "mean count": truths.mean(),
                "MAE": np.abs(counts - truths).mean(),
                "RMSE": np.sqrt(np.square(counts - truths).mean()),
                "point F1": 2 * matches / (counts.sum() + truths.sum()),
                "in interval, %": 100 * np.mean((low <= truths) & (truths <= high)),
                "interval width": np.mean(high - low),
            }
        yield Score(name, len(herds), figures)


def matched(points: Floats, herd: Herd) -> int:
    """How many points pair off with a label less than half that animal's size away."""
    near = cdist(points, herd.points) < herd.sizes / 2
    return int(near[linear_sum_assignment(near, maximize=True)].sum())
