"""Paints on training photos what the real ones lack: stickers, other coats, marks and rails."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from cattlesdk.arrays import Floats, Pixels
from train.augment import log_uniform

# RGB of common coats: tan, red, dark red, dun, white, grey, black.
_COATS = np.array(
    [
        (190, 135, 85),
        (150, 85, 50),
        (85, 45, 32),
        (140, 115, 90),
        (205, 198, 188),
        (130, 128, 128),
        (38, 35, 36),
    ]
)
STICKER_COLOURS = np.array([(240, 240, 235), (230, 220, 70), (190, 215, 70), (245, 150, 40)])
_FINE = 16  # OpenCV draws at sub-pixel positions from integers with four bits of fraction


def blend(below: Pixels, above: Pixels, coverage: Floats) -> Pixels:
    return cv2.blendLinear(above, below, coverage, 1 - coverage)


def recoat(rng: Generator, pixels: Pixels, cow: Floats) -> Pixels:
    """The same shading in another plain colour."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    typical = cv2.mean(grey, (cow > 0.5).astype(np.uint8))[0] + 12
    shade = ((np.arange(256) + 12) / typical) ** rng.uniform(0.35, 0.9)
    colour = rng.choice(_COATS) * np.exp(rng.normal(0, 0.05, 3) + rng.normal(0, 0.12))
    table = (shade[:, None] * colour).clip(0, 255).astype(np.uint8)
    return blend(pixels, cv2.LUT(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), table[None]), cow)


def spread_coat(pixels: Pixels, cow: Floats) -> Pixels:
    """Fill the ground with the nearest coat, so that any silhouette can wear it."""
    ground = (cv2.erode(cow, np.ones((3, 3), np.uint8)) < 0.9).astype(np.uint8)
    coat = np.argwhere(ground == 0)[:, ::-1].astype(np.float32)
    if not len(coat):
        return pixels
    _, nearest = cv2.distanceTransformWithLabels(
        ground, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    edge = np.take(coat, nearest.astype(int) - 1, axis=0)
    filled = cv2.blur(cv2.remap(pixels, edge[..., 0], edge[..., 1], cv2.INTER_NEAREST), (7, 7))
    return blend(pixels, filled, ground.astype(np.float32))


def add_sticker(
    rng: Generator, pixels: Pixels, centre: Floats, diameter: float
) -> tuple[Pixels, Floats]:
    """A round sticker of any colour and print. Returns the picture and the sticker's coverage."""
    angles = np.linspace(0, 2 * math.pi, 48, endpoint=False)
    squash = 1 - abs(rng.normal(0, 0.08))
    coverage = polygon_coverage(
        pixels, _turned(rng, diameter / 2 * circle(angles) * [1, squash]) + centre
    )
    face: Pixels = np.tile(_bright_colour(rng).astype(np.uint8), (*pixels.shape[:2], 1))
    for _ in range(rng.choice([0, 1, 2, 4])):
        ink = (rng.uniform(0, 255, 3) * rng.choice([0.3, 1])).tolist()
        if rng.random() < 0.7:
            half = _turned(rng, np.array([diameter * rng.uniform(0.1, 0.5), 0]))
            middle = centre + rng.normal(0, 0.1 * diameter, 2) * rng.integers(2)
            _line(face, middle - half, middle + half, ink, 1)
        else:
            radius = round(diameter * rng.uniform(0.05, 0.4))
            cv2.circle(
                face, np.rint(centre).astype(int).tolist(), radius, ink, int(rng.choice([1, -1]))
            )
    # The print is finer than a pixel of the crop, and the sticker is lit as the coat is.
    face = cv2.addWeighted(
        cv2.blur(face, (2, 2)), rng.uniform(0.55, 1), pixels, rng.uniform(0, 0.15), 0
    )
    return blend(pixels, face, coverage), coverage


def add_mark(rng: Generator, pixels: Pixels, centre: Floats, diameter: float) -> Pixels:
    """What a sticker must be told from: a ragged patch of hair, a paint dab or a square tag."""
    corners = int(rng.choice([3, 4, 9, 14]))
    angles = np.linspace(0, 2 * math.pi, corners, endpoint=False)
    radii = diameter / 2 * np.exp(rng.normal(0, 0.4 if corners > 4 else 0.05, (corners, 1)))
    outline = _turned(rng, radii * circle(angles) * [1, rng.uniform(0.45, 0.9)]) + centre
    coverage = cv2.GaussianBlur(polygon_coverage(pixels, outline), (0, 0), rng.uniform(0.3, 1.5))
    colour = rng.choice(_COATS) if rng.random() < 0.6 else _bright_colour(rng)
    return blend(pixels, np.tile(colour.astype(np.uint8), (*coverage.shape, 1)), coverage)


def add_rail(rng: Generator, pixels: Pixels) -> Pixels:
    """A wire, rope or thin rail in front of everything. The animal's mask runs on behind it."""
    size = np.array(pixels.shape[1::-1])
    angle = rng.choice([0, math.pi / 2]) + rng.normal(0, 0.15)
    middle, half = rng.uniform(0, size), size.max() * circle(angle)
    colour = (rng.choice(_COATS) * rng.uniform(0.6, 1.2)).tolist()
    pixels = pixels.copy()
    _line(pixels, middle - half, middle + half, colour, round(log_uniform(rng, 1, 7)))
    return pixels


def _bright_colour(rng: Generator) -> Floats:
    colour = (
        rng.choice(STICKER_COLOURS) + rng.normal(0, 15, 3)
        if rng.random() < 0.6
        else rng.uniform(0, 255, 3)
    )
    return np.clip(colour, 0, 255)


def circle(angles: Floats | float) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _turned(rng: Generator, points: Floats) -> Floats:
    cos, sin = circle(rng.uniform(0, 2 * math.pi))
    return points @ np.array([[cos, -sin], [sin, cos]])


def polygon_coverage(like: Pixels, corners: Floats) -> Floats:
    # Drawn four times as large: OpenCV's own smoothing fattens a shape by half a pixel.
    height, width = like.shape[:2]
    large = np.zeros((4 * height, 4 * width), np.uint8)
    cv2.fillPoly(large, [np.rint((4 * corners - 0.5) * _FINE).astype(np.int32)], 255, shift=4)
    return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _line(pixels: Pixels, start: Floats, end: Floats, colour: list[float], thickness: int) -> None:
    ends = np.rint(np.array([start, end]) * _FINE).astype(int).tolist()
    cv2.line(pixels, ends[0], ends[1], colour, thickness, cv2.LINE_AA, shift=4)
