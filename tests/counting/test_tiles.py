import numpy as np
import pytest
import torch

from cattlesdk.counting.tiles import read_tiles
from cattlesdk.photo import Photo


class Brightness(torch.nn.Conv2d):
    """Stands in for the network with a map whose right answer is known."""

    def forward(self, pixels):
        cells = torch.nn.functional.avg_pool2d(pixels[..., 0].float(), 8)
        return cells, torch.zeros_like(cells)


@pytest.mark.parametrize("mirrored", [False, True])
def test_tiles_cover_every_cell_once_and_in_place(mirrored):
    cells = np.random.default_rng(0).integers(0, 256, (200, 388), dtype=np.uint8)
    pixels = np.kron(cells, np.ones((8, 8), np.uint8))
    reading = read_tiles(
        Brightness(1, 1, 1), Photo(pixels), np.sqrt(pixels.size), mirrored=mirrored
    )
    assert reading.density == pytest.approx(cells)
