"""From files and arrays, in whatever form, to 8-bit RGB."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec

import numpy as np
from PIL import Image, UnidentifiedImageError

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.errors import UnreadableInputError

MAX_MEGAPIXELS = 250
MIN_SIDE = 32
_STRIP_PIXELS = 1 << 21
_pillow_limit_lock = threading.Lock()


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises into one error that names the input."""
    try:
        yield
    except UnidentifiedImageError:
        heic = "HEIC" if "HEIF" in _formats() else "HEIC (which needs cattlesdk's heic extra)"
        kinds = f"JPEG, PNG, WebP, TIFF, BMP, GIF, AVIF or {heic}"
        raise UnreadableInputError(f"{name} is not a {kinds} image.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UnreadableInputError(f"{name} can't be read: {cause}.") from error


def open_encoded(encoded: bytes) -> Image.Image:
    """Its pixels are decoded when they are first used."""
    image = read_header(encoded)
    if image.format == "TIFF":  # which meets Pillow's limit again as it loads
        with _without_pillow_limit():
            image.load()
    return image


def read_header(encoded: bytes, most_megapixels: int = MAX_MEGAPIXELS) -> Image.Image:
    if not encoded:
        raise ValueError("the file is empty")
    with _without_pillow_limit():
        image = Image.open(io.BytesIO(encoded), formats=_formats())
    check_size(image.size, most_megapixels)
    return image


def check_size(size: Size, most_megapixels: int = MAX_MEGAPIXELS) -> None:
    width, height = size
    if min(size) < MIN_SIDE:
        raise ValueError(f"it is {width} x {height} pixels, and each side needs {MIN_SIDE} or more")
    if width * height > most_megapixels * 1e6:
        raise ValueError(f"it is {width} x {height} pixels, over {most_megapixels} megapixels")


def from_array(array: Floats) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (3,), (4,)):
        raise ValueError(f"its shape is {array.shape}, not (h, w, 3), (h, w, 4) or (h, w)")
    check_size((array.shape[1], array.shape[0]))
    return Image.fromarray(_eight_bit(array))


def to_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255, not scale them
        image = Image.fromarray(_eight_bit(np.asarray(image)))
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    rows = max(1, _STRIP_PIXELS // image.width)  # whole, a mosaic would be copied three times over
    for top in range(0, image.height, rows):
        box = (0, top, image.width, min(top + rows, image.height))
        strip = image.crop(box) if rows < image.height else image
        if strip.has_transparency_data:  # what nobody can see is not counted
            rgba = np.asarray(strip.convert("RGBA"))
            pixels[top : top + rows] = rgba[..., :3] * (rgba[..., 3:] > 0)
        else:
            pixels[top : top + rows] = np.asarray(
                strip if strip.mode == "RGB" else strip.convert("RGB")
            )
    return pixels


def _eight_bit(values: Floats) -> Pixels:
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind not in "uif":
        raise ValueError(f"its values are {values.dtype}, not numbers")
    low, high = values.min(), values.max()
    if not np.isfinite([low, high]).all():
        raise ValueError("it holds NaN or infinite values")
    ranges = (1, 255) if values.dtype.kind == "f" else (255, 65535)
    if low < 0 or high > ranges[-1]:
        raise ValueError(f"its values run from {low} to {high}, outside 0 to {ranges[-1]}")
    white = ranges[0] if high <= ranges[0] else ranges[1]
    return np.asarray(np.rint(values * np.float32(255 / white)), np.uint8)


@cache
def _formats() -> tuple[str, ...]:
    """What cameras write. Pillow knows more, one of which would run Ghostscript."""
    formats = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")
    if not find_spec("pillow_heif"):
        return formats
    import pillow_heif

    pillow_heif.register_heif_opener()
    return (*formats, "HEIF")


@contextmanager
def _without_pillow_limit() -> Iterator[None]:
    """Pillow's limit is below ours, and process-wide, so it is lifted only for a moment."""
    with _pillow_limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit
