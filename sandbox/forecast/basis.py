"""All that a model takes from outside: the filed history, and the facts of the market. It is stored as JSON."""

from __future__ import annotations

from datetime import date

from pydantic import BaseModel


class Filing(BaseModel, frozen=True):
    form: str = ""
    filed: str = ""
    url: str


class Figures(BaseModel):
    """One period as filed. `amounts`, `doubts` and `filed_in`, a position among the basis's filings, are by line."""

    key: str
    end: date
    amounts: dict[str, float]
    doubts: dict[str, str] = {}
    filed_in: dict[str, int] = {}


class Observed(BaseModel):
    """A default that was found in the data. `origin` says where, as a sentence."""

    value: float
    origin: str
    doubt: str = ""


class Basis(BaseModel):
    """`history` is oldest first, and its last year has all three statements.

    `latest` is the newest balance sheet, for the net debt. `segments` maps a key to the member as printed. `observed`
    holds `shares`, and `price`, `risk_free_rate`, `beta` and `trailing_growth` where they were found. `today` is the
    default valuation date, and `remarks` are what a reader should know of the data. `notices` warn of sample or
    stale data.
    """

    symbol: str
    name: str = ""
    currency: str
    company_kind: str | None = None
    provider: str = ""
    today: date
    history: list[Figures]
    latest: Figures
    segments: dict[str, str] = {}
    observed: dict[str, Observed] = {}
    filings: list[Filing] = []
    remarks: list[str] = []
    notices: list[str] = []

    @property
    def has_gross_profit(self) -> bool:
        return "gross_profit" in self.history[-1].amounts
