"""Stage 1: find the cattle, and narrow them to those that the caller may mean."""

import math

import cv2
import numpy as np
from torch import nn

from cattlesdk.arrays import Box, Point, Size
from cattlesdk.geometry import View, as_box, side_of, sigmoid, size_with_side
from cattlesdk.inference import infer
from cattlesdk.photo import Photo

_LEAST_SCORE = 0.3  # low: the outline network has the last word on what is a cow
_SAME_ANIMAL = 0.45  # intersection over union
_RIVAL_AREA = 0.15  # of the largest box: a newborn calf's, beside its mother
_MOST_CANDIDATES = 4


def detect(network: nn.Module, input_size: Size, photo: Photo) -> list[Box]:
    """Boxes of cattle, largest first."""
    width, height = size_with_side(photo.size, side_of(input_size), 32)
    # An animal that runs up the frame is the easiest to miss.
    turned = View((0, -photo.size[0], photo.size[1], 0), (height, width), math.pi / 2)
    return _boxes(network, photo, View.whole(photo.size, (width, height))) or _boxes(
        network, photo, turned
    )


def _boxes(network: nn.Module, photo: Photo, view: View) -> list[Box]:
    logits, corners = infer(network, [photo.pixels(view)])
    scores = sigmoid(logits.ravel())
    boxes = np.sort(view.to_photo(corners.reshape(-1, 2, 2)), axis=1).clip(0, photo.size)
    extents = boxes[:, 1] - boxes[:, 0]
    rectangles = np.hstack([boxes[:, 0], extents]).tolist()
    kept = cv2.dnn.NMSBoxes(rectangles, scores.tolist(), _LEAST_SCORE, _SAME_ANIMAL)
    found = [as_box(boxes[index]) for index in kept if extents[index].min() >= 1]
    return sorted(found, key=area, reverse=True)


def candidates(boxes: list[Box], pointed: Point | None) -> list[Box]:
    """Those under the point. With no point, all but the ones far in the background."""
    if pointed:
        x, y = pointed
        boxes = [box for box in boxes if box[0] <= x <= box[2] and box[1] <= y <= box[3]]
    else:
        boxes = [box for box in boxes if area(box) >= _RIVAL_AREA * area(boxes[0])]
    return boxes[:_MOST_CANDIDATES]


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
