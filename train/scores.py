"""The form in which every score is reported."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Score:
    dataset: str
    photos: int
    figures: dict[str, float]

    def __str__(self) -> str:
        figures = (f"  {name:<28}{value:8.2f}" for name, value in self.figures.items())
        return "\n".join([f"{self.dataset}, {self.photos} photos", *figures])
