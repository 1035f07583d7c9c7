"""The pinhole camera that took the photo."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cattlesdk.arrays import Floats, Size

USUAL_FOCAL_35MM = 26.0  # a phone's main camera
_FILM_DIAGONAL_MM = math.hypot(36, 24)


@dataclass(frozen=True)
class Camera:
    image_size: Size
    focal_35mm: float | None  # None where neither the caller nor EXIF gives it

    @property
    def focal(self) -> float:
        """In pixels."""
        return focal_in_pixels(self.focal_35mm or USUAL_FOCAL_35MM, self.image_size)

    def rays(self, points: ArrayLike) -> Floats:
        """(..., 3) through points of the photo: right, down, and 1 forward."""
        flat = (np.asarray(points) - np.divide(self.image_size, 2)) / self.focal
        return np.concatenate([flat, np.ones_like(flat[..., :1])], axis=-1)

    def plane(self, normal: Floats, distance: float) -> Floats:
        """(3,): at the photo's point (x, y), the plane's depth is 1 / ((x, y, 1) @ this)."""
        return np.append(normal[:2] / self.focal, self.rays((0, 0)) @ normal) / distance


def focal_in_pixels(focal_35mm: float, image_size: Size) -> float:
    return focal_35mm / _FILM_DIAGONAL_MM * math.hypot(*image_size)
