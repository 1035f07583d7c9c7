"""Tells a black, white or covered camera from a scene."""

import cv2
import numpy as np

from cattlesdk.errors import UnusablePhotoError
from cattlesdk.geometry import View, size_with_side
from cattlesdk.photo import Photo

_LEAST_CONTRAST = 1.0  # grey levels


def require_detail(photo: Photo, share: float) -> None:
    """Refuse a photo in which less than `share` of the area shows any structure."""
    view = View.whole(photo.size, size_with_side(photo.size, 224))
    grey = cv2.cvtColor(photo.pixels(view), cv2.COLOR_RGB2GRAY).astype(np.float32)
    # Coarser than a sensor's noise, finer than the glow of light through a cover.
    structure = cv2.GaussianBlur(grey, (0, 0), 1.0) - cv2.GaussianBlur(grey, (0, 0), 2.5)
    if np.mean(np.abs(structure) > _LEAST_CONTRAST) < share:
        raise UnusablePhotoError(
            "no_detail",
            "The photo shows almost no detail. Check that the lens is clear and that there is "
            "neither too little light nor too much, then retake it.",
        )
