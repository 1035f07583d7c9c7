"""Finds printed ArUco markers."""

import cv2
import numpy as np

from cattlesdk.geometry import View, size_within
from cattlesdk.girth.edges import snap_to_photo
from cattlesdk.girth.marks import Mark
from cattlesdk.photo import Photo

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_LONGEST = 2048


def find_markers(photo: Photo) -> list[Mark]:
    view = View.whole(photo.size, size_within(photo.size, _LONGEST))
    grey = cv2.cvtColor(photo.pixels(view), cv2.COLOR_RGB2GRAY)
    options = cv2.aruco.DetectorParameters()
    options.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    options.maxErroneousBitsInBorderRate = 0.1  # the default finds markers in gravel
    detector = cv2.aruco.ArucoDetector(DICTIONARY, options)
    found = np.reshape(detector.detectMarkers(grey)[0], (-1, 4, 2)) + 0.5
    if not len(found):  # a selfie camera mirrors, and a mirrored marker is no marker
        found = np.reshape(detector.detectMarkers(cv2.flip(grey, 1))[0], (-1, 4, 2)) + 0.5
        found[..., 0] = view.size[0] - found[..., 0]
    return [Mark(snap_to_photo(view.to_photo(corners), photo)) for corners in found]
