import gc
import io
import pickle
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import cv2
import httpx
import numpy as np
import psutil
import pytest
from gradio.route_utils import delete_files_created_by_app
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from pypdf import PdfReader

from cattlesdk import UnreadableInputError, UnusablePhotoError, references
from cattlesdk.demo import lan, printables
from cattlesdk.demo.app import serve
from cattlesdk.demo.engine import Engine
from cattlesdk.demo.examples import real_examples
from tests import drawn


def test_count_answers_with_a_heatmap_and_there_are_two_endpoints(connect, paddock_file):
    client = connect()
    text, picture, details = client.predict(handle_file(paddock_file), api_name="/count")
    assert text.startswith("6 cattle") and details["count"] == 6
    assert Image.open(picture).size == (1200, 800)
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {"/count", "/girth"}


@pytest.mark.parametrize(
    ("kind", "size", "taps", "same"),
    [
        ("sticker", 12, "", "sticker:12"),
        ("sticker:12", None, "", "sticker:12"),
        ("withers", 129, "700, 300", "withers:129"),
        ("points", 100, "400, 300; 800, 300", "points:400,300,800,300,100"),
    ],
)
def test_girth_gives_the_sdks_answer(connect, estimator, cow_file, kind, size, taps, same):
    _, gallery, details = connect().predict(
        handle_file(cow_file), kind, size, "unknown", taps, api_name="/girth"
    )
    expected = estimator.predict(cow_file, reference=references.parse(same))
    assert details["girth_cm"] == pytest.approx(expected.girth_cm, rel=0.01)
    assert [each["caption"] for each in gallery] == ["Result", "Stages"]


def test_a_refusal_says_why_and_shows_no_path(connect, cow_file, tmp_path):
    client, junk, huge = connect(), tmp_path / "notes.jpg", tmp_path / "huge.png"
    junk.write_text("no photo")
    Image.new("1", (8000, 7000)).save(huge)
    for message, arguments, name in (
        ("^notes.jpg is not a JPEG", [handle_file(junk)], "/count"),
        ("^huge.png .* over 50 megapixels", [handle_file(huge)], "/count"),
        ("Choose a photo", [None], "/count"),
        ("Tap both points", [handle_file(cow_file), "points", 100], "/girth"),
        ("centimetres", [handle_file(cow_file), "withers", 1.29], "/girth"),
    ):
        with pytest.raises(AppError, match=message):
            client.predict(*arguments, api_name=name)


def test_uploads_and_answers_are_all_swept(served, connect, paddock, tmp_path):
    cache = Path(served.GRADIO_CACHE)
    before = set(cache.rglob("*.*"))
    (tmp_path / "pen.png").write_bytes(drawn.encoded(paddock[3:]))
    connect().predict(handle_file(tmp_path / "pen.png"), api_name="/count")
    added = set(cache.rglob("*.*")) - before
    assert len(added) == 2 and sum(served.delete_cache) < 3600
    delete_files_created_by_app(served, age=0)
    assert not any(path.exists() for path in added)


def test_eight_clients_get_their_own_answers_and_memory_stays_level(
    connect, counter, estimator, paddock, lying_cow, tmp_path
):
    photos = [cv2.resize(paddock, (600, 400))[:, left:] for left in (0, 180, 320)]
    files = [
        (drawn.encoded(each), "/count", ("count", counter.predict(each).count)) for each in photos
    ]
    files += [
        (drawn.encoded(lying_cow), "/girth", ("girth_cm", estimator.predict(lying_cow).girth_cm)),
        (drawn.encoded(drawn.field((300, 200))), "/girth", "No cow"),
        (drawn.encoded(np.zeros_like(paddock)), "/count", "almost no detail"),
        (drawn.encoded(paddock, "JPEG")[:9000], "/count", "truncated"),
        (b"junk", "/girth", "is not a JPEG"),
    ]
    for number, (content, _, _) in enumerate(files):
        (tmp_path / f"{number}.png").write_bytes(content)

    def ask(client, numbers):
        for number in numbers % len(files):
            _, name, expected = files[number]
            job = client.submit(handle_file(tmp_path / f"{number}.png"), api_name=name)
            if isinstance(expected, str):
                assert isinstance(job.exception(), AppError) and expected in str(job.exception())
            else:
                assert job.result()[-1][expected[0]] == pytest.approx(expected[1], rel=0.01)

    clients, memory = [connect() for _ in range(8)], []
    with ThreadPoolExecutor(8) as pool:
        for first, last in ((0, 10), (10, 25)):
            list(pool.map(ask, clients, np.arange(8)[:, None] + np.arange(first, last)))
            gc.collect()
            memory.append(psutil.Process().memory_info().rss)
    assert memory[1] - memory[0] < 150e6


