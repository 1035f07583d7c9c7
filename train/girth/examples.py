"""The form of an outline example, and how its animal is framed."""

import math

import numpy as np
from numpy.random import Generator

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.geometry import rotation
from cattlesdk.girth.networks.outline import KEYPOINTS, Posture
from cattlesdk.girth.outline import CROP_MARGIN
from train.augment import placed, random_pose
from train.girth.animals import Animal
from train.girth.losses import UNKNOWN
from train.loop import Example


def framed(rng: Generator, animal: Animal, size: Size, stretch: float, degrees: float) -> Floats:
    """A matrix that crops it as an imperfect earlier look would, upright but for `degrees`."""
    pose = random_pose(rng, 1, degrees, stretch) @ rotation(-animal.turn)
    if degrees > 90 and np.diff(np.ptp(animal.hull @ pose.T, axis=0)) > 0:
        pose = rotation(math.pi / 2) @ pose  # as the SDK turns a tall box
    turned = animal.hull @ pose.T
    scale = (size / np.ptp(turned, axis=0)).min() / (1 + 2 * CROP_MARGIN) * rng.uniform(0.86, 1.08)
    centre = np.linalg.solve(pose, (turned.min(0) + turned.max(0)) / 2)
    return placed(scale * pose, centre, size * rng.normal(0.5, 0.025, 2))


def outline_example(
    pixels: Pixels,
    cow: Floats | None,
    reference: Floats,
    keypoints: Floats | None,
    posture: Posture | None,
) -> Example:
    """`cow` and `reference` are coverages from 0 to 1. What is None is not learned from."""
    mask = np.zeros((3, *reference.shape), np.float32)
    if cow is not None:
        mask[:] = (1 - cow) * (1 - reference), cow * (1 - reference), reference
    points = np.full((len(KEYPOINTS), 2), -1.0) if keypoints is None else keypoints
    return {
        "pixels": pixels,
        "mask": mask,
        "keypoints": points.astype(np.float32),
        "keypoints_known": ((points >= 0) & (points <= reference.shape[::-1])).all(1),
        "posture": UNKNOWN if posture is None else int(posture),
    }
