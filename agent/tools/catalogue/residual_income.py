"""The residual-income value of a bank or an insurer."""

from dataclasses import asdict
from datetime import date
from statistics import median
from typing import Annotated

from pydantic import Field

from agent.analysis import cost_of_capital
from agent.analysis.accounts import Accounts, load_accounts
from agent.analysis.forecast_basis import listed_share
from agent.evidence.result import Calculation, Result, Row, Source, ToolError
from agent.market.symbols import Symbol
from agent.tools.arguments import AdrRatio
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool
from sandbox.forecast.defaults import LONG_RUN_GROWTH, RECENT_YEARS, STATED
from sandbox.forecast.errors import ForecastError
from sandbox.forecast.residual_income import ResidualIncome
from sandbox.vocabulary.doubts import doubts_in, joined, passed_on, with_doubts
from sandbox.vocabulary.notes import Note, distinct
from sandbox.vocabulary.periods import Period

Return = Annotated[float, Field(gt=-0.9, lt=0.9, description="A fraction of opening book value")]
READ = ("net_income", "total_equity", "preferred_stock", "dividends_paid", "share_repurchases")
RATES = ("return_on_equity", "long_run_return", "payout_ratio", "cost_of_equity", "terminal_growth")
RESULTS = ("present_value_of_residual_income", "present_value_of_terminal", "equity_value")
YEARLY = ("book_value", "net_income", "residual_income", "present_value")
METHOD = (
    "Equity value = common book value + the present value of each year's (return on equity − cost of equity) × "
    "opening book value, with the last continued at terminal growth. Book value grows by what is not paid out."
)


@tool(
    "quant",
    kind="calculation",
    available=served("income_statement"),
    timeout=180,
    digest_limit=4_500,
    keywords="residual income excess return bank insurer valuation justified price to book fair value",
    keyed_by="period",
)
def value_residual_income(
    context: ToolContext,
    symbol: Symbol,
    years: Annotated[int, Field(ge=1, le=30)] = 10,
    cost_of_equity: Annotated[float, Field(gt=0, lt=0.9)] | None = None,
    return_on_equity: Return | None = None,
    long_run_return: Return | None = None,
    payout_ratio: Annotated[float, Field(ge=0, le=1, description="Dividends and buybacks, of income")] | None = None,
    terminal_growth: Annotated[float, Field(ge=-0.2, le=0.2)] = LONG_RUN_GROWTH,
    adr_ratio: AdrRatio | None = None,
) -> Result:
    """Value a bank or an insurer as its book value plus what it earns beyond its cost of equity. By default its
    recent return on equity fades halfway to that cost."""
    accounts = load_accounts(context, symbol, "annual", RECENT_YEARS)
    latest, recent = accounts.rows[0], accounts.rows[:RECENT_YEARS]
    if (book := _common_equity(latest)) <= 0:
        raise ToolError(
            f"{symbol}'s statements for {latest['key']} show no positive common equity to earn a return on."
        )
    notes = [f"The value is as of {latest['period_end']}, and rests on assumed returns."]
    share, priced_on = listed_share(context, symbol, accounts, adr_ratio, notes)
    if cost_of_equity is None:
        day = priced_on or context.as_of or date.fromisoformat(latest["period_end"][:10])
        cost_of_equity = _cost_of_equity(context, symbol, accounts, day, notes)
    start = _recent_return(symbol, accounts) if return_on_equity is None else return_on_equity
    long_run = (start + cost_of_equity) / 2 if long_run_return is None else long_run_return
    payout = _recent_payout(recent) if payout_ratio is None else payout_ratio
    try:
        model = ResidualIncome(book, start, long_run, payout, cost_of_equity, terminal_growth, years)
    except ForecastError as error:
        raise ToolError(str(error)) from None

    values: Row = {"symbol": symbol, "currency": accounts.currency, **model.totals(), **asdict(model)}
    shares, price = (share[name].value if name in share else None for name in ("shares", "price"))
    value = values["equity_value"] / shares if shares else None
    values |= {"value_per_share": value, "shares": shares, "price": price}
    values["upside"] = value / price - 1 if value is not None and price else None
    if latest.get("preferred_stock"):
        notes.append(Note("Income is before preferred dividends, so the return is a little high.", "caveat"))
    doubt = joined(
        passed_on(line, row["key"], doubts_in(row)[line])
        for row in accounts.rows
        for line in READ
        if line in doubts_in(row)
    )
    on_shares = joined([doubt, share["shares"].doubt if shares else ""])
    first = (period.year if (period := Period.parse(latest["key"])) else int(latest["period_end"][:4])) + 1
    rows = [{"key": Period(year).key, "forecast": True, **row} for year, row in enumerate(model.schedule(), first)]
    doubts = dict.fromkeys((*RESULTS, *YEARLY), doubt) | dict.fromkeys(("value_per_share", "upside"), on_shares)
    money = dict.fromkeys((*RESULTS, *YEARLY), "{currency}") | dict.fromkeys(
        ("value_per_share", "price"), "{currency}/share"
    )
    units = {name: unit.format(currency=accounts.currency) for name, unit in money.items() if accounts.currency}
    return Result(
        title=f"{symbol} residual-income value",
        values=with_doubts(values, doubts),
        rows=[with_doubts(row, doubts) for row in rows],
        units=units | dict.fromkeys((*RATES, "upside"), "fraction") | {"shares": "shares", "years": "count"},
        source=Source(provider="vquant", as_of=accounts.income.source.as_of),
        notes=distinct(notes),
        calculation=Calculation(method=METHOD, assumed=[*RATES, "years"]),
    )


def _common_equity(row: Row) -> float:
    return (row.get("total_equity") or 0) - (row.get("preferred_stock") or 0)


def _recent_return(symbol: str, accounts: Accounts) -> float:
    years = [(row.get("net_income"), _common_equity(accounts.before(row, 1))) for row in accounts.rows[:RECENT_YEARS]]
    if not (returns := [income / opening for income, opening in years if income is not None and opening > 0]):
        raise ToolError(
            f"{symbol}'s statements show no year's income beside its opening equity. Give return_on_equity."
        )
    return median(returns)


def _recent_payout(rows: list[Row]) -> float:
    paid = sum((row.get("dividends_paid") or 0) + (row.get("share_repurchases") or 0) for row in rows)
    earned = sum(row.get("net_income") or 0 for row in rows)
    return min(max(paid / earned, 0), 1) if earned > 0 else 0


def _cost_of_equity(context: ToolContext, symbol: str, accounts: Accounts, day: date, notes: list[str]) -> float:
    seen = cost_of_capital.observe(context, symbol, accounts.currency or "", day)
    if "risk_free_rate" not in seen:
        raise ToolError("No risk-free rate was found for this currency. Give cost_of_equity.")
    beta, origin = (seen["beta"].value, seen["beta"].origin) if "beta" in seen else STATED["beta"]
    premium = STATED["equity_premium"][0]
    notes.append(f"Risk-free rate: {seen['risk_free_rate'].origin} Beta: {origin} Equity premium: {premium:.1%}.")
    return seen["risk_free_rate"].value + beta * premium
