import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from cattlesdk import Zones
from cattlesdk.cli.commands import app
from tests import drawn


def cattle(*words):
    return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def folder(tmp_path, paddock):
    files = {
        "a/pen.JPG": drawn.encoded(paddock, "JPEG", quality=95),
        "b/pen.png": drawn.encoded(drawn.field()),
        "broken.jpg": b"junk",
        "._pen.jpg": b"a sidecar",
        ".thumbnails/pen.jpg": b"hidden",
        "notes.txt": b"no photo",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_a_folder_gives_a_row_for_each_photo_and_a_rerun_adds_none(folder):
    for rerun in (False, True):
        done = cattle("count", folder, "--csv", folder / "t.csv", "--draw", folder / "marked")
        assert done.exit_code == 1
        assert "broken.jpg is not a JPEG" in done.stderr
        assert "Skipped 2" in done.stderr if rerun else "pen.JPG: 6 cattle" in done.stdout
        table = rows(folder / "t.csv")
        assert [row["count"] for row in table] == ["6", "0", ""]
        assert [bool(row["error"]) for row in table] == [False, False, True]
        assert len(list((folder / "marked").iterdir())) == 2


def test_json_is_the_sdks_answer_one_object_a_line(counter, paddock_file, tmp_path):
    zones = Zones({"all": [(0, 0), (12, 0), (12, 8), (0, 8)]}, image_size=(12, 8))
    zones.save(tmp_path / "zones.json")
    options = ["--zones", tmp_path / "zones.json", "--csv", tmp_path / "t.csv", "--device", "cpu"]
    done = cattle("count", paddock_file, tmp_path / "missing.jpg", "--json", *options)
    found, missing = map(json.loads, done.stdout.splitlines())
    expected = counter.predict(paddock_file, zones=zones).to_dict()
    # The last digits of a sum depend on how many threads made it.
    np.testing.assert_allclose(found.pop("points"), expected.pop("points"), atol=0.001)
    assert found == {"source": str(paddock_file)} | expected
    assert "No such file" in missing["error"] and "count" not in missing
    assert rows(tmp_path / "t.csv")[0]["zone:all"] == "6"


def test_girth_gives_figures_or_the_reason_for_none(folder, estimator, cow):
    (folder / "a/pen.JPG").write_bytes(drawn.encoded(cow, "JPEG"))
    estimator.save_pretrained(folder / "model")
    options = ["--breed", "beef", "--model", folder / "model", "--csv", folder / "t.csv"]
    done = cattle("girth", folder, "--reference", "sticker:12", *options)
    measured, empty, _ = rows(folder / "t.csv")
    assert done.exit_code == 1
    low, girth, high = (float(measured[f"girth_cm{end}"]) for end in ("_low", "", "_high"))
    assert 150 < low < girth < high < 240
    assert (measured["reference"], measured["breed"]) == ("sticker:12", "beef")
    assert (empty["girth_cm"], empty["reason"]) == ("", "no_cow")


def test_a_video_gives_a_row_for_each_period(data):
    done = cattle("count", data / "samples/walking_herd.mp4", "--every", "4", "--json")
    frames = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.exit_code == 0 and [round(frame["seconds"]) for frame in frames] == [0, 4, 8]
    assert all(frame["smoothed_count"] > 0 for frame in frames)


def test_no_output_overwrites_an_input(cow_file):
    before = cow_file.read_bytes()
    assert cattle("count", cow_file, "--csv", cow_file).exit_code == 2
    lookalike = cow_file.with_name("cow.count.jpg")
    lookalike.write_bytes(before)
    assert cattle("count", cow_file, lookalike, "--draw", cow_file.parent).exit_code == 0
    assert cow_file.read_bytes() == lookalike.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["girth", "--reference", "shoe"], "sticker:DIAMETER_CM"),
        (["count", "--model", "./nowhere"], "neither a folder"),
        (["count", "--zones", "nowhere.json"], "nowhere.json"),
        (["count", "--every", "0"], "--every"),
    ],
)
def test_a_bad_option_gets_one_line(cow_file, words, message):
    done = cattle(*words, cow_file)
    assert done.exit_code == 2 and message in done.stderr and len(done.stderr.splitlines()) == 1


def test_help_does_not_import_torch():
    program = (
        "import sys; from cattlesdk.cli.commands import app; "
        "app(['count', '--help'], standalone_mode=False); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
