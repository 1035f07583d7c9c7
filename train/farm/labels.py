"""Reads a user's counting labels: points, boxes, or only counts."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import yaml
from numpy.typing import ArrayLike
from scipy.io.matlab import MatReadError

from cattlesdk.arrays import Floats
from cattlesdk.counting.labels import SUFFIX, PointLabels
from cattlesdk.tables import NoSuchColumnsError, read_sheet
from train.farm.photos import Photos
from train.files import cached_photo, mat_points

_CATTLE = re.compile(
    r"(?<![a-z])(cows?|cattle|calf|calves|bulls?|heifers?|steers?|ox|oxen|yaks?|bovines?)(?![a-z])",
    re.I,
)


@dataclass(frozen=True)
class Labelled:
    path: Path
    count: int
    points: Floats | None = None
    sizes: Floats | None = None  # the square root of each box's area


def read_labels(photos: Photos) -> list[Labelled]:
    """Where a photo has labels of several kinds, the later reader's hold."""
    readers = (_counts, _mat, _point_tables, _yolo, _voc, _coco, _corrections)
    return list({each.path: each for reader in readers for each in reader(photos)}.values())


def _counts(photos: Photos) -> Iterator[Labelled]:
    for table in photos.others("counts.csv"):
        counts: dict[Path, int] = {}
        for row in read_sheet(table, "image", "count").rows:
            path, count = photos.named(row["image"], table, row.place), row.count("count")
            if counts.setdefault(path, count) != count:
                raise row.fault(f"an earlier line gives {row['image']} the count {counts[path]}")
        yield from (Labelled(*each) for each in counts.items())


def _point_tables(photos: Photos) -> Iterator[Labelled]:
    """A table of image, x and y; or of x and y, named after its photo."""
    for table in photos.others(".csv"):
        try:
            rows = read_sheet(table, "x", "y").rows
        except NoSuchColumnsError:
            continue
        points: dict[Path, list[Floats]] = defaultdict(list)
        if photos.has(table.stem):
            points[photos.named(table.stem, table, str(table))] = []
        for row in rows:
            path = photos.named(row["image"] or table.stem, table, row.place)
            point = [(row.number("x"), row.number("y"))] if row["x"] or row["y"] else []
            points[path] += list(_within(path, point, row.place))
        yield from (_points(path, each, str(table)) for path, each in points.items())


def _mat(photos: Photos) -> Iterator[Labelled]:
    for label in photos.others(".mat"):
        path = photos.named(label.stem.removeprefix("GT_"), label, str(label))
        with _reading(label):
            points = mat_points(label)
        yield _points(path, points, str(label))


def _corrections(photos: Photos) -> Iterator[Labelled]:
    for label in photos.others(SUFFIX):
        saved = PointLabels.load(label)
        path = photos.by_sha256.get(saved.sha256) or photos.named(saved.image, label, str(label))
        yield _points(
            path,
            np.reshape(saved.points, (-1, 2)) * _rescale(path, saved.image_size, label),
            str(label),
        )


def _yolo(photos: Photos) -> Iterator[Labelled]:
    names: dict[int, str] = {}
    for listing in photos.others("classes.txt"):
        names = dict(enumerate(listing.read_text("utf-8-sig").splitlines()))
    for listing in photos.others(".yaml"):
        with _reading(listing):
            listed = yaml.safe_load(listing.read_bytes()).get("names", names)
            names = dict(enumerate(listed)) if isinstance(listed, list) else listed
    found = []
    for label in (each for each in photos.others(".txt") if photos.has(each.stem)):
        path, boxes = photos.named(label.stem, label, str(label)), []
        for line, text in enumerate(label.read_text("utf-8-sig", "replace").splitlines(), 1):
            if text.strip():
                with _reading(f"{label}, line {line}"):
                    kind, *numbers = map(float, text.split())
                    boxes.append(
                        (
                            names.get(int(kind), f"{kind:g}"),
                            _yolo_box(numbers) * cached_photo(path).size,
                        )
                    )
        found.append((label, path, boxes))
    return _boxed(found)


def _yolo_box(numbers: list[float]) -> Floats:
    if len(numbers) in (4, 5):  # a detector's confidence may follow
        centre, size = np.reshape(numbers[:4], (2, 2))
        return np.array([centre - size / 2, centre + size / 2])
    polygon = np.reshape(numbers, (-1, 2))
    return np.array([polygon.min(0), polygon.max(0)])


