"""Filings and what changed in them, insiders' trades, and news."""

from __future__ import annotations

from dataclasses import replace

from agent.evidence.redline import redline
from agent.evidence.result import ToolError
from agent.tools.context import ToolContext
from agent.web.companies.choices import Choices
from agent.web.companies.content import Content, placed, placement, showing, sources_only, tables_of
from reports.summary import web_address

FORMS = {"reports": "10-K, 10-Q, 20-F, 40-F", "all": None}
MOST_LISTED = 20
WORDS_AROUND_A_CHANGE = 25
TRADE = ("date", "insider", "role", "transaction", "security", "shares", "price", "value", "shares_after")


def filings(context: ToolContext, symbol: str, choices: Choices) -> Content:
    form = FORMS.get(choices.form, choices.form)
    listed = context.call("list_filings", symbol=symbol, form=form, limit=MOST_LISTED)
    rows = listed.result.rows
    return Content(
        sources_only(context, listed), details={"filings": rows, "itemised": any(row["items"] for row in rows)}
    )


def changes(context: ToolContext, symbol: str, choices: Choices) -> Content:
    compared = context.call("compare_filings", symbol=symbol, item=choices.item)
    rows = compared.result.rows
    passages = [(row["change"], row.get("heading"), redline(row, WORDS_AROUND_A_CHANGE)) for row in rows]
    remark = f"{compared.result.title}. {'The largest changes come first.' if rows else 'No passage changed.'}"
    return Content(sources_only(context, compared), details={"changes": passages, "remark": remark})


def insiders(context: ToolContext, symbol: str, choices: Choices) -> Content:
    trades = context.call("get_insider_trades", symbol=symbol)
    if not trades.result.rows:
        raise ToolError(f"No trade could be read from the latest Form 4 filings of {symbol}.")
    fields = [*TRADE, *["amendment"] * any(row["amendment"] for row in trades.result.rows)]
    report = placed(context, placement(trades, fields))
    # A placed table leads with the rows' keys, which here are accession numbers.
    (table,) = tables_of(report)
    named = replace(table, rows=[row[-len(fields) :] for row in table.rows], aligns=table.aligns[-len(fields) :])
    return Content(showing(report, named), details={"remark": "Shares and prices are not adjusted for splits."})


def news(context: ToolContext, symbol: str, choices: Choices) -> Content:
    found = context.call("get_news", symbol=symbol, limit=MOST_LISTED)
    if not found.result.rows:
        raise ToolError(f"There is no recent news of {symbol}.")
    articles = [row | {"url": web_address(row.get("url"))} for row in found.result.rows]
    return Content(sources_only(context, found), details={"articles": articles})
