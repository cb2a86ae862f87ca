"""Key metrics, ratios and growth, computed from the statements of whichever provider answers."""

from typing import Annotated

from pydantic import Field

from agent.analysis import net_debt, valuation
from agent.analysis.accounts import Accounts, load_accounts
from agent.analysis.ratios import compound_growth, growth, ratios
from agent.evidence.result import Calculation, Result, Row, Source, ToolError
from agent.market.symbols import Symbol
from agent.tools.arguments import AdrRatio, Period
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool
from sandbox.vocabulary.doubts import doubts_in, with_doubts
from sandbox.vocabulary.measures import units_of
from sandbox.vocabulary.notes import Note, distinct

Periods = Annotated[int, Field(ge=1, le=80)]
HEADLINE_AMOUNTS = ("revenue", "net_income", "ebitda", "free_cash_flow", "eps_diluted")
HEADLINE_RATIOS = ("gross_margin", "operating_margin", "net_margin", "return_on_equity", "return_on_invested_capital")
NULLS = Note("Null means that an input is missing or the divisor is not positive.", "advice")
RATIO_METHOD = (
    "Returns, turnover and days use the average of the opening and closing balance, with a quarter's flows times four. "
    "Return on invested capital is operating income after tax at the effective rate, over equity plus debt. "
    "Net debt is debt less cash and short-term investments."
)
VALUATION_METHOD = (
    "Multiples set the price, in the statements' currency, against twelve months. Market cap is the provider's, or "
    "else the price times the latest share count. Enterprise value is market cap plus net debt."
)


@tool(
    "statements",
    kind="calculation",
    core=True,
    available=served("income_statement"),
    keywords="valuation multiples P/E PE price earnings EV/EBITDA enterprise value market cap price to sales book "
    "dividend yield ROE ROIC fundamentals",
    keyed_by="period",
)
def get_key_metrics(
    context: ToolContext,
    symbol: Symbol,
    period: Period = "ttm",
    limit: Periods = 1,
    adr_ratio: AdrRatio | None = None,
) -> Result:
    """Market cap, enterprise value, P/E and other multiples, yields, margins, returns, growth and the bridge to
    adjusted net debt. A limit above 1 adds earlier periods' fundamentals as rows."""
    accounts = _accounts(context, symbol, period, limit)
    twelve_months = _accounts(context, symbol, "ttm", 1) if period == "quarter" else accounts
    valued = valuation.Valuation(context, symbol, twelve_months, adr_ratio)
    rows = [_headlines(accounts, row) for row in accounts.rows[:limit]]
    result = _result(symbol, "key metrics", accounts, rows, f"{VALUATION_METHOD} {RATIO_METHOD} {net_debt.METHOD}")
    result.values = with_doubts(result.values | valued.values, doubts_in(result.values))
    result.rows = result.rows if limit > 1 else []
    unexplained = result.values["market_cap"] and None in valued.values.values()
    result.notes = distinct(valued.notes + result.notes + ([NULLS] if unexplained else []))
    result.units |= units_of(valued.values, accounts.currency)
    result.units["eps_diluted"] = accounts.income.units.get("eps_diluted", "")
    result.units["price"] = valued.values["price_currency"] or ""
    result.units = {name: unit for name, unit in result.units.items() if unit}
    return result


@tool(
    "statements",
    kind="calculation",
    available=served("income_statement"),
    keywords="financial ratios gross operating net margin profitability ROE ROA ROIC liquidity current quick leverage "
    "debt to equity interest coverage inventory turnover DSO DIO DPO effective tax rate dividend payout ratio",
    keyed_by="period",
)
def get_ratios(context: ToolContext, symbol: Symbol, period: Period = "annual", limit: Periods = 5) -> Result:
    """Margins, returns, liquidity, leverage, turnover and working-capital days by fiscal period."""
    accounts = _accounts(context, symbol, period, limit)
    rows = [_dated(row) | ratios(accounts, row) for row in accounts.rows[:limit]]
    return _result(symbol, "ratios", accounts, rows, RATIO_METHOD)


@tool(
    "statements",
    kind="calculation",
    available=served("income_statement"),
    keywords="revenue earnings EPS sales growth rate year over year YoY CAGR three five year trend",
    keyed_by="period",
)
def get_financial_growth(context: ToolContext, symbol: Symbol, period: Period = "annual", limit: Periods = 5) -> Result:
    """Year-over-year growth of revenue, profits, EPS, cash flow, assets and share count by fiscal period, with
    three-year and five-year compound rates."""
    accounts = _accounts(context, symbol, period, limit, years_before=5)
    rows = [_dated(row) | growth(accounts, row) for row in accounts.rows[:limit]]
    result = _result(symbol, "growth", accounts, rows, "Each period is set against the same period a year before.")
    for name in ("revenue", "net_income", "eps_diluted", "free_cash_flow"):
        for years in (3, 5):
            result.values[f"{name}_cagr_{years}y"] = compound_growth(accounts, accounts.rows[0], name, years)
            result.units[f"{name}_cagr_{years}y"] = "fraction"
    result.values = accounts.marked(result.values, accounts.rows[0])
    result.notes = distinct(result.notes + accounts.caveats({"": accounts.rows[0]}, result.units))
    return result


def _accounts(context: ToolContext, symbol: str, period: str, limit: int, years_before: int = 1) -> Accounts:
    # A price can be older than the last few reports, and is then set against an earlier one.
    limit = max(limit, 4)
    try:
        return load_accounts(context, symbol, period, limit, years_before)
    except ToolError:
        if period != "ttm":
            raise
    accounts = load_accounts(context, symbol, "annual", limit, years_before)
    accounts.notes.append("There are no trailing figures, so these are fiscal years.")
    return accounts


def _dated(row: Row) -> Row:
    return {"key": row["key"], "period_end": row["period_end"]}


def _headlines(accounts: Accounts, row: Row) -> Row:
    computed = ratios(accounts, row) | growth(accounts, row)
    return (
        _dated(row)
        | {name: row.get(name) for name in HEADLINE_AMOUNTS}
        | net_debt.bridge(row, accounts.company_kind)
        | {name: computed[name] for name in ("revenue_growth", *HEADLINE_RATIOS, "debt_to_equity")}
    )


def _result(symbol: str, subject: str, accounts: Accounts, rows: list[Row], method: str) -> Result:
    marked = [accounts.marked(computed, row) for computed, row in zip(rows, accounts.rows, strict=False)]
    latest = {("period" if name == "key" else name): value for name, value in marked[0].items()}
    notes = accounts.caveats({row["key"]: row for row in rows} | {"": rows[0]}, rows[0])
    if accounts.period == "quarter" and subject != "growth":
        notes.append("Returns, turnover and days are annualised.")
    if any(None in row.values() for row in rows):
        notes.append(NULLS)
    return Result(
        title=f"{symbol} {subject}, {accounts.period}",
        values={"symbol": symbol, "currency": accounts.currency, **latest},
        rows=marked,
        units=units_of(rows[0], accounts.currency) | {name: "fraction" for name in rows[0] if name.endswith("_growth")},
        source=Source(provider="vquant", as_of=accounts.income.source.as_of),
        notes=notes,
        calculation=Calculation(method=method),
    )
