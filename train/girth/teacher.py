"""Model-labelled keypoints: a network fitted to the zebu silhouettes labels SAM's masks."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.geometry import View, transform
from cattlesdk.girth.networks.outline import KEYPOINTS, Posture
from cattlesdk.girth.outline import CROP_MARGIN, snap_to_outline
from train.girth.animals import Animal, photographed
from train.girth.examples import framed, outline_example
from train.girth.photos import BoxedCow
from train.loop import Example


@dataclass(frozen=True)
class Silhouettes:
    zebu: list[Animal]
    size: Size

    def __call__(self, rng: Generator) -> Example:
        animal = self.zebu[rng.integers(len(self.zebu))]
        assert animal.keypoints is not None
        matrix = framed(
            rng, animal, self.size, stretch=1.25, degrees=rng.choice([4, 14], p=[0.7, 0.3])
        )
        keypoints = transform(matrix, animal.keypoints)
        cow = _restride(rng, animal.coverage(matrix, self.size), keypoints[:, 1].max())
        if rng.random() < 0.5:  # the thicker legs and neck of a beef breed
            cow = cv2.dilate(cow, np.ones((1, int(rng.choice([3, 5]))), np.uint8))
        return outline_example(_as_pixels(cow), cow, np.zeros_like(cow), keypoints, animal.posture)


def _restride(rng: Generator, cow: Floats, belly: float) -> Floats:
    """The zebu all stand still on long legs. Shorten and swing them, as on a walking beef cow."""
    height, width = cow.shape
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    below = np.maximum(y - belly, 0)
    swing = np.interp(x[0], np.linspace(0, width, 6), rng.normal(0, 0.3, 6))
    moved = np.dstack([x + below * swing, y + below * rng.uniform(0, 0.6)]).astype(np.float32)
    return cv2.remap(cow, moved[..., 0], moved[..., 1], cv2.INTER_LINEAR)


def _as_pixels(coverage: Floats) -> Pixels:
    return cv2.cvtColor((40 + 170 * coverage).astype(np.uint8), cv2.COLOR_GRAY2RGB)


@torch.inference_mode()
def label_keypoints(teacher: nn.Module, size: Size, cows: list[BoxedCow], labels: Path) -> None:
    keypoints = {}
    for cow in cows:
        if cow.posture != Posture.SIDE_ON:
            continue
        animal = photographed(cow, labels)
        view = View.around(animal.box, size, CROP_MARGIN)
        pixels = torch.from_numpy(_as_pixels(animal.coverage(view.matrix, size)))
        plain, mirrored = teacher(torch.stack([pixels, pixels.flip(1)])).keypoints.numpy()
        mirrored[:, 0] = size[0] - mirrored[:, 0]
        if np.abs(plain - mirrored).max() > 0.06 * size[0]:  # unsure, often of which end is which
            continue
        fine = View(view.box, (3 * size[0], 3 * size[1]))
        points = dict(zip(KEYPOINTS, 3 * (plain + mirrored) / 2, strict=True))
        snapped = snap_to_outline(points, animal.coverage(fine.matrix, fine.size))
        keypoints[cow.name] = fine.to_photo([snapped[name] for name in KEYPOINTS]).round(1).tolist()
    (labels / "keypoints.json").write_text(json.dumps(keypoints))
