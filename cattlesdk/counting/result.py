"""The answer to "how many are here"."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from cattlesdk import arguments
from cattlesdk.arrays import Floats
from cattlesdk.counting.zones import Zones
from cattlesdk.drawing import CYAN, WHITE, Canvas
from cattlesdk.geometry import View
from cattlesdk.result import Result

_MOST_NUMBERED = 60  # past this, the numbers hide the cattle


@dataclass(frozen=True, eq=False, kw_only=True)
class CountResult(Result):
    count: int = field(init=False)  # over the whole photo, with zones or without
    count_interval: tuple[int, int]  # 90%
    zone_counts: dict[str, int] = field(init=False)
    points: Floats = field(repr=False)  # (count, 2): x and y of each animal
    density_map: Floats = field(repr=False)  # (h, w) float32, >= 0, summing to about count
    zones: Zones | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        zone_counts = self.zones.count(self.points, self.image_size) if self.zones else {}
        object.__setattr__(self, "count", len(self.points))
        object.__setattr__(self, "zone_counts", zone_counts)

    def with_points(self, points: ArrayLike) -> Self:
        """A corrected copy. Its counts and density follow the points, and its interval is exact."""
        corrected = np.array(points, dtype=np.float64)
        if corrected.size and corrected.shape[1:] != (2,):
            raise ValueError(f"points must have the shape (n, 2), not {corrected.shape}.")
        corrected = corrected.reshape(-1, 2)
        for x, y in corrected:
            arguments.check_within((x, y), self.image_size, "The point")
        rows, columns = self.density_map.shape
        x, y = View.whole(self.image_size, (columns, rows)).from_photo(corrected).T
        tally = np.histogram2d(y, x, (rows, columns), ((0, rows + 1e-6), (0, columns + 1e-6)))[0]
        density = cv2.GaussianBlur(
            tally.astype(np.float32), (0, 0), 1, borderType=cv2.BORDER_REFLECT
        )
        interval = (len(corrected), len(corrected))
        return replace(self, points=corrected, density_map=density, count_interval=interval)

    def draw(self) -> Image.Image:
        """The density as a heatmap over the photo, with a dot for each animal."""
        canvas = Canvas.of(self)
        if self.count:
            canvas.heatmap(np.sqrt(self.density_map / self.density_map.max()))
        self.mark(canvas, numbered=self.count <= _MOST_NUMBERED)
        canvas.caption(self.summary())
        return canvas.image

    def mark(self, canvas: Canvas, *, numbered: bool) -> None:
        """Draw the zones and the dots."""
        for name, polygon in (self.zones.scaled_to(self.image_size) if self.zones else {}).items():
            canvas.line(polygon, CYAN, closed=True)
            canvas.label(polygon.mean(0), f"{name}: {self.zone_counts[name]}")
        canvas.dots(
            self.points, WHITE, [str(number + 1) for number in range(self.count * numbered)]
        )

    def summary(self) -> str:
        low, high = self.count_interval
        total = f"{self.count} cattle" + (f" ({low} to {high})" if low < high else "")
        return ", ".join([total, *(f"{name} {n}" for name, n in self.zone_counts.items())])

    def to_dict(self) -> dict[str, Any]:
        return {
            "count": self.count,
            "count_interval": list(self.count_interval),
            "zone_counts": dict(self.zone_counts),
            "points": self.points.tolist(),
        } | super().to_dict()
