import re

import cv2
import pytest
from typer.testing import CliRunner

from cattlesdk import CattleCounter, GirthEstimator, references
from tests import drawn
from train.__main__ import app
from train.farm import estimator as calibrating


def teach(kind, folder, *options):
    words = [kind, "--start", "bundled", "--data", folder, "--out", folder / "model", *options]
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def figure(printed, name):
    return float(re.search(rf"{name}\s+([\d.]+)", printed)[1])


@pytest.fixture
def pen(paddock, tmp_path):
    for day in range(1, 9):
        (tmp_path / f"{9 - day}_2026-05-0{day}_06-00-00.png").write_bytes(
            drawn.encoded(cv2.resize(paddock, (600 - day, 400)))
        )
    return tmp_path


def test_counts_alone_teach_a_camera_what_is_no_cow(counter, pen):
    (pen / "counts.csv").write_text(
        "image,count\n" + "".join(f"{each.name},0\n" for each in pen.glob("*.png"))
    )
    printed = teach("count", pen, "--steps", 21)
    assert figure(printed, "MAE after") < figure(printed, "MAE before") / 2
    taught = CattleCounter.from_pretrained(pen / "model")
    assert taught.predict(next(pen.glob("1_*"))).count < 3
    assert counter.model_version in taught._model.config.scores


def test_the_latest_photos_are_kept_aside_and_better_starting_weights_stay(counter, pen):
    rows = (f"{each.name},{6 * (each.name < '4')}\n" for each in pen.glob("*.png"))
    (pen / "counts.csv").write_text("image,count\n" + "".join(rows))
    printed = teach("count", pen, "--steps", 3)
    assert figure(printed, "mean count") == 6 and "keeps the starting weights" in printed
    kept = CattleCounter.from_pretrained(pen / "model")._model
    assert kept.checksum == counter._model.checksum
    assert kept.config.interval_width < counter._model.config.interval_width


def herd(folder, cow, animals, row):
    (folder / "cow.jpg").write_bytes(drawn.encoded(cow, "JPEG"))
    rows = (f"{n};cow.jpg;withers:{110 + n};{row(110 + n)}\n" for n in range(animals))
    (folder / "tape.csv").write_text(
        "Animal;Image;Reference;Girth (cm);Weight (kg)\n" + "".join(rows)
    )


def test_a_herds_tape_and_scale_calibrate_girth_and_weight(cow, tmp_path):
    herd(
        tmp_path,
        cow,
        10,
        lambda height: f"{1.7 * height:.1f};{height**3 / 3000:.0f}".replace(".", ","),
    )
    printed = teach("girth", tmp_path)
    assert figure(printed, "error before, %") > 8 and figure(printed, "error after, %") < 1
    unseen = GirthEstimator.from_pretrained(tmp_path / "model").predict(
        cow, reference=references.WithersHeight(125)
    )
    assert (unseen.girth_cm, unseen.weight_kg) == pytest.approx(
        (1.7 * 125, 125**3 / 3000), rel=0.02
    )
    assert unseen.girth_interval_cm[1] < 1.05 * unseen.girth_cm


def test_weights_alone_leave_the_girth_as_it_was(estimator, cow, tmp_path):
    herd(tmp_path, cow, 10, lambda height: f";{height**3 / 3000:.0f}")
    teach("girth", tmp_path, "--breed", "zebu")
    options = {"reference": references.WithersHeight(115), "breed": "zebu"}
    taught = GirthEstimator.from_pretrained(tmp_path / "model").predict(cow, **options)
    assert taught.girth_cm == pytest.approx(estimator.predict(cow, **options).girth_cm, rel=0.01)
    assert taught.weight_kg == pytest.approx(115**3 / 3000, rel=0.03)


def test_a_larger_herd_retrains_the_regressor(monkeypatch, cow, tmp_path):
    monkeypatch.setattr(calibrating, "RETRAINED_FROM", 10)
    herd(tmp_path, cow, 10, lambda height: f"{1.6 * height:.0f};")
    assert "3 animals kept aside" in teach("girth", tmp_path, "--steps", 3)
    taught = GirthEstimator.from_pretrained(tmp_path / "model")
    assert taught.predict(cow, reference=references.WithersHeight(115)).girth_cm == pytest.approx(
        184, rel=0.02
    )


@pytest.mark.parametrize(
    ("animals", "row", "message"),
    [(9, "170;", "has 9 animals"), (10, "1,7;", "line 2: girth_cm is 1,7, outside")],
)
def test_a_table_that_will_not_do_says_why(cow, tmp_path, animals, row, message):
    herd(tmp_path, cow, animals, lambda _: row)
    with pytest.raises(ValueError, match=message):
        teach("girth", tmp_path)
