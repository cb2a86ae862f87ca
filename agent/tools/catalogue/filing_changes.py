"""What a company changed in its filing since the year before."""

from typing import Annotated

from pydantic import Field

from agent.evidence.result import Result
from agent.market.symbols import Symbol
from agent.tools.catalogue.filings import Form, Item
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool


@tool(
    "filings",
    available=served("filing_changes"),
    digest_limit=9_000,
    keywords="what changed new added removed reworded risk factors redline blackline diff language year before 10-K",
)
def compare_filings(
    context: ToolContext,
    symbol: Symbol,
    item: Item = "1A",
    form: Form | None = None,
    fiscal_year: Annotated[int, Field(ge=1990, le=2200)] | None = None,
    quarter: Annotated[int, Field(ge=1, le=4)] | None = None,
    limit: Annotated[int, Field(ge=1, le=1000)] = 200,
) -> Result:
    """The passages of a filing's item that were added, removed or reworded since the filing a year before, most
    substantial first. By default the risk factors of the latest annual report. Placed as a table, it is a redline."""
    return context.market.ask(
        "filing_changes", symbol=symbol, item=item, form=form, fiscal_year=fiscal_year, quarter=quarter, limit=limit
    )
