"""Stage 4: from a reference to centimetres, or to the reason why it can't give any."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cattlesdk.arrays import Floats
from cattlesdk.errors import UnusablePhotoError
from cattlesdk.girth.camera import Camera
from cattlesdk.girth.checks import check_size, refusal
from cattlesdk.girth.depth import Layout
from cattlesdk.girth.lying import Tilts
from cattlesdk.girth.marks import Mark, stretch
from cattlesdk.girth.outline import Outline
from cattlesdk.girth.standing import behind_flank, measure_standing
from cattlesdk.girth.trunk import Measurement, plumb_line
from cattlesdk.references import Aruco, Rectangle, Reference, Sticker, TwoPoints, WithersHeight

_LEAST_MARK_PIXELS = 14
_LEAST_LINE_PIXELS = 30
_MOST_FLANK_DISTORTION = 0.22  # a tilt of 37 degrees
_PLAIN_BELIEF, _CLEAR_LEAD = 0.85, 0.04
_SURE = 0.9  # that the animal stands, or lies, before a photo is refused for it


@dataclass(frozen=True)
class Scale:
    measurement: Measurement
    line: Floats  # (2, 2): what was measured in the photo
    plain_cm_per_pixel: float  # along that line, with no correction
    mark: Mark | None = None


@dataclass(frozen=True)
class Scene:
    """One animal before a camera. A model without a depth network has no `layout`."""

    outline: Outline
    camera: Camera
    layout: Layout | None

    def scale(self, reference: Reference, marks: list[Mark]) -> Scale:
        match reference:
            case WithersHeight():
                return self._by_height(reference)
            case TwoPoints():
                return self._by_points(reference)
        scales, refusals = [], []
        for mark in self._in_place(reference, marks):
            try:
                scales.append(self._by_mark(reference, mark))
            except UnusablePhotoError as error:
                refusals.append(error)
        if len(scales) > 1 and _rivals(scales[0].mark, scales[1].mark):
            raise refusal("several_references", "Several things could be the reference.")
        if not scales:
            raise refusals[0]
        return scales[0]

    def _by_height(self, withers: WithersHeight) -> Scale:
        if self._chance_of_lying > _SURE:
            raise refusal("reference_misplaced", "A height gives no scale for a lying animal.")
        if self._plumb is None:
            raise refusal("cow_cut_off", "A height needs the hooves, and they are not in view.")
        cm_per_pixel = withers.height_cm / math.dist(*self._plumb)
        measurement = replace(self._standing(cm_per_pixel, 0), from_hooves=True)
        return Scale(measurement, self._plumb, cm_per_pixel)

    def _by_points(self, points: TwoPoints) -> Scale:
        pixels = math.dist(points.start, points.end)
        if pixels < _LEAST_LINE_PIXELS:
            raise refusal(
                "reference_too_small", f"The two points are only {pixels:.0f} pixels apart."
            )
        error = math.hypot(3 / pixels, 0.03)  # placing the points, and judging the spine's distance
        cm_per_pixel = points.length_cm / pixels
        lying = self._chance_of_lying > 0.5
        measurement = (
            self._tilts.by_points(points, error) if lying else self._standing(cm_per_pixel, error)
        )
        return Scale(measurement, np.array([points.start, points.end]), cm_per_pixel)

    def _in_place(self, reference: Rectangle | Aruco | Sticker, marks: list[Mark]) -> list[Mark]:
        if near := reference.near:
            nearest = sorted(marks, key=lambda mark: float(mark.reach(near)))[:1]
            marks = [mark for mark in nearest if mark.reach(near) < 2]
        placement = reference.placement
        placed = [mark for mark in marks if placement in (None, self._placement(mark))]
        if placed:
            return placed
        name = {Rectangle: "box, card or sheet", Aruco: "marker", Sticker: "round sticker"}
        place = (
            "at that point" if reference.near else f"on the {placement}" if placement else "here"
        )
        cause = f"No {name[type(reference)]} was found {place}."
        if marks:
            cause += f" There is one on the {self._placement(marks[0])}: say so, if it is yours."
        raise refusal("reference_not_found", cause)

    def _by_mark(self, reference: Rectangle | Aruco | Sticker, mark: Mark) -> Scale:
        if mark.sides.max() < _LEAST_MARK_PIXELS:
            raise refusal(
                "reference_too_small", f"The reference is only {mark.sides.max():.0f} pixels wide."
            )
        real = _as_rectangle(reference)
        scale, distortion = stretch(mark.corners @ [1, 1j], real.width_cm, real.height_cm)
        cm_per_pixel = float(1 / (scale * (1 + distortion / 2)))
        if self._placement(mark) == "ground":
            if self.outline.upright and self._chance_of_lying < 1 - _SURE:
                raise refusal(
                    "reference_misplaced",
                    "The animal seems to stand, so the ground before it gives no scale.",
                )
            measurement = self._tilts.by_ground(mark, real)
        elif self._chance_of_lying > 0.5:
            measurement = self._tilts.by_flank(mark, real)
        elif distortion > _MOST_FLANK_DISTORTION and not mark.round:
            raise refusal(
                "reference_not_found",
                "An object was found, but it is aslant or has other proportions.",
            )
        else:
            at_spine, error = behind_flank(self.outline, self.camera, cm_per_pixel)
            measurement = self._standing(at_spine, math.hypot(error, 1 / mark.sides.max()))
        check_size(measurement.trunk.size)
        return Scale(measurement, mark.line, cm_per_pixel, mark)

    def _standing(self, cm_per_pixel: float, error: float) -> Measurement:
        return measure_standing(self.outline, self._plumb, self.camera, cm_per_pixel, error)

    def _placement(self, mark: Mark) -> str:
        return "flank" if self.outline.covers(mark.centre) else "ground"

    @property
    def _chance_of_lying(self) -> float:
        return self.layout.lying if self.layout else 0.0

    @cached_property
    def _plumb(self) -> Floats | None:
        return plumb_line(self.outline, self.camera.image_size)

    @cached_property
    def _tilts(self) -> Tilts:
        opinion = self.layout.down if self.layout and self.layout.lying > 0.5 else None
        return Tilts(self.outline, self._plumb, self.camera, opinion)


def _rivals(likeliest: Mark | None, other: Mark | None) -> bool:
    """Litter that looks somewhat like a box doesn't rival one that plainly is."""
    assert likeliest and other
    return other.belief > min(_PLAIN_BELIEF, likeliest.belief - _CLEAR_LEAD)


def _as_rectangle(reference: Rectangle | Aruco | Sticker) -> Rectangle:
    if isinstance(reference, Rectangle):
        return reference
    side = reference.side_cm if isinstance(reference, Aruco) else reference.diameter_cm
    return Rectangle(side, side)
