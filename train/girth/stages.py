"""Trains the four networks that look at the photo. The regressor learns from what they find."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from cattlesdk.girth.networks.depth import DepthNetwork
from cattlesdk.girth.networks.detector import DetectorNetwork
from cattlesdk.girth.networks.encoder import NetworkConfig
from cattlesdk.girth.networks.finder import FinderNetwork
from cattlesdk.girth.networks.outline import OutlineNetwork
from cattlesdk.settings import Settings
from train.girth import losses
from train.girth.crops import DetectorCrops, OutlineCrops
from train.girth.depth_labels import depth_path
from train.girth.layouts import Layouts
from train.girth.lying.sets import Studio, read_lying
from train.girth.patches import Patches
from train.girth.photos import read_boxed_cows
from train.loop import Batch, Draw, Schedule, Task, fit
from train.split import Part


class Run(Settings):
    schedule: Schedule
    lying_share: float = 0  # of the detector's and the outline network's animals


class Stage(Settings):
    network: NetworkConfig
    runs: dict[str, Run]  # in order, by the name of their folder

    def train(
        self,
        folder: Path,
        build: Callable[..., nn.Module],
        examples: Callable[[Part, Run], Draw],
        loss: Callable[[Any, Batch], dict[str, Tensor]],
    ) -> nn.Module:
        torch.manual_seed(0)
        network = build(self.network, imagenet=True)
        for name, run in self.runs.items():
            task = Task(network, examples("train", run), loss, examples("validation", run))
            network = fit(task, run.schedule, folder / name)
        return network


def train_stages(stages: dict[str, Stage], data: Path, runs: Path) -> nn.ModuleDict:
    labels = runs / "labels"
    parts: tuple[Part, ...] = ("train", "validation")
    studios = {part: Studio(data, labels, part) for part in parts}
    lying = {part: read_lying(labels, part) for part in parts}

    def crops(kind: type[DetectorCrops | OutlineCrops], name: str, part: Part, run: Run) -> Draw:
        # A rendered sticker is not in the mask, and the crops paint their own.
        animals = [cow.animal for cow in lying[part] if not cow.has_sticker]
        return kind(studios[part].scenes, animals, run.lying_share, stages[name].network.input_size)

    def patches(part: Part, _: Run) -> Draw:
        return Patches(studios[part].renderer, stages["finder"].network.input_size)

    def layouts(part: Part, _: Run) -> Draw:
        depths = {
            cow.path: depth_path(labels, cow) for cow in read_boxed_cows(data) if cow.part == part
        }
        by_midas = {photo: depth for photo, depth in depths.items() if depth.exists()}
        return Layouts(
            studios[part].scenes, lying[part], by_midas, stages["depth"].network.input_size
        )

    plans: dict[str, tuple[Any, ...]] = {
        "detector": (
            DetectorNetwork,
            partial(crops, DetectorCrops, "detector"),
            losses.detector_losses,
        ),
        "outline": (OutlineNetwork, partial(crops, OutlineCrops, "outline"), losses.outline_losses),
        "finder": (FinderNetwork, patches, losses.finder_losses),
        "depth": (DepthNetwork, layouts, losses.depth_losses),
    }
    return nn.ModuleDict({name: stage.train(runs, *plans[name]) for name, stage in stages.items()})
