"""Puts the tabs together and serves them."""

import gradio as gr

from cattlesdk import CattleCounter, GirthEstimator
from cattlesdk.demo import count_tab, girth_tab

_CACHE_SWEEP_AND_AGE_SECONDS = (600, 1800)


def build(counter: CattleCounter, estimator: GirthEstimator) -> gr.Blocks:
    with gr.Blocks(
        title="cattlesdk", analytics_enabled=False, delete_cache=_CACHE_SWEEP_AND_AGE_SECONDS
    ) as page:
        gr.Markdown("# cattlesdk\nHow many cattle are here, and how big is this one?")
        with gr.Tab("Count"):
            count_tab.build(counter)
        with gr.Tab("Girth and weight"):
            girth_tab.build(estimator)
    return page.queue(max_size=32)


def serve(port: int | None = None, *, block: bool = True) -> gr.Blocks:
    """On the loopback address, unless GRADIO_SERVER_NAME says otherwise, as it does in a Space."""
    page = build(CattleCounter(), GirthEstimator())
    page.launch(
        server_port=port,
        prevent_thread_lock=not block,
        max_file_size="50mb",
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
        footer_links=["api"],
    )
    return page
