"""Stage 3: centimetres for each pixel, at the distance of the animal's spine."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cattlesdk.arrays import Floats, Size
from cattlesdk.girth.checks import forelegs_in_frame, refusal
from cattlesdk.girth.outline import Outline
from cattlesdk.girth.sticker import Disc
from cattlesdk.references import Sticker, TwoPoints, WithersHeight

_USUAL_FOCAL_35MM = 26.0  # a phone's main camera
_FILM_DIAGONAL_MM = math.hypot(36, 24)
_HALF_WIDTH_PER_DEPTH = 0.35  # from the flank to the spine's plane
_LEAST_STICKER_PIXELS = 14
_LEAST_LINE_PIXELS = 30
_LEAST_HEIGHT_PER_DEPTH = 1.35  # any less, and grass, mud or a wall hides the legs


@dataclass(frozen=True)
class Scale:
    cm_per_pixel: float
    error: float  # a relative standard deviation, beyond what the breed's own error holds
    ends: Floats  # (2, 2): the line in the photo that was measured
    from_hooves: bool = False


def from_sticker(
    sticker: Sticker, disc: Disc, outline: Outline, image_size: Size, focal_35mm: float | None
) -> Scale:
    if disc.diameter < _LEAST_STICKER_PIXELS:
        raise refusal(
            "reference_too_small", f"The sticker is only {disc.diameter:.0f} pixels wide."
        )
    focal = (focal_35mm or _USUAL_FOCAL_35MM) / _FILM_DIAGONAL_MM * math.hypot(*image_size)
    # The flank is nearer than the outline by half the body's width. As a share of the outline's
    # distance, that is the same half-width in pixels over the focal length in pixels.
    nearer = min(_HALF_WIDTH_PER_DEPTH * outline.span("girth_top", "girth_bottom") / focal, 0.4)
    error = math.hypot(1 / disc.diameter, nearer * (0.25 if focal_35mm else 0.45))
    longer = disc.radii[np.linalg.norm(disc.radii, axis=1).argmax()]
    ends = np.array([disc.centre - longer, disc.centre + longer])
    return Scale(sticker.diameter_cm / disc.diameter / (1 - nearer), error, ends)


def choose_disc(sticker: Sticker, discs: list[Disc]) -> Disc:
    if sticker.near:
        discs = [disc for disc in discs if disc.reach(sticker.near) < 2]
    if not discs:
        place = "at that point" if sticker.near else "on the animal"
        raise refusal("reference_not_found", f"No round sticker was found {place}.")
    if len(discs) > 1:
        raise refusal("several_references", "There are several round marks on the animal.")
    return discs[0]


def from_points(points: TwoPoints) -> Scale:
    pixels = math.dist(points.start, points.end)
    if pixels < _LEAST_LINE_PIXELS:
        raise refusal("reference_too_small", f"The two points are only {pixels:.0f} pixels apart.")
    error = math.hypot(3 / pixels, 0.03)  # placing the points, and judging the spine's distance
    return Scale(points.length_cm / pixels, error, np.array([points.start, points.end]))


def from_height(withers: WithersHeight, outline: Outline, image_size: Size) -> Scale:
    plumb = plumb_line(outline, image_size)
    if plumb is None:
        raise refusal("cow_cut_off", "A height needs the hooves, and they are not in view.")
    return Scale(withers.height_cm / math.dist(*plumb), 0.0, plumb, from_hooves=True)


def plumb_line(outline: Outline, image_size: Size) -> Floats | None:
    """(2, 2): from the back straight down to the ground. None if the hooves can't be seen.

    The ground runs through the lowest fore and hind hoof. The line is taken at the middle of the
    back, where a lifted hoof or a lowered head matters less than at the withers.
    """
    if not forelegs_in_frame(outline, image_size):
        return None
    named = outline.keypoints
    top = (named["girth_top"] + named["flank_top"]) / 2
    hull = cv2.convexHull(outline.contour.astype(np.float32)).reshape(-1, 2)
    edges = np.stack([hull, np.roll(hull, 1, axis=0)], axis=1)
    beneath = edges[(edges[..., 0].min(1) <= top[0]) & (top[0] < edges[..., 0].max(1))]
    if not len(beneath):
        return None
    start, end = beneath[beneath[..., 1].sum(1).argmax()]
    along = (end - start) / np.linalg.norm(end - start)
    foot = start + along * np.dot(top - start, along)
    tall_enough = math.dist(top, foot) > _LEAST_HEIGHT_PER_DEPTH * outline.span(
        "girth_top", "girth_bottom"
    )
    return np.array([top, foot]) if tall_enough else None
