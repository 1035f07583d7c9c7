"""What one visitor has in the Count tab: a count, their taps on it, and their zones."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from cattlesdk import CountResult, Zones
from cattlesdk.arrays import Point
from cattlesdk.counting.labels import PointLabels
from cattlesdk.drawing import MAGENTA, Canvas, drawn_size
from cattlesdk.geometry import View, as_point, side_of

_FINGER = 0.028  # of the photo's side: a tap this near a dot removes it


@dataclass(frozen=True)
class Corrections:
    herd: CountResult | None = None
    name: str = ""
    sha256: str = ""
    zones: Zones | None = None  # they outlast the photo, as a fixed camera's do
    corners: tuple[Point, ...] = ()  # of the zone being drawn

    def for_photo(self, herd: CountResult, path: str) -> Self:
        sha256 = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        return replace(self, herd=herd, name=Path(path).name, sha256=sha256, corners=())

    def tapped(self, tap: Point, *, corner: bool) -> Self:
        """`tap` is in the drawn picture."""
        herd = self._herd()
        point = View.whole(herd.image_size, drawn_size(herd)).to_photo(tap).clip(0, herd.image_size)
        if corner:
            return replace(self, corners=(*self.corners, as_point(point)))
        gaps = np.linalg.norm(herd.points - point, axis=1)
        on_dot = gaps.min(initial=np.inf) < _FINGER * side_of(herd.image_size)
        points = (
            np.delete(herd.points, gaps.argmin(), 0) if on_dot else np.vstack([herd.points, point])
        )
        return replace(self, herd=herd.with_points(points))

    def with_zone(self, name: str) -> Self:
        size = self._herd().image_size
        drawn = (
            {key: list(map(as_point, each)) for key, each in self.zones.scaled_to(size).items()}
            if self.zones
            else {}
        )
        name = name.strip()[:40] or f"zone {len(drawn) + 1}"
        if name in drawn:
            raise ValueError(f"There is a zone named {name!r} already.")
        return self.with_zones(Zones(drawn | {name: list(self.corners)}, image_size=size))

    def with_zones(self, zones: Zones | None) -> Self:
        return replace(
            self, zones=zones, corners=(), herd=self.herd and replace(self.herd, zones=zones)
        )

    def draw(self) -> Image.Image:
        canvas = Canvas(self._herd().draw(), self._herd().image_size)
        if self.corners:
            canvas.line(self.corners, MAGENTA)
            canvas.dots(self.corners, MAGENTA)
        return canvas.image

    def labels(self) -> PointLabels:
        herd = self._herd()
        points = herd.points.round(1).tolist()
        return PointLabels(
            format_version=1,
            image=self.name,
            sha256=self.sha256,
            image_size=herd.image_size,
            points=points,
        )

    def _herd(self) -> CountResult:
        if not self.herd:
            raise ValueError("Count a photo first. The page forgets one after half an hour.")
        return self.herd
