"""From a recipe file to a counter."""

from pathlib import Path
from typing import Self

import torch
from pydantic import model_validator
from torch import nn

from cattlesdk import CattleCounter
from cattlesdk.counting.counter import CounterConfig
from cattlesdk.counting.network import DensityNetwork, DensityNetworkConfig
from cattlesdk.counting.zoom import ZoomConfig
from cattlesdk.settings import Settings
from cattlesdk.weights import Model
from train.counting.crops import HerdCrops, PaperCrops
from train.counting.evaluate import WITH_CATTLE, count_herds, counts_and_truths
from train.counting.intervals import least_width
from train.counting.loss import CountingLoss
from train.counting.sets import read_herds
from train.loop import Draw, Schedule, Task, fit
from train.split import Part


class Stage(Settings):
    schedule: Schedule
    crop_side: int | None = None  # None: whole photos, so one in a batch
    variety: float = 1  # of the augmentation, from 0 to 1
    shares: dict[str, float]  # of the examples, by dataset
    loss: CountingLoss | None = None  # in place of the recipe's

    @model_validator(mode="after")
    def _sizes_can_be_batched(self) -> Self:
        if self.crop_side is None and self.schedule.batch_size > 1:
            raise ValueError("Set crop_side, or for whole photos batch_size = 1 and batches_a_step")
        return self


class CounterRecipe(Settings):
    network: DensityNetworkConfig
    zoom: ZoomConfig | None = None  # None: the paper's crops, and no zoom
    haze: float
    imagenet: bool = True  # start from timm's weights, which come from the Hub
    loss: CountingLoss
    stages: dict[str, Stage]  # in order, by the name of their run


def train_counter(recipe: CounterRecipe, data: Path, runs: Path) -> Model[CounterConfig]:
    def crops(stage: Stage, part: Part) -> Draw | None:
        sets = [(read_herds(data, name, part), share) for name, share in stage.shares.items()]
        present = [(herds, share) for herds, share in sets if herds]
        if not present:
            return None
        if not recipe.zoom:
            return PaperCrops([herd for herds, _ in present for herd in herds])
        return HerdCrops(present, recipe.zoom, stage.crop_side, stage.variety)

    torch.manual_seed(0)
    network: nn.Module = DensityNetwork(recipe.network, imagenet=recipe.imagenet)
    for run, stage in recipe.stages.items():
        if not (train := crops(stage, "train")):
            raise ValueError(f"{data} has none of the sets {', '.join(stage.shares)}.")
        task = Task(network, train, stage.loss or recipe.loss, crops(stage, "validation"))
        network = fit(task, stage.schedule, runs / run)
    config = CounterConfig(
        network=recipe.network, zoom=recipe.zoom, haze=recipe.haze, interval_width=0
    )
    counter = CattleCounter._from_model(Model.of(config, network))
    trained_on = {name for each in recipe.stages.values() for name in each.shares}
    unseen = [read_herds(data, name, "validation") for name in WITH_CATTLE if name in trained_on]
    scored = [counts_and_truths(herds, count_herds(counter, herds)) for herds in unseen if herds]
    width = least_width(scored)
    return Model.of(config.model_copy(update={"interval_width": width}), network)
