"""Cut-out cattle on other ground, from close-ups to herds: farms that no public set shows."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from rich.progress import track

from cattlesdk.arrays import Floats, Pixels, Size
from train.augment import log_uniform, placed, random_crop, random_pose, recolour
from train.counting.sets import read_herds
from train.files import cached_photo, write_yolo
from train.girth.painting import add_rail, blend
from train.girth.scenes import Scenes
from train.split import Part

_MOST_HIDDEN = 0.45  # of one box, by another


def make_pasted(data: Path, labels: Path, part: Part, photos: int) -> None:
    scenes, grounds = Scenes(data, labels, part), read_herds(data, "empty", part)
    for number in track(range(photos), f"Pasting, {part}"):
        rng = np.random.default_rng(number)
        close_up = number % 2 == 0
        size = (512, 384) if close_up else (896, 640)
        choices = scenes.things if rng.random() < (0.45 if close_up else 0.1) else grounds
        path = choices[rng.integers(len(choices))].path
        matrix = random_crop(rng, path, size, rng.uniform(1, 1.3))
        pixels = cached_photo(path).warp(matrix, size, cv2.BORDER_REFLECT)
        boxes = np.empty((0, 4))
        for centre, side in (_close_up if close_up else _herd)(rng, size):
            boxes = _paste(rng, scenes, pixels, centre, side, boxes)
        for _ in range(rng.choice([0, 3], p=[0.8, 0.2]) * close_up):
            pixels = add_rail(rng, pixels)
        write_yolo(data / "made/pasted" / part, f"{number:04}", pixels, boxes)


def _close_up(rng: Generator, size: Size) -> list[tuple[Floats, float]]:
    """Where the animals go and their boxes' sides, the farthest first."""
    behind = [
        (size * rng.uniform((0.05, 0.1), (0.95, 0.5)), size[1] * log_uniform(rng, 0.08, 0.45))
        for _ in range(rng.choice([0, 1, 3], p=[0.65, 0.2, 0.15]))
    ]
    return [*behind, (size * rng.normal(0.52, 0.06, 2), size[1] * rng.uniform(0.5, 1.05))]


def _herd(rng: Generator, size: Size) -> list[tuple[Floats, float]]:
    side, nearing = log_uniform(rng, 14, 90), rng.uniform(0, 1.3)
    count = round(log_uniform(rng, 4, min(90, 1800 / side)))
    groups = size * rng.uniform((0.1, 0.25), 0.9, (rng.integers(1, 5), 2))
    spread = side * np.sqrt(count) * log_uniform(rng, 0.4, 1.3) * np.array([1, 0.6])
    centres = rng.choice(groups, count) + rng.normal(0, spread, (count, 2))
    centres = centres[((centres > 0) & (centres < size)).all(1)]
    centres = centres[centres[:, 1].argsort()]
    logs = nearing * (centres[:, 1] / size[1] - 0.6) + rng.normal(0, 0.12, len(centres))
    return list(zip(centres, side * np.exp(logs), strict=True))


def _paste(
    rng: Generator, scenes: Scenes, pixels: Pixels, centre: Floats, side: float, boxes: Floats
) -> Floats:
    """Paint one animal into `pixels` unless it would hide another. Returns the boxes so far."""
    animal = scenes.pick_animal(rng)
    low, high = np.reshape(animal.box, (2, 2))
    pose = random_pose(rng, side / np.sqrt(np.prod(high - low)), 8, 1.25)
    half = np.abs(pose.diagonal()) * (high - low) / 2
    box = np.clip([centre - half, centre + half], 0, pixels.shape[1::-1]).ravel()
    shared = (np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])).clip(min=0)
    if (shared.prod(1) > _MOST_HIDDEN * (boxes[:, 2:] - boxes[:, :2]).prod(1)).any():
        return boxes
    corners = np.clip([centre - 1.3 * half, centre + 1.3 * half + 2], 0, pixels.shape[1::-1])
    (left, top), (right, bottom) = corners.astype(int).tolist()
    patch, size = pixels[top:bottom, left:right], (right - left, bottom - top)
    # Cut out four times as large when small, or the silhouette would alias.
    fine = 4 if side < 120 else 1
    matrix = fine * placed(pose, (low + high) / 2, centre - (left, top))
    cow = animal.coverage(matrix, (fine * size[0], fine * size[1]))
    # Now and then the same shape holds something else, so that a pasted edge is no sign of a cow.
    decoy = side < 120 and rng.random() < 0.15
    coat = scenes.ground(rng, size) if decoy else scenes.coat(rng, animal, matrix, cow)
    if decoy:
        cow = np.float32(1) * (cv2.blur(cow, (fine * round(side / 2),) * 2) > 0.55)
    coat, cow = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (coat, cow))
    shadow = cv2.blur(np.roll(cow, round(side / 10), axis=0), (1 + round(side / 6),) * 2)
    light = ((patch.mean() + 20) / 130) ** 0.5
    coat = cv2.convertScaleAbs(recolour(rng, coat, 0.5), alpha=light)
    patch[:] = blend(
        (patch * (1 - 0.4 * rng.random() * shadow[..., None])).astype(np.uint8),
        coat,
        cow.clip(0, 1),
    )
    return boxes if decoy else np.vstack([boxes, box])
