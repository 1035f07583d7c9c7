"""Things that lie in a scene: references, and the litter that they must be told from."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cattlesdk.arrays import Floats, Pixels
from cattlesdk.geometry import corners_of
from train.augment import log_uniform, smooth_noise
from train.girth.lying import prints
from train.girth.lying.camera import Light, Pinhole, warp_plane, zoomed
from train.girth.painting import blend, circle, polygon_coverage

SQUARE = corners_of((-0.5, -0.5, 0.5, 0.5))
ROUND = circle(np.linspace(0, 2 * math.pi, 40, endpoint=False)) / 2


@dataclass(frozen=True)
class Prop:
    """A flat shape with some thickness, before it is laid anywhere."""

    shape: Floats  # (n, 2), within SQUARE
    size: Floats  # width, height and thickness, in centimetres
    face: Pixels  # covers SQUARE
    side: Pixels


@dataclass(frozen=True)
class Spot:
    """Where a prop lies."""

    base: Floats
    axes: Floats  # (3, 3): along its width, its height and its thickness, as rows

    @classmethod
    def draw(
        cls, rng: Generator, base: ArrayLike, up: ArrayLike = (0, 0, 1), wobble: float = 0.025
    ) -> "Spot":
        normal = np.asarray(up) + rng.normal(0, wobble, 3)
        normal /= np.linalg.norm(normal)
        across = np.cross(normal, [*circle(rng.uniform(0, 2 * math.pi)), 0])
        across /= np.linalg.norm(across)
        return cls(np.asarray(base), np.array([across, np.cross(across, normal), normal]))

    def top(self, shape: Floats, size: Floats) -> Floats:
        """(n, 3): points of the upper face, in the world."""
        return self.base + np.column_stack([shape, np.ones(len(shape))]) * size @ self.axes


def printed(rng: Generator, size: ArrayLike, photos: list[Path]) -> Prop:
    """A box or a card, or a sheet if it has no thickness."""
    size = np.asarray(size, np.float64)
    face = prints.pack(rng, photos) if size[2] else prints.sheet(rng)
    side = prints.pack(rng, photos) if rng.random() < 0.35 else face[:, :4]
    return Prop(SQUARE, size, face, side)


def litter(rng: Generator, length: float, photos: list[Path]) -> Prop:
    """A stone, leaf, cap, scrap, stick or straw."""
    kind = rng.choice(["stone", "round", "scrap", "stick"], p=[0.3, 0.12, 0.25, 0.33])
    corners = int(rng.choice([3, 5, 6, 7, 9, 13]))
    angles = (np.arange(corners) + rng.uniform(-0.35, 0.35, corners)) * 2 * math.pi / corners
    shape = circle(angles) / 2 * rng.uniform(0.45 if kind == "scrap" else 0.75, 1, (corners, 1))
    width, thickness = (
        length * rng.uniform(0.4, 1),
        length * rng.uniform(0, 0.25) * (kind != "scrap"),
    )
    if kind == "round":
        shape = ROUND
    elif kind == "stick":
        shape = shape if rng.random() < 0.5 else SQUARE + rng.normal(0, 0.1, (4, 2)) * [0, 1]
        length, width, thickness = 2.2 * length, length * log_uniform(rng, 0.04, 0.3), thickness / 3
    if kind in ("stone", "stick") and rng.random() < 0.8:
        warmth = rng.uniform(0, 0.3)
        face = prints.plain(rng.uniform(50, 215) * np.array([1 + warmth, 1, 1 - warmth]))
    else:
        face = prints.picture(rng, photos) if rng.random() < 0.5 else prints.pack(rng, photos)
    mottle = 1 + 0.12 * smooth_noise(rng, face.shape[1::-1], rng.uniform(2, 14))[..., None]
    face = (face * mottle).clip(0, 255).astype(np.uint8)
    return Prop(shape, np.array([length, width, thickness]), face, face[::24, ::24])


def draw_prop(
    rng: Generator, pixels: Pixels, camera: Pinhole, light: Light, prop: Prop, spot: Spot
) -> Floats:
    """Paint it into `pixels`, with its shadow. Returns its top and its foot in the picture."""
    top, drop = spot.top(prop.shape, prop.size), -prop.size[2] * spot.axes[2]
    outline, foot, shade = camera.project([top, top + drop, top + prop.size[2] * light.cast])
    everything = np.vstack([outline, foot, shade])
    corner, end = np.clip([everything.min(0) - 4, everything.max(0) + 5], 0, camera.size).astype(
        int
    )
    if (end - corner).min() < 2 or np.ptp(everything, axis=0).max() > max(camera.size):
        return np.array([outline, foot])
    patch = pixels[corner[1] : end[1], corner[0] : end[0]]

    def paint(polygon: Floats, face: Pixels, brightness: float, frame: Floats) -> None:
        """`frame` is (3, 3): the face's first corner, and its two edges."""
        # At twice the size and from a face no finer than that, so that the print doesn't alias.
        side = int(np.clip(1.5 * np.ptp(polygon, axis=0).max(), 2, max(face.shape)))
        face = cv2.convertScaleAbs(
            cv2.resize(face, (side, side), interpolation=cv2.INTER_AREA), alpha=brightness
        )
        homography = zoomed(camera.homography(frame[0], *frame[1:] / side), corner, 2)
        large = warp_plane(face, homography, (2 * patch.shape[1], 2 * patch.shape[0]))
        seen = cv2.resize(large, patch.shape[1::-1], interpolation=cv2.INTER_AREA)
        patch[:] = blend(patch, seen, polygon_coverage(patch, polygon - corner))

    body = prop.size[2] > 0.02 * prop.size[0]
    if body:
        shadow = polygon_coverage(patch, convex_hull(foot, shade) - corner)
        blur = 0.3 + min(2.0, light.softness * np.abs(shade - outline).max())
        patch[:] = patch * (1 - light.shadow * cv2.GaussianBlur(shadow, (0, 0), blur))[..., None]
    lit = rng.uniform(0.65, 1.05)
    first, second, _, last = spot.top(SQUARE, prop.size)
    face_frame = np.array([first, second - first, last - first])
    if body and prop.shape is SQUARE:
        for start, finish in zip(top, np.roll(top, -1, axis=0), strict=True):
            outward = (start + finish) / 2 - top.mean(0)
            if outward @ (camera.place - start) > 0:
                wall = camera.project([start, finish, finish + drop, start + drop])
                paint(
                    wall,
                    prop.side,
                    lit * rng.uniform(0.4, 0.95),
                    np.array([start, finish - start, drop]),
                )
    elif body:
        paint(convex_hull(outline, foot), prop.side, 0.6 * lit, face_frame)
    paint(outline, _with_glare(rng, prop.face), lit, face_frame)
    return np.array([outline, foot])


def convex_hull(*points: Floats) -> Floats:
    return cv2.convexHull(np.vstack(points).astype(np.float32))[:, 0]


def _with_glare(rng: Generator, face: Pixels) -> Pixels:
    if rng.random() < 0.75:
        return face
    glare = (0.3 * smooth_noise(rng, face.shape[1::-1], 2)).clip(0, 0.6)
    return blend(face, np.full_like(face, 255), glare)
