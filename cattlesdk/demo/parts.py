"""What both tabs use."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from cattlesdk import CattleError


def photo_input(label: str) -> gr.Image:
    # No webcam source: it mirrors, and on a phone "upload" opens the real camera.
    photo = gr.Image(label=label, type="filepath", sources=["upload"], buttons=[])
    # The SDK must get the file untouched. Gradio would open it first, and answer a bad one with
    # a bare "Error".
    photo.preprocess = lambda payload: payload.path if payload else None  # type: ignore[method-assign]
    return photo


@contextmanager
def explained(photo: str | None) -> Iterator[str]:
    """Yields the upload's path, and shows the visitor why it gets no answer."""
    try:
        if not photo:
            raise ValueError("Choose a photo first.")
        yield photo
    except (CattleError, ValueError) as error:
        message = str(error).replace(photo, Path(photo).name) if photo else str(error)
        # Gradio shows the message as HTML, and it may hold a visitor's file name.
        raise gr.Error(escape(message, quote=False), 15, print_exception=False) from None


def clear_on(triggers: list[Any], outputs: list[Any]) -> None:
    """An answer must not stay beside a photo that it isn't about. This runs in the browser."""
    nothing = "null" if len(outputs) == 1 else f"Array({len(outputs)}).fill(null)"
    for trigger in triggers:
        trigger(None, None, outputs, js=f"() => {nothing}", api_visibility="private")
