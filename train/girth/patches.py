"""Training examples for the finder: small rendered patches, with or without a rectangle."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cattlesdk.arrays import Pixels, Size
from cattlesdk.girth.rectangles import CLOSE_SHARE
from train.augment import degrade, log_uniform, placed, random_crop, random_pose, recolour
from train.files import cached_photo
from train.girth.lying import props
from train.girth.lying.camera import Light, Pinhole
from train.girth.lying.props import Prop, Spot
from train.girth.lying.scene import Renderer
from train.girth.painting import blend, polygon_coverage
from train.loop import Example

_DIAGONAL_CM = 10.4  # of every rectangle here: a patch has no other scale
_DISTANCE_CM = 180


@dataclass(frozen=True)
class Patches:
    renderer: Renderer
    size: Size

    def __call__(self, rng: Generator) -> Example:
        """Half are as the search sees the ground, and half as the close look at what it found."""
        close, side = rng.random() < 0.5, self.size[0]
        diagonal = (
            side * CLOSE_SHARE * log_uniform(rng, 0.72, 1.3) if close else log_uniform(rng, 12, 64)
        )
        # A small reference has few pixels, which the close look enlarges.
        taken = round(side * min(1, log_uniform(rng, 0.27, 1.6))) if close else side
        cm_per_pixel = _DIAGONAL_CM / diagonal * side / taken
        tilt, roll = math.radians(63) * rng.random(), rng.uniform(0, 2 * math.pi)
        focal = _DISTANCE_CM / cm_per_pixel
        camera = Pinhole.facing((0, 0, 0), _DISTANCE_CM, tilt, roll, focal, (taken, taken))
        light, photos = Light.draw(rng), self.renderer.photos
        pixels = self._background(rng, camera, cm_per_pixel)

        def spot(spread: float) -> Spot:
            return Spot.draw(rng, [*rng.uniform(-spread, spread, 2) * taken * cm_per_pixel, 0])

        for _ in range(rng.choice([0, 1, 2] if close else [0, 2, 5])):
            props.draw_prop(
                rng,
                pixels,
                camera,
                light,
                props.litter(rng, log_uniform(rng, 3, 14), photos),
                spot(0.5),
            )
        masks = np.zeros((2, *self.size[::-1]), np.float32)
        if rng.random() < 0.62:
            top, foot = props.draw_prop(
                rng, pixels, camera, light, self._rectangle(rng), spot(0.09 if close else 0.4)
            )
            for mask, polygon in zip(masks, (top, props.convex_hull(top, foot)), strict=True):
                mask[:] = polygon_coverage(mask, polygon * side / taken)
        elif close and rng.random() < 0.8:
            props.draw_prop(
                rng,
                pixels,
                camera,
                light,
                props.litter(rng, rng.uniform(7, 13), photos),
                spot(0.05),
            )
        pixels = cv2.GaussianBlur(recolour(rng, pixels), (0, 0), log_uniform(rng, 0.3, 1))
        return {"pixels": cv2.resize(degrade(rng, pixels), self.size), "masks": masks}

    def _rectangle(self, rng: Generator) -> Prop:
        ratio = rng.normal(1.62, 0.1) if rng.random() < 0.6 else log_uniform(rng, 1, 2.4)
        width, height = np.array([ratio, 1]) * _DIAGONAL_CM / math.hypot(ratio, 1)
        thickness = rng.choice([rng.uniform(1, 2.6), 0.08, 0], p=[0.7, 0.2, 0.1])
        return props.printed(rng, (width, height, thickness), self.renderer.photos)

    def _background(self, rng: Generator, camera: Pinhole, cm_per_pixel: float) -> Pixels:
        scenes, size = self.renderer.scenes, camera.size
        if rng.random() < 0.15:  # ImageNet's animals come first: their photos show no rectangles
            path = scenes.things[rng.integers(len(scenes.things) // 3)].path
            return cached_photo(path).warp(random_crop(rng, path, size, rng.uniform(1.5, 5)), size)
        pixels = self.renderer.grounds.render(rng, camera, cm_per_pixel * rng.uniform(1, 1.6))
        if rng.random() < 0.35:  # a hoof, an ear or a white patch is what it would most often take
            animal = scenes.pick_animal(rng)
            low, high = np.reshape(animal.box, (2, 2))
            scale = rng.uniform(110, 240) / cm_per_pixel / (high - low).max()
            matrix = placed(
                random_pose(rng, scale, 180, 1.2), rng.uniform(low, high), np.divide(size, 2)
            )
            cow = animal.coverage(matrix, size)
            coat = scenes.coat(rng, animal, matrix, cow)
            return coat if animal.photo_path and rng.random() < 0.4 else blend(pixels, coat, cow)
        return pixels
