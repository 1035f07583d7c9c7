"""The tab that measures."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from cattlesdk import CattleError, GirthResult
from cattlesdk.demo import choices, printables
from cattlesdk.demo.choices import Taps
from cattlesdk.demo.drawn import HOW_TO
from cattlesdk.demo.engine import Engine
from cattlesdk.demo.examples import Example, offer_examples
from cattlesdk.demo.parts import (
    KEPT_SECONDS,
    PHOTO_LANE,
    PRIVATE,
    STAGE_SIDE,
    explained,
    figure,
    notice,
    offered,
    photo_input,
    picture_output,
)

_REFERENCE, _ANIMAL = "The reference, if it isn't found", "The animal, if there are several"


def build(engine: Engine, examples: list[Example]) -> None:
    taps, measured = gr.State(Taps()), gr.State(None, time_to_live=KEPT_SECONDS)
    with gr.Accordion("How to take the photo", open=True):
        gr.HTML(HOW_TO)
        gr.DownloadButton(
            "Printable marker (PDF)", offered(printables.marker(), "marker.pdf"), size="md"
        )
    with gr.Row():
        with gr.Column(scale=2, min_width=300):
            kind = gr.Dropdown(
                choices.REFERENCES,
                value="cigarette-box",
                label="What gives the scale",
                filterable=False,
            )
            place = gr.Radio(choices.PLACES, value="ground", label="Where it is")
            size = gr.Number(None, visible=False, elem_id="girth-size")
            breed = gr.Radio(choices.BREEDS, value="unknown", label="Breed")
            units = gr.Radio(["Metric", "Imperial"], value="Metric", label="Units")
            # Last, so that on a phone the answer appears near the photo.
            photo = photo_input("The animal's whole side", elem_id="girth-photo")
            offer_examples(examples, [photo, kind])
            mode = gr.Radio(
                [_REFERENCE, _ANIMAL], value=_REFERENCE, label="A tap on the photo points at"
            )
            forget = gr.Button(visible=False, size="md")
            button = gr.Button("Measure", variant="primary")
        with gr.Column(scale=3, min_width=300):
            answer = gr.HTML(elem_id="girth-answer")
            with gr.Column(visible=False) as result:
                picture = picture_output("Check the lines", show_label=False)
                gallery = gr.Gallery(
                    label="Stages",
                    columns=3,
                    height="auto",
                    object_fit="contain",
                    format="jpeg",
                    interactive=False,
                    buttons=[],
                    show_label=False,
                )
                tag = gr.Textbox(label="Ear tag or claim number", max_length=printables.LONGEST_TAG)
                make = gr.Button("Make a record for a claim")
                record = gr.DownloadButton(
                    "Download the record (PDF)", visible=False, variant="primary"
                )

    def measure(
        path: str | None,
        taps: Taps,
        kind: str,
        place: str,
        size: float | None,
        breed: str,
        units: str,
    ) -> dict[Any, Any]:
        page: dict[Any, Any] = {
            measured: None,
            answer: "",
            result: gr.Column(visible=False),
            record: gr.DownloadButton(visible=False),
        }
        page[forget] = gr.Button(
            f"Forget the taps ({taps.summary()})", visible=bool(taps.summary())
        )
        if not path:
            return page
        try:
            cow = engine.measure(path, **choices.options(kind, place, size, breed, taps))
        except (CattleError, ValueError) as error:
            return page | {answer: notice(error, path)}
        return page | {
            measured: (cow, path),
            answer: "".join(
                figure(*each) for each in printables.figures(cow, imperial=units == "Imperial")
            ),
            result: gr.Column(visible=True),
            picture: cow.draw(),
            gallery: [(each, name) for name, each in cow.draw_stages(longest=STAGE_SIDE).items()],
        }

    def make_record(
        measured: tuple[GirthResult, str] | None, tag: str | None, units: str
    ) -> gr.DownloadButton:
        with explained(measured and measured[1]) as path:
            assert measured
            if not Path(path).exists():
                raise ValueError(
                    "The photo has been deleted, as all are within the hour. Send it again."
                )
            content = printables.record(
                measured[0], Path(path), tag or "", imperial=units == "Imperial"
            )
        return gr.DownloadButton(
            value=offered(content, f"{Path(path).stem}.record.pdf"), visible=True
        )

    def tap(taps: Taps, kind: str, mode: str, event: gr.SelectData) -> Taps:
        point = (float(event.index[0]), float(event.index[1]))
        if mode == _ANIMAL or kind == "withers":
            return replace(taps, animal=point)
        earlier = taps.reference if kind == "points" and len(taps.reference) == 1 else ()
        return replace(taps, reference=(*earlier, point))

    def ask(kind: str) -> tuple[gr.Number, gr.Radio, Taps]:
        # Emptied: a sticker's diameter is no height.
        value = printables.MARKER_CM if kind == "aruco" else None
        sized = gr.Number(value, label=choices.SIZES.get(kind), visible=kind in choices.SIZES)
        return sized, gr.Radio(visible=kind not in choices.SIZES), Taps()

    outputs = [measured, answer, result, picture, gallery, record, forget]
    measuring: dict[str, Any] = {
        "fn": measure,
        "inputs": [photo, taps, kind, place, size, breed, units],
        "outputs": outputs,
    }
    measuring |= {"trigger_mode": "always_last", "show_progress_on": answer} | PHOTO_LANE | PRIVATE
    gr.on([button.click, place.change, size.input, breed.change, units.change], **measuring)
    gr.on([photo.change, forget.click], lambda: Taps(), None, taps, **PRIVATE).then(**measuring)
    photo.select(tap, [taps, kind, mode], taps, **PRIVATE).then(**measuring)
    kind.change(ask, kind, [size, place, taps], **PRIVATE).then(**measuring)
    make.click(make_record, [measured, tag, units], record, **PHOTO_LANE, **PRIVATE)
    # In the browser, so that the record of an earlier tag is gone at once.
    tag.input(None, None, record, js="() => ({__type__: 'update', visible: false})", **PRIVATE)
    photo.change(lambda: "", None, tag, **PRIVATE)
