"""Turns away a photo that can't give a right answer, and says how to retake it."""

import numpy as np

from cattlesdk.arrays import Floats, Size
from cattlesdk.errors import Reason, UnusablePhotoError
from cattlesdk.girth.networks.outline import Posture
from cattlesdk.girth.outline import Outline

_ADVICE: dict[Reason, str] = {
    "no_cow": "Photograph one animal's side, so that it fills most of the frame.",
    "several_cows": "Point at the one to measure, or retake the photo with it alone.",
    "cow_cut_off": "Step back until the whole animal is in the frame.",
    "cow_too_small": "Come closer, or use a larger photo, so that the animal fills the frame.",
    "not_side_view": (
        "Face a standing animal's side squarely. A lying one must be flat on its side, seen from "
        "above."
    ),
    "view_too_steep": "Hold the camera higher and over the animal, with the reference beside it.",
    "reference_not_found": (
        "Lay it flat and in full view, unlike in colour to what is under it: beside a lying "
        "animal, or on the flank. Or point at it."
    ),
    "reference_misplaced": (
        "Put a standing animal's reference on its flank. Put a lying one's on the ground beside "
        "it, and take the photo from above, from behind its back."
    ),
    "reference_too_small": "Come closer, or use a larger reference.",
    "several_references": "Leave only one in view, or point at the one to use.",
    "implausible_size": "Check the reference's size, which is in centimetres.",
}
_LEAST_CHEST_PIXELS = 48
_LENGTH_PER_DEPTH = (1.55, 3.2)  # side-on cattle run from 1.85 to 2.65
_GIRTH_CM = (50, 300)
_GIRTH_PER_SIZE = (1.9, 2.5)  # wider than any breed's


def refusal(reason: Reason, cause: str) -> UnusablePhotoError:
    return UnusablePhotoError(reason, f"{cause} {_ADVICE[reason]}")


def check_view(outline: Outline, image_size: Size) -> None:
    """The whole trunk is in the frame, large enough and side on."""
    depth = outline.span("girth_top", "girth_bottom")
    if min(np.ptp(outline.contour, axis=0)) < 1.5 * _LEAST_CHEST_PIXELS:
        raise refusal("cow_too_small", "The animal is too small in the photo.")
    back, down = _edge_contacts(outline, image_size).T
    on_trunk = (back > -0.05) & (down < 0.9)
    if on_trunk.sum() * outline.view.step[0] > 0.25 * depth:
        raise refusal("cow_cut_off", "The edge of the photo cuts the animal's trunk.")
    if outline.posture.argmax() != Posture.SIDE_ON:
        raise refusal("not_side_view", "The photo doesn't show the animal from the side.")
    if depth < _LEAST_CHEST_PIXELS:
        raise refusal("cow_too_small", "The animal is too small in the photo.")


def forelegs_in_frame(outline: Outline, image_size: Size) -> bool:
    """If they are, a hind hoof at the photo's edge can't be far past it."""
    back, down = _edge_contacts(outline, image_size).T
    return not ((back > -0.3) & (back < 0.6) & (down >= 0.9)).any()


def check_proportions(length_per_depth: float) -> None:
    if not _LENGTH_PER_DEPTH[0] < length_per_depth < _LENGTH_PER_DEPTH[1]:
        raise refusal("not_side_view", "The animal is at a slant to the camera.")


def check_size(size_cm: float) -> None:
    """Rules out an object before any formula is asked. See `Trunk.size`."""
    check_girth(float(np.clip(np.mean(_GIRTH_CM), *np.multiply(_GIRTH_PER_SIZE, size_cm))))


def check_girth(girth_cm: float) -> None:
    if not _GIRTH_CM[0] <= girth_cm <= _GIRTH_CM[1]:
        limits = "{} to {} cm".format(*_GIRTH_CM)
        raise refusal("implausible_size", f"At this scale the girth would be outside {limits}.")


def _edge_contacts(outline: Outline, image_size: Size) -> Floats:
    """Where the body meets the photo's edge, in the trunk's own coordinates.

    The first runs from 0 at the shoulder to 1 at the pin bone, the second from 0 at the spine to 1
    at the belly.
    """
    contour, named = outline.contour, outline.keypoints
    to_edge = np.minimum(contour, image_size - contour).min(1)
    contacts = contour[to_edge < 2 * outline.view.step[0]]
    starts = np.array([named["shoulder"], named["girth_top"]])
    axes = np.array([named["pin"], named["girth_bottom"]]) - starts
    return np.asarray(
        ((contacts[:, None] - starts) * axes).sum(-1) / (np.square(axes).sum(-1) + 1e-9)
    )
