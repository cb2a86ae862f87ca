"""Discounted cash flow."""

from typing import Annotated

from pydantic import Field

from agent.analysis.dcf_inputs import Inputs, fill_in
from agent.analysis.net_debt import BRIDGE
from agent.analysis.net_debt import METHOD as BRIDGE_METHOD
from agent.evidence.result import Calculation, Result, Row, ToolError
from agent.market.symbols import Symbol
from agent.tools.arguments import AdrRatio
from agent.tools.catalogue.quant.running import Currency, Rate, check_fractions, compute, in_unit, quant_tool
from agent.tools.context import ToolContext
from sandbox.vocabulary.doubts import joined, with_doubts
from sandbox.vocabulary.notes import Note, of_kind

Years = Annotated[int, Field(ge=1, le=50)]
Amount = Annotated[float | None, Field(description="In whole units; default: from the statements")]

METHOD = (
    "CF_t = base_cash_flow × (1 + growth)^t, discounted from each year's end at discount_rate. Terminal value = "
    "CF_years × (1 + terminal_growth) / (discount_rate − terminal_growth). Enterprise value is the sum of the present "
    "values, and value per share = (enterprise value − net_debt) / shares."
)
TOTALS = (
    "base_cash_flow cash_flow present_value present_value_of_cash_flows terminal_value "
    "present_value_of_terminal enterprise_value equity_value"
)

PER_SHARE = "value_per_share upside"
# The results that rest on each input.
RESTING_ON = {
    "base_cash_flow": f"{TOTALS} {PER_SHARE}",
    "net_debt": f"equity_value {PER_SHARE}",
    "shares": f"shares {PER_SHARE}",
    "price": "price upside",
}


@quant_tool(
    "DCF discounted cash flow intrinsic fair value valuation WACC terminal value sensitivity price target",
    keyed_by="member",
)
def value_dcf(
    context: ToolContext,
    symbol: Symbol | None = None,
    base_cash_flow: Amount = None,
    growth: Rate = 0.05,
    years: Years = 5,
    discount_rate: Rate = 0.09,
    terminal_growth: Rate = 0.025,
    net_debt: Annotated[float | None, Field(description="In whole units; default: adjusted net debt")] = None,
    shares: Amount = None,
    price: Annotated[float | None, Field(gt=0, description="In the statements' currency")] = None,
    currency: Currency = None,
    adr_ratio: AdrRatio | None = None,
) -> Result:
    """Value a company by discounted free cash flow, with a sensitivity table and charts. With a symbol, the cash
    flow, net debt, shares and price are fetched. The default rates are placeholders: choose your own."""
    check_fractions(1, discount_rate=discount_rate, terminal_growth=terminal_growth)
    check_fractions(2, growth=growth)
    facts = {"base_cash_flow": base_cash_flow, "net_debt": net_debt, "shares": shares, "price": price}
    inputs = Inputs({name: value for name, value in facts.items() if value is not None}, currency, adr_ratio)
    assumptions = {"growth": growth, "years": years, "discount_rate": discount_rate, "terminal_growth": terminal_growth}
    assumed = [*inputs.known, *assumptions]
    lacking = [name for name in ("base_cash_flow", "net_debt", "shares") if name not in inputs.known]
    if symbol and len(inputs.known) < len(facts):
        fill_in(context, symbol, inputs, needed=bool(lacking))
    elif lacking:
        raise ToolError(f"Give a symbol, or else {' and '.join(lacking)}.")
    price = inputs.known.pop("price", None)
    terms = inputs.known | assumptions
    found = compute(context, "dcf", name=symbol or "DCF", currency=inputs.currency, price=price, draw=True, **terms)
    value = found.values["value_per_share"]
    doubt = joined(why for name, why in inputs.doubts.items() if name in terms) or None
    table = context.derive("dcf_sensitivity", currency=inputs.currency, doubt=doubt, **terms)
    found.values |= {"price": price, "upside": value / price - 1 if price else None} | terms | inputs.bridge
    found.values |= {"symbol": symbol, "currency": inputs.currency, "sensitivity": table.id}
    found.values, *found.rows = (_marked(row, inputs.doubts) for row in (found.values, *found.rows))
    adjusted = found.values["net_debt"] != terms["net_debt"]
    method = f"{METHOD.replace('net_debt', 'adjusted_net_debt')} {BRIDGE_METHOD}" if adjusted else METHOD
    notes = [
        "Growth and the rates are assumptions, not forecasts.",
        Note(f"The sensitivity table is {table.id}.", "advice"),
    ]
    if value <= 0:
        notes.insert(0, "Net debt exceeds the enterprise value, so on these assumptions the shares are worth nothing.")
    per_share = inputs.currency and f"{inputs.currency}/share"
    return found.result(
        f"{symbol or 'Company'} discounted cash flow",
        Calculation(method=method, assumed=assumed),
        notes + inputs.notes,
        in_unit(inputs.currency, [*TOTALS.split(), *BRIDGE]) | in_unit(per_share, "value_per_share price"),
        inputs.as_of,
    )


@quant_tool("DCF sensitivity table grid discount rate terminal growth", keyed_by="member")
def dcf_sensitivity(
    context: ToolContext,
    base_cash_flow: float,
    growth: Rate,
    years: Years,
    discount_rate: Rate,
    terminal_growth: Rate,
    net_debt: float,
    shares: float,
    currency: Currency = None,
    doubt: Annotated[str | None, Field(max_length=2000, description="Why an input is doubtful, if one is")] = None,
) -> Result:
    """A DCF's value per share around its discount rate and terminal growth. value_dcf already includes this table."""
    check_fractions(1, discount_rate=discount_rate, terminal_growth=terminal_growth)
    check_fractions(2, growth=growth)
    terms = {"base_cash_flow": base_cash_flow, "growth": growth, "years": years, "net_debt": net_debt, "shares": shares}
    rates = {"discount_rate": discount_rate, "terminal_growth": terminal_growth}
    found = compute(context, "dcf", name="", currency=currency, price=None, draw=False, **terms, **rates)
    grid = found.extras["sensitivity"]
    fields = [_growth_field(rate) for rate in grid["growths"]]
    found.rows = [
        {"key": f"rate_{n}", "discount_rate": rate, **dict(zip(fields, values, strict=True))}
        for n, (rate, values) in enumerate(zip(grid["rates"], grid["values"], strict=True), 1)
    ]
    cells = [value for values in grid["values"] for value in values if value is not None]
    found.values = {"lowest": min(cells), "highest": max(cells), "growth": growth, "years": years}
    doubts = dict.fromkeys([*fields, "lowest", "highest"], doubt or "")
    found.values, *found.rows = (with_doubts(row, doubts) for row in (found.values, *found.rows))
    return found.result(
        "Value per share by discount rate and terminal growth",
        Calculation(method=METHOD, assumed=["discount_rate", "growth", "years"]),
        [
            Note("Each column is named for its terminal growth.", "advice"),
            Note("A cell is empty where the rate does not exceed the growth.", "missing"),
            *of_kind(context.caveats_on("free_cash_flow adjusted_net_debt market_cap"), "caveat"),
        ],
        in_unit(currency and f"{currency}/share", [*fields, "lowest", "highest"]),
    )


def _marked(row: Row, doubts: dict[str, str]) -> Row:
    """`doubts` are those of the inputs."""
    return with_doubts(
        row, {field: joined(why for name, why in doubts.items() if field in RESTING_ON[name].split()) for field in row}
    )


def _growth_field(rate: float) -> str:
    return f"growth_{'minus_' * (rate < 0)}{str(round(abs(rate) * 100, 3)).replace('.', '_')}pct"
