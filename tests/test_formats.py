"""Model folders of format 1 still open. Their configs are here as release 0.1.0 wrote them."""

import shutil
from pathlib import Path

import pytest
import safetensors.torch

from cattlesdk import CattleCounter, GirthEstimator, ModelError
from cattlesdk.references import WithersHeight


def folder_of_format_1(kind, tensors, folder):
    shutil.copy(Path(__file__).parent / f"formats/{kind}-1.json", folder / "config.json")
    safetensors.torch.save_file(tensors, folder / "model.safetensors")
    return folder


def test_a_counter_opens(counter, paddock, tmp_path):
    old = CattleCounter.from_pretrained(
        folder_of_format_1("counter", counter._model.tensors, tmp_path)
    )
    assert old.predict(paddock).count == 6
    before = (tmp_path / "config.json").read_text()
    old.save_pretrained(tmp_path)
    assert (tmp_path / "config.json").read_text() == before


def test_a_girth_model_opens_without_the_later_stages(estimator, cow, tmp_path):
    tensors = {
        name: each
        for name, each in estimator._model.tensors.items()
        if name.startswith(("detector", "outline"))
    }
    old = GirthEstimator.from_pretrained(folder_of_format_1("girth", tensors, tmp_path))
    result = old.predict(cow, reference=WithersHeight(129), breed="dairy")
    assert 150 < result.girth_cm < 210 and result.depth_map_cm is None
    assert list(result.draw_stages()) == ["Detection", "Mask", "Keypoints"]
    with pytest.raises(ModelError, match="finds boxes"):
        old.predict(cow)
    before = (tmp_path / "config.json").read_text()
    old.save_pretrained(tmp_path)
    assert (tmp_path / "config.json").read_text() == before
