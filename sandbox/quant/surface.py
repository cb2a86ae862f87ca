"""Implied volatilities across an option chain."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.errors import QuantError, positive
from sandbox.quant.european import implied_volatility

MONEYNESS = (0.5, 1.5)
WIDEST_SPREAD = 0.5
FEWEST_STRIKES = 3
OUTLIER_RATIO = 1.5


def volatility_surface(chain: pd.DataFrame, spot: float, rate: float, dividend_yield: float = 0.0) -> dict[str, Any]:
    """From a chain with the columns kind, years, strike, bid and ask:

    `quotes`, the out-of-the-money rows that pass every check, with forward, moneyness (strike / spot) and volatility;
    and `dropped`, the count of the others by reason.
    """
    positive("spot price", spot)
    quotes = chain.astype(dict.fromkeys(("years", "strike", "bid", "ask"), float))
    quotes = quotes.assign(
        mid=(quotes.bid + quotes.ask) / 2,
        forward=spot * np.exp((rate - dividend_yield) * quotes.years),
        moneyness=quotes.strike / spot,
    )
    dropped: dict[str, int] = {}

    def keep(reason: str, good: pd.Series) -> pd.DataFrame:
        dropped[reason] = int((~good).sum())
        return quotes[good]

    quotes = keep("expired", quotes.years > 0)
    quotes = keep("no_market", (quotes.bid > 0) & (quotes.ask > 0))
    quotes = keep("crossed", quotes.ask >= quotes.bid)
    quotes = keep("wide_spread", quotes.ask - quotes.bid <= WIDEST_SPREAD * quotes.mid)
    quotes = keep("far_strike", quotes.moneyness.between(*MONEYNESS))
    quotes = keep("in_the_money", (quotes.kind == "call") == (quotes.strike >= quotes.forward))
    terms = (quotes.kind, quotes.mid, spot, quotes.strike, quotes.years, rate, dividend_yield)
    quotes = quotes.assign(volatility=implied_volatility(*terms)).sort_values(["years", "strike"])
    quotes = keep("impossible_price", quotes.volatility.notna())
    nearby = quotes.groupby("years").volatility.transform(lambda smile: smile.rolling(5, 1, center=True).median())
    quotes = keep("outlier", (quotes.volatility / nearby).between(1 / OUTLIER_RATIO, OUTLIER_RATIO))
    quotes = keep("thin_expiry", quotes.groupby("years").strike.transform("nunique") >= FEWEST_STRIKES)
    if quotes.empty:
        reasons = ", ".join(f"{reason.replace('_', ' ')}: {count}" for reason, count in dropped.items() if count)
        raise QuantError(
            f"None of the {len(chain)} quotes can be used ({reasons}). Bids and asks are often empty outside market "
            "hours: try while the market is open, or a more heavily traded symbol."
        )
    return {"quotes": quotes, "dropped": dropped}


def volatility_at(smile: pd.DataFrame, strike: float) -> float | None:
    """Interpolated between quoted strikes, and None beyond them."""
    if not smile.strike.min() <= strike <= smile.strike.max():
        return None
    return float(np.interp(strike, smile.strike, smile.volatility))
