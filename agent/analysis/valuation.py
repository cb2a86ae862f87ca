"""Market value set against the accounts, in one currency, on one share basis and at about one time."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from agent.analysis.accounts import Accounts, days_from
from agent.analysis.data import DataSource
from agent.analysis.net_debt import bridge
from agent.analysis.ratios import Number
from agent.analysis.share_basis import ASK_FOR_RATIO, ONE_OF_SEVERAL_CLASSES, ShareBasis
from agent.evidence.result import Result, Row, ToolError
from sandbox.vocabulary.currencies import whole_currency
from sandbox.vocabulary.doubts import doubts_in, joined, passed_on, with_doubts
from sandbox.vocabulary.formulas import compute, rests_on
from sandbox.vocabulary.measures import measures_in
from sandbox.vocabulary.notes import Note, of_kind

PRICE_RATIOS = tuple(measure.name for measure in measures_in("multiples", "yields"))
PRICED = ("market_cap", "enterprise_value", "adjusted_enterprise_value", *PRICE_RATIOS)
FIELDS = ("price", "price_date", "price_currency", "valuation_period", "shares", *PRICED)
BY_EARNINGS = ("pe_ratio", "earnings_yield")
# A 10-Q is due within about 135 days of the previous quarter's end, and a 20-F within 16 months of the previous year's.
AGEING_DAYS = 160
TOO_OLD_DAYS = 550
REPORTING_DAYS = 30
NOT_COMMON_STOCK = re.compile(r".+-(P[A-Z]?|W[ST]?|UN?|RI?)")


class NoValuation(Exception):
    """Why the price cannot be set against the accounts."""


@dataclass(frozen=True)
class Price:
    amount: float
    currency: str | None
    day: str
    market_cap: Number
    sample: bool


class Valuation:
    """`accounts` cover twelve months a row. `adr_ratio` is ordinary shares to one ADR, if the caller knows it."""

    def __init__(self, context: DataSource, symbol: str, accounts: Accounts, adr_ratio: Number) -> None:
        self.context = context
        self.symbol = symbol
        self.accounts = accounts
        self.adr_ratio = adr_ratio
        self.values: dict[str, Any] = dict.fromkeys(FIELDS)
        self.notes: list[str] = []
        try:
            self._value()
        except NoValuation as reason:
            self.notes.insert(0, Note(f"Valuation is null: {reason}", "missing", self.values))

    def _value(self) -> None:
        price = self._price()
        self.values |= {"price": price.amount, "price_date": price.day, "price_currency": price.currency}
        if NOT_COMMON_STOCK.fullmatch(self.symbol):
            raise NoValuation(f"{self.symbol} is not common stock.")
        if price.sample and not self.context.as_of:
            raise NoValuation(f"the only price is sample data from {price.day}. Pin the run to that date to use it.")
        row = self._period_of(price)
        whole, subunits = whole_currency(price.currency or "")
        rate = self._exchange_rate(whole, price)
        quoted = price.amount / subunits * rate
        shares = self._shares(row)
        cap: Number
        if price.market_cap:
            cap = price.market_cap * rate
            # The provider's market value covers every class of stock, and holds for an ADR and across a split.
            same_share = shares and math.isclose(cap / quoted, shares, rel_tol=0.15)
            per_share = quoted if same_share else None
            shares = round(cap / quoted) if same_share else None
        else:
            per_share = quoted * self._listed_shares_per_share(price, shares and quoted * shares)
            cap = shares and per_share * shares
        self._multiples(row, cap, per_share)
        self.values["shares"] = shares
        self.notes += self.accounts.caveats({"": row}, PRICED)
        by_eps = bool(per_share) and row.get("eps_diluted") is not None
        self._pass_on_doubts(row, counted=not price.market_cap, by_eps=by_eps)

    def _pass_on_doubts(self, row: Row, counted: bool, by_eps: bool) -> None:
        """`counted` means that the market cap is the price times a share count from the statements."""
        on_shares = self._doubt_on_shares(row) if counted else ""
        doubts = {"shares": on_shares} | {
            name: joined([self.accounts.doubt(row, name), on_shares if "market_cap" in rests_on(name) else ""])
            for name in PRICED
        }
        if not by_eps:
            doubts |= dict.fromkeys(BY_EARNINGS, joined([self.accounts.doubt(row, "net_income"), on_shares]))
        self.values = with_doubts(self.values, doubts)

    def _doubt_on_shares(self, row: Row) -> str:
        balance = self.accounts.balance
        if balance and self.values["shares"] == balance.values.get("shares_outstanding"):
            doubt = doubts_in(balance.values).get("shares_outstanding")
            return passed_on("shares_outstanding", "", doubt) if doubt else ""
        return self.accounts.doubt(row, "shares_diluted")

    def _multiples(self, row: Row, cap: Number, per_share: Number) -> None:
        eps, enterprise = row.get("eps_diluted"), compute("enterprise_value", row | {"market_cap": cap})
        paid: Number
        if per_share and eps is not None:
            paid, earned = per_share, eps
        else:
            paid, earned = cap, row.get("net_income")
            if cap:
                self._caveat(
                    "P/E is market cap over net income: EPS is missing or for another kind of share.", BY_EARNINGS
                )
        positive = enterprise if enterprise and enterprise > 0 else None
        priced = row | {"price": paid, "eps_diluted": earned, "market_cap": cap, "enterprise_value": positive}
        self.values |= {"market_cap": cap and round(cap), "enterprise_value": enterprise and round(enterprise)}
        adjusted = bridge(row, self.accounts.company_kind)["adjusted_net_debt"]
        self.values["adjusted_enterprise_value"] = round(cap + adjusted) if cap and adjusted is not None else None
        self.values |= {name: compute(name, priced) for name in PRICE_RATIOS}
        if cap is None:
            self._missing("market_cap", "Market cap, and all that needs it, is null: there is no share count.")
        elif enterprise is None:
            self._missing(
                "enterprise_value",
                "Enterprise value is null: debt or cash is not reported. The company may have no debt.",
            )

    def _caveat(self, text: str, fields: tuple[str, ...] = PRICED) -> None:
        self.notes.append(Note(text, "caveat", fields))

    def _missing(self, field: str, text: str) -> None:
        self.notes.append(Note(text, "missing", [name for name in PRICED if field in rests_on(name)]))

    def _price(self) -> Price:
        as_of = self.context.as_of
        if not as_of:
            with suppress(ToolError):
                quote = self.context.call("get_quote", symbol=self.symbol).result
                if quote.values.get("price"):
                    return self._quoted(quote, quote.values["price"], quote.source.as_of or quote.source.retrieved_at)
        try:
            start = as_of - timedelta(days=30) if as_of else None
            history = self.context.call("get_price_history", symbol=self.symbol, start=start).result
        except ToolError as failure:
            raise NoValuation(f"there is no price. {failure}") from None
        if not history.rows:
            raise NoValuation("there is no price.")
        return self._quoted(history, history.rows[-1]["close"], history.rows[-1]["key"])

    def _quoted(self, result: Result, amount: float, moment: str) -> Price:
        self.notes += of_kind(result.notes, "sample", "stale", "fallback")
        values = result.values
        return Price(amount, values.get("currency"), moment[:10], values.get("market_cap"), result.source.sample)

    def _period_of(self, price: Price) -> Row:
        """The latest period that was known when the price was set."""
        rows = self.accounts.rows
        lag = 0 if rows[0]["period_end"] <= price.day else REPORTING_DAYS
        row = next((row for row in rows if days_from(row["period_end"], price.day) >= lag), None)
        if row is None:
            raise NoValuation(f"the price, from {price.day}, is much older than the statements.")
        age = days_from(row["period_end"], price.day)
        apart = f"the statements end on {row['period_end']}, {age} days before the price."
        if age > TOO_OLD_DAYS:
            raise NoValuation(apart)
        self.values["valuation_period"] = row["key"]
        if row is not rows[0]:
            self._caveat(
                f"The price is from {price.day}, so the multiples use {row['key']}, not {rows[0]['key']}.", PRICED[1:]
            )
        elif age > AGEING_DAYS:
            self._caveat(f"The multiples may be out of date: {apart}", PRICED[1:])
        return row

    def _exchange_rate(self, quoted_in: str, price: Price) -> float:
        currency = self.accounts.currency
        if not quoted_in or not currency:
            raise NoValuation("the currency of the price or of the statements is not known.")
        if quoted_in == currency:
            return 1
        try:
            found = self.context.call("get_fx_rate", base=quoted_in, quote=currency, on=price.day).result.values
        except ToolError as failure:
            raise NoValuation(f"the price is in {price.currency} and the statements in {currency}. {failure}") from None
        self._caveat(f"The price in {price.currency} is converted at {found['rate']:.6g} {currency} per {quoted_in}.")
        return found["rate"]

    def _shares(self, row: Row) -> Number:
        balance = self.accounts.balance
        counted = balance.values.get("shares_outstanding") if balance and row is self.accounts.rows[0] else None
        average = row.get("shares_diluted")
        # A cover page may count only one class of stock, or be tagged at the wrong scale.
        if counted and not (average and not 0.75 < counted / average < 10):
            return counted
        return average

    def _listed_shares_per_share(self, price: Price, market_cap: Number) -> float:
        """How many of the quoted shares make one share of the statements. `market_cap` takes it to be one."""
        self._check_not_older_than_share_basis(price)
        if self.adr_ratio and self.accounts.income.source.provider != "sec":
            raise NoValuation("an ADR ratio needs the SEC's statements; other providers may already count in ADRs.")
        listed = self._splits_since_filing(price) / (self.adr_ratio or 1)
        basis = ShareBasis(self.context, self.symbol, self.accounts.income, self.accounts.balance)
        check = basis.why_implausible if self.adr_ratio else basis.why_not_the_listed_share
        if reason := check(market_cap and market_cap * listed):
            self.notes.append(ASK_FOR_RATIO)
            raise NoValuation(reason)
        if self.adr_ratio:
            self._caveat(f"One ADR is taken to be {self.adr_ratio:g} ordinary shares, as given.")
        elif ONE_OF_SEVERAL_CLASSES.fullmatch(self.symbol):
            self._caveat(f"The shares of every class are taken to be worth as much as those of {self.symbol}.")
        return listed

    def _check_not_older_than_share_basis(self, price: Price) -> None:
        since = self.accounts.income.values.get("share_basis_since")
        if since and price.day < since:
            raise NoValuation(f"the price, from {price.day}, may predate a split that the statements reflect.")

    def _splits_since_filing(self, price: Price) -> float:
        """A split reaches the SEC's figures only with the next report. Other providers restate theirs at once."""
        source = self.accounts.income.source
        try:
            splits = self.context.call("get_splits", symbol=self.symbol).result.rows
        except ToolError:
            self._caveat("No provider lists splits, so any between the statements and the price is missed.")
            return 1
        if source.provider != "sec":
            if any(split["key"] > price.day for split in splits):
                raise NoValuation(f"the price, from {price.day}, predates a split.")
            return 1
        ratio = math.prod(split["ratio"] for split in splits if (source.as_of or "") < split["key"] <= price.day)
        if ratio != 1:
            self._caveat(
                f"Each share has become {ratio:g} since the last filing. The multiples allow for that; "
                "shares and eps_diluted are as filed.",
                (*PRICED, "shares", "eps_diluted"),
            )
        return ratio
