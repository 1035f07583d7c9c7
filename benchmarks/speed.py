"""Times the SDK, the command line and the page, from the file on disk to the answer.

python benchmarks/speed.py HERD_PHOTO COW_PHOTO
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer
from gradio_client import Client, handle_file
from PIL import Image

from cattlesdk import CattleCounter, GirthEstimator, references
from cattlesdk.demo.app import serve
from cattlesdk.geometry import size_with_side

MEGAPIXELS = (0.3, 2, 12, 48)
FOLDER = 20  # photos; the command's start is timed apart, and taken off


def seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def command_line(words: list[str], photo: Path, copies: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for index in range(copies):
            Path(folder, f"{index}.jpg").symlink_to(photo)
        command = [str(Path(sys.executable).with_name("cattle")), *words, folder]
        return seconds(partial(subprocess.run, command, check=True, capture_output=True), 1)


def main(herd_photo: Path, cow_photo: Path) -> None:
    """COW_PHOTO shows one standing animal, whole, from the side."""
    measure = partial(GirthEstimator().predict, reference=references.WithersHeight(120))
    jobs: list[tuple[list[str], Path, Callable[[Path], object], tuple[object, ...]]] = [
        (["count"], herd_photo, CattleCounter().predict, ()),
        (["girth", "--reference=withers:120"], cow_photo, measure, ("withers", 120, "unknown", "")),
    ]
    page = serve(block=False)
    with tempfile.TemporaryDirectory() as scratch:
        client = Client(
            page.local_url or "", verbose=False, analytics_enabled=False, download_files=scratch
        )
        print("| Job | Megapixels | SDK, ms | Page, ms | Command, ms a photo | Its start, s |")
        for words, original, predict, fields in jobs:
            for megapixels in MEGAPIXELS:
                photo, image = Path(scratch, "photo.jpg"), Image.open(original).convert("RGB")
                image.resize(size_with_side(image.size, 1000 * megapixels**0.5)).save(
                    photo, quality=90
                )
                sdk = seconds(partial(predict, photo), 9)
                web = seconds(
                    partial(client.predict, handle_file(photo), *fields, api_name=f"/{words[0]}"), 5
                )
                one, many = (command_line(words, photo, copies) for copies in (1, 1 + FOLDER))
                each = (many - one) / FOLDER
                times = " | ".join(f"{1000 * value:.0f}" for value in (sdk, web, each))
                print(f"| {words[0]} | {megapixels} | {times} | {one - each:.1f} |")
    page.close()


if __name__ == "__main__":
    typer.run(main)
