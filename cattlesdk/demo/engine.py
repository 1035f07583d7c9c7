"""The models behind the page, and the limits on what visitors send them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cattlesdk import (
    CattleCounter,
    CattleError,
    CountResult,
    GirthEstimator,
    GirthResult,
    Timeline,
    UnreadableInputError,
    Zones,
    decoding,
)
from cattlesdk.counting.footage import read_header

MOST_MEGAPIXELS, MOST_SECONDS, MOST_PHOTOS = 50, 120, 100
_MOST_VIDEO_MEGAPIXELS = 9  # 4K
OnGpu = Callable[[Callable[..., Any]], Callable[..., Any]]


class Engine:
    def __init__(
        self, counter: CattleCounter, estimator: GirthEstimator, on_gpu: OnGpu | None = None
    ) -> None:
        """`on_gpu` wraps what needs the models. ZeroGPU runs that in another process."""

        def watch(path: str, **options: Any) -> Timeline:
            timeline = Timeline()
            for frame in counter.predict_video(path, **options):
                _check_length(path, frame.seconds)  # a header may not tell
                timeline.add(frame)
            return timeline

        jobs: dict[str, Callable[..., Any]] = {
            "count": counter.predict,
            "girth": estimator.predict,
            "video": watch,
        }

        def run(job: str, path: str, options: dict[str, Any]) -> Any:
            try:
                return jobs[job](path, **options)
            except (CattleError, ValueError) as error:  # returned, to cross that gap whole
                return error

        self._run = on_gpu(run) if on_gpu else _on_own_threads(run)

    def count(self, path: str, zones: Zones | None = None) -> CountResult:
        _check_photo(path)
        herd: CountResult = self._answer("count", path, zones=zones)
        return herd

    def measure(self, path: str, **options: Any) -> GirthResult:
        _check_photo(path)
        cow: GirthResult = self._answer("girth", path, **options)
        return cow

    def watch(self, path: str, zones: Zones | None, annotated: Path) -> Timeline:
        header = read_header(path)
        _check_length(path, header.seconds or 0)
        if header.pixels > _MOST_VIDEO_MEGAPIXELS * 1e6:
            raise UnreadableInputError(f"{path} is larger than 4K. Use `cattle count` for it.")
        timeline: Timeline = self._answer("video", path, zones=zones, annotated=annotated)
        return timeline

    def _answer(self, job: str, path: str, **options: Any) -> Any:
        if isinstance(outcome := self._run(job, path, options), Exception):
            raise outcome
        return outcome


def _on_own_threads(run: Callable[..., Any]) -> Callable[..., Any]:
    """Each thread that runs a network keeps hundreds of megabytes, and Gradio has forty."""
    photos, videos = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    return lambda job, *rest: (
        (videos if job == "video" else photos).submit(run, job, *rest).result()
    )


def _check_photo(path: str) -> None:
    with decoding.reading(path):
        decoding.read_header(Path(path).read_bytes(), MOST_MEGAPIXELS)


def _check_length(path: str, seconds: float) -> None:
    if seconds > MOST_SECONDS + 1:
        raise UnreadableInputError(f"{path} is over two minutes long. Use `cattle count` for it.")
