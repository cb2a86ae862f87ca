"""Turn an endpoint's records into rows, as its declaration says."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

from agent.evidence.result import Row
from agent.market.fmp import cells
from agent.market.fmp.client import Record
from agent.market.fmp.declarations import Endpoint, among, common_names
from sandbox.vocabulary.currencies import MINOR_UNITS

FIXED_UNITS = {"percent": "fraction"} | {unit: unit for unit in ("fraction", "multiple", "shares", "count", "points")}
MONEY_KINDS = ("money", "per_share", "price")
# A key stands inside a citation's brackets and a table's list of rows.
UNFIT_FOR_A_KEY = re.compile(r"[^\w.^=:-]+")


def read(endpoint: Endpoint, records: Iterable[Record]) -> Iterator[Row]:
    column = cache(partial(_column, endpoint))
    for record in records:
        row: Row = {}
        for their_name, value in record.items():
            name, convert = column(str(their_name))
            if name and row.get(name) is None:
                row[name] = convert(value)
        yield row


def keyed(endpoint: Endpoint, rows: Iterable[Row]) -> list[Row]:
    """Only the declared fields, after a key that no other row has."""
    shown = cache(lambda name: among(name, endpoint.only) and not among(name, endpoint.drop))
    seen: Counter[str] = Counter()
    result = []
    for position, row in enumerate(rows, 1):
        fiscal = cells.fiscal_key(row["fiscal_year"], row.get("period")) if row.get("fiscal_year") else None
        known = row | {"position": position, "fiscal": fiscal}
        parts = [str(known[name]) for name in endpoint.key.split() if known.get(name) is not None]
        key = stem = UNFIT_FOR_A_KEY.sub("_", "_".join(parts)).strip("_") or str(position)
        while seen[key]:
            seen[stem] += 1
            key = f"{stem}_{seen[stem]}"
        seen[key] = 1
        result.append({"key": key} | {name: value for name, value in row.items() if shown(name)})
    return result


def units(endpoint: Endpoint, names: Iterable[str], currencies: set[str | None]) -> dict[str, str]:
    """Where a share is quoted in hundredths only its price is surely so, and other sums get no unit."""
    known = dict(FIXED_UNITS)
    if any(currencies):
        known["price"] = currency = "{currency}" if len(currencies) > 1 else str(*currencies)
        if currencies.isdisjoint(MINOR_UNITS):
            known |= {"money": currency, "per_share": f"{currency}/share"}
    return {name: known[kind] for name in names if (kind := endpoint.kind_of(name) or "") in known}


def _column(endpoint: Endpoint, their_name: str) -> tuple[str, Callable[[Any], Any]]:
    name = cells.snake_case(their_name.removesuffix("TTM"))
    growth = "growth_" if name.startswith("growth_") else ""
    line = name.removeprefix(growth)
    if name in endpoint.rename:
        name = endpoint.rename[name]
    elif growth:
        name = f"{common_names().get(line, line)}_growth"
    else:
        name = common_names().get(name, name)

    if name == "time":
        return name, cells.moment
    if (kind := endpoint.kind_of(name)) in (None, "text"):
        return name, cells.text
    parse = cells.fraction if kind == "percent" else cells.number
    sign = -1 if among(name, endpoint.negate) else 1
    zero = None if among(name, endpoint.zero_is_missing) else 0

    def convert(value: Any) -> Any:
        known = parse(value)
        return None if known is None else sign * known or zero

    return name, convert
