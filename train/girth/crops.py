"""Training examples for the detector and the outline network."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.geometry import cell_centres, chained, rotation, transform
from cattlesdk.girth.networks.detector import DETECTOR_STRIDE
from cattlesdk.girth.networks.outline import Posture
from train.augment import degrade, log_uniform, placed, random_crop, random_pose, recolour
from train.files import cached_photo, yolo_boxes
from train.girth.animals import Animal
from train.girth.examples import framed, outline_example
from train.girth.scenes import Scenes
from train.loop import Example

_LEAST_BOX = 20  # pixels; a smaller cow is neither asked for nor held against the detector


@dataclass(frozen=True)
class _Crops:
    scenes: Scenes
    lying: list[Animal]
    lying_share: float  # of the animals. With any, standing ones are turned to any angle too
    size: Size

    def _pick_animal(self, rng: Generator) -> Animal:
        if rng.random() < self.lying_share:
            return self.lying[rng.integers(len(self.lying))]
        return self.scenes.pick_animal(rng)

    def _any_angle(self, rng: Generator, chance: float) -> bool:
        return self.lying_share > 0 and rng.random() < chance

    def _spun(self, rng: Generator, matrix: Floats, chance: float) -> Floats:
        """Now and then by a quarter or a half, so that being turned is no sign of a cow."""
        quarters = rng.integers(4) * self._any_angle(rng, chance)
        middle = np.divide(self.size, 2)
        return chained(matrix, placed(rotation(quarters * math.pi / 2), middle, middle))


class OutlineCrops(_Crops):
    def __call__(self, rng: Generator) -> Example:
        if rng.random() < 0.14:
            path = self.scenes.pick_no_cattle(rng).path
            matrix = self._spun(rng, random_crop(rng, path, self.size, rng.uniform(0.85, 1.7)), 0.3)
            pixels = degrade(rng, recolour(rng, cached_photo(path).warp(matrix, self.size)))
            return outline_example(pixels, None, np.zeros(self.size[::-1]), None, Posture.NO_COW)
        animal = self._pick_animal(rng)
        degrees = 180 if self._any_angle(rng, 0.33) else rng.choice([4, 14], p=[0.7, 0.3])
        matrix = framed(rng, animal, self.size, stretch=1.18, degrees=degrees)
        scene = self.scenes.compose(rng, animal, matrix, self.size)
        pixels = degrade(rng, recolour(rng, scene.pixels))
        return outline_example(pixels, scene.cow, scene.sticker, scene.keypoints, animal.posture)


class DetectorCrops(_Crops):
    def __call__(self, rng: Generator) -> Example:
        draw = (self._herd, self._animal, self._no_cattle)[rng.choice(3, p=[0.25, 0.55, 0.2])]
        pixels, boxes, all_labelled = draw(rng)
        pixels = degrade(rng, recolour(rng, pixels))
        return {"pixels": pixels} | _targets(boxes, self.size, all_labelled)

    def _herd(self, rng: Generator) -> tuple[Pixels, Floats, bool]:
        path = self.scenes.herds[rng.integers(len(self.scenes.herds))].path
        photo = cached_photo(path)
        matrix = self._spun(
            rng, random_crop(rng, path, self.size, log_uniform(rng, 0.75, 1.6)), 0.2
        )
        corners = transform(matrix, yolo_boxes(path).reshape(-1, 2, 2) * photo.size)
        return photo.warp(matrix, self.size), np.sort(corners, axis=1), True

    def _animal(self, rng: Generator) -> tuple[Pixels, Floats, bool]:
        animal = self._pick_animal(rng)
        pose = random_pose(rng, 1, 180 if self._any_angle(rng, 0.45) else 7, 1.18)
        extent = np.ptp(animal.hull @ pose.T, axis=0)
        scale = (self.size / extent).min() * rng.uniform(0.35, 1.1)
        slack = np.abs(self.size - scale * extent) / 2 + 0.04 * min(self.size)
        centre = np.divide(self.size, 2) + rng.uniform(-slack, slack)
        matrix = placed(scale * pose, np.reshape(animal.box, (2, 2)).mean(0), centre)
        scene = self.scenes.compose(rng, animal, matrix, self.size)
        inside = np.argwhere(scene.cow > 0.4)[:, ::-1]
        boxes = np.array(
            [[inside.min(0), inside.max(0) + 1]] if len(inside) else np.empty((0, 2, 2))
        )
        return scene.pixels, boxes, not scene.own_photo or animal.dataset in ("hereford", "lying")

    def _no_cattle(self, rng: Generator) -> tuple[Pixels, Floats, bool]:
        path = self.scenes.pick_no_cattle(rng).path
        matrix = self._spun(rng, random_crop(rng, path, self.size, log_uniform(rng, 0.7, 1.4)), 0.4)
        return cached_photo(path).warp(matrix, self.size), np.empty((0, 2, 2)), True


def _targets(corners: Floats, size: Size, all_labelled: bool) -> dict[str, Floats]:
    """Each cell answers for the box whose middle it is nearest, for the box's size."""
    centres = cell_centres(size[0] // DETECTOR_STRIDE, size[1] // DETECTOR_STRIDE) * DETECTOR_STRIDE
    heat, box_weight = np.zeros((2, *centres.shape[:2]))
    counted = np.full_like(heat, all_labelled)
    boxes = np.concatenate([centres, centres + 1], axis=-1)
    for whole in corners:
        low, high = seen = whole.clip(0, size)
        if (high - low).min() < 2:
            continue
        spread = np.maximum(0.17 * (high - low), 0.5 * DETECTOR_STRIDE)
        distance = np.square((centres - seen.mean(0)) / spread).sum(-1)
        own = np.exp(-0.5 * (distance - distance.min()))
        if np.prod(high - low) < max(_LEAST_BOX**2, 0.3 * np.prod(whole[1] - whole[0])):
            counted[own > 0.1] = 0
            continue
        taken = (own > heat) & (own > 0.2)
        boxes[taken], box_weight[taken] = seen.ravel(), own[taken] / own.sum()
        heat = np.maximum(heat, own)
    maps = {
        "heat": heat.round(4),
        "counted": np.maximum(counted, heat > 0.01),
        "boxes": boxes,
        "box_weight": box_weight / max(1, box_weight.sum()) ** 0.5,
    }
    return {name: values.astype(np.float32) for name, values in maps.items()}
