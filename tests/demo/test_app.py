from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from cattlesdk import references
from cattlesdk.demo.app import serve


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    page = serve(block=False)
    assert page.local_url.startswith("http://127.0.0.1:")
    downloads = tmp_path_factory.mktemp("downloads")
    client = Client(
        page.local_url, verbose=False, analytics_enabled=False, download_files=downloads
    )
    yield client
    client.close()
    page.close()


def test_the_count_tab_answers_with_a_heatmap(client, paddock_file):
    text, picture, details = client.predict(handle_file(paddock_file), api_name="/count")
    assert text.startswith("# 6 cattle") and details["count"] == 6
    assert Image.open(picture).size == (1200, 800)


@pytest.mark.parametrize(
    ("kind", "size", "taps", "same"),
    [
        ("sticker", 12, "", "sticker:12"),
        ("withers", 129, "700, 300", "withers:129"),
        ("points", 100, "400, 300; 800, 300", "points:400,300,800,300,100"),
    ],
)
def test_the_girth_tab_gives_the_sdks_answer(client, estimator, cow_file, kind, size, taps, same):
    _, gallery, details = client.predict(
        handle_file(cow_file), kind, size, "unknown", taps, api_name="/girth"
    )
    expected = estimator.predict(cow_file, reference=references.parse(same))
    assert details["girth_cm"] == pytest.approx(expected.girth_cm, rel=0.01)
    assert [each["caption"] for each in gallery] == ["Result", "Detection", "Mask", "Keypoints"]


def test_a_refusal_says_why_and_shows_no_path(client, cow_file, tmp_path):
    junk = Path(tmp_path, "notes.jpg")
    junk.write_text("no photo")
    with pytest.raises(AppError, match="^notes.jpg is not a JPEG"):
        client.predict(handle_file(junk), api_name="/count")
    with pytest.raises(AppError, match="Choose a photo"):
        client.predict(None, api_name="/count")
    with pytest.raises(AppError, match="Tap both points"):
        client.predict(handle_file(cow_file), "points", 100, "unknown", "", api_name="/girth")
    with pytest.raises(AppError, match="centimetres"):
        client.predict(handle_file(cow_file), "withers", 1.29, "unknown", "", api_name="/girth")
