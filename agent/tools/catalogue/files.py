from __future__ import annotations

from datetime import date, timedelta
from functools import partial
from typing import Annotated

from pydantic import Field

from agent.analysis.price_age import LONGEST_MARKET_BREAK_DAYS
from agent.evidence.result import Result, ToolError
from agent.market import files
from agent.tools.context import ToolContext
from agent.tools.registry import tool


@tool("files", core=True, timeout=120, keywords="attachment upload csv excel xlsx pdf holdings positions broker")
def read_file(
    context: ToolContext,
    name: Annotated[str, Field(description="An attached file's name, or a saved portfolio's")],
    column: Annotated[str | None, Field(description="The column, or asset, to read as prices")] = None,
    date_order: Annotated[files.DateOrder | None, Field(description="Only as the user states it")] = None,
    sheet: str | None = None,
    query: Annotated[str | None, Field(description="For a PDF, HTML or text: words to find", max_length=500)] = None,
    section: Annotated[str | None, Field(description="One of a statement's `sections`, such as trades")] = None,
) -> Result:
    """Read an attached file as prices, positions with weights, a table, or passages of text. Any tool that takes a
    symbol also takes a price file's name, NAME#COLUMN for one of its columns, or NAME#dmy for its date order."""
    found = files.find_attachment(name.strip(), context.attachments)
    if found is None and (saved := context.saved_portfolio(name)):
        from agent.analysis.portfolio.saved import positions_of  # It brings NumPy.

        return positions_of(context, saved, partial(_exchange_rate, context))
    if found is None:
        raise ToolError(f"There is no attached file named {name}. {readable_names(context)}")
    name, named = found
    data, find_rate = context.attachments[name], partial(_exchange_rate, context)
    return files.read(name, data, column or named, date_order, sheet, query, context.as_of, section, find_rate)


def readable_names(context: ToolContext) -> str:
    """The way forward from a name that was not found."""
    attached = f"Attached: {', '.join(context.attachments)}." if context.attachments else "Nothing is attached."
    return attached + (f" Saved portfolios: {', '.join(context.portfolios)}." if context.portfolios else "")


def _exchange_rate(context: ToolContext, own: str, home: str, day: date | None) -> files.Rate | None:
    """The last close up to the day. Its prices are stored as evidence, and are an input of the file's."""
    pair, start = f"{own}{home}=X", day and day - timedelta(LONGEST_MARKET_BREAK_DAYS)
    try:
        rates = context.call("get_price_history", symbol=pair, start=start, end=day)
    except ToolError:
        return None
    last = next((row for row in reversed(rates.result.rows) if row.get("close")), None)
    return files.Rate(last["close"], f"the close of {pair} on {last['key']}, in {rates.id}") if last else None
