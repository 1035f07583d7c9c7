"""Runs a network on pixels. On CUDA that is in half precision, and in batches across threads."""

import threading
from collections import defaultdict
from concurrent.futures import Future
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import nn

from cattlesdk.arrays import Floats, Pixels

_MOST_IN_BATCH = 32
_LARGEST_BATCHED_ON_CPU = 1_000_000  # pixels: a batch of larger images only takes more memory


def infer(network: nn.Module, images: list[Pixels]) -> list[Floats]:
    """Run a network, wherever it lives, on images of one size. Outputs have a row an image."""
    if next(network.parameters()).is_cuda:
        return _batchers.setdefault(network, Batcher()).infer(network, images)
    height, width, _ = images[0].shape
    if height * width <= _LARGEST_BATCHED_ON_CPU:
        return _forward(network, images)
    rows = [_forward(network, [image]) for image in images]
    return [np.concatenate(each) for each in zip(*rows, strict=True)]


def keep_memory_warm() -> None:
    """glibc reuses blocks as large as any that it has seen freed, up to 32 MiB. It hands larger
    ones back to the kernel, and each pass of a network would fault them in again."""
    np.empty(33_000_000, np.uint8)


class Batcher:
    """Whichever thread gets the device also runs what the others have queued, so none waits for a
    batch to fill."""

    def __init__(self) -> None:
        self._device, self._queue = threading.Lock(), threading.Lock()
        self._waiting: dict[tuple[int, ...], list[tuple[Pixels, Future[list[Floats]]]]] = {}
        self._most: dict[tuple[int, ...], int] = defaultdict(lambda: _MOST_IN_BATCH)

    def infer(self, network: nn.Module, images: list[Pixels]) -> list[Floats]:
        shape, answers = images[0].shape, [Future[list[Floats]]() for _ in images]
        with self._queue:
            self._waiting.setdefault(shape, []).extend(zip(images, answers, strict=True))
        with self._device:
            with self._queue:
                taken = self._waiting.pop(shape, [])
            try:
                rows = self._run(network, [image for image, _ in taken])
            except BaseException as error:  # or the other threads would wait for ever
                for _, answer in taken:
                    answer.set_exception(error)
                raise
            for (_, answer), row in zip(taken, rows, strict=True):
                answer.set_result(row)
        return [np.stack(each) for each in zip(*(each.result() for each in answers), strict=True)]

    def _run(self, network: nn.Module, images: list[Pixels]) -> list[list[Floats]]:
        rows: list[list[Floats]] = []
        while batch := images[len(rows) :]:
            shape = batch[0].shape
            batch = batch[: self._most[shape]]
            try:
                rows += map(list, zip(*_forward(network, batch), strict=True))
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._most[shape] = len(batch) // 2
        return rows


_batchers: WeakKeyDictionary[nn.Module, Batcher] = WeakKeyDictionary()


def _forward(network: nn.Module, images: list[Pixels]) -> list[Floats]:
    device = next(network.parameters()).device
    on_cuda = device.type == "cuda"
    with torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=on_cuda):
        pixels = torch.empty((len(images), *images[0].shape), dtype=torch.uint8, pin_memory=on_cuda)
        np.stack(images, out=pixels.numpy())
        outputs = network(pixels.to(device, non_blocking=on_cuda))
        return [output.float().cpu().numpy() for output in outputs]
