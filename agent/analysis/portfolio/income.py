"""What a list of positions would have been paid in dividends, where no transactions say what it was."""

from __future__ import annotations

from datetime import date, timedelta

from agent.analysis.data import DataSource
from agent.evidence.result import Calculation, Result, Row, Scope, Source, ToolError
from sandbox.vocabulary.currencies import whole_currency
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note, of_kind

METHOD = (
    "Dividends for each share that went ex in the last 365 days, over the share's price, times the holding's value. "
    "It is before tax, and is no forecast."
)


def trailing_income(source: DataSource, statement: Result, today: date) -> Result:
    """`statement` is a result of positions. A holding that has no price or no record of dividends is named."""
    held = {row["key"]: row for row in statement.rows if row["price"]}
    paid, failures = source.for_each(list(held), lambda own, symbol: _paid(own, symbol, today))
    if not paid:
        raise ToolError(f"There is no record of dividends. {next(iter(failures.values()), '')}".strip())
    currency, rows = statement.values["currency"], list[Row]()
    for symbol, (per_share, paid_in) in paid.items():
        row = held[symbol]
        value = row.get("converted_value", row["market_value"])
        quoted_in = row.get("price_currency") or row.get("currency") or currency
        if value is not None and (not per_share or paid_in in ("", quoted_in)):
            share = per_share / row["price"]
            figures = {"dividends_per_share": per_share, "income": share * value, "dividend_yield": share}
            rows.append({"key": symbol, "currency": quoted_in} | figures)
    total, worth = sum(row["income"] for row in rows), statement.values["net_asset_value"]
    counted = {row["key"] for row in rows}
    left_out = [row["key"] for row in statement.rows if row["key"] not in counted]
    unknown = Note(f"The dividends of {some_of(left_out, 12)} are not known, and not counted.", "missing")
    units = {"dividends_per_share": "{currency}/share", "dividend_yield": "fraction", "income_yield": "fraction"}
    return Result(
        title="Dividends of the last twelve months",
        values={"yearly_income": total, "income_yield": total / worth if worth else None, "currency": currency},
        rows=sorted((row for row in rows if row["income"]), key=lambda row: -row["income"]),
        keyed_by="symbol",
        units=units | dict.fromkeys(("income", "yearly_income"), currency),
        columns={"yearly_income": Scope(label="Dividends in a year")},
        source=Source(provider="vquant", as_of=str(today)),
        notes=[*of_kind(statement.notes, "bias"), *[unknown] * bool(left_out)],
        calculation=Calculation(method=METHOD),
    )


def _paid(source: DataSource, symbol: str, today: date) -> tuple[float, str]:
    """For each share, in whole units of the currency that comes with it."""
    found = source.call("get_dividends", symbol=symbol, start=today - timedelta(364), end=today).result
    units = {(found.unit("amount", row) or "").removesuffix("/share") for row in found.rows} or {""}
    if len(units) > 1:
        raise ToolError(f"{symbol} has paid in several currencies.")
    currency, per_whole = whole_currency(units.pop())
    return sum(row["amount"] or 0 for row in found.rows) / per_whole, currency
