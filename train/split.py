"""The one split, by scene and by animal. Whatever split.json does not name is for training."""

import json
from pathlib import Path
from typing import Literal

Part = Literal["train", "validation", "test"]

_HELD_OUT: dict[tuple[str, str], Part] = {
    (dataset, name): part
    for dataset, parts in json.loads(Path(__file__).with_suffix(".json").read_bytes())[
        "sets"
    ].items()
    for part, names in parts.items()
    for name in names
}


def part_of(dataset: str, name: str) -> Part:
    return _HELD_OUT.get((dataset, name), "train")
