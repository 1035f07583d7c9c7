"""Runs a network's first layers on a few rows at a time.

Whole, their maps are too large for the cache and for the memory that malloc reuses. A CPU would
spend more time on page faults than on the network.
"""

from collections.abc import Callable

import torch
from torch import Tensor

_STRIP_PIXELS = 150_000


def in_strips(
    layers: Callable[[Tensor], Tensor], pixels: Tensor, *, stride: int, reach: int
) -> Tensor:
    """`layers(pixels)`, from (n, h, w, 3) to (n, c, h / stride, w / stride).

    No output may depend on pixels farther away than `reach`, a multiple of `stride`.
    """
    count, height, width, _ = pixels.shape
    rows = max(8 * reach, _STRIP_PIXELS // (count * width) // stride * stride)
    strips = []
    for top in range(0, height, rows):
        above = min(top, reach)
        features = layers(pixels[:, top - above : top + rows + reach])
        strips.append(features[:, :, above // stride : (above + rows) // stride])
    return torch.cat(strips, dim=2)
