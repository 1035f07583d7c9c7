from fractions import Fraction

import av
import numpy as np
import pytest

from cattlesdk import UnreadableInputError
from tests import drawn


def write_video(path, frames_by_millisecond, rotation=0):
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", time_base=Fraction(1, 1000), bit_rate=80_000_000)
        stream.width, stream.height = drawn.SIZE
        stream.set_display_rotation(rotation)
        for millisecond, pixels in frames_by_millisecond.items():
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts, frame.time_base = millisecond, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def test_frames_are_taken_by_time_and_one_miss_does_not_flicker(counter, paddock, tmp_path):
    black, empty = np.zeros_like(paddock), drawn.field()
    frames = {
        0: black,
        400: paddock,
        1100: paddock,
        1200: paddock,
        2000: paddock,
        4500: empty,
        5000: paddock,
    }
    write_video(tmp_path / "yard.mkv", frames)
    first, *rest = counter.predict_video(tmp_path / "yard.mkv")
    assert (first.result, first.smoothed_count, first.error.reason) == (None, None, "no_detail")
    assert [frame.seconds for frame in rest] == [1.1, 2.0, 4.5, 5.0]
    assert [frame.result.count for frame in rest] == [6, 6, 0, 6]
    assert [frame.smoothed_count for frame in rest] == [6, 6, 6, 6]


@pytest.mark.parametrize(
    "content", [b"", b"not a video", b"ffconcat version 1.0\nfile other.mkv\n"]
)
def test_what_is_no_video_is_named(counter, paddock, tmp_path, content):
    write_video(tmp_path / "other.mkv", {0: paddock})
    (tmp_path / "yard.mp4").write_bytes(content)
    with pytest.raises(UnreadableInputError, match="yard.mp4"):
        list(counter.predict_video(tmp_path / "yard.mp4"))


def test_the_period_must_be_positive(counter):
    with pytest.raises(ValueError, match="every_seconds"):
        counter.predict_video("yard.mp4", every_seconds=0)


def test_a_phones_rotation_is_applied(counter, paddock, tmp_path):
    write_video(tmp_path / "yard.mp4", {0: paddock, 100: paddock}, rotation=-90)
    preview = next(counter.predict_video(tmp_path / "yard.mp4")).result.preview
    assert np.abs(preview.astype(int) - np.rot90(paddock, -1)).mean() < 4