def test_jobs_and_refusals_cross_to_another_process_whole(
    counter, estimator, paddock_file, tmp_path
):
    def through_pickle(run):  # as ZeroGPU carries them
        return lambda *arguments: pickle.loads(
            pickle.dumps(run(*pickle.loads(pickle.dumps(arguments))))
        )

    engine = Engine(counter, estimator, through_pickle)
    assert engine.count(str(paddock_file)).count == 6
    with pytest.raises(UnusablePhotoError):
        engine.measure(str(paddock_file), reference=references.A4)
    long = drawn.write_video(
        tmp_path / "long.mp4", dict.fromkeys([0, 130_000], drawn.field((64, 64)))
    )
    with pytest.raises(UnreadableInputError, match="over two minutes"):
        engine.watch(str(long), None, tmp_path / "copy.mp4")


def test_the_farms_network_needs_the_password(monkeypatch, capsys):
    monkeypatch.setattr(lan, "lan_address", lambda: "127.0.0.1")
    page = serve(lan=True, block=False)
    try:
        shown = capsys.readouterr().out
        password = shown.split("Password: ")[1].strip()
        assert "█" in shown and page.local_url in shown and len(password) == 12
        with httpx.Client(base_url=page.local_url, trust_env=False) as phone:
            assert phone.get("config").status_code == 401
            assert phone.post("gradio_api/upload", files={"files": b"x"}).status_code == 401
            assert phone.post("login", data={"username": "farm", "password": "guess"}).is_error
            assert phone.post("login", data={"username": "farm", "password": password}).is_success
            assert phone.get("config").is_success
    finally:
        page.close()


def test_only_a_private_address_is_opened(monkeypatch):
    def cards(*addresses):
        listed = {
            each: [SimpleNamespace(family=socket.AF_INET, address=each)] for each in addresses
        }
        monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
        monkeypatch.setattr(
            psutil, "net_if_stats", lambda: dict.fromkeys(listed, SimpleNamespace(isup=True))
        )

    cards("127.0.0.1", "172.17.0.1", "192.168.1.20")
    assert lan.lan_address() == "192.168.1.20"
    cards("127.0.0.1", "1.2.3.4")
    with pytest.raises(ValueError, match="private network"):
        lan.lan_address()


def test_a_record_is_one_page_that_keeps_text_as_text(estimator, lying_file):
    cow = estimator.predict(lying_file, reference=references.CIGARETTE_BOX.at((870, 240)))
    (page,) = PdfReader(
        io.BytesIO(printables.record(cow, lying_file, "<b>Żó & 牛 7", imperial=True))
    ).pages
    text = " ".join(page.extract_text().split())
    for expected in (
        "<b>Żó & 牛 7",
        f"{cow.girth_cm / 2.54:.0f} in",
        "tapped",
        "rendered scenes only",
        cow.model_version,
    ):
        assert expected in text
    assert not page.images[0].image.getexif()


def test_the_marker_is_at_true_size():
    (page,) = PdfReader(io.BytesIO(printables.marker())).pages
    squares = np.array(
        [values for values, name in page.get_contents().operations if name == b"re"], float
    )
    assert (np.ptp(squares[:, :2], axis=0) + squares[0, 2:]) / 72 * 2.54 == pytest.approx(
        [15, 15], abs=0.01
    )


def test_real_examples_go_to_their_own_tab(paddock_file, tmp_path):
    assert [each.path for each in real_examples(tmp_path, "girth")] == [paddock_file]
    (tmp_path / "count").mkdir()
    paddock_file.rename(tmp_path / "count/pen.png")
    assert [len(real_examples(tmp_path, tab)) for tab in ("count", "girth")] == [1, 0]
