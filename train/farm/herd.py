"""Reads a user's table of taped or weighed animals."""

from dataclasses import dataclass
from pathlib import Path

from cattlesdk import references
from cattlesdk.references import Reference
from cattlesdk.tables import NoSuchColumnsError, Row, read_sheet
from train.farm.photos import Photos

_GIRTH_COLUMNS = ("girth_cm", "heart_girth_cm")


@dataclass(frozen=True)
class Known:
    path: Path
    animal: str
    reference: Reference
    girth_cm: float | None
    weight_kg: float | None


def read_herd(folder: Path, reference: Reference | None) -> list[Known]:
    """`reference` is for the rows that name none."""
    photos, tables = Photos(folder), {}
    for table in photos.others(".csv"):
        for column in (*_GIRTH_COLUMNS, "weight_kg"):
            try:
                tables[table] = read_sheet(table, "image", column).rows
            except NoSuchColumnsError:
                continue
    if len(tables) != 1:
        raise ValueError(
            f"{folder} needs one CSV with the columns image and girth_cm or weight_kg. "
            f"It has {' and '.join(map(str, tables)) or 'none'}."
        )
    ((table, rows),) = tables.items()
    herd = []
    for row in rows:
        path = photos.named(row["image"], table, row.place)
        column = next((name for name in _GIRTH_COLUMNS if row[name]), "girth_cm")
        girth, weight = _within(row, column, 50, 300), _within(row, "weight_kg", 10, 2000)
        if not (girth or weight):
            raise row.fault("it has neither a girth nor a weight")
        herd.append(
            Known(path, row["animal"] or str(path), _reference(row, reference), girth, weight)
        )
    return herd


def _reference(row: Row, usual: Reference | None) -> Reference:
    if row["reference"]:
        try:
            return references.parse(row["reference"])
        except ValueError as error:
            raise row.fault(str(error).removesuffix(".")) from None
    if not usual and (height := _within(row, "withers_height_cm", 50, 220)):
        return references.WithersHeight(height)
    return usual or references.CIGARETTE_BOX


def _within(row: Row, column: str, least: float, most: float) -> float | None:
    if not row[column]:
        return None
    if not least <= (number := row.number(column)) <= most:
        raise row.fault(f"{column} is {row[column]}, outside {least} to {most}. Check the unit")
    return number
