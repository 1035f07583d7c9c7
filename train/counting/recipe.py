"""From a recipe file to a counter."""

from pathlib import Path

import numpy as np
import torch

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


class CounterRecipe(Settings):
    network: DensityNetworkConfig
    zoom: ZoomConfig
    haze: float
    loss: CountingLoss
    schedule: Schedule
    shares: dict[str, float]  # of the examples, by dataset


def train_counter(recipe: CounterRecipe, data: Path, runs: Path) -> Model[CounterConfig]:
    def crops(part: Part) -> HerdCrops:
        sets = [(read_herds(data, name, part), share) for name, share in recipe.shares.items()]
        return HerdCrops([pair for pair in sets if pair[0]], recipe.zoom, recipe.network.crop_side)

    torch.manual_seed(recipe.schedule.seed)
    start = DensityNetwork(recipe.network, imagenet=True)
    task = Task(start, crops("train"), recipe.loss, crops("validation"))
    network = fit(task, recipe.schedule, runs / "counter")
    config = CounterConfig(
        network=recipe.network, zoom=recipe.zoom, haze=recipe.haze, interval_width=0
    )
    counter = CattleCounter._from_model(Model.of(config, network))
    names = [name for name in WITH_CATTLE if name in recipe.shares]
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
