"""Moves a quadrilateral's sides onto edges, to a fraction of a pixel."""

import cv2
import numpy as np

from cattlesdk.arrays import Floats
from cattlesdk.geometry import View, sample
from cattlesdk.photo import Photo

_ALONG = np.linspace(0.2, 0.8, 24)  # corners are rounded, or cut off by a box's side
_ACROSS = np.linspace(-1, 1, 41)
_PATCH = 256
_SNAP_REACH = 0.03  # of the longer side


def enclose(corners: Floats, points: Floats) -> Floats:
    """Each side slid out, or in, until it just touches the points."""
    beyond = np.einsum("spx,sx->sp", points - corners[:, None], _outward(corners)).max(1)
    return _moved(corners, np.column_stack([beyond, beyond]))


def fit_to_mask(corners: Floats, inside: Floats, reach: float) -> Floats:
    """`inside` runs from 0 to 1. Its edge is looked for `reach` pixels either way."""
    offsets = (2 * _profiles(inside, corners, reach).mean(-1) - 1) * reach
    middle, slope = np.polynomial.polynomial.polyfit(_ALONG, offsets.T, 1)
    return _moved(corners, np.column_stack([middle, middle + slope]))


def snap_to_photo(corners: Floats, photo: Photo) -> Floats:
    """Onto the clearest straight edges nearby, in as many pixels as the photo has."""
    view = View.around(corners, (_PATCH, _PATCH), margin=0.1)
    corners = view.from_photo(corners)
    reach = _SNAP_REACH * np.linalg.norm(corners - np.roll(corners, 1, 0), axis=1).max()
    # Blurred by a pixel of the photo's, or the steps between them would pass for edges.
    colours = cv2.GaussianBlur(
        photo.pixels(view).astype(np.float32), (0, 0), max(0.8, 0.5 / view.step[0])
    )
    change = np.gradient(_profiles(colours, corners, reach), axis=2)
    clarity = np.sqrt(np.linalg.norm(change, axis=-1))  # the root: a long edge beats a strong bit
    ends = np.stack(np.meshgrid(_ACROSS, _ACROSS), axis=-1).reshape(-1, 2)
    lines = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * _ALONG
    steps = np.rint((lines + 1) / 2 * (len(_ACROSS) - 1)).astype(int)
    # A box's print and its side have edges too, so the start keeps a say.
    nearness = np.exp(-0.6 * np.square(ends).mean(1))
    scores = clarity[:, np.arange(len(_ALONG)), steps].mean(-1) * nearness
    return view.to_photo(_moved(corners, reach * ends[scores.argmax(1)]))


def _profiles(values: Floats, corners: Floats, reach: float) -> Floats:
    """(4, along, across, ...): samples across each side, from the inside out."""
    starts = corners[:, None] + (np.roll(corners, -1, 0) - corners)[:, None] * _ALONG[:, None]
    points = starts[:, :, None] + reach * _outward(corners)[:, None, None] * _ACROSS[:, None]
    return sample(values, points)


def _outward(corners: Floats) -> Floats:
    normals = (np.roll(corners, -1, 0) - corners) @ [[0, -1], [1, 0]]
    normals *= np.sign((normals * (corners - corners.mean(0))).sum(1, keepdims=True))
    return normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9)


def _moved(corners: Floats, offsets: Floats) -> Floats:
    """The corners after each side's two ends have moved outward by `offsets`, which is (4, 2)."""
    ends = (
        np.stack([corners, np.roll(corners, -1, 0)], 1)
        + offsets[..., None] * _outward(corners)[:, None]
    )
    lines = np.cross(*np.pad(ends, ((0, 0), (0, 0), (0, 1)), constant_values=1).swapaxes(0, 1))
    meetings = np.cross(np.roll(lines, 1, 0), lines)
    return meetings[:, :2] / (meetings[:, 2:] + 1e-12)
