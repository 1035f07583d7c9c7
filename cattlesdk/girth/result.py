"""The answer to "how big is this one"."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from PIL import Image

from cattlesdk.arrays import Box, Floats, Pixels, Point
from cattlesdk.drawing import CYAN, MAGENTA, WHITE, YELLOW, Canvas
from cattlesdk.geometry import corners_of
from cattlesdk.girth.body import Body, Breed
from cattlesdk.girth.networks.outline import COW, REFERENCE
from cattlesdk.photo import PREVIEW_SIDE
from cattlesdk.references import Reference
from cattlesdk.result import Result


@dataclass(frozen=True, eq=False, kw_only=True)
class GirthResult(Result, Body):
    """`Body`'s figures with their 90% intervals, and where in the photo they came from."""

    reference: Reference
    breed: Breed | None
    lying: bool  # or standing
    box: Box = field(repr=False)
    keypoints: dict[str, Point] = field(repr=False)
    reference_line: tuple[Point, Point] = field(repr=False)  # what was measured for the scale
    mask: Pixels = field(repr=False)  # (h, w) uint8: 0 ground, 1 cow, 2 reference
    # Both are (h, w) float32, or None from a model without that stage.
    depth_map_cm: Floats | None = field(repr=False)  # along the camera's axis
    attention_map: Floats | None = field(repr=False)  # the regressor's, from 0 to 1

    def draw(self) -> Image.Image:
        """The photo with the mask, the measured lines and the figures."""
        canvas = Canvas.of(self)
        self._paint_mask(canvas)
        self._paint_keypoints(canvas)
        canvas.caption(self.summary())
        return canvas.image

    def draw_stages(self, *, longest: int = PREVIEW_SIDE) -> dict[str, Image.Image]:
        """A picture for each stage, by its name, at most `longest` pixels on a side."""
        detection, mask, keypoints = (Canvas.of(self, longest) for _ in range(3))
        detection.line(corners_of(self.box), CYAN, closed=True)
        self._paint_mask(mask)
        self._paint_keypoints(keypoints, [name.replace("_", " ") for name in self.keypoints])
        stages = {"Detection": detection, "Mask": mask, "Keypoints": keypoints}
        if self.depth_map_cm is not None:
            stages["Depth"] = Canvas.of(self, longest)
            near, far = np.quantile(self.depth_map_cm, [0.01, 0.9]).tolist()
            stages["Depth"].colour_scale(self.depth_map_cm, near, min(far, 2.5 * near), "cm")
        if self.attention_map is not None:
            stages["Attention"] = Canvas.of(self, longest)
            stages["Attention"].heatmap(self.attention_map)
        return {name: canvas.image for name, canvas in stages.items()}

    def summary(self) -> str:
        return "girth {:.0f} cm ({:.0f} to {:.0f}), weight {:.0f} kg ({:.0f} to {:.0f})".format(
            self.girth_cm, *self.girth_interval_cm, self.weight_kg, *self.weight_interval_kg
        )

    def to_dict(self) -> dict[str, Any]:
        names = [each.name for each in fields(Body)] + ["box", "reference_line"]
        return (
            {name: np.array(getattr(self, name)).tolist() for name in names}
            | {"keypoints": {name: list(point) for name, point in self.keypoints.items()}}
            | {"reference": str(self.reference), "breed": self.breed, "lying": self.lying}
            | super().to_dict()
        )

    def _paint_mask(self, canvas: Canvas) -> None:
        canvas.tint(self.mask == COW, CYAN)
        canvas.tint(self.mask == REFERENCE, MAGENTA)

    def _paint_keypoints(self, canvas: Canvas, labels: list[str] | None = None) -> None:
        named = self.keypoints
        canvas.line(self.reference_line, MAGENTA)
        canvas.line([named["shoulder"], named["pin"]], WHITE)
        canvas.line([named["girth_top"], named["girth_bottom"]], YELLOW)
        canvas.dots(list(named.values()), YELLOW, labels or ())
