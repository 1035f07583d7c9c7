"""Puts the tabs together and serves them."""

import os
import tempfile
from functools import partial
from pathlib import Path

import gradio as gr

from cattlesdk import CattleCounter, GirthEstimator
from cattlesdk.demo import count_tab, endpoints, girth_tab
from cattlesdk.demo import lan as network
from cattlesdk.demo.engine import Engine, OnGpu
from cattlesdk.demo.examples import drawn_examples, real_examples
from cattlesdk.demo.parts import KEPT_SECONDS

_SWEEP_SECONDS = 600
_CSS = """
.figure { font-size: 1.1rem; margin: 0 0 .4rem }
.figure b { font-size: 2.6rem; line-height: 1.15 }
.refusal { border-left: .3rem solid #e8590c; padding: .6rem .9rem; font-size: 1.1rem }
.how-to { display: flex; gap: 1rem; max-width: 40rem }
.how-to figure { flex: 1; margin: 0 }
#count-picture img, #girth-photo img { cursor: crosshair }
@media (max-width: 600px) { .gradio-container .app { padding: .5rem !important } }
"""


def build(engine: Engine, examples: Path | None = None) -> gr.Blocks:
    # Gradio copies the examples into its cache as the tabs are built.
    with (
        tempfile.TemporaryDirectory() as scratch,
        gr.Blocks(
            title="cattlesdk", analytics_enabled=False, delete_cache=(_SWEEP_SECONDS, KEPT_SECONDS)
        ) as page,
    ):
        offered = (
            partial(real_examples, examples) if examples else partial(drawn_examples, Path(scratch))
        )
        endpoints.build(engine)  # first, or a handler of the same name would take theirs
        gr.Markdown("# cattlesdk\nHow many cattle are here, and how big is this one?")
        with gr.Tab("Count"):
            count_tab.build(engine, offered("count"))
        with gr.Tab("Girth and weight"):
            girth_tab.build(engine, offered("girth"))
    return page.queue(max_size=32, api_open=False)


def serve(
    port: int | None = None,
    *,
    lan: bool = False,
    examples: Path | None = None,
    counter_model: str | None = None,
    girth_model: str | None = None,
    on_gpu: OnGpu | None = None,
    block: bool = True,
) -> gr.Blocks:
    """On the loopback address, unless GRADIO_SERVER_NAME says otherwise, as it does in a Space."""
    address, password = (network.lan_address(), network.password()) if lan else (None, None)
    counter = CattleCounter._load(counter_model or os.environ.get("CATTLE_COUNTER_MODEL"))
    estimator = GirthEstimator._load(girth_model or os.environ.get("CATTLE_GIRTH_MODEL"))
    page = build(Engine(counter, estimator, on_gpu), examples)
    _, url, _ = page.launch(
        server_name=address,
        server_port=port,
        auth=(network.USER, password) if password else None,
        share=False,
        prevent_thread_lock=True,
        max_file_size="300mb",
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
        footer_links=["api"],
        theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        css=_CSS,
    )
    if password:
        network.invite(url, password)
    if block:
        page.block_thread()
    return page
