"""Calibrates a girth estimator to one herd, and from a large one retrains its regressor."""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from cattlesdk import GirthEstimator, GirthResult
from cattlesdk.arrays import Floats
from cattlesdk.girth.body import Z_90, Breed, BreedFormula, litres
from cattlesdk.girth.config import GirthConfig, build_networks
from cattlesdk.predictor import attempt
from cattlesdk.references import Reference
from cattlesdk.weights import Model
from cattlesdk.workers import in_parallel
from train.farm.herd import Known, read_herd
from train.girth.calibrate import spread
from train.girth.regression import Case, Crops, fit_regressor
from train.loop import Schedule
from train.scores import Score, as_markdown

RETRAINED_FROM = 50  # taped animals
_LEAST_ANIMALS = 10


@dataclass(frozen=True)
class _Fit:
    """One factor for the herd, and how well it does on each animal when fitted to the others."""

    factor: float
    error: float
    score: Score

    @classmethod
    def of(cls, name: str, rows: list[tuple[str, float, float, float]]) -> "_Fit | None":
        """Each row is an animal, its truth, the starting model's answer, and what to multiply."""
        if len({row[0] for row in rows}) < _LEAST_ANIMALS:
            return None
        animals, truths, before, bases = map(np.array, zip(*rows, strict=True))
        ratios = truths / bases
        unseen = np.array([np.median(ratios[animals != animal]) for animal in animals]) / ratios
        figures = {"error before, %": _percent(before / truths), "error after, %": _percent(unseen)}
        # The widest errors are the ones that a small herd is likely to have missed.
        error = max(spread(unseen), 0.015) * (1 + 2 / len(set(animals)))
        return cls(
            float(np.median(ratios)),
            round(error, 4),
            Score(f"{name}, each animal left out in turn", len(rows), figures),
        )


def teach_estimator(
    start: GirthEstimator,
    folder: Path,
    reference: Reference | None,
    breed: Breed | None,
    steps: int,
) -> tuple[Model[GirthConfig], str]:
    """Also returns what to tell the user."""
    herd = read_herd(folder, reference)
    if (animals := len({each.animal for each in herd})) < _LEAST_ANIMALS:
        raise ValueError(f"The table has {animals} animals, and {_LEAST_ANIMALS} are needed.")
    notes: list[str] = []
    before = dict(_measured(start, herd, breed, notes))
    formulas = start._model.config.breeds
    base = breed if breed in formulas else next(iter(formulas))
    assert base
    config = start._model.config.model_copy(update={"breeds": {base: formulas[base]}})
    model, scores = _calibrated(Model(config, start._model.tensors), before, notes)
    taped = [each for each in before if each.girth_cm]
    if len({each.animal for each in taped}) >= RETRAINED_FROM and config.regressor:
        model = _retrained(model, taped, steps, notes)
    origin = (
        f"Calibrated from `{start.model_version}` to its owner's herd, and scored on that alone."
    )
    config = model.config.model_copy(update={"scores": f"{origin}\n\n{as_markdown(scores)}"})
    return (Model(config, model.tensors), "\n".join([*notes, *map(str, scores)]))


def _calibrated(
    model: Model[GirthConfig], before: dict[Known, GirthResult], notes: list[str]
) -> tuple[Model[GirthConfig], list[Score]]:
    ((breed, formula),) = model.config.breeds.items()
    plain = dict(_measured(GirthEstimator._from_model(model), list(before), breed, notes))
    girth = _Fit.of(
        "girth",
        [
            (each.animal, each.girth_cm, before[each].girth_cm, cow.girth_cm)
            for each, cow in plain.items()
            if each.girth_cm
        ],
    )
    # Without a tape, the girth stays what the starting model made it.
    factor = (
        girth.factor
        if girth
        else float(
            np.median([before[each].girth_cm / cow.girth_cm for each, cow in plain.items()] or 1)
        )
    )
    weight = _Fit.of(
        "weight",
        [
            (
                each.animal,
                each.weight_kg,
                before[each].weight_kg,
                litres(factor * cow.girth_cm, cow.body_length_cm),
            )
            for each, cow in plain.items()
            if each.weight_kg
        ],
    )
    if not (girth or weight):
        raise ValueError(
            "\n".join(
                [*notes, f"Fewer than {_LEAST_ANIMALS} taped or weighed animals could be measured."]
            )
        )
    girths = [factor * cow.girth_cm for cow in plain.values()]
    untaped = (
        np.mean([math.log(cow.girth_interval_cm[1] / cow.girth_cm) for cow in before.values()])
        / Z_90
    )
    herds = BreedFormula(
        build=formula.build,
        girth_per_size=round(formula.girth_per_size * factor, 4),
        girth_error=girth.error if girth else round(untaped, 4),
        kg_per_litre=round(weight.factor, 5) if weight else formula.kg_per_litre,
        weight_error=weight.error if weight else formula.weight_error,
        calibrated_girths_cm=(round(min(girths)), round(max(girths))),
        pull=None if weight else formula.pull,
    )
    config = model.config.model_copy(update={"breeds": {breed: herds}})
    return Model(config, model.tensors), [fit.score for fit in (girth, weight) if fit]


def _retrained(
    model: Model[GirthConfig], taped: list[Known], steps: int, notes: list[str]
) -> Model[GirthConfig]:
    """A tape says nothing of outlines or depth, so only the regressor can learn from it."""
    estimator, old = GirthEstimator._from_model(model), model.config.regressor
    assert old
    aside = set(sorted({each.animal for each in taped})[::4])
    train, validation = (
        Crops.of(
            estimator,
            [
                Case(each.path, each.reference, None, each.girth_cm or 0)
                for each in taped
                if (each.animal in aside) == wanted
            ],
        )
        for wanted in (False, True)
    )
    networks = build_networks(model.config)
    networks.load_state_dict(model.tensors)
    before = validation.errors(networks["regressor"].eval(), old)[-1]
    schedule = Schedule(steps=steps, batch_size=16, learning_rate=5e-5, save_every=steps)
    with tempfile.TemporaryDirectory() as runs:
        new, networks["regressor"] = fit_regressor(
            networks["regressor"],
            old,
            schedule,
            [(train, 1)],
            [(validation, 1)],
            Path(runs, "regressor"),
        )
    after = validation.errors(networks["regressor"], new)[-1]
    kept = "retrained" if after < before else "starting"
    notes.append(
        f"Girth error on {len(aside)} animals kept aside: {100 * before:.2f}% with the "
        f"starting regressor, {100 * after:.2f}% retrained. It keeps the {kept} one."
    )
    return (
        Model.of(model.config.model_copy(update={"regressor": new}), networks)
        if after < before
        else model
    )


def _measured(
    estimator: GirthEstimator, herd: list[Known], breed: Breed | None, notes: list[str]
) -> Iterator[tuple[Known, GirthResult]]:
    items = in_parallel(
        lambda each: attempt(
            partial(estimator.predict, reference=each.reference, breed=breed), each.path
        ),
        herd,
    )
    for each, item in zip(herd, items, strict=True):
        if item.result:
            yield each, item.result
        else:
            notes.append(f"Left out {each.path}: {item.error}")


def _percent(ratios: Floats) -> float:
    return 100 * float(np.abs(ratios - 1).mean())
