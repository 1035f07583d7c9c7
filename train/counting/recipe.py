"""From a recipe file to a counter."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from cattlesdk import CattleCounter
from cattlesdk.counting.counter import CounterConfig, count_interval
from cattlesdk.counting.network import DensityNetwork, DensityNetworkConfig
from cattlesdk.counting.zoom import ZoomConfig
from cattlesdk.settings import Settings
from cattlesdk.weights import Model
from train.counting.crops import HerdCrops
from train.counting.evaluate import WITH_CATTLE, count_herds
from train.counting.loss import CountingLoss
from train.counting.sets import read_herds
from train.loop import Schedule, Task, fit
from train.split import Part


class Stage(Settings):
    schedule: Schedule
    crop_side: int
    variety: float  # of the augmentation, from 0 to 1
    shares: dict[str, float]  # of the examples, by dataset


class CounterRecipe(Settings):
    network: DensityNetworkConfig
    zoom: ZoomConfig
    haze: float
    loss: CountingLoss
    stages: dict[str, Stage]  # in order, by the name of their run


def train_counter(recipe: CounterRecipe, data: Path, runs: Path) -> Model[CounterConfig]:
    def crops(stage: Stage, part: Part) -> HerdCrops:
        sets = [(read_herds(data, name, part), share) for name, share in stage.shares.items()]
        present = [(herds, share) for herds, share in sets if herds]
        return HerdCrops(present, recipe.zoom, stage.crop_side, stage.variety)

    torch.manual_seed(0)
    network: nn.Module = DensityNetwork(recipe.network, imagenet=True)
    for run, stage in recipe.stages.items():
        task = Task(network, crops(stage, "train"), recipe.loss, crops(stage, "validation"))
        network = fit(task, stage.schedule, runs / run)
    config = CounterConfig(
        network=recipe.network, zoom=recipe.zoom, haze=recipe.haze, interval_width=0
    )
    counter = CattleCounter._from_model(Model.of(config, network))
    names = [name for name in WITH_CATTLE if name in stage.shares]
    width = _interval_width(counter, data, names)
    return Model.of(config.model_copy(update={"interval_width": width}), network)


def _interval_width(counter: CattleCounter, data: Path, names: list[str]) -> float:
    """The least width that holds 90% of the counts on unseen scenes, each set weighing the same."""
    widths = np.arange(0, 10, 0.01).round(2).tolist()
    coverage = np.zeros(len(widths))
    for name in names:
        herds = read_herds(data, name, "validation")
        for herd, result in zip(herds, count_herds(counter, herds), strict=True):
            count = result.count if result else 0
            low, high = np.array([count_interval(count, width) for width in widths]).T
            coverage += (low <= len(herd.points)) * (len(herd.points) <= high) / len(herds)
    return widths[min(int(np.searchsorted(coverage / len(names), 0.9)), len(widths) - 1)]
