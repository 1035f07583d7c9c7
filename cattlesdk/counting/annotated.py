"""A copy of a video with its counts drawn on, as H.264 that a browser plays."""

import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from cattlesdk.counting.footage import Still, read_stills
from cattlesdk.counting.video import Frame
from cattlesdk.drawing import Canvas
from cattlesdk.photo import PREVIEW_SIDE

_TICK = Fraction(1, 1000)


def annotate(frames: Iterator[Frame], source: str, target: Path) -> Iterator[Frame]:
    """Passes `frames` on, and writes `target` when they end. It has no sound and no metadata."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as staging:
        partial = Path(staging, "copy.mp4")
        with av.open(partial, "w", options={"movflags": "faststart"}) as container:
            stream = container.add_stream(
                "libx264", options={"preset": "superfast", "crf": "24"}, time_base=_TICK
            )
            assert isinstance(stream, av.VideoStream)
            marks, latest, upcoming = None, -1, next(frames, None)
            # The video is read a second time, in step, so no frame waits in memory for its count.
            for still in read_stills(source):
                picture = _picture(still)
                if latest < 0:
                    stream.codec_context.width, stream.codec_context.height = picture.size
                if upcoming and still.seconds >= upcoming.seconds:
                    yield upcoming
                    marks, upcoming = _marks(upcoming, picture), next(frames, None)
                if marks and marks.size == picture.size:
                    picture.paste(marks, mask=marks)
                frame = av.VideoFrame.from_ndarray(np.asarray(picture))
                latest = max(latest + 1, round(still.seconds / _TICK))
                frame.pts, frame.time_base = latest, _TICK
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        partial.replace(target)


def _picture(still: Still) -> Image.Image:
    pixels = still.pixels(PREVIEW_SIDE)
    height, width = (length // 2 * 2 for length in pixels.shape[:2])  # as H.264 needs
    return Image.fromarray(pixels[:height, :width])


def _marks(frame: Frame, picture: Image.Image) -> Image.Image | None:
    if not frame.result:
        return None
    canvas = Canvas(Image.new("RGBA", picture.size), frame.result.image_size)
    frame.result.mark(canvas, numbered=False)
    canvas.caption(f"{frame.smoothed_count} cattle")
    return canvas.image
