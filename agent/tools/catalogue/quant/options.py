"""Option prices, implied volatility and strategies."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from agent.analysis.histories import by_name, fetch_history, in_window, source_notes
from agent.evidence.result import Calculation, Result, ToolError
from agent.tools.arguments import SymbolOrFile
from agent.tools.catalogue.quant.running import Currency, Rate, check_fractions, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from sandbox.vocabulary.notes import Note

Kind = Literal["call", "put"]
Style = Literal["european", "american"]
Years = Annotated[float, Field(le=100, description="To expiry: calendar days / 365")]

METHODS = {
    "european": "Black–Scholes–Merton: value = s × (S e^(−qT) N(s d1) − K e^(−rT) N(s d2)), where s is 1 for a call "
    "and −1 for a put, d1 = (ln(S/K) + (r − q + σ²/2) T) / (σ√T) and d2 = d1 − σ√T.",
    "american": "A binomial tree with early exercise and a Black–Scholes last step, extrapolated from 1,000 and 2,000 "
    "steps. Vega and rho are central differences.",
}
CONVENTION = (
    "Per share, with a continuous rate and dividend yield. Vega and rho are per 1.00 (divide by 100 for a point), and "
    "theta is per year (divide by 365 for a day)."
)
TERMS = ["strike", "years", "rate", "dividend_yield"]
MONEY = "price vega theta rho intrinsic_value time_value breakeven european_price early_exercise_premium spot strike"


class Leg(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    kind: Literal["call", "put", "stock"]
    quantity: float = Field(default=1, description="In shares, so a contract is usually 100; negative if sold")
    strike: float | None = None
    premium: float | None = Field(default=None, ge=0, description="Per share; default: the model's price")
    volatility: float | None = Field(default=None, lt=10)


@quant_tool("Black-Scholes option price value call put Greeks delta gamma vega theta rho American binomial premium")
def price_option(
    context: ToolContext,
    kind: Kind,
    strike: float,
    years: Years,
    rate: Rate,
    spot: float | None = None,
    volatility: Rate | None = None,
    dividend_yield: Rate = 0.0,
    style: Style = "european",
    symbol: SymbolOrFile | None = None,
    currency: Currency = None,
) -> Result:
    """Price and Greeks of a European or American option, with a chart. With a symbol, spot defaults to its last
    close and volatility to its last year's."""
    check_fractions(1, rate=rate, dividend_yield=dividend_yield)
    check_fractions(10, volatility=volatility)
    given = [name for name, value in (("spot", spot), ("volatility", volatility)) if value is not None]
    if len(given) < 2 and not symbol:
        raise ToolError("Give spot and volatility, or a symbol from which to take them.")
    fetched = [fetch_history(context, symbol, None, None)] if symbol and len(given) < 2 else []
    histories = in_window(fetched, None, None, years=1) if fetched else []
    unit = (histories[0].unit if histories else None) or currency
    notes = [*source_notes(histories), CONVENTION]
    if spot is None:
        spot = histories[0].last_close
        notes.append(f"The spot is the close of {histories[0].last_date}.")
    if volatility is None:
        notes.append("Volatility is the last year's, from log returns. The market's implied volatility will differ.")
    found = compute(
        context,
        "price",
        style=style,
        unit=unit,
        histories=by_name(histories) if volatility is None else {},
        kind=kind,
        spot=spot,
        strike=strike,
        years=years,
        rate=rate,
        volatility=volatility,
        dividend_yield=dividend_yield,
    )
    if histories:
        found.values |= {"symbol": histories[0].name, "currency": histories[0].currency}
    calculation = Calculation(method=METHODS[style], assumed=[*given, *TERMS])
    return found.result(f"{style.capitalize()} {kind}, strike {strike:,g}", calculation, notes, in_unit(unit, MONEY))


@quant_tool("implied volatility IV from option price premium solve back out vol")
def implied_volatility(
    context: ToolContext,
    kind: Kind,
    price: float,
    spot: float,
    strike: float,
    years: Years,
    rate: Rate,
    dividend_yield: Rate = 0.0,
    style: Style = "european",
    currency: Currency = None,
) -> Result:
    """The volatility that an option's price implies, and the Greeks at that volatility."""
    check_fractions(1, rate=rate, dividend_yield=dividend_yield)
    terms = {"spot": spot, "strike": strike, "years": years, "rate": rate, "dividend_yield": dividend_yield}
    found = compute(context, "implied", style=style, price=price, kind=kind, **terms)
    method = f"The volatility at which the model's value equals the price. {METHODS[style]}"
    calculation = Calculation(method=method, assumed=["price", *terms])
    return found.result(
        f"Implied volatility of the {strike:,g} {kind}", calculation, [CONVENTION], in_unit(currency, MONEY)
    )


@quant_tool(
    "option strategy payoff diagram spread straddle strangle iron condor butterfly collar covered call breakeven",
    keyed_by="member",
)
def option_strategy(
    context: ToolContext,
    legs: Annotated[list[Leg], Field(min_length=1, max_length=50)],
    spot: Annotated[float, Field(gt=0)],
    years: Annotated[Years, Field(gt=0)],
    rate: Rate,
    volatility: Rate,
    dividend_yield: Rate = 0.0,
    currency: Currency = None,
) -> Result:
    """Cost, greatest profit and loss, breakevens and Greeks of European options of one expiry and their underlying,
    with a payoff chart."""
    check_fractions(1, rate=rate, dividend_yield=dividend_yield)
    check_fractions(10, volatility=volatility)
    terms = {"spot": spot, "years": years, "rate": rate, "volatility": volatility, "dividend_yield": dividend_yield}
    found = compute(context, "strategy", legs=[leg.model_dump() for leg in legs], **terms)
    notes: list[str] = [
        Note(f"{name} is unlimited, so it has no figure.", "missing", [name])
        for name in ("max_profit", "max_loss")
        if found.values[name] is None
    ]
    notes.append(
        "Amounts are for the quantities given, in shares. A negative net_cost is a credit. Profit is at expiry, before "
        "interest, dividends and costs. Vega and rho are per 1.00, and theta is per year."
    )
    assumed = [*terms, "quantity", "strike", *["premium"] * any(leg.premium is not None for leg in legs)]
    method = f"Profit = Σ quantity × (payoff at expiry − premium). Each option is valued by {METHODS['european']}"
    breakevens = [field for field in found.values if field.startswith("breakeven")]
    units = in_unit(currency, [*MONEY.split(), *breakevens, "net_cost", "max_profit", "max_loss", "premium"])
    return found.result("Option strategy", Calculation(method=method, assumed=assumed), notes, units)
