"""The tab that counts."""

from typing import Any

import gradio as gr
from PIL import Image

from cattlesdk import CattleCounter
from cattlesdk.demo.parts import clear_on, explained, photo_input


def build(counter: CattleCounter) -> None:
    def count(photo: str | None) -> tuple[str, Image.Image, dict[str, Any]]:
        with explained(photo) as path:
            herd = counter.predict(path)
        low, high = herd.count_interval
        return f"# {herd.count} cattle\n90% range: {low} to {high}", herd.draw(), herd.to_dict()

    with gr.Row():
        with gr.Column():
            photo = photo_input("Photo of a pen, a paddock or a drone's view")
            button = gr.Button("Count", variant="primary")
        with gr.Column():
            answer = gr.Markdown()
            picture = gr.Image(
                label="Density, with a dot for each animal",
                interactive=False,
                format="jpeg",
                buttons=["download", "fullscreen"],
            )
            with gr.Accordion("Details", open=False):
                details = gr.JSON(show_label=False)
    outputs = [answer, picture, details]
    counting = button.click(count, photo, outputs, api_name="count")
    clear_on([photo.change, counting.failure], outputs)
