"""A camera folder over days: reruns, times, the daily table and videos."""

import csv
import os
import subprocess
import sys
from datetime import datetime

import av
import numpy as np
import pytest
from PIL import ExifTags, Image

from cattlesdk import CattleCounter, Zones
from tests import drawn
from tests.cli.test_commands import cattle, rows


@pytest.fixture
def counted(monkeypatch):
    """The photos that reach the network."""
    seen, predict = [], CattleCounter.predict
    monkeypatch.setattr(
        CattleCounter,
        "predict",
        lambda *given, **options: seen.append(given[1]) or predict(*given, **options),
    )
    return seen


def test_a_rerun_counts_only_new_content_zones_or_models(counted, counter, paddock, tmp_path):
    latest, table = tmp_path / "pen/latest.png", tmp_path / "t.csv"
    latest.parent.mkdir()

    def runs(*options):
        counted.clear()
        assert cattle("count", latest.parent, "--csv", table, *options).exit_code == 0
        return len(counted)

    latest.write_bytes(drawn.encoded(paddock))
    assert [runs(), runs()] == [1, 0]
    latest.write_bytes(drawn.encoded(drawn.field()))
    assert [runs(), runs()] == [1, 0]
    for corner in (6, 12):
        Zones({"a": [(0, 0), (corner, 0), (0, 8)]}, image_size=(12, 8)).save(tmp_path / "z.json")
        assert [runs("--zones", tmp_path / "z.json") for _ in range(2)] == [1, 0]
    counter.save_pretrained(tmp_path / "model")
    assert runs("--model", tmp_path / "model") == 0
    config = tmp_path / "model/config.json"
    config.write_text(config.read_text().replace('"haze": 0.', '"haze": 0.1'))
    assert runs("--model", tmp_path / "model") == 1
    assert [runs("--draw", tmp_path / "marked") for _ in range(2)] == [1, 0]
    assert [(row["count"], row["zone:a"]) for row in rows(table)] == [
        ("6", ""),
        ("0", ""),
        ("0", "0"),
        ("0", "0"),
        ("0", ""),
    ]


