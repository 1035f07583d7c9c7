"""Finds boxes, cards and sheets on and around an animal."""

import math

import cv2
import numpy as np
from torch import nn

from cattlesdk.arrays import Floats, Size
from cattlesdk.geometry import View, as_box, sigmoid, size_with_side
from cattlesdk.girth.edges import fit_to_mask, snap_to_photo
from cattlesdk.girth.marks import Mark
from cattlesdk.girth.outline import Outline
from cattlesdk.inference import infer
from cattlesdk.photo import Photo
from cattlesdk.references import Rectangle

CLOSE_SHARE = 0.56  # of a close look, that the rectangle's diagonal spans
_USUAL_CHEST_CM = 52
_SEARCH_REACH = 2.5  # chest depths from the animal
_LEAST_HINT, _MOST_HINTS = 0.12, 8
_LEAST_BELIEF, _LEAST_BELIEF_POINTED = 0.8, 0.5
_LEAST_OVERLAP = 0.88  # of a quadrilateral with the mask that it was fitted to


def find_rectangles(
    network: nn.Module, input_size: Size, photo: Photo, outline: Outline, wanted: Rectangle
) -> list[Mark]:
    """Rectangles of any proportions, the likeliest first. `wanted` sets the scale of the search."""
    diagonal_cm = math.hypot(wanted.width_cm, wanted.height_cm)
    expected = diagonal_cm * outline.span("girth_top", "girth_bottom") / _USUAL_CHEST_CM
    # A cigarette box is shown 26 pixels across. What is larger is shown larger, if by less.
    hints = _search(network, photo, outline, 8 * math.sqrt(diagonal_cm) / expected)
    if wanted.near:
        hints = [(at, size) for at, size in hints if math.dist(at, wanted.near) < size]
        hints += [(np.array(wanted.near), expected * factor) for factor in (0.6, 1, 1.7)]
    least = _LEAST_BELIEF_POINTED if wanted.near else _LEAST_BELIEF
    found = []
    for centre, diagonal in hints:
        rough, belief = _look(network, input_size, photo, centre, diagonal, turns=1)
        if rough and belief > least / 2:
            mark, belief = _look(
                network, input_size, photo, rough.centre, math.hypot(*rough.sides), turns=4
            )
            if mark and belief > least:
                found.append((belief, mark))
    marks: list[Mark] = []
    for _, mark in sorted(found, key=lambda pair: -pair[0]):
        if all(other.reach(mark.centre) > 1 for other in marks):
            marks.append(Mark(snap_to_photo(mark.corners, photo)))
    return marks


def _search(
    network: nn.Module, photo: Photo, outline: Outline, zoom: float
) -> list[tuple[Floats, float]]:
    """The centre and diagonal of whatever may be a rectangle."""
    reach = _SEARCH_REACH * outline.span("girth_top", "girth_bottom")
    corners = (np.reshape(outline.box, (2, 2)) + [[-reach], [reach]]).clip(0, photo.size)
    width, height = np.ptp(corners, axis=0).tolist()
    side = min(zoom * math.sqrt(width * height), 1280)
    view = View(as_box(corners), size_with_side((width, height), side, 16))
    chances = sigmoid(infer(network, [photo.pixels(view)])[0][0])
    count, parts, stats, centres = cv2.connectedComponentsWithStats(
        np.uint8(1) * (chances > _LEAST_HINT)
    )
    masses = np.bincount(parts.ravel(), chances.ravel(), count)
    return [
        (
            view.to_photo(centres[part] + 0.5),
            1.45 * math.sqrt(stats[part, cv2.CC_STAT_AREA]) * view.step[0],
        )
        for part in 1 + np.argsort(-masses[1:])[:_MOST_HINTS]
        if masses[part] > 4
    ]


def _look(
    network: nn.Module, size: Size, photo: Photo, centre: Floats, diagonal: float, turns: int
) -> tuple[Mark | None, float]:
    """The rectangle in the middle of a close view, and the network's belief in it."""
    half = diagonal / CLOSE_SHARE / 2
    view = View(as_box([centre - half, centre + half]), size)
    pixels = photo.pixels(view)
    (logits,) = infer(network, [np.rot90(pixels, turn) for turn in range(turns)])
    chances = sigmoid(np.mean([np.rot90(each, -turn) for turn, each in enumerate(logits)], 0))
    contours, _ = cv2.findContours(
        np.uint8(1) * (chances > 0.4), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    middle = size[0] / 2, size[1] / 2
    contour = max(contours, key=lambda each: cv2.pointPolygonTest(each, middle, True), default=None)
    if contour is None or cv2.contourArea(contour) < 100 or len(cv2.convexHull(contour)) < 4:
        return None, 0
    corners = cv2.approxPolyN(contour.astype(np.float32), 4).reshape(4, 2) + 0.5
    for reach in (5, 3):
        corners = fit_to_mask(corners, chances, reach)
    if not Mark(corners).is_convex() or np.abs(corners).max() > 2 * size[0]:
        return None, 0
    fitted, seen = (
        cv2.fillPoly(np.zeros(size[::-1], np.uint8), [each], (1,)) > 0
        for each in (corners.astype(np.int32), contour)
    )
    if not fitted.any():
        return None, 0
    mark, belief = Mark(view.to_photo(corners)), float(np.median(chances[fitted]))
    whole = (corners > 0).all() and (mark.corners > 0).all() and (mark.corners < photo.size).all()
    sound = whole and (fitted & seen).sum() > _LEAST_OVERLAP * (fitted | seen).sum()
    return mark, belief if sound or turns == 1 else 0
