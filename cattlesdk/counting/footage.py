"""Reads a video file: its frames, upright and by their own clock."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from cattlesdk.arrays import Pixels
from cattlesdk.errors import UnreadableInputError
from cattlesdk.geometry import size_within

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer

# Camera files only: FFmpeg would also follow a playlist to other files and hosts.
_CONTAINERS = {"format_whitelist": "mov,avi,matroska"}


@dataclass(frozen=True)
class Still:
    seconds: float
    frame: "VideoFrame"

    def pixels(self, longest: int = 1 << 16) -> Pixels:
        width, height = size_within((self.frame.width, self.frame.height), longest)
        turns = 0
        with suppress(ValueError):  # some files hold a display matrix that gives no angle
            turns = self.frame.rotation // 90
        return np.rot90(self.frame.to_ndarray(format="rgb24", width=width, height=height), turns)


@dataclass(frozen=True)
class Header:
    seconds: float | None
    recorded_at: datetime | None
    pixels: int  # in a frame


def read_header(path: str) -> Header:
    with _opened(path) as container:
        recorded_at = None
        with suppress(KeyError, ValueError):
            recorded_at = datetime.fromisoformat(container.metadata["creation_time"]).astimezone()
        stream, seconds = (
            container.streams.video[0].codec_context,
            container.duration and container.duration / 1e6,
        )
        return Header(seconds, recorded_at, stream.width * stream.height)


def read_stills(path: str) -> Iterator[Still]:
    start = None
    with _opened(path) as container:
        for frame in container.decode(video=0):
            if frame.time is None:
                raise UnreadableInputError(f"{path} has frames with no time. Save it as an MP4.")
            start = frame.time if start is None else start
            yield Still(round(frame.time - start, 6), frame)
    if start is None:
        raise UnreadableInputError(f"{path} holds no video frames.")


@contextmanager
def _opened(path: str) -> Iterator["InputContainer"]:
    if not find_spec("av"):
        raise UnreadableInputError(f"{path} can't be read: videos need cattlesdk's video extra.")
    import av

    try:
        with open(path, "rb") as file, av.open(file, "r", options=_CONTAINERS) as container:
            if not container.streams.video:
                raise UnreadableInputError(f"{path} holds no video frames.")
            yield container
    except (av.FFmpegError, OSError) as error:
        cause = f"as an MP4, MOV, AVI or MKV video: {error.strerror}"
        raise UnreadableInputError(f"{path} can't be read {cause}.") from error
