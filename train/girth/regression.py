"""Trains the regressor on what the earlier stages get wrong."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from rich.progress import track
from torch import nn

from cattlesdk import GirthEstimator, UnusablePhotoError
from cattlesdk.arrays import Floats, Pixels
from cattlesdk.geometry import warp
from cattlesdk.girth.body import Breed, estimate
from cattlesdk.girth.networks.regressor import CROP_SIZE, RegressorConfig, RegressorNetwork
from cattlesdk.girth.regressor import correction, crop_of
from cattlesdk.inference import infer
from cattlesdk.photo import Photo
from cattlesdk.references import Reference, WithersHeight
from cattlesdk.settings import Settings
from cattlesdk.workers import in_parallel
from train.augment import placed, random_pose, recolour
from train.girth.losses import regressor_losses
from train.girth.lying.sets import read_lying
from train.girth.tape import read_taped
from train.loop import Example, Schedule, Task, fit
from train.split import Part


class RegressorStage(Settings):
    network: RegressorConfig
    schedule: Schedule
    run: str = "regressor"  # its folder
    scenes: int  # of the rendered training scenes


@dataclass(frozen=True)
class Case:
    path: Path
    reference: Reference
    breed: Breed | None
    girth_cm: float


@dataclass(frozen=True)
class Crops:
    """For each photo that was answered: the regressor's input, and three lengths in centimetres."""

    crops: Pixels
    girths: Floats
    geometric: Floats
    diagonals: Floats

    @classmethod
    def of(cls, estimator: GirthEstimator, cases: list[Case]) -> "Crops":
        def row(case: Case) -> tuple[Pixels, float, float, float] | None:
            with suppress(UnusablePhotoError):
                seen = estimator._sight(Photo(case.path), case.reference)
                body = estimate(seen.scale.measurement, estimator._model.config.breeds, case.breed)
                return crop_of(seen), case.girth_cm, body.girth_cm, seen.diagonal_cm
            return None

        rows = filter(None, track(in_parallel(row, cases), "Measuring", len(cases)))
        return cls(*map(np.array, zip(*rows, strict=True)))

    def errors(self, network: nn.Module, config: RegressorConfig) -> Floats:
        """The mean relative error at each trust from 0 to 1, in tenths."""
        factors = [infer(network, [crop, crop[:, ::-1]])[0].mean() for crop in self.crops]
        full = [
            correction(config, *each)
            for each in zip(factors, self.diagonals / self.geometric, strict=True)
        ]
        girths = self.geometric * np.power(full, np.linspace(0, 1, 11)[:, None])
        return np.asarray(np.abs(girths / self.girths - 1).mean(1))


@dataclass(frozen=True)
class _Examples:
    sets: list[tuple[Crops, float]]  # each with its share
    config: RegressorConfig

    def __call__(self, rng: Generator) -> Example:
        chosen, _ = self.sets[rng.choice(len(self.sets), p=[share for _, share in self.sets])]
        index, middle = rng.integers(len(chosen.crops)), np.divide(CROP_SIZE, 2)
        # The paper turns by up to 45 degrees. These crops are always upright.
        matrix = placed(random_pose(rng, 1, 5, 1), middle, middle + rng.normal(0, 3, 2))
        colours, maps = (
            warp(each, matrix, CROP_SIZE) for each in np.dsplit(chosen.crops[index], [3])
        )
        # A set's own bias is the formula's to fix, and here it comes from scenes already seen.
        base = chosen.geometric * np.median(chosen.girths / chosen.geometric)
        if self.config.multiplies == "diagonals":
            base = chosen.diagonals
        return {
            "pixels": np.dstack([recolour(rng, colours), maps]),
            "factor": np.float32(chosen.girths[index] / base[index]),
        }


def train_regressor(
    stage: RegressorStage, estimator: GirthEstimator, data: Path, runs: Path
) -> tuple[RegressorConfig, nn.Module]:
    """`estimator` has every other stage."""
    beef = estimator._model.config.breeds["beef"]

    def crops(kind: str, part: Part) -> Crops:
        kept = runs / "labels/crops" / f"{estimator.model_version}-{kind}-{part}.npz"
        if not kept.exists():
            cases = [
                Case(cow.path, WithersHeight(cow.withers_height_cm), "beef", cow.girth_cm)
                for cow in read_taped(data, part)
            ]
            if kind == "rendered":  # most have no tape, so each gets the girth of its true trunk
                cows = read_lying(runs / "labels", part)[: stage.scenes]
                cases = [
                    Case(cow.path, cow.reference, "beef", beef.girth_per_size * cow.size_cm)
                    for cow in cows
                ]
            kept.parent.mkdir(exist_ok=True)
            np.savez(kept, **vars(Crops.of(estimator, cases)))
        return Crops(**np.load(kept))

    parts: tuple[Part, ...] = ("train", "validation")
    train, validation = (
        [(crops("rendered", part), 0.85), (crops("taped", part), 0.15)] for part in parts
    )
    torch.manual_seed(0)
    network = RegressorNetwork(stage.network, fused=False)
    return fit_regressor(
        network, stage.network, stage.schedule, train, validation, runs / stage.run
    )


def fit_regressor(
    network: nn.Module,
    config: RegressorConfig,
    schedule: Schedule,
    train: list[tuple[Crops, float]],
    validation: list[tuple[Crops, float]],
    run: Path,
) -> tuple[RegressorConfig, nn.Module]:
    """It is trusted as far as it helps on the whole, and adds under a hundredth to any error."""
    config = config.model_copy(update={"trust": 1.0})
    # Channels-last, the CPU's backward pass hangs or crashes on so few channels.
    task = Task(
        network.train(),
        _Examples(train, config),
        regressor_losses,
        _Examples(validation, config),
        channels_last=False,
    )
    trained = fit(task, schedule, run)
    trained.fuse()  # type: ignore[operator]
    errors = np.array([crops.errors(trained, config) for crops, _ in validation])
    for row in 100 * errors:
        print(f"Validation error: {row[0]:.2f}% by geometry, {row[-1]:.2f}% with the regressor")
    harmless = (errors <= 1.01 * errors[:, :1]).all(0)
    trust = np.where(harmless, errors.sum(0), np.inf).argmin() / 10
    return config.model_copy(update={"trust": float(trust)}), trained
