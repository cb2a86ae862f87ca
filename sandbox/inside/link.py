"""The job's end of the channel, and `market` and `evidence`, which ask the host for data through it."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Any

from sandbox import channel, limits
from sandbox.inside.plain import to_plain
from sandbox.limits import Refused

if TYPE_CHECKING:
    import pandas as pd

DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:\d\d)?)?")


class DataError(Exception):
    """The host could not supply what was asked for."""


class Link:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests = requests
        self._replies = replies
        self._lock = threading.RLock()
        self._pid = os.getpid()

    def send(self, message: bytes | dict[str, Any], data: bytes = b"") -> None:
        if len(data) > limits.ATTACHMENT_BYTES:
            raise Refused(limits.ATTACHMENTS_TOO_LARGE)
        with self._lock:
            channel.send(self._replies, message, data)

    def receive(self) -> dict[str, Any]:
        return channel.receive_trusted(self._requests)

    def fetch(self, name: str, positional: tuple[Any, ...], named: dict[str, Any]) -> pd.DataFrame:
        if os.getpid() != self._pid:
            raise DataError("Fetch data in the job's main process, and pass it to the others.")
        with self._lock:
            self.send({"call": name, "positional": to_plain(positional), "named": to_plain(named)})
            reply = self.receive()
        if "error" in reply:
            raise DataError(reply["error"])
        return as_frame(reply["answer"])

    def evidence(self, evidence_id: str) -> pd.DataFrame:
        """An earlier result of this session, whole."""
        return self.fetch("evidence", (evidence_id,), {})


class Market:
    """`market.NAME(...)` runs the data tool NAME and returns its result as a DataFrame."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def __getattr__(self, name: str) -> Callable[..., pd.DataFrame]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *positional, **named: self._link.fetch(f"market.{name}", positional, named)


def as_frame(result: dict[str, Any]) -> pd.DataFrame:
    import pandas as pd

    rows = result.pop("rows")
    # A filing's text is one row of its values when it holds no table, so those columns stay when it does.
    if rows and result.get("passages") and "table" in rows[0]:
        rows = [row | {name: value for name, value in result["values"].items() if name not in row} for row in rows]
    frame = pd.DataFrame(rows or ([result["values"]] if result["values"] else []))
    for name, column in list(frame.items()):
        present = column.dropna()
        if present.empty:
            frame[name] = column.astype(float)
        elif all(isinstance(value, str) and DATE.fullmatch(value) for value in present.tolist()):
            frame[name] = _dates(column)
    if rows and "key" in frame:
        frame = frame.set_index("key")
        if isinstance(frame.index, pd.DatetimeIndex) and "date" not in frame:
            frame.index.name = "date"
    frame.attrs = result
    return frame


def _dates(column: pd.Series) -> pd.Series:
    import pandas as pd

    try:
        return pd.to_datetime(column, format="ISO8601")
    except ValueError:  # Mixed time zones, or text that only looks like a date.
        return column
