"""What the commands do with one file."""

import hashlib
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from cattlesdk import CattleCounter, Zones
from cattlesdk.counting.footage import read_header
from cattlesdk.counting.video import Timeline
from cattlesdk.errors import CattleError
from cattlesdk.photo import PhotoSource
from cattlesdk.predictor import attempt
from cattlesdk.result import Result
from cattlesdk.times import time_of


@dataclass(frozen=True)
class Answer:
    """For a photo, or for one frame of a video."""

    outcome: Result | CattleError
    sha256: str | None
    taken: tuple[datetime | None, str | None]  # the time, and where it came from
    seconds: float | None = None
    smoothed_count: int | None = None


@dataclass(frozen=True)
class Task:
    file: Path
    drawing: Path | None
    settings: str  # a fingerprint of whatever else can change its answer
    # What the table has for this file, model and settings: the latest second, by SHA-256.
    done: dict[str, float]

    def is_done(self, sha256: str, past_second: float = -1) -> bool:
        drawn = self.drawing is None or self.drawing.exists()
        return drawn and sha256 in self.done and self.done[sha256] >= past_second


def answer_photo(task: Task, predict: Callable[[PhotoSource], Result]) -> list[Answer]:
    """Empty if it is done already. The file is read once, as a camera may be overwriting it."""
    source: PhotoSource
    try:
        source = io.BytesIO(task.file.read_bytes())
        source.name, sha256 = str(task.file), hashlib.sha256(source.getvalue()).hexdigest()
    except OSError:  # predict will say why
        source, sha256 = task.file, None
    if sha256 and task.is_done(sha256):
        return []
    item = attempt(predict, source)
    if item.result and task.drawing:
        item.result.draw().save(task.drawing, quality=90)
    outcome = item.result or item.error
    assert outcome
    return [
        Answer(outcome, sha256, time_of(task.file, item.result.taken_at if item.result else None))
    ]


def answer_video(
    task: Task, counter: CattleCounter, every: float, zones: Zones | None
) -> Iterator[Answer | Timeline]:
    """Each frame's answer, then the whole."""
    sha256, timeline = None, Timeline()
    try:
        header = read_header(str(task.file))
        with task.file.open("rb") as content:
            sha256 = hashlib.file_digest(content, "sha256").hexdigest()
        if header.seconds and task.is_done(sha256, header.seconds - every - 0.05):
            return
        start, source = time_of(task.file, header.recorded_at, "video")
        for frame in counter.predict_video(
            task.file, every_seconds=every, zones=zones, annotated=task.drawing
        ):
            outcome, taken_at = (
                frame.result or frame.error,
                start and start + timedelta(seconds=int(frame.seconds)),
            )
            assert outcome
            timeline.add(frame)
            yield Answer(outcome, sha256, (taken_at, source), frame.seconds, frame.smoothed_count)
    except CattleError as error:
        yield Answer(error, sha256, time_of(task.file, None))
        return
    if task.drawing:
        timeline.plot().save(task.drawing.with_suffix(".png"))
    yield timeline
