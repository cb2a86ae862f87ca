"""Messages between the host and a job: a length-capped JSON object, then raw bytes. Never pickle."""

from __future__ import annotations

import errno
import json
import math
import os
import struct
from typing import IO, Any

from pydantic_core import from_json, to_json

from sandbox import limits

HEADER = struct.Struct("!4sII")
MAGIC = b"VQ01"


class Garbage(Exception):
    """What arrived is not a message."""


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Move a child's requests and replies off its standard streams, so that nothing printed can land among them.

    Standard input becomes empty. On Windows, importing NumPy or SciPy hangs while a thread waits to read it.
    """
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return requests, replies


def send(stream: IO[bytes], message: bytes | dict[str, Any], data: bytes = b"") -> None:
    text = message if isinstance(message, bytes) else encode(message)
    try:
        stream.write(HEADER.pack(MAGIC, len(text), len(data)))
        stream.write(text)
        stream.write(data)
        stream.flush()
    except OSError as error:
        if error.errno == errno.EINVAL:  # This is how Windows reports that the reader has gone.
            raise BrokenPipeError from error
        raise


def encode(message: dict[str, Any]) -> bytes:
    return json.dumps(message, default=str, separators=(",", ":")).encode()


def encode_plain(message: dict[str, Any]) -> bytes:
    """As `encode`, and several times as fast, for a message that holds only JSON's own types and dates."""
    try:
        return to_json(message, fallback=str)
    except ValueError:  # Half a surrogate pair, from a file's name perhaps.
        return encode(message)


def too_large(text: bytes) -> bool:
    """Items are counted as well as bytes, because `{},` takes twenty times its length once it is parsed."""
    return len(text) > limits.MESSAGE_BYTES or sum(map(text.count, (b",", b"[", b"{"))) > limits.MESSAGE_ITEMS


def receive_trusted(stream: IO[bytes]) -> dict[str, Any]:
    _, length, _ = HEADER.unpack(_read(stream, HEADER.size))
    text = _read(stream, length)
    try:
        return from_json(text)
    except ValueError:  # The faster parser refuses half a surrogate pair, and deep nesting.
        return json.loads(text)


def receive(stream: IO[bytes]) -> tuple[dict[str, Any], bytes]:
    """Read what a job sent, trusting none of it. Raises EOFError when the job is gone."""
    if _read(stream, len(MAGIC)) != MAGIC:
        raise Garbage
    _, length, data_length = HEADER.unpack(MAGIC + _read(stream, HEADER.size - len(MAGIC)))
    if length > limits.MESSAGE_BYTES or data_length > limits.ATTACHMENT_BYTES:
        raise Garbage
    text = _read(stream, length)
    if too_large(text):
        raise Garbage
    try:
        message = _storable(json.loads(text), limits.NESTING + 4)
    except (ValueError, RecursionError):
        raise Garbage from None
    if not isinstance(message, dict):
        raise Garbage
    return message, _read(stream, data_length)


def _storable(value: Any, depth: int) -> Any:
    """Without what JSON columns refuse: NUL, lone surrogates, and numbers beyond 64 bits."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode().replace("\0", "")
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, int) and value.bit_length() > 63:
        return float(value) if value.bit_length() < 1024 else None
    if not isinstance(value, dict | list):
        return value
    if depth == 0:
        raise Garbage
    if isinstance(value, list):
        return [_storable(item, depth - 1) for item in value]
    return {_storable(key, 0): _storable(item, depth - 1) for key, item in value.items()}


def _read(stream: IO[bytes], length: int) -> bytes:
    data = stream.read(length)
    if len(data) < length:
        raise EOFError
    return data
