"""Model-labelled depth: MiDaS on real photos of cattle."""

from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from cattlesdk.geometry import View
from cattlesdk.girth.midas import Midas
from cattlesdk.inference import infer
from cattlesdk.photo import Photo
from train.girth.photos import BoxedCow

_MIDAS = "Intel/dpt-large"
_SIZE = (256, 256)  # twice as fast as its usual 384, and the student sees no more


def for_midas(cows: list[BoxedCow], count: int) -> list[BoxedCow]:
    """MiDaS is slow, so it labels only a few photos of the sets that have one background."""
    steps = {"hereford": 5, "race": 5, "field": 2, "coco": 1}
    seen = [cow for cow in cows if cow.part != "test"]
    by_set = ([cow for cow in seen if cow.dataset == name][::step] for name, step in steps.items())
    return [cow for chosen in by_set for cow in chosen][:count]


def depth_path(labels: Path, cow: BoxedCow) -> Path:
    return labels / "depth" / f"{cow.name}.npy"


def label_depths(cows: list[BoxedCow], labels: Path) -> None:
    """Write the whole photo's inverse depth for each cow that has none yet."""
    if not (cows := [cow for cow in cows if not depth_path(labels, cow).exists()]):
        return
    (labels / "depth").mkdir(parents=True, exist_ok=True)
    midas = Midas(_MIDAS)
    for cow in track(cows, "Depth"):
        photo = Photo(cow.path)
        (nearness,) = infer(midas, [photo.pixels(View.whole(photo.size, _SIZE))])
        np.save(
            depth_path(labels, cow),
            cv2.resize(nearness[0], (128, 128), interpolation=cv2.INTER_AREA),
        )
