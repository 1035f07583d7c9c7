"""What every tab uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.processing_utils import save_bytes_to_cache
from gradio.utils import get_upload_folder

from cattlesdk import CattleError

KEPT_SECONDS = 1800
STAGE_SIDE = 720  # small, as a phone must fetch every stage's picture
# One photo and one large job at a time, so that a video doesn't hold up every photo.
PHOTO_LANE: dict[str, Any] = {"concurrency_id": "photo", "concurrency_limit": 1}
LARGE_LANE: dict[str, Any] = {"concurrency_id": "large", "concurrency_limit": 1}
PRIVATE: dict[str, Any] = {"api_visibility": "private"}


def photo_input(label: str, **options: Any) -> gr.Image:
    # No webcam source: it mirrors, and on a phone "upload" opens the real camera.
    hint = "# Take or choose a photo\nor drop one here"
    photo = gr.Image(
        label=label, type="filepath", sources=["upload"], buttons=[], placeholder=hint, **options
    )
    # The SDK must get the file untouched. Gradio would open it first, and answer a bad one with
    # a bare "Error".
    photo.preprocess = lambda payload: payload.path if payload else None  # type: ignore[method-assign]
    return photo


def picture_output(label: str, **options: Any) -> gr.Image:
    return gr.Image(label=label, interactive=False, format="jpeg", buttons=["download"], **options)


def cause(error: Exception, upload: str | None) -> str:
    """Without the server's folders."""
    return str(error).replace(upload, Path(upload).name) if upload else str(error)


def notice(error: Exception, upload: str | None) -> str:
    """As HTML. It may hold a visitor's file name."""
    return f'<p class="refusal" role="alert">{escape(cause(error, upload))}</p>'


def figure(name: str, value: str, detail: str) -> str:
    """As HTML."""
    return f'<p class="figure">{escape(name)} <b>{escape(value)}</b><br>{escape(detail)}</p>'


@contextmanager
def explained(upload: str | None, kind: str = "photo") -> Iterator[str]:
    """Yields the upload's path, and turns a refusal into an error that the visitor sees."""
    try:
        if not upload:
            raise ValueError(f"Choose a {kind} first.")
        yield upload
    except (CattleError, ValueError) as error:
        message = escape(cause(error, upload), quote=False)  # Gradio shows it as HTML
        raise gr.Error(message, 15, print_exception=False) from None


def offered(content: bytes, name: str) -> str:
    """A file to download. It is in Gradio's cache, so it is deleted with the uploads."""
    return save_bytes_to_cache(content, name, get_upload_folder())
