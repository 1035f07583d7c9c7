"""Marks on a result's preview. Pictures start from bare pixels, so they carry no GPS position."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from cattlesdk.arrays import Floats, Size
from cattlesdk.geometry import View, side_of, size_with_side, size_within
from cattlesdk.photo import PREVIEW_SIDE
from cattlesdk.result import Result

Colour = tuple[int, int, int]
WHITE, YELLOW, CYAN, MAGENTA = (255, 255, 255), (255, 214, 0), (0, 220, 255), (255, 60, 200)
_LEAST_SIDE = 480  # a smaller photo is enlarged, or the text would hide it


def drawn_size(result: Result, longest: int = PREVIEW_SIDE) -> Size:
    size = size_within((result.preview.shape[1], result.preview.shape[0]), longest)
    return size_with_side(size, max(side_of(size), _LEAST_SIDE))


def side_by_side(pictures: dict[str, Image.Image], columns: int = 3) -> Image.Image:
    """Pictures of one size, each under its name."""
    width, height = next(iter(pictures.values())).size
    sheet = Image.new("RGB", (columns * width, math.ceil(len(pictures) / columns) * height))
    for number, (name, picture) in enumerate(pictures.items()):
        canvas = Canvas(picture.copy(), picture.size)
        canvas.caption(name)
        sheet.paste(canvas.image, (number % columns * width, number // columns * height))
    return sheet


class Canvas:
    """Takes the photo's own coordinates, and maps that cover the whole photo."""

    def __init__(self, image: Image.Image, image_size: Size) -> None:
        """`image` shows a whole photo of `image_size`."""
        self.image, self._view = image, View.whole(image_size, image.size)
        self._pen = ImageDraw.Draw(image, "RGBA")
        self._unit = side_of(image.size) / 220

    @classmethod
    def of(cls, result: Result, longest: int = PREVIEW_SIDE) -> "Canvas":
        size = drawn_size(result, longest)
        return cls(Image.fromarray(cv2.resize(result.preview, size)), result.image_size)

    def heatmap(self, heat: Floats) -> None:
        """`heat` runs from 0 to 1."""
        levels = cv2.resize((255 * heat).astype(np.uint8), self.image.size)
        colours = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO)[..., ::-1]
        opacity = cv2.LUT(levels, np.interp(range(256), (20, 110), (0, 140)).astype(np.uint8))
        self.image.paste(Image.fromarray(colours), mask=Image.fromarray(opacity))

    def colour_scale(self, values: Floats, low: float, high: float, unit: str) -> None:
        """Red for `low` and blue for `high`, with a labelled bar along the bottom."""
        width, height = self.image.size
        heat = cv2.resize(
            np.interp(values, (low, high), (240, 20)).astype(np.uint8), (width, height)
        )
        bar = round(11 * self._unit)
        heat[-bar:] = np.linspace(240, 20, width)
        opacity = np.full_like(heat, 200)
        opacity[-bar:] = 255
        colours = cv2.applyColorMap(heat, cv2.COLORMAP_TURBO)[..., ::-1]
        self.image.paste(Image.fromarray(colours), mask=Image.fromarray(opacity))
        for share, anchor in ((0.01, "lm"), (0.5, "mm"), (0.99, "rm")):
            label = f"{low + share * (high - low):.0f} {unit}"
            self._text(np.array([share * width, height - bar / 2]), label, 7.5, anchor)

    def tint(self, where: Floats, colour: Colour) -> None:
        opacity = cv2.resize(np.uint8(110) * where, self.image.size)
        self.image.paste(colour, mask=Image.fromarray(opacity))

    def line(self, points: ArrayLike, colour: Colour, *, closed: bool = False) -> None:
        corners = self._view.from_photo(points).tolist()
        path = corners + corners[:1] * closed
        self._pen.line(path, "black", round(self._unit * 0.7) + 2)
        self._pen.line(path, colour, round(self._unit * 0.7))

    def dots(self, points: ArrayLike, colour: Colour, labels: Sequence[str] = ()) -> None:
        centres = self._view.from_photo(points)
        radius = self._unit * (1 if len(centres) < 200 else 0.5)
        for centre in centres.tolist():
            self._pen.circle(centre, radius, colour, "black")
        for centre, label in zip(centres, labels, strict=False):
            self._text(centre + np.multiply(radius, (1.2, -1)), label, 3.6, "ls")

    def label(self, point: ArrayLike, text: str) -> None:
        self._text(self._view.from_photo(point), text, 4.5, "mm")

    def caption(self, text: str) -> None:
        font = ImageFont.load_default(min(6.5 * self._unit, 1.7 * self.image.width / len(text)))
        corner = (2 * self._unit, 1.5 * self._unit)
        _, _, right, bottom = self._pen.textbbox(corner, text, font)
        self._pen.rectangle((0, 0, right + corner[0], bottom + corner[0]), (0, 0, 0, 170))
        self._pen.text(corner, text, WHITE, font)

    def _text(self, place: Floats, text: str, size: float, anchor: str) -> None:
        font = ImageFont.load_default(size * self._unit)
        self._pen.text(
            place.tolist(), text, WHITE, font, anchor, stroke_width=2, stroke_fill="black"
        )
