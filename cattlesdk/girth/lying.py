"""Centimetres for a lying animal, seen from above at an unknown tilt.

The tilt decides how much nearer the animal is than a reference beside it, and how foreshortened.
Nothing in the photo fixes it well. So every tilt is tried, and weighed by all the clues: the
reference's shape, the trunk's, the depth network's opinion, and how people hold a camera.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from cattlesdk.arrays import Floats
from cattlesdk.girth.camera import Camera
from cattlesdk.girth.checks import refusal
from cattlesdk.girth.marks import Mark, stretch
from cattlesdk.girth.outline import LINES, Outline
from cattlesdk.girth.trunk import WIDTH_PER_DEPTH, Measurement, Trunk
from cattlesdk.references import Rectangle, TwoPoints

_TILTS, _FORWARD_SHARE = 4000, 0.15
_LENSES = {14.0: 0.1, 26.0: 0.78, 45.0: 0.12}  # the chance of each, where EXIF names none
_WIDTH_SPREAD = 0.08  # of WIDTH_PER_DEPTH, from a thin animal to a bloated one
_LENGTH_PER_DEPTH, _LENGTH_SPREAD = 2.25, 0.08
_OPINION_SPREAD = 0.1  # of the depth network's vector into the ground
_UNEVEN_GROUND, _CURVED_FLANK = 0.045, 0.25  # radians between a reference and the ground's plane
_CRISP_BELIEF = 0.91
_WORST_MISFIT = 13.0  # the sum of the clues' squared errors, in their own spreads
_STEEPEST, _WORST_ERROR = math.radians(58), 0.09


@dataclass(frozen=True)
class Ruling:
    """What a reference says, for each tilt and lens."""

    height_cm: Floats  # of the camera, above the ground
    chance: Floats | float = 1.0  # of each of several readings, along a further first axis
    misfit: Floats | float = 0.0  # its squared error
    looseness: Floats | float = 1.0  # the spread that the error is counted in
    error: float = 0.0  # of its size in the photo


@dataclass(frozen=True)
class Tilts:
    """Every array is (lenses, tilts). Lengths are shares of the camera's height."""

    outline: Outline
    plumb: Floats | None
    camera: Camera
    opinion: Floats | None  # the depth network's

    def by_ground(self, mark: Mark, real: Rectangle) -> Measurement:
        corners, sizes = self._on_ground(mark.corners), (real.width_cm, real.height_cm)
        rulings, chances = [], [1 - (hidden := _sides_hidden(mark)), hidden]
        for seen in (real.thickness_cm, 0):
            scale, distortion = stretch(corners, *sizes, lean=seen * corners.mean(-1))
            ruling = Ruling(1 / scale + real.thickness_cm - seen / 2)
            rulings.append(self._with_shape(ruling, mark, distortion, _UNEVEN_GROUND))
        heights, misfits = (
            np.array([getattr(each, name) for each in rulings]) for name in ("height_cm", "misfit")
        )
        both = replace(
            rulings[0], height_cm=heights, misfit=misfits, chance=np.reshape(chances, (2, 1, 1))
        )
        return self._weigh(lambda _: both)

    def by_flank(self, mark: Mark, real: Rectangle) -> Measurement:
        sizes = real.width_cm, real.height_cm
        _, distortion = stretch(self._on_ground(mark.corners), *sizes)
        below = np.empty_like(distortion)  # from the camera down to the reference
        for row, lens in zip(below, self._lenses, strict=True):
            # Its own slope is unknown, but seen head on its longest stretch gives its distance.
            toward = _unit(lens.rays(mark.centre))
            scale, squash = stretch(_flattened(lens.rays(mark.corners), toward[None])[0], *sizes)
            row[:] = _downs()[0] @ toward / (scale * (1 + squash / 2)) + real.thickness_cm

        def ruling(half_width: Floats) -> Ruling:
            return self._with_shape(
                Ruling(below / (1 - 1.95 * half_width)), mark, distortion, _CURVED_FLANK
            )

        return self._weigh(ruling)

    def by_points(self, points: TwoPoints, error: float) -> Measurement:
        span = self._span(np.array([points.start, points.end]))
        return self._weigh(
            lambda half_width: Ruling(points.length_cm / span / (1 - half_width), error=error)
        )

    def _with_shape(self, ruling: Ruling, mark: Mark, distortion: Floats, wobble: float) -> Ruling:
        slant = np.abs(self._on_ground(mark.centre[None])[..., 0])  # the tangent of the view of it
        looseness = np.hypot(math.hypot(0.012, 0.6 / mark.sides.min(), wobble**2), wobble * slant)
        doubt = 0.6 * max(0, _CRISP_BELIEF - mark.belief)  # its edges may be the print's
        error = math.hypot(0.01, 0.6 / mark.sides.mean(), doubt)
        return replace(
            ruling, misfit=(distortion / looseness) ** 2, looseness=looseness, error=error
        )

    def _weigh(self, ruling_for: Callable[[Floats], Ruling]) -> Measurement:
        # At the wildest tilts rays miss the ground. Those give NaN, and get no weight.
        with np.errstate(invalid="ignore", divide="ignore"):
            ruling, logs = self._in_centimetres(ruling_for, WIDTH_PER_DEPTH)
            _, wider = self._in_centimetres(ruling_for, WIDTH_PER_DEPTH + _WIDTH_SPREAD)
        shapes, downs = _trunks(logs), _downs()[0]
        weights, misfit = self._belief(ruling, shapes)
        possible = np.isfinite(weights + logs.sum(0) + wider.sum(0))
        if not possible.any():
            raise refusal("view_too_steep", "The ground is seen at too flat an angle.")
        if misfit[possible].min() > _WORST_MISFIT and np.any(ruling.misfit):
            raise refusal(
                "reference_not_found",
                "An object was found, but it doesn't lie flat or has other proportions.",
            )

        def mean(values: Floats) -> float:
            each = np.broadcast_to(values, possible.shape)[possible]
            return float(np.average(each, weights=weights[possible]))

        sizes = np.log(shapes.size)
        by_tilt = math.sqrt(mean(np.square(sizes - mean(sizes))))
        error = math.hypot(by_tilt, mean(np.log(_trunks(wider).size) - sizes), ruling.error)
        if error > _WORST_ERROR or mean(np.arccos(downs[:, 2])) > _STEEPEST:
            raise refusal("view_too_steep", "From this angle the animal's size is too uncertain.")
        chest, flank, length, height = (math.exp(mean(each)) for each in logs)
        trunk = Trunk(chest, flank, length, None if self.plumb is None else height)
        best = np.unravel_index(np.where(possible, weights, 0).argmax(), weights.shape)
        camera, down = list(self._lenses)[best[-2]], downs[best[-1]]
        height_cm = float(ruling.height_cm[best])
        middle = (self.outline.keypoints["girth_top"] + self.outline.keypoints["girth_bottom"]) / 2
        to_flank_cm = height_cm - WIDTH_PER_DEPTH * math.exp(logs[0][best])
        flank_cm = to_flank_cm / float(camera.rays(middle) @ down)
        return Measurement(trunk, error, True, flank_cm, camera.plane(down, height_cm))

    def _belief(self, ruling: Ruling, shapes: Trunk) -> tuple[Floats, Floats]:
        """The weight of each tilt and lens, and the sum of its clues' squared errors."""
        downs, priors = _downs()
        misfits = [
            np.asarray(ruling.misfit),
            np.square(np.log(shapes.length / shapes.depth / _LENGTH_PER_DEPTH) / _LENGTH_SPREAD),
        ]
        if self.opinion is not None:
            misfits.append(np.square((downs[:, :2] - self.opinion) / _OPINION_SPREAD).sum(1))
        # Student's t, not a Gaussian: any one clue may be badly wrong.
        weights = math.prod((1 + each / 10) ** -6 for each in misfits) / np.square(ruling.looseness)
        weights = weights * ruling.chance * priors * np.array(list(self._lenses.values()))[:, None]
        return weights, np.asarray(sum(misfits))

    def _in_centimetres(
        self, ruling_for: Callable[[Floats], Ruling], width_per_depth: float
    ) -> tuple[Ruling, Floats]:
        """Also the logs of the chest's and the flank's depth, the length and the height."""
        chest, flank = (_depth(top, bottom, width_per_depth) for top, bottom in self._slopes)
        half_width = width_per_depth * chest / 2
        length, height = self._lengths
        # The shoulder and the pin bone lie a little above the body's middle.
        lengths = [chest, flank, length * (1 - 1.3 * half_width), height * (1 - half_width)]
        ruling = ruling_for(half_width)
        return ruling, np.log([each * ruling.height_cm for each in lengths])

    @cached_property
    def _slopes(self) -> Floats:
        """(lines, ends, ...): of the rays that graze the spine and the belly, across the body."""
        ends = [
            self.outline.keypoints[f"{line}_{end}"] for line in LINES for end in ("top", "bottom")
        ]
        grazing = np.moveaxis(self._on_ground(np.array(ends)), -1, 0)
        axis = grazing[2] + grazing[3] - grazing[0] - grazing[1]
        return (grazing * np.abs(axis) / axis).imag.reshape(2, 2, *axis.shape)

    @cached_property
    def _lengths(self) -> tuple[Floats, Floats]:
        length = self._span(
            np.array([self.outline.keypoints[name] for name in ("shoulder", "pin")])
        )
        return length, length if self.plumb is None else self._span(self.plumb)

    @cached_property
    def _lenses(self) -> dict[Camera, float]:
        if self.camera.focal_35mm:
            return {self.camera: 1}
        return {replace(self.camera, focal_35mm=focal): chance for focal, chance in _LENSES.items()}

    def _span(self, ends: Floats) -> Floats:
        return np.abs(np.diff(self._on_ground(ends))[..., 0])

    def _on_ground(self, points: Floats) -> Floats:
        """(lenses, tilts, points): where their rays meet the ground, from below the camera."""
        return np.array([_flattened(lens.rays(points), _downs()[0]) for lens in self._lenses])


