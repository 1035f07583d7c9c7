import io
import struct
import zlib
from datetime import datetime, timedelta, timezone

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageOps

from cattlesdk import UnreadableInputError
from cattlesdk.geometry import View
from cattlesdk.photo import Photo
from tests import drawn


def difference(source, expected):
    photo = Photo(source)
    assert photo.size == expected.shape[1::-1]
    return np.abs(photo.preview().astype(int) - expected).mean()


def with_exif(**tags):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base[name]: tags[name] for name in tags})
    return drawn.encoded(drawn.field((64, 48)), "JPEG", exif=exif)


@pytest.mark.parametrize(
    ("kind", "mode"),
    [(kind, "RGB") for kind in ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF", "HEIF", "GIF")]
    + [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("PNG", "P"), ("PNG", "RGBA")],
)
def test_every_format_gives_the_same_pixels(cow, kind, mode):
    pillow_heif.register_heif_opener()
    part = cow[200:400, 300:600]
    image = Image.fromarray(part).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert difference(drawn.encoded(image, kind, quality=92), part) < 3


def test_every_kind_of_source_gives_the_same_pixels(cow, tmp_path):
    path = tmp_path / "vache é 牛.JPG"  # a PNG under another name
    path.write_bytes(drawn.encoded(cow))
    with path.open("rb") as file:
        sources = [path, str(path), path.read_bytes(), file, Image.open(path), cow]
        sources += [cow / 255, cow.astype(np.float32), cow.astype(np.uint16) * 257]
        assert [difference(source, cow) for source in sources] == [0] * len(sources)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_and_not_clipped(cow, kind):
    deep = drawn.encoded(cow[..., 0].astype(np.uint16) * 257, kind)
    assert difference(deep, cow[..., [0, 0, 0]]) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_applied_once(cow, kind, orientation):
    image = Image.fromarray(cow[200:300, 250:400])
    exif = image.getexif()
    exif[ExifTags.Base.Orientation] = orientation
    upright = np.asarray(ImageOps.exif_transpose(image))
    assert difference(drawn.encoded(image, kind, exif=exif, quality=95), upright) < 2.5


def test_a_jpeg_decoded_small_keeps_its_coordinates():
    pixels = np.zeros((3000, 4000, 3), np.uint8)
    pixels[1000:1200, 3000:3200] = 255
    view = View.whole((4000, 3000), (400, 300))
    rows, columns = np.nonzero(Photo(drawn.encoded(pixels, "JPEG")).pixels(view)[..., 0] > 127)
    centre = view.to_photo([columns.mean() + 0.5, rows.mean() + 0.5])
    assert centre == pytest.approx([3100, 1100], abs=1)


def test_what_is_transparent_is_not_seen(cow):
    hidden = np.dstack([cow, np.zeros(cow.shape[:2], np.uint8)])
    assert not Photo(hidden).preview().any()


def test_time_and_focal_length_come_from_exif():
    tags = {"DateTimeOriginal": "2026:05:04 06:07:08", "OffsetTimeOriginal": "+06:00"}
    photo = Photo(with_exif(**tags, FocalLengthIn35mmFilm=27))
    assert photo.taken_at == datetime(2026, 5, 4, 6, 7, 8, tzinfo=timezone(timedelta(hours=6)))
    assert photo.focal_length_35mm == 27


def test_an_unset_clock_and_focal_length_are_none():
    photo = Photo(with_exif(DateTimeOriginal="0000:00:00 00:00:00", FocalLengthIn35mmFilm=0))
    assert (photo.taken_at, photo.focal_length_35mm) == (None, None)


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    return b"\x89PNG\r\n\x1a\n" + chunk + b"\0\0\0\0IDAT"


BAD_FILES = {
    "empty": b"",
    "not a JPEG": b"cattle,12\n",
    "truncated": drawn.encoded(drawn.field(), "JPEG")[:9000],
    "1 x 1": drawn.encoded(np.zeros((1, 1, 3), np.uint8)),
    "250 megapixels": png_header(20000, 20000),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, cause):
    limit = Image.MAX_IMAGE_PIXELS
    (tmp_path / "pen.jpg").write_bytes(BAD_FILES[cause])
    with pytest.raises(UnreadableInputError, match=f"pen.jpg.*{cause}"):
        Photo(tmp_path / "pen.jpg").preview()
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.full((64, 64, 3), np.nan), "NaN"),
        (np.zeros((3, 64, 64), np.uint8), "shape"),
        (np.full((64, 64, 3), -1.0), "outside"),
        (np.zeros((0, 0, 3), np.uint8), "0 x 0"),
        ("no/such/photo.jpg", "No such file"),
    ],
)
def test_other_bad_input_is_named_with_its_cause(source, cause):
    with pytest.raises(UnreadableInputError, match=cause):
        Photo(source)


@pytest.mark.parametrize("source", [None, 7, ["a.jpg"], io.StringIO("text")])
def test_what_is_no_photo_at_all_is_a_type_error(source):
    with pytest.raises(TypeError, match="A photo is"):
        Photo(source)
