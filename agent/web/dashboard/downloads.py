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
from sandbox.vocabulary.csv_cells import BYTE_ORDER_MARK, as_text

CHUNK_BYTES = 256_000
# A name such as 007 or 1/2, which a spreadsheet would turn into a number or a date.
LOOKS_LIKE_A_NUMBER = re.compile(r"\.?\d[\d\s.,:/%eE+-]*")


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
    buffer = io.StringIO()
    buffer.write(BYTE_ORDER_MARK)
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
            return f"'{value}" if LOOKS_LIKE_A_NUMBER.fullmatch(value) else as_text(value)
        case Amount():
            return "unknown" if value.known is None else f"{value.known:f}"
        case Decimal():
            return f"{value:f}"
        case float():
            return f"{value:.6f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
    return value
