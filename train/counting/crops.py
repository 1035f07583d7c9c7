"""Training examples for the counter: a crop, and the density that it should give."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree
from scipy.special import ndtr

from cattlesdk.arrays import Floats, Size
from cattlesdk.counting.network import STRIDE, USUAL_SIZE
from cattlesdk.counting.zoom import LARGEST_UNZOOMED, ZoomConfig, blob_sigma
from cattlesdk.geometry import cell_centres, inverted, scale_of, side_of, size_with_side, transform
from train.augment import degrade, log_uniform, placed, random_pose, recolour
from train.counting.sets import Herd
from train.files import cached_photo
from train.loop import Example

# An animal that the crop cuts may have its point outside, unlike one that the photo cuts.
_IGNORED_CELLS = 2
_REACH = 4  # in spreads of an animal's density
_GRID = 64  # of a whole photo's sides: each new shape costs the CPU's kernels a start


class HerdCrops:
    """Draws from each set by its share, and within a set favours the photos with more cattle."""

    def __init__(
        self,
        sets: list[tuple[list[Herd], float]],
        zoom: ZoomConfig,
        side: int | None,
        variety: float = 1,
    ) -> None:
        """No `side` gives whole photos. `variety`, from 0 to 1, scales every augmentation."""
        self.zoom, self.side, self.variety = zoom, side, variety
        self.herds = [herd for herds, _ in sets for herd in herds]
        chances = []
        for herds, share in sets:
            weights = np.sqrt([1 + len(herd.points) for herd in herds])
            chances.append(share * weights / weights.sum())
        self.chances = np.concatenate(chances) / np.concatenate(chances).sum()

    def __call__(self, rng: Generator) -> Example:
        herd = self.herds[rng.choice(len(self.herds), p=self.chances)]
        matrix, size = self._viewpoint(rng, herd)
        pixels = cached_photo(herd.path).warp(matrix, size)
        pixels = degrade(rng, recolour(rng, pixels, self.variety))
        return {"pixels": pixels} | targets(herd, matrix, size)

    def _viewpoint(self, rng: Generator, herd: Herd) -> tuple[Floats, Size]:
        photo = cached_photo(herd.path)
        size, shown_side = np.array(photo.size), self._shown_side(rng, herd)
        scale = shown_side / side_of(photo.size)
        if self.side is None:
            whole = size_with_side(photo.size, min(shown_side, 1.3 * self.zoom.usual_side), _GRID)
            crop = np.array(whole)
        else:
            crop = np.array([self.side] * 2)
        if len(herd.points) and rng.random() < 0.6:  # most of a photo is empty, and easy
            offset = rng.uniform(-0.42, 0.42, 2) * crop / scale
            centre = rng.choice(herd.points) + offset
        else:
            centre = rng.uniform(0, size)
        reach = np.minimum(crop / scale, size) / 2
        degrees = rng.choice([0, 15, 180], p=[0.45, 0.47, 0.08])
        pose = random_pose(rng, scale, degrees * self.variety**3, stretch=1.2**self.variety)
        return placed(pose, centre.clip(reach, size - reach), crop / 2), tuple(crop.tolist())

    def _shown_side(self, rng: Generator, herd: Herd) -> float:
        """Mostly about what the SDK will choose; sometimes what it sees before it has chosen."""
        zoom, side = self.zoom, side_of(cached_photo(herd.path).size)
        if not len(herd.points) or rng.random() < 0.15 * self.variety:
            return log_uniform(rng, 0.7 * zoom.least_side, zoom.usual_side)
        typical = math.exp(np.log(herd.sizes.clip(min=1)).mean())
        return zoom.side_for(typical / side, side) * math.exp(rng.normal(0, 0.18 * self.variety))


@dataclass(frozen=True)
class PaperCrops:
    """The paper's augmentation: a quarter of the photo, a flip, and now and then a gamma."""

    herds: list[Herd]

    def __call__(self, rng: Generator) -> Example:
        herd = self.herds[rng.integers(len(self.herds))]
        photo = cached_photo(herd.path)
        scale = min(1, LARGEST_UNZOOMED / side_of(photo.size))
        size = size_with_side(photo.size, scale * side_of(photo.size) / 2, STRIDE)
        shares = rng.choice([0.25, 0.75], 2) if rng.random() < 0.5 else rng.uniform(0.25, 0.75, 2)
        matrix = placed(
            scale * np.diag([rng.choice([-1, 1]), 1]), shares * photo.size, np.divide(size, 2)
        )
        gamma = rng.uniform(0.5, 1.5) if rng.random() < 0.3 else 1
        curve = np.rint(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
        one_spread = replace(herd, sizes=np.full(len(herd.points), USUAL_SIZE / scale))
        return {"pixels": curve[photo.warp(matrix, size)]} | targets(one_spread, matrix, size)


def targets(herd: Herd, matrix: Floats, crop: Size) -> dict[str, Floats]:
    """Maps at the network's stride. Each animal adds up to one within the photo."""
    size, scale = np.array(cached_photo(herd.path).size), scale_of(matrix)
    centres = cell_centres(crop[0] // STRIDE, crop[1] // STRIDE) * STRIDE
    to_photo = inverted(matrix)

    def in_photo(points: Floats) -> Floats:
        source = transform(to_photo, points)
        return np.asarray(((source >= 0) & (source <= size)).all(-1))

    sigmas = blob_sigma(scale * herd.sizes)[:, None]
    points = herd.points.clip(0, size)
    shown = transform(matrix, points)
    held = (ndtr((size - points) * scale / sigmas) - ndtr(-points * scale / sigmas)).prod(1)
    across, down = (
        np.exp(-0.5 * ((along - at[:, None]) / sigmas) ** 2)
        * STRIDE
        / (math.sqrt(2 * math.pi) * sigmas)
        for along, at in zip((centres[0, :, 0], centres[:, 0, 1]), shown.T, strict=True)
    )
    down /= held[:, None]
    density = down.T @ across
    log_size = down.T * np.log(scale * herd.sizes.clip(min=1)) @ across / (density + 1e-12)

    counted, edge = np.ones_like(density), _IGNORED_CELLS
    for cells, outward in (
        (np.s_[:, :edge], (-1, 0)),
        (np.s_[:, -edge:], (1, 0)),
        (np.s_[:edge], (0, -1)),
        (np.s_[-edge:], (0, 1)),
    ):
        counted[cells] *= ~in_photo(centres[cells] + np.multiply(outward, edge * STRIDE))
    maps = {"density": density * in_photo(centres), "log_size": log_size, "counted": counted}
    # Zeroing the far tails keeps subnormal floats, which are slow, out of training.
    rounded = {name: values.round(7).astype(np.float32) for name, values in maps.items()}
    return rounded | {"owner": _owners(centres, shown, sigmas[:, 0])}


def _owners(centres: Floats, points: Floats, sigmas: Floats) -> Floats:
    """For each cell, the nearest animal's number from 1, or 0 if it is out of that one's reach."""
    if not len(points):
        return np.zeros(centres.shape[:2], np.int64)
    distance, nearest = KDTree(points).query(centres)
    return np.where(distance < _REACH * sigmas[nearest], nearest + 1, 0)
