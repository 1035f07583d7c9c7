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


@pytest.mark.parametrize("twice", [False, True])
def test_tiles_cover_every_cell_once_and_in_place(twice):
    cells = np.random.default_rng(0).integers(0, 256, (200, 388), dtype=np.uint8)
    pixels = np.kron(cells, np.ones((8, 8), np.uint8))
    readings = read_tiles(
        Brightness(1, 1, 1), Photo(pixels), np.sqrt(pixels.size), and_mirrored=twice
    )
    assert len(readings) == 1 + twice
    for reading in readings:
        assert reading.density == pytest.approx(cells)
