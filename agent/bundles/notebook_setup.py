"""Stand-ins for `market` and `evidence` that answer from the files beside this notebook."""

import json
import math
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")


class DataError(Exception):
    pass


def record(evidence_id: str) -> dict[str, Any]:
    return json.loads(Path("evidence", f"{evidence_id.strip().upper()}.json").read_bytes())


def evidence(evidence_id: str) -> pd.DataFrame:
    result = record(evidence_id)["result"]
    rows = result.pop("rows")
    frame = pd.DataFrame(rows or ([result["values"]] if result["values"] else []))
    for name, column in list(frame.items()):
        if column.isna().all():
            frame[name] = column.astype(float)
        elif all(isinstance(cell, str) and DATE.fullmatch(cell) for cell in column.dropna()):
            frame[name] = pd.to_datetime(column, format="ISO8601", errors="coerce")
    frame = frame.set_index("key") if rows and "key" in frame else frame
    frame.attrs = result | {"evidence": evidence_id, "passages": [passage["text"] for passage in result["passages"]]}
    return frame


class FrozenMarket:
    """Answers with the recorded request that fits. Dates may differ, as code can count back from today."""

    def __init__(self, inputs: list[str], parameters: dict[str, dict[str, Any]]) -> None:
        self._inputs = [record(evidence_id) for evidence_id in inputs]
        self._parameters = parameters

    def __getattr__(self, tool: str) -> Callable[..., pd.DataFrame]:
        if tool.startswith("_"):
            raise AttributeError(tool)

        def fetch(*positional: Any, **named: Any) -> pd.DataFrame:
            defaults = self._parameters.get(tool, {})
            asked = defaults | dict(zip(defaults, positional, strict=False)) | named
            for spell in (lambda text: text, lambda text: "date" if DATE.fullmatch(text) else text):
                for held in self._inputs:
                    pairs = [(_spelt(value), _spelt(held["arguments"].get(name))) for name, value in asked.items()]
                    if held["tool"] == tool and all(spell(mine) == spell(theirs) for mine, theirs in pairs):
                        return evidence(held["id"])
            raise DataError(f"The bundle holds no {tool} for {asked}.")

        return fetch


def _spelt(argument: Any) -> str:
    return str(argument).upper().strip().removesuffix(" 00:00:00").removesuffix(".0")


def prepare(evidence_id: str, parameters: dict[str, dict[str, Any]]) -> None:
    """Give the next cell the data, the variables and the random numbers that the calculation had."""
    held = record(evidence_id)
    seed, context = held["result"]["calculation"]["seed"] or 0, held["arguments"].get("context", {})
    market: Any = FrozenMarket(held["inputs"], parameters)
    sys.modules["market"] = market
    globals().update({"evidence": _evidence, "market": market, "context": context, **context})
    random.seed(seed)
    np.random.seed(seed)
    vars(np.random.bit_generator)["randbits"] = random.Random(f"entropy {seed}").getrandbits


def compare(evidence_id: str, returned: Any) -> Any:
    for name, before in record(evidence_id)["result"]["values"].items():
        now = returned.get(name) if isinstance(returned, dict) else returned
        if isinstance(before, int | float) and isinstance(now, int | float | np.number):
            print(f"{name}: {'same' if math.isclose(before, now, rel_tol=1e-9) else f'changed from {before}'}, {now}")
    return returned


_evidence = evidence  # A calculation's own code may use the name for something else.
