"""Replies that need more than renaming. Each function takes FMP's records and gives flat ones."""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from typing import Any

from agent.market.fmp import cells
from agent.market.fmp.client import Record
from sandbox.vocabulary.scales import power_of

PASSAGE_LENGTH = 1_500


def spread_data(records: list[Record]) -> list[Record]:
    """Segments and tagged lines arrive as an object under `data`."""
    return [
        {name: value for name, value in record.items() if name != "data"}
        | {cells.slug(label): value for label, value in (record.get("data") or {}).items()}
        for record in records
    ]


def releases(records: list[Record]) -> list[Record]:
    """One column holds percents, thousands and billions. Rates go to columns of their own, and the rest to units."""
    flat = []
    for record in records:
        unit, figures = record.get("unit") or "", {}
        for name in ("actual", "estimate", "previous"):
            figures[name] = None if unit == "%" else cells.scaled(record.get(name), power_of(unit))
            figures[f"{name}_rate"] = cells.fraction(record.get(name)) if unit == "%" else None
        flat.append({name: record.get(name) for name in ("date", "country", "event", "impact")} | figures)
    return flat


def amount_ranges(records: list[Record]) -> list[Record]:
    """Members of Congress disclose a band, such as `$1,001 - $15,000` or `Over $50,000,000`."""
    flat = []
    for record in records:
        bounds = [*re.findall(r"\$(\d+)", (record.get("amount") or "").replace(",", "")), None, None]
        flat.append(record | {"amount_low": bounds[0], "amount_high": bounds[1]})
    return flat


def possible_offers(records: list[Record]) -> list[Record]:
    """Where one share costs more than the whole offering, the cover page was misread."""
    flat = []
    for record in records:
        price, total = (cells.number(record.get(name)) or 0 for name in ("pricePublicPerShare", "pricePublicTotal"))
        misread = [name for name in record if name.endswith(("PerShare", "Total"))] if price > total else []
        flat.append(record | dict.fromkeys(misread))
    return flat


def without_markup(records: list[Record]) -> list[Record]:
    return [
        record | {"content": html.unescape(re.sub(r"<[^<>]*>", "", record.get("content") or ""))} for record in records
    ]


def speeches(records: list[Record]) -> list[Record]:
    """A transcript is one line a speaker. A long speech is cut between sentences, so that a query can find its part."""
    flat = []
    for record in records[:1]:
        for line in filter(str.strip, (record.get("content") or "").splitlines()):
            named = re.match(r"([^:]{1,60}): +(.*)", line)
            speaker, speech = named.groups() if named else ("", line)
            pieces = [""]
            for sentence in re.split(r"(?<=[.?!]) +(?=[A-Z])", speech):
                if pieces[-1] and len(pieces[-1]) + len(sentence) > PASSAGE_LENGTH:
                    pieces.append("")
                pieces[-1] += f"{sentence} "
            flat += [record | {"title": speaker, "content": piece} for piece in pieces]
    return flat


def report_tables(records: list[Record]) -> list[Record]:
    """A report is one object of sections. Each is a list of `{label: cells}`, led by its title and scale."""
    flat = []
    for section in records[0].values() if records else ():
        if isinstance(section, list) and section:
            lines = [(label, values) for line in section for label, values in line.items()]
            content = "\n".join(_table_line("" if label == "items" else label, values) for label, values in lines)
            flat.append({"title": lines[0][0], "content": content})
    return flat


def _table_line(label: str, values: list[Any]) -> str:
    texts = ["" if value is None else f"{value:,}" if type(value) is int else str(value).strip() for value in values]
    return " | ".join([label, *texts])


PREPARATIONS: dict[str, Callable[[list[Record]], list[Record]]] = {
    function.__name__: function
    for function in (spread_data, releases, amount_ranges, possible_offers, without_markup, speeches, report_tables)
}
