"""One photo's corrected points, as the page saves them and `python -m train count` reads them."""

from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveInt, ValidationError

from cattlesdk.arrays import Point
from cattlesdk.settings import Settings

SUFFIX = ".points.json"


class PointLabels(Settings):
    format_version: Literal[1]
    image: str  # the photo's name
    sha256: str | None = None  # which finds the photo if it has another name by now
    image_size: tuple[PositiveInt, PositiveInt]
    points: list[Point]

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_text("utf-8-sig", "replace"))
        except ValidationError as error:
            first = error.errors()[0]
            raise ValueError(
                f"{path}, {'.'.join(map(str, first['loc']))}: {first['msg']}."
            ) from None
