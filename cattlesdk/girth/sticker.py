"""Finds round stickers on an outlined animal, and fits their rims at full resolution."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cattlesdk.arrays import Floats
from cattlesdk.geometry import View, as_box, corners_of, sample
from cattlesdk.girth.marks import Mark
from cattlesdk.girth.outline import Outline
from cattlesdk.photo import Photo

_RAYS = 72
_PATCH = 128  # pixels, across four of the rough radii
_ON_RIM = 0.04  # how far from the ellipse an edge may lie, as a share of its radius
_LEAST_RIM = 0.7  # share of the rays; a ragged patch of hair has fewer
_LEAST_ROUNDNESS = 0.6


@dataclass(frozen=True)
class Disc:
    """An ellipse in the photo."""

    centre: Floats
    radii: Floats  # (2, 2): the two half-axes, as vectors

    @property
    def mark(self) -> Mark:
        return Mark(self.centre + corners_of((-1, -1, 1, 1)) @ self.radii, round=True)


def find_stickers(photo: Photo, outline: Outline) -> list[Mark]:
    _, _, stats, centres = cv2.connectedComponentsWithStats(
        (outline.sticker > 0.5).astype(np.uint8)
    )
    marks = []
    for cells, centre in zip(stats[1:, cv2.CC_STAT_AREA], centres[1:], strict=True):
        radius = math.sqrt(cells / math.pi) * outline.view.step[0]
        if cells >= 12 and (disc := _fit_rim(photo, outline.view.to_photo(centre + 0.5), radius)):
            marks.append(disc.mark)
    return marks


def _fit_rim(photo: Photo, centre: Floats, radius: float) -> Disc | None:
    view = View(as_box([centre - 2 * radius, centre + 2 * radius]), (_PATCH, _PATCH))
    colours = cv2.cvtColor(photo.pixels(view).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    angles = np.linspace(0, 2 * math.pi, _RAYS, endpoint=False)
    shares = np.linspace(0.6, 1.6, 129)  # of the rough radius
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    rays = _PATCH / 2 + _PATCH / 4 * directions[:, None] * shares[:, None]
    profiles = sample(cv2.GaussianBlur(colours, (0, 0), 1.0), rays)
    change = np.linalg.norm(np.gradient(profiles, axis=1), axis=-1)
    # Print inside and hair outside have edges too, so the rough radius keeps a say.
    strongest = (change * np.exp(-0.5 * ((shares - 1) / 0.3) ** 2)).argmax(1)
    rim = view.to_photo(rays[np.arange(_RAYS), strongest])

    # Start from stretches of the rim, as a rope or a glare spoils the rays of one side.
    starts = [np.roll(rim, shift, axis=0)[: _RAYS * 2 // 3] for shift in range(0, _RAYS, 6)]
    disc = max(map(fit_ellipse, starts), key=lambda start: _on_rim(start, rim, _ON_RIM).sum())
    for tolerance in (3 * _ON_RIM, 2 * _ON_RIM, _ON_RIM):
        fitting = _on_rim(disc, rim, tolerance)
        if fitting.mean() < _LEAST_RIM:
            return None
        disc = fit_ellipse(rim[fitting])
    shorter, longer = np.sort(np.linalg.norm(disc.radii, axis=1))
    return disc if shorter > _LEAST_ROUNDNESS * longer else None


def _on_rim(disc: Disc, points: Floats, tolerance: float) -> Floats:
    return np.abs(disc.mark.reach(points) - 1) < tolerance


def fit_ellipse(points: Floats) -> Disc:
    centre, diameters, degrees = cv2.fitEllipseDirect(points.astype(np.float32))
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return Disc(
        np.array(centre), np.array([[cos, sin], [-sin, cos]]) * np.reshape(diameters, (2, 1)) / 2
    )
