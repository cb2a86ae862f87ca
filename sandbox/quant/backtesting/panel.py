"""The prices of all assets on one calendar, with every gap filled from the past alone."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sandbox.quant.errors import Array, QuantError
from sandbox.quant.series import check_same_frequency, checked_prices, frequency

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

MOST_ASSETS = 1_000
MOST_PRICES = 6_000_000
# Longer than any exchange's holidays. An asset with no price for more days than this has stopped trading.
LONGEST_CLOSURE = 10
BLOCK = 16_384
MONTHS_IN = {"monthly": 1, "quarterly": 3, "yearly": 12}
PERIODS = ("daily", "weekly", *MONTHS_IN)


class Panel:
    """`frame` and `closes` are as given. `quoted` says where there is a price, and `live` where an asset is listed."""

    def __init__(self, prices: Any, end: Any = None) -> None:
        self.frame = _as_frame(prices, end)
        self.dates: pd.DatetimeIndex = self.frame.index.rename("date")
        self.names = [str(name) for name in self.frame.columns]
        self.closes: Array = self.frame.to_numpy()
        self.days = self.dates.to_numpy().astype("datetime64[D]").astype(np.int64)
        self.quoted: Mask = ~np.isnan(self.closes)
        self.gapped: Rows = np.flatnonzero(~self.quoted.all(axis=0))
        self._period_ends: dict[str, Mask] = {}
        self._check()
        self.live, self.longest_closure = self.quoted, LONGEST_CLOSURE
        if len(self.gapped):
            self._find_listed()

    def latest_rows(self, column: int) -> Rows:
        """For each close, the row of that asset's last price so far, or -1."""
        return np.maximum.accumulate(np.where(self.quoted[:, column], np.arange(len(self.days)), -1))

    @cached_property
    def carried(self) -> Array:
        """The last price so far, and NaN before the first."""
        return self.frame.ffill().to_numpy() if len(self.gapped) else self.closes

    @cached_property
    def periods_a_year(self) -> float:
        return frequency(self.dates)[1]

    def own_periods_a_year(self, column: int) -> float:
        own = self.quoted[:, column]
        return frequency(self.dates[own])[1] if 1 < own.sum() < len(own) else self.periods_a_year

    def date(self, row: int) -> str:
        return f"{self.dates[row]:%Y-%m-%d}"

    def period_ends(self, period: str) -> Mask:
        """The last close of each period. The final close is one if the next would fall in another period."""
        if period not in self._period_ends:
            step = int(np.median(np.diff(self.days)))
            following = (self.days[-1] + (31 if 27 <= step <= 33 else step)).astype("datetime64[D]")
            if step == 1 and self.periods_a_year != 365:
                following = np.busday_offset(following, 0, roll="forward")
            days = np.append(self.days, following.astype(np.int64))
            if period in MONTHS_IN:
                labels = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) // MONTHS_IN[period]
            else:
                labels = (days + 3) // 7 if period == "weekly" else days  # Day 0 was a Thursday.
            self._period_ends[period] = labels[1:] != labels[:-1]
        return self._period_ends[period]

    def as_known(self, series: Any, name: str) -> Array:
        """A dated Series or frame at each close. A row stands from its date until the next row, even if it is NaN."""
        return dated(series, name).reindex(self.dates, method="ffill").to_numpy()

    def _find_listed(self) -> None:
        # Weekly or monthly prices are further apart than any holiday, and two exchanges' month-ends can differ.
        fullest = self.days[self.quoted[:, self.quoted.sum(axis=0).argmax()]]
        if len(fullest) > 1:
            self.longest_closure = max(LONGEST_CLOSURE, int(1.5 * np.median(np.diff(fullest))))
        self.live = self.quoted.copy(order="K")
        for column in self.gapped:
            latest = self.latest_rows(column)
            self.live[:, column] = (latest >= 0) & (self.days - self.days[latest] <= self.longest_closure)

    def _check(self) -> None:
        if len(empty := self.gapped[~self.quoted[:, self.gapped].any(axis=0)]):
            raise QuantError(f"{self.names[empty[0]]} has no prices up to {self.date(-1)}. Leave it out, or end later.")
        if np.nanmin(self.closes) <= 0 or np.nanmax(self.closes) == np.inf:
            wrong = ((self.closes <= 0) | np.isinf(self.closes)).any(axis=0).argmax()
            checked_prices(self.frame.iloc[:, wrong])
        if len(self.gapped):
            own = {name: self.dates[self.quoted[:, column]] for column, name in enumerate(self.names)}
            check_same_frequency({name: dates for name, dates in own.items() if len(dates) > 2})


