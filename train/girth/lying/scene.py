"""A whole rendered photo of a lying animal, with what is true of it."""

import io
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from PIL import ExifTags, Image

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.geometry import cell_centres
from cattlesdk.girth.camera import focal_in_pixels
from cattlesdk.girth.networks.outline import KEYPOINTS
from cattlesdk.girth.outline import snap_to_outline
from cattlesdk.references import Aruco, Rectangle, Sticker
from train.augment import log_uniform, recolour, smooth_noise
from train.girth.animals import Animal
from train.girth.lying import prints, props
from train.girth.lying.camera import Light, Pinhole
from train.girth.lying.carcass import Carcass
from train.girth.lying.ground import Grounds, ground_nearness
from train.girth.lying.props import Prop, Spot
from train.girth.painting import STICKER_COLOURS, blend, circle
from train.girth.scenes import Scenes

Laid = Rectangle | Aruco | Sticker
MOST_TILT = math.radians(60)
_MARKER_SHARE = 0.75  # of its sheet


@dataclass(frozen=True)
class Rendered:
    jpeg: bytes
    cow: Floats  # coverage
    nearness: Floats  # 1 / depth, at an eighth of the size
    keypoints: Floats
    down: Floats  # the unit vector into the ground, along the camera's axes


class Renderer:
    def __init__(self, scenes: Scenes, grounds: Grounds) -> None:
        self.scenes, self.grounds = scenes, grounds
        self.photos = [herd.path for herd in scenes.things]

    def render(
        self, seed: list[int], animal: Animal, cm_per_pixel: float, laid: list[Laid], longest: int
    ) -> Rendered:
        """One seed gives one scene, whichever references are `laid` in it."""
        rng, own = np.random.default_rng(seed), np.random.default_rng([*seed, 1])
        carcass, light = Carcass.of(rng, self.scenes, animal, cm_per_pixel), Light.draw(rng)
        camera, focal_35mm, places = _framed(rng, carcass, longest)
        pixels = self._ground(rng, camera, light, places)
        carcass.draw_shadow(pixels, camera, light)
        for reference, place in zip(laid, places, strict=False):
            if not _on_flank(reference):
                self._lay(own, pixels, camera, light, reference, Spot.draw(own, place))
        cow, nearness = carcass.draw(pixels, camera, light)
        for reference in laid:
            if _on_flank(reference):
                self._lay(own, pixels, camera, light, reference, _flank_spot(own, carcass))

        eighth = camera.size[0] // 8, camera.size[1] // 8
        ground = ground_nearness(camera, 8 * cell_centres(*eighth)).clip(min=0)
        near, covered = (
            cv2.resize(each, eighth, interpolation=cv2.INTER_AREA) for each in (nearness * cow, cow)
        )
        keypoints = snap_to_outline(carcass.seen_keypoints(camera), cow)
        return Rendered(
            _photographed(rng, pixels, focal_35mm),
            cow,
            near + (1 - covered) * ground,
            np.array([keypoints[name] for name in KEYPOINTS]),
            camera.down,
        )

    def _ground(self, rng: Generator, camera: Pinhole, light: Light, places: Floats) -> Pixels:
        distance = float(np.linalg.norm(camera.place))
        pixels = self.grounds.render(rng, camera, distance / camera.focal)
        for _ in range(rng.choice([0, 6, 25, 70])):
            place = np.array([*rng.normal(0, 0.45 * distance, 2), 0])
            if (place - camera.place) @ camera.axes[2] > 40 and np.linalg.norm(
                places - place, axis=1
            ).min() > 8:
                thing = props.litter(rng, log_uniform(rng, 2.5, 16), self.photos)
                props.draw_prop(rng, pixels, camera, light, thing, Spot.draw(rng, place))
        # The ground ends at a wall or in the distance.
        nearness = ground_nearness(
            camera, 8 * cell_centres(camera.size[0] // 8, camera.size[1] // 8)
        )
        beyond = np.float32(1) * (nearness * distance < rng.uniform(0.15, 0.55))
        if beyond.any():
            pixels = blend(
                pixels, self.scenes.ground(rng, camera.size), cv2.resize(beyond, camera.size)
            )
        return pixels

    def _lay(
        self,
        rng: Generator,
        pixels: Pixels,
        camera: Pinhole,
        light: Light,
        reference: Laid,
        spot: Spot,
    ) -> None:
        match reference:
            case Rectangle():
                sizes = reference.width_cm, reference.height_cm, reference.thickness_cm
                prop = props.printed(rng, sizes, self.photos)
            case Aruco():
                face, side = (
                    prints.marker_sheet(rng, _MARKER_SHARE),
                    reference.side_cm / _MARKER_SHARE,
                )
                prop = Prop(props.SQUARE, np.array([side, side, 0]), face, face)
            case Sticker():
                face, side = prints.plain(rng.choice(STICKER_COLOURS)), reference.diameter_cm
                prop = Prop(props.ROUND, np.array([side, side, 0]), face, face)
        props.draw_prop(rng, pixels, camera, light, prop, spot)


def _on_flank(reference: Laid) -> bool:
    return isinstance(reference, Sticker) or reference.placement == "flank"


def _flank_spot(rng: Generator, carcass: Carcass) -> Spot:
    named = carcass.keypoints
    back, down = rng.uniform(0, 0.8), rng.uniform(0.35, 0.65)
    top, bottom = (
        (1 - back) * named[f"girth_{end}"] + back * named[f"flank_{end}"]
        for end in ("top", "bottom")
    )
    base, right, below = carcass.surface(
        top + down * (bottom - top) + np.array([(0, 0), (6, 0), (0, 6)])
    )
    up = np.cross(right - base, below - base)
    return Spot.draw(rng, base, up * np.sign(up[2]) / np.linalg.norm(up), wobble=0.05)


def _framed(rng: Generator, carcass: Carcass, longest: int) -> tuple[Pinhole, int, Floats]:
    """A camera that has the animal in view, its focal length, and two free places on the ground."""
    size: Size = (longest, longest * 3 // 4) if rng.random() < 0.8 else (longest * 3 // 4, longest)
    focal_35mm = int(
        rng.choice([13, 16, 24, 26, 28, 35, 50], p=[0.1, 0.06, 0.18, 0.36, 0.18, 0.08, 0.04])
    )
    tilt = MOST_TILT * rng.random() ** 1.2
    roll = rng.normal(0, 0.12) if rng.random() < 0.75 else rng.uniform(0, 2 * math.pi)
    body = carcass.extremes()
    length = float(np.ptp(body[:, :2], axis=0).max())
    target = [*(body[:, :2].min(0) + body[:, :2].max(0)) / 2 + rng.normal(0, 0.04 * length, 2), 0]
    camera = Pinhole.facing(
        target, 0.6 * length, tilt, roll, focal_in_pixels(focal_35mm, size), size
    )

    def stepped_back(camera: Pinhole, points: Floats, margin: float) -> Pinhole:
        while (
            camera.place[2] < 100
            or np.abs(camera.project(points) / size - 0.5).max() > 0.5 - margin
        ):
            camera = replace(camera, place=camera.place - 0.03 * length * camera.axes[2])
        return camera

    camera = stepped_back(camera, body, rng.uniform(-0.03, 0.16))
    # Clear of the body and of what it hides, with room for a sheet of paper.
    hidden = body[:, :2] + (body - camera.place)[:, :2] * (
        body[:, 2:] / (camera.place[2] - body[:, 2:])
    )
    spots = (
        circle(rng.uniform(0, 2 * math.pi, 400)) * rng.uniform(0.15, 0.6, (400, 1)) * (length + 50)
    )
    gaps = np.linalg.norm(spots[:, None] - np.vstack([body[::5, :2], hidden[::5]]), axis=-1).min(1)
    places = np.pad(spots, ((0, 0), (0, 1)))
    outside = (np.abs(camera.project(places) / size - 0.5).max(1) - 0.38).clip(min=0)
    first, *others = places[
        np.argsort(np.abs(gaps - 32) // 11 + 40 * outside + 9 * (gaps < 21), kind="stable")
    ]
    places = np.array([first, next(place for place in others if math.dist(place, first) > 40)])
    room = first + 19 * np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
    return stepped_back(camera, room, 0), focal_35mm, places


def _photographed(rng: Generator, pixels: Pixels, focal_35mm: int) -> bytes:
    """Through uneven light, a lens and a sensor. One file in five has lost its EXIF."""
    light = 1 + 0.07 * smooth_noise(rng, (pixels.shape[1], pixels.shape[0]), 3)
    blurred = cv2.GaussianBlur(recolour(rng, pixels, 0.6), (0, 0), log_uniform(rng, 0.4, 1.3))
    noise = rng.standard_normal(light.shape, np.float32) * rng.uniform(0.5, 5)
    exif, file = Image.Exif(), io.BytesIO()
    if rng.random() < 0.8:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = focal_35mm
    image = Image.fromarray(
        (blurred * light[..., None] + noise[..., None]).clip(0, 255).astype(np.uint8)
    )
    image.save(file, "JPEG", quality=int(rng.integers(70, 95)), exif=exif)
    return file.getvalue()
