"""Prices, dividends, splits and exchange rates, all from Yahoo's chart endpoint."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cached_property, lru_cache
from itertools import groupby, pairwise, starmap
from typing import Any
from zoneinfo import ZoneInfo

from agent.evidence.result import Result, Row, Source
from agent.market import prices
from agent.market.errors import NotFound, Unavailable
from agent.market.fetch import DAY, MINUTE
from agent.market.price_checks import provider_checks
from agent.market.yahoo.api import YahooApi, moment, stamp
from sandbox.vocabulary.currencies import MINOR_UNITS, usual_code
from sandbox.vocabulary.notes import Note

OLDEST_RATE = timedelta(days=7)


def currency_of(listing: dict[str, Any]) -> str | None:
    return usual_code(listing.get("currency") or "") or None


@lru_cache(maxsize=32_768)
def _trading_day(seconds: float, zone: tzinfo) -> str:
    """Remembered, since all the listings of an exchange have the same stamps."""
    local = moment(seconds).astimezone(zone)
    # Around a change of clocks Yahoo stamps some days an hour or two before their midnight.
    return str(local.date() + timedelta(days=local.hour >= 22 and local.minute == 0))


@dataclass
class _Bar:
    """Rows are the `vars` of these. Such dicts share one table of keys, and take half the memory of others."""

    key: str
    open: float | None
    high: float | None
    low: float | None
    close: float | None
    adj_close: float | None
    volume: int | None


@dataclass(frozen=True)
class Chart:
    raw: dict[str, Any]
    source: Source

    @property
    def meta(self) -> dict[str, Any]:
        return self.raw["meta"]

    @property
    def currency(self) -> str | None:
        return currency_of(self.meta)

    @property
    def is_index(self) -> bool:
        return self.meta.get("instrumentType") == "INDEX"

    @cached_property
    def zone(self) -> tzinfo:
        name = self.meta.get("exchangeTimezoneName")
        return ZoneInfo(name) if name else timezone(timedelta(seconds=self.meta.get("gmtoffset", 0)))

    def local(self, seconds: float) -> datetime:
        return moment(seconds).astimezone(self.zone)

    def day(self, seconds: float) -> str:
        return self._days([seconds])[0]

    def _days(self, stamps: list[float]) -> list[str]:
        last_trade, zone = self.meta.get("regularMarketTime"), self.zone
        return [str(self.local(each).date()) if each == last_trade else _trading_day(each, zone) for each in stamps]

    def bars(self, daily: bool = True, since: date | None = None) -> list[Row]:
        """Bars with no close are dropped, but the latest day takes the last traded price.

        The current day can come twice, and the later one stands. Bars well before `since` are not read.
        """
        indicators = self.raw.get("indicators", {})
        columns = (indicators.get("quote") or [{}])[0] | {
            "adj_close": (indicators.get("adjclose") or [{}])[0].get("adjclose")
        }
        fields = (*prices.PRICE_FIELDS, "volume")
        stamps = self.raw.get("timestamp") or []
        first = stamp(since.year, since.month, since.day) - DAY if since else -math.inf
        skipped = next((place for place, seconds in enumerate(stamps) if seconds >= first), len(stamps))
        keys = self._days(stamps[skipped:]) if daily else [f"{self.local(s):%Y-%m-%dT%H:%M}" for s in stamps[skipped:]]
        cells = ((columns.get(field) or [None] * len(stamps))[skipped:] for field in fields)
        rows = map(vars, starmap(_Bar, zip(keys, *cells, strict=True)))
        bars = {row["key"]: row for row in rows if row["close"] is not None}
        for row in () if daily else bars.values():
            del row["adj_close"]
        traded, price = self.meta.get("regularMarketTime"), self.meta.get("regularMarketPrice")
        day = self.day(traded) if daily and traded and price else ""
        if day > max(bars, default="") and day in self.null_days(bars):
            bars[day] = dict.fromkeys(("key", *fields)) | {"key": day, "close": price, "adj_close": price}
        return [bars[key] for key in sorted(bars)]

    def null_days(self, priced: Collection[str]) -> list[str]:
        """The days that were sent with no close, and are not among those `priced`."""
        closes = (self.raw.get("indicators", {}).get("quote") or [{}])[0].get("close") or []
        if None not in closes:
            return []
        sent = zip(self.raw.get("timestamp") or [], closes, strict=False)
        return sorted({self.day(seconds) for seconds, close in sent if close is None}.difference(priced))

    def events(self, kind: str) -> list[tuple[str, dict[str, Any]]]:
        events = sorted((self.raw.get("events") or {}).get(kind, {}).values(), key=lambda event: event["date"])
        return [(self.day(event["date"]), event) for event in events]

    def splits(self) -> dict[str, float]:
        return {day: split["numerator"] / split["denominator"] for day, split in self.events("splits")}

    def day_in_progress(self) -> str | None:
        session = self.meta.get("currentTradingPeriod", {}).get("regular")
        retrieved = datetime.fromisoformat(self.source.retrieved_at).timestamp()
        return self.day(session["start"]) if session and session["start"] <= retrieved < session["end"] else None


class Charts(YahooApi):
    def price_history(self, symbol: str, start: date | None = None, end: date | None = None) -> Result:
        chart = self._daily(symbol)
        held = chart.bars(since=start)
        rows, notes = prices.as_known_on(held, chart.splits(), self.as_of) if self.as_of else (held, [])
        rows = prices.between(rows, start, end)
        if not rows:
            held = chart.bars()
            span = f" Its prices begin on {held[0]['key']}." if held and not self.as_of else ""
            raise NotFound(f"Yahoo has no prices of {symbol} for those dates.{span}")
        if rows[-1]["key"] == chart.day_in_progress():
            notes.append(f"The market was still open on {rows[-1]['key']}: that close is the latest price, not final.")
        if chart.currency in MINOR_UNITS:
            notes += _hundredfold_jumps(rows)
        closes = {row["key"]: row["close"] for row in rows}
        last = str(prices.earliest(end, self.as_of) or date.max)
        null_days = [day for day in chart.null_days(closes) if rows[0]["key"] < day <= last]
        notes += provider_checks(symbol, closes, chart.splits, null_days)
        return prices.bars_result(symbol, rows, chart.currency, chart.source, notes, chart.is_index)

    def intraday_prices(self, symbol: str, interval: str, start: date | None = None, end: date | None = None) -> Result:
        end = prices.earliest(end, self.as_of)
        window: dict[str, Any] = {"range": "5d"}
        if start or end:
            last = end or date.today()
            start = start or last - timedelta(days=6)
            # An exchange's day can begin up to fourteen hours before the day in UTC, and end twelve after.
            window = {
                "period1": stamp(start.year, start.month, start.day) - 14 * 3_600,
                "period2": stamp(last.year, last.month, last.day) + 36 * 3_600,
            }
        # Asked for 30 minutes, Yahoo has answered with 60.
        chart = self._chart(symbol, window | {"interval": "15m" if interval == "30m" else interval}, MINUTE)
        rows = prices.between(chart.bars(daily=False), start, end)
        if not rows:
            raise NotFound(f"Yahoo has no {interval} bars of {symbol} for those dates.")
        if interval == "30m":
            rows = _half_hours(rows)
        rows, notes = prices.as_known_on(rows, self._daily(symbol).splits(), self.as_of) if self.as_of else (rows, [])
        notes.append(f"Times are the start of each bar, in {chart.meta.get('exchangeTimezoneName', 'exchange time')}.")
        result = prices.bars_result(symbol, rows, chart.currency, chart.source, notes, chart.is_index)
        result.title = f"{symbol} {interval} prices"
        return result

    def dividends(self, symbol: str, start: date | None = None, end: date | None = None) -> Result:
        chart = self._daily(symbol)
        factor = prices.later_splits(chart.splits(), self.as_of)
        rows = [
            {"key": day, "amount": round(paid["amount"] * factor, 10), "currency": currency_of(paid) or chart.currency}
            for day, paid in chart.events("dividends")
        ]
        rows = prices.between(rows, start, prices.earliest(end, self.as_of))
        # Some companies pay in another currency than their shares trade in.
        currency = "{currency}" if any(row["currency"] != chart.currency for row in rows) else chart.currency
        if currency == chart.currency:
            rows = [{"key": row["key"], "amount": row["amount"]} for row in rows]
        basis = f"Amounts are by ex-dividend date, per share as it stood on {self.as_of or 'the latest date'}."
        return Result(
            title=f"{symbol} dividends",
            values={"symbol": symbol, "currency": chart.currency},
            rows=rows,
            units={"amount": f"{currency}/share"} if currency else {},
            source=chart.source,
            notes=[basis if rows else f"Yahoo lists no dividends of {symbol} for those dates."],
        )

    def splits(self, symbol: str) -> Result:
        chart = self._daily(symbol)
        rows = [
            {"key": day, "numerator": split["numerator"], "denominator": split["denominator"], "ratio": ratio}
            for day, split in chart.events("splits")
            for ratio in [split["numerator"] / split["denominator"]]
        ]
        rows = prices.between(rows, None, self.as_of)
        return Result(
            title=f"{symbol} splits",
            values={"symbol": symbol},
            rows=rows,
            units={"numerator": "count", "denominator": "count", "ratio": "multiple"},
            source=chart.source,
            notes=["Yahoo lists some spin-offs as splits." if rows else f"Yahoo lists no splits of {symbol}."],
        )

    def fx_rate(self, base: str, quote: str, on: date | None = None) -> Result:
        day = prices.earliest(on, self.as_of)
        chart = self._daily(f"{base}{quote}=X")
        rows = prices.between(chart.bars(), day - OLDEST_RATE if day else None, day)
        if not rows:
            raise NotFound(f"Yahoo has no rate of {base} in {quote} for the week to {day or 'today'}.")
        chart.source.as_of = rows[-1]["key"]
        return Result(values={"rate": rows[-1]["close"], "date": rows[-1]["key"]}, source=chart.source)

    def _daily(self, symbol: str, lifetime: float = 15 * MINUTE, since: date | None = None) -> Chart:
        """The whole history in one reply: Yahoo rewrites it after a split or a dividend, so parts cannot be joined.

        `range=max` comes back in months, and a request for daily bars may span no more than a hundred years.
        """
        year = date.today().year
        first = stamp(since.year, since.month) if since else stamp(year - 98)
        window = {"period1": first, "period2": stamp(year + 1, 1, 3)}
        chart = self._chart(symbol, window | {"interval": "1d", "events": "div,splits"}, lifetime)
        if (granularity := chart.meta.get("dataGranularity", "1d")) != "1d":
            raise Unavailable(f"Yahoo sent {granularity} bars of {symbol} in place of daily ones.")
        return chart

    def _chart(self, symbol: str, params: dict[str, Any], lifetime: float) -> Chart:
        missing = f"{symbol} was not found at Yahoo; search_symbols finds a ticker by name."
        result, source = self._get("v8/finance/chart", symbol, params, lifetime, missing)
        return Chart(result[0], source)


def _half_hours(rows: list[Row]) -> list[Row]:
    joined = []
    for key, group in groupby(rows, lambda row: row["key"][:14] + ("00" if row["key"][14:] < "30" else "30")):
        bars = list(group)
        high = max(bar["high"] or bar["close"] for bar in bars)
        low = min(bar["low"] or bar["close"] for bar in bars)
        volume = sum(bar["volume"] or 0 for bar in bars)
        joined.append(bars[0] | {"key": key, "high": high, "low": low, "close": bars[-1]["close"], "volume": volume})
    return joined


def _hundredfold_jumps(rows: list[Row]) -> list[str]:
    for before, after in pairwise(rows):
        low, high = sorted((before["close"], after["close"]))
        if 70 * low < high < 140 * low:
            return [
                Note(f"The close moves about a hundredfold on {after['key']}: Yahoo may have mixed units.", "suspect")
            ]
    return []
