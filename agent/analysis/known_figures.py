"""A company's fundamentals as they were known on each day, for the signals of a backtest."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from math import isclose

from agent.analysis.data import DataSource
from agent.analysis.share_basis import ShareBasis
from agent.analysis.valuation import NOT_COMMON_STOCK, PRICE_RATIOS, TOO_OLD_DAYS
from agent.evidence.result import Result, Row, ToolError
from agent.market.prices import later_splits
from agent.market.sec.as_filed import GROWTH, LINES, RATIOS
from sandbox.vocabulary.formulas import compute

Series = dict[str, float | None]

# Prices are on today's share basis and these are not, so a signal that set one against the other would be wrong.
PER_SHARE = ("eps_diluted", "shares_diluted", "eps")
PRICED = ("market_cap", *PRICE_RATIOS)
FIGURES = (*PRICED, *GROWTH, *RATIOS, *(line for line in LINES if line not in PER_SHARE))
SHORT_NAMES = {
    "pe": "pe_ratio",
    "ps": "price_to_sales",
    "pb": "price_to_book",
    "eps_growth": "eps_diluted_growth",
    "earnings_growth": "net_income_growth",
    "roe": "return_on_equity",
    "roa": "return_on_assets",
    "roic": "return_on_invested_capital",
}
MOST_COMPANIES = 60
# A split takes effect between the filing before it and the first that shows it, which may be a year apart.
SPLIT_SHOWS_WITHIN = timedelta(400)
TIMING = (
    "Fundamentals are of the latest twelve months, as then filed with the SEC, and count from the day after the "
    "filing. A ratio with a loss or no figure under it is unknown, and a condition on it is not met."
)


@dataclass
class KnownFigures:
    """`series` is by the name used in the expressions, then by symbol. A value stands until the next date."""

    series: dict[str, dict[str, Series]]
    notes: list[str]


def figures_named(expressions: Iterable[str | None]) -> dict[str, str]:
    """The names of fundamentals that the expressions use, each with the measure that it stands for."""
    text = re.sub(r"""["'][^"']*["']|\bof\(\s*\w+""", "", " ".join(filter(None, expressions)).lower())
    words = dict.fromkeys(re.findall(r"\b[a-z_]+\b(?!\s*\()", re.sub(r"\bp/e\b", "pe", text)))
    if per_share := [word for word in words if word in PER_SHARE]:
        raise ToolError(
            f"A signal cannot use {per_share[0]}, since splits put it on another basis than the prices. Use pe_ratio, "
            "earnings_yield, eps_growth or net_income."
        )
    return {word: SHORT_NAMES.get(word, word) for word in words if SHORT_NAMES.get(word, word) in FIGURES}


def known_figures(context: DataSource, symbols: list[str], names: dict[str, str], end: date | None) -> KnownFigures:
    if len(symbols) > MOST_COMPANIES:
        raise ToolError(f"Signals on fundamentals take up to {MOST_COMPANIES} companies, and this has {len(symbols)}.")
    found, failures = context.for_each(symbols, lambda source, symbol: _of_company(source, symbol, names, end))
    if not found:
        reasons = " ".join(list(dict.fromkeys(failures.values()))[:3])
        raise ToolError(f"{next(iter(names))} needs the SEC filings of a company named by its ticker. {reasons}")
    series = {name: {symbol: own[name] for symbol, own in found.items()} for name in names}
    notes = [TIMING, *(f"{symbol} has no fundamentals here. {reason}" for symbol, reason in failures.items())]
    for symbol, own in found.items():
        for name, values in own.items():
            known = [day for day, value in values.items() if value is not None]
            notes += [f"{symbol} never has a {names[name]} here."] * (not known)
    return KnownFigures(series, notes)


def _of_company(context: DataSource, symbol: str, names: dict[str, str], end: date | None) -> dict[str, Series]:
    filed = context.call("get_figures_as_filed", symbol=symbol).result
    prices = context.call("get_price_history", symbol=symbol, start=None, end=end).result
    closes = {row["key"]: row["close"] for row in prices.rows if row.get("close")}
    is_priced = any(measure in PRICED for measure in names.values())
    splits, unclear = _splits(context, symbol, filed) if is_priced else ({}, set())
    days = [row["key"] for row in filed.rows]
    series: dict[str, Series] = {name: {} for name in names}
    latest: Row = {}
    for day, close in closes.items():
        # A filing may come after the close, so one of this very day is not yet known.
        place = bisect_left(days, day)
        row = filed.rows[place - 1] if place else {}
        if row and row["key"] in unclear:
            row = {}
        if row and (date.fromisoformat(day) - date.fromisoformat(row["period_end"])).days > TOO_OLD_DAYS:
            row = {}
        if row and is_priced:
            # This is the price of one share as the filing counted them.
            row = latest = _valued(row, close * later_splits(splits, date.fromisoformat(row["key"])))
        for name, measure in names.items():
            series[name][day] = (compute(measure, row) if measure in PRICE_RATIOS else row[measure]) if row else None
    if latest:
        _check_comparable(context, symbol, filed, prices, latest)
    return series


def _valued(row: Row, price: float) -> Row:
    valued = row | {"price": price, "market_cap": row["shares_diluted"] and price * row["shares_diluted"]}
    enterprise = compute("enterprise_value", valued)
    return valued | {"enterprise_value": enterprise if enterprise and enterprise > 0 else None}


def _splits(context: DataSource, symbol: str, filed: Result) -> tuple[dict[str, float], set[str]]:
    """Those for which the prices are adjusted, and the filings after a split that may not yet count its shares."""
    unclear: set[str] = set()
    splits = {row["key"]: row["ratio"] for row in context.call("get_splits", symbol=symbol).result.rows}
    for shown, ratio in filed.values["splits_first_filed"].items():
        since = date.fromisoformat(shown) - SPLIT_SHOWS_WITHIN
        near = {day: each for day, each in splits.items() if str(since) < day <= shown}
        if not any(isclose(each, ratio, rel_tol=0.03) for each in (*near.values(), later_splits(near, since))):
            raise ToolError(
                f"{symbol}'s filing of {shown} shows a split that the prices' provider does not list, so its prices "
                "cannot be set against its earlier figures."
            )
        unclear.update(row["key"] for row in filed.rows if max(near, default=shown) <= row["key"] < shown)
    return splits, unclear


def _check_comparable(context: DataSource, symbol: str, filed: Result, prices: Result, latest: Row) -> None:
    if prices.source.sample:
        raise ToolError(f"{symbol} has only sample prices, whose splits are not known.")
    if NOT_COMMON_STOCK.fullmatch(symbol) or prices.values.get("currency") != filed.values["currency"]:
        raise ToolError(f"{symbol}'s price is not for the share, or in the currency, of its statements.")
    basis = ShareBasis(context, symbol, filed.model_copy(update={"rows": [latest]}), None)
    shares = latest["eps_diluted"] and latest["net_income"] and latest["net_income"] / latest["eps_diluted"]
    if reason := basis.why_not_the_listed_share(latest["market_cap"] or (shares and abs(shares) * latest["price"])):
        raise ToolError(reason)
