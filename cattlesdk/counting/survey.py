"""Looks at a photo from afar, then as closely as its cattle need."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from torch import nn

from cattlesdk.counting.tiles import Reading, read_tiles
from cattlesdk.counting.zoom import LARGEST_UNZOOMED, ZoomConfig
from cattlesdk.geometry import side_of
from cattlesdk.photo import Photo

_WORTH_ZOOMING = 1.2
_SECOND_ZOOM = 1.08  # a second opinion, mirrored and a little closer, errs in other places
_CLEAR_PEAK = 0.4
_SEARCH_STEP = 3  # cattle too small to see at one step are not yet too large at the next
_SMALLEST_SHARE, _FEWEST_SMALL = 0.1, 4  # of the herd, and in animals, that may ask for a zoom
# Of the least size that the zoom aims at. In a crowd, the network overrates the smallest.
_HARD_TO_SEE, _SMALL_IN_MOSAIC = {False: 0.75, True: 1.1}, 1.5
_CROWD, _THRONG = 70, 100
_CLOSER, _A_LITTLE_CLOSER = 1.75, 1.4


def survey(network: nn.Module, photo: Photo, zoom: ZoomConfig | None, haze: float) -> Reading:
    """With no `zoom` it looks once, at the photo's own size, as the paper does."""

    def look(side: float, mirrored: bool = False) -> Reading:
        return _without_haze(read_tiles(network, photo, side, mirrored=mirrored), haze)

    if zoom is None:
        return look(min(side_of(photo.size), LARGEST_UNZOOMED))
    reading, wanted = _close_enough(look, zoom, side_of(photo.size))
    if reading.animal_share is None:
        return reading
    second = look(wanted * _SECOND_ZOOM, mirrored=True)
    # What only one of them takes for cattle is more often something else.
    return second if second.animal_share is None else _mean(reading, second)


def _close_enough(
    look: Callable[[float], Reading], zoom: ZoomConfig, full_side: float
) -> tuple[Reading, float]:
    """The best reading, and the side that its cattle ask for."""
    reading, side = look(zoom.least_side), float(zoom.least_side)
    while (wanted := _wanted_side(reading, side, zoom, full_side)) >= side * _WORTH_ZOOMING:
        closer, side = look(wanted), wanted
        if reading.animal_share or _convincing(closer, side, zoom):
            reading = closer
    if reading.side > _WORTH_ZOOMING * zoom.usual_side:
        wanted = max(wanted, reading.side)  # what it came close for, it would lose from afar
    return reading, wanted


def _wanted_side(reading: Reading, side: float, zoom: ZoomConfig, full_side: float) -> float:
    if reading.animal_share is None:  # nothing so far, but a large photo may hold specks
        return zoom.usual_side if side < zoom.usual_side else min(side * _SEARCH_STEP, full_side)
    typical = zoom.side_for(reading.animal_share, full_side)
    # Where some cattle can barely be seen, as in a mosaic, more are too small to be seen at all.
    count = reading.density.sum()
    if side == zoom.least_side or count < 2 * _FEWEST_SMALL:
        return typical
    share = max(_SMALLEST_SHARE, _FEWEST_SMALL / count)
    seen = reading.density > 0
    sizes, weights = np.exp(reading.log_size[seen]), reading.density[seen]
    small = np.quantile(sizes, share, weights=weights, method="inverted_cdf") / zoom.least_animal
    if small < _HARD_TO_SEE[bool(count >= _CROWD)]:
        return max(typical, min(side * _CLOSER, full_side))
    mosaic = count >= _THRONG and full_side >= _SEARCH_STEP * zoom.usual_side
    if mosaic and small < _SMALL_IN_MOSAIC:
        return max(typical, min(side * _A_LITTLE_CLOSER, full_side))
    return typical


def _mean(first: Reading, second: Reading) -> Reading:
    """On the first one's grid."""
    density = second.cells.resample(second.density, first.cells)
    density *= second.density.sum() / max(density.sum(), 1e-9)
    return replace(first, density=(first.density + density) / 2)


def _convincing(reading: Reading, side: float, zoom: ZoomConfig) -> bool:
    """A search of many pixels always finds something. What the last look missed must be clear, and
    past the usual side also too small to have been seen a step earlier."""
    clear = reading.strength.max() > _CLEAR_PEAK
    if side <= zoom.usual_side:
        return bool(clear or reading.density.sum() >= 2)
    share = reading.animal_share
    return clear and share is not None and share * reading.side < _SEARCH_STEP * zoom.least_animal


def _without_haze(reading: Reading, haze: float) -> Reading:
    """Faint density far from any animal would add up to false cattle over a large, empty field."""
    near_animal = cv2.dilate((reading.strength > haze).astype(np.uint8), np.ones((7, 7), np.uint8))
    return replace(reading, density=reading.density * near_animal)