def _sides_hidden(mark: Mark) -> float:
    """The chance that the mark is a box's face alone, its sides lost in shadow or in the grass."""
    return float(np.interp(mark.face_share, (0.88, 0.98), (0.02, 0.4)))


def _trunks(logs: Floats) -> Trunk:
    """One for each tilt and lens: its fields are arrays."""
    chest, flank, length, height = np.exp(logs)
    return Trunk(chest, flank, length, height)


def _depth(top: Floats, bottom: Floats, width_per_depth: float) -> Floats:
    """Of the ellipse that rests on the ground and just fits between two rays of these slopes."""
    gap = np.abs(bottom - top)
    grazing = np.hypot(1, width_per_depth * top) + np.hypot(1, width_per_depth * bottom)
    return 2 * gap / (width_per_depth * gap + grazing)


def _flattened(rays: Floats, normals: Floats) -> Floats:
    """(normals, rays) complex numbers: where each ray meets each plane 1 away from the camera."""
    across = _unit([1, 0, 0] - normals * normals[:, :1])
    along_normal = normals @ rays.T
    with np.errstate(invalid="ignore"):
        return (
            (across + 1j * np.cross(normals, across))
            @ rays.T
            / np.where(along_normal > 0.1, along_normal, np.nan)
        )


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@cache
def _downs() -> tuple[Floats, Floats]:
    """Unit vectors into the ground, in a sunflower's even spread, and how usual each is."""
    numbers = np.arange(_TILTS)
    sines, angles = 0.95 * np.sqrt((numbers + 0.5) / _TILTS), numbers * math.pi * (3 - math.sqrt(5))
    x, y = sines * np.cos(angles), sines * np.sin(angles)
    # People tip a camera forward, so that the top of the photo is the farthest. But a phone that
    # points down can't tell which way is up, so the photo may have been stored any way round.
    forward = np.exp(-0.5 * (x**2 + np.minimum(y, 0) ** 2) / 0.12**2)
    priors = _FORWARD_SHARE * forward / forward.sum() + (1 - _FORWARD_SHARE) / _TILTS
    return np.column_stack([x, y, np.sqrt(1 - sines**2)]), priors
