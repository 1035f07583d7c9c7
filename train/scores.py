"""The form in which every score is reported."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cattlesdk.arrays import Floats


@dataclass(frozen=True)
class Score:
    dataset: str
    photos: int
    figures: dict[str, float]

    def __str__(self) -> str:
        figures = (f"  {name:<34}{value:8.2f}" for name, value in self.figures.items())
        return "\n".join([f"{self.dataset}, {self.photos} photos", *figures])


def held(low: Floats, high: Floats, truths: Floats) -> float:
    """The percentage of truths that lie in their intervals."""
    return float(100 * np.mean((low <= truths) & (truths <= high)))


def as_markdown(scores: Iterable[Score]) -> str:
    rows = ["| Set | Photos | Figures |", "| --- | --- | --- |"]
    for score in scores:
        figures = "; ".join(f"{name}: {value:.3g}" for name, value in score.figures.items())
        rows.append(f"| {score.dataset} | {score.photos} | {figures} |")
    return "\n".join(rows)
