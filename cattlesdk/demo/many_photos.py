"""Under the Count tab: a table for several photos, and a plot and a marked copy for a video."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from PIL import Image

from cattlesdk import CattleError
from cattlesdk.demo.corrections import Corrections
from cattlesdk.demo.engine import MOST_PHOTOS, Engine
from cattlesdk.demo.parts import LARGE_LANE, PRIVATE, cause, explained, offered, picture_output
from cattlesdk.inputs import VIDEO_SUFFIXES
from cattlesdk.rows import as_record, as_row
from cattlesdk.tables import csv_text


def build(engine: Engine, state: gr.State) -> None:
    with gr.Accordion("Several photos", open=False):
        photos = gr.File(
            label=f"Up to {MOST_PHOTOS} photos", file_count="multiple", elem_id="many-photos"
        )
        count = gr.Button("Count each")
        table = gr.Dataframe(visible=False, interactive=False, datatype="str", wrap=True)
        download = gr.DownloadButton("Download the table", visible=False)
    with gr.Accordion("A video", open=False):
        video = gr.File(
            label="Up to two minutes", file_types=sorted(VIDEO_SUFFIXES), elem_id="video"
        )
        watch = gr.Button("Count over time")
        plot = picture_output("Count over time", visible=False, show_label=False, elem_id="plot")
        copy = gr.Video(label="Marked copy", visible=False, interactive=False)
    count.click(
        partial(_count_each, engine),
        [state, photos],
        [table, download],
        show_progress_on=photos,
        **LARGE_LANE,
        **PRIVATE,
    )
    watch.click(
        partial(_watch, engine),
        [state, video],
        [plot, copy],
        show_progress_on=video,
        **LARGE_LANE,
        **PRIVATE,
    )
    for upload, answers in ((photos, [table, download]), (video, [plot, copy])):
        upload.change(lambda: [gr.update(visible=False)] * 2, None, answers, **PRIVATE)


def _count_each(
    engine: Engine, now: Corrections, paths: list[str] | None
) -> tuple[gr.Dataframe, gr.DownloadButton]:
    with explained(paths[0] if paths else None):
        if paths and len(paths) > MOST_PHOTOS:
            raise ValueError(
                f"That is {len(paths)} photos. For over {MOST_PHOTOS}, use `cattle count`."
            )
    zones = [f"zone:{name}" for name in now.zones.polygons] if now.zones else []
    figures = ["count", "count_low", "count_high", *zones]
    columns, rows = ["source", *figures, "taken_at", "error", "model_version"], []
    for path in paths or ():
        row: dict[str, Any]
        try:
            row = as_row(as_record(engine.count(path, now.zones)))
        except CattleError as error:
            row = {"error": cause(error, path)}
        rows.append([(row | {"source": Path(path).name}).get(column) for column in columns])
    cells = [["" if cell is None else str(cell) for cell in row[:-1]] for row in rows]
    saved = offered(csv_text([columns, *rows]).encode(), "counts.csv")
    return gr.Dataframe({"headers": columns[:-1], "data": cells}, visible=True), gr.DownloadButton(
        value=saved, visible=True
    )


def _watch(engine: Engine, now: Corrections, upload: str | None) -> tuple[gr.Image, gr.Video]:
    with explained(upload, "video") as path, tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.mp4")
        plot: Image.Image = engine.watch(path, now.zones, copy).plot()
        saved = offered(copy.read_bytes(), f"{Path(path).stem}.count.mp4")
    return gr.update(value=plot, visible=True), gr.update(value=saved, visible=True)  # type: ignore[return-value]
