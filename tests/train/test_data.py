import csv
import subprocess

import pytest

from train.counting.sets import read_herds
from train.fetch import Source, fetch
from train.girth.animals import read_zebu
from train.girth.photos import read_boxed_cows
from train.girth.tape import read_taped
from train.split import part_of


def test_fetch_takes_the_pinned_commit_whole_or_not_at_all(tmp_path, monkeypatch):
    origin = tmp_path / "farm/herd"
    (origin / "raw").mkdir(parents=True)

    def commit(text):
        (origin / "raw/1.txt").write_text(text)
        for command in (
            "init",
            "add .",
            "-c user.name=test -c user.email=test@example.org commit -m x",
        ):
            subprocess.run(["git", *command.split()], cwd=origin, check=True)
        return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=origin, text=True).strip()

    pinned, _ = commit("pinned"), commit("later")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{tmp_path.as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    data, files = tmp_path / "data", {"raw/*.txt": "labels"}
    with pytest.raises(subprocess.CalledProcessError):
        fetch(Source("farm/herd", "1" * 40, "herd", files), data)
    assert not list(data.iterdir())
    assert [fetch(Source("farm/herd", pinned, "herd", files), data) for _ in range(2)] == [
        True,
        False,
    ]
    assert (data / "herd/labels/1.txt").read_text() == "pinned"


def test_the_pasture_set_is_split_as_documented(data):
    sizes = [len(read_herds(data, "pasture", part)) for part in ("train", "validation", "test")]
    assert sizes == [462, 31, 357]


def test_the_copies_of_a_drone_view_stay_together(data):
    train, validation = (
        {herd.path.stem.split("_aug")[0] for herd in read_herds(data, "drone", part)}
        for part in ("train", "validation")
    )
    assert train and validation and not train & validation


def test_no_test_animal_is_trained_on(data):
    lying = csv.DictReader((data / "girth/lying/truth.csv").read_text().splitlines())
    assert {part_of("hereford", row["animal"]) for row in lying} == {"test"}
    trained = {cow.path for cow in read_boxed_cows(data) if cow.part == "train"}
    held_out = {cow.path for cow in read_taped(data, "validation", "test")}
    assert len(held_out) == 70 and not trained & held_out
    photographed = {path.stem for path in (data / "girth/zebu/photos").iterdir()}
    assert photographed <= {animal.mask_path.stem for animal, _ in read_zebu(data, "test")}
