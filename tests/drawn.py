"""Pictures that the tests draw themselves, so that they need no dataset."""

import io

import cv2
import numpy as np
from PIL import Image

# A standing cow that faces left, in centimetres from its nose and from the ground.
_OUTLINE = np.array(
    [
        *[(0, 88), (6, 100), (18, 118), (26, 128), (30, 136), (36, 128), (52, 124), (70, 126)],
        *[(84, 130), (104, 128), (140, 127), (172, 131), (192, 129), (205, 120), (207, 98)],
        *[(202, 72), (206, 48), (204, 16), (206, 0), (193, 0), (195, 16), (193, 44), (184, 60)],
        *[(182, 44), (180, 14), (181, 2), (169, 2), (171, 16), (171, 44), (166, 68), (150, 62)],
        *[(126, 59), (102, 62), (98, 40), (97, 12), (98, 0), (86, 0), (88, 14), (87, 40), (85, 56)],
        *[(81, 38), (80, 12), (81, 2), (69, 2), (71, 14), (70, 38), (68, 62), (58, 68), (52, 84)],
        *[(38, 94), (26, 90), (12, 80), (3, 81)],
    ]
)
_KEYPOINTS = {
    "girth_top": (104, 128),
    "girth_bottom": (104, 62),
    "shoulder": (62, 88),
    "pin": (205, 116),
    "withers": (84, 130),
    "flank_top": (165, 130),
    "flank_bottom": (165, 68),
}
HEIGHT_CM, CHEST_DEPTH_CM, STICKER_CM = 129, 66, 12
PIXELS_PER_CM = 4
SIZE = (1200, 800)


def to_photo(points_cm):
    return np.array(points_cm) * [PIXELS_PER_CM, -PIXELS_PER_CM] + [180, 680]


KEYPOINTS = {name: to_photo(point).astype(float) for name, point in _KEYPOINTS.items()}
STICKER_CENTRE = to_photo((132, 96))


def texture(size, colour, seed=0):
    """Mottled at several scales, like grass or hair."""
    rng = np.random.default_rng(seed)
    layers = (
        cv2.resize(rng.normal(0, 0.06, (size[1] // cell + 2, size[0] // cell + 2)), size)
        for cell in (2, 8, 40)
    )
    return ((1 + sum(layers))[..., None] * colour).clip(0, 255).astype(np.uint8)


def field(size=SIZE):
    return texture(size, (105, 140, 70))


def silhouette():
    return cv2.fillPoly(np.zeros(SIZE[::-1], np.uint8), [to_photo(_OUTLINE)], 1)


def cow(stickers=(STICKER_CENTRE,)):
    body = silhouette()
    roundness = np.tanh(cv2.distanceTransform(body, cv2.DIST_L2, 5) / 50)[..., None]
    coat = texture(SIZE, (140, 80, 48), seed=1) * (0.6 + 0.5 * roundness)
    pixels = np.where(body[..., None], coat, field()).astype(np.uint8)
    for centre in stickers:
        radius = STICKER_CM * PIXELS_PER_CM // 2
        cv2.circle(pixels, np.array(centre).tolist(), radius, (235, 225, 80), -1)
    return cv2.GaussianBlur(pixels, (0, 0), 0.8)


HERD = np.array([(180, 200), (480, 150), (260, 560), (800, 260), (1020, 480), (740, 640)])


def herd():
    """Six small, dark cattle, three in each half of a field."""
    pixels, coat = field(), texture(SIZE, (40, 36, 34), seed=2)
    for index, centre in enumerate(HERD):
        shape = (_OUTLINE - (104, 80)) * [0.3 * (-1) ** index, -0.3] + centre
        body = cv2.fillPoly(np.zeros(SIZE[::-1], np.uint8), [shape.round().astype(int)], 1)
        pixels = np.where(body[..., None], coat, pixels)
    return cv2.GaussianBlur(pixels, (0, 0), 0.8)


def encoded(pixels, kind="PNG", **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
