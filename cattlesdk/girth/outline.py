"""Stage 2: one animal's mask, keypoints and posture."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from torch import nn

from cattlesdk.arrays import Box, Floats, Pixels, Point, Size
from cattlesdk.geometry import View, as_box, corners_of, sample
from cattlesdk.girth.networks.outline import GROUND, KEYPOINTS, REFERENCE
from cattlesdk.inference import infer
from cattlesdk.photo import Photo

CROP_MARGIN = 0.06
LINES = ("girth", "flank")  # each runs from a keypoint on the spine to one on the belly
_MOST_ROUGH_LOOKS = 3
_NEARLY_UPRIGHT = math.radians(20)
_LEVEL = math.radians(8)  # a standing animal's lines lean this much in a level photo
_SNAP_REACH = 0.14  # of the chest's depth


@dataclass(frozen=True)
class Outline:
    view: View
    body: Floats  # on the view's grid: the chance of this animal, its sticker included
    sticker: Floats
    keypoints: dict[str, Floats]  # in the photo
    posture: Floats  # the chance of each Posture

    @cached_property
    def contour(self) -> Floats:
        """(n, 2): the centres of the body's outermost pixels, in the photo."""
        inside = (self.body > 0.5).astype(np.uint8)
        contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        return self.view.to_photo(np.concatenate(contours).reshape(-1, 2) + 0.5)

    @property
    def box(self) -> Box:
        half_pixel = self.view.step / 2
        return as_box([self.contour.min(0) - half_pixel, self.contour.max(0) + half_pixel])

    def holds(self, points: Floats) -> Floats:
        inside = self.view.from_photo(points)
        in_view = ((inside >= 0) & (inside <= self.view.size)).all(-1)
        return np.asarray(in_view & (sample(self.body, inside) > 0.5))

    def covers(self, point: Floats | Point) -> bool:
        return bool(self.holds(np.array([point])).all())

    @property
    def upright(self) -> bool:
        """Whether its back is at the top of the photo."""
        return abs(upright_turn(self.keypoints)) < math.radians(35)

    def span(self, start: str, end: str) -> float:
        """Pixels between two keypoints."""
        return float(np.linalg.norm(self.keypoints[start] - self.keypoints[end]))


def trace(network: nn.Module, input_size: Size, photo: Photo, box: Box) -> Outline | None:
    """Outline the animal in `box`, at any angle; None if nothing there looks like one."""
    # A detector's box may miss a head or a hoof, so a rough look only frames the last one.
    points, turn = corners_of(box), math.pi / 2 * (box[3] - box[1] > box[2] - box[0])
    for _ in range(_MOST_ROUGH_LOOKS):
        view = View.around(points, input_size, 1.5 * CROP_MARGIN, turn)
        if not (rough := _look(network, photo, view, mirrored_too=False)):
            return None
        points, turn = rough.contour, upright_turn(rough.keypoints)
        if math.cos(turn - view.turn) > math.cos(_NEARLY_UPRIGHT):
            break
    view = View.around(points, input_size, CROP_MARGIN, turn * (abs(turn) > _LEVEL))
    return _look(network, photo, view, mirrored_too=True)


def upright_turn(keypoints: dict[str, Floats]) -> float:
    """The turn of a view in which the animal's back is at the top."""
    x, y = np.sum([keypoints[f"{line}_bottom"] - keypoints[f"{line}_top"] for line in LINES], 0)
    return math.atan2(-x, y)


def _look(network: nn.Module, photo: Photo, view: View, *, mirrored_too: bool) -> Outline | None:
    """The mean of the crop and its mirror image makes left and right measure alike."""
    pixels = photo.pixels(view)
    masks, _, keypoints, postures = infer(network, [pixels, pixels[:, ::-1]][: 1 + mirrored_too])
    masks[1:], keypoints[1:, :, 0] = masks[1:, ..., ::-1], view.size[0] - keypoints[1:, :, 0]
    classes = _softmax(masks.mean(0))
    in_photo = view.within(photo.size)
    own = _largest_part((classes[GROUND] < 0.5) & in_photo)
    if own is None:
        return None
    body = (1 - classes[GROUND]) * (own & in_photo)
    points = snap_to_outline(dict(zip(KEYPOINTS, keypoints.mean(0), strict=True)), body)
    return Outline(
        view,
        body,
        classes[REFERENCE] * own,
        {name: view.to_photo(point) for name, point in points.items()},
        _softmax(postures.mean(0)),
    )


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(0))
    return np.asarray(odds / odds.sum(0))


def _largest_part(inside: Pixels) -> Pixels | None:
    """With a rim, which also joins what a rope or a rail has parted."""
    grown = cv2.dilate(inside.astype(np.uint8), np.ones((7, 7), np.uint8))
    parts, labels, stats, _ = cv2.connectedComponentsWithStats(grown)
    return labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax() if parts > 1 else None


def snap_to_outline(keypoints: dict[str, Floats], body: Floats) -> dict[str, Floats]:
    """Slide the points that belong on the outline onto it. `body` is 0.5 at its edge."""
    snapped = dict(keypoints)
    down = _SNAP_REACH * (keypoints["girth_bottom"] - keypoints["girth_top"])
    back = _SNAP_REACH * (keypoints["flank_bottom"] - keypoints["girth_bottom"])
    for name in ("girth_top", "withers", "flank_top"):
        snapped[name] = _first_exit(body, keypoints[name], -down, 0 * back)
    # These lie in the notch beside a leg, where a single line might run on down the leg's edge.
    for name, to_belly in (("girth_bottom", back), ("flank_bottom", -back)):
        snapped[name] = _first_exit(body, keypoints[name], down, to_belly)
    return snapped


def _first_exit(body: Floats, point: Floats, reach: Floats, aside: Floats) -> Floats:
    """`point`, moved along `reach` to where the first of a band of such lines leaves the body.

    It stays where it is if none does, as when a leg hides the belly.
    """
    along, across = np.linspace(-1, 1, 65), np.linspace(0, 1, 5)
    inside = sample(body, point + across[:, None, None] * aside + along[:, None] * reach) - 0.5
    lines, steps = np.nonzero((inside[:, :-1] > 0) & (inside[:, 1:] <= 0))
    if not len(lines):
        return point
    before, after = inside[lines, steps], inside[lines, steps + 1]
    return point + reach * (along[steps] + before / (before - after) * (along[1] - along[0])).min()
