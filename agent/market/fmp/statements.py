"""FMP's three statements, under the field names that every provider uses. `names.toml` has those that differ."""

from __future__ import annotations

from datetime import date, timedelta

from agent.evidence.result import Origin, Result, Row
from agent.market.errors import NotFound, Unsupported
from agent.market.fetch import HOUR
from agent.market.fmp import cells
from agent.market.fmp.client import Client, Record
from agent.market.fmp.declarations import common_names
from sandbox.vocabulary.formulas import compute
from sandbox.vocabulary.measures import MEASURES, STATEMENTS, measures_in, units_of
from sandbox.vocabulary.notes import Note

PATHS = ("income-statement", "balance-sheet-statement", "cash-flow-statement")
LINES = {path: [line.name for line in measures_in(kind)] for path, kind in zip(PATHS, STATEMENTS, strict=True)}
TITLES = dict(zip(LINES, ("income statement", "balance sheet", "cash flow"), strict=True))
NOTES = {
    "income-statement": Note("EBITDA is operating income plus depreciation and amortisation.", "caveat", ["ebitda"]),
    "balance-sheet-statement": Note(
        "Total debt is short-term plus long-term debt, without the leases that FMP lists apart.",
        "caveat",
        ["total_debt"],
    ),
}
ALL_PERIODS = 200
LONGEST_FILING_DELAY = timedelta(days=120)


def statement(client: Client, path: str, symbol: str, period: str, limit: int, as_of: date | None) -> Result:
    trailing = period == "ttm"
    params = {"symbol": symbol, "period": None if trailing else period, "limit": ALL_PERIODS if as_of else limit}
    title = TITLES[path]
    answer = client.require(f"{path}-ttm" if trailing else path, params, 6 * HOUR, f"{title} for {symbol}")
    records = sorted(answer.records, key=lambda record: record["date"], reverse=True)
    notes = [*answer.notes, *filter(None, [NOTES.get(path)])]
    if as_of:
        if cells.number(records[0].get("cik")) and "sec" in client.config.providers.lower():
            raise Unsupported("FMP's statements are as last restated, so a past date is left to the SEC's filings.")
        records = [record for record in records if _published(record) <= str(as_of)]
        if not records:
            raise NotFound(f"FMP has no {title} of {symbol} that was published by {as_of}.")
        notes.append(f"Only periods published by {as_of}, but as FMP last restated them.")

    latest: dict[str, Record] = {}
    for record in records:
        latest.setdefault(cells.fiscal_key(record["fiscalYear"], record["period"], trailing), record)
    kept = dict(list(latest.items())[:limit])
    rows = [_row(key, record, LINES[path]) for key, record in kept.items()]
    if any(row.get("lease_liabilities") for row in rows):
        notes.append(Note("FMP's lease liabilities include finance leases.", "caveat", ["lease_liabilities"]))
    if any(value is None for row in rows for value in row.values()):
        notes.append("FMP writes 0 for a line that it lacks, so its zeros are left empty.")

    currencies = [cells.text(record.get("reportedCurrency")) for record in kept.values()]
    money = currencies[0]
    if len(set(currencies)) > 1:
        money = "{currency}"
        rows = [row | {"currency": currency} for row, currency in zip(rows, currencies, strict=True)]
        notes.append("The reporting currency changed: each row names its own.")
    answer.source.as_of = rows[0]["period_end"]
    return Result(
        title=f"{symbol} {title} ({period})",
        values={"symbol": symbol, "currency": currencies[0]},
        rows=rows,
        units=units_of(LINES[path], money),
        source=answer.source,
        notes=notes,
        origins={
            key: dict.fromkeys(LINES[path], Origin(filed=filed, note="As standardised by FMP"))
            for key, record in kept.items()
            if (filed := _filed(record))
        },
    )


def _row(key: str, record: Record, lines: list[str]) -> Row:
    numbers = {cells.snake_case(name): cells.number(value) or None for name, value in record.items()}
    figures = {common_names().get(name, name): value for name, value in numbers.items()}
    # FMP's EBITDA has non-operating income in it and its debt has leases, so they would differ between providers.
    figures["ebitda"] = compute("ebitda", figures)
    figures["total_debt"] = (figures.get("short_term_debt") or 0) + (figures.get("long_term_debt") or 0)
    figures["lease_liabilities"] = figures.get("capital_lease_obligations")
    row: Row = {"key": key, "period_end": record["date"]}
    for line in lines:
        value = figures.get(line)
        row[line] = (-value if MEASURES[line].paid else value) if value else None
    return row


def _filed(record: Record) -> str | None:
    """Where FMP does not know the filing date, it repeats the period's end."""
    filed = str(cells.text(record.get("filingDate")) or "")[:10]
    return filed if filed > record["date"] else None


def _published(record: Record) -> str:
    return _filed(record) or str(date.fromisoformat(record["date"]) + LONGEST_FILING_DELAY)
