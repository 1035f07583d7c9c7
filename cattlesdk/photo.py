"""The one loader: any input becomes an upright RGB Photo, decoded no larger than is needed."""

import math
import os
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
from PIL import ExifTags, Image

from cattlesdk import decoding
from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.geometry import View, corners_of, scale_of, side_of, size_within, warp

PhotoSource = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | Floats

MEAN_GREY = 114  # fills what lies outside the photo: about zero to a network
PREVIEW_SIDE = 1280
# Decoding a JPEG any smaller saves little, and most photos would then be decoded twice.
_LEAST_DECODED_SIDE = 800
_LARGEST_KEPT_SIDE = 10_000  # past this, the smaller copies must make room for a larger one
# EXIF orientation -> transpose, then step through rows and columns.
_ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


class Photo:
    """`size` and all coordinates are those of the full photo after its EXIF rotation."""

    def __init__(self, source: PhotoSource) -> None:
        self.name = name_of(source)
        self._halved: dict[int, Pixels] = {}  # by how many times
        with decoding.reading(self.name):
            image, encoded = _open(source)
            # Only JPEG can decode at a reduced size, so only it is worth putting off.
            self._jpeg = encoded if image.format in ("JPEG", "MPO") else None
            if self._jpeg is None:
                image.load()
            exif = image.getexif()
            self._orientation = _ORIENTATIONS.get(exif.get(ExifTags.Base.Orientation, 1))
            if self._jpeg is None:
                self._halved[0] = self._upright(decoding.to_rgb(image))
            camera = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        turned = self._orientation and self._orientation[0]
        self.size: Size = (image.height, image.width) if turned else image.size
        self.taken_at = _taken_at(camera)
        focal = camera.get(ExifTags.Base.FocalLengthIn35mmFilm)
        self.focal_length_35mm = focal if isinstance(focal, int) and focal > 0 else None

    def pixels(self, view: View) -> Pixels:
        # Within the photo, repeat its edge, or enlarging it would blend the fill into its rim.
        corners = view.to_photo(corners_of((0, 0, *view.size)))
        within = (corners > -1e-6).all() and (corners < np.add(self.size, 1e-6)).all()
        border = cv2.BORDER_REPLICATE if within else cv2.BORDER_CONSTANT
        return self.warp(view.matrix, view.size, border)

    def preview(self) -> Pixels:
        """The whole photo, small enough for a result to keep and draw on."""
        return self.pixels(View.whole(self.size, size_within(self.size, PREVIEW_SIDE)))

    def warp(self, matrix: Floats, size: Size, border: int = cv2.BORDER_CONSTANT) -> Pixels:
        """Sample through a (2, 3) matrix, from a copy small enough that nothing aliases."""
        pixels = self._halve(max(0, math.floor(0.15 - math.log2(scale_of(matrix)))))
        to_photo = np.divide(self.size, pixels.shape[1::-1])
        return warp(pixels, matrix * [*to_photo, 1], size, fill=MEAN_GREY, border=border)

    def _halve(self, times: int) -> Pixels:
        if times not in self._halved:
            worth_decoding = times <= 3 and side_of(self.size) / 2**times >= _LEAST_DECODED_SIDE
            if self._jpeg and (times == 0 or worth_decoding):
                if side_of(self.size) > _LARGEST_KEPT_SIDE:
                    self._halved.clear()
                self._halved[times] = self._decode(self._jpeg, times)
            else:
                finer = self._halve(times - 1)
                size = [max(1, length // 2) for length in finer.shape[1::-1]]
                self._halved[times] = cv2.resize(finer, size, interpolation=cv2.INTER_AREA)
        return self._halved[times]

    def _decode(self, jpeg: bytes, times: int) -> Pixels:
        with decoding.reading(self.name):
            image = decoding.open_encoded(jpeg)
            image.draft(None, (image.width >> times, image.height >> times))
            pixels = decoding.to_rgb(image)
        image.close()
        return self._upright(pixels)

    def _upright(self, pixels: Pixels) -> Pixels:
        if self._orientation is None:
            return pixels
        transpose, rows, columns = self._orientation
        turned = cv2.transpose(pixels) if transpose else pixels
        for axis, step in enumerate((rows, columns)):
            if step < 0:
                cv2.flip(turned, axis, turned)  # in place, as a mosaic has no room for a copy
        return turned


def name_of(source: PhotoSource) -> str:
    """What to call an input in a message."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None) or getattr(source, "filename", None)
    if isinstance(name, str):
        return name
    return "The array" if isinstance(source, np.ndarray) else "The input"


def _open(source: PhotoSource) -> tuple[Image.Image, bytes | None]:
    if isinstance(source, np.ndarray):
        return decoding.from_array(source), None
    if isinstance(source, Image.Image):
        decoding.check_size(source.size)
        return source, None
    encoded: object = source
    if isinstance(source, str | os.PathLike):
        encoded = Path(source).read_bytes()
    elif hasattr(source, "read") and isinstance(source.read(0), bytes):
        encoded = source.read()
    if not isinstance(encoded, bytes | bytearray | memoryview):
        kinds = "a path, bytes, a binary file, a PIL image or an array"
        raise TypeError(f"A photo is {kinds}, not {type(source).__name__}.")
    encoded = bytes(encoded)
    return decoding.open_encoded(encoded), encoded


def _taken_at(camera: dict[int, Any]) -> datetime | None:
    time, offset = (
        str(camera.get(tag, "")).strip("\0 ")
        for tag in (ExifTags.Base.DateTimeOriginal, ExifTags.Base.OffsetTimeOriginal)
    )
    try:  # EXIF writes dates with colons, and unknown offsets as one bare colon
        return datetime.fromisoformat(time.replace(":", "-", 2) + offset.strip(":"))
    except ValueError:  # no clock, or one that was never set
        return None
