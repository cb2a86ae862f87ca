"""Price histories as they arrive from a tool, and the description of their window that goes back."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from sandbox.quant.series import align, frequency

History = dict[str, float]
PERIOD_NAMES = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year"}


def aligned(histories: dict[str, History]) -> pd.DataFrame:
    calendars: dict[tuple[str, ...], pd.DatetimeIndex] = {}
    prices = {}
    for name, history in histories.items():
        if (days := tuple(history)) not in calendars:  # Listings of one exchange have the same dates.
            calendars[days] = pd.to_datetime(list(days), cache=False)
        prices[name] = pd.Series(np.array(list(history.values()), dtype=float), calendars[days])
    return align(prices)


def only(histories: dict[str, History]) -> pd.Series:
    return aligned(histories).iloc[:, 0]


def window(dates: pd.DatetimeIndex) -> dict[str, Any]:
    name, periods = frequency(dates)
    return {
        "start": f"{dates[0]:%Y-%m-%d}",
        "end": f"{dates[-1]:%Y-%m-%d}",
        "observations": len(dates) - 1,
        "frequency": name,
        "periods_per_year": periods,
    }


def calendar_notes(histories: dict[str, History], dates: pd.DatetimeIndex) -> list[str]:
    notes = []
    starts = {name: min(history) for name, history in histories.items()}
    latest = max(starts, key=starts.__getitem__)
    if (pd.Timestamp(starts[latest]) - pd.Timestamp(min(starts.values()))).days > 31:
        notes.append(f"The window starts on {dates[0]:%Y-%m-%d} because {latest} has no earlier prices.")
    if len(histories) > 1:
        notes.append("Only dates that all the histories share are used.")
    gaps = dates.to_series().diff().dt.days
    if gaps.max() > max(10, 3 * gaps.median()):
        notes.append(
            f"There is no price for {gaps.max():.0f} days before {gaps.idxmax():%Y-%m-%d}. The move across that gap "
            "counts as one period, which overstates risk."
        )
    return notes


def period_name(dates: pd.DatetimeIndex) -> str:
    return PERIOD_NAMES.get(frequency(dates)[0], "period")
