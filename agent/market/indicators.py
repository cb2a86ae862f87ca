"""Technical indicators over daily bars, computed by TA-Lib."""

from __future__ import annotations

import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType

from agent.evidence.result import Row, ToolError
from agent.market.prices import BAR_FIELDS

_loading = threading.Lock()


@dataclass(frozen=True)
class Series:
    """One column for each output, as long as the bars, and None while the indicator warms up."""

    columns: dict[str, list[float | None]]
    method: str
    in_price_units: bool


def compute(name: str, bars: Sequence[Row], parameters: Mapping[str, float], outputs: Sequence[str] = ()) -> Series:
    """Run the TA-Lib function `name`. `outputs` renames its outputs. Bars that lack a needed field are passed over."""
    import numpy as np

    talib = _load_talib()
    name = name.strip().upper()
    groups = talib.get_function_groups()
    known = [f for group, names in groups.items() if not group.startswith("Math") for f in names if f != "MAVP"]
    if name not in known or name in ("BETA", "CORREL"):
        usual = ", ".join(f for f in known if not f.startswith(("CDL", "BETA", "CORREL")))
        raise ToolError(f"There is no indicator {name}. There are: {usual}; and candle patterns such as CDLDOJI.")
    function = getattr(talib.abstract, name)
    settings = _settings(name, dict(function.parameters), parameters)
    wanted = function.input_names.values()
    needed = [field for field in BAR_FIELDS if any(field in ([w] if isinstance(w, str) else w) for w in wanted)]
    fields = np.array([[bar.get(field) for bar in bars] for field in needed], dtype=float)
    complete = np.flatnonzero(~np.isnan(fields).any(axis=0))
    if not len(complete):
        raise ToolError(f"{name} needs {', '.join(needed)} for each day, and these prices do not have them all.")
    inputs = [values[complete] for values in fields]
    try:
        computed = getattr(talib, name)(*inputs, **settings)
    except Exception as error:  # TA-Lib raises a bare Exception
        raise ToolError(f"{name} cannot be computed with {settings}: {error}") from None
    arrays = computed if isinstance(computed, tuple) else (computed,)
    if any(np.isnan(array[-1]) for array in arrays):
        raise ToolError(f"{len(complete)} days of prices are too few for {name} with {settings}.")
    labels = outputs or ([name.lower()] if len(arrays) == 1 else function.output_names)
    columns: dict[str, list[float | None]] = {}
    for label, array in zip(labels, arrays, strict=True):
        column, finite = np.full(len(bars), None), np.isfinite(array)
        column[complete[finite]] = array[finite]
        columns[label] = column.tolist()
    arguments = ", ".join([*needed, *(f"{key}={value}" for key, value in settings.items())])
    overlays_prices = "Output scale same as input" in (function.function_flags or [])
    in_price_units = overlays_prices and all(array.dtype == float for array in arrays)  # integers are signals
    return Series(columns, f"TA-Lib {name}({arguments})", in_price_units)


def _load_talib() -> ModuleType:
    """TA-Lib imports Polars wherever it can, to accept its series. That would cost a server some 30 MB for good."""
    with _loading:
        if hiding := "talib" not in sys.modules and "polars" not in sys.modules:
            sys.modules["polars"] = None  # type: ignore[assignment]
        try:
            import talib.abstract
        finally:
            if hiding:
                del sys.modules["polars"]
    return talib


def _settings(name: str, defaults: dict[str, float], given: Mapping[str, float]) -> dict[str, float]:
    for key, value in given.items():
        if key not in defaults:
            raise ToolError(f"{name} has no parameter {key}. It takes: {', '.join(defaults) or 'none'}.")
        if isinstance(defaults[key], int) and value != int(value):
            raise ToolError(f"{key} must be a whole number.")
    return {key: type(default)(given.get(key, default)) for key, default in defaults.items()}
