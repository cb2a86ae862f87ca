"""Whatever the model passes as a table, as a DataFrame with plain column names and no index."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from sandbox.names import distinct


def as_table(data: Any) -> pd.DataFrame:
    """Takes a DataFrame, a Series, a list of dicts, a dict of columns or of numbers, or rows under a header row."""
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, Mapping) and not any(map(pd.api.types.is_list_like, data.values())):
        frame = pd.DataFrame({"name": list(data), "value": pd.Series(list(data.values()), dtype=object)})
    elif isinstance(data, pd.Series):
        frame = data.to_frame("value" if data.name is None else data.name)
    elif isinstance(data, list | tuple) and data and _is_header(data[0]):
        frame = pd.DataFrame(data[1:], columns=data[0])
    else:
        frame = pd.DataFrame(data)
    index = frame.index
    row_numbers = index.name is None and index.dtype.kind in "iu" and (index.min() < 1000 or index.size == 0)
    if not row_numbers:
        unnamed = "date" if isinstance(index, pd.DatetimeIndex) else "name"
        names = [unnamed if name is None else name for name in index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    return frame.set_axis(distinct(map(_heading, frame.columns)), axis="columns").infer_objects()


def cells(table: pd.DataFrame) -> list[list[Any]]:
    """Row by row, with None for whatever is missing."""
    return table.astype(object).where(table.notna(), None).to_numpy().tolist()


def with_suffix(filename: str | Path, suffix: str) -> Path:
    path = Path(filename)
    return path if path.suffix.lower() == suffix else Path(f"{path}{suffix}")


def _is_header(row: Any) -> bool:
    return isinstance(row, list | tuple) and all(isinstance(cell, str) for cell in row)


def _heading(column: Any) -> str:
    if isinstance(column, tuple):
        return " ".join(filter(None, map(_heading, column)))
    return str(column).removesuffix(" 00:00:00")
