import math
import pickle

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cattlesdk import GirthEstimator, ModelError
from cattlesdk.geometry import corners_of, rotation
from cattlesdk.girth.camera import Camera
from cattlesdk.girth.edges import snap_to_photo
from cattlesdk.girth.lying import Tilts
from cattlesdk.girth.marks import Mark
from cattlesdk.girth.outline import Outline
from cattlesdk.photo import Photo
from cattlesdk.references import A4, BANK_CARD, CIGARETTE_BOX, Aruco, Rectangle, WithersHeight
from tests import drawn
from tests.girth.test_estimator import reason
from train.girth.lying.camera import Pinhole

BOX_AT = (870, 240)


@given(
    st.floats(0, 45),
    st.floats(0, 2 * math.pi),
    st.sampled_from([14, 26, 40]),
    st.sampled_from([BANK_CARD, A4]),
)
def test_the_geometry_recovers_a_barrel_at_any_tilt(degrees, heading, focal, real):
    camera = Camera((4000, 3000), focal)
    lens = Pinhole.facing(
        (0, 0, 0), 9 * focal + 60, math.radians(degrees), 0, camera.focal, (4000, 3000)
    )

    def seen(points):
        points = np.array(points, float)
        points[..., :2] = points[..., :2] @ rotation(heading)
        return lens.project(points)

    # 60 cm deep, 42 wide and 133 long. Its outline is where its rings reach farthest across.
    named = {"shoulder": seen((-66.5, 0, 27)), "pin": seen((66.5, 0, 27))}
    across = np.diff(seen([(-30, 0, 21), (30, 0, 21)]), axis=0)[0] @ [[0, 1], [-1, 0]]
    for line, x in (("girth", -30), ("flank", 30)):
        ring = seen(
            [
                (x, 30 * math.cos(turn), 21 + 21 * math.sin(turn))
                for turn in np.linspace(0, 6.28, 180)
            ]
        )
        named |= {
            f"{line}_top": ring[(ring @ across).argmax()],
            f"{line}_bottom": ring[(ring @ across).argmin()],
        }
    face = corners_of((0, 60, real.width_cm, 60 + real.height_cm))
    mark = Mark(seen(np.column_stack([face, np.full(4, real.thickness_cm)])))
    measured = Tilts(Outline(None, None, None, named, None), None, camera, lens.down[:2]).by_ground(
        mark, real
    )
    assert measured.trunk.chest_depth == pytest.approx(60, rel=0.04)
    assert measured.trunk.length == pytest.approx(133, rel=0.05)


@given(st.floats(0, math.pi), st.floats(30, 120), st.integers(0, 99))
def test_rough_corners_snap_to_the_photos_edges(turn, length, seed):
    corners = 100 + corners_of((-0.5, -0.31, 0.5, 0.31)) * length @ rotation(turn)
    large = cv2.fillPoly(
        drawn.texture((1600, 1600), (90, 120, 60)),
        [np.rint(8 * corners - 0.5).astype(int)],
        (220, 60, 50),
    )
    photo = Photo(cv2.resize(large, (200, 200), interpolation=cv2.INTER_AREA))
    rough = corners + np.random.default_rng(seed).uniform(-0.015, 0.015, (4, 2)) * length
    assert Mark(snap_to_photo(rough, photo)).sides == pytest.approx(Mark(corners).sides, abs=0.6)


@pytest.fixture(scope="module")
def measured(estimator, lying_cow):
    return estimator.predict(lying_cow)


def test_a_lying_cow_beside_a_box_needs_no_arguments(measured):
    # The box is 32 px long, so the ground is 0.275 cm a pixel and the outline is a little nearer.
    assert measured.lying and measured.reference == CIGARETTE_BOX
    assert measured.chest_depth_cm == pytest.approx(drawn.CHEST_DEPTH_CM, rel=0.07)
    assert np.argwhere(measured.mask == 2).mean(0)[::-1] / 0.8 == pytest.approx(BOX_AT, abs=3)
    assert math.dist(*measured.reference_line) == pytest.approx(33, abs=1.5)  # its shadow is 2 px


def test_depth_is_in_centimetres_and_every_stage_is_drawn(measured):
    ground = 0.275 * Camera(drawn.SIZE, None).focal
    depth = cv2.resize(measured.depth_map_cm, drawn.SIZE)
    assert depth[BOX_AT[::-1]] == pytest.approx(ground, rel=0.06)
    assert ground - depth[500, 560] == pytest.approx(46, abs=20)
    assert measured.attention_map.min() >= 0 and 0.9 < measured.attention_map.max() <= 1
    assert list(measured.draw_stages()) == ["Detection", "Mask", "Keypoints", "Depth", "Attention"]


