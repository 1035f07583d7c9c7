"""Single animals with a mask and keypoints: zebu silhouettes, and model-labelled photos."""

import csv
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from cattlesdk.arrays import Box, Floats, Pixels, Size
from cattlesdk.geometry import View, as_box, chained, inverted, size_within, warp
from cattlesdk.girth.networks.outline import KEYPOINTS, Posture
from cattlesdk.girth.outline import Outline, upright_turn
from train.girth.photos import BoxedCow, read_boxed_cows
from train.split import Part, part_of

_ZEBU_NAMES = {
    "girth_top": "front_girth_top",
    "girth_bottom": "front_girth_bottom",
    "shoulder": "shoulderbone",
    "pin": "pinbone",
    "withers": "wither",
    "flank_top": "rear_girth_top",
    "flank_bottom": "rear_girth_bottom",
}
_GIRTH_AND_FLANK_SWAPPED = [5, 6, 2, 3, 4, 0, 1]


@dataclass(frozen=True)
class Animal:
    dataset: str
    mask_path: Path  # above zero on the animal
    photo_path: Path | None
    posture: Posture | None
    keypoints: Floats | None  # (len(KEYPOINTS), 2)

    @cached_property
    def image_size(self) -> Size:
        with Image.open(self.mask_path) as mask:
            return mask.size

    @property
    def box(self) -> Box:
        return self._silhouette[0].box

    def coverage(self, matrix: Floats, size: Size) -> Floats:
        """The mask through a (2, 3) matrix, from 0 to 1."""
        view, mask = self._silhouette
        return warp(mask, chained(inverted(view.matrix), matrix), size).astype(np.float32) / 255

    @cached_property
    def hull(self) -> Floats:
        """(n, 2): the corners of the mask's convex hull."""
        view, mask = self._silhouette
        return view.to_photo(cv2.convexHull(cv2.findNonZero(mask // 128)).reshape(-1, 2) + 0.5)

    @property
    def turn(self) -> float:
        """Of the view in which it is upright. The animals in real photos are."""
        if self.dataset != "lying" or self.keypoints is None:
            return 0.0
        return upright_turn(dict(zip(KEYPOINTS, self.keypoints, strict=True)))

    @cached_property
    def _silhouette(self) -> tuple[View, Pixels]:
        mask = Image.open(self.mask_path).convert("L").point(lambda value: 255 * (value > 0))
        box = mask.getbbox() or (0, 0, *mask.size)
        cropped = np.asarray(mask.crop(box))
        size = size_within((cropped.shape[1], cropped.shape[0]), 400)
        return View(as_box(box), size), cv2.resize(cropped, size, interpolation=cv2.INTER_AREA)


def traced(animal: Animal) -> Outline:
    """Its labels in place of the networks' outline. The view is its whole photo."""
    assert animal.keypoints is not None
    size = animal.image_size
    view = View.whole(size, size_within(size, 480))
    body = animal.coverage(view.matrix, view.size)
    keypoints = dict(zip(KEYPOINTS, animal.keypoints, strict=True))
    return Outline(view, body, np.zeros_like(body), keypoints, np.array([1.0, 0, 0]))


def mask_path(labels: Path, cow: BoxedCow) -> Path:
    return labels / "masks" / f"{cow.name}.png"


def read_photographed(data: Path, labels: Path, part: Part) -> list[Animal]:
    keypoints = json.loads((labels / "keypoints.json").read_bytes())
    return [
        photographed(cow, labels, np.array(keypoints[cow.name]) if cow.name in keypoints else None)
        for cow in read_boxed_cows(data)
        if cow.part == part
    ]


def photographed(cow: BoxedCow, labels: Path, keypoints: Floats | None = None) -> Animal:
    return Animal(cow.dataset, mask_path(labels, cow), cow.path, cow.posture, keypoints)


def read_zebu(data: Path, part: Part) -> list[tuple[Animal, float]]:
    """The side silhouettes that have keypoints, each with its weight on the scale in kg."""
    folder = data / "girth/zebu"
    labelled = json.loads((folder / "keypoints.json").read_bytes())
    zebu = []
    for row in csv.DictReader((folder / "animals.csv").read_text().splitlines()):
        if row["mask"] in labelled and part_of("zebu", row["animal"]) == part:
            named = labelled[row["mask"]]
            points = np.array([named[_ZEBU_NAMES[name]] for name in KEYPOINTS])
            from_pin = np.linalg.norm(points - named["pinbone"], axis=1)
            if from_pin[KEYPOINTS.index("girth_top")] < from_pin[KEYPOINTS.index("flank_top")]:
                points = points[_GIRTH_AND_FLANK_SWAPPED]
            animal = Animal("zebu", folder / row["mask"], None, Posture.SIDE_ON, points)
            zebu.append((animal, float(row["weight_kg"])))
    return zebu
