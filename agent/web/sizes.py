"""How much a question may carry. The page gets the server's own limits, to refuse before a long upload."""

from __future__ import annotations

from typing import Any

from agent.loop.attachments import IMAGE_SUFFIXES, LARGEST_IMAGE_BYTES
from agent.market.files import MAX_BYTES, MAX_FILES
from agent.runs.operations import LONGEST_QUESTION

LARGEST_BODY_BYTES = 100_000_000


def limits_for_page() -> dict[str, Any]:
    return {
        "characters": LONGEST_QUESTION,
        "files": MAX_FILES,
        "file": _size(MAX_BYTES, 2**20),
        "image": _size(LARGEST_IMAGE_BYTES, 10**6),
        "total": _size(LARGEST_BODY_BYTES, 10**6),
        "imageSuffixes": IMAGE_SUFFIXES,
    }


def _size(limit: int, megabyte: int) -> dict[str, Any]:
    return {"bytes": limit, "text": f"{limit // megabyte} MB"}
