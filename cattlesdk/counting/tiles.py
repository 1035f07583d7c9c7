"""Runs the density network over a photo shown at any size, a tile at a time."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import cv2
import numpy as np
from torch import nn

from cattlesdk.arrays import Floats
from cattlesdk.counting.network import STRIDE
from cattlesdk.counting.zoom import blob_sigma
from cattlesdk.geometry import View, as_box, side_of, size_with_side
from cattlesdk.inference import infer
from cattlesdk.photo import Photo

_GRID = 32  # the backbone's coarsest stride
_TILE = 1408
_OVERLAP = 128  # context past a seam; every cell is counted by one tile only


@dataclass(frozen=True)
class Reading:
    """The network's maps of a whole photo."""

    cells: View
    density: Floats
    log_size: Floats  # in the network's pixels

    @property
    def side(self) -> float:
        return side_of(self.cells.size) * STRIDE

    @cached_property
    def animal_share(self) -> float | None:
        """The share of the photo's side that a typical animal spans; None if there is no animal."""
        if self.density.sum() < 0.5:
            return None
        return float(np.exp(np.average(self.log_size, weights=self.density))) / self.side

    @property
    def sigma(self) -> Floats:
        """The spread, in cells, of an animal in each cell."""
        return blob_sigma(np.exp(self.log_size)) / STRIDE

    @property
    def strength(self) -> Floats:
        """Density in units that don't depend on size: 1 at the middle of a sure animal."""
        return self.density * 2 * np.pi * self.sigma**2


def read_tiles(
    network: nn.Module, photo: Photo, side: float, *, and_mirrored: bool = False
) -> list[Reading]:
    """One reading, or two: the second is of the mirrored photo, turned back."""
    shown = View.whole(photo.size, size_with_side(photo.size, side, _GRID))
    width, height = shown.size
    maps = np.empty((1 + and_mirrored, 2, height // STRIDE, width // STRIDE), np.float32)
    for (left, right), (top, bottom) in product(_spans(width), _spans(height)):
        core = np.array([[left, top], [right, bottom]])
        tile = (core + [[-_OVERLAP], [_OVERLAP]]).clip(0, shown.size)
        view = View(as_box(shown.to_photo(tile)), tuple((tile[1] - tile[0]).tolist()))
        pixels = photo.pixels(view)
        batch = [pixels, cv2.flip(pixels, 1)] if and_mirrored else [pixels]
        outputs = np.stack(infer(network, batch), axis=1)
        outputs[1:] = outputs[1:, ..., ::-1]
        _cells(maps, core)[:] = _cells(outputs, core - tile[0])
    cells = View.whole(photo.size, (width // STRIDE, height // STRIDE))
    return [Reading(cells, *each) for each in maps]


def _spans(length: int) -> list[tuple[int, int]]:
    edges = np.linspace(0, length // _GRID, math.ceil(length / _TILE) + 1).round() * _GRID
    return list(pairwise(edges.astype(int).tolist()))


def _cells(maps: Floats, corners: Floats) -> Floats:
    (left, top), (right, bottom) = corners // STRIDE
    return maps[..., top:bottom, left:right]
