"""Answer a declared endpoint: build its query, keep the rows that were asked for and known, and give them units."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import islice
from typing import Any

from agent.evidence.result import Origin, Passage, Result, Row, ToolError
from agent.market.fmp import currencies, rows
from agent.market.fmp.client import Answer, Client, Record
from agent.market.fmp.declarations import Endpoint, among
from agent.market.fmp.parameters import PARAMETERS, as_sent
from agent.market.fmp.preparation import PREPARATIONS
from agent.market.fmp.refusals import OutsidePlan
from agent.market.prices import earliest, subunit_notes
from sandbox.vocabulary.notes import Note

LARGEST_PAGE = 1_000
DEFAULT_WINDOW = timedelta(days=30)
CURRENCY_LOOKUPS = {
    "listing": currencies.listing_currency,
    "reporting": currencies.reporting_currency,
    "sole": currencies.sole_currency,
}


def answer(client: Client, endpoint: Endpoint, arguments: Mapping[str, Any], as_of: date | None) -> Result:
    given = {name: value for name, value in arguments.items() if value is not None}
    reply = _request(client, endpoint, given, as_of)
    records = PREPARATIONS[endpoint.prepare](reply.records) if endpoint.prepare else reply.records
    found = rows.read(endpoint, _matching(records, given))
    if as_of and endpoint.published:
        found = _known_on(endpoint, found, as_of)
    if endpoint.sort:
        found = _sorted(list(found), endpoint.sort)
    kept = list(islice(found, 1 if endpoint.single and not endpoint.passage else given.get("limit")))

    subject = [as_sent(given[name]) for name in ("symbol", "name", "cik", "sector", "industry") if name in given]
    result = Result(
        title=" ".join([*subject, re.sub("^(get|list|read)_", "", endpoint.name).replace("_", " ")]),
        values={name: given[name] for name in ("symbol", "period") if name in given},
        source=reply.source,
        notes=reply.notes,
    )
    if not kept:
        result.notes.append("FMP has no data for this request" + (f" that was published by {as_of}." if as_of else "."))
        return result
    if not endpoint.single and next(found, None):
        result.notes.append(f"These are the first {len(kept)} rows; raise limit for more.")
    elif endpoint.paged and len(reply.records) == min(given["limit"], LARGEST_PAGE):
        result.notes.append(Note(f"More rows may follow on page {given.get('page', 0) + 1}.", "advice"))
    result.notes += filter(None, [endpoint.note])
    if endpoint.published:
        newest = max(str(row.get(endpoint.published) or "")[:10] for row in kept)
        result.source.as_of = min(newest, result.source.retrieved_at[:10]) or None  # Calendars run into the future.
    if endpoint.passage:
        result.passages = [_passage(endpoint, row, text) for row in kept if (text := row.pop(endpoint.passage, None))]
    result.rows = rows.keyed(endpoint, kept)
    _add_units(client, endpoint, given.get("symbol"), result)
    if endpoint.single:
        result.values |= {name: value for name, value in result.rows[0].items() if name != "key"}
        result.rows = []
    return result


def _request(client: Client, endpoint: Endpoint, given: dict[str, Any], as_of: date | None) -> Answer:
    params = endpoint.fixed | _window(endpoint, given, as_of)
    for name, value in given.items():
        if (sent_as := PARAMETERS[name].sent_as) and name not in ("start", "end"):
            params[endpoint.params.get(name, sent_as)] = as_sent(value)
    if endpoint.paged or "limit" in endpoint.params:
        # The newest rows may all postdate `as_of`, unless the request itself can end there.
        params["limit"] = LARGEST_PAGE if as_of and "to" not in params else min(given["limit"], LARGEST_PAGE)
    try:
        return client.get(endpoint.path, params, endpoint.lifetime)
    except OutsidePlan as refusal:
        if refusal.parameter != "period" or given.get("period") != "quarter":
            raise
        given["period"] = "annual"
        reply = _request(client, endpoint, given, as_of)
        reply.notes.insert(0, f"{refusal} These are ANNUAL figures instead.")
        return reply


def _window(endpoint: Endpoint, given: Mapping[str, Any], as_of: date | None) -> dict[str, str]:
    if "end" not in endpoint.arguments:
        return {}
    start, end = given.get("start"), earliest(given.get("end"), as_of)
    if start and end and start > end:
        raise ToolError(f"The start, {start}, is after {end}, the last date that can be shown.")
    if end and not start and "symbol" not in given and "symbols" not in given:
        start = max(end, date.min + DEFAULT_WINDOW) - DEFAULT_WINDOW
    return {name: str(day) for name, day in (("from", start), ("to", end)) if day}


def _matching(records: list[Record], given: Mapping[str, Any]) -> list[Record]:
    if symbols := set(given.get("among", ())):
        records = [record for record in records if record.get("symbol") in symbols]
    if words := given.get("contains", "").casefold():
        records = [r for r in records if any(isinstance(v, str) and words in v.casefold() for v in r.values())]
    return records


def _known_on(endpoint: Endpoint, found: Iterator[Row], as_of: date) -> Iterator[Row]:
    last_day = str(as_of - timedelta(days=endpoint.delay_days))
    for row in found:
        if str(row.get(endpoint.published) or "unknown")[:10] <= last_day:
            yield {name: value for name, value in row.items() if not among(name, endpoint.revised_later)}


def _sorted(found: list[Row], order: str) -> Iterator[Row]:
    name = order.removeprefix("-")
    known = sorted((row for row in found if row.get(name) is not None), key=lambda r: r[name], reverse=name != order)
    return iter(known + [row for row in found if row.get(name) is None])


def _passage(endpoint: Endpoint, row: Row, text: Any) -> Passage:
    published = row.get(endpoint.published or "published")
    origin = Origin(url=row.get("url"), filed=published and published[:10]) if published or row.get("url") else None
    return Passage(title=str(row.get("title") or ""), text=str(text), origin=origin)


def _add_units(client: Client, endpoint: Endpoint, symbol: str | None, result: Result) -> None:
    names = list(dict.fromkeys(name for row in result.rows for name in row if name != "key"))
    found = _currencies(client, endpoint, symbol, result.rows)
    result.units = rows.units(endpoint, names, found)
    if len(found) == 1 and (currency := found.pop()):
        result.values["currency"] = currency
        result.notes += subunit_notes(currency)
    if any(endpoint.kind_of(name) in rows.MONEY_KINDS and name not in result.units for name in names):
        result.notes.append("FMP does not make the currency of some amounts certain, so they carry no unit.")
    if endpoint.needs_sole_currency and not (symbol and currencies.sole_currency(client, symbol)):
        for row in result.rows:
            row |= {name: None for name in row if name != "key" and among(name, endpoint.needs_sole_currency)}
        result.notes.append(
            f"Figures that join the share price to the accounts are null: {symbol} may trade in another currency than "
            "it reports in, or as a depositary receipt. get_key_metrics converts between them."
        )


def _currencies(client: Client, endpoint: Endpoint, symbol: str | None, found: list[Row]) -> set[str | None]:
    if endpoint.currency == "row":
        return {currencies.quoted_in(row) for row in found}
    if endpoint.currency in CURRENCY_LOOKUPS:
        return {CURRENCY_LOOKUPS[endpoint.currency](client, symbol) if symbol else None}
    return {endpoint.currency or None}
