"""Something to try at once: the project's own drawings, or a folder of real photos."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
from PIL import Image

from cattlesdk.demo import drawn
from cattlesdk.demo.parts import PRIVATE
from cattlesdk.drawing import Canvas
from cattlesdk.inputs import PHOTO_SUFFIXES, find_inputs

_MOST = 8


@dataclass(frozen=True)
class Example:
    label: str
    path: Path
    reference: str = "cigarette-box"


def real_examples(folder: Path, tab: str) -> list[Example]:
    """From the tab's own subfolder, if either tab has one."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder.")
    if any((folder / name).is_dir() for name in ("count", "girth")):
        folder /= tab
    paths = find_inputs([folder], PHOTO_SUFFIXES) if folder.is_dir() else []
    return [Example(path.name, path) for path in paths[:_MOST]]


def drawn_examples(folder: Path, tab: str) -> list[Example]:
    """Written into `folder`."""
    pictures = {
        "count": [("Drawn: a paddock", drawn.herd, "")],
        "girth": [
            ("Drawn: lying, with a box", drawn.lying_cow, "cigarette-box"),
            ("Drawn: standing, with a marker", drawn.marked_cow, "aruco"),
        ],
    }
    examples = []
    for label, draw, reference in pictures[tab]:
        image, path = Image.fromarray(draw()), folder / f"drawn-{draw.__name__}.jpg"
        Canvas(image, image.size).label((image.width - 90, image.height - 30), "drawn, not a photo")
        image.save(path, quality=92)
        examples.append(Example(label, path, reference))
    return examples


def offer_examples(examples: list[Example], fields: list[Any]) -> None:
    """`fields` are the photo, and for girth the choice of reference."""
    if examples:
        rows = [[str(each.path), each.reference][: len(fields)] for each in examples]
        gr.Examples(
            rows,
            fields,
            example_labels=[each.label for each in examples],
            label="Try one",
            cache_examples=False,
            **PRIVATE,
        )
