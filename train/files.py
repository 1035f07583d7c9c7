"""Finding and reading the files that every dataset is made of."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import loadmat

from cattlesdk.arrays import Floats, Pixels
from cattlesdk.photo import Photo

cached_photo = cache(Photo)  # each is decoded once, at the sizes that are asked for


def files_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise FileNotFoundError(f"{folder} is missing. docs/training.md says where to get it.")
    return sorted(folder.iterdir())


def mat_points(path: Path) -> Floats:
    """(n, 2), as the pasture set stores them, or as ShanghaiTech does."""
    stored = loadmat(path, simplify_cells=True)
    points = stored["image_info"]["location"] if "image_info" in stored else stored["annPoints"]
    return np.reshape(points, (-1, 2)).astype(np.float64)


def yolo_boxes(image: Path) -> Floats:
    """The boxes of an image in a YOLO folder: (n, 4) x0, y0, x1, y1, as shares of its size."""
    words = (image.parents[1] / "labels" / f"{image.stem}.txt").read_text().split()
    rows = np.array(words, dtype=np.float64).reshape(-1, 5)
    centres, halves = rows[:, 1:3], rows[:, 3:] / 2
    return np.hstack([centres - halves, centres + halves])


def write_yolo(folder: Path, name: str, pixels: Pixels, boxes: Floats) -> None:
    """Add a photo to a YOLO folder. `boxes` is (n, 4) x0, y0, x1, y1 in pixels."""
    for kind in ("images", "labels"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    corners = boxes.reshape(-1, 2, 2) / pixels.shape[1::-1]
    rows = np.hstack([np.zeros((len(corners), 1)), corners.mean(1), np.ptp(corners, axis=1)])
    np.savetxt(folder / "labels" / f"{name}.txt", rows, "%.5g")
    Image.fromarray(pixels).save(folder / "images" / f"{name}.jpg", quality=92)
