"""Examples for the depth network: MiDaS's answer for real photos, the truth for rendered ones."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.geometry import View, chained, inverted, rotation, scale_of, side_of, warp
from train.augment import degrade, log_uniform, placed, random_pose, recolour
from train.files import cached_photo
from train.girth.lying.sets import LyingCow
from train.girth.scenes import Scenes
from train.loop import Example

_STRIDE = 4


@dataclass(frozen=True)
class Layouts:
    scenes: Scenes
    lying: list[LyingCow]
    by_midas: dict[Path, Path]  # a photo, and its depth
    size: Size

    def __call__(self, rng: Generator) -> Example:
        """Photos are turned and padded alike, whether the animal stands or lies."""
        kind, down = rng.choice(["lying", "midas", "standing"], p=[0.47, 0.35, 0.18]), np.zeros(2)
        nearness: Floats | None = None
        if kind == "lying":
            cow = self.lying[rng.integers(len(self.lying))]
            path, nearness, down = cow.path, cow.nearness, cow.down[:2]
        elif kind == "midas":
            path = list(self.by_midas)[rng.integers(len(self.by_midas))]
            nearness = np.load(self.by_midas[path])
        else:
            return self._example(rng, self._standing(rng), None, down, lying=False)
        photo = cached_photo(path)
        # What it says of the tilt must come from the picture, and not from which way is up.
        quarters = rng.integers(4) if kind == "lying" or rng.random() < 0.2 else 0
        scale = side_of(self.size) / side_of(photo.size) * log_uniform(rng, 0.9, 1.25)
        pose = rotation(quarters * math.pi / 2) @ random_pose(
            rng, scale, rng.choice([3, 180], p=[0.8, 0.2]), 1
        )
        matrix = placed(pose, np.divide(photo.size, 2), self.size * rng.normal(0.5, 0.02, 2))
        from_map = chained(inverted(View.whole(photo.size, nearness.shape[::-1]).matrix), matrix)
        cells = self.size[0] // _STRIDE, self.size[1] // _STRIDE
        maps = warp(np.dstack([nearness, np.ones_like(nearness)]), from_map / _STRIDE, cells)
        pixels = photo.warp(matrix, self.size)
        if rng.random() < 0.6:  # the corners of a turned photo are black or white
            pixels[cv2.resize(maps[..., 1], self.size) < 0.5] = rng.choice([0, 255])
        return self._example(rng, pixels, maps, pose @ down / scale_of(pose), lying=kind == "lying")

    def _standing(self, rng: Generator) -> Pixels:
        """Often a cut-out, or it would take every pasted animal to be lying."""
        animal = self.scenes.pick_animal(rng)
        low, high = np.reshape(animal.box, (2, 2))
        scale = (self.size / (high - low)).min() * rng.uniform(0.55, 1.05)
        pose = random_pose(rng, scale, rng.choice([5, 180], p=[0.8, 0.2]), 1.1)
        matrix = placed(pose, (low + high) / 2, self.size * rng.normal(0.5, 0.04, 2))
        return self.scenes.compose(rng, animal, matrix, self.size).pixels

    def _example(
        self, rng: Generator, pixels: Pixels, maps: Floats | None, down: Floats, *, lying: bool
    ) -> Example:
        if maps is None:
            maps = np.zeros((self.size[1] // _STRIDE, self.size[0] // _STRIDE, 2), np.float32)
        return {
            "pixels": degrade(rng, recolour(rng, pixels)),
            "nearness": maps[..., 0],
            "known": np.float32(1) * (maps[..., 1] > 0.999),
            "lying": np.float32(lying),
            "down": down.astype(np.float32),
        }
