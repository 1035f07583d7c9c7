"""Looks at a photo from afar, then as closely as its cattle need."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
from torch import nn

from cattlesdk.counting.tiles import Reading, read_tiles
from cattlesdk.counting.zoom import LARGEST_UNZOOMED, ZoomConfig
from cattlesdk.geometry import side_of
from cattlesdk.photo import Photo

_WORTH_ZOOMING = 1.2
_MARGIN = 1.04  # shown cattle a little larger than it learned them, the network misses fewer
_CLEAR_PEAK = 0.4
_SEARCH_STEP = 3  # cattle too small to see at one step are not yet too large at the next
_SMALLEST_SHARE, _FEWEST_SMALL = 0.1, 4  # of the herd, and in animals, that may ask for a zoom
# Of the least size that the zoom aims at. In a crowd, the network overrates the smallest.
_HARD_TO_SEE, _SMALL_IN_MOSAIC = {False: 0.75, True: 1.1}, 1.5
_CROWD, _THRONG = 70, 100
_CLOSER, _A_LITTLE_CLOSER = 1.75, 1.4


def survey(network: nn.Module, photo: Photo, zoom: ZoomConfig | None, haze: float) -> Reading:
    """With no `zoom` it looks once, at the photo's own size, as the paper does."""
    full_side = side_of(photo.size)

    def look(side: float, twice: bool = False) -> Reading:
        readings = read_tiles(network, photo, side, and_mirrored=twice)
        return _agreed([_without_haze(each, haze) for each in readings])

    if zoom is None:
        return look(min(full_side, LARGEST_UNZOOMED))
    for side in _search_sides(zoom, full_side):
        reading = look(side)
        if reading.animal_share is not None:
            if side > zoom.least_side and not _convincing(reading, side, zoom):
                continue
            # Never the glance again: at another size, what only resembles a cow often fades.
            wanted = max(zoom.side_for(reading.animal_share, full_side), 1.06 * zoom.least_side)
            if side > zoom.usual_side:  # what it came close for, it would lose from afar
                wanted = max(wanted, side)
            reading = _close_enough(partial(look, twice=True), wanted, zoom, full_side)
            if reading.animal_share is not None:
                return reading
        empty = reading
    return empty


def _search_sides(zoom: ZoomConfig, full_side: float) -> Iterator[float]:
    """A glance finds most herds. Where it doesn't, a large photo may hold specks."""
    side, closer = 0.0, float(zoom.least_side)
    while closer >= side * _WORTH_ZOOMING:
        yield (side := closer)
        closer = zoom.usual_side if side < zoom.usual_side else min(side * _SEARCH_STEP, full_side)


def _close_enough(
    look: Callable[[float], Reading], side: float, zoom: ZoomConfig, full_side: float
) -> Reading:
    reading = look(side * _MARGIN)
    while (wanted := _wanted_side(reading, side, zoom, full_side)) >= side * _WORTH_ZOOMING:
        reading, side = look(wanted * _MARGIN), wanted
    return reading


def _wanted_side(reading: Reading, side: float, zoom: ZoomConfig, full_side: float) -> float:
    if reading.animal_share is None:
        return side
    typical = zoom.side_for(reading.animal_share, full_side)
    # Where some cattle can barely be seen, as in a mosaic, more are too small to be seen at all.
    count = reading.density.sum()
    if count < 2 * _FEWEST_SMALL:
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


def _agreed(readings: list[Reading]) -> Reading:
    """Their mean. But what only one of them takes for cattle is more often something else."""
    least = min(readings, key=lambda each: each.density.sum())
    if least.animal_share is None:
        return least
    return Reading(least.cells, *np.mean([(each.density, each.log_size) for each in readings], 0))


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
