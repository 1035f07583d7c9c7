"""A cut-out animal given a body's volume, and laid on its side."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.sparse.linalg import spsolve

from cattlesdk.arrays import Floats, Pixels
from cattlesdk.geometry import View, cell_centres, inverted, rotation, sample, transform
from cattlesdk.girth.networks.outline import KEYPOINTS
from train.augment import smooth_noise
from train.girth.animals import Animal
from train.girth.lying.camera import Light, Pinhole, warp_plane, zoomed
from train.girth.painting import blend, spread_coat
from train.girth.scenes import Scenes

_TEXTURE = (720, 528)
_COARSE = 6  # texels to a cell of the grid on which the body is inflated
_LEVELS = 28  # heights at which each ray is tested
_RAY_STEP = 3  # pixels between rays


@dataclass(frozen=True)
class Carcass:
    """Maps on the texture's grid. A point is inside if (z - middle)² is under `bulk`."""

    coat: Pixels
    middle: Floats
    bulk: Floats
    keypoints: dict[str, Floats]  # in texels
    to_world: Floats  # (2, 3)

    @classmethod
    def of(cls, rng: Generator, scenes: Scenes, animal: Animal, cm_per_pixel: float) -> "Carcass":
        assert animal.keypoints is not None
        view = View.around(animal.box, _TEXTURE, margin=0.09)
        cow = animal.coverage(view.matrix, _TEXTURE)
        coat = spread_coat(scenes.coat(rng, animal, view.matrix, cow), cow)
        named = dict(zip(KEYPOINTS, view.from_photo(animal.keypoints), strict=True))
        chest = math.dist(named["girth_top"], named["girth_bottom"])
        from_trunk = _distance_from_trunk(named, chest)
        # The limbs and the head of a dead animal fall as they will.
        bend = np.dstack([smooth_noise(rng, _TEXTURE, 3) for _ in "xy"]) * rng.uniform(0, 0.3)
        bent = cell_centres(*_TEXTURE) + bend * from_trunk[..., None]
        cow, coat = sample(cow, bent), sample(coat, bent)
        cow[[0, -1]] = cow[:, [0, -1]] = 0

        texel = cm_per_pixel * view.step[0]
        half_width = rng.normal(0.35, 0.035) * chest * texel
        bulk = _inflated(cow, chest)
        at_chest = sample(bulk, (named["girth_top"] + named["girth_bottom"])[None] / 2)[0]
        bulk *= half_width**2 / max(at_chest, 0.5 * bulk.max())
        droop = np.exp(-rng.uniform(0.3, 2.5) * from_trunk / chest)
        middle = np.maximum(half_width * droop, np.sqrt(bulk.clip(min=0))).astype(np.float32)
        pose = texel * rotation(rng.uniform(0, 2 * math.pi)) @ np.diag([rng.choice([-1, 1]), 1])
        centre = np.mean(list(named.values()), axis=0)
        return cls(coat, middle, bulk, named, np.column_stack([pose, -pose @ centre]))

    def surface(self, texels: Floats, share: float = 1) -> Floats:
        """(n, 3) in the world: on the upper flank, or with a `share` of 0 in the body's middle."""
        heights = sample(self.middle, texels) + share * np.sqrt(sample(self.bulk, texels).clip(0))
        return np.column_stack([transform(self.to_world, texels), heights])

    def extremes(self) -> Floats:
        """(n, 3): points that the body lies within, seen from anywhere."""
        texels = np.argwhere(self.bulk[::8, ::8] > 0)[:, ::-1] * 8 + 0.5
        return np.vstack([self.surface(texels, share) for share in (-1, 1)])

    def seen_keypoints(self, camera: Pinhole) -> dict[str, Floats]:
        """In the picture. Seen aslant, the ends of a girth line slide round the body."""
        points = dict(
            zip(KEYPOINTS, self.surface(np.array(list(self.keypoints.values()))), strict=True)
        )
        for line in ("girth", "flank"):
            ends = np.array([self.keypoints[f"{line}_{end}"] for end in ("top", "bottom")])
            top, bottom = self.surface(ends, 0)
            centre, upper = (self.surface(ends.mean(0)[None], share)[0] for share in (0, 1))
            radii = np.array([(top - bottom) * [0.5, 0.5, 0], upper - centre])
            across, up = radii @ (camera.place - centre) / np.square(radii).sum(1)
            reach = np.array([up, -across]) @ radii / math.hypot(across, up)
            shift = centre + reach - points[f"{line}_top"]
            points[f"{line}_top"], points[f"{line}_bottom"] = centre + reach, centre - reach
            if line == "girth":
                points["withers"] = points["withers"] + shift
        return {name: camera.project(point) for name, point in points.items()}

    def draw_shadow(self, pixels: Pixels, camera: Pinhole, light: Light) -> None:
        body, height = np.float32(1) * (self.bulk > 0), 0.8 * float(self.middle.max())
        size = camera.size[0] // 4, camera.size[1] // 4
        texel = np.linalg.norm(self.to_world[:, 0])
        lit = np.ones(size[::-1], np.float32)
        for offset, blur, darkness in (
            (height * light.cast * [1, 1, 0], light.softness * height, light.shadow),
            (np.zeros(3), 0.2 * height, 0.35),  # where the sky is hidden
        ):
            soft = cv2.blur(body, (1 + round(3 * blur / texel),) * 2)
            lit *= 1 - darkness * warp_plane(
                soft, zoomed(self._plane(camera, offset), (0, 0), 0.25), size, cv2.BORDER_CONSTANT
            )
        pixels[:] = pixels * cv2.resize(lit, camera.size)[..., None]

    def draw(self, pixels: Pixels, camera: Pinhole, light: Light) -> tuple[Floats, Floats]:
        """Paint it into `pixels`. Returns its coverage, and 1 / depth wherever that is above 0."""
        seen = camera.project(self.extremes())
        corner, end = np.clip([seen.min(0) - 24, seen.max(0) + 24], 0, camera.size).astype(int)
        rays = (end - corner) // _RAY_STEP
        size, (left, top) = tuple((rays * _RAY_STEP).tolist()), corner.tolist()
        part = np.s_[top : top + size[1], left : left + size[0]]
        closest, heights = (cv2.resize(each, size) for each in self._march(camera, corner, rays))
        directions = camera.rays((cell_centres(*size) + corner).astype(np.float32))
        depths = (heights - np.float32(camera.place[2])) / directions[..., 2].clip(max=-1e-3)
        hits = camera.place[:2] + directions[..., :2] * depths[..., None]
        coat = sample(self._shaded(light), transform(inverted(self.to_world), hits))
        cow, nearness = np.zeros((2, *pixels.shape[:2]), np.float32)
        cow[part] = cv2.GaussianBlur(np.float32(1) * (closest < 0), (0, 0), 0.7)
        nearness[part] = 1 / depths
        pixels[part] = blend(pixels[part], coat, cow[part])
        return cow, nearness

    def _march(self, camera: Pinhole, corner: Floats, rays: Floats) -> tuple[Floats, Floats]:
        """For each ray, how near it comes (under 0 if it hits), and the height at which it does."""
        heights = np.linspace(2.02 * self.middle.max(), 0, _LEVELS, dtype=np.float32)
        maps, gaps = np.dstack([self.middle, self.bulk]), []
        for height in heights:
            homography = zoomed(
                self._plane(camera, np.array([0, 0, height])), corner, 1 / _RAY_STEP
            )
            level = warp_plane(maps, homography, tuple(rays.tolist()))
            gaps.append(np.square(height - level[..., 0]) - level[..., 1])
        stack = np.stack(gaps, axis=-1)
        closest = stack.min(-1)
        first = (stack <= closest.clip(min=0)[..., None]).argmax(-1).clip(min=1)
        above, below = (
            np.take_along_axis(stack, index[..., None], -1)[..., 0] for index in (first - 1, first)
        )
        share = (above / (above - below + 1e-6)).clip(0, 1)
        return closest, cv2.blur(heights[first - 1] + share * (heights[1] - heights[0]), (3, 3))

    def _plane(self, camera: Pinhole, offset: Floats) -> Floats:
        across, down, origin = np.pad(self.to_world.T, ((0, 0), (0, 1)))
        return camera.homography(origin + offset, across, down)

    def _shaded(self, light: Light) -> Pixels:
        """The photo has a light of its own, so this one is mild."""
        top = cv2.blur(np.sqrt(self.bulk.clip(min=0)), (9, 9))
        slopes = np.dstack(np.gradient(top)[::-1]) @ inverted(self.to_world)[:, :2].astype(
            np.float32
        )
        facing = (light.sun[2] - slopes @ light.sun[:2]) / np.sqrt(1 + np.square(slopes).sum(-1))
        gain = 1 + light.shadow * (facing.clip(0, 1) - 0.7)
        return (self.coat * gain[..., None].astype(np.float32)).clip(0, 255).astype(np.uint8)


