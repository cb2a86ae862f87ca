"""Make a job fit for any writer: no character that XML forbids, and only pictures that every format can hold."""

from __future__ import annotations

import io
import re
from typing import Any

from PIL import Image

from reports.document import Figure
from reports.exports.job import Job

FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
MAX_SIDE = 4000


def cleaned(job: Job) -> Job:
    job = Job.model_validate(_printable(job.model_dump()))
    job.report.figures = [picture for figure in job.report.figures if (picture := _picture(figure))]
    return job


def picture_size(figure: Figure) -> tuple[int, int]:
    return Image.open(io.BytesIO(figure.data)).size


def _printable(value: Any) -> Any:
    if isinstance(value, str):
        return FORBIDDEN.sub("", value)
    if isinstance(value, dict):
        return {_printable(key): _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return value


def _picture(figure: Figure) -> Figure | None:
    try:
        image = Image.open(io.BytesIO(figure.data), formats=("PNG", "JPEG", "GIF", "WEBP", "BMP"))
        image.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    if image.format in ("PNG", "JPEG") and max(image.size) <= MAX_SIDE:
        return figure.model_copy(update={"media_type": image.get_format_mimetype()})
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    converted = io.BytesIO()
    image.convert("RGBA").save(converted, "PNG")
    return figure.model_copy(update={"media_type": "image/png", "data": converted.getvalue()})
