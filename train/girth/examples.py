"""The form of an outline example, and how its animal is framed."""

import numpy as np
from numpy.random import Generator

from cattlesdk.arrays import Box, Floats, Pixels, Size
from cattlesdk.girth.networks import KEYPOINTS, Posture
from cattlesdk.girth.outline import CROP_MARGIN
from train.augment import placed, random_pose
from train.girth.losses import UNKNOWN
from train.loop import Example


def framed(rng: Generator, box: Box, size: Size, stretch: float, degrees: float) -> Floats:
    """A matrix that crops `box` about as a detector's imperfect box would."""
    low, high = np.reshape(box, (2, 2))
    pose = random_pose(rng, 1, degrees, stretch)
    extent = (np.abs(pose) * (high - low)).max(1)
    scale = (size / extent).min() / (1 + 2 * CROP_MARGIN) * rng.uniform(0.86, 1.08)
    return placed(scale * pose, (low + high) / 2, size * rng.normal(0.5, 0.025, 2))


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
