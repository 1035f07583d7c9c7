"""The Herefords' photos with what the tape and the scale said of each animal."""

import csv
from dataclasses import dataclass
from pathlib import Path

from train.split import Part, part_of


@dataclass(frozen=True)
class TapedCow:
    path: Path
    animal: str
    girth_cm: float
    weight_kg: float
    withers_height_cm: float
    chest_depth_cm: float


def read_taped(data: Path, *parts: Part) -> list[TapedCow]:
    folder = data / "girth/hereford"
    columns = ("heart_girth_cm", "weight_kg", "withers_height_cm", "chest_depth_cm")
    return [
        TapedCow(folder / row["image"], row["animal"], *(float(row[column]) for column in columns))
        for row in csv.DictReader((folder / "tape.csv").read_text().splitlines())
        if part_of("hereford", row["animal"]) in parts
    ]
