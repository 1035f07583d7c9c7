"""Stage 3: relative depth from a network, then aligned to centimetres."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from torch import nn

from cattlesdk.arrays import Floats, Size
from cattlesdk.geometry import View, cell_centres, sample, side_of, sigmoid, size_with_side
from cattlesdk.girth.outline import Outline
from cattlesdk.girth.trunk import WIDTH_PER_DEPTH, Measurement
from cattlesdk.inference import infer
from cattlesdk.photo import Photo

MIDAS_SIZE = (384, 384)  # it reads squares only
_MAP_SIDE = 256
_FARTHEST = 20  # times the animal's distance


@dataclass(frozen=True)
class Layout:
    nearness: Floats  # of the whole photo: inverse depth, but for an unknown scale and shift
    lying: float  # the chance that the camera looks down on a lying animal
    down: Floats  # if so, the x and y of the unit vector into the ground


def read_layout(
    network: nn.Module, input_size: Size, photo: Photo, midas: nn.Module | None
) -> Layout:
    pixels = photo.pixels(
        View.whole(photo.size, size_with_side(photo.size, side_of(input_size), 32))
    )
    nearness, lying, down = infer(network, [pixels, pixels[:, ::-1]])
    layout = Layout(
        nearness[0] + nearness[1, :, ::-1],
        float(sigmoid(lying.mean())),
        (down[0] + down[1] * [-1, 1]) / 2,
    )
    if midas is None:
        return layout
    return replace(
        layout, nearness=infer(midas, [photo.pixels(View.whole(photo.size, MIDAS_SIZE))])[0][0]
    )


def align(layout: Layout, outline: Outline, measurement: Measurement, image_size: Size) -> Floats:
    """Centimetres along the camera's axis, over the whole photo.

    The reference has placed the flank and the ground's plane. The shift puts the flank there, and
    the scale is the one that best puts the ground around the animal, and the animal's rim.
    """
    view = View.whole(image_size, size_with_side(image_size, _MAP_SIDE))
    nearness = cv2.resize(layout.nearness, view.size)
    named, flank = outline.keypoints, 1 / measurement.flank_cm
    shares = np.linspace(0.35, 0.65, 9)[:, None]
    chest = named["girth_top"] + shares * (named["girth_bottom"] - named["girth_top"])
    nearness -= sample(nearness, view.from_photo(chest)).mean()

    body = outline.view.resample(outline.body, view) > 0.5
    chest_cells = outline.span("girth_top", "girth_bottom") / view.step[0]
    outside, inside = (
        cv2.distanceTransform(np.uint8(1) * each, cv2.DIST_L2, 3) / chest_cells
        for each in (~body, body)
    )
    ground = (
        view.to_photo(cell_centres(*view.size)) @ measurement.ground[:2] + measurement.ground[2]
    )
    rim = 1 / (measurement.flank_cm + 0.4 * WIDTH_PER_DEPTH * measurement.trunk.chest_depth)
    # Behind a standing animal, the plane soon gives way to walls and other cattle.
    on_ground = (
        (outside > 0.15) & (outside < 1.5) & (ground > (0.4 if measurement.lying else 0.8) * flank)
    )
    anchors = [(on_ground, ground), (body & (inside < 0.06), np.full_like(ground, rim))]
    # Spreads are matched, not regressed: noise would shrink a slope, and could turn its sign.
    wanted, seen = np.sum(
        [
            [np.abs(values[where] - flank).mean(), np.abs(nearness[where]).mean()]
            for where, values in anchors
            if where.any()
        ],
        axis=0,
    )
    aligned = flank + nearness * wanted / max(seen, 1e-9)
    return (1 / aligned.clip(min=flank / _FARTHEST)).astype(np.float32)
