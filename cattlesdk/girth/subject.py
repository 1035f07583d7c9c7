"""Decides which animal the photo is about. It refuses sooner than take the wrong one."""

from dataclasses import dataclass

import numpy as np

from cattlesdk.arrays import Point
from cattlesdk.girth.checks import refusal
from cattlesdk.girth.marks import Mark
from cattlesdk.girth.networks.outline import Posture
from cattlesdk.girth.outline import Outline

_MOST_DOUBT = 0.15  # real cattle hardly ever get more; sheep and dogs often get under a half
_SAME_BODY = 0.7  # share of one outline that lies in another


@dataclass(frozen=True)
class Subject:
    outline: Outline
    marks: list[Mark]  # on it, or on the ground around it

    @property
    def carries_mark(self) -> bool:
        return any(self.outline.covers(mark.centre) for mark in self.marks)


def distinct_cattle(outlines: list[Outline | None]) -> list[Outline]:
    """Without what is no cow, and without second boxes on one animal."""
    cattle: list[Outline] = []
    for outline in outlines:
        if outline is None or outline.posture[Posture.NO_COW] > _MOST_DOUBT:
            continue
        body = outline.view.to_photo(np.argwhere(outline.body > 0.5)[:, ::-1][::25] + 0.5)
        if all(other.holds(body).mean() < _SAME_BODY for other in cattle):
            cattle.append(outline)
    return cattle


def choose(subjects: list[Subject], pointed: Point | None, by_mark: bool) -> Subject:
    """The one pointed at, else the one that carries the reference, else the only one."""
    if not subjects:
        raise refusal(
            "no_cow", "No cow was found at that point." if pointed else "No cow was found."
        )
    if pointed:
        subjects = [each for each in subjects if each.outline.covers(pointed)] or subjects
    subjects = [each for each in subjects if by_mark and each.carries_mark] or subjects
    if len(subjects) > 1:
        raise refusal(
            "several_cows", "There are several cattle, and it isn't clear which is meant."
        )
    return subjects[0]
