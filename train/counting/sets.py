"""Readers for the counting sets. Each gives photos with a point and a size for every animal."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from cattlesdk.arrays import Floats
from train.files import cached_photo, files_in, mat_points, yolo_boxes
from train.split import Part, part_of

# ImageNet's ox, water buffalo, bison, oxcart and plough: photos that show cattle or their kin.
_BOVINE_CLASSES = {"n02403003", "n02408429", "n02410509", "n03868242", "n03967562"}
_MOST_BOXES = {"coco": 12, "closeups": 4}  # past this, not every animal is labelled
_PARTS: dict[str, Part] = {"train": "train", "val": "validation"}  # of sets that come split


@dataclass(frozen=True)
class Herd:
    path: Path
    part: Part
    points: Floats  # (n, 2), in the photo's pixels
    sizes: Floats  # (n,): the square root of each box's area

    @classmethod
    def of_none(cls, path: Path, part: Part) -> "Herd":
        return cls(path, part, np.empty((0, 2)), np.empty(0))


def _pasture(data: Path) -> Iterator[Herd]:
    for folder in ("train", "test"):
        for path in files_in(data / "counting/pasture" / folder / "images"):
            points = mat_points(path.parents[1] / "ground_truth" / f"{path.stem}.mat")
            part = "test" if folder == "test" else part_of("pasture", path.stem)
            yield Herd(path, part, points, _sizes_from_spacing(points))


def _shanghai(half: str, data: Path) -> Iterator[Herd]:
    """People, not cattle: the paper's second benchmark."""
    for part in ("train", "test"):
        for path in files_in(data / "counting/shanghaitech" / half / part / "images"):
            points = mat_points(path.parents[1] / "ground-truth" / f"GT_{path.stem}.mat")
            yield Herd(path, part, points, _sizes_from_spacing(points))


def _sizes_from_spacing(points: Floats) -> Floats:
    """Points have no size, but in any herd some cattle stand about a body apart."""
    gaps = KDTree(points).query(points, k=2)[0][:, 1]
    close = np.quantile(gaps, 0.3)
    return 1.1 * gaps.clip(close, 1.4 * close)


def _boxed(path: Path, part: Part) -> Herd:
    boxes = yolo_boxes(path).reshape(-1, 2, 2) * cached_photo(path).size
    return Herd(path, part, boxes.mean(1), np.sqrt(np.diff(boxes, axis=1).prod(-1)).ravel())


def _uncrowded(name: str, data: Path) -> Iterator[Herd]:
    for folder, part in _PARTS.items():
        paths = files_in(data / "counting" / name / folder / "images")
        herds = (_boxed(path, part) for path in paths)
        yield from (herd for herd in herds if len(herd.points) <= _MOST_BOXES[name])


def _yolo(name: str, data: Path) -> Iterator[Herd]:
    for path in files_in(data / "counting" / name / "images"):
        yield _boxed(path, part_of(name, path.stem.split("_aug")[0]))


def _no_cattle(name: str, data: Path) -> Iterator[Herd]:
    folder = data / "no_cattle" / name
    if name != "everyday" and _missing(folder):  # `fetch` doesn't bring the other two
        return
    for path in files_in(folder):
        key = path.stem.split("_")[0] if name == "everyday" else path.stem
        if key not in _BOVINE_CLASSES:
            yield Herd.of_none(path, part_of(name, key))


def _livestock(data: Path) -> Iterator[Herd]:
    """Sheep and horses, of many more farms than the other two sets."""
    for folder, part in _PARTS.items():
        for path in files_in(data / "no_cattle/livestock" / folder):
            yield Herd.of_none(path, part)


def _made(folder: str, data: Path) -> Iterator[Herd]:
    """What `compose` wrote, in a folder for each part."""
    if _missing(data / folder):
        return
    for part in ("train", "validation"):
        yield from (_boxed(path, part) for path in files_in(data / folder / part / "images"))


def _missing(folder: Path) -> bool:
    if not folder.exists():
        warnings.warn(f"Going on without {folder}, which is missing.", stacklevel=1)
    return not folder.exists()


READERS: dict[str, Callable[[Path], Iterator[Herd]]] = {
    "pasture": _pasture,
    **{name: partial(_uncrowded, name) for name in _MOST_BOXES},
    "livestock": _livestock,
    **{f"shanghai_{half}": partial(_shanghai, half) for half in "ab"},
    **{name: partial(_yolo, name) for name in ("drone", "chute", "overhead")},
    **{name: partial(_made, f"made/{name}") for name in ("empty", "pasted")},
    **{name: partial(_no_cattle, name) for name in ("everyday", "horses", "sheep")},
}


def read_herds(data: Path, name: str, part: Part) -> list[Herd]:
    return [herd for herd in READERS[name](data) if herd.part == part]
