"""What the tests know about the project's drawings, so that they need no dataset."""

import io
from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import Image

from cattlesdk.demo.drawn import *  # noqa: F403
from cattlesdk.demo.drawn import PIXELS_PER_CM, cow_on, farmland, softened, to_photo

_KEYPOINTS = {
    "girth_top": (104, 128),
    "girth_bottom": (104, 62),
    "shoulder": (62, 88),
    "pin": (205, 116),
}
HEIGHT_CM, CHEST_DEPTH_CM, STICKER_CM = 129, 66, 12
KEYPOINTS = {name: to_photo(point).astype(float) for name, point in _KEYPOINTS.items()}
STICKER_CENTRE = to_photo((132, 96))


def cow(stickers=(STICKER_CENTRE,)):
    pixels = cow_on(farmland())
    for centre in stickers:
        radius = STICKER_CM * PIXELS_PER_CM // 2
        cv2.circle(pixels, np.array(centre).tolist(), radius, (235, 225, 80), -1)
    return softened(pixels)


def encoded(pixels, kind="PNG", **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def write_video(path, frames_by_millisecond, rotation=0, metadata=()):
    with av.open(path, "w") as container:
        container.metadata.update(metadata)
        stream = container.add_stream("mpeg4", time_base=Fraction(1, 1000), bit_rate=80_000_000)
        stream.codec_context.height, stream.codec_context.width, _ = frames_by_millisecond[0].shape
        stream.set_display_rotation(rotation)
        for millisecond, pixels in frames_by_millisecond.items():
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts, frame.time_base = millisecond, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
