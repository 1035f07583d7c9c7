"""Finds boxes, cards and sheets on and around an animal."""

import math
from dataclasses import replace

import cv2
import numpy as np
from torch import nn

from cattlesdk.arrays import Floats, Size
from cattlesdk.geometry import View, as_box, sigmoid, size_with_side
from cattlesdk.girth.edges import enclose, fit_to_mask, snap_to_photo
from cattlesdk.girth.marks import Mark
from cattlesdk.girth.outline import Outline
from cattlesdk.inference import infer
from cattlesdk.photo import Photo
from cattlesdk.references import Rectangle

CLOSE_SHARE = 0.56  # of a close look, that the rectangle's diagonal spans
_USUAL_CHEST_CM = 52
_SEARCH_REACH = 2.5  # chest depths from the animal
_LEAST_HINT, _MOST_HINTS = 0.12, 8
_LEAST_BELIEF, _LEAST_BELIEF_POINTED = 0.81, 0.55
_LEAST_OVERLAP = 0.86  # of the quadrilateral with the mask; a circle's is 0.79


def find_rectangles(
    network: nn.Module, input_size: Size, photo: Photo, outline: Outline, wanted: Rectangle
) -> list[Mark]:
    """Rectangles of any proportions, the likeliest first. `wanted` sets the scale of the search."""
    diagonal_cm = math.hypot(wanted.width_cm, wanted.height_cm)
    expected = diagonal_cm * outline.span("girth_top", "girth_bottom") / _USUAL_CHEST_CM
    # A cigarette box is shown 29 pixels across. What is larger is shown larger, if by less.
    hints = _search(network, photo, outline, 9 * math.sqrt(diagonal_cm) / expected)
    if wanted.near:
        hints = [hint for hint in hints if math.dist(hint[0], wanted.near) < hint[1]]
        hints += [(np.array(wanted.near), expected * factor, 0.5) for factor in (0.6, 1, 1.7)]
    least = _LEAST_BELIEF_POINTED if wanted.near else _LEAST_BELIEF
    found = []
    for centre, diagonal, chance in hints:
        rough = _look(network, input_size, photo, centre, diagonal, turns=1)
        if rough and rough.belief > least - 0.3:
            mark = _look(network, input_size, photo, rough.centre, math.hypot(*rough.sides), 4)
            if mark and (belief := mark.belief - 0.08 * (1 - chance)) > least:
                found.append(replace(mark, belief=belief))
    marks: list[Mark] = []
    for mark in sorted(found, key=lambda each: -each.belief):
        if all(other.reach(mark.centre) > 1 for other in marks):
            marks.append(replace(mark, corners=snap_to_photo(mark.corners, photo)))
    return marks


def _search(
    network: nn.Module, photo: Photo, outline: Outline, zoom: float
) -> list[tuple[Floats, float, float]]:
    """The centre, diagonal and best chance of whatever may be a rectangle."""
    reach = _SEARCH_REACH * outline.span("girth_top", "girth_bottom")
    corners = (np.reshape(outline.box, (2, 2)) + [[-reach], [reach]]).clip(0, photo.size)
    width, height = np.ptp(corners, axis=0).tolist()
    side = min(zoom * math.sqrt(width * height), 1280)
    view = View(as_box(corners), size_with_side((width, height), side, 16))
    chances = sigmoid(infer(network, [photo.pixels(view)])[0][0, 1])
    count, parts, stats, centres = cv2.connectedComponentsWithStats(
        np.uint8(1) * (chances > _LEAST_HINT)
    )
    masses = np.bincount(parts.ravel(), chances.ravel(), count)
    return [
        (
            view.to_photo(centres[part] + 0.5),
            1.45 * math.sqrt(stats[part, cv2.CC_STAT_AREA]) * view.step[0],
            float(chances[parts == part].max()),
        )
        for part in 1 + np.argsort(-masses[1:])[:_MOST_HINTS]
        if masses[part] > 4
    ]


def _look(
    network: nn.Module, size: Size, photo: Photo, centre: Floats, diagonal: float, turns: int
) -> Mark | None:
    """The rectangle in the middle of a close view."""
    half = diagonal / CLOSE_SHARE / 2
    view = View(as_box([centre - half, centre + half]), size)
    pixels = photo.pixels(view)
    (logits,) = infer(network, [np.rot90(pixels, turn) for turn in range(turns)])
    upright = [np.rot90(each, -turn, (1, 2)) for turn, each in enumerate(logits)]
    face, whole = sigmoid(np.mean(upright, 0))
    if (contour := _middle_contour(whole)) is None:
        return None
    # A box's sides make its outline a hexagon. Its face tells which four edges are the box's own.
    starts = [each for each in (contour, _middle_contour(face)) if each is not None]
    seen = _filled(contour, size)
    corners = max(
        (_enclosing(each, contour, whole) for each in starts), key=lambda each: _overlap(each, seen)
    )
    mark = Mark(view.to_photo(corners))
    if not mark.is_convex() or not (np.abs(mark.corners / photo.size - 0.5) < 0.498).all():
        return None
    # The network marks a box crisply, and wavers over stones and scraps.
    wavering = float((whole * (1 - whole)).sum() / seen.sum())
    belief = 1 - wavering - 2 * max(0, _LEAST_OVERLAP - _overlap(corners, seen))
    return replace(mark, belief=belief, face_share=float(face[seen].sum() / whole[seen].sum()))


def _middle_contour(chances: Floats) -> Floats | None:
    contours, _ = cv2.findContours(
        np.uint8(1) * (chances > 0.45), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    middle = chances.shape[1] / 2, chances.shape[0] / 2
    contour = max(contours, key=lambda each: cv2.pointPolygonTest(each, middle, True), default=None)
    if contour is None or cv2.contourArea(contour) < 100 or len(cv2.convexHull(contour)) < 4:
        return None
    return contour


def _enclosing(start: Floats, contour: Floats, chances: Floats) -> Floats:
    """The quadrilateral around `contour` whose sides run as those around `start` do."""
    corners = (
        enclose(cv2.approxPolyN(start.astype(np.float32), 4).reshape(4, 2), contour[:, 0]) + 0.5
    )
    for reach in (4, 2.5):
        corners = fit_to_mask(corners, chances, reach)
    return corners


def _filled(polygon: Floats, size: Size) -> Floats:
    return cv2.fillPoly(np.zeros(size[::-1], np.uint8), [polygon.astype(np.int32)], (1,)) > 0


def _overlap(polygon: Floats, seen: Floats) -> float:
    filled = _filled(np.nan_to_num(polygon).clip(-999, 999), (seen.shape[1], seen.shape[0]))
    return float((filled & seen).sum() / (filled | seen).sum())
