"""Downloads of any size, in little memory."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import AsyncIterator, Generator, Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header

from agent.ledger.sums import Amount

CHUNK_BYTES = 256_000
# What a spreadsheet would run as a formula, or turn into a number or a date.
NOT_READ_AS_TEXT = re.compile(r"\s*[=+\-@]|[\t\r\n']|\.?\d[\d\s.,:/%eE+-]*$")


def download(request: HttpRequest, chunks: Generator[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    # Under ASGI, Django gathers all of a plain iterator, or of a file, before it sends any.
    content: Any = _one_at_a_time(chunks) if isinstance(request, ASGIRequest) else chunks
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(content, content_type=content_type, headers=headers)


async def _one_at_a_time(chunks: Generator[bytes]) -> AsyncIterator[bytes]:
    try:
        while chunk := await sync_to_async(lambda: next(chunks, b""))():
            yield chunk
    finally:
        await sync_to_async(chunks.close)()


def csv_chunks(header: list[str], rows: Iterable[Iterable[Any]]) -> Generator[bytes]:
    """It opens with a byte order mark, without which Excel misreads UTF-8."""
    buffer = io.StringIO()
    buffer.write("\N{BYTE ORDER MARK}")
    writer = csv.writer(buffer)
    writer.writerow(header)
    for row in rows:
        if buffer.tell() > CHUNK_BYTES:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
        writer.writerow(map(_csv_cell, row))
    yield buffer.getvalue().encode()


def _csv_cell(value: Any) -> Any:
    match value:
        case str():
            return f"'{value}" if NOT_READ_AS_TEXT.match(value) else value
        case Amount():
            return "unknown" if value.known is None else f"{value.known:f}"
        case Decimal():
            return f"{value:f}"
        case float():
            return f"{value:.6f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
    return value
