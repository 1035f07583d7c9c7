"""Random changes of viewpoint, light and camera, shared by every network's examples."""

import math
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.geometry import rotation
from train.files import cached_photo


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def random_pose(rng: Generator, scale: float, degrees: float, stretch: float) -> Floats:
    """A (2, 2) matrix that scales, and at random mirrors, stretches and turns up to the limits."""
    turn = rotation(math.radians(rng.uniform(-degrees, degrees)))
    widen = math.sqrt(log_uniform(rng, 1 / stretch, stretch))
    return scale * turn @ np.diag([rng.choice([-1, 1]) * widen, 1 / widen])


def placed(pose: Floats, source: ArrayLike, target: ArrayLike) -> Floats:
    """The (2, 3) matrix that applies `pose` and takes the point `source` to `target`."""
    return np.column_stack([pose, np.asarray(target) - pose @ np.asarray(source)])


def random_crop(rng: Generator, path: Path, size: Size, zoom: float) -> Floats:
    """A matrix that fills `size` with part of a photo, or at a zoom below 1 holds all of it."""
    photo_size = np.array(cached_photo(path).size)
    scale = zoom * (size / photo_size).max()
    reach = np.minimum(np.divide(size, scale), photo_size) / 2
    centre = rng.uniform(reach, photo_size - reach + 1e-6)
    return placed(random_pose(rng, scale, 4, 1.12), centre, np.divide(size, 2))


def smooth_noise(rng: Generator, size: Size, cells: float) -> Floats:
    """(h, w) float32 of about unit deviation, with that many bumps along the longer side."""
    grid = [2 + round(cells * length / max(size)) for length in size[::-1]]
    return cv2.resize(rng.standard_normal(grid, np.float32), size, interpolation=cv2.INTER_CUBIC)


def recolour(rng: Generator, pixels: Pixels, strength: float = 1.0) -> Pixels:
    """Other light: exposure, white balance, gamma, haze and saturation."""
    gain = np.exp(strength * (rng.normal(0, 0.15) + rng.normal(0, 0.05, 3)))
    gamma = math.exp(strength * rng.normal(0, 0.22))
    haze = strength * rng.uniform(0, 0.3) * (rng.random() < 0.2)
    curve = np.linspace(0, 1, 256)[:, None] ** gamma * gain * (1 - haze) + 0.6 * haze
    pixels = cv2.LUT(pixels, (255 * curve.clip(0, 1)).astype(np.uint8)[None])
    saturation = 0.0 if rng.random() < 0.08 else math.exp(strength * rng.normal(0, 0.25))
    grey = np.tile([0.3, 0.59, 0.11], (3, 1))
    return cv2.transform(pixels, saturation * np.eye(3) + (1 - saturation) * grey)


def degrade(rng: Generator, pixels: Pixels) -> Pixels:
    """Now and then a worse camera: blur, noise, JPEG."""
    if rng.random() < 0.12:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.5, 1.3))
    if rng.random() < 0.12:
        noise = rng.standard_normal((*pixels.shape[:2], 1), np.float32) * rng.uniform(2, 8)
        pixels = (pixels + noise).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))]
        pixels = np.asarray(
            cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
        )
    return pixels
