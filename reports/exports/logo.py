"""The firm's logo: checked and drawn afresh when it is uploaded, and fitted to a box in each export."""

from __future__ import annotations

import base64
import io
from dataclasses import dataclass

from PIL import Image, ImageOps

MAX_BYTES = 2 * 2**20
MAX_SIDE = 4_000
KEPT_PIXELS = (900, 240)
BOX_POINTS = (135, 36)
SLIDE_BOX_POINTS = (90, 24)
LIMITS = f"a PNG, JPEG or WebP picture of up to {MAX_BYTES // 2**20} MB and {MAX_SIDE:,} pixels a side"


class BadLogo(Exception):
    """Its message is written for the user."""


@dataclass(frozen=True)
class Logo:
    """`width` and `height` are in points."""

    png: bytes
    width: float
    height: float

    @classmethod
    def fitted(cls, encoded: str, box: tuple[int, int] = BOX_POINTS) -> Logo:
        png = base64.b64decode(encoded)
        width, height = Image.open(io.BytesIO(png)).size
        scale = min(box[0] / width, box[1] / height)
        return cls(png, width * scale, height * scale)


def encode_logo(upload: bytes) -> str:
    """A PNG in base64 that holds the upload's pixels and nothing else of it."""
    if len(upload) > MAX_BYTES:
        raise BadLogo(f"This file is too large. The logo must be {LIMITS}.")
    try:
        opened = Image.open(io.BytesIO(upload), formats=("PNG", "JPEG", "WEBP"))
        if max(opened.size) > MAX_SIDE:
            raise BadLogo(f"This picture is {opened.width:,} by {opened.height:,} pixels. The logo must be {LIMITS}.")
        picture = ImageOps.exif_transpose(opened)
        if picture.mode == "I;16":
            # Pillow clips 16-bit greys to white, unless they are scaled first.
            picture = picture.point(lambda grey: grey / 257)
        picture = picture.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise BadLogo(f"This file could not be read as a picture. The logo must be {LIMITS}.") from None
    picture.thumbnail(KEPT_PIXELS, Image.Resampling.LANCZOS)
    picture.info.clear()
    png = io.BytesIO()
    picture.save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()
