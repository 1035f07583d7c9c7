import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import safetensors.torch
import torch

from cattlesdk import CattleCounter, GirthEstimator, ModelError, references
from cattlesdk.cards import BUNDLED

HEIGHT = references.WithersHeight(129)


@pytest.fixture
def folder(counter, tmp_path):
    counter.save_pretrained(tmp_path / "model")
    return tmp_path / "model"


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def flip_a_byte(folder):
    content = bytearray((folder / "model.safetensors").read_bytes())
    content[len(content) // 2] ^= 1
    (folder / "model.safetensors").write_bytes(content)


def drop_a_tensor(folder):
    tensors = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    tensors.popitem()
    safetensors.torch.save_file(tensors, folder / "model.safetensors")


def test_saved_and_pickled_models_give_the_same_answers(counter, estimator, paddock, cow, tmp_path):
    for model, photo, options in ((counter, paddock, {}), (estimator, cow, {"reference": HEIGHT})):
        model.save_pretrained(tmp_path)
        assert sorted(path.name for path in tmp_path.iterdir()) == [
            "config.json",
            "model.safetensors",
        ]
        expected = model.predict(photo, **options).to_dict()
        for copy in (
            model.from_pretrained(tmp_path, device="cpu"),
            pickle.loads(pickle.dumps(model)),
        ):
            assert copy.predict(photo, **options).to_dict() == expected


def test_one_model_serves_eight_threads(counter, paddock):
    photos = [paddock[:, shift:] for shift in range(0, 160, 20)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(counter.predict, photos))
    for photo, result in zip(photos, together, strict=True):
        assert result.points == pytest.approx(counter.predict(photo).points, abs=0.01)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").unlink(), "needs config.json and"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"junk"), "damaged"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "config.json").write_text("{}"), "not a cattlesdk model"),
        (lambda folder: edit_config(folder, format_version=3), "newer format"),
        (lambda folder: edit_config(folder, haze="thick"), "haze"),
        (flip_a_byte, "checksum"),
        (drop_a_tensor, "don't fit"),
    ],
)
def test_a_bad_model_says_what_is_wrong(folder, damage, message):
    damage(folder)
    with pytest.raises(ModelError, match=message):
        CattleCounter.from_pretrained(folder)


def test_a_config_cannot_make_the_loader_fetch_anything(folder):
    network = json.loads((folder / "config.json").read_text())["network"]
    edit_config(folder, network=network | {"backbone": "local-dir:elsewhere"})
    with pytest.raises(ModelError, match="backbone"):
        CattleCounter.from_pretrained(folder)


def test_the_wrong_kind_and_a_missing_folder_are_model_errors(folder):
    with pytest.raises(ModelError, match="counter model, not a girth model"):
        GirthEstimator.from_pretrained(folder)
    with pytest.raises(ModelError, match="neither a folder"):
        CattleCounter.from_pretrained(folder / "missing")


def test_a_failed_save_leaves_the_previous_model_whole(estimator, folder, monkeypatch):
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    write_bytes = Path.write_bytes

    def fill_the_disk(path, content):
        if len(content) > 10_000:
            raise OSError(28, "No space left on device")
        write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(ModelError, match="No space"):
        estimator.save_pretrained(folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_the_version_follows_the_config(counter, folder):
    edit_config(folder, haze=0.5)
    assert CattleCounter.from_pretrained(folder).model_version != counter.model_version


def test_an_unknown_device_is_a_value_error():
    with pytest.raises(ValueError, match="abacus"):
        CattleCounter(device="abacus")


def test_the_bundled_weights_are_half_precision_and_under_40_mb():
    files = list(BUNDLED.glob("*/model.safetensors"))
    assert len(files) == 2 and sum(file.stat().st_size for file in files) < 40e6
    for file in files:
        assert {each.dtype for each in safetensors.torch.load_file(file).values()} == {
            torch.float16
        }
