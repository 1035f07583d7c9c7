"""Fine-tunes a counter on a few of a farm's own photos, and checks it on the latest of them."""

import math
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import nn

from cattlesdk import CattleCounter
from cattlesdk.arrays import Floats
from cattlesdk.counting.counter import CounterConfig
from cattlesdk.counting.network import DensityNetwork
from cattlesdk.counting.points import place_points
from cattlesdk.counting.survey import survey
from cattlesdk.counting.tiles import Reading
from cattlesdk.geometry import sample, side_of
from cattlesdk.times import time_of
from cattlesdk.weights import Model
from cattlesdk.workers import in_parallel
from train.counting.crops import HerdCrops
from train.counting.evaluate import errors
from train.counting.intervals import least_width
from train.counting.loss import CountingLoss
from train.counting.sets import Herd
from train.farm.labels import Labelled, read_labels
from train.farm.photos import Photos
from train.files import cached_photo
from train.loop import Schedule, Task, fit
from train.scores import Score, as_markdown

_LEAST_PHOTOS = 8
_ASIDE = 0.25
_CROP_SIDE, _VARIETY = 384, 0.4
_LOSS = CountingLoss(consistency=1000, poisson=2, size=1, animal=1)
_ROUNDS = 3  # with counts only: each round places the points anew, with the last one's network


def teach_counter(
    start: CattleCounter, folder: Path, steps: int
) -> tuple[Model[CounterConfig], str]:
    """Also returns what to tell the user."""
    if not start._model.config.zoom:
        raise ValueError("Only a counter that zooms, as the bundled one does, can be fine-tuned.")
    photos = Photos(folder)
    labelled = sorted(read_labels(photos), key=_order)
    if len(labelled) < _LEAST_PHOTOS:
        raise ValueError(
            f"{len(labelled)} of the {len(photos.paths)} photos in {folder} have labels, and "
            f"{_LEAST_PHOTOS} are needed. docs/your-farm.md lists the kinds of label."
        )
    kept = len(labelled) - max(3, round(_ASIDE * len(labelled)))
    seen, aside = labelled[:kept], labelled[kept:]
    truths = np.array([each.count for each in aside])
    taught = _taught(start, seen, steps)
    before, after = _counts(start, aside), _counts(taught, aside)
    median = np.median([each.count for each in seen])
    answers = {"before": before, "after": after, "of the median": np.full(len(aside), median)}
    figures = {f"MAE {name}": errors(each, truths)["MAE"] for name, each in answers.items()}
    improved = figures["MAE after"] < figures["MAE before"]
    best, counts = (taught, after) if improved else (start, before)
    # A handful of photos can't show that the model is never wrong, so the old width keeps a say.
    old, fitted = start._model.config.interval_width, least_width([(counts, truths)])
    width = max(fitted, (len(aside) * fitted + 4 * old) / (len(aside) + 4))
    score = Score("the latest, kept aside", len(aside), {"mean count": truths.mean()} | figures)
    origin = (
        f"Fine-tuned from `{start.model_version}` on {len(seen)} of its owner's photos."
        if improved
        else f"Tuning did not help, so it keeps the starting weights of `{start.model_version}`."
    )
    scores = f"{origin} Only these photos have scored it.\n\n{as_markdown([score])}"
    config = best._model.config.model_copy(
        update={"interval_width": round(width, 2), "scores": scores}
    )
    unlabelled = len(photos.paths) - len(labelled)
    return (
        Model(config, best._model.tensors),
        f"{len(labelled)} photos with labels, {unlabelled} without\n{score}\n{origin}",
    )


def _taught(counter: CattleCounter, seen: list[Labelled], steps: int) -> CattleCounter:
    config, rounds = (
        counter._model.config,
        _ROUNDS if any(each.points is None for each in seen) else 1,
    )
    network: nn.Module = DensityNetwork(config.network)
    network.load_state_dict(counter._model.tensors)
    for seed in range(rounds):
        herds = list(map(_as_herd, seen, _readings(counter, seen)))
        assert config.zoom
        crops = HerdCrops([(herds, 1)], config.zoom, _CROP_SIDE, _VARIETY)
        schedule = Schedule(
            steps=math.ceil(steps / rounds),
            batch_size=4,
            learning_rate=4e-4,
            optimizer="soap",
            save_every=steps,
            seed=seed,
        )
        with tempfile.TemporaryDirectory() as runs:
            network = fit(Task(network, crops, _LOSS, None), schedule, Path(runs, "fine-tuning"))
        counter = CattleCounter._from_model(Model.of(config, network))
    # Crops leave a little bias on whole photos. Density is about e to the head's output.
    found = sum(reading.density.sum() for reading in _readings(counter, seen))
    gain = np.clip((sum(each.count for each in seen) + 1) / (found + 1), 0.8, 1.25)
    with torch.no_grad():
        network.get_parameter("head.bias")[0] += math.log(gain)
    return CattleCounter._from_model(Model.of(config, network))


def _as_herd(labelled: Labelled, reading: Reading) -> Herd:
    """The network supplies what the labels lack: the sizes, or the likeliest places too."""
    points, sizes = labelled.points, labelled.sizes
    if points is None:
        density = reading.density * (labelled.count / (reading.density.sum() + 1e-9))
        points = reading.cells.to_photo(place_points(density, reading.sigma, labelled.count))
    if sizes is None and len(points):
        to_photo = side_of(cached_photo(labelled.path).size) / reading.side
        sizes = np.exp(sample(reading.log_size, reading.cells.from_photo(points))) * to_photo
    return Herd(labelled.path, "train", points, np.empty(0) if sizes is None else sizes)


def _readings(counter: CattleCounter, photos: list[Labelled]) -> list[Reading]:
    config = counter._model.config
    return list(
        in_parallel(
            lambda each: survey(
                counter._network, cached_photo(each.path), config.zoom, config.haze
            ),
            photos,
        )
    )


def _counts(counter: CattleCounter, photos: list[Labelled]) -> Floats:
    return np.array([round(reading.density.sum()) for reading in _readings(counter, photos)])


def _order(labelled: Labelled) -> tuple[float, Path]:
    taken_at, _ = time_of(labelled.path, cached_photo(labelled.path).taken_at)
    return taken_at.timestamp() if taken_at else 0, labelled.path
