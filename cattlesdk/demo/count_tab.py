"""The tab that counts one photo, and takes corrections and zones."""

from collections.abc import Callable
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from cattlesdk import CattleError, Zones
from cattlesdk.counting.labels import SUFFIX
from cattlesdk.demo import many_photos
from cattlesdk.demo.corrections import Corrections
from cattlesdk.demo.engine import Engine
from cattlesdk.demo.examples import Example, offer_examples
from cattlesdk.demo.parts import (
    KEPT_SECONDS,
    PHOTO_LANE,
    PRIVATE,
    explained,
    figure,
    notice,
    offered,
    photo_input,
    picture_output,
)

_ANIMALS, _CORNERS = "Adds or removes an animal", "Draws a zone"


def build(engine: Engine, examples: list[Example]) -> None:
    state = gr.State(Corrections(), time_to_live=KEPT_SECONDS)
    with gr.Row():
        with gr.Column(scale=2, min_width=300):
            photo = photo_input(
                "A pen, a paddock or a drone's view", elem_id="count-photo", height=260
            )
            offer_examples(examples, [photo])
            button = gr.Button("Count", variant="primary")
        with gr.Column(scale=3, min_width=300):
            answer = gr.HTML(elem_id="count-answer")
            with gr.Column(visible=False) as result:
                picture = picture_output(
                    "Check the dots", elem_id="count-picture", show_label=False
                )
                mode = gr.Radio([_ANIMALS, _CORNERS], value=_ANIMALS, label="A tap on the picture")
                with gr.Column(visible=False) as drawing:
                    name = gr.Textbox(
                        label="Tap its corners in order, then name it",
                        placeholder="trough",
                        max_length=40,
                    )
                    finish = gr.Button("Finish the zone")
                labels = gr.DownloadButton("Download the dots as labels")
            with gr.Row():
                load = gr.UploadButton("Load zones", file_types=[".json"], size="md", min_width=90)
                save = gr.DownloadButton("Save zones", interactive=False, size="md", min_width=90)
                clear = gr.Button("Clear zones", size="md", min_width=90)
    many_photos.build(engine, state)

    def shown(now: Corrections, problem: str = "") -> dict[Any, Any]:
        zones = offered(now.zones.to_json().encode(), "zones.json") if now.zones else None
        page: dict[Any, Any] = {
            state: now,
            answer: problem,
            result: gr.Column(visible=bool(now.herd)),
            picture: None,
        }
        if now.herd:
            saved = offered(now.labels().model_dump_json().encode(), Path(now.name).stem + SUFFIX)
            page |= {answer: _answer(now), picture: now.draw(), labels: saved}
        return page | {save: gr.DownloadButton(value=zones, interactive=bool(zones))}

    def count(now: Corrections, path: str | None) -> dict[Any, Any]:
        now = replace(now, herd=None)
        try:
            return shown(now.for_photo(engine.count(path, now.zones), path) if path else now)
        except (CattleError, ValueError) as error:
            return shown(now, notice(error, path))

    def changed(change: Callable[[], Corrections], upload: str | None = None) -> dict[Any, Any]:
        with explained(upload or "the page"):
            return shown(change())

    def tap(now: Corrections, mode: str, event: gr.SelectData) -> dict[Any, Any]:
        return changed(lambda: now.tapped(event.index, corner=mode == _CORNERS))

    def load_zones(now: Corrections, path: str) -> dict[Any, Any]:
        return changed(lambda: now.with_zones(Zones.load(path)), path)

    events: dict[str, Any] = (
        {"outputs": [state, answer, result, picture, labels, save]} | PHOTO_LANE | PRIVATE
    )
    gr.on([photo.change, button.click], count, [state, photo], trigger_mode="always_last", **events)
    events["show_progress"] = "hidden"
    picture.select(tap, [state, mode], trigger_mode="multiple", **events)
    finish.click(
        lambda now, name: changed(lambda: now.with_zone(name or "")), [state, name], **events
    ).success(lambda: "", None, name, **PRIVATE)
    load.upload(load_zones, [state, load], **events)
    clear.click(lambda now: shown(now.with_zones(None)), state, **events)
    mode.change(lambda chosen: gr.Column(visible=chosen == _CORNERS), mode, drawing, **PRIVATE)


def _answer(now: Corrections) -> str:
    assert now.herd
    low, high = now.herd.count_interval
    zones = "".join(
        f"<p>{escape(name)}: <b>{n}</b></p>" for name, n in now.herd.zone_counts.items()
    )
    detail = f"90% range: {low} to {high}" if low < high else "As you corrected it"
    return figure("", f"{now.herd.count} cattle", detail) + zones
