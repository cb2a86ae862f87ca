"""Lay out what `main()` returned as named values and keyed rows, so that a report can cite each number."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sandbox import limits
from sandbox.names import distinct

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
LONGEST_NAME = 120
_RATE = re.compile(r"(?<![a-z])(?:cagr|irr|growth|margin|returns?|yield|volatility|drawdown|weight|upside)(?![a-z])")
_NOT_A_RATE = re.compile(
    r"(?<![a-z])(?:pct|percent|percentage|pp|points|bps|of|per|to|over|vs|usd|mm?|bn?|[mb]illions?|ratio|factor|multiple"
    r"|index|score|beta|corr[a-z]*|skew[a-z]*|kurt[a-z]*|variance|sharpe|days|years|count|rank|[tp]|r2)(?![a-z])"
)
Path = tuple[str, ...]
Item = TypeVar("Item")


@dataclass
class Citable:
    values: dict[str, Any] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def make_citable(returned: Any) -> Citable:
    """The table named `rows`, or else the longest, becomes the rows. Any other is flattened like a nested dict."""
    if returned is None:
        return Citable()
    if _is_table(returned):
        returned = {"rows": returned}
    if not isinstance(returned, dict):
        return Citable(values={"result": returned})
    citable = Citable()
    given = dict(returned)
    stated = given.pop("units") if _is_units(given.get("units")) else {}
    if tables := [name for name, value in given.items() if _is_table(value)]:
        chosen = "rows" if "rows" in tables else max(tables, key=lambda name: len(given[name]))
        citable.rows = _rows(given.pop(chosen))
        if chosen != "rows":
            citable.notes.append(f"The rows are the table returned as {chosen}.")
    leaves = _few(_leaves(given, ()))
    names = distinct(_name(path) for path, _ in leaves)
    citable.values = {name: value for name, (_, value) in zip(names, leaves, strict=True)}
    units = {_name(path): unit for path, unit in _few(_leaves(stated, ()))}
    for name, (path, _) in zip(names, leaves, strict=True):
        # A unit stated for a nested dict, or for a name inside it, holds for the flattened names.
        if unit := next(filter(None, (units.get(_name(part)) for part in (path, path[-1:], path[:1]))), None):
            citable.units[name] = unit
    columns = {column for row in citable.rows for column in row}
    citable.units |= {name: unit for name, unit in units.items() if name in columns}
    held = {name: [value] for name, value in citable.values.items()}
    held |= {name: [row.get(name) for row in citable.rows] for name in sorted(columns) if _RATE.search(name.lower())}
    citable.units = {name: "fraction" for name, cells in held.items() if _is_fraction(name, cells)} | citable.units
    return citable


def _is_fraction(name: str, cells: list[Any]) -> bool:
    """Whether a result with no stated unit is a rate by its name, and too small to have been given in percent."""
    sizes = [abs(cell) for cell in cells if isinstance(cell, int | float) and not isinstance(cell, bool)]
    name = name.lower()
    is_rate = _RATE.search(name) and not _NOT_A_RATE.search(name)
    return bool(is_rate and sizes) and max(sizes) < (0.2 if "yield" in name else 1)


def _few(names: Iterable[Item]) -> list[Item]:
    first = list(itertools.islice(names, limits.NAMED_VALUES + 1))
    if len(first) > limits.NAMED_VALUES:
        raise limits.Refused(limits.TOO_MANY_NAMES)
    return first


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _is_units(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(unit, str) for _, unit in _leaves(value, ()))


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if _is_table(value):
        value = {row.pop("key"): row for row in _rows(value)}
    if isinstance(value, dict) and (value or not path):
        for name, item in value.items():
            yield from _leaves(item, (*path, name[:LONGEST_NAME]))
    else:
        yield path, value


def _name(path: Path) -> str:
    if len(path) == 1 and NAME.fullmatch(path[0]):
        return path[0]
    # A sign or a percent sign can be all that tells two scenarios apart.
    text = "_".join(re.sub(r"(?<![\w%])[-−](?=\d)", " minus ", part) for part in path).replace("%", " pct ")
    name = re.sub(r"[^a-z0-9]+", "_", text.lower())[:LONGEST_NAME].strip("_") or "value"
    return f"value_{name}" if name[0].isdigit() else name


def _rows(table: list[dict[str, Any]]) -> list[dict[str, Any]]:
    keys = distinct(re.sub(r"[\s\[\](),]+", "_", str(key)).strip("_") or "row" for key in _keys(table))
    flat = [dict(_leaves({name: cell for name, cell in row.items() if name != "key"}, ())) for row in table]
    paths = _few(dict.fromkeys(path for row in flat for path in row))
    names = dict(zip(paths, distinct(["key", *map(_name, paths)])[1:], strict=True))
    return [
        {"key": key} | {names[path]: cell for path, cell in row.items()} for key, row in zip(keys, flat, strict=True)
    ]


def _keys(table: list[dict[str, Any]]) -> list[Any]:
    """The `key` field, else the first that holds a different text or year in every row, else the row's number."""
    if all("key" in row for row in table):
        return [row["key"] for row in table]
    for name in itertools.islice(table[0], 20):
        column = [row.get(name) for row in table]
        kind = int if name.lower().endswith("year") else str
        if all(isinstance(cell, kind) and len(str(cell)) <= 60 for cell in column) and len(set(column)) == len(column):
            return column
    return list(range(len(table)))
