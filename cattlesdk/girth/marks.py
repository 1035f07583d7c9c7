"""A reference object as the photo shows it."""

from dataclasses import dataclass

import cv2
import numpy as np

from cattlesdk.arrays import Floats, Point


@dataclass(frozen=True)
class Mark:
    """A quadrilateral around the whole object. A round sticker's is a square's around it."""

    corners: Floats  # (4, 2), in order round it
    round: bool = False
    belief: float = 1.0  # that it is a reference, and no litter
    face_share: float = 1.0  # of it that seems to be the upper face, and not a box's side

    @property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(0))

    @property
    def sides(self) -> Floats:
        """The mean lengths of its two pairs of sides."""
        return np.linalg.norm(_axes(self.corners), axis=-1)

    @property
    def line(self) -> Floats:
        """(2, 2): through its middle, the longer way."""
        half = _axes(self.corners)[self.sides.argmax()] / 2
        return np.array([self.centre - half, self.centre + half])

    def reach(self, points: Floats | Point) -> Floats:
        """Distance from the centre, where the rim is 1."""
        own = 2 * (points - self.centre) @ np.linalg.pinv(_axes(self.corners))
        return np.asarray(np.linalg.norm(own, 2 if self.round else np.inf, axis=-1))

    def is_convex(self) -> bool:
        return bool(np.isfinite(self.corners).all()) and cv2.isContourConvex(
            self.corners.astype(np.float32)
        )


def stretch(
    corners: Floats, width: float, height: float, lean: Floats | complex = 0
) -> tuple[Floats, Floats]:
    """How a rectangle was scaled to give these (..., 4) corners, which are complex numbers.

    Returns its scale, and its distortion: 0 if its shape was kept, 0.1 if it was squashed by a
    tenth. Tilt shortens one way only, so scale x (1 + distortion / 2) is the scale without it.
    A box seen aslant shows its sides too: its foot seems to lie `lean` from its face.
    """
    first, second, third, fourth = np.moveaxis(corners, -1, 0)
    across, down = (second - first + third - fourth) / 2, (third - second + fourth - first) / 2
    wider, taller = (np.abs((lean * np.conj(side)).real / np.abs(side)) for side in (across, down))
    fits = []
    for one, other in ((width, height), (height, width)):
        with np.errstate(invalid="ignore"):  # corners may be NaN
            x, y = across / (one + wider), down / (other + taller)
        kept, mirrored = np.abs(x - 1j * y) / 2, np.abs(x + 1j * y) / 2
        scale = np.maximum(kept, mirrored)
        fits.append([scale, 2 * np.minimum(kept, mirrored) / scale])
    scale, distortion = np.where(fits[0][1] < fits[1][1], *np.array(fits))
    return scale, distortion


def _axes(corners: Floats) -> Floats:
    return np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) @ corners / 2
