"""The cash flow, net debt, shares and price on which a company's DCF rests."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from agent.analysis.data import DataSource
from agent.analysis.net_debt import BRIDGE
from agent.analysis.share_basis import ASK_FOR_RATIO, ShareBasis
from agent.evidence.result import Row, ToolError
from sandbox.vocabulary.doubts import doubts_in, passed_on, with_doubts
from sandbox.vocabulary.notes import as_note

# The key metric from which each input is taken.
METRICS = {"base_cash_flow": "free_cash_flow", "net_debt": "net_debt", "shares": "market_cap", "price": "price"}


@dataclass
class Inputs:
    """`known` holds base_cash_flow, net_debt, shares and price, as far as they were given or have been found.

    Its net_debt is what is deducted: the amount given, or else the statements' adjusted net debt, whose lines are then
    in `bridge`.
    """

    known: dict[str, Any]
    currency: str | None = None
    adr_ratio: float | None = None
    as_of: str | None = None
    bridge: Row = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)


def fill_in(context: DataSource, symbol: str, inputs: Inputs, needed: bool) -> None:
    """Add what `inputs` lacks, from the key metrics, which put the accounts and the price on one share basis.

    Unless the statements are `needed`, a company with none only gets a note.
    """
    try:
        result = context.call("get_key_metrics", symbol=symbol, adr_ratio=inputs.adr_ratio).result
    except ToolError as error:
        if needed:
            raise ToolError(f"{error} Without statements, give base_cash_flow, net_debt and shares.") from None
        inputs.notes.append(f"There is no price to compare with. {error}")
        return
    metrics, known = result.values, inputs.known
    debt = "net_debt" if metrics["adjusted_net_debt"] is None else "adjusted_net_debt"
    taken = {name: field for name, field in (METRICS | {"net_debt": debt}).items() if name not in known}
    inputs.doubts = {name: doubts_in(metrics).get(field, "") for name, field in taken.items()}
    if inputs.currency and metrics["currency"] not in (inputs.currency, None):
        raise ToolError(f"{symbol} reports in {metrics['currency']}. Give amounts in that, and leave out currency.")
    inputs.currency, inputs.as_of = metrics["currency"], result.source.as_of
    if "base_cash_flow" not in known:
        cash_flow = known["base_cash_flow"] = metrics["free_cash_flow"]
        if cash_flow is None or cash_flow <= 0:
            state = "not reported" if cash_flow is None else f"{cash_flow:,.0f} {inputs.currency}"
            raise ToolError(
                f"{symbol}'s free cash flow for {metrics['period']} is {state}, which a DCF cannot grow. Give a normal "
                "year's base_cash_flow, or use compare_companies."
            )
        inputs.notes.append(
            f"The base is operating cash flow less capital expenditure for {metrics['period']}, to "
            f"{metrics['period_end']}. It is after interest and before stock pay, and does not suit banks or insurers."
        )
    if "net_debt" not in known:
        inputs.bridge = with_doubts({line: metrics[line] for line in BRIDGE}, doubts_in(metrics))
    if known.setdefault("net_debt", metrics[debt]) is None:
        raise ToolError(
            f"{symbol}'s statements do not show both debt and cash. Check get_balance_sheet and give net_debt: debt "
            "less cash, negative if it has no debt."
        )
    fill_in_shares(context, symbol, metrics, inputs)
    for note in map(as_note, result.notes):
        if note.is_about(
            *taken.values()
        ):  # Every figure of a DCF rests on its inputs, and on what stands in for a missing one.
            inputs.notes.append(note.but(kind="caveat" if note.kind == "missing" else note.kind, fields=(), rows=()))


def fill_in_shares(context: DataSource, symbol: str, metrics: dict[str, Any], inputs: Inputs) -> None:
    """Add the shares, and the price if there is one for that share. `metrics` are the key metrics' values."""
    known = inputs.known
    if metrics["market_cap"] and metrics["price"]:
        price = metrics["price"]
        if metrics["price_currency"] != inputs.currency:
            pair = {"base": metrics["price_currency"], "quote": inputs.currency, "on": metrics["price_date"]}
            price *= context.call("get_fx_rate", **pair).result.values["rate"]
        listed = metrics["market_cap"] / price
        same = metrics["shares"] and math.isclose(metrics["shares"], listed, rel_tol=0.001)
        if "shares" not in known:
            known["shares"] = metrics["shares"] if same else round(listed)
            inputs.notes.append("Shares are the market value divided by the price, so they count the listed share.")
        if "price" not in known:
            known["price"] = price
            inputs.notes.append(f"The price is from {metrics['price_date']}, in {inputs.currency}.")
            if metrics["price_date"] < metrics["period_end"]:
                inputs.notes.append("The price is older than the statements, so upside is out of date.")
            if not 2 / 3 < known["shares"] / listed < 3 / 2:
                inputs.doubts["price"] = "The price is for the listed shares, whose count is far from the one given."
    elif "shares" not in known:
        _shares_as_filed(context, symbol, metrics, inputs)


def _shares_as_filed(context: DataSource, symbol: str, metrics: dict[str, Any], inputs: Inputs) -> None:
    """With no market value to go by, the statements' shares may not be those that are listed."""
    income, balance = context.call("get_income_statement", symbol=symbol, period="annual", limit=1).result, None
    latest = income.rows[0]
    if not latest.get("shares_diluted"):
        raise ToolError(f"{symbol}'s statements give no share count. Give shares.")
    shares = inputs.known["shares"] = latest["shares_diluted"]
    inputs.notes.append(f"Shares are the diluted average of {latest['key']} as filed, before any later split.")
    if doubt := doubts_in(latest).get("shares_diluted"):
        inputs.doubts["shares"] = passed_on("shares_diluted", latest["key"], doubt)
    if inputs.adr_ratio:
        if income.source.provider != "sec":
            raise ToolError("An ADR ratio needs the SEC's statements; others may already count in ADRs. Give shares.")
        shares = inputs.known["shares"] = round(shares / inputs.adr_ratio)
        inputs.notes.append(f"Shares are counted in ADRs of {inputs.adr_ratio:g} ordinary shares, as given.")
    with suppress(ToolError):
        balance = context.call("get_balance_sheet", symbol=symbol, period="annual", limit=1).result
    price = inputs.known.get("price") or (metrics["price"] if metrics["price_currency"] == inputs.currency else None)
    basis = ShareBasis(context, symbol, income, balance)
    check = basis.why_implausible if inputs.adr_ratio else basis.why_not_the_listed_share
    if reason := check(price and price * shares):
        if "price" in inputs.known:
            raise ToolError(f"The price cannot be set against the value: {reason} {ASK_FOR_RATIO}")
        inputs.doubts["shares"] = reason
        inputs.notes.append(ASK_FOR_RATIO)
