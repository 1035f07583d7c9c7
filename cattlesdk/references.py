"""What gives a photo its scale. `str()` and `parse` turn a reference into text and back."""

import re
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Self

from cattlesdk import arguments

__all__ = [
    "A4",
    "BANK_CARD",
    "CIGARETTE_BOX",
    "CIGARETTE_BOX_100",
    "LETTER",
    "Aruco",
    "Rectangle",
    "Reference",
    "Sticker",
    "TwoPoints",
    "WithersHeight",
    "parse",
]

Placement = Literal["ground", "flank"]

_FORMS = (
    "cigarette-box, cigarette-box-100, bank-card, a4, letter, rectangle:WIDTH_CMxHEIGHT_CM, "
    "aruco:SIDE_CM, sticker:DIAMETER_CM, withers:HEIGHT_CM or points:X1,Y1,X2,Y2,LENGTH_CM"
)
_PARTS = re.compile(r"([^:/@]+)(?::([^/@]+))?(?:/\s*(ground|flank)\s*)?(?:@([^,]+),([^,]+))?")


@dataclass(frozen=True)
class Findable:
    """An object in the photo, which is found without help unless `at` says where it is."""

    near: tuple[float, float] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.near is not None:
            object.__setattr__(self, "near", arguments.point(self.near, "The reference's place"))

    def at(self, point: tuple[float, float]) -> Self:
        """A copy that says where to look: a point on the object."""
        return replace(self, near=arguments.point(point, "The reference's place"))

    def _where(self) -> str:
        return f"@{_text(*self.near)}" if self.near else ""


@dataclass(frozen=True)
class Rectangle(Findable):
    """A box, card or sheet that lies flat, its `width_cm` x `height_cm` face up."""

    width_cm: float
    height_cm: float
    thickness_cm: float = 0.0
    placement: Placement = "ground"

    def __post_init__(self) -> None:
        super().__post_init__()
        _keep_positive(self, "width_cm", "height_cm")
        object.__setattr__(
            self, "thickness_cm", arguments.finite(self.thickness_cm, "thickness_cm")
        )
        if self.thickness_cm < 0:
            raise ValueError(f"thickness_cm can't be below zero, as {self.thickness_cm} is.")
        _check_placement(self.placement)

    def on(self, placement: Placement) -> Self:
        """A copy that lies on the "ground", or on the animal's "flank"."""
        return replace(self, placement=placement)

    def __str__(self) -> str:
        plain = replace(self, placement="ground", near=None)
        sizes = [self.width_cm, self.height_cm] + [self.thickness_cm] * bool(self.thickness_cm)
        names = (name for name, named in _NAMED.items() if named == plain)
        name = next(names, f"rectangle:{_text(*sizes).replace(',', 'x')}")
        return name + "/flank" * (self.placement == "flank") + self._where()


@dataclass(frozen=True)
class Aruco(Findable):
    """A printed marker of DICT_4X4_50. `side_cm` is the black square's side."""

    side_cm: float
    placement: Placement | None = None  # None: wherever it is found

    def __post_init__(self) -> None:
        super().__post_init__()
        _keep_positive(self, "side_cm")
        if self.placement is not None:
            _check_placement(self.placement)

    def on(self, placement: Placement) -> Self:
        """A copy that lies on the "ground", or on the animal's "flank"."""
        return replace(self, placement=placement)

    def __str__(self) -> str:
        placement = f"/{self.placement}" if self.placement else ""
        return f"aruco:{_text(self.side_cm)}{placement}{self._where()}"


@dataclass(frozen=True)
class Sticker(Findable):
    """A round sticker on the animal's flank."""

    diameter_cm: float
    placement: ClassVar[Placement] = "flank"

    def __post_init__(self) -> None:
        super().__post_init__()
        _keep_positive(self, "diameter_cm")

    def __str__(self) -> str:
        return f"sticker:{_text(self.diameter_cm)}{self._where()}"


@dataclass(frozen=True)
class WithersHeight:
    """The height of a standing animal, from the ground to the top of its shoulders."""

    height_cm: float

    def __post_init__(self) -> None:
        _keep_positive(self, "height_cm")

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
        _keep_positive(self, "length_cm")
        if self.start == self.end:
            raise ValueError("The two points must differ.")

    def __str__(self) -> str:
        return f"points:{_text(*self.start, *self.end, self.length_cm)}"


Reference = Rectangle | Aruco | Sticker | WithersHeight | TwoPoints


def parse(text: str) -> Reference:
    """The inverse of `str()`: "cigarette-box", "bank-card/flank@640,480", "withers:121", ..."""
    if not isinstance(text, str):
        raise TypeError(f"parse takes text, not {text!r}.")
    problem = ValueError(f"{text!r} is not a reference. Write {_FORMS}, with a point for decimals.")
    if not (parts := _PARTS.fullmatch(text.lower())):
        raise problem
    kind, sizes, placement, *place = parts.groups()
    kind = re.sub(r"[\s_]+", "-", kind.strip())
    try:
        words = sizes.split("x" if kind == "rectangle" else ",") if sizes else []
        numbers, near = [float(word) for word in words], [float(word) for word in place if word]
    except ValueError:
        raise problem from None
    found: Rectangle | Aruco | Sticker
    match kind, numbers, placement, near:
        case "withers", [height], None, []:
            return WithersHeight(height)
        case "points", [x1, y1, x2, y2, length], None, []:
            return TwoPoints((x1, y1), (x2, y2), length)
        case "sticker", [diameter], None | "flank", _:
            found = Sticker(diameter)
        case "aruco", [side], _, _:
            found = Aruco(side, placement)  # type: ignore[arg-type]
        case "rectangle", [width, height, *thickness], _, _ if len(thickness) < 2:
            found = Rectangle(width, height, sum(thickness), placement or "ground")  # type: ignore[arg-type]
        case _, [], _, _ if kind in _NAMED:
            found = _NAMED[kind].on(placement or "ground")  # type: ignore[arg-type]
        case _:
            raise problem
    return found.at((near[0], near[1])) if near else found


def _keep_positive(reference: object, *names: str) -> None:
    for name in names:
        object.__setattr__(reference, name, arguments.positive(getattr(reference, name), name))


def _check_placement(placement: str) -> None:
    if placement not in ("ground", "flank"):
        raise ValueError(f'placement must be "ground" or "flank", not {placement!r}.')


def _text(*numbers: float) -> str:
    return ",".join(repr(number).removesuffix(".0") for number in numbers)


CIGARETTE_BOX = Rectangle(8.8, 5.5, 2.2)  # king size
CIGARETTE_BOX_100 = Rectangle(10.0, 5.5, 2.2)  # "100s"
BANK_CARD = Rectangle(8.56, 5.398, 0.076)  # ISO/IEC 7810 ID-1
A4 = Rectangle(29.7, 21.0)
LETTER = Rectangle(27.94, 21.59)
_NAMED = {
    "cigarette-box": CIGARETTE_BOX,
    "cigarette-box-100": CIGARETTE_BOX_100,
    "bank-card": BANK_CARD,
    "a4": A4,
    "letter": LETTER,
}
