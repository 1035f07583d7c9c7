"""A pinhole camera over the ground. The world is in centimetres, with z up from the ground."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cattlesdk.arrays import Floats, Size
from cattlesdk.geometry import rotation


@dataclass(frozen=True)
class Pinhole:
    size: Size
    focal: float  # in pixels
    axes: Floats  # (3, 3): its right, down and forward, as rows
    place: Floats

    @classmethod
    def facing(
        cls, target: ArrayLike, distance: float, tilt: float, roll: float, focal: float, size: Size
    ) -> "Pinhole":
        """`tilt` is from straight down. Without `roll`, the top of the picture is the farthest."""
        cos, sin = math.cos(tilt), math.sin(tilt)
        axes = np.array([[1, 0, 0], [0, -cos, -sin], [0, sin, -cos]])
        axes[:2] = rotation(roll) @ axes[:2]
        return cls(size, focal, axes, np.asarray(target) - distance * axes[2])

    @property
    def down(self) -> Floats:
        """The unit vector into the ground, along the camera's axes."""
        return -self.axes[:, 2]

    def project(self, points: ArrayLike) -> Floats:
        seen = (np.asarray(points) - self.place) @ self._intrinsic_axes.T
        return seen[..., :2] / seen[..., 2:].clip(min=1e-3)

    def homography(self, origin: ArrayLike, across: ArrayLike, down: ArrayLike) -> Floats:
        """From (u, v) on the plane origin + u x across + v x down, to the picture."""
        return self._intrinsic_axes @ np.column_stack([across, down, origin - self.place])

    def rays(self, points: Floats) -> Floats:
        """Through (..., 2) points of the picture. Each goes 1 along the camera's axis."""
        to_world = np.linalg.inv(self._intrinsic_axes).astype(points.dtype)
        return points @ to_world[:, :2].T + to_world[:, 2]

    @property
    def _intrinsic_axes(self) -> Floats:
        width, height = self.size
        return (
            np.array([[self.focal, 0, width / 2], [0, self.focal, height / 2], [0, 0, 1]])
            @ self.axes
        )


@dataclass(frozen=True)
class Light:
    sun: Floats  # the unit vector toward it
    shadow: float  # how much darker a shadow is, from 0 to 1
    softness: float  # of a shadow's edge, as a share of the caster's height

    @classmethod
    def draw(cls, rng: Generator) -> "Light":
        sun = np.array([*rng.normal(0, 0.55, 2), 1])
        return cls(sun / np.linalg.norm(sun), rng.uniform(0.05, 0.65), rng.uniform(0.04, 0.4))

    @property
    def cast(self) -> Floats:
        """From a point 1 cm above the ground to its shadow."""
        return -self.sun / self.sun[2]


def warp_plane(
    values: Floats, homography: Floats, size: Size, border: int = cv2.BORDER_REPLICATE
) -> Floats:
    """As `cattlesdk.geometry.warp`, in perspective."""
    shift = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    return cv2.warpPerspective(
        values, np.linalg.inv(shift) @ homography @ shift, size, borderMode=border
    )


def zoomed(homography: Floats, corner: ArrayLike, zoom: float) -> Floats:
    """The same, into a part of the picture that starts at `corner`."""
    left, top = np.asarray(corner)
    return np.array([[zoom, 0, -zoom * left], [0, zoom, -zoom * top], [0, 0, 1]]) @ homography
