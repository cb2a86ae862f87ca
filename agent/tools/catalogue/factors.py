"""The returns of Fama and French's factors."""

from datetime import date

from agent.evidence.result import Result
from agent.market.factors import Frequency, Model
from agent.tools.arguments import check_dates
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool


@tool(
    "macro",
    available=served("factor_returns"),
    keywords="Fama French Kenneth library SMB HML RMW CMA size value momentum premium series",
    keyed_by="date",
)
def get_factor_returns(
    context: ToolContext,
    model: Model = "ff5",
    frequency: Frequency = "daily",
    start: date | None = None,
    end: date | None = None,
) -> Result:
    """Fama and French's US factor returns and the bill's return (risk_free) for each day or month, oldest first.
    market is in excess of the bill. They end some months before today."""
    check_dates(start, end, context.as_of)
    return context.market.ask("factor_returns", model=model, frequency=frequency, start=start, end=end)
