"""Statements, profiles, peers, news and the search for a symbol."""

from typing import Annotated

from pydantic import Field, StringConstraints

from agent.evidence.result import Result, ToolError
from agent.market.symbols import Symbol
from agent.tools.arguments import Period
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool
from sandbox.vocabulary.notes import Note, of_kind

Periods = Annotated[int, Field(ge=1, le=120, description="How many periods, newest first")]
Count = Annotated[int, Field(ge=1, le=50)]
Query = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


@tool(
    "statements",
    core=True,
    available=served("income_statement"),
    keywords="revenue sales earnings profit loss P&L EPS EBITDA margin growth expenses R&D tax fundamentals",
    keyed_by="period",
)
def get_income_statement(context: ToolContext, symbol: Symbol, period: Period = "annual", limit: Periods = 5) -> Result:
    """Revenue, costs, operating and net income, EBITDA, EPS and share counts by fiscal period."""
    return context.market.ask("income_statement", symbol=symbol, period=period, limit=limit)


@tool(
    "statements",
    core=True,
    available=served("balance_sheet"),
    keywords="assets liabilities equity debt cash inventory receivables goodwill working capital book value",
    keyed_by="period",
)
def get_balance_sheet(context: ToolContext, symbol: Symbol, period: Period = "annual", limit: Periods = 5) -> Result:
    """Cash, receivables, inventory, assets, debt, liabilities and equity at the end of each fiscal period."""
    return context.market.ask("balance_sheet", symbol=symbol, period=period, limit=limit)


@tool(
    "statements",
    core=True,
    available=served("cash_flow"),
    keywords="operating free cash flow FCF capex capital expenditure buybacks repurchases dividends depreciation",
    keyed_by="period",
)
def get_cash_flow(context: ToolContext, symbol: Symbol, period: Period = "annual", limit: Periods = 5) -> Result:
    """Operating, investing, financing and free cash flow by fiscal period. Capital expenditure, dividends and
    repurchases are positive amounts paid."""
    return context.market.ask("cash_flow", symbol=symbol, period=period, limit=limit)


@tool(
    "statements",
    available=served("figures_as_filed"),
    keywords="point-in-time fundamentals originally reported before restatement known on each filing date",
    keyed_by="date",
)
def get_figures_as_filed(context: ToolContext, symbol: Symbol) -> Result:
    """Twelve-month figures, ratios and growth as they stood after each SEC filing, keyed by its date, oldest first.
    For studies that must not use later restatements."""
    return context.market.ask("figures_as_filed", symbol=symbol)


@tool("company", core=True, available=served("profile"), keywords="business description sector industry employees")
def get_company_profile(context: ToolContext, symbol: Symbol) -> Result:
    """What a company does, with its exchange, sector, industry, country, headcount and trading currency."""
    first = context.market.ask("profile", symbol=symbol)
    if first.passages:
        return first
    try:
        fuller = context.market.after(first.source.provider).ask("profile", symbol=symbol)
    except ToolError:
        return first
    if not fuller.passages or fuller.source.stale:
        return first
    # The fuller one is the source, since the headcount and the description are what a report cites.
    kept = {
        name: value for name, value in first.values.items() if value is not None and fuller.values.get(name) is None
    }
    fuller.values |= kept
    fuller.notes += of_kind(first.notes, "fallback", "stale")
    fuller.notes += [Note(f"From {first.source.provider}: {', '.join(kept)}.", "caveat", kept)] if kept else []
    return fuller


@tool(
    "company",
    core=True,
    available=served("peers"),
    keywords="competitors comparables comps similar rivals",
    keyed_by="symbol",
)
def get_peers(context: ToolContext, symbol: Symbol) -> Result:
    """Symbols of companies to compare with this one."""
    return context.market.ask("peers", symbol=symbol)


@tool(
    "news",
    core=True,
    available=served("news"),
    keywords="headlines articles recent events announcements",
    keyed_by="member",
)
def get_news(context: ToolContext, symbol: Symbol, limit: Count = 10) -> Result:
    """Recent headlines about a symbol, newest first, with publisher, time and link."""
    return context.market.ask("news", symbol=symbol, limit=limit)


@tool(
    "search",
    core=True,
    available=served("symbol_search"),
    keywords="find ticker lookup company name listing",
    keyed_by="symbol",
)
def search_symbols(context: ToolContext, query: Query, limit: Count = 10) -> Result:
    """Find ticker symbols by a company's or a fund's name."""
    return context.market.ask("symbol_search", query=query, limit=limit)
