"""A count over time."""

import math
import statistics
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from cattlesdk.arrays import Pixels
from cattlesdk.counting.result import CountResult
from cattlesdk.errors import UnreadableInputError, UnusablePhotoError

_SMOOTHED_FRAMES = 5
# Camera files only: FFmpeg would also follow a playlist to other files and hosts.
_CONTAINERS = {"format_whitelist": "mov,avi,matroska"}


@dataclass(frozen=True)
class Frame:
    """A frame that shows nothing, as in a fade to black, has an `error` and no counts."""

    seconds: float
    result: CountResult | None
    smoothed_count: int | None  # the median of the latest five counts
    error: UnusablePhotoError | None


def count_frames(
    path: str, every_seconds: float, count: Callable[[Pixels], CountResult]
) -> Iterator[Frame]:
    recent: deque[int] = deque(maxlen=_SMOOTHED_FRAMES)
    for seconds, pixels in _frames(path, every_seconds):
        try:
            result = count(pixels)
        except UnusablePhotoError as error:
            yield Frame(seconds, None, None, error.with_traceback(None))
        else:
            recent.append(result.count)
            yield Frame(seconds, result, statistics.median_low(recent), None)


def _frames(path: str, every_seconds: float) -> Iterator[tuple[float, Pixels]]:
    if not find_spec("av"):
        raise UnreadableInputError(f"{path} can't be read: videos need cattlesdk's video extra.")
    import av

    start, latest = None, -1
    try:
        with open(path, "rb") as file, av.open(file, "r", options=_CONTAINERS) as container:
            for frame in container.decode(video=0) if container.streams.video else ():
                start = frame.time if start is None else start
                seconds = round(frame.time - start, 6)
                period = math.floor(seconds / every_seconds + 1e-4)
                if period > latest:
                    latest = period
                    yield seconds, np.rot90(frame.to_ndarray(format="rgb24"), frame.rotation // 90)
    except (av.FFmpegError, OSError) as error:
        cause = f"as an MP4, MOV, AVI or MKV video: {error.strerror}"
        raise UnreadableInputError(f"{path} can't be read {cause}.") from error
    if start is None:
        raise UnreadableInputError(f"{path} holds no video frames.")
