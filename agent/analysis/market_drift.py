"""The return that the market can be expected to pay on an asset, for a simulation that does not repeat its past."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass

from agent.analysis.data import DataSource
from agent.analysis.histories import History
from agent.evidence.result import ToolError
from sandbox.forecast.defaults import EQUITY_PREMIUM

ASSUMED_RISK_FREE_RATE = 0.04
# Exchange rates, futures, and indices of volatility or of yields: no capital is tied up in them.
EARNS_NOTHING = re.compile(r".+=[XF]|\^(V[A-Z]+|IRX|FVX|TNX|TYX)")


@dataclass(frozen=True)
class MarketRates:
    """`assumed` names the fields of a simulation that no source gave."""

    risk_free_rate: float
    equity_premium: float
    assumed: tuple[str, ...]
    explanation: str


def market_rates(context: DataSource, history: History) -> MarketRates:
    both = ("risk_free_rate", "risk_premium")
    if EARNS_NOTHING.fullmatch(history.name):
        return MarketRates(0, 0, both, f"The drift is zero: {history.name} is not an investment that earns a return.")
    said = "The drift is not the past's own: it is {} plus an assumed risk premium."
    if history.currency == "USD":
        with suppress(ToolError):
            curve = context.call("get_yield_curve", on=history.last_date).result.values
            if curve["year_10"] is not None:
                source = f"the 10-year Treasury yield of {curve['date']}"
                return MarketRates(curve["year_10"], EQUITY_PREMIUM, ("risk_premium",), said.format(source))
    return MarketRates(ASSUMED_RISK_FREE_RATE, EQUITY_PREMIUM, both, said.format("an assumed risk-free rate"))