def blocks(count: int, width: int) -> list[slice]:
    """Spans of rows small enough for their temporary arrays to stay in the processor's cache."""
    step = max(BLOCK // width, 1)
    return [slice(begin, min(begin + step, count)) for begin in range(0, count, step)]


def dated(table: Any, name: str) -> Any:
    """A Series or frame of floats, oldest first, with one row for each day."""
    if not isinstance(table, pd.Series | pd.DataFrame) or pd.api.types.is_numeric_dtype(table.index):
        raise QuantError(f"Give {name} as a pandas DataFrame or Series indexed by date.")
    try:
        dates = table.index if isinstance(table.index, pd.DatetimeIndex) else _parsed_dates(table.index)
        days = dates.tz_localize(None).to_numpy().astype("datetime64[D]")
        table = table.astype(float).set_axis(
            pd.DatetimeIndex(days.astype("datetime64[s]"), name=table.index.name or "date")
        )
    except (TypeError, ValueError) as error:
        raise QuantError(f"Give {name} as numbers indexed by date: {str(error)[:200]}") from None
    if np.isnat(days).any():
        raise QuantError(f"A row of {name} has no date. Remove it.")
    if not (days[1:] > days[:-1]).all():
        table = table.sort_index()
        if table.index.has_duplicates:
            twice = table.index[table.index.duplicated()][0]
            raise QuantError(f"There are two rows of {name} for {twice:%Y-%m-%d}. Keep one for each day.")
    return table


def as_date(value: Any, name: str) -> pd.Timestamp:
    try:
        found = pd.Timestamp(str(value))
    except ValueError:
        found = pd.NaT
    if found is pd.NaT:
        raise QuantError(f"{name} must be a date such as 2020-01-31, not {value!r}.")
    return found.tz_localize(None).normalize()


def _parsed_dates(index: pd.Index) -> pd.DatetimeIndex:
    return index.to_timestamp(how="end") if isinstance(index, pd.PeriodIndex) else pd.to_datetime(index, cache=False)


def _as_frame(prices: Any, end: Any) -> pd.DataFrame:
    if isinstance(prices, Mapping) and prices:
        prices = pd.concat({name: dated(one, f"{name}'s prices") for name, one in prices.items()}, axis=1, sort=True)
    if isinstance(prices, pd.Series):
        prices = prices.to_frame("asset" if prices.name is None else prices.name)
    if isinstance(prices, pd.DataFrame) and (prices.shape[1] > MOST_ASSETS or prices.size > MOST_PRICES):
        raise QuantError(
            f"A backtest takes up to {MOST_ASSETS:,} assets and {MOST_PRICES:,} prices, and this has "
            f"{prices.shape[1]:,} and {prices.size:,}. Use fewer assets or a shorter history."
        )
    frame = dated(prices, "the prices")
    if frame.columns.has_duplicates:
        raise QuantError(f"{frame.columns[frame.columns.duplicated()][0]} is given twice. Name each asset once.")
    if end is not None:
        frame = frame.loc[: as_date(end, "end")]
    closes = frame.to_numpy()
    priced = ~np.isnan(closes).all(axis=1)
    if priced.sum() < 2:
        until = "" if end is None else f" up to {end}"
        raise QuantError(f"The history is too short: there are fewer than two days of prices{until}.")
    frame = pd.DataFrame(closes, frame.index, frame.columns, copy=False)
    return frame if priced.all() else frame[priced]
