"""The counter's rival: the cow boxes of a stock detector."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from rich.progress import track

from train.counting.evaluate import WITH_CATTLE, errors
from train.counting.sets import read_herds
from train.scores import Score

_MODEL = "facebook/detr-resnet-50"
_THRESHOLDS = np.arange(0.01, 1, 0.01)


def score_detr(data: Path) -> Iterator[Score]:
    """Each set gets its own best threshold, which flatters DETR."""
    from transformers import pipeline  # slow to import, and most commands need none of it

    detect = pipeline("object-detection", _MODEL)
    for name in WITH_CATTLE:
        herds, rows = read_herds(data, name, "validation"), []
        for herd in track(herds, name):
            boxes = detect(Image.open(herd.path), threshold=0)
            sureness = np.array([box["score"] for box in boxes if box["label"] == "cow"])
            rows.append((sureness[:, None] > _THRESHOLDS).sum(0))
        counts, truths = np.array(rows).T, np.array([len(herd.points) for herd in herds])
        best = np.abs(counts - truths).mean(1).argmin()
        figures = errors(counts[best], truths) | {"threshold": _THRESHOLDS[best]}
        yield Score(f"DETR on {name}, validation", len(herds), figures)
