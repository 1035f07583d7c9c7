"""The one training loop: resumable, on accelerate, with progress and a CSV log."""

import csv
import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from pydantic import PositiveFloat, PositiveInt
from timm.utils import ModelEmaV3
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset, Subset
from tqdm import tqdm

from cattlesdk.settings import Settings
from train.finetuning import make_backbones_trainable, restore_backbones
from train.optimizers import OptimizerName, make_optimizer

# Told so, accelerate joins the CPU processes that torchrun starts. Left alone, it would not.
ON_CPU = not torch.cuda.is_available()

Example = Mapping[str, Any]  # arrays; "pixels" is what the network reads
Batch = Mapping[str, Tensor]
Draw = Callable[[np.random.Generator], Example]


class Schedule(Settings):
    steps: PositiveInt
    batch_size: PositiveInt  # for each process
    batches_a_step: PositiveInt = 1  # examples of different sizes need a batch each
    learning_rate: PositiveFloat
    backbone_rate: PositiveFloat = 2.0  # see train.finetuning
    frozen_blocks: int = 2
    weight_decay: float = 0.01
    save_every: PositiveInt = 250
    workers: int = 0  # processes that draw examples; a GPU wants several
    seed: int = 0
    optimizer: OptimizerName = "adamw"


@dataclass(frozen=True)
class Task:
    """What differs between the networks."""

    network: nn.Module
    draw_example: Draw
    losses: Callable[[Any, Batch], dict[str, Tensor]]  # of the network's output; they are summed
    draw_validation: Draw | None
    channels_last: bool = True


@dataclass(frozen=True)
class _Examples(Dataset[Example]):
    """Example i is the same in every run, so a resumed run sees what an unbroken one would."""

    draw: Draw
    seed: int

    def __getitem__(self, index: int) -> Example:
        return self.draw(np.random.default_rng([self.seed, index]))


def fit(task: Task, schedule: Schedule, run: Path) -> nn.Module:
    """Train, or carry on from the checkpoint in `run`. Returns the averaged network."""
    accelerator = Accelerator(cpu=ON_CPU)
    if schedule.optimizer != "paper":
        make_backbones_trainable(task.network, schedule.backbone_rate, schedule.frozen_blocks)
    layout = torch.channels_last if task.channels_last else torch.contiguous_format
    network = task.network.to(accelerator.device, memory_format=layout)  # type: ignore[call-overload]
    average = ModelEmaV3(network, decay=1 - 1 / max(2, schedule.steps / 20))
    optimizer = make_optimizer(schedule.optimizer, network, schedule.weight_decay)
    stateful: dict[str, Any] = {"network": network, "average": average, "optimizer": optimizer}
    checkpoint = run / "checkpoint.pt"
    done = _resume(checkpoint, stateful, schedule) if checkpoint.exists() else 0

    per_step = schedule.batch_size * schedule.batches_a_step * accelerator.num_processes
    examples = Subset(
        _Examples(task.draw_example, schedule.seed),
        range(done * per_step, schedule.steps * per_step),
    )
    loader = DataLoader(examples, schedule.batch_size, num_workers=schedule.workers)
    model, stepper, loader = accelerator.prepare(network, optimizer, loader)
    leader = accelerator.is_main_process
    batches, steps = iter(loader), range(done + 1, schedule.steps + 1)
    progress = tqdm(
        steps, run.name, schedule.steps, initial=done, mininterval=5, disable=not leader
    )
    history: dict[str, list[float]] = defaultdict(list)
    started = time.monotonic()
    for step in progress:
        for group in optimizer.param_groups:
            group["lr"] = _learning_rate(step, schedule)
        for batch in islice(batches, schedule.batches_a_step):
            losses = task.losses(model(batch["pixels"]), batch)
            accelerator.backward(sum(losses.values()) / schedule.batches_a_step)
            for name, loss in losses.items():
                history[name].append(loss.item())
        accelerator.clip_grad_norm_(network.parameters(), 5.0)
        stepper.step()
        stepper.zero_grad()
        average.update(network)
        if leader and (step % schedule.save_every == 0 or step == schedule.steps):
            row = {name: float(np.mean(values)) for name, values in history.items()}
            row |= _validation_losses(task, average.module, accelerator.device, schedule.batch_size)
            _save(checkpoint, stateful, step, schedule)
            _log(run / "log.csv", {"step": step, "seconds": time.monotonic() - started} | row)
            progress.set_postfix(row, refresh=False)
            history.clear()
            started = time.monotonic()
    return restore_backbones(average.module).cpu().eval()


def _learning_rate(step: int, schedule: Schedule) -> float:
    if schedule.optimizer == "paper":
        return schedule.learning_rate
    share = step / (schedule.steps + 1)
    return schedule.learning_rate * min(1, share / 0.03) * (1 + math.cos(math.pi * share)) / 2


@torch.no_grad()
def _validation_losses(
    task: Task, network: nn.Module, device: torch.device, batch_size: int
) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    if not task.draw_validation:
        return totals
    loader = DataLoader(Subset(_Examples(task.draw_validation, 0), range(96)), batch_size)
    for batch in loader:
        batch = {name: values.to(device) for name, values in batch.items()}
        for name, loss in task.losses(network(batch["pixels"]), batch).items():
            totals[f"validation_{name}"] += loss.item() / len(loader)
    return totals


def _resume(checkpoint: Path, stateful: dict[str, Any], schedule: Schedule) -> int:
    saved = torch.load(checkpoint, map_location="cpu")
    if _identity(Schedule(**saved["schedule"])) != _identity(schedule):
        raise ValueError(
            f"{checkpoint} was made with another schedule. Choose another --runs folder, "
            f"or delete {checkpoint.parent} to start again."
        )
    for name, part in stateful.items():
        part.load_state_dict(saved[name])
    return int(saved["step"])


def _save(checkpoint: Path, stateful: dict[str, Any], step: int, schedule: Schedule) -> None:
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    states = {name: part.state_dict() for name, part in stateful.items()}
    staged = checkpoint.with_suffix(".partial")
    torch.save(states | {"step": step, "schedule": _identity(schedule)}, staged)
    staged.replace(checkpoint)


def _identity(schedule: Schedule) -> dict[str, Any]:
    return schedule.model_dump(exclude={"workers", "save_every"})


def _log(path: Path, row: dict[str, float]) -> None:
    with path.open("a", newline="") as file:
        writer = csv.DictWriter(file, row)
        if file.tell() == 0:
            writer.writeheader()
        writer.writerow({name: round(value, 4) for name, value in row.items()})
