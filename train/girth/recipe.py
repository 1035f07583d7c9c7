"""From a recipe file to a girth estimator."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn

from cattlesdk.girth.estimator import GirthConfig, GirthEstimator
from cattlesdk.girth.networks import DetectorNetwork, NetworkConfig, OutlineNetwork
from cattlesdk.settings import Settings
from cattlesdk.weights import Model
from train.girth.animals import read_zebu
from train.girth.calibrate import calibrate
from train.girth.crops import DetectorCrops, OutlineCrops
from train.girth.losses import detector_losses, outline_losses
from train.girth.photos import read_boxed_cows
from train.girth.scenes import Scenes
from train.girth.teacher import Silhouettes, label_keypoints
from train.loop import Schedule, Task, fit


class Stage(Settings):
    network: NetworkConfig
    schedule: Schedule

    def start(self, build: Callable[..., nn.Module]) -> nn.Module:
        torch.manual_seed(self.schedule.seed)
        return build(self.network, imagenet=True)


class GirthRecipe(Settings):
    teacher: Stage
    detector: Stage
    outline: Stage


def make_labels(recipe: GirthRecipe, data: Path, runs: Path) -> None:
    from train.girth.sam import label_masks  # transformers takes seconds to import

    cows, stage = [cow for cow in read_boxed_cows(data) if cow.part != "test"], recipe.teacher
    label_masks(cows, runs / "labels")
    size = stage.network.input_size
    train, validation = (
        Silhouettes([animal for animal, _ in read_zebu(data, part)], size)
        for part in ("train", "validation")
    )
    task = Task(stage.start(OutlineNetwork), train, outline_losses, validation)
    label_keypoints(fit(task, stage.schedule, runs / "teacher"), size, cows, runs / "labels")


def train_estimator(recipe: GirthRecipe, data: Path, runs: Path) -> Model[GirthConfig]:
    networks = _train_networks(recipe, data, runs)
    config = GirthConfig(
        detector=recipe.detector.network, outline=recipe.outline.network, breeds={}
    )
    uncalibrated = GirthEstimator._from_model(Model.of(config, networks))
    breeds = calibrate(uncalibrated, data)
    return Model.of(config.model_copy(update={"breeds": breeds}), networks)


def _train_networks(recipe: GirthRecipe, data: Path, runs: Path) -> nn.ModuleDict:
    scenes = [Scenes(data, runs / "labels", part) for part in ("train", "validation")]
    networks = nn.ModuleDict()
    for name, stage, build, crops, losses in (
        ("detector", recipe.detector, DetectorNetwork, DetectorCrops, detector_losses),
        ("outline", recipe.outline, OutlineNetwork, OutlineCrops, outline_losses),
    ):
        train, validation = (crops(part, stage.network.input_size) for part in scenes)
        task = Task(stage.start(build), train, losses, validation)
        networks[name] = fit(task, stage.schedule, runs / name)
    return networks
