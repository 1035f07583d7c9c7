"""From what a visitor chose and tapped in the Girth tab to the SDK's options."""

from dataclasses import dataclass
from typing import Any

from cattlesdk import references
from cattlesdk.arrays import Point
from cattlesdk.references import Findable, Rectangle, TwoPoints

REFERENCES = [
    ("Printed marker (recommended)", "aruco"),
    ("Cigarette box, usual (88 mm)", "cigarette-box"),
    ("Cigarette box, 100s (100 mm)", "cigarette-box-100"),
    ("Bank card", "bank-card"),
    ("A4 sheet", "a4"),
    ("Letter sheet", "letter"),
    ("Round sticker on the flank", "sticker"),
    ("Height at the withers", "withers"),
    ("Two points that I tap", "points"),
]
PLACES = [("On the ground", "ground"), ("On the flank", "flank")]
BREEDS = [("Not sure", "unknown"), ("Beef", "beef"), ("Dairy", "dairy"), ("Zebu", "zebu")]
SIZES = {
    "aruco": "The black square's side, in cm",
    "sticker": "The sticker's diameter, in cm",
    "withers": "The animal's height at the withers, in cm",
    "points": "The distance between the two points, in cm",
}


@dataclass(frozen=True)
class Taps:
    reference: tuple[Point, ...] = ()
    animal: Point | None = None

    def summary(self) -> str:
        return ", ".join(["reference"] * len(self.reference) + ["animal"] * bool(self.animal))


def options(kind: str, place: str, size_cm: float | None, breed: str, taps: Taps) -> dict[str, Any]:
    """`kind` may also be any reference as `references.parse` reads it."""
    reference: references.Reference
    if kind in SIZES and (not size_cm or size_cm < 0):
        raise ValueError(f"Fill in: {SIZES[kind]}.")
    if kind == "points":
        if len(taps.reference) < 2:
            raise ValueError("Tap both points in the photo first.")
        reference = TwoPoints(taps.reference[0], taps.reference[1], size_cm or 0)
    else:
        reference = references.parse(f"{kind}:{size_cm}" if kind in SIZES else kind)
    if isinstance(reference, Rectangle) and place == "flank":
        reference = reference.on("flank")
    if isinstance(reference, Findable) and taps.reference:
        reference = reference.at(taps.reference[-1])
    return {
        "reference": reference,
        "breed": None if breed == "unknown" else breed,
        "animal": taps.animal,
    }