def _voc(photos: Photos) -> Iterator[Labelled]:
    found = []
    for label in photos.others(".xml"):
        with _reading(label):
            root = ElementTree.parse(label).getroot()
            if root.tag != "annotation":
                continue
            size = [float(root.findtext(f"size/{name}", "")) for name in ("width", "height")]
            boxes = [
                (
                    each.findtext("name", ""),
                    [
                        float(each.findtext(f"bndbox/{edge}", ""))
                        for edge in ("xmin", "ymin", "xmax", "ymax")
                    ],
                )
                for each in root.findall("object")
            ]
        name = label.stem if photos.has(label.stem) else root.findtext("filename", "")
        path = photos.named(name, label, str(label))
        scale = _rescale(path, size, label)
        found.append(
            (label, path, [(kind, np.reshape(box, (2, 2)) * scale) for kind, box in boxes])
        )
    return _boxed(found)


def _coco(photos: Photos) -> Iterator[Labelled]:
    found = []
    for label in photos.others(".json"):
        with _reading(label):
            stored = json.loads(label.read_bytes())
            if not isinstance(stored, dict) or "annotations" not in stored:
                continue
            names = {each["id"]: each["name"] for each in stored.get("categories", [])}
            boxes, crowded = defaultdict(list), set()
            for each in stored["annotations"]:
                corners = np.cumsum(np.reshape(each["bbox"], (2, 2)).astype(float), axis=0)
                boxes[each["image_id"]].append((names.get(each.get("category_id"), ""), corners))
                crowded |= {each["image_id"]} if each.get("iscrowd") else set()
            images = [
                (each["id"], each["file_name"], (each["width"], each["height"]))
                for each in stored["images"]
            ]
        for number, name, size in images:
            path = photos.named(name, label, str(label))
            scale = _rescale(path, size, label)
            if number not in crowded:  # a crowd's box doesn't say how many
                found.append((label, path, [(kind, box * scale) for kind, box in boxes[number]]))
    return _boxed(found)


def _boxed(found: list[tuple[Path, Path, list[tuple[str, Floats]]]]) -> Iterator[Labelled]:
    """From each label file, its photo, and its boxes' classes and corners."""
    classes = {kind for _, _, boxes in found for kind, _ in boxes}
    cattle = classes if len(classes) < 2 else set(filter(_CATTLE.search, classes))
    if classes and not cattle:
        raise ValueError(
            f"The boxes have the classes {', '.join(sorted(classes))}, and none is named cow or "
            "cattle. Name them; for YOLO, in classes.txt or data.yaml."
        )
    for label, path, boxes in found:
        corners = np.reshape([box for kind, box in boxes if kind in cattle], (-1, 2, 2))
        sizes = np.sqrt(np.ptp(corners, axis=1).prod(-1))
        yield Labelled(path, len(corners), _within(path, corners.mean(1), str(label)), sizes)


def _points(path: Path, points: ArrayLike, place: str) -> Labelled:
    checked = _within(path, points, place)
    if len(checked) > 2 and checked.max() <= 1:
        raise ValueError(f"{place}: the points must be in pixels, not in shares of the photo.")
    return Labelled(path, len(checked), checked)


def _within(path: Path, points: ArrayLike, place: str) -> Floats:
    size, points = cached_photo(path).size, np.reshape(points, (-1, 2))
    for x, y in points[~(np.abs(points / size - 0.5) < 0.52).all(1)]:
        raise ValueError(
            f"{place}: ({x:g}, {y:g}) is outside {path.name}, which is {size[0]} x {size[1]}."
        )
    return np.asarray(points.clip(0, size))


def _rescale(path: Path, labelled_size: Sequence[float], label: Path) -> Floats:
    size = cached_photo(path).size
    scale = np.divide(size, np.maximum(labelled_size, 1))
    if abs(scale[0] / scale[1] - 1) > 0.01:
        shapes = ("{:g} x {:g}".format(*each) for each in (labelled_size, size))
        raise ValueError(
            f"{label} is for a {next(shapes)} photo, but upright {path.name} is {next(shapes)}."
        )
    return np.asarray(scale)


@contextmanager
def _reading(place: Path | str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place} can't be read as labels: it has no {error}.") from error
    except (
        ValueError,
        TypeError,
        AttributeError,
        SyntaxError,
        NotImplementedError,
        MatReadError,
        yaml.YAMLError,
    ) as error:
        raise ValueError(f"{place} can't be read as labels: {error}") from error
