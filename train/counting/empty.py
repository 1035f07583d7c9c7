"""Pens and fields without cattle. No public set shows any, so they are made from those with."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from cattlesdk.arrays import Floats, Pixels
from cattlesdk.geometry import View, as_box, size_within
from train.counting.sets import Herd, read_herds
from train.files import cached_photo, write_yolo
from train.split import Part

_SAME_CAMERA = 0.8  # correlation of two frames' edges
_LEAST_FRAMES = 6
_MOST_PAINTED = 0.02  # of a median: what no frame shows is painted in
_MOST_CROPS = {"pasture": 250, "drone": 60, "coco": 250}
_CLEARANCE = 1.7  # in sizes, which point labels give too small for the nearest cattle
_LEAST_CROP = 260  # pixels, on the shorter side


def make_empty(data: Path, part: Part) -> None:
    rng = np.random.default_rng(0)
    for name, most in _MOST_CROPS.items():
        herds = read_herds(data, name, part)
        crops = (_free_crop(rng, herds[index]) for index in rng.permutation(len(herds)))
        found = zip(range(most), (crop for crop in crops if crop is not None), strict=False)
        for number, crop in found:
            write_yolo(data / "made/empty" / part, f"{name}_{number}", crop, np.empty(0))
    for number, frames in enumerate(_cameras(read_herds(data, "pasture", part))):
        if (pen := _median(frames)) is not None:
            write_yolo(data / "made/empty" / part, f"camera_{number}", pen, np.empty(0))


def _free_crop(rng: Generator, herd: Herd) -> Pixels | None:
    """About the largest 4:3 part of the photo that is well clear of every animal."""
    photo = cached_photo(herd.path)
    for height in min(photo.size) * 0.85 ** np.arange(1, 8):
        half = np.array([min(4 / 3 * height, photo.size[0]), height]) / 2
        centres = rng.uniform(half, photo.size - half + 1e-6, (60, 2))
        near = np.abs(centres[:, None] - herd.points) < half + _CLEARANCE * herd.sizes[:, None]
        free = centres[~near.all(-1).any(-1)]
        if len(free) and height >= _LEAST_CROP:
            size = size_within((round(2 * half[0]), round(height)), 1024)
            return photo.pixels(View(as_box([free[0] - half, free[0] + half]), size))
    return None


def _cameras(herds: list[Herd]) -> Iterator[list[Herd]]:
    """Groups of frames that one fixed camera took in about the same light."""
    edges = np.array([_edges(herd) for herd in herds])
    alike = edges @ edges.T > _SAME_CAMERA
    while (frames := np.flatnonzero(alike[alike.sum(1).argmax()])).size >= _LEAST_FRAMES:
        yield [herds[index] for index in frames[:: 1 + len(frames) // 12]]
        alike[frames] = alike[:, frames] = False


def _edges(herd: Herd) -> Floats:
    photo = cached_photo(herd.path)
    grey = photo.pixels(View.whole(photo.size, (48, 32))).mean(-1)
    edges = (grey - cv2.blur(grey, (9, 9))).ravel()
    return np.asarray(edges / np.linalg.norm(edges))


def _median(frames: list[Herd]) -> Pixels | None:
    """Of each pixel, over the frames with no animal near it. None if the cattle never move."""
    size = size_within(cached_photo(frames[0].path).size, 1024)
    stack = np.empty((len(frames), *size[::-1], 3), np.uint8)
    covered = np.zeros(stack.shape[:3], np.uint8)
    for herd, pixels, cattle in zip(frames, stack, covered, strict=True):
        photo = cached_photo(herd.path)
        view = View.whole(photo.size, size)
        pixels[:] = photo.pixels(view)
        for point, radius in zip(
            view.from_photo(herd.points), herd.sizes / view.step[0], strict=True
        ):
            cv2.circle(cattle, point.astype(int).tolist(), round(1.1 * radius), 1, -1)
    stack[covered > 0] = 255  # sorts last
    clear = len(frames) - covered.sum(0, dtype=int)
    if np.mean(clear == 0) > _MOST_PAINTED:
        return None
    median = np.take_along_axis(np.sort(stack, axis=0), clear[None, ..., None] // 2, axis=0)[0]
    return cv2.inpaint(median, np.uint8(1) * (clear == 0), 3, cv2.INPAINT_TELEA)
