"""Puts a labelled animal in a picture: in its own photo, or on other ground in another coat."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.geometry import transform
from cattlesdk.girth.networks.outline import KEYPOINTS
from train.augment import log_uniform, random_crop, recolour
from train.counting.sets import Herd, read_herds
from train.files import cached_photo
from train.girth.animals import Animal, read_photographed, read_zebu
from train.girth.painting import add_mark, add_rail, add_sticker, blend, recoat, spread_coat
from train.split import Part

# The Herefords and the race are one background each, so each of their photos teaches less.
_PHOTO_WEIGHTS = {"hereford": 1.3, "race": 0.4, "field": 0.7, "coco": 1.0}


@dataclass(frozen=True)
class Scene:
    pixels: Pixels
    cow: Floats  # coverage, 0 to 1
    sticker: Floats
    keypoints: Floats | None
    own_photo: bool  # which may hold other cattle that have no label


class Scenes:
    def __init__(self, data: Path, labels: Path, part: Part) -> None:
        self.photographed = read_photographed(data, labels, part)
        self.side_on = [animal for animal in self.photographed if animal.keypoints is not None]
        self.zebu = [animal for animal, _ in read_zebu(data, part)]
        part = "validation" if part == "test" else part  # the sets below have no test part
        self.herds = read_herds(data, "coco", part)
        self.things = read_herds(data, "everyday", part)
        # ImageNet's classes from the larger dogs to the hoofed animals: the likeliest false cows.
        self.mammals = [herd for herd in self.things if "n02110" < herd.path.name < "n02450"]
        self.other_livestock = read_herds(data, "horses", part) + read_herds(data, "sheep", part)
        weights = np.array([_PHOTO_WEIGHTS[animal.dataset] for animal in self.photographed])
        weights[[animal.keypoints is not None for animal in self.photographed]] *= 2.5
        self._chances = weights / weights.sum()

    def pick_animal(self, rng: Generator) -> Animal:
        if rng.random() < 0.22:
            return self.zebu[rng.integers(len(self.zebu))]
        return self.photographed[rng.choice(len(self.photographed), p=self._chances)]

    def pick_no_cattle(self, rng: Generator) -> Herd:
        photos = (self.other_livestock, self.mammals, self.things)[rng.integers(3)]
        return photos[rng.integers(len(photos))]

    def compose(self, rng: Generator, animal: Animal, matrix: Floats, size: Size) -> Scene:
        cow = animal.coverage(matrix, size)
        keypoints = None if animal.keypoints is None else transform(matrix, animal.keypoints)
        pixels = self.coat(rng, animal, matrix, cow)
        kept = 0.9 if animal.dataset == "lying" else 0.65
        own_photo = animal.photo_path is not None and rng.random() < kept
        if not own_photo:
            pixels = blend(self.ground(rng, size), pixels, cow)
        pixels, sticker = _decorate(rng, pixels, cow, keypoints)
        return Scene(pixels, cow, sticker, keypoints, own_photo)

    def coat(self, rng: Generator, animal: Animal, matrix: Floats, cow: Floats) -> Pixels:
        """A picture that is right wherever `cow`, the animal's coverage, is above zero."""
        size = cow.shape[1], cow.shape[0]
        if animal.photo_path:
            pixels = cached_photo(animal.photo_path).warp(matrix, size)
        else:
            assert animal.keypoints is not None
            pixels = self._borrowed_coat(rng, transform(matrix, animal.keypoints), size)
        other_colour = rng.random() < (0.35 if animal.photo_path else 0.8)
        return recoat(rng, pixels, cow) if other_colour else pixels

    def ground(self, rng: Generator, size: Size) -> Pixels:
        """Part of a photo that shows no cattle."""
        herd = self.herds[rng.integers(len(self.herds))]
        for _ in range(8 * (rng.random() < 0.6)):  # farm country, where a crop can miss the cattle
            matrix = random_crop(rng, herd.path, size, zoom=rng.uniform(1.3, 2.5))
            reach = np.abs(matrix[:, :2]).max() * herd.sizes[:, None] * 0.7
            points = transform(matrix, herd.points)
            if not ((points > -reach) & (points < size + reach)).all(1).any():
                break
            herd = self.herds[rng.integers(len(self.herds))]
        else:
            herd = self.things[rng.integers(len(self.things))]
            matrix = random_crop(rng, herd.path, size, zoom=rng.uniform(1, 2))
        return recolour(rng, cached_photo(herd.path).warp(matrix, size, cv2.BORDER_REFLECT), 0.6)

    def _borrowed_coat(self, rng: Generator, keypoints: Floats, size: Size) -> Pixels:
        """A real animal's coat, laid over a silhouette so that their keypoints meet."""
        donor = self.side_on[rng.integers(len(self.side_on))]
        assert donor.keypoints is not None and donor.photo_path is not None
        sources = np.column_stack([donor.keypoints, np.ones(len(keypoints))])
        matrix = np.linalg.lstsq(sources, keypoints)[0].T
        pixels = cached_photo(donor.photo_path).warp(matrix, size)
        return spread_coat(pixels, donor.coverage(matrix, size))


def _decorate(
    rng: Generator, pixels: Pixels, cow: Floats, keypoints: Floats | None
) -> tuple[Pixels, Floats]:
    sticker = np.zeros_like(cow)
    if keypoints is not None:
        named = dict(zip(KEYPOINTS, keypoints, strict=True))
        top, bottom = (
            np.array([named[f"girth_{end}"], named[f"flank_{end}"]]) for end in ("top", "bottom")
        )
        depth = float(np.linalg.norm(top[0] - bottom[0]))

        def on_flank() -> Floats:
            back, down = rng.uniform(-0.4, 1.1), rng.uniform(0.25, 0.7)
            return np.array([1 - back, back]) @ ((1 - down) * top + down * bottom)

        for _ in range(rng.choice([0, 1, 3], p=[0.6, 0.25, 0.15])):
            pixels = add_mark(rng, pixels, on_flank(), depth * log_uniform(rng, 0.06, 0.35))
        if rng.random() < 0.6:
            diameter = depth * np.clip(np.exp(rng.normal(-1.6, 0.3)), 0.09, 0.42)
            pixels, sticker = add_sticker(rng, pixels, on_flank(), diameter)
    for _ in range(rng.choice([0, 1, 3], p=[0.75, 0.15, 0.1])):
        pixels = add_rail(rng, pixels)
    return pixels, sticker
