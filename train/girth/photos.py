"""Real photos of single cattle with a box: the side-view sets, and COCO's large, clear cows."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torchvision.ops import box_area, box_iou

from cattlesdk.arrays import Floats
from cattlesdk.girth.networks.outline import Posture
from train.files import files_in, yolo_boxes
from train.split import Part, part_of

# Indices into the sets' 18 pose keypoints.
_NECK_AND_TRUNK = [3, 4, 5, 6, 8, 13]
_HEAD_AND_LEGS = [1, 9, 10, 11, 12, 14, 15, 16, 17]
_VIEWS = json.loads(Path(__file__).with_name("views.json").read_bytes())


@dataclass(frozen=True)
class BoxedCow:
    dataset: str
    path: Path
    part: Part
    box: Floats  # x0, y0, x1, y1 in pixels
    body_points: Floats  # (n, 2), sure to be on the animal

    @property
    def name(self) -> str:
        return f"{self.dataset}_{self.path.stem}"

    @property
    def posture(self) -> Posture | None:
        """None where it is in between."""
        if self.dataset in ("hereford", "race") or self.name in _VIEWS["side"]:
            return Posture.SIDE_ON
        return Posture.OTHER if self.name in _VIEWS["other"] else None


def read_boxed_cows(data: Path) -> list[BoxedCow]:
    posed = [cow for name in ("hereford", "race", "field") for cow in _read_posed(data, name)]
    coco = _read_coco(data, "train", "train") + _read_coco(data, "val", "validation")
    return [cow for cow in posed + coco if cow.name not in _VIEWS["unusable"]]


def _read_posed(data: Path, dataset: str) -> list[BoxedCow]:
    folder = data / "girth" / dataset
    labels = json.loads((folder / "annotations.json").read_bytes())
    names = {image["id"]: image["file_name"] for image in labels["images"]}
    cows = []
    for label in labels["annotations"]:
        name = names[label["image_id"]]
        x, y, width, height = label["bbox"]
        pose = np.reshape(label["keypoints"], (-1, 3))
        # Without points on its white parts, SAM leaves out a Hereford's belly and feet.
        body = pose[_NECK_AND_TRUNK + _HEAD_AND_LEGS * (dataset == "hereford")]
        cows.append(
            BoxedCow(
                dataset,
                folder / "images" / name,
                part_of(dataset, name.split("_")[0].lstrip("0")),
                np.array([x, y, x + width, y + height], dtype=np.float64),
                body[body[:, 2] == 2, :2],
            )
        )
    return cows


def _read_coco(data: Path, folder: str, part: Part) -> list[BoxedCow]:
    cows = []
    for path in files_in(data / "counting/coco" / folder / "images"):
        shares = torch.from_numpy(yolo_boxes(path))
        if not len(shares):
            continue
        largest = int(box_area(shares).argmax())
        with Image.open(path) as image:
            box = shares[largest].numpy() * np.tile(image.size, 2)
        width, height = box[2:] - box[:2]
        whole = shares[largest].min() > 0.005 and shares[largest].max() < 0.995
        alone = box_iou(shares, shares)[largest].sum() < 1.15
        if whole and alone and width > 170 and 1.1 < width / height < 2.0:
            cows.append(BoxedCow("coco", path, part, box, np.empty((0, 2))))
    return cows
