import numpy as np
import pytest

from cattlesdk import UnreadableInputError
from cattlesdk.counting.video import steadied
from tests import drawn
from tests.drawn import write_video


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


@pytest.mark.parametrize("container", ["mp4", "MOV", "avi", "mkv"])
def test_every_container_gives_the_same_count(counter, paddock, tmp_path, container):
    path = write_video(tmp_path / f"yard.{container}", {0: paddock, 40: paddock})
    assert [frame.result.count for frame in counter.predict_video(path)] == [6]


def test_two_counts_that_take_turns_do_not_flicker_and_a_real_change_shows():
    counts, shown = [6, 6, 6, 7, 6, 7, 7, 6, 7, 6, 12, 12, 12, 12], [0]
    for end in range(1, len(counts) + 1):
        shown.append(steadied(shown[-1], counts[:end][-5:]))
    assert set(shown[1:12]) == {6} and shown[-1] == 12


def test_the_copy_never_overwrites_the_video(counter, paddock, tmp_path):
    path = write_video(tmp_path / "yard.mp4", {0: paddock})
    with pytest.raises(ValueError, match="overwrite"):
        counter.predict_video(path, annotated=path)
