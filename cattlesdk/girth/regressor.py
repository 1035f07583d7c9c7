"""Stage 5: a network looks at the animal and its depth, and corrects the geometric girth."""

import cv2
import numpy as np
from torch import nn

from cattlesdk.arrays import Floats, Pixels
from cattlesdk.geometry import View
from cattlesdk.girth.networks.regressor import CROP_SIZE, RegressorConfig
from cattlesdk.girth.outline import CROP_MARGIN, Outline
from cattlesdk.girth.sighting import Sighting
from cattlesdk.inference import infer

_MOST_CORRECTION = 1.06  # so a photo unlike those that it learned from can't mislead it far


def crop_of(seen: Sighting) -> Pixels:
    """(224, 224, 5) uint8, in the order of CHANNELS, with the animal upright."""
    photo, outline, measurement = seen.photo, seen.outline, seen.scale.measurement
    view, depth_cm = _view(outline), seen.depth_cm
    assert depth_cm is not None
    # In chest depths behind the flank. Centimetres would let it learn the usual size of a cow.
    relief = (depth_cm - measurement.flank_cm) / measurement.trunk.chest_depth
    nearness = (192 - 96 * relief).clip(0, 255).astype(np.uint8)
    whole = View.whole(photo.size, (depth_cm.shape[1], depth_cm.shape[0]))
    mask = 255 * outline.view.resample(outline.body, view)
    return np.dstack([photo.pixels(view), whole.resample(nearness, view), mask.astype(np.uint8)])


def regress(network: nn.Module, seen: Sighting, onto: View) -> tuple[float, Floats]:
    """The network's factor, and its attention from 0 to 1."""
    crop = crop_of(seen)
    factors, energy = infer(network, [crop, crop[:, ::-1]])
    attention = cv2.resize(energy[0] + energy[1, :, ::-1], CROP_SIZE, interpolation=cv2.INTER_CUBIC)
    attention = cv2.normalize(attention, attention, 0, 1, cv2.NORM_MINMAX).clip(0, 1)
    return float(factors.mean()), _view(seen.outline).resample(attention, onto)


def correction(config: RegressorConfig, factor: float, diagonal_per_girth: float) -> float:
    """What to multiply the geometric girth by."""
    if config.multiplies == "diagonals":
        return factor * diagonal_per_girth
    return min(max(factor, 1 / _MOST_CORRECTION), _MOST_CORRECTION) ** config.trust


def _view(outline: Outline) -> View:
    return View.around(outline.contour, CROP_SIZE, CROP_MARGIN, outline.view.turn)
