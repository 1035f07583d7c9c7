"""The lengths of an animal's trunk: in pixels, or with a reference in centimetres."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cattlesdk.arrays import Floats, Size
from cattlesdk.girth.checks import forelegs_in_frame
from cattlesdk.girth.outline import Outline

LENGTH_SHARE = 0.25  # of the trunk's size; the rest is its depth
WIDTH_PER_DEPTH = 0.7  # of the chest, which no photo from the side shows
_LEAST_HEIGHT_PER_DEPTH = 1.35  # any less, and grass, mud or a wall hides the legs


@dataclass(frozen=True)
class Trunk:
    chest_depth: float
    flank_depth: float
    length: float
    height: float | None  # None where the hooves are out of view

    @classmethod
    def of(cls, outline: Outline, plumb: Floats | None) -> "Trunk":
        """In pixels, as the photo shows it."""
        return cls(
            outline.span("girth_top", "girth_bottom"),
            outline.span("flank_top", "flank_bottom"),
            outline.span("shoulder", "pin"),
            None if plumb is None else math.dist(*plumb),
        )

    def times(self, factor: float) -> "Trunk":
        lengths = (factor * each for each in (self.chest_depth, self.flank_depth, self.length))
        return Trunk(*lengths, height=self.height and factor * self.height)  # type: ignore[misc]

    @property
    def depth(self) -> float:
        """Of chest and flank together, which a swinging leg disturbs less."""
        return self.chest_depth ** (2 / 3) * self.flank_depth ** (1 / 3)

    @property
    def size(self) -> float:
        return self.depth ** (1 - LENGTH_SHARE) * self.length**LENGTH_SHARE


@dataclass(frozen=True)
class Measurement:
    """A trunk in centimetres, and where it is from the camera."""

    trunk: Trunk
    error: float  # a relative standard deviation, beyond what the breed's own error holds
    lying: bool
    flank_cm: float  # to the near side of the chest, along the camera's axis
    ground: Floats  # (3,): at the photo's point (x, y), the ground is 1 / ((x, y, 1) @ this) away
    from_hooves: bool = False


def plumb_line(outline: Outline, image_size: Size) -> Floats | None:
    """(2, 2): from the back straight down to the hooves. None if they can't be seen.

    It meets the line through the lowest fore and hind hoof. It is taken at the middle of the back,
    where a lifted hoof or a lowered head matters less than at the withers.
    """
    if not forelegs_in_frame(outline, image_size):
        return None
    named, upright = outline.keypoints, outline.view
    top = upright.from_photo((named["girth_top"] + named["flank_top"]) / 2)
    hull = cv2.convexHull(upright.from_photo(outline.contour).astype(np.float32)).reshape(-1, 2)
    edges = np.stack([hull, np.roll(hull, 1, axis=0)], axis=1)
    beneath = edges[(edges[..., 0].min(1) <= top[0]) & (top[0] < edges[..., 0].max(1))]
    if not len(beneath):
        return None
    start, end = beneath[beneath[..., 1].sum(1).argmax()]
    along = (end - start) / np.linalg.norm(end - start)
    line = upright.to_photo([top, start + along * np.dot(top - start, along)])
    chest = outline.span("girth_top", "girth_bottom")
    return line if math.dist(*line) > _LEAST_HEIGHT_PER_DEPTH * chest else None
