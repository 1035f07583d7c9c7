"""The tab that measures."""

from typing import Any, cast

import gradio as gr
from PIL import Image

from cattlesdk import GirthEstimator, references
from cattlesdk.arrays import Point
from cattlesdk.demo.parts import clear_on, explained, photo_input
from cattlesdk.girth.body import Breed

_REFERENCES = [
    ("Round sticker", "sticker"),
    ("Withers height", "withers"),
    ("Two points", "points"),
]
_SIZE_LABELS = {
    "sticker": "The sticker's diameter, in cm",
    "withers": "The animal's height at the withers, in cm",
    "points": "The distance between the two points, in cm",
}
_BREEDS = [("Not sure", "unknown"), ("Beef", "beef"), ("Dairy", "dairy"), ("Zebu", "zebu")]
_HOW_TO = (
    "Stand two to four metres away, square to the side of a **standing** animal, with all of it "
    "in the frame. Stick a round sticker on its flank, or give its height at the withers."
)
_TAPS_HELP = (
    "For two points, tap both in the photo, as far from the camera as the spine. "
    "Among several cattle, then tap the one to measure."
)


def build(estimator: GirthEstimator) -> None:
    def girth(
        photo: str | None, reference: str, size_cm: float | None, breed: str, taps: str | None
    ) -> tuple[str, list[tuple[Image.Image, str]], dict[str, Any]]:
        with explained(photo) as path:
            known_size, animal = _reference_and_animal(reference, size_cm, _parse_taps(taps))
            named_breed = None if breed == "unknown" else cast(Breed, breed)
            cow = estimator.predict(path, reference=known_size, breed=named_breed, animal=animal)
        answer = (
            "# Girth {:.0f} cm\n90% range: {:.0f} to {:.0f} cm\n"
            "# Weight {:.0f} kg\n90% range: {:.0f} to {:.0f} kg"
        ).format(cow.girth_cm, *cow.girth_interval_cm, cow.weight_kg, *cow.weight_interval_kg)
        stages = {"Result": cow.draw()} | cow.draw_stages()
        return answer, [(picture, name) for name, picture in stages.items()], cow.to_dict()

    gr.Markdown(_HOW_TO)
    with gr.Row():
        with gr.Column():
            photo = photo_input("Photo from the side")
            reference = gr.Radio(_REFERENCES, value="sticker", label="What gives the scale")
            size = gr.Number(None, label=_SIZE_LABELS["sticker"])
            breed = gr.Radio(_BREEDS, value="unknown", label="Breed")
            taps = gr.Textbox("", label="Tapped points", info=_TAPS_HELP, placeholder="x, y; x, y")
            button = gr.Button("Measure", variant="primary")
        with gr.Column():
            answer = gr.Markdown()
            gallery = gr.Gallery(
                label="Mask and keypoints",
                columns=2,
                object_fit="contain",
                format="jpeg",
                interactive=False,
                buttons=["download", "fullscreen"],
            )
            with gr.Accordion("Details", open=False):
                details = gr.JSON(show_label=False)
    outputs = [answer, gallery, details]
    measuring = button.click(
        girth, [photo, reference, size, breed, taps], outputs, api_name="girth"
    )
    clear_on(
        [photo.change, reference.change, size.change, breed.change, measuring.failure], outputs
    )
    clear_on([photo.change, reference.change], [taps])
    photo.select(_add_tap, [taps, reference], taps, api_visibility="private")
    reference.change(_ask_for_size, reference, size, api_visibility="private")


def _ask_for_size(reference: str) -> gr.Number:
    # Emptied: a sticker's diameter is no height.
    return gr.Number(None, label=_SIZE_LABELS[reference])


def _add_tap(taps: str | None, reference: str, tap: gr.SelectData) -> str:
    """One tap more than the reference can use starts again."""
    earlier = [text.strip() for text in (taps or "").split(";") if text.strip()]
    kept = earlier if reference == "points" and len(earlier) < 3 else []
    return "; ".join([*kept, "{}, {}".format(*tap.index)])


def _parse_taps(taps: str | None) -> list[Point]:
    try:
        pairs = [text.split(",") for text in (taps or "").split(";") if text.strip()]
        return [(float(x), float(y)) for x, y in pairs]
    except ValueError:
        raise ValueError("Write the tapped points as x, y; x, y, or tap them again.") from None


def _reference_and_animal(
    kind: str, size_cm: float | None, taps: list[Point]
) -> tuple[references.Reference, Point | None]:
    if not size_cm or size_cm < 0:
        raise ValueError(f"Fill in: {_SIZE_LABELS[kind]}.")
    if kind != "points":
        return references.parse(f"{kind}:{size_cm}"), taps[-1] if taps else None
    if len(taps) < 2:
        raise ValueError("Tap both points in the photo first.")
    return references.TwoPoints(taps[0], taps[1], size_cm), taps[2] if taps[2:] else None
