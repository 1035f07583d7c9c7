"""Times cattlesdk and its peers side by side, from the file on disk to the answer.

python benchmarks/speed.py HERD_PHOTO COW_PHOTO

YOLO11n is timed if Ultralytics is installed. It is AGPL, so nothing here depends on it.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path

import av
import numpy as np
import peers
import psutil
import typer
from gradio_client import Client, handle_file
from PIL import Image, ImageOps

from cattlesdk import CattleCounter, GirthEstimator
from cattlesdk.demo.app import serve

SIZES = {"VGA": (640, 480), "1080p": (1920, 1080), "12 MP": (4000, 3000)}


class Job(StrEnum):
    PHOTOS = "photos"
    GIRTH = "girth"
    FOLDER = "folder"
    VIDEO = "video"
    MOSAIC = "mosaic"


def milliseconds(action: Callable[[], object], budget_seconds: float = 2) -> float:
    """The median of as many runs as fit the budget. The first only warms up, unless slow."""
    times: list[float] = []
    while not times or sum(times) < budget_seconds or (len(times) < 3 and times[0] < 5):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[1:] or times)


def command(*words: object) -> tuple[float, float]:
    """Its seconds, and its peak memory in GB."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [Path(sys.executable).with_name("cattle"), *map(str, words)], stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"cattle {words[0]} failed")
    return time.perf_counter() - started, peak / 1e9


def report(name: str, figures: dict[str, float], unit: str = "ms") -> None:
    print(
        f"{name}: " + ", ".join(f"{key} {value:.0f} {unit}" for key, value in figures.items()),
        flush=True,
    )


def report_command(name: str, *words: object) -> float:
    seconds, memory = command(*words)
    print(f"{name}, command line: {seconds:.1f} s, {memory:.2f} GB", flush=True)
    return seconds


def saved(image: Image.Image, size: tuple[int, int], path: Path) -> Path:
    ImageOps.fit(image, size).save(path, quality=90)
    return path


def photos(herd: Image.Image, scratch: Path, client: Client) -> None:
    others = {
        "YOLO11n": peers.yolo(),
        "DETR": peers.transformer("object-detection", "facebook/detr-resnet-50"),
    }
    counter = CattleCounter()
    for name, size in SIZES.items():
        path = saved(herd, size, scratch / "herd.jpg")
        ways: dict[str, peers.Peer | None] = {
            "SDK": counter.predict,
            "page": lambda path: client.predict(handle_file(path), api_name="/count"),
        }
        ways |= others | ({"MSRNet": peers.msrnet()} if name == "1080p" else {})
        report(
            f"Count, {name}",
            {way: milliseconds(partial(run, path)) for way, run in ways.items() if run},
        )
    report_command("Count, one photo", "count", path)


def girth(cow: Image.Image, scratch: Path, client: Client) -> None:
    path = saved(cow, SIZES["12 MP"], scratch / "cow.jpg")
    ways: dict[str, peers.Peer] = {
        "SDK": GirthEstimator().predict,
        "page": lambda path: client.predict(handle_file(path), api_name="/girth"),
        "dpt-large": peers.transformer("depth-estimation", "Intel/dpt-large"),
    }
    report("Girth, 12 MP", {way: milliseconds(partial(run, path)) for way, run in ways.items()})
    report_command("Girth, one photo", "girth", path)


def folder(herd: Image.Image, scratch: Path, count: int) -> None:
    path, counter = saved(herd, SIZES["1080p"], scratch / "herd.jpg"), CattleCounter()
    for copies in (count // 10, count):
        (scratch / str(copies)).mkdir()
        for index in range(copies):
            (scratch / f"{copies}/{index}.jpg").symlink_to(path)
        seconds = report_command(
            f"{copies} photos", "count", scratch / str(copies), "--csv", scratch / f"{copies}.csv"
        )
    loop = milliseconds(partial(counter.predict, path), 5)
    report(
        "Each of them",
        {"command line, its start included": 1000 * seconds / count, "a loop over predict": loop},
    )


def video(herd: Image.Image, scratch: Path) -> None:
    wide = np.asarray(ImageOps.fit(herd, (2040, 1080)))
    with av.open(scratch / "60.mp4", "w") as long, av.open(scratch / "6.mp4", "w") as short:
        for container, seconds in ((short, 6), (long, 60)):
            stream = container.add_stream(
                "libx264", 25, {"preset": "ultrafast"}, width=1920, height=1080
            )
            assert isinstance(stream, av.VideoStream)
            frames = [
                av.VideoFrame.from_ndarray(wide[:, left : left + 1920]).reformat(format="yuv420p")
                for left in range(0, 100, 2)
            ]
            for index in range(25 * seconds):
                frames[index % 50].pts = index
                container.mux(stream.encode(frames[index % 50]))
            container.mux(stream.encode())
    for seconds in (6, 60):
        report_command(f"{seconds} s of 1080p video", "count", scratch / f"{seconds}.mp4")
    report_command("60 s, with the annotated copy", "count", scratch / "60.mp4", "--draw", scratch)


def mosaic(herd: Image.Image, scratch: Path, sizes: list[int]) -> None:
    part = np.asarray(ImageOps.fit(herd, (1250, 800)))  # one megapixel
    for megapixels in sizes:
        Image.fromarray(np.tile(part, (10, megapixels // 10, 1))).save(
            scratch / "mosaic.jpg", quality=90
        )
        report_command(f"A {megapixels} MP mosaic", "count", scratch / "mosaic.jpg")


def main(
    herd_photo: Path,
    cow_photo: Path,
    only: list[Job] | None = None,
    folder_size: int = 1000,
    megapixels: list[int] | None = None,
) -> None:
    """COW_PHOTO shows a lying animal beside a cigarette box."""
    herd, cow = (Image.open(path).convert("RGB") for path in (herd_photo, cow_photo))
    page = serve(block=False)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        client = Client(
            page.local_url or "", verbose=False, analytics_enabled=False, download_files=scratch
        )
        jobs = {
            Job.PHOTOS: partial(photos, herd, scratch, client),
            Job.GIRTH: partial(girth, cow, scratch, client),
            Job.FOLDER: partial(folder, herd, scratch, folder_size),
            Job.VIDEO: partial(video, herd, scratch),
            Job.MOSAIC: partial(mosaic, herd, scratch, megapixels or [10, 100]),
        }
        for job in only or jobs:
            jobs[job]()
    page.close()


if __name__ == "__main__":
    typer.run(main)
