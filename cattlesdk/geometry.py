"""The only place that converts coordinates.

Coordinates are continuous: pixel (0, 0) covers 0 to 1 on both axes, so its centre is (0.5, 0.5)
and resizing is a plain multiplication.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cattlesdk.arrays import Box, Floats, Point, Size


@dataclass(frozen=True)
class View:
    """A box of the photo, which may overhang it, sampled on a grid of `size` pixels or cells."""

    box: Box  # along the view's own axes
    size: Size
    turn: float = 0.0  # radians, clockwise, from the photo's axes to the view's

    @classmethod
    def whole(cls, image_size: Size, size: Size) -> "View":
        return cls((0, 0, *image_size), size)

    @classmethod
    def around(
        cls, points: ArrayLike, size: Size, margin: float = 0.0, turn: float = 0.0
    ) -> "View":
        """The least undistorted view that holds the points, plus a share of it on every side."""
        turned = np.reshape(points, (-1, 2)) @ rotation(turn)
        low, high = turned.min(0), turned.max(0)
        half = np.multiply(size, ((high - low) / size).max() * (0.5 + margin))
        return cls(as_box([(low + high) / 2 - half, (low + high) / 2 + half]), size, turn)

    @property
    def step(self) -> Floats:
        """The photo's pixels in one of the view's, along x and y."""
        return np.subtract(self.box[2:], self.box[:2]) / self.size

    @property
    def matrix(self) -> Floats:
        """(2, 3), from the photo's coordinates to the view's."""
        return np.column_stack([(rotation(self.turn) / self.step).T, self.from_photo((0, 0))])

    def to_photo(self, points: ArrayLike) -> Floats:
        return (np.asarray(points) * self.step + self.box[:2]) @ rotation(self.turn).T

    def from_photo(self, points: ArrayLike) -> Floats:
        return (np.asarray(points) @ rotation(self.turn) - self.box[:2]) / self.step

    def within(self, image_size: Size) -> Floats:
        """(h, w) bool: which of the view's pixels lie in the photo."""
        x, y = np.moveaxis(self.to_photo(cell_centres(*self.size)), -1, 0)
        return (x > 0) & (x < image_size[0]) & (y > 0) & (y < image_size[1])

    def resample(self, values: Floats, onto: "View") -> Floats:
        """Carry a map on this view's grid to another view's; zero where this one doesn't reach."""
        return warp(values, chained(inverted(self.matrix), onto.matrix), onto.size)


def warp(
    values: Floats,
    matrix: Floats,
    size: Size,
    *,
    fill: float = 0,
    border: int = cv2.BORDER_CONSTANT,
) -> Floats:
    """Resample by a (2, 3) matrix from source to target coordinates."""
    # OpenCV puts pixel centres on whole numbers.
    shifted = np.column_stack([matrix[:, :2], transform(matrix, (0.5, 0.5)) - 0.5])
    return cv2.warpAffine(values, shifted, size, borderMode=border, borderValue=(fill,) * 4)


def sample(values: Floats, points: Floats) -> Floats:
    """Interpolate a map at (n, 2) or (m, n, 2) points."""
    x, y = np.moveaxis(points - 0.5, -1, 0).astype(np.float32).reshape(2, -1, points.shape[-2])
    sampled = cv2.remap(values, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return sampled.reshape(points.shape[:-1] + values.shape[2:])


def transform(matrix: Floats, points: ArrayLike) -> Floats:
    return np.asarray(points) @ matrix[:, :2].T + matrix[:, 2]


def inverted(matrix: Floats) -> Floats:
    return cv2.invertAffineTransform(matrix)


def chained(first: Floats, then: Floats) -> Floats:
    return then @ np.vstack([first, [0, 0, 1]])


def rotation(turn: float) -> Floats:
    """(2, 2). As y runs down, a positive turn is clockwise."""
    return np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])


def corners_of(box: Box) -> Floats:
    """(4, 2), clockwise from the top left."""
    x0, y0, x1, y1 = box
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], np.float64)


def scale_of(matrix: Floats) -> float:
    return math.sqrt(abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]))


def polygon_holds(polygon: Floats, points: Floats) -> Floats:
    """Which points are inside. Of two polygons that share an edge, only one holds a point on it."""
    x, y = points.T
    inside = np.zeros(len(points), bool)
    for edge in zip(polygon.tolist(), np.roll(polygon, 1, axis=0).tolist(), strict=True):
        (x0, y0), (x1, y1) = sorted(edge, key=lambda corner: corner[1])  # so both round alike
        inside ^= (y0 <= y) & (y < y1) & ((x - x0) * (y1 - y0) < (y - y0) * (x1 - x0))
    return inside


def cell_centres(width: int, height: int) -> Floats:
    """(height, width, 2): the x and y of each cell's centre."""
    return np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1) + 0.5


def side_of(size: Size) -> float:
    """The side of a square with the same area: one measure for photos of any shape."""
    return math.sqrt(size[0] * size[1])


def size_with_side(size: Size, side: float, multiple: int = 1) -> Size:
    """The size of this shape whose `side_of` is about `side`, in whole multiples."""
    width, height = (max(1, round(n * side / side_of(size) / multiple)) * multiple for n in size)
    return width, height


def size_within(size: Size, longest: int) -> Size:
    """`size`, shrunk if need be so that neither side passes `longest`."""
    return size_with_side(size, side_of(size) * min(1, longest / max(size)))


def sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2


def as_point(values: ArrayLike) -> Point:
    x, y = np.asarray(values, dtype=np.float64).tolist()
    return x, y


def as_box(values: ArrayLike) -> Box:
    x0, y0, x1, y1 = np.asarray(values, dtype=np.float64).ravel().tolist()
    return x0, y0, x1, y1
