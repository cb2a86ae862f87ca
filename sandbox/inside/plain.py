"""Turn what code returns into JSON."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping, MappingView
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from sandbox import limits
from sandbox.limits import Refused
from sandbox.names import distinct

Adopt = Callable[[Any], str | None]
"""Takes charge of a value that is not data, such as a figure, and gives the text that stands for it."""


def to_plain(value: Any, adopt: Adopt = lambda value: None, depth: int = 0) -> Any:
    """A table becomes a list of rows with a `key`, a date becomes ISO text, and NaN and infinity become None."""
    if value is None or type(value) in (str, bool, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if depth > limits.NESTING:
        raise Refused(f"The result holds itself, or is nested more than {limits.NESTING} deep.")

    def inner(item: Any) -> Any:
        return to_plain(item, adopt, depth + 1)

    if value is pd.NaT or value is pd.NA or value is np.ma.masked:
        return None
    if isinstance(value, np.datetime64):
        return inner(pd.Timestamp(value))
    if isinstance(value, np.timedelta64 | timedelta):
        return inner(pd.Timedelta(value) / pd.Timedelta(days=1))
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return inner(float(value))
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time.min else value.isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, pd.Series):
        if isinstance(value.index, pd.DatetimeIndex | pd.PeriodIndex) or not value.index.is_unique:
            return inner(value.to_frame("value" if value.name is None else value.name))
        return inner(value.to_dict())
    if isinstance(value, pd.DataFrame):
        return _rows(value, inner)
    if isinstance(value, np.ndarray):
        return inner(list(value) if value.dtype.kind in "mM" and value.ndim else value.tolist())
    if isinstance(value, Mapping):
        return dict(zip(distinct(map(_label, value)), map(inner, value.values()), strict=True))
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return inner(value._asdict())
    if isinstance(value, set | frozenset):
        return [inner(item) for item in sorted(value, key=str)]
    if isinstance(value, list | tuple | range | MappingView | Iterator | pd.Index | pd.api.extensions.ExtensionArray):
        return [inner(item) for item in value]  # type: ignore[union-attr]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: inner(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if type(value).__module__.startswith("polars.") and hasattr(value, "to_pandas"):
        return inner(value.to_pandas())
    return adopt(value) or str(value)


def _rows(frame: pd.DataFrame, inner: Callable[[Any], Any]) -> list[dict[str, Any]]:
    names = [_label(column) for column in frame.columns]
    rows = frame.itertuples(index=False, name=None)
    # Row numbers say nothing, unless there is nothing else to go by; the host then looks for a better key.
    numbered = frame.index.name is None and frame.index.dtype.kind in "iu" and (frame.empty or frame.index.min() < 1000)
    labelled = any(dtype.kind not in "fiub" for dtype in frame.dtypes) or "year" in map(str.lower, names)
    if "key" in names or (numbered and labelled):
        names = distinct(names)
        return [dict(zip(names, map(inner, row), strict=True)) for row in rows]
    names = distinct(["key", *names])
    keyed = zip(map(_label, frame.index), rows, strict=False)
    return [dict(zip(names, (key, *map(inner, row)), strict=True)) for key, row in keyed]


def _label(key: Any) -> str:
    if isinstance(key, tuple):
        return "_".join(filter(None, map(_label, key)))
    return str(to_plain(key) if isinstance(key, date | np.datetime64) else key)
