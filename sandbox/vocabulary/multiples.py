"""The multiples of a table of comparables, each one field of a row over another. Tools and workbooks both read this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

PRICE, SHARES, MARKET_VALUE = "price", "listed_shares", "market_value"
DEBT, ENTERPRISE_VALUE = "adjusted_net_debt", "adjusted_enterprise_value"
# The last twelve months, a calendar year, and the next twelve months.
BASES = ("ltm", "cy", "ntm")
LABELS = {
    PRICE: "Price",
    SHARES: "Shares",
    MARKET_VALUE: "Market value",
    DEBT: "Adjusted net debt",
    ENTERPRISE_VALUE: "Adjusted EV",
}


@dataclass(frozen=True)
class Multiple:
    """`worth` is what the market pays, and `line` the measure that it pays for."""

    basis: str
    measure: str
    name: str
    worth: str
    line: str
    line_name: str

    @property
    def field(self) -> str:
        return f"{self.basis}_{self.measure}"

    @property
    def line_field(self) -> str:
        return f"{self.basis}_{self.line}"

    @property
    def is_yield(self) -> bool:
        return self.measure.endswith("_yield")

    @property
    def unit(self) -> str:
        return "fraction" if self.is_yield else "multiple"

    @property
    def quotient(self) -> tuple[str, str]:
        return (self.line_field, self.worth) if self.is_yield else (self.worth, self.line_field)

    def of(self, row: Mapping[str, Any]) -> float | None:
        """A yield may be negative. A multiple of a loss, or of a negative enterprise value, means nothing."""
        top, bottom = (row.get(field) for field in self.quotient)
        if top is None or bottom is None or bottom <= 0 or (top <= 0 and not self.is_yield):
            return None
        return top / bottom

    def implied_price(self, row: Mapping[str, Any], level: float | None) -> float | None:
        """The price at which this row's multiple would be `level`. None where no positive price would."""
        line = row.get(self.line_field)
        if not level or level < 0 or not line or line < 0 or row.get(self.worth) is None:
            return None
        worth = line / level if self.is_yield else line * level
        if self.worth == PRICE:
            return worth
        equity = worth - row[DEBT] if self.worth == ENTERPRISE_VALUE else worth
        return equity / row[SHARES] if equity > 0 else None

    def label(self, year: int | None = None) -> str:
        return f"{self.name}, {basis_label(self.basis, year)}"

    def line_label(self, year: int | None = None) -> str:
        return f"{self.line_name}, {basis_label(self.basis, year)}"


MULTIPLES = tuple(
    Multiple(basis, *definition)
    for basis in BASES
    for definition in (
        ("ev_to_sales", "EV/Sales", ENTERPRISE_VALUE, "revenue", "Revenue"),
        ("ev_to_ebitda", "EV/EBITDA", ENTERPRISE_VALUE, "ebitda", "EBITDA"),
        ("pe_ratio", "P/E", PRICE, "eps_diluted", "EPS"),
        ("free_cash_flow_yield", "FCF yield", MARKET_VALUE, "free_cash_flow", "Free cash flow"),
    )
    # No provider has estimates of free cash flow.
    if (basis, definition[3]) != ("ntm", "free_cash_flow")
)


def on_basis(basis: str) -> list[Multiple]:
    return [multiple for multiple in MULTIPLES if multiple.basis == basis]


def basis_label(basis: str, year: int | None = None) -> str:
    return {"ltm": "trailing", "cy": f"calendar {year or 'year'}", "ntm": "forward"}[basis]
