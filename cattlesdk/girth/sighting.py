"""Stages 1 to 4 in a row: from a photo to one animal, outlined and placed in centimetres."""

import math
from dataclasses import dataclass
from functools import cache, partial

from torch import nn

from cattlesdk.arrays import Floats, Point
from cattlesdk.detail import require_detail
from cattlesdk.errors import ModelError
from cattlesdk.girth import checks
from cattlesdk.girth.aruco import find_markers
from cattlesdk.girth.camera import Camera
from cattlesdk.girth.config import GirthConfig
from cattlesdk.girth.depth import align, read_layout
from cattlesdk.girth.detector import candidates, detect
from cattlesdk.girth.marks import Mark
from cattlesdk.girth.outline import Outline, trace
from cattlesdk.girth.rectangles import find_rectangles
from cattlesdk.girth.scale import Scale, Scene
from cattlesdk.girth.sticker import find_stickers
from cattlesdk.girth.subject import Subject, choose, distinct_cattle
from cattlesdk.photo import Photo
from cattlesdk.references import Aruco, Rectangle, Reference, Sticker


@dataclass(frozen=True)
class Sighting:
    photo: Photo
    outline: Outline
    scale: Scale
    depth_cm: Floats | None

    @property
    def diagonal_cm(self) -> float:
        """The paper's scale: the diagonal of the animal's box, measured by the reference."""
        box = self.outline.box
        return math.dist(box[:2], box[2:]) * self.scale.plain_cm_per_pixel


def sight(
    config: GirthConfig,
    networks: nn.Module,
    midas: nn.Module | None,
    photo: Photo,
    reference: Reference,
    animal: Point | None,
    focal_35mm: float | None,
) -> Sighting:
    require_detail(photo, share=0.01)
    subject = _find_subject(config, networks, photo, reference, animal)
    outline = subject.outline
    checks.check_view(outline, photo.size)
    layout = None
    if config.depth:
        layout = read_layout(networks.get_submodule("depth"), config.depth.input_size, photo, midas)
    camera = Camera(photo.size, focal_35mm or photo.focal_length_35mm)
    scale = Scene(outline, camera, layout).scale(reference, subject.marks)
    trunk = scale.measurement.trunk
    checks.check_proportions(trunk.length / trunk.chest_depth)
    depth_cm = align(layout, outline, scale.measurement, photo.size) if layout else None
    return Sighting(photo, outline, scale, depth_cm)


def _find_subject(
    config: GirthConfig,
    networks: nn.Module,
    photo: Photo,
    reference: Reference,
    animal: Point | None,
) -> Subject:
    network = networks.get_submodule
    markers = cache(partial(find_markers, photo))  # the same for every animal

    def marks(outline: Outline) -> list[Mark]:
        match reference:
            case Sticker():
                return find_stickers(photo, outline)
            case Aruco():
                return markers()
            case Rectangle() if config.finder:
                return find_rectangles(
                    network("finder"), config.finder.input_size, photo, outline, reference
                )
            case Rectangle():
                raise ModelError("This model has no network that finds boxes, cards or sheets.")
        return []

    pointed, carried = animal, False
    if isinstance(reference, Sticker | Rectangle | Aruco):
        carried = reference.placement != "ground"
        pointed = animal or (reference.near if reference.placement == "flank" else None)
    boxes = candidates(detect(network("detector"), config.detector.input_size, photo), pointed)
    outlines = [trace(network("outline"), config.outline.input_size, photo, box) for box in boxes]
    return choose(
        [Subject(each, marks(each)) for each in distinct_cattle(outlines)], pointed, carried
    )
