"""Real ground, seen through a camera: soil, weeds, paving, and what COCO's cattle stand on."""

import math
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from cattlesdk.arrays import Floats, Pixels
from cattlesdk.geometry import rotation
from train.augment import log_uniform, recolour, smooth_noise
from train.counting.sets import Herd
from train.files import files_in, yolo_boxes
from train.girth.lying.camera import Pinhole, warp_plane
from train.girth.painting import blend
from train.split import Part, part_of

_SHARES = {"soil": 0.1, "weeds": 0.25, "paving": 0.15, "coco": 0.5}
_LEAST_STRIP = 0.22  # of a photo's height, below its lowest animal


class Grounds:
    def __init__(self, data: Path, part: Part, coco: list[Herd]) -> None:
        """Each swatch is a photo, and the share of its height at which the ground starts."""
        self._swatches = {
            name: [
                (path, 0.0)
                for path in files_in(data / "ground" / name)
                if part_of(name, path.stem) == part
            ]
            for name in ("soil", "weeds", "paving")
        }
        tops = ((herd.path, yolo_boxes(herd.path)[:, 3].max(initial=0.55)) for herd in coco)
        self._swatches["coco"] = [(path, top) for path, top in tops if top < 1 - _LEAST_STRIP]

    def render(self, rng: Generator, camera: Pinhole, cm_per_pixel: float) -> Pixels:
        """Two layers in ragged patches, which hides the mirror lines of either."""
        first = self._swatch(rng)
        second = first if rng.random() < 0.7 else self._swatch(rng)
        layers = [_laid(rng, swatch, camera, cm_per_pixel) for swatch in (first, second)]
        cells = max(camera.size) * cm_per_pixel / 50
        patches = smooth_noise(rng, camera.size, cells) + 0.3 * smooth_noise(
            rng, camera.size, 6 * cells
        )
        pixels = blend(layers[0], layers[1], (0.5 + patches * log_uniform(rng, 1, 8)).clip(0, 1))
        return recolour(rng, pixels, 0.8)

    def _swatch(self, rng: Generator) -> Pixels:
        swatches = self._swatches[rng.choice(list(_SHARES), p=list(_SHARES.values()))]
        swatch = _read(*swatches[rng.integers(len(swatches))])
        if rng.random() < 0.3:  # the same grain in the colour of dust, mud or straw
            grey = cv2.cvtColor(swatch, cv2.COLOR_RGB2GRAY)
            warmth = rng.uniform(0, 0.3)
            tint = rng.uniform(60, 190) / (grey.mean() + 1) * np.array([1 + warmth, 1, 1 - warmth])
            return np.asarray(cv2.transform(grey, tint[:, None]))
        return swatch


@cache
def _read(path: Path, top: float) -> Pixels:
    image = Image.open(path)
    image.thumbnail((800, 800))
    strip = image.convert("RGB").crop(
        (0, round(top * image.height), image.width, image.height - 12)
    )
    # A strip of a level photo is foreshortened.
    return np.asarray(strip.resize((strip.width, round(strip.height * (1.7 if top else 1)))))


def _laid(rng: Generator, swatch: Pixels, camera: Pinhole, cm_per_pixel: float) -> Pixels:
    steps = np.pad(rotation(rng.uniform(0, 2 * math.pi)), ((0, 0), (0, 1)))
    steps *= cm_per_pixel * log_uniform(rng, 0.7, 2.2)
    origin = -(rng.uniform(0, swatch.shape[1::-1]) @ steps)
    return warp_plane(swatch, camera.homography(origin, *steps), camera.size, cv2.BORDER_REFLECT)


def ground_nearness(camera: Pinhole, points: Floats) -> Floats:
    """1 / depth, at points of the picture. It is below zero past the horizon."""
    return -camera.rays(points)[..., 2] / camera.place[2]
