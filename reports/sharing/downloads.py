"""An export as an HTTP response."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Sequence

from django.db import connection
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from reports.exports import Format

# Proxies refuse a response whose headers pass 4 kB.
WARNING_BYTES = 2_400
LONGEST_WARNING = 350


def attachment(data: bytes, kind: Format, title: str, warnings: Sequence[str] = ()) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, kind.filename(title)),
        "Export-Warnings": _fitted(warnings),
    }
    return HttpResponse(data, content_type=kind.media_type, headers=headers)


def release_database() -> None:
    """An export can wait a minute for its turn, and should not hold a connection meanwhile."""
    if not connection.in_atomic_block:
        connection.close()


def _fitted(warnings: Sequence[str]) -> str:
    shown: list[str] = []
    for warning in warnings:
        short = textwrap.shorten(warning, LONGEST_WARNING, placeholder="…")
        if len(json.dumps([*shown, short])) > WARNING_BYTES:
            return json.dumps([*shown, f"And {len(warnings) - len(shown)} more."])
        shown.append(short)
    return json.dumps(shown)
