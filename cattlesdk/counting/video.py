"""A count over time."""

import math
import statistics
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from PIL import Image

from cattlesdk.arrays import Pixels
from cattlesdk.counting.footage import Still, read_stills
from cattlesdk.counting.result import CountResult
from cattlesdk.errors import UnusablePhotoError
from cattlesdk.workers import in_parallel

_SMOOTHED_FRAMES = 5


@dataclass(frozen=True)
class Frame:
    """A frame that shows nothing, as in a fade to black, has an `error` and no counts."""

    seconds: float
    result: CountResult | None
    smoothed_count: int | None  # see `steadied`
    error: UnusablePhotoError | None


@dataclass(frozen=True)
class Timeline:
    """A video's counts without its pictures. Add each frame, then ask for a summary or a plot."""

    counts: list[tuple[float, int, int]] = field(default_factory=list)  # seconds, raw and smoothed

    def add(self, frame: Frame) -> None:
        if frame.result and frame.smoothed_count is not None:
            self.counts.append((frame.seconds, frame.result.count, frame.smoothed_count))

    def summary(self) -> str:
        if not self.counts:
            return "no frame could be counted"
        counts = [smoothed for _, _, smoothed in self.counts]
        spread = f"median of {len(counts)} frames, from {min(counts)} to {max(counts)}"
        return f"{statistics.median_low(counts)} cattle in view ({spread})"

    def plot(self) -> Image.Image:
        from cattlesdk.plots import CountPlot  # matplotlib takes a second to import

        plot = CountPlot()
        seconds, raw, smoothed = ([each[part] for each in self.counts] for part in range(3))
        plot.axes.plot(seconds, raw, ".", color="grey", label="Each frame")
        plot.axes.step(seconds, smoothed, where="post", linewidth=2, label="Smoothed")
        return plot.image(self.summary(), "Seconds")


def count_frames(
    path: str, every_seconds: float, count: Callable[[Pixels], CountResult]
) -> Iterator[Frame]:
    def attempt(still: Still) -> tuple[float, CountResult | UnusablePhotoError]:
        try:
            return still.seconds, count(still.pixels())
        except UnusablePhotoError as error:
            return still.seconds, error.with_traceback(None)

    recent: deque[int] = deque(maxlen=_SMOOTHED_FRAMES)
    shown = 0
    for seconds, outcome in in_parallel(attempt, _first_of_each_period(path, every_seconds)):
        if isinstance(outcome, UnusablePhotoError):
            yield Frame(seconds, None, None, outcome)
        else:
            recent.append(outcome.count)
            shown = steadied(shown, list(recent))
            yield Frame(seconds, outcome, shown, None)


def steadied(shown: int, recent: list[int]) -> int:
    """The count stays until four of the latest five lie on one side of it. Then it is their median.

    A median alone would still flicker between two counts that take turns.
    """
    ordered = sorted(recent)
    if len(ordered) > 3 and ordered[1] <= shown <= ordered[-2]:
        return shown
    return statistics.median_low(ordered)


def _first_of_each_period(path: str, every_seconds: float) -> Iterator[Still]:
    latest = -1
    for still in read_stills(path):
        if (period := math.floor(still.seconds / every_seconds + 1e-4)) > latest:
            latest = period
            yield still