def _distance_from_trunk(keypoints: dict[str, Floats], chest: float) -> Floats:
    hull = cv2.convexHull(np.array(list(keypoints.values()), np.int32))
    outside = cv2.fillConvexPoly(np.ones(_TEXTURE[::-1], np.uint8), hull, (0,))
    return (cv2.distanceTransform(outside, cv2.DIST_L2, 3) - 0.15 * chest).clip(min=0)


def _inflated(cow: Floats, chest: float) -> Floats:
    """The square of the half-thickness that makes each limb round; below zero off the animal.

    Twice the solution of Poisson's equation is just that, for a limb of any width.
    """
    inside = (
        cv2.resize(cow, None, fx=1 / _COARSE, fy=1 / _COARSE, interpolation=cv2.INTER_AREA) > 0.6
    )
    along_x, along_y = (
        sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n)) for n in inside.shape[::-1]
    )
    laplacian = sparse.kronsum(along_x, along_y, "csr")[inside.ravel()][:, inside.ravel()]
    coarse = np.zeros(inside.shape, np.float32)
    coarse[inside] = spsolve(laplacian, np.full(inside.sum(), 2.0 * _COARSE**2))
    body = np.uint8(1) * (cow > 0.5)
    within, without = (cv2.distanceTransform(each, cv2.DIST_L2, 3) for each in (body, 1 - body))
    signed = cv2.blur(within - without, (3, 3))
    return np.minimum(cv2.resize(coarse, _TEXTURE) + 3 * signed, np.float32(chest) * signed)
