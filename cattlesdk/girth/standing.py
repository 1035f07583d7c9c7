"""Centimetres for a standing animal, whose side is taken to face the camera."""

import math

import numpy as np

from cattlesdk.arrays import Floats
from cattlesdk.girth.camera import Camera
from cattlesdk.girth.outline import Outline
from cattlesdk.girth.trunk import WIDTH_PER_DEPTH, Measurement, Trunk

_USUAL_HEIGHT_PER_DEPTH = 1.9


def measure_standing(
    outline: Outline, plumb: Floats | None, camera: Camera, cm_per_pixel: float, error: float
) -> Measurement:
    """`cm_per_pixel` holds at the distance of the spine."""
    trunk, spine_cm = Trunk.of(outline, plumb).times(cm_per_pixel), cm_per_pixel * camera.focal
    top, bottom = outline.keypoints["girth_top"], outline.keypoints["girth_bottom"]
    top, foot = (top, top + _USUAL_HEIGHT_PER_DEPTH * (bottom - top)) if plumb is None else plumb
    down = np.append((foot - top) / math.dist(top, foot), 0)
    camera_height = max(spine_cm * float(camera.rays(foot) @ down), trunk.chest_depth / 4)
    flank_cm = spine_cm * (1 - _nearer(outline, camera))
    return Measurement(trunk, error, False, flank_cm, camera.plane(down, camera_height))


def behind_flank(outline: Outline, camera: Camera, cm_per_pixel: float) -> tuple[float, float]:
    """From a scale on the flank to the one at the spine, and the error that the step adds."""
    nearer = _nearer(outline, camera)
    return cm_per_pixel / (1 - nearer), nearer * (0.25 if camera.focal_35mm else 0.45)


def _nearer(outline: Outline, camera: Camera) -> float:
    """The flank is nearer than the spine by half the body's width. As a share of the spine's
    distance, that is the same half-width in pixels over the focal length in pixels."""
    return min(WIDTH_PER_DEPTH / 2 * outline.span("girth_top", "girth_bottom") / camera.focal, 0.4)
