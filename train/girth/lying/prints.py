"""Invents the faces of cigarette boxes, cards and sheets."""

import string
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cattlesdk.arrays import Pixels
from cattlesdk.girth.aruco import DICTIONARY
from train.augment import random_crop
from train.files import cached_photo

_SIDE = 96
# White, black, red, blue, gold, green, silver and the drab brown of plain packs.
_COMMON = np.array(
    [
        *[(238, 238, 235), (238, 238, 235), (25, 25, 28), (195, 30, 35), (30, 70, 160)],
        *[(205, 165, 70), (30, 125, 70), (180, 182, 188), (74, 65, 42)],
    ]
)


def any_colour(rng: Generator) -> list[float]:
    colour = (
        rng.choice(_COMMON) + rng.normal(0, 10, 3)
        if rng.random() < 0.55
        else rng.uniform(0, 255, 3)
    )
    return list(np.clip(colour, 0, 255).tolist())


def picture(rng: Generator, photos: list[Path]) -> Pixels:
    path = photos[rng.integers(len(photos))]
    return cached_photo(path).warp(
        random_crop(rng, path, (_SIDE, _SIDE), rng.uniform(1, 3)),
        (_SIDE, _SIDE),
        cv2.BORDER_REFLECT,
    )


def pack(rng: Generator, photos: list[Path]) -> Pixels:
    """Square; it is stretched over the face."""
    face = picture(rng, photos) if rng.random() < 0.15 else plain(any_colour(rng))
    for _ in range(rng.integers(6)):
        ink, kind = any_colour(rng), rng.integers(6)
        top, bottom = np.sort(
            rng.choice(np.append([0, _SIDE], rng.integers(0, _SIDE, 3)), 2, replace=False)
        ).tolist()
        inset = int(rng.choice([0, int(rng.integers(3, 30))]))
        if kind == 0:
            face[top:bottom, inset : _SIDE - inset] = picture(rng, photos)[
                top:bottom, inset : _SIDE - inset
            ]
        elif kind == 1:
            cv2.fillPoly(
                face, [np.array([(0, top), (48, bottom), (_SIDE, top), (_SIDE, 0), (0, 0)])], ink
            )
        elif kind == 2:
            radius = int(rng.integers(5, 26))
            cv2.ellipse(
                face, (48, (top + bottom) // 2), (radius, radius * 5 // 8), 0, 0, 360, ink, -1
            )
        else:
            cv2.rectangle(face, (inset, top), (_SIDE - inset, bottom), ink, -1 if kind < 5 else 3)
    _write(rng, face, int(rng.integers(4)), any_colour(rng))
    return np.ascontiguousarray(np.rot90(face, rng.choice([1, 3, 0], p=[0.42, 0.42, 0.16])))


def sheet(rng: Generator) -> Pixels:
    face = plain(rng.uniform(205, 250) + rng.normal(0, 3, 3))
    _write(rng, face, int(rng.choice([0, 3, 9])), [rng.uniform(30, 170)] * 3)
    return face


def marker_sheet(rng: Generator, share: float) -> Pixels:
    """An ArUco marker that spans `share` of a white square."""
    marker = cv2.aruco.generateImageMarker(DICTIONARY, int(rng.integers(50)), 240)
    padded = np.pad(marker, round(120 / share - 120), constant_values=255)
    return cv2.cvtColor(padded.clip(25, 235), cv2.COLOR_GRAY2RGB)


def plain(colour: ArrayLike) -> Pixels:
    return np.tile(np.clip(np.asarray(colour), 0, 255).astype(np.uint8), (_SIDE, _SIDE, 1))


def _write(rng: Generator, face: Pixels, lines: int, ink: list[float]) -> None:
    for _ in range(lines):
        text = "".join(rng.choice(list(string.ascii_letters), rng.integers(4, 9)))
        place = int(rng.integers(4, 25)), int(rng.integers(14, _SIDE - 4))
        cv2.putText(
            face, text, place, int(rng.integers(5)), rng.uniform(0.25, 0.55), ink, 1, cv2.LINE_AA
        )
