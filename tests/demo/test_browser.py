"""Walks the page in Chromium. CATTLE_SCREENSHOTS names a folder for pictures of each step."""

import csv
import hashlib
import os
import re
import shutil
from pathlib import Path

import av
import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from cattlesdk import Zones
from cattlesdk.counting.labels import PointLabels
from cattlesdk.references import Aruco
from tests import drawn

SCREENS = {
    "desktop-light": {"viewport": {"width": 1280, "height": 900}, "color_scheme": "light"},
    "phone-dark": {
        "viewport": {"width": 390, "height": 800},
        "color_scheme": "dark",
        "has_touch": True,
    },
}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("no Chromium")
        yield playwright.chromium.launch(executable_path=program)


class Visitor:
    def __init__(self, browser, url, screen):
        self.screen, self.elsewhere, self.page = screen, [], browser.new_page(**SCREENS[screen])
        self.page.route(lambda asked: not asked.startswith((url, "blob:", "data:")), self._stop)
        self.page.goto(url)

    def _stop(self, route):
        self.elsewhere.append(route.request.url)
        route.abort()

    def upload(self, field, *paths):
        self.page.locator(f"#{field} input[type=file]").set_input_files(paths)

    def press(self, name):
        self.page.get_by_role("button", name=name).locator("visible=true").first.click()

    def tap(self, field, x, y):
        """At a point of a drawing, wherever the page has fitted it."""
        image = self.page.locator(f"#{field} img").first
        expect(image).to_have_js_property("complete", True)
        box = image.bounding_box()
        scale = min(box["width"] / 1200, box["height"] / 800)
        image.click(
            position={
                "x": box["width"] / 2 + (x - 600) * scale,
                "y": box["height"] / 2 + (y - 400) * scale,
            }
        )

    def tap_picture(self, x, y):
        image = self.page.locator("#count-picture img")
        before = image.get_attribute("src")
        self.tap("count-picture", x, y)
        expect(image).not_to_have_attribute("src", before)

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.press(name)
        started.value.save_as(folder / started.value.suggested_filename)
        return folder / started.value.suggested_filename

    def look(self, step):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if folder := os.environ.get("CATTLE_SCREENSHOTS"):
            self.page.wait_for_timeout(700)
            self.page.screenshot(path=Path(folder, f"{self.screen}-{step}.png"), full_page=True)


@pytest.fixture
def visit(browser, served):
    visitors = []
    yield lambda screen: visitors.append(Visitor(browser, served.local_url, screen)) or visitors[-1]
    for visitor in visitors:
        visitor.page.close()
        assert not visitor.elsewhere


@pytest.mark.parametrize("screen", SCREENS)
def test_counting_with_a_correction_a_zone_and_a_refusal(visit, screen, paddock_file, tmp_path):
    farmer = visit(screen)
    answer = farmer.page.locator("#count-answer")
    farmer.upload("count-photo", paddock_file)
    expect(answer).to_contain_text("6 cattle")
    for point, count in (((560, 420), 7), (drawn.HERD[0], 6), (drawn.HERD[1], 5)):
        farmer.tap_picture(*map(float, point))
        expect(answer).to_contain_text(f"{count} cattle")
    labels = PointLabels.load(farmer.download("dots as labels", tmp_path))
    assert (labels.image, len(labels.points)) == ("paddock.png", 5)
    assert labels.points[-1] == pytest.approx((560, 420), abs=8)

    farmer.page.get_by_label("Draws a zone").check()
    for corner in ((650, 100), (1150, 100), (1150, 750), (650, 750)):
        farmer.tap_picture(*corner)
    farmer.page.get_by_placeholder("trough").fill("<i>east")
    farmer.press("Finish the zone")
    expect(answer).to_contain_text("<i>east: 3")
    farmer.look("count")
    saved = farmer.download("Save zones", tmp_path)
    assert list(Zones.load(saved).polygons) == ["<i>east"]

    neighbour = visit(screen)
    neighbour.press("Drawn: a paddock")
    expect(neighbour.page.locator("#count-answer")).to_contain_text("6 cattle")
    expect(neighbour.page.locator("#count-answer")).not_to_contain_text("east")
    with neighbour.page.expect_file_chooser() as chooser:
        neighbour.press("Load zones")
    chooser.value.set_files(saved)
    expect(neighbour.page.locator("#count-answer")).to_contain_text("east: 3")

    (tmp_path / "dark.png").write_bytes(drawn.encoded(0 * drawn.field()))
    farmer.press("Remove Image")
    farmer.upload("count-photo", tmp_path / "dark.png")
    expect(answer).to_contain_text("retake")
    expect(farmer.page.locator("#count-picture")).to_be_hidden()


