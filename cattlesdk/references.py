"""What gives a photo its scale. `str()` and `parse` turn a reference into text and back."""

from dataclasses import dataclass, field, replace
from typing import Self

from cattlesdk import arguments

__all__ = ["Reference", "Sticker", "TwoPoints", "WithersHeight", "parse"]

_FORMS = "sticker:DIAMETER_CM, withers:HEIGHT_CM or points:X1,Y1,X2,Y2,LENGTH_CM"


@dataclass(frozen=True)
class Sticker:
    """A round sticker on the animal's flank."""

    diameter_cm: float
    near: tuple[float, float] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "diameter_cm", arguments.positive(self.diameter_cm, "diameter_cm"))
        if self.near is not None:
            object.__setattr__(self, "near", arguments.point(self.near, "The sticker's place"))

    def at(self, point: tuple[float, float]) -> Self:
        """A copy that says where to look: a point on the sticker."""
        return replace(self, near=point)

    def __str__(self) -> str:
        return f"sticker:{_text(self.diameter_cm)}" + (f"@{_text(*self.near)}" if self.near else "")


@dataclass(frozen=True)
class WithersHeight:
    """The height of a standing animal, from the ground to the top of its shoulders."""

    height_cm: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "height_cm", arguments.positive(self.height_cm, "height_cm"))

    def __str__(self) -> str:
        return f"withers:{_text(self.height_cm)}"


@dataclass(frozen=True)
class TwoPoints:
    """Two points in the photo, a known length apart and as far from the camera as the spine."""

    start: tuple[float, float]
    end: tuple[float, float]
    length_cm: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", arguments.point(self.start, "start"))
        object.__setattr__(self, "end", arguments.point(self.end, "end"))
        object.__setattr__(self, "length_cm", arguments.positive(self.length_cm, "length_cm"))
        if self.start == self.end:
            raise ValueError("The two points must differ.")

    def __str__(self) -> str:
        return f"points:{_text(*self.start, *self.end, self.length_cm)}"


Reference = Sticker | WithersHeight | TwoPoints


def parse(text: str) -> Reference:
    """The inverse of `str()`: "sticker:10.16", "sticker:10.16@640,480", "withers:121", ..."""
    if not isinstance(text, str):
        raise TypeError(f"parse takes text, not {text!r}.")
    kind, _, details = text.partition(":")
    problem = ValueError(f"{text!r} is not a reference. Write {_FORMS}, with a point for decimals.")
    try:
        numbers = [[float(word) for word in group.split(",")] for group in details.split("@")]
    except ValueError:
        raise problem from None
    match kind.strip().lower(), numbers:
        case "sticker", [[diameter]]:
            return Sticker(diameter)
        case "sticker", [[diameter], [x, y]]:
            return Sticker(diameter).at((x, y))
        case "withers", [[height]]:
            return WithersHeight(height)
        case "points", [[x1, y1, x2, y2, length]]:
            return TwoPoints((x1, y1), (x2, y2), length)
    raise problem


def _text(*numbers: float) -> str:
    return ",".join(repr(number).removesuffix(".0") for number in numbers)
