"""Rendered scenes on disk. No animal, ground photo or print is in both test and training."""

import json
import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from rich.progress import track

from cattlesdk import references
from cattlesdk.arrays import Floats
from cattlesdk.girth.networks.outline import KEYPOINTS, Posture
from cattlesdk.girth.trunk import Trunk, plumb_line
from cattlesdk.references import Reference
from train.augment import log_uniform
from train.girth.animals import Animal, traced
from train.girth.lying.ground import Grounds
from train.girth.lying.scene import Laid, Renderer
from train.girth.scenes import Scenes
from train.girth.tape import read_taped
from train.split import Part

_SEEDS: dict[Part, int] = {"train": 0, "validation": 1, "test": 2}
_TRAINING_REFERENCES: list[Laid] = [
    *[references.CIGARETTE_BOX] * 6,
    references.BANK_CARD.on("flank"),
    references.A4,
    references.Aruco(15),
    references.Sticker(10),
]


@dataclass(frozen=True)
class Posed:
    """An animal to render, and its true measures at the size that it is rendered."""

    seed: list[int]
    animal: Animal
    cm_per_pixel: float
    size_cm: float  # see Trunk.size
    girth_cm: float | None  # the tape's, for the Herefords


@dataclass(frozen=True)
class LyingCow:
    animal: Animal
    path: Path
    reference: Reference
    size_cm: float
    girth_cm: float | None
    down: Floats

    @property
    def has_sticker(self) -> bool:
        return isinstance(self.reference, references.Sticker)

    @property
    def nearness(self) -> Floats:
        return np.asarray(np.load(self.path.with_suffix(".npy")))


class Studio:
    """Training scenes show any animal that has keypoints. The others show taped Herefords."""

    def __init__(self, data: Path, labels: Path, part: Part) -> None:
        self.part, self.scenes = part, Scenes(data, labels, part)
        self.renderer = Renderer(self.scenes, Grounds(data, part, self.scenes.herds))
        self._tapes = {cow.path: cow for cow in read_taped(data, part)}
        self._herefords = [each for each in self.scenes.side_on if each.photo_path in self._tapes]

    def pose(self, number: int) -> Posed:
        seed = [_SEEDS[self.part], number]
        rng = np.random.default_rng([*seed, 2])
        animal = self._herefords[number % len(self._herefords)]
        if self.part == "train":
            while (animal := self.scenes.pick_animal(rng)).keypoints is None:
                pass
        outline = traced(animal)
        trunk = Trunk.of(outline, plumb_line(outline, animal.image_size))
        cm_per_pixel, girth = log_uniform(rng, 30, 80) / trunk.chest_depth, None
        if animal.photo_path and (tape := self._tapes.get(animal.photo_path)):
            # Two rulers give the photo's own scale, each to about 4%.
            rulers = [tape.chest_depth_cm / trunk.chest_depth]
            rulers += [tape.withers_height_cm / trunk.height] if trunk.height else []
            girth = tape.girth_cm * cm_per_pixel / math.exp(np.log(rulers).mean())
        return Posed(seed, animal, cm_per_pixel, trunk.size * cm_per_pixel, girth)


def render_set(data: Path, labels: Path, part: Part, count: int) -> None:
    """Write the scenes that aren't there yet."""
    folder, studio = labels / "lying" / part, Studio(data, labels, part)
    folder.mkdir(parents=True, exist_ok=True)

    def write(number: int) -> None:
        path = folder / f"{number:04}.json"
        if path.exists():
            return
        posed, training = studio.pose(number), part == "train"
        laid = _TRAINING_REFERENCES[number % len(_TRAINING_REFERENCES) * training]
        scene = studio.renderer.render(
            posed.seed, posed.animal, posed.cm_per_pixel, [laid], 1280 if training else 1920
        )
        path.with_suffix(".jpg").write_bytes(scene.jpeg)
        Image.fromarray(scene.cow > 0.5).save(path.with_suffix(".png"))
        np.save(path.with_suffix(".npy"), scene.nearness.astype(np.float32))
        truth = {
            "reference": str(laid),
            "size_cm": posed.size_cm,
            "girth_cm": posed.girth_cm,
            "down": scene.down.tolist(),
            "keypoints": dict(zip(KEYPOINTS, scene.keypoints.round(1).tolist(), strict=True)),
        }
        path.write_text(json.dumps(truth))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(track(pool.map(write, range(count)), f"Rendering, {part}", count))


def read_lying(labels: Path, part: Part) -> list[LyingCow]:
    cows = []
    for path in sorted((labels / "lying" / part).glob("*.json")):
        truth, photo = json.loads(path.read_bytes()), path.with_suffix(".jpg")
        keypoints = np.array([truth["keypoints"][name] for name in KEYPOINTS])
        cows.append(
            LyingCow(
                Animal("lying", path.with_suffix(".png"), photo, Posture.SIDE_ON, keypoints),
                photo,
                references.parse(truth["reference"]),
                truth["size_cm"],
                truth["girth_cm"],
                np.array(truth["down"]),
            )
        )
    return cows
