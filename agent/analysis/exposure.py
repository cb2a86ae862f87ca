"""A portfolio as a whole: its net asset value, its exposure, and how much of it could not be priced."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from agent.analysis.histories import History
from agent.evidence.result import Result
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

# Wide enough for dividends and for a broker's own exchange rate.
SAME_PRICE_WITHIN = 1.5


@dataclass
class Exposure:
    """`weights` are the priced holdings' shares of net asset value. They are empty where that is not known.

    `unpriced_weight` counts short positions as well as long ones, so that they do not hide each other.
    """

    unpriced: list[str]
    weights: dict[str, float] = field(default_factory=dict)
    net_asset_value: float | None = None
    gross: float | None = None
    net: float | None = None
    unpriced_weight: float | None = None

    def summary(self) -> dict[str, Any]:
        worth, share = self.net_asset_value, self.unpriced_weight
        return {
            "net_asset_value": worth,
            "gross_exposure": self.gross,
            "net_exposure": self.net,
            "unpriced": some_of(self.unpriced, 12) or None,
            "unpriced_weight": share,
            "unpriced_value": None if worth is None or share is None else round(worth * share, 8),
        }

    def warnings(self) -> list[str]:
        if not self.unpriced:
            return []
        share = self.unpriced_weight
        part = "A part of unknown size" if share is None else f"{share:.1%} of net asset value"
        return [
            Note(f"{part} could not be priced: {some_of(self.unpriced, 12)}.", "caveat"),
            Note("Say in the answer's first sentence how much could not be priced.", "advice"),
        ]


def stated_exposure(statement: Result, priced: Collection[str]) -> Exposure | None:
    """From the file's own values or weights."""
    shares = {row["key"]: row["nav_weight"] for row in statement.rows if row.get("nav_weight") is not None}
    if "net_asset_value" not in statement.values:
        return None  # Evidence that was stored by an earlier version.
    unpriced = [row["key"] for row in statement.rows if row["key"] not in priced]
    return _from_shares(shares, unpriced, statement.values["net_asset_value"]) if shares else Exposure(unpriced)


def valued_exposure(statement: Result, values: dict[str, float]) -> Exposure:
    """From quantities at their last close. The whole is unknown if a holding or the cash has no value."""
    unpriced = [row["key"] for row in statement.rows if row["key"] not in values]
    unconverted = not statement.values.get("currency") and "currency" in statement.rows[0]
    worth = sum(values.values()) + (statement.values.get("cash") or 0)
    if unpriced or unconverted or worth <= 0:
        return Exposure(unpriced)
    return _from_shares({name: value / worth for name, value in values.items()}, [], worth)


def _from_shares(shares: dict[str, float], unpriced: list[str], worth: float | None) -> Exposure:
    return Exposure(
        unpriced,
        weights={name: share for name, share in shares.items() if name not in unpriced},
        net_asset_value=worth,
        gross=sum(map(abs, shares.values())),
        net=sum(shares.values()),
        unpriced_weight=sum(abs(shares[name]) for name in unpriced),
    )


def other_listings(statement: Result, histories: Iterable[History]) -> list[str]:
    """A warning where a ticker's price is far from the file's. TSCO is Tesco in London and Tractor Supply in New York.

    `histories` are in the statement's currency.
    """
    rows, day = {row["key"]: row for row in statement.rows}, statement.values.get("as_of") or str(date.max)
    apart = []
    for history in histories:
        row = rows[history.name]
        value = row.get("converted_value", row["market_value"])
        if statement.values.get("currency") and value and row["quantity"]:
            then = next((price for each, price in reversed(history.prices.items()) if each <= day), None)
            ratio = then and value / row["quantity"] / then
            if ratio and not 1 / SAME_PRICE_WITHIN < ratio < SAME_PRICE_WITHIN:
                apart.append(history.name)
    warning = (
        f"The market's price is far from the file's for {some_of(apart, 12)}, which may be another company's ticker. "
        "Add the exchange's suffix, as in TSCO.L."
    )
    return [Note(warning, "suspect")] if apart else []
