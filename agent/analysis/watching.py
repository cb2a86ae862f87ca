"""What is followed of a watched company."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta

from agent.analysis.data import DataSource
from agent.evidence.result import Calculation, Evidence, Result, Row, Scope, Source, ToolError
from agent.market.prices import last_close_quote
from sandbox.vocabulary.doubts import with_doubts
from sandbox.vocabulary.notes import Note, of_kind

# Insiders' and holders' forms come almost daily, and are not the company's own news.
COMPANY_REPORTS = "10-K, 10-Q, 8-K, 20-F, 40-F, 6-K"
# A valuation takes several requests, some of them large.
MOST_VALUED = 30
METHOD = "Each price is the latest quote or close. P/E sets it against the last twelve months."
TOO_MANY = f"P/E and filings are left out of a list of more than {MOST_VALUED}. The watchlist's page has them."


def latest_filing(data: DataSource, symbol: str) -> Evidence:
    return data.call("list_filings", symbol=symbol, form=COMPANY_REPORTS, limit=1)


def review(data: DataSource) -> Result:
    """A row for each watched company that has a price. The others are named in `without_price`."""
    symbols = list(data.call("get_watchlist").rows_by_key)
    in_full = len(symbols) <= MOST_VALUED
    found, failures = data.for_each(symbols, lambda own, symbol: _company(own, symbol, in_full))
    result = Result(
        title="Your watchlist's prices",
        values={"companies": len(symbols), "without_price": ", ".join(failures)},
        units=dict.fromkeys(("change_percent", "from_year_high"), "fraction")
        | {"price": "{currency}", "pe_ratio": "multiple", "companies": "count"},
        columns={"from_year_high": Scope(label="From the 52-week high")},
        source=Source(provider="vquant"),
        notes=[*(Note(f"{symbol}: {why}", "missing") for symbol, why in failures.items()), *[TOO_MANY] * (not in_full)],
        calculation=Calculation(method=METHOD),
    )
    for row, notes in found.values():
        result.rows.append(row)
        result.notes += notes
        result.cells[row["key"]] = dict.fromkeys(("price", "change_percent"), Scope(end=row["date"]))
    return result


def _company(data: DataSource, symbol: str, in_full: bool) -> tuple[Row, list[Note]]:
    quote = _quote(data, symbol)
    price, high = quote.values["price"], quote.values.get("year_high")
    row = {
        "key": symbol,
        "date": (quote.source.as_of or "")[:10] or None,
        "currency": quote.unit("price"),
        "price": price,
        "change_percent": quote.values.get("change_percent"),
        "from_year_high": min(price / high - 1, 0) if high else None,
        **dict.fromkeys(("pe_ratio", "latest_filing", "filed")),
    }
    row = with_doubts(row, {field: quote.doubt(field) for field in ("price", "change_percent")})
    notes = [note.but(fields=()) for note in of_kind(quote.notes, "suspect")]
    if in_full:
        with suppress(ToolError):
            metrics = data.call("get_key_metrics", symbol=symbol).result
            row = with_doubts(row | {"pe_ratio": metrics.values["pe_ratio"]}, {"pe_ratio": metrics.doubt("pe_ratio")})
            caveats = (note for note in of_kind(metrics.notes, "caveat") if note.is_about("pe_ratio"))
            notes += [note.but(fields=["pe_ratio"]) for note in caveats]
        with suppress(ToolError):
            for filing in latest_filing(data, symbol).result.rows:
                row |= {"latest_filing": filing["form"], "filed": filing["filed"]}
    return row, [note.but(f"{symbol}: {note}", rows=[symbol]) for note in notes]


def _quote(data: DataSource, symbol: str) -> Result:
    if not data.as_of:
        return data.call("get_quote", symbol=symbol).result
    history = data.call("get_price_history", symbol=symbol, start=data.as_of - timedelta(days=370)).result
    if not history.rows:
        raise ToolError(f"There are no prices in the year to {data.as_of}.")
    return last_close_quote(history)
