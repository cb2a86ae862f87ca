"""Short interest, revisions of estimates, and governance scores."""

from agent.evidence.result import Result
from agent.market.symbols import Symbol
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool


@tool("company", available=served("short_interest"), honours_as_of=False, keywords="shorted sellers squeeze bearish")
def get_short_interest(context: ToolContext, symbol: Symbol) -> Result:
    """Shares sold short at the last report and a month before, their part of the float, and days to cover."""
    return context.market.ask("short_interest", symbol=symbol)


@tool(
    "analysts",
    available=served("estimate_revisions"),
    honours_as_of=False,
    keywords="earnings estimates forecast forward revised momentum trend",
    keyed_by="member",
)
def get_estimate_revisions(context: ToolContext, symbol: Symbol) -> Result:
    """Consensus EPS for this and the next quarter and year, now and up to 90 days ago, with how many analysts raised
    or cut it."""
    return context.market.ask("estimate_revisions", symbol=symbol)


@tool("esg", available=served("governance_risk"), honours_as_of=False, keywords="ISS QualityScore corporate oversight")
def get_governance_risk(context: ToolContext, symbol: Symbol) -> Result:
    """A company's governance risk from 1 to 10: overall, and in audit, board, pay and shareholder rights."""
    return context.market.ask("governance_risk", symbol=symbol)
