"""/count and /girth, for gradio_client. They keep nothing between calls, and refuse by raising."""

from typing import Any

import gradio as gr
from PIL import Image

from cattlesdk.demo import choices
from cattlesdk.demo.engine import Engine
from cattlesdk.demo.parts import PHOTO_LANE, STAGE_SIDE, explained, photo_input, picture_output
from cattlesdk.drawing import side_by_side


def build(engine: Engine) -> None:
    def count(photo: str | None) -> tuple[str, Image.Image, dict[str, Any]]:
        with explained(photo) as path:
            herd = engine.count(path)
        return herd.summary(), herd.draw(), herd.to_dict()

    def girth(
        photo: str | None,
        reference: str = "cigarette-box",
        size_cm: float | None = None,
        breed: str = "unknown",
        taps: str | None = "",
    ) -> tuple[str, list[tuple[Image.Image, str]], dict[str, Any]]:
        with explained(photo) as path:
            cow = engine.measure(
                path,
                **choices.options(
                    reference or "", "ground", size_cm, breed, _taps(taps, reference)
                ),
            )
        # One picture of all the stages, as the client spends 30 ms on each file that it fetches.
        stages = side_by_side(cow.draw_stages(longest=STAGE_SIDE))
        return cow.summary(), [(cow.draw(), "Result"), (stages, "Stages")], cow.to_dict()

    with gr.Column(visible=False):
        photo, text, details = photo_input("photo"), gr.Textbox(), gr.JSON()
        fields = [
            gr.Textbox("cigarette-box"),
            gr.Number(None),
            gr.Radio(choices.BREEDS, value="unknown"),
            gr.Textbox(""),
        ]
        gr.Button().click(
            count, photo, [text, picture_output("picture"), details], api_name="count", **PHOTO_LANE
        )
        gr.Button().click(
            girth,
            [photo, *fields],
            [text, gr.Gallery(format="jpeg"), details],
            api_name="girth",
            **PHOTO_LANE,
        )


def _taps(text: str | None, reference: str) -> choices.Taps:
    """The two points, if the reference is "points", and then one on the animal."""
    try:
        pairs = [pair.split(",") for pair in (text or "").split(";") if pair.strip()]
        points = [(float(x), float(y)) for x, y in pairs]
    except ValueError:
        raise ValueError("Write the tapped points as x, y; x, y.") from None
    ends = 2 * (reference == "points")
    return choices.Taps(tuple(points[:ends]), points[-1] if points[ends:] else None)