def test_several_photos_and_a_video(visit, paddock, paddock_file, tmp_path):
    farmer = visit("desktop-light")
    (tmp_path / "junk.jpg").write_text("no photo")
    farmer.press("Several photos")
    farmer.upload("many-photos", paddock_file, tmp_path / "junk.jpg")
    expect(farmer.page.locator("#many-photos .file-preview")).to_be_visible()
    farmer.press("Count each")
    rows = list(
        csv.DictReader(farmer.download("Download the table", tmp_path).read_text().splitlines())
    )
    assert [row["count"] for row in rows] == ["6", ""] and rows[1]["error"].startswith("junk.jpg")

    farmer.press("A video")
    farmer.upload(
        "video", drawn.write_video(tmp_path / "yard.mp4", dict.fromkeys([0, 500, 1000], paddock))
    )
    expect(farmer.page.locator("#video .file-preview")).to_be_visible()
    farmer.press("Count over time")
    expect(farmer.page.locator("#plot img")).to_be_visible()
    player = farmer.page.locator("video").first
    if player.evaluate("video => video.canPlayType('video/mp4; codecs=avc1.42E01E')"):
        expect(player).to_have_js_property("videoWidth", 1200)
    (tmp_path / "copy.mp4").write_bytes(farmer.page.request.get(player.get_attribute("src")).body())
    with av.open(tmp_path / "copy.mp4") as copy:
        assert copy.streams.video[0].codec_context.name == "h264"
    farmer.look("many")


@pytest.mark.parametrize("screen", SCREENS)
def test_girth_with_a_refusal_a_tap_and_a_record(visit, screen, estimator, tmp_path):
    agent, path = visit(screen), tmp_path / "two boxes.png"
    answer = agent.page.locator("#girth-answer")
    path.write_bytes(drawn.encoded(drawn.lying_cow(boxes=((330, 560), (720, 600)))))
    agent.page.get_by_role("tab", name="Girth and weight").click()
    assert len(PdfReader(agent.download("Printable marker", tmp_path)).pages) == 1
    agent.upload("girth-photo", path)
    expect(answer).to_contain_text("point at the one to use")
    agent.look("refusal")
    agent.tap("girth-photo", 870, 240)
    expect(answer).to_contain_text(" cm")
    agent.page.get_by_label("Imperial").check()
    expect(answer).to_contain_text(" lb")
    agent.page.get_by_label("Ear tag").fill("UK 1234")
    agent.press("Make a record")
    text = PdfReader(agent.download("Download the record", tmp_path)).pages[0].extract_text()
    assert "UK 1234" in text and "tapped" in text
    assert hashlib.sha256(path.read_bytes()).hexdigest() in text
    agent.look("girth")
    agent.press("Drawn: standing")
    girth = estimator.predict(drawn.marked_cow(), reference=Aruco(15)).girth_cm / 2.54
    expect(answer).to_contain_text(re.compile(f"Girth ({int(girth)}|{int(girth) + 1}) in"))
    expect(agent.page.get_by_role("button", name="Download the record")).to_be_hidden()
