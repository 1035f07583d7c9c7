import math

import numpy as np
import pytest
import torch
from PIL import Image

from cattlesdk import GirthEstimator
from cattlesdk.girth.config import build_networks
from cattlesdk.girth.networks.regressor import RegressorConfig, RegressorNetwork
from cattlesdk.weights import Model
from tests import drawn
from train.girth.animals import Animal
from train.girth.lying.camera import Light, Pinhole
from train.girth.lying.carcass import Carcass
from train.girth.regression import Case, Crops, fit_regressor
from train.loop import Schedule


class PlainCoat:
    def coat(self, rng, animal, matrix, cow):
        return np.full((*cow.shape, 3), 200, np.uint8)


@pytest.mark.parametrize("degrees", [0, 50])
def test_a_rendered_body_has_its_size_and_its_keypoints_on_its_outline(degrees, tmp_path):
    Image.fromarray(255 * drawn.silhouette()).save(tmp_path / "mask.png")
    more = drawn.to_photo([(84, 130), (165, 130), (165, 68)])
    animal = Animal(
        "drawn", tmp_path / "mask.png", None, None, np.array([*drawn.KEYPOINTS.values(), *more])
    )
    rng = np.random.default_rng(degrees)
    carcass = Carcass.of(rng, PlainCoat(), animal, 1 / drawn.PIXELS_PER_CM)
    ends = np.array([carcass.keypoints[name] for name in ("girth_top", "girth_bottom")])
    assert math.dist(*carcass.surface(ends, 0)) == pytest.approx(drawn.CHEST_DEPTH_CM, rel=0.01)
    camera = Pinhole.facing((0, 0, 0), 300, math.radians(degrees), 0, 600, (800, 600))
    cow, nearness = carcass.draw(np.zeros((600, 800, 3), np.uint8), camera, Light.draw(rng))
    x, y = carcass.seen_keypoints(camera)["girth_top"].astype(int)
    assert 0.2 < cow[y - 4 : y + 5, x - 4 : x + 5].mean() < 0.8
    flank = carcass.surface(ends.mean(0)[None])[0]
    x, y = camera.project(flank).astype(int)
    assert 1 / nearness[y, x] == pytest.approx((flank - camera.place) @ camera.axes[2], abs=2)


@pytest.mark.parametrize(
    "options",
    [
        {"channels": ["depth"]},
        {"channels": ["depth", "mask"], "cbam": False},
        {"backbone": "resnet18", "width": None},
    ],
)
def test_each_ablation_is_the_same_when_fused(estimator, options):
    config = RegressorConfig(**estimator._model.config.regressor.model_dump() | options)
    network, crops = (
        RegressorNetwork(config, fused=False).eval(),
        torch.randint(256, (1, 224, 224, 5)),
    )
    before = network(crops)
    network.fuse()
    torch.testing.assert_close(network(crops), before, rtol=1e-3, atol=1e-4)
    RegressorNetwork(config).load_state_dict(network.state_dict())


def test_the_papers_form_learns_and_loads(estimator, lying_cow, tmp_path):
    (tmp_path / "cow.png").write_bytes(drawn.encoded(lying_cow))
    crops = Crops.of(
        estimator, [Case(tmp_path / "cow.png", estimator.predict(lying_cow).reference, None, 150)]
    )
    config = estimator._model.config
    form = config.regressor.model_copy(update={"multiplies": "diagonals", "width": 0.1})
    networks = build_networks(config)
    networks.load_state_dict(estimator._model.tensors)
    schedule = Schedule(steps=50, batch_size=2, learning_rate=5e-3)
    sets = [(crops, 1)]
    form, networks["regressor"] = fit_regressor(
        RegressorNetwork(form, fused=False), form, schedule, sets, sets, tmp_path
    )
    Model.of(config.model_copy(update={"regressor": form}), networks).save(tmp_path)
    assert GirthEstimator.from_pretrained(tmp_path).predict(lying_cow).girth_cm == pytest.approx(
        150, rel=0.15
    )
