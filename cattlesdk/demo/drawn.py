"""Pictures that the project draws itself: the page's examples, and how to take the photo."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cattlesdk.arrays import Floats, Pixels, Size
from cattlesdk.girth.aruco import DICTIONARY

# A standing cow that faces left, in centimetres from its nose and from the ground.
OUTLINE = np.array(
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
SIZE, PIXELS_PER_CM = (1200, 800), 4
HERD = np.array([(180, 200), (480, 150), (260, 560), (800, 260), (1020, 480), (740, 640)])


def to_photo(points_cm: ArrayLike) -> Floats:
    return np.asarray(points_cm) * [PIXELS_PER_CM, -PIXELS_PER_CM] + [180, 680]


def texture(size: Size, colour: ArrayLike, seed: int = 0) -> Pixels:
    """Mottled at several scales, like grass or hair."""
    rng = np.random.default_rng(seed)
    layers = [
        cv2.resize(rng.normal(0, 0.06, (size[1] // cell + 2, size[0] // cell + 2)), size)
        for cell in (2, 8, 40)
    ]
    return ((1 + np.sum(layers, 0))[..., None] * colour).clip(0, 255).astype(np.uint8)


def field(size: Size = SIZE) -> Pixels:
    return texture(size, (105, 140, 70))


def farmland() -> Pixels:
    """A field with a hedge and a sky, from a level camera."""
    pixels = field()
    pixels[:300] = np.linspace((120, 165, 225), (215, 228, 238), 300)[:, None]
    for x, radius in zip(
        range(0, 1260, 45), np.random.default_rng(0).integers(25, 70, 28), strict=True
    ):
        cv2.ellipse(pixels, (x, 300), (40, int(radius)), 0, 180, 360, (45 + x % 20, 80, 48), -1)
    pixels[:420] = cv2.GaussianBlur(pixels[:420], (0, 0), 3)
    return pixels


def silhouette() -> Pixels:
    return cv2.fillPoly(np.zeros(SIZE[::-1], np.uint8), [to_photo(OUTLINE)], (1,))


def cow_on(ground: Pixels) -> Pixels:
    body = silhouette()
    roundness = np.tanh(cv2.distanceTransform(body, cv2.DIST_L2, 5) / 50)[..., None]
    coat = texture(SIZE, (140, 80, 48), seed=1) * (0.6 + 0.5 * roundness)
    return np.where(body[..., None], coat, ground).astype(np.uint8)


def marked_cow() -> Pixels:
    """Standing, with a 15 cm marker on the flank, which is nearer than the outline."""
    pixels = cow_on(farmland())
    marker = np.pad(cv2.aruco.generateImageMarker(DICTIONARY, 0, 66), 12, constant_values=255)
    pixels[250:340, 660:750] = marker.clip(25, 235)[..., None]
    return softened(pixels)


def lying_cow(boxes: tuple[tuple[int, int], ...] = ((330, 560),)) -> Pixels:
    """From above and behind its back. `boxes` are cigarette boxes, placed before that turn."""
    shadow = 1 - 0.45 * cv2.GaussianBlur(
        np.roll(silhouette(), -10, (0, 1)).astype(np.float32), (0, 0), 12
    )
    pixels = cow_on(texture(SIZE, (160, 142, 118), seed=3) * shadow[..., None])
    for x, y in boxes:
        pixels[y - 12 : y + 8, x - 18 : x + 14] //= 2
        pixels[y - 10 : y + 10, x - 16 : x + 16] = (238, 238, 235)
        pixels[y - 10 : y + 10, x - 16 : x - 4] = (195, 30, 35)
    return softened(np.ascontiguousarray(pixels[::-1, ::-1]))


def herd() -> Pixels:
    """Six small, dark cattle, three in each half of a field."""
    pixels, coat = field(), texture(SIZE, (40, 36, 34), seed=2)
    for index, centre in enumerate(HERD):
        shape = (OUTLINE - (104, 80)) * [0.3 * (-1) ** index, -0.3] + centre
        body = cv2.fillPoly(np.zeros(SIZE[::-1], np.uint8), [shape.round().astype(int)], (1,))
        pixels = np.where(body[..., None], coat, pixels)
    return softened(pixels)


def softened(pixels: Pixels) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), 0.8)


def _sketch(behind: str, transform: str, marker: str, caption: str) -> str:
    points = " ".join(f"{x},{y}" for x, y in OUTLINE.tolist())
    return (
        f'<figure><svg viewBox="0 0 270 180" role="img" aria-label="A sketch of the photo">{behind}'
        f'<polygon points="{points}" transform="{transform}" fill="#7a4428"/>'
        f'<g transform="translate({marker})"><path d="M0 0h24v24H0z" fill="#fff"/>'
        '<path d="M4 4h16v16H4z"/><path d="M8 8h4v4h4v4H8z" fill="#fff"/></g>'
        f"</svg><figcaption>{caption}</figcaption></figure>"
    )


HOW_TO = '<div class="how-to">{}{}</div>'.format(
    _sketch(
        '<path d="M0 0h270v180H0z" fill="#b9a588"/>',
        "translate(30 25)",
        "45 60",
        "<b>Lying flat on its side:</b> put the reference on the ground beside it. "
        "Hold the phone high, and look down.",
    ),
    _sketch(
        '<path d="M0 0h270v90H0z" fill="#bcd6f0"/><path d="M0 90h270v90H0z" fill="#8fb070"/>',
        "translate(30 160) scale(1 -1)",
        "150 52",
        "<b>Standing:</b> put the reference on its flank. "
        "Face its side squarely, from two to four metres.",
    ),
)
