"""FMP's answers to the questions that other providers also answer."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from agent.evidence.result import Passage, Result, Row, Source
from agent.market import prices
from agent.market.errors import NotFound, Unavailable, Unsupported
from agent.market.fetch import DAY, HOUR, MINUTE
from agent.market.fmp import cells, history, plain
from agent.market.fmp.client import RATE, Answer, Client, Record
from agent.market.fmp.currencies import listing_currency, quoted_in
from agent.market.fmp.declarations import Endpoint, endpoints
from agent.market.fmp.statements import statement
from agent.market.macro import MATURITIES
from agent.market.price_checks import provider_checks
from agent.market.provider import Provider
from sandbox.vocabulary.measures import measures_in
from sandbox.vocabulary.notes import Note

INTERVALS = {"1m": "1min", "5m": "5min", "15m": "15min", "30m": "30min", "1h": "1hour"}
NO_CURRENCY = "FMP did not say in which currency this symbol trades, so prices carry no unit."


class FMP(Provider):
    name = "fmp"
    rate = RATE

    @property
    def configured(self) -> bool:
        return self.config.fmp_api_key is not None

    @cached_property
    def client(self) -> Client:
        return Client(self.config)

    def fmp_endpoint(self, endpoint: Endpoint, arguments: Mapping[str, Any]) -> Result:
        return plain.answer(self.client, endpoint, arguments, self.as_of)

    def revenue_by_product(self, **arguments: Any) -> Result:
        return self._undated("get_revenue_by_product", arguments)

    def revenue_by_region(self, **arguments: Any) -> Result:
        return self._undated("get_revenue_by_region", arguments)

    def income_as_reported(self, **arguments: Any) -> Result:
        return self._undated("get_income_as_reported", arguments)

    def balance_sheet_as_reported(self, **arguments: Any) -> Result:
        return self._undated("get_balance_sheet_as_reported", arguments)

    def cash_flow_as_reported(self, **arguments: Any) -> Result:
        return self._undated("get_cash_flow_as_reported", arguments)

    def quote(self, symbol: str) -> Result:
        self._present_only("quotes")
        answer = self.client.require("quote", {"symbol": _spelled(symbol)}, MINUTE, f"quote for {symbol}")
        record = answer.records[0]
        names = {"price": "price", "previous_close": "previousClose", "volume": "volume"}
        names |= {"year_high": "yearHigh", "year_low": "yearLow", "market_cap": "marketCap"}
        figures = {field: cells.number(record.get(name)) or None for field, name in names.items()}
        if not figures["price"]:
            raise NotFound(f"FMP has no price for {symbol}.")
        in_america = _is_share(symbol) and record.get("exchange") in ("NASDAQ", "NYSE", "AMEX")
        currency = "USD" if in_america else self._currency(symbol)
        unit = "points" if symbol.startswith("^") else currency
        answer.source.as_of = cells.moment(record.get("timestamp"))
        known = {"symbol": symbol, "name": record.get("name"), "currency": currency} | figures
        return prices.quote_result(known, unit, answer.source, [] if unit else [NO_CURRENCY])

    def quote_with_splits(self, symbol: str, since: date) -> Result:
        """FMP does not name the exchange's time zone. A day in UTC is a trading day in America, Europe and Asia."""
        quote = self.quote(symbol)
        if not quote.source.as_of:
            raise Unavailable(f"FMP did not say when {symbol} last traded.")
        splits = {}
        if _is_share(symbol):
            answer = self.client.get("splits", {"symbol": symbol}, 6 * HOUR)
            quote.source.stale |= answer.source.stale
            splits = {row["key"]: row["ratio"] for row in prices.between(_splits(answer.records), since, None)}
        return prices.with_splits(quote, quote.source.as_of[:10], splits)

    def price_history(self, symbol: str, start: date | None = None, end: date | None = None) -> Result:
        end = prices.earliest(end, self.as_of)
        answer = history.daily_bars(self.client, "historical-price-eod/full", _spelled(symbol), start, end)
        rows = prices.between(_bars(answer.records), start, end)
        if not rows:
            raise NotFound(f"FMP has no prices for {symbol} between these dates.")
        adjusted = self._adjusted_closes(symbol, start, end) if _is_share(symbol) else _closes(rows)
        if not all(adjusted.get(row["key"]) for row in rows):
            adjusted = {}
            lacking = "FMP gave no dividend-adjusted closes, so adj_close is null: returns omit dividends."
            answer.notes.append(Note(lacking, "capped"))
        for row in rows:
            row |= {"adj_close": adjusted.get(row["key"]), "volume": row.pop("volume")}
        sent = prices.between([{"key": record["date"][:10]} for record in answer.records], start, end)
        null_days = sorted({day["key"] for day in sent} - _closes(rows).keys())
        checks = provider_checks(symbol, _closes(rows), lambda: self._splits_if_listed(symbol), null_days)
        return self._bars_result(symbol, rows, answer.source, checks + answer.notes)

    def intraday_prices(self, symbol: str, interval: str, start: date | None = None, end: date | None = None) -> Result:
        end = prices.earliest(end, self.as_of)
        first = start or (end or date.today()) - timedelta(days=5)
        params = {"symbol": _spelled(symbol), "from": str(first), "to": end and str(end)}
        what = f"intraday prices for {symbol} between these dates"
        answer = self.client.require(f"historical-chart/{INTERVALS[interval]}", params, MINUTE, what)
        rows = prices.between(_bars(answer.records), start, end)
        if not rows:
            raise NotFound(f"FMP has no {what}.")
        result = self._bars_result(symbol, rows, answer.source, [f"Times are the exchange's, from {rows[0]['key']}."])
        result.title = f"{symbol} {interval} bars"
        result.units.pop("adj_close", None)
        return result

    def dividends(self, symbol: str, start: date | None = None, end: date | None = None) -> Result:
        answer = self._actions("dividends", symbol)
        factor = prices.later_splits(self._split_ratios(symbol), self.as_of)
        amounts = {record["date"]: 0.0 for record in answer.records}
        for record in answer.records:
            amounts[record["date"]] += (cells.number(record.get("adjDividend")) or 0) * factor
        rows: list[Row] = [{"key": day, "amount": round(paid, 10) or None} for day, paid in sorted(amounts.items())]
        currency = self._currency(symbol)
        return Result(
            title=f"{symbol} dividends",
            values={"symbol": symbol, "currency": currency},
            rows=prices.between(rows, start, prices.earliest(end, self.as_of or date.today())),
            units={"amount": f"{currency}/share"} if currency else {},
            source=answer.source,
            notes=answer.notes + prices.subunit_notes(currency),
        )

    def splits(self, symbol: str) -> Result:
        answer = self._actions("splits", symbol)
        return Result(
            title=f"{symbol} splits",
            values={"symbol": symbol},
            rows=prices.between(_splits(answer.records), None, self.as_of),
            units={"numerator": "count", "denominator": "count", "ratio": "multiple"},
            source=answer.source,
            notes=answer.notes,
        )

    def fx_rate(self, base: str, quote: str, on: date | None = None) -> Result:
        on, pair = prices.earliest(on, self.as_of), base + quote
        if on:
            answer = history.daily_bars(self.client, "historical-price-eod/light", pair, on - timedelta(days=7), on)
            rates = {record["date"]: record.get("price") for record in answer.records if record["date"] <= str(on)}
        else:
            answer = self.client.require("quote", {"symbol": pair}, MINUTE, f"rate for {base} in {quote}")
            rates = {(cells.moment(r.get("timestamp")) or "")[:10]: r.get("price") for r in answer.records}
        if not rates or not rates[day := max(rates)]:
            raise NotFound(f"FMP has no rate for {base} in {quote}.")
        answer.source.as_of = day or None
        return Result(values={"rate": rates[day], "date": day or None}, units={"rate": quote}, source=answer.source)

    def yield_history(self, start: date, end: date) -> Result:
        end = min(end, self.as_of or end)
        if (end - start).days > (90 if "treasury" in self.config.providers else 1_830):
            raise Unsupported("FMP gives yields 90 days at a time, so a span this long is left to the Treasury.")
        answer = history.treasury_rates(self.client, start, end)
        days = {record["date"]: record for record in answer.records}
        rows = [
            {"key": day} | {name: cells.fraction(record.get(name.replace("_", "", 1))) for name in MATURITIES}
            for day, record in sorted(days.items())
        ]
        if not (rows := prices.between(rows, start, end)):
            raise NotFound(f"FMP has no Treasury yields from {start} to {end}.")
        answer.source.as_of = rows[-1]["key"]
        units = dict.fromkeys(MATURITIES, "fraction")
        return Result(title="US Treasury yields", rows=rows, units=units, source=answer.source)

    def income_statement(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        result = statement(self.client, "income-statement", symbol, period, limit, self.as_of)
        if (factor := prices.later_splits(self._split_ratios(symbol), self.as_of)) != 1:
            by_unit = {"per_share": factor, "shares": 1 / factor}
            scales = {m.name: by_unit[m.unit] for m in measures_in("income_statement") if m.unit in by_unit}
            for row in result.rows:
                row |= {line: round(row[line] * scale, 6) for line, scale in scales.items() if row.get(line)}
            result.notes.append(f"EPS and share counts are for the share as it stood on {self.as_of}.")
        return result

    def balance_sheet(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return statement(self.client, "balance-sheet-statement", symbol, period, limit, self.as_of)

    def cash_flow(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return statement(self.client, "cash-flow-statement", symbol, period, limit, self.as_of)

    def profile(self, symbol: str) -> Result:
        self._present_only("profiles")
        answer = self.client.require("profile", {"symbol": symbol}, DAY, f"profile of {symbol}")
        record = answer.records[0]
        values = {"symbol": symbol, "name": record.get("companyName")}
        values |= {
            name: cells.text(record.get(name)) for name in ("exchange", "sector", "industry", "country", "website")
        }
        values |= {"employees": cells.number(record.get("fullTimeEmployees")) or None}
        values |= {"currency": quoted_in(record), "is_adr": record.get("isAdr")}
        about = cells.text(record.get("description"))
        return Result(
            title=f"{symbol} profile",
            values=values,
            units={"employees": "count"},
            source=answer.source,
            passages=[Passage(title="Description", text=about)] if about else [],
        )

    def peers(self, symbol: str) -> Result:
        self._present_only("peers")
        answer = self.client.require("stock-peers", {"symbol": symbol}, DAY, f"peers for {symbol}")
        rows = [{"key": record["symbol"], "name": record.get("companyName")} for record in answer.records]
        return Result(title=f"{symbol} peers", values={"symbol": symbol}, rows=rows, source=answer.source)

    def news(self, symbol: str, limit: int = 10) -> Result:
        params = {"symbols": _spelled(symbol), "limit": limit, "to": self.as_of and str(self.as_of)}
        answer = self.client.require("news/stock", params, 10 * MINUTE, f"news of {symbol}")
        last_day = str(self.as_of or date.max)
        records = [r for r in answer.records if (r.get("publishedDate") or "9999")[:10] <= last_day][:limit]
        if not records:
            raise NotFound(f"FMP has no news of {symbol} from {self.as_of} or before.")
        names = {"title": "title", "publisher": "publisher", "published": "publishedDate", "url": "url"}
        return Result(
            title=f"{symbol} news",
            values={"symbol": symbol},
            rows=[{"key": str(n)} | {f: r.get(name) for f, name in names.items()} for n, r in enumerate(records, 1)],
            source=answer.source,
            passages=[Passage(title=r.get("title") or "", text=r["text"]) for r in records if r.get("text")],
        )

    def symbol_search(self, query: str, limit: int = 10) -> Result:
        params = {"query": query, "limit": limit}
        answer = self.client.get("search-name", params, DAY)
        if " " not in query and (query.isupper() or not answer.records):
            by_symbol = self.client.get("search-symbol", params, DAY)
            by_symbol.records += answer.records
            answer = by_symbol
        if not answer.records:
            raise NotFound(f"Not found: FMP has no symbol for {query}.")
        found = {r["symbol"]: {"name": r.get("name"), "exchange": r.get("exchange")} for r in answer.records}
        # FMP lists a company's foreign listings before its home one.
        symbols = sorted(found, key=lambda symbol: (symbol != query.upper(), "." in symbol))
        rows = [{"key": symbol} | found[symbol] for symbol in symbols[:limit]]
        return Result(title=f"Symbols for {query}", rows=rows, source=answer.source)

    def _undated(self, name: str, arguments: Mapping[str, Any]) -> Result:
        self._present_only("versions of these figures")
        return self.fmp_endpoint(endpoints()[name], arguments)

    def _present_only(self, what: str) -> None:
        if self.as_of:
            raise Unsupported(f"FMP has only today's {what}, which are withheld as of {self.as_of}.")

    def _actions(self, path: str, symbol: str) -> Answer:
        """An empty list is the answer for a company that has had none, and for an unknown symbol."""
        answer = self.client.get(path, {"symbol": symbol}, 6 * HOUR)
        if not answer.records:
            self.client.require("profile", {"symbol": symbol}, DAY, f"symbol {symbol}")
            answer.notes.append(f"FMP has no {path} for {symbol}.")
        return answer

    def _currency(self, symbol: str) -> str | None:
        if symbol.startswith("^"):
            return None
        return listing_currency(self.client, symbol) if _is_share(symbol) else _spelled(symbol)[-3:]

    def _adjusted_closes(self, symbol: str, start: date | None, end: date | None) -> dict[str, Any]:
        try:
            answer = history.daily_bars(self.client, "historical-price-eod/dividend-adjusted", symbol, start, end)
        except (NotFound, Unavailable):
            return {}
        return {record["date"]: cells.number(record.get("adjClose")) for record in answer.records}

    def _split_ratios(self, symbol: str) -> dict[str, float]:
        """Needed only to undo the splits that came after a past date."""
        return self._listed_splits(symbol) if self.as_of else {}

    def _splits_if_listed(self, symbol: str) -> dict[str, float]:
        try:
            return self._listed_splits(symbol)
        except (NotFound, Unavailable):
            return {}

    def _listed_splits(self, symbol: str) -> dict[str, float]:
        if not _is_share(symbol):
            return {}
        rows = _splits(self.client.get("splits", {"symbol": symbol}, 6 * HOUR).records)
        return {row["key"]: row["ratio"] for row in prices.between(rows, None, date.today())}

    def _bars_result(self, symbol: str, rows: list[Row], source: Source, notes: list[str]) -> Result:
        if self.as_of:
            rows, undone = prices.as_known_on(rows, self._split_ratios(symbol), self.as_of)
            notes = notes + undone
        currency, index = self._currency(symbol), symbol.startswith("^")
        return prices.bars_result(
            symbol, rows, currency, source, notes + ([] if currency or index else [NO_CURRENCY]), index
        )


def _spelled(symbol: str) -> str:
    """FMP writes EURUSD=X as EURUSD, and BTC-USD as BTCUSD. Its futures have other names altogether."""
    if pair := re.fullmatch(r"([A-Z]{3})([A-Z]{3})=X|([A-Z]{2,6})-(USD)", symbol):
        return "".join(filter(None, pair.groups()))
    if "=" in symbol:
        raise Unsupported(f"FMP does not know the spelling {symbol}; list_commodities gives its own.")
    return symbol


def _is_share(symbol: str) -> bool:
    return not symbol.startswith("^") and _spelled(symbol) == symbol


def _bars(records: list[Record]) -> list[Row]:
    bars = {
        record["date"][:16].replace(" ", "T"): {name: cells.number(record.get(name)) for name in prices.BAR_FIELDS}
        for record in records
    }
    return [{"key": key} | bar for key, bar in sorted(bars.items()) if bar["close"] is not None]


def _closes(rows: list[Row]) -> dict[str, Any]:
    return {row["key"]: row["close"] for row in rows}


def _splits(records: list[Record]) -> list[Row]:
    return [
        {"key": record["date"], "numerator": new, "denominator": old, "ratio": new / old}
        for record in sorted(records, key=lambda record: record["date"])
        if (new := cells.number(record.get("numerator"))) and (old := cells.number(record.get("denominator")))
    ]
