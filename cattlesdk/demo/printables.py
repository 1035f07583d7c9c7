"""The page's two PDFs: the marker at true size, and the record for a claim."""

import hashlib
import io
from datetime import datetime
from html import escape
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import cm
from reportlab.pdfbase import cidfonts, pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from cattlesdk import GirthResult
from cattlesdk.girth.aruco import DICTIONARY
from cattlesdk.references import Findable, TwoPoints

MARKER_CM, LONGEST_TAG = 15, 60
_CM_PER_INCH, _KG_PER_POUND = 2.54, 0.45359237
_TEXT = ttfonts.TTFont("DejaVu", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"))
_CHINESE = cidfonts.UnicodeCIDFont("STSong-Light")
_VALIDATED = {
    True: "Lying animals have been checked on rendered scenes only, never against a tape.",
    False: "Standing animals' girth has been checked against a tape on one herd of Herefords.",
}
_WEIGHED = (
    "Weight has been checked against a scale on standing Herefords and zebu. Dairy cattle, calves "
    "and bloated animals are unchecked. These figures are estimates from one photo; the model's "
    "card gives its scores."
)


def figures(cow: GirthResult, *, imperial: bool) -> list[tuple[str, str, str]]:
    """Each one's name, value and range."""
    units = [("in", _CM_PER_INCH), ("lb", _KG_PER_POUND)] if imperial else [("cm", 1), ("kg", 1)]
    values = [
        ("Girth", cow.girth_cm, *cow.girth_interval_cm),
        ("Weight", cow.weight_kg, *cow.weight_interval_kg),
    ]
    return [
        (
            name,
            f"{value / size:.0f} {unit}",
            f"90% range: {low / size:.0f} to {high / size:.0f} {unit}",
        )
        for (name, value, low, high), (unit, size) in zip(values, units, strict=True)
    ]


def marker() -> bytes:
    """On a page that fits both A4 and Letter, so that neither printer shrinks it."""
    file, cell = io.BytesIO(), MARKER_CM * cm / 6
    page = Canvas(file, (21 * cm, 27.9 * cm), invariant=True)
    squares = page.beginPath()  # one path, or a viewer shows seams between them
    for row, column in np.argwhere(cv2.aruco.generateImageMarker(DICTIONARY, 0, 6) == 0).tolist():
        squares.rect(3 * cm + column * cell, 24 * cm - (row + 1) * cell, cell, cell)
    page.drawPath(squares, stroke=0, fill=1)
    page.drawString(
        3 * cm,
        5 * cm,
        f"Print at 100%, then check with a ruler: the black square is {MARKER_CM} cm wide.",
    )
    page.drawString(3 * cm, 4.3 * cm, "Keep the white border, and keep the sheet flat.")
    page.save()
    return file.getvalue()


def record(cow: GirthResult, photo: Path, tag: str, *, imperial: bool) -> bytes:
    reference = cow.reference
    tapped = isinstance(reference, TwoPoints) or isinstance(reference, Findable) and reference.near
    found = "found without help" if isinstance(reference, Findable) else "typed in"
    rows = [
        ("Ear tag or claim", tag[:LONGEST_TAG] or "not given"),
        *((name, f"{value} ({spread})") for name, value, spread in figures(cow, imperial=imperial)),
        ("Animal", f"{'lying' if cow.lying else 'standing'}; breed {cow.breed or 'not given'}"),
        ("Reference", f"{reference}, {'tapped' if tapped else found}"),
        ("Photo taken", f"{cow.taken_at}, by its EXIF" if cow.taken_at else "the file doesn't say"),
        ("Record made", str(datetime.now().astimezone().replace(microsecond=0))),
        ("File", photo.name[-120:]),
        ("Its SHA-256", hashlib.sha256(photo.read_bytes()).hexdigest()),
        ("Model", cow.model_version),
        ("Validated on", f"{_VALIDATED[cow.lying]} {_WEIGHED}"),
    ]
    picture, file = io.BytesIO(), io.BytesIO()
    cow.draw().save(picture, "JPEG", quality=88)
    table = platypus.Table(
        [[_text(cell) for cell in row] for row in rows],
        [3.4 * cm, 13.6 * cm],
        style=[("VALIGN", (0, 0), (-1, -1), "TOP"), ("LINEBELOW", (0, 0), (-1, -1), 0.3, "grey")],
    )
    parts = [
        _text("Girth and weight from a photo", 17),
        platypus.Image(picture, 17 * cm, 12 * cm, kind="proportional"),
        platypus.Spacer(0, cm / 2),
        table,
    ]
    platypus.SimpleDocTemplate(
        file,
        pagesize=A4,
        leftMargin=1.7 * cm,
        rightMargin=1.7 * cm,
        topMargin=1.5 * cm,
        title="Girth and weight from a photo",
    ).build(parts)
    return file.getvalue()


def _text(text: str, size: float = 8.5) -> platypus.Paragraph:
    for font in (_TEXT, _CHINESE):
        pdfmetrics.registerFont(font)
    letters = (
        escape(each)
        if ord(each) in _TEXT.face.charToGlyph
        else f'<font name="STSong-Light">{each}</font>'
        for each in text
    )
    return platypus.Paragraph(
        "".join(letters),
        ParagraphStyle("text", fontName="DejaVu", fontSize=size, leading=1.5 * size),
    )