def test_any_angle_gives_the_same_girth_and_a_smaller_reference_a_smaller(
    estimator, lying_cow, measured
):
    turned = Image.fromarray(lying_cow).rotate(
        55, Image.Resampling.BICUBIC, expand=True, fillcolor=(160, 142, 118)
    )
    focal = 26 * math.hypot(*drawn.SIZE) / math.hypot(*turned.size)
    assert estimator.predict(turned, focal_length_35mm=focal).girth_cm == pytest.approx(
        measured.girth_cm, rel=0.05
    )
    for item in estimator.predict_many([np.rot90(lying_cow), lying_cow[::-1]]):
        assert item.result.girth_cm == pytest.approx(measured.girth_cm, rel=0.04)
    smaller = estimator.predict(lying_cow, reference=Rectangle(0.6 * 8.8, 0.6 * 5.5, 0.6 * 2.2))
    assert smaller.girth_cm == pytest.approx(0.6 * measured.girth_cm, rel=0.02)


def test_the_interval_widens_without_a_focal_length(estimator, lying_cow, measured):
    known = estimator.predict(lying_cow, focal_length_35mm=26)
    assert np.divide(*known.girth_interval_cm) > np.divide(*measured.girth_interval_cm)


def with_card(pixels, x, y, width=34, height=22):
    pixels = pixels.copy()
    pixels[y : y + height, x : x + width] = (40, 90, 190)
    return drawn.softened(pixels)


def test_a_card_or_a_marker_on_the_flank_measures_a_standing_cow(estimator):
    for photo, reference in (
        (with_card(drawn.cow(stickers=[]), 690, 280, 38, 24), BANK_CARD.on("flank")),
        (drawn.marked_cow(), Aruco(15)),
        (drawn.marked_cow()[:, ::-1], Aruco(15).on("flank")),
    ):
        cow = estimator.predict(photo, reference=reference)
        assert not cow.lying and cow.chest_depth_cm == pytest.approx(drawn.CHEST_DEPTH_CM, rel=0.07)


@pytest.mark.parametrize(
    ("photo", "reference", "expected"),
    [
        (lambda: drawn.lying_cow(boxes=()), CIGARETTE_BOX, "reference_not_found"),
        (drawn.lying_cow, CIGARETTE_BOX.on("flank"), "reference_not_found"),
        (drawn.lying_cow, CIGARETTE_BOX.at((100, 700)), "reference_not_found"),
        (drawn.lying_cow, Rectangle(12, 3), "reference_not_found"),
        (drawn.lying_cow, Aruco(15), "reference_not_found"),
        (drawn.lying_cow, Rectangle(22, 13.75, 5.5), "implausible_size"),
        (drawn.lying_cow, WithersHeight(129), "reference_misplaced"),
        (
            lambda: drawn.lying_cow(boxes=((330, 560), (720, 600))),
            CIGARETTE_BOX,
            "several_references",
        ),
        (lambda: with_card(drawn.cow(), 400, 720), CIGARETTE_BOX, "reference_misplaced"),
    ],
)
def test_what_gives_no_scale_is_refused(estimator, photo, reference, expected):
    assert reason(estimator, photo(), reference=reference) == expected


def test_a_dpt_model_can_give_the_depth(lying_cow, measured, tmp_path):
    from transformers import DPTConfig, DPTForDepthEstimation

    torch.manual_seed(0)
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_attention_heads": 2,
        "fusion_hidden_size": 8,
    }
    config = DPTConfig(
        num_hidden_layers=4,
        backbone_out_indices=[0, 1, 2, 3],
        neck_hidden_sizes=[8] * 4,
        initializer_range=0.3,
        **sizes,
    )
    DPTForDepthEstimation(config).save_pretrained(tmp_path / "dpt")
    estimator = pickle.loads(pickle.dumps(GirthEstimator(depth_model=str(tmp_path / "dpt"))))
    cow = estimator.predict(lying_cow)
    assert cow.model_version == f"{measured.model_version}+{tmp_path / 'dpt'}"
    assert np.isfinite(cow.depth_map_cm).all() and not np.allclose(
        cow.depth_map_cm, measured.depth_map_cm
    )
    with pytest.raises(ModelError, match="depth model"):
        GirthEstimator(depth_model=str(tmp_path))
