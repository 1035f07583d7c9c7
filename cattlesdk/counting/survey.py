"""Looks at a photo from afar, then as closely as its cattle need."""

from dataclasses import replace

import cv2
import numpy as np
from torch import nn

from cattlesdk.counting.tiles import Reading, read_tiles
from cattlesdk.counting.zoom import ZoomConfig
from cattlesdk.geometry import side_of
from cattlesdk.photo import Photo

_WORTH_ZOOMING = 1.2
_SECOND_ZOOM = 1.08  # a second opinion, mirrored and a little closer, errs in other places
_CLEAR_PEAK = 0.4
_SEARCH_STEP = 3  # cattle too small to see at one step are not yet too large at the next


def survey(network: nn.Module, photo: Photo, zoom: ZoomConfig, haze: float) -> Reading:
    full_side = side_of(photo.size)

    def look(side: float, mirrored: bool = False) -> Reading:
        return _without_haze(read_tiles(network, photo, side, mirrored=mirrored), haze)

    reading, side = look(zoom.least_side), float(zoom.least_side)
    while True:
        if share := _animal_share(reading):
            wanted = zoom.side_for(share, full_side)
        elif side < zoom.usual_side:
            wanted = zoom.usual_side
        else:  # nothing so far, but a large photo may hold specks
            wanted = min(side * _SEARCH_STEP, full_side)
        if wanted < side * _WORTH_ZOOMING:
            return _mean(reading, look(wanted * _SECOND_ZOOM, mirrored=True)) if share else reading
        closer, side = look(wanted), wanted
        if share or side <= zoom.usual_side or _shows_specks(closer, zoom):
            reading = closer


def _mean(first: Reading, second: Reading) -> Reading:
    """On the first one's grid."""
    density = cv2.resize(second.density, first.cells.size, interpolation=cv2.INTER_AREA)
    density *= second.density.sum() / max(density.sum(), 1e-9)
    return replace(first, density=(first.density + density) / 2)


def _shows_specks(reading: Reading, zoom: ZoomConfig) -> bool:
    """A search of many pixels always finds something. It must be clear, and too small to have
    been seen a step earlier."""
    share = _animal_share(reading)
    small = share is not None and share * reading.side < _SEARCH_STEP * zoom.least_animal
    return small and reading.strength.max() > _CLEAR_PEAK


def _without_haze(reading: Reading, haze: float) -> Reading:
    """Faint density far from any animal would add up to false cattle over a large, empty field."""
    near_animal = cv2.dilate((reading.strength > haze).astype(np.uint8), np.ones((7, 7), np.uint8))
    return replace(reading, density=reading.density * near_animal)


def _animal_share(reading: Reading) -> float | None:
    """The share of the photo's side that a typical animal spans; None if there is no animal."""
    if reading.density.sum() < 0.5:
        return None
    return float(np.exp(np.average(reading.log_size, weights=reading.density))) / reading.side
