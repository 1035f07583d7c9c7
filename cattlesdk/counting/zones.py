"""Named polygons for a fixed camera."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from cattlesdk import arguments
from cattlesdk.arrays import Floats, Point, Size
from cattlesdk.errors import PhotoMismatchError
from cattlesdk.geometry import View, polygon_holds

_FORMAT_VERSION = 1


@dataclass(frozen=True, init=False)
class Zones:
    """Polygons in the pixels of a photo of `image_size`. They rescale to other resolutions."""

    polygons: dict[str, tuple[Point, ...]]
    image_size: Size

    def __init__(self, polygons: Mapping[str, Sequence[Point]], *, image_size: Size) -> None:
        if not isinstance(polygons, Mapping):
            raise TypeError("Zones takes a mapping from each zone's name to its corners.")
        size = arguments.point(image_size, "image_size")
        if min(size) < 1:
            raise ValueError(
                f"image_size must be a width and a height in pixels, not {image_size}."
            )
        checked = {name: _polygon(name, corners, size) for name, corners in polygons.items()}
        object.__setattr__(self, "polygons", checked)
        object.__setattr__(self, "image_size", (round(size[0]), round(size[1])))

    def scaled_to(self, size: Size) -> dict[str, Floats]:
        """The polygons in the pixels of a photo of the same shape."""
        view = View.whole(size, self.image_size)
        if abs(view.step[0] / view.step[1] - 1) > 0.01:
            drawn, given = ("{} x {}".format(*each) for each in (self.image_size, size))
            raise PhotoMismatchError(
                f"The zones are for a {drawn} photo; this one is {given}, another aspect ratio."
            )
        return {name: view.to_photo(corners) for name, corners in self.polygons.items()}

    def count(self, points: Floats, size: Size) -> dict[str, int]:
        # A point on the photo's far edge would otherwise belong to a zone beyond it.
        points = np.minimum(points, np.subtract(size, 1e-6))
        polygons = self.scaled_to(size)
        return {
            name: int(polygon_holds(polygon, points).sum()) for name, polygon in polygons.items()
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.to_json(), encoding="utf-8")

    def to_json(self) -> str:
        stored = {"format_version": _FORMAT_VERSION, "image_size": self.image_size}
        return json.dumps(stored | {"zones": self.polygons}, ensure_ascii=False) + "\n"

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            match json.loads(Path(path).read_bytes(), object_pairs_hook=_without_repeats):
                case {"format_version": int(version)} if version > _FORMAT_VERSION:
                    raise ValueError("its format is newer than this cattlesdk reads. Upgrade it.")
                case {"format_version": 1, "image_size": size, "zones": polygons}:
                    return cls(polygons, image_size=size)
            raise ValueError('it needs "format_version": 1, "image_size" and "zones".')
        except (TypeError, ValueError) as error:
            raise ValueError(f"The zones in {path} can't be used: {error}") from error


def _polygon(name: str, corners: Sequence[Point], size: Point) -> tuple[Point, ...]:
    if not isinstance(name, str):
        raise TypeError(f"A zone's name must be text, not {name!r}.")
    points = tuple(arguments.point(corner, f"A corner of zone {name!r}") for corner in corners)
    if len(points) < 3 or not cv2.contourArea(np.array(points, np.float32)):
        raise ValueError(f"Zone {name!r} encloses nothing: give three or more corners, in order.")
    if (
        np.max(points) <= 1
        or (np.max(points, axis=0) <= 0).any()
        or (np.min(points, axis=0) >= size).any()
    ):
        raise ValueError(f"Zone {name!r} covers no part of image_size. Corners are in pixels.")
    return points


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"{repeated[0]!r} stands twice.")
    return dict(pairs)