def test_ctrl_c_keeps_the_finished_rows(monkeypatch, paddock, tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.png").write_bytes(drawn.encoded(paddock[number:]))
    predict = CattleCounter.predict

    def interrupted(counter, source, **options):
        if source.name.endswith("2.png"):
            raise KeyboardInterrupt
        return predict(counter, source, **options)

    monkeypatch.setattr(CattleCounter, "predict", interrupted)
    assert cattle("count", tmp_path, "--csv", tmp_path / "t.csv").exit_code != 0
    assert [row["count"] for row in rows(tmp_path / "t.csv")] == ["6", "6"]


def test_a_full_disk_keeps_the_finished_rows_whole(tmp_path):
    for number in range(9):
        (tmp_path / f"={number}.jpg").write_text("no photo")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    program = f"{limit}; from cattlesdk.cli.commands import app; app()"
    done = subprocess.run(
        [sys.executable, "-B", "-c", program, "count", ".", "--csv", "t.csv"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "disk is full" in done.stderr
    table = rows(tmp_path / "t.csv")
    assert 0 < len(table) < 9 and table[0]["source"] == "'=0.jpg"
    assert all(row["settings"] for row in table)


def test_a_table_of_release_0_1_keeps_its_rows(paddock_file, tmp_path):
    header = "source,seconds,count,count_low,count_high,smoothed_count,"
    header += "taken_at,model_version,sha256,reason,error"
    (tmp_path / "t.csv").write_text(f"{header}\r\n'=old.jpg,,4,2,6,,,counter-e943dad70e,ab,,\r\n")
    assert cattle("count", paddock_file, "--csv", tmp_path / "t.csv").exit_code == 0
    old, new = rows(tmp_path / "t.csv")
    assert (old["source"], old["count"], new["count"]) == ("'=old.jpg", "4", "6")


def test_rows_say_when_and_how_that_is_known(tmp_path):
    exif, field = Image.Exif(), drawn.field((320, 240))
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2026:05:01 06:00:00"
    (tmp_path / "a_20260909_090909.jpg").write_bytes(drawn.encoded(field, "JPEG", exif=exif))
    for name in ("b_20260502_070000.png", "c_16171789190433621.png"):
        (tmp_path / name).write_bytes(drawn.encoded(field))
        os.utime(tmp_path / name, (0, datetime(2026, 5, 3, 8).timestamp()))
    cattle("count", tmp_path, "--csv", tmp_path / "t.csv")
    assert [(row["taken_at"][:13], row["time_source"]) for row in rows(tmp_path / "t.csv")] == [
        ("2026-05-01T06", "exif"),
        ("2026-05-02T07", "file name"),
        ("2026-05-03T08", "file date"),
    ]


COUNTS = """source,count,zone:$trough$,taken_at,sha256
pen/1.jpg,9,9,2026-05-01T06:00:00,a
pen/1.jpg,5,1,2026-05-01T06:00:00,a
pen/2.jpg,8,2,2026-05-01T23:59:00-08:00,b
pen/3.jpg,,,2026-05-01T12:00:00,c
pen/4.jpg,7,0,2026-05-02T06:00:00,d
=yard/1.jpg,30,,2026-05-01T06:00:00,e
"""


@pytest.mark.parametrize(
    "saved", [COUNTS, "\ufeffMay\n\n" + COUNTS.replace(",", ";").replace("count", " Count")]
)
def test_the_daily_table_never_adds_counts(tmp_path, saved):
    (tmp_path / "t.csv").write_text(saved)
    done = cattle("daily", tmp_path / "t.csv", "--out", tmp_path / "days")
    assert done.stdout.splitlines()[1:] == [
        "'=yard,,2026-05-01,1,30,30,30",
        "pen,,2026-05-01,2,5,6.5,8",
        "pen,,2026-05-02,1,7,7,7",
        "pen,$trough$,2026-05-01,2,1,1.5,2",
        "pen,$trough$,2026-05-02,1,0,0,0",
    ]
    assert rows(tmp_path / "days/daily.csv") == list(csv.DictReader(done.stdout.splitlines()))
    assert sorted(path.name for path in (tmp_path / "days").glob("*.png")) == [
        "pen.daily.png",
        "yard.daily.png",
    ]


def test_a_date_that_could_be_two_is_named_by_its_line(tmp_path):
    (tmp_path / "t.csv").write_text(COUNTS.replace("2026-05-02T06:00:00", "05/02/2026"))
    done = cattle("daily", tmp_path / "t.csv")
    assert done.exit_code == 2 and "line 6" in done.stderr and "05/02/2026" in done.stderr


def test_a_video_gives_rows_a_summary_a_plot_and_a_copy_once(counted, paddock, tmp_path):
    tags = {"creation_time": "2026-05-01T12:00:00Z", "location": "+52.1000+001.2000/"}
    frames = dict.fromkeys([0, 300, 1000, 1100, 2200], paddock[:799, :1199])
    video = drawn.write_video(tmp_path / "yard.mov", frames, rotation=180, metadata=tags)
    words = ["count", tmp_path, "--csv", tmp_path / "t.csv", "--draw", tmp_path]
    assert "median of 3 frames" in cattle(*words).stdout
    assert [(row["seconds"], row["time_source"]) for row in rows(tmp_path / "t.csv")] == [
        (seconds, "video") for seconds in ("0.0", "1.0", "2.2")
    ]
    assert Image.open(tmp_path / "yard.count.png").width > 500
    with av.open(tmp_path / "yard.count.mp4") as copy:
        stream, shown = copy.streams.video[0], list(copy.decode(video=0))
        assert (stream.codec_context.name, stream.codec_context.format.name) == ("h264", "yuv420p")
        assert [round(1000 * frame.time) for frame in shown] == list(frames)
        assert "location" in av.open(video).metadata and "location" not in copy.metadata
    change = np.abs(shown[1].to_ndarray(format="rgb24").astype(int) - paddock[798:0:-1, 1198:0:-1])
    assert change[:50, :150].mean() > 30 and np.median(change) < 8
    assert "Skipped 1" in cattle(*words).stderr and len(counted) == 3
