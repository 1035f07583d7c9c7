import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cattlesdk import CattleCounter
from cattlesdk.counting.counter import CounterConfig
from cattlesdk.counting.network import DensityNetwork
from cattlesdk.weights import Model
from tests import drawn
from train.counting.crops import HerdCrops, PaperCrops, targets
from train.counting.loss import CountingLoss
from train.counting.recipe import CounterRecipe
from train.counting.sets import Herd
from train.loop import Schedule, Task, fit

RECIPE = Path(__file__).parents[2] / "train/recipes/counter.toml"


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    path = tmp_path_factory.mktemp("photos") / "field.png"
    path.write_bytes(drawn.encoded(drawn.field((640, 640))))
    return path


@given(st.lists(st.tuples(st.floats(0, 640), st.floats(0, 640), st.floats(5, 600)), max_size=20))
def test_each_animal_adds_up_to_one_even_at_the_photos_edge(photo, animals):
    labels = np.reshape(animals, (-1, 3))
    herd = Herd(photo, "train", labels[:, :2], labels[:, 2])
    maps = targets(herd, np.array([[-0.5, 0, 320], [0, 0.5, 0]]), (320, 320))
    assert maps["density"].sum() == pytest.approx(len(animals), rel=0.06)
    assert maps["counted"].all()


def test_the_papers_loss_terms():
    truth = torch.zeros(1, 8, 8)
    density = truth.clone()
    density[0, 0, 0] = 2
    batch = {"density": truth, "counted": truth + 1, "log_size": truth, "owner": truth.long()}
    losses = CountingLoss(consistency=1000, poisson=0, size=0)((density, truth), batch)
    assert losses["euclidean"] == 4
    assert losses["consistency"] == pytest.approx(1000 * 4 * 2 / 64)  # four levels, 64 cells


def test_an_animals_own_term_forgives_its_place_but_not_its_sum(photo):
    herd = Herd(photo, "train", np.array([[200.0, 320], [440, 320]]), np.array([60.0, 60]))
    maps = targets(herd, np.eye(2, 3), (640, 640))
    batch = {name: torch.from_numpy(values[None]) for name, values in maps.items()}
    loss = CountingLoss(consistency=0, poisson=0, size=0, animal=1)
    shifted, lopsided = batch["density"].roll(1, 1), batch["density"].clone()
    lopsided[..., :40] *= 1.5
    lopsided[..., 40:] *= 0.5
    assert loss((shifted, batch["log_size"]), batch)["animal"] < 0.05
    assert loss((lopsided, batch["log_size"]), batch)["animal"] == pytest.approx(1, abs=0.02)


def test_a_whole_photo_keeps_its_shape_and_its_cattle(counter, paddock_file):
    herd = Herd(paddock_file, "train", drawn.HERD, np.full(6, 80.0))
    crops = HerdCrops([([herd], 1)], counter._model.config.zoom, None, variety=0)
    example = crops(np.random.default_rng(0))
    assert example["pixels"].shape[1] / example["pixels"].shape[0] == pytest.approx(1.5, rel=0.1)
    assert example["density"].sum() == pytest.approx(6, abs=0.1)


def test_the_bundled_counter_is_the_recipes(counter):
    recipe, config = CounterRecipe(**tomllib.loads(RECIPE.read_text())), counter._model.config
    assert (config.network, config.zoom, config.haze) == (recipe.network, recipe.zoom, recipe.haze)


@pytest.mark.parametrize("optimizer", ["adamw", "soap"])
def test_the_counter_learns_through_the_loop(counter, photo, tmp_path, optimizer):
    recipe = CounterRecipe(**tomllib.loads(RECIPE.read_text()))
    herd = Herd(photo, "train", np.array([[320.0, 320.0]]), np.array([200.0]))
    example = HerdCrops([([herd], 1)], recipe.zoom, 96)(np.random.default_rng(3))
    network = DensityNetwork(recipe.network)
    network.load_state_dict(counter._model.tensors)
    schedule = Schedule(steps=40, batch_size=1, learning_rate=5e-4, optimizer=optimizer)
    trained = fit(
        Task(network, lambda _: example, recipe.loss, lambda _: example), schedule, tmp_path
    )
    density, _ = trained(torch.from_numpy(example["pixels"][None]))
    wanted = (example["density"] * example["counted"]).sum()
    assert wanted > 0.3
    assert (density[0].detach().numpy() * example["counted"]).sum() == pytest.approx(
        wanted, abs=0.15
    )


def test_the_papers_own_model_is_a_recipe_that_steps_and_loads(paddock, tmp_path):
    recipe = CounterRecipe(**tomllib.loads(RECIPE.with_name("msrnet.toml").read_text()))
    torch.manual_seed(0)
    network = DensityNetwork(recipe.network)
    assert sum(isinstance(each, torch.nn.Conv2d) for each in network.backbone.modules()) == 10
    (tmp_path / "pen.png").write_bytes(drawn.encoded(paddock[::10, ::10]))
    crops = PaperCrops([Herd(tmp_path / "pen.png", "train", drawn.HERD / 10, np.ones(6))])
    schedule = recipe.stages["msrnet"].schedule.model_copy(update={"steps": 2, "workers": 0})
    before = network.head.weight.detach().clone()
    trained = fit(Task(network, crops, recipe.loss, None), schedule, tmp_path)
    assert 0 < (trained.head.weight - before).abs().max() < 2e-5
    Model.of(CounterConfig(network=recipe.network, haze=0, interval_width=1), trained).save(
        tmp_path
    )
    assert CattleCounter.from_pretrained(tmp_path).predict(
        tmp_path / "pen.png"
    ).density_map.shape == (8, 16)
