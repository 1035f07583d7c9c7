"""An answer as JSON, and as a row of a table. The command line and the page share them."""

from typing import Any

from cattlesdk.errors import CattleError, UnusablePhotoError
from cattlesdk.result import Result

COUNT_COLUMNS = ["seconds", "count", "count_low", "count_high", "smoothed_count"]
GIRTH_COLUMNS = [
    *(f"{name}{end}" for name in ("girth_cm", "weight_kg") for end in ("", "_low", "_high")),
    *("chest_depth_cm", "body_length_cm", "reference", "breed"),
]


def as_record(outcome: Result | CattleError) -> dict[str, Any]:
    if isinstance(outcome, Result):
        return outcome.to_dict()
    reason = outcome.reason if isinstance(outcome, UnusablePhotoError) else None
    return {"reason": reason, "error": str(outcome)}


def as_row(record: dict[str, Any]) -> dict[str, Any]:
    row = record | {f"zone:{name}": n for name, n in record.get("zone_counts", {}).items()}
    for name, value in record.items():
        if "_interval" in name:
            figure = name.replace("_interval", "")
            row[f"{figure}_low"], row[f"{figure}_high"] = value
    return {
        name: round(value, 1) if isinstance(value, float) and name != "seconds" else value
        for name, value in row.items()
    }
