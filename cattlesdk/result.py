"""What every result carries."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from PIL import Image

from cattlesdk.arrays import Pixels, Size


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(ABC):
    image_size: Size  # width, height, after the EXIF rotation
    taken_at: datetime | None  # from EXIF
    model_version: str
    preview: Pixels = field(repr=False)  # the photo at up to 1280 px, for drawing

    @abstractmethod
    def draw(self) -> Image.Image: ...

    @abstractmethod
    def summary(self) -> str:
        """The answer in one line."""

    def to_dict(self) -> dict[str, Any]:
        """The attributes as JSON types, without the maps."""
        return {
            "image_size": list(self.image_size),
            "taken_at": self.taken_at.isoformat() if self.taken_at else None,
            "model_version": self.model_version,
        }
