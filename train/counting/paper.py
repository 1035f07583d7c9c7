"""The MSRNet paper's experiments, at a size that a CPU can run."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from cattlesdk import CattleCounter
from cattlesdk.counting.counter import CounterConfig
from cattlesdk.counting.network import USUAL_SIZE, DensityNetwork
from cattlesdk.geometry import View, as_box, side_of
from cattlesdk.weights import Model
from train.counting.crops import targets
from train.counting.evaluate import count_herds, counts_and_truths, errors, point_f1
from train.counting.recipe import CounterRecipe, train_counter
from train.counting.sets import Herd, read_herds
from train.files import cached_photo
from train.loop import Example, Task, fit
from train.scores import Score

_RANKS = (0.1, 0.5, 0.8)  # from the emptiest photo to the fullest
_WINDOW, _LARGEST_SIDE = 128, 896
_HURRIED = {"steps": 60, "learning_rate": 1.5e-5, "workers": 0}


def ablate(recipe: CounterRecipe, data: Path, runs: Path) -> Iterator[Score]:
    """The recipe, then without each of the paper's two ideas. All see the same examples."""
    no_msr = {"network": recipe.network.model_copy(update={"msr_modules": 0})}
    variants = {"whole": recipe, "no-msr": recipe.model_copy(update=no_msr)}
    for weight in (100, 0):
        loss = recipe.loss.model_copy(update={"consistency": weight})
        variants[f"lambda-{weight}"] = recipe.model_copy(update={"loss": loss})
    herds = read_herds(data, "pasture", "test")
    for name, variant in variants.items():
        counter = CattleCounter._from_model(train_counter(variant, data, runs / f"ablation-{name}"))
        yield Score(f"{name}, on pasture, test", len(herds), _errors(counter, herds))


def learn_a_few(recipe: CounterRecipe, data: Path) -> Iterator[Score]:
    """Scores the very photos that it learns from: this shows that it can learn, and no more."""
    config = CounterConfig(network=recipe.network, haze=recipe.haze, interval_width=0)
    (stage,) = recipe.stages.values()
    schedule = stage.schedule.model_copy(update=_HURRIED)
    for name in ("pasture", "shanghai_a", "shanghai_b"):
        with tempfile.TemporaryDirectory() as scratch:
            herds = sorted(read_herds(data, name, "train"), key=lambda herd: len(herd.points))
            few = [_window(herds[int(rank * len(herds))], Path(scratch)) for rank in _RANKS]
            truths = np.array([len(herd.points) for herd in few])
            torch.manual_seed(0)
            network = DensityNetwork(recipe.network, imagenet=recipe.imagenet)
            before = _errors(CattleCounter._from_model(Model.of(config, network)), few)
            task = Task(network, partial(_example, few), recipe.loss, None)
            learned = fit(task, schedule, Path(scratch, name))
            after = _errors(CattleCounter._from_model(Model.of(config, learned)), few)
        figures = {
            "mean count": truths.mean(),
            "MAE of the median": np.abs(truths - np.median(truths)).mean(),
            **{f"{key} before": value for key, value in before.items()},
            **{f"{key} after": value for key, value in after.items()},
        }
        yield Score(f"MSRNet on windows of {name}", len(few), figures)


def _window(herd: Herd, folder: Path) -> Herd:
    """A small part of the photo, around its most central animal."""
    photo = cached_photo(herd.path)
    reach = _WINDOW / 2 * max(1, side_of(photo.size) / _LARGEST_SIDE)
    middle = herd.points[np.abs(herd.points - np.median(herd.points, 0)).sum(1).argmin()]
    middle = middle.clip(reach, np.subtract(photo.size, reach))
    view = View(as_box([middle - reach, middle + reach]), (_WINDOW, _WINDOW))
    Image.fromarray(photo.pixels(view)).save(path := folder / f"{herd.path.stem}.png")
    inside = (np.abs(herd.points - middle) < reach).all(1)
    return Herd(
        path, "train", view.from_photo(herd.points[inside]), np.full(inside.sum(), USUAL_SIZE)
    )


def _example(herds: list[Herd], rng: np.random.Generator) -> Example:
    herd, size = herds[rng.integers(len(herds))], (_WINDOW, _WINDOW)
    return {"pixels": cached_photo(herd.path).warp(np.eye(2, 3), size)} | targets(
        herd, np.eye(2, 3), size
    )


def _errors(counter: CattleCounter, herds: list[Herd]) -> dict[str, float]:
    results = count_herds(counter, herds)
    return errors(*counts_and_truths(herds, results)) | {"point F1": point_f1(herds, results)}
