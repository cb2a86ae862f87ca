"""Price histories: their checks, their frequency and their common calendar."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sandbox.quant.errors import QuantError

# The usual gap between prices in days, as a range, and what it is called and counts for in a year.
FREQUENCIES = {(6, 8): ("weekly", 52), (27, 33): ("monthly", 12), (85, 95): ("quarterly", 4), (355, 375): ("yearly", 1)}
NO_MOVEMENT = 1e-10


def checked_prices(prices: pd.Series) -> pd.Series:
    """Oldest first, with missing prices left out."""
    if not isinstance(prices, pd.Series) or pd.api.types.is_numeric_dtype(prices.index):
        raise QuantError("Prices must be a pandas Series indexed by date, such as frame['adj_close'].")
    if not isinstance(prices.index, pd.DatetimeIndex) or prices.index.tz:
        prices = prices.set_axis(pd.DatetimeIndex(pd.to_datetime(prices.index, cache=False)).tz_localize(None))
    prices = prices.astype(float).dropna().sort_index()
    if len(prices) < 2:
        raise too_short(prices, 2, "A return")
    if prices.index.has_duplicates:
        raise QuantError(f"{name_of(prices)} has two prices for one date. Keep one price for each.")
    values = prices.to_numpy()
    if (impossible := (values <= 0) | np.isinf(values)).any():
        bad = prices[impossible]
        raise QuantError(
            f"{name_of(prices)} has a price of {bad.iloc[0]:g} on {bad.index[0]:%Y-%m-%d}, and returns need prices "
            "above zero. Correct that row or start after it. If the column holds returns or yields, use prices instead."
        )
    if values.max() == values.min():
        raise QuantError(
            f"{name_of(prices)} is flat: every price is {prices.iloc[0]:g}, so there is no risk or return to measure. "
            "Check the price column, or choose other dates."
        )
    return prices


def simple_returns(prices: pd.Series, fewest: int, purpose: str) -> pd.Series:
    """At least `fewest` returns, which vary."""
    prices = checked_prices(prices)
    if len(prices) <= fewest:
        raise too_short(prices, fewest + 1, purpose)
    returns = prices.pct_change().iloc[1:]
    if returns.std() < NO_MOVEMENT:
        raise QuantError(
            f"{name_of(prices)} moves by the same amount every period, so it has no volatility. Use market prices."
        )
    return returns


def too_short(prices: pd.Series, needed: int, purpose: str) -> QuantError:
    return QuantError(
        f"The history is too short. {purpose} needs at least {needed:,} prices, and {name_of(prices)} has "
        f"{len(prices):,}. Use an earlier start or a longer file."
    )


def name_of(prices: pd.Series) -> str:
    return str(prices.name or "the series")


def years_between(first: pd.Timestamp, last: pd.Timestamp) -> float:
    """Counted by anniversaries, so that two calendar years are exactly 2 with or without a leap day."""
    whole = last.year - first.year - (first + pd.DateOffset(years=last.year - first.year) > last)
    since, until = (first + pd.DateOffset(years=count) for count in (whole, whole + 1))
    return whole + (last - since) / (until - since)


def frequency(dates: pd.DatetimeIndex) -> tuple[str, float]:
    """What the spacing of the dates is called, and the number of periods in a year."""
    gaps = np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
    usual, observed = float(np.median(gaps)), 365.25 / float(gaps.mean())
    if 1 <= usual <= 3:
        # A rare long hole says nothing about how long the other periods are.
        holes = gaps > 10
        pace = 365.25 / float(gaps[~holes].mean()) if holes.mean() < 0.01 else observed
        if pace > 320 and dates.day_of_week.nunique() == 7:
            return "daily", 365
        if pace > 220:
            return "daily", 252
    named = (found for (low, high), found in FREQUENCIES.items() if low <= usual <= high)
    return next(named, ("irregular", round(observed, 2)))


def check_same_frequency(calendars: Mapping[str, pd.DatetimeIndex]) -> None:
    spacing = {name: frequency(dates)[0] for name, dates in calendars.items()}
    if len(set(spacing.values()) - {"irregular"}) > 1:
        examples = {kind: name for name, kind in spacing.items()}
        listed = ", ".join(f"{name} is {kind}" for kind, name in examples.items())
        raise QuantError(f"These histories differ in frequency: {listed}. Use the same frequency for all.")


def align(histories: Mapping[str, pd.Series] | pd.DataFrame) -> pd.DataFrame:
    """Prices on the dates that all share, so that each return spans the same period. Nothing is filled in."""
    checked = {name: checked_prices(prices.rename(name)) for name, prices in histories.items()}
    check_same_frequency({name: prices.index for name, prices in checked.items()})
    common = pd.concat(checked, axis=1, join="inner").sort_index()
    if len(common) < 2:
        late = max(checked, key=lambda name: checked[name].index[0])
        early = min(checked, key=lambda name: checked[name].index[-1])
        raise QuantError(
            f"These histories share too few dates: {late} starts on {checked[late].index[0]:%Y-%m-%d} and {early} "
            f"ends on {checked[early].index[-1]:%Y-%m-%d}. Leave one out, or use histories with the same dates."
        )
    return common


def portfolio_prices(prices: pd.DataFrame, weights: Mapping[str, float]) -> pd.Series:
    """The value of 100 held at these weights and rebalanced every period. Weight not given out is idle cash."""
    if unknown := [name for name in weights if name not in prices]:
        raise QuantError(f"There are weights but no prices for {', '.join(unknown)}.")
    held = align(prices[list(weights)])
    growth = 1 + held.pct_change().fillna(0) @ pd.Series(weights, dtype=float)
    if (growth <= 0).any():
        raise QuantError(f"At these weights all is lost on {growth.idxmin():%Y-%m-%d}. Use less leverage.")
    return (100 * growth.cumprod()).rename("Portfolio")
