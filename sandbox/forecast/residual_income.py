"""The value of a bank's or an insurer's equity: its book value, and what it earns beyond the cost of that equity."""

from __future__ import annotations

from dataclasses import dataclass

from sandbox.forecast.errors import ForecastError


@dataclass(frozen=True)
class ResidualIncome:
    """The return, on opening book value, goes in equal steps to the long-run one. Income falls at each year's end."""

    book_value: float
    return_on_equity: float
    long_run_return: float
    payout_ratio: float
    cost_of_equity: float
    terminal_growth: float
    years: int

    def __post_init__(self) -> None:
        if self.cost_of_equity <= self.terminal_growth:
            rates = f"{self.cost_of_equity:.2%}, must exceed terminal growth, {self.terminal_growth:.2%}"
            raise ForecastError(f"The cost of equity, {rates}.", "terminal_growth")

    def schedule(self) -> list[dict[str, float]]:
        rows, book = [], self.book_value
        for year in range(1, self.years + 1):
            rate = self.return_on_equity + (self.long_run_return - self.return_on_equity) * year / self.years
            income = rate * book
            residual = income - self.cost_of_equity * book
            book += income - self.payout_ratio * max(income, 0)
            row = {"return_on_equity": rate, "net_income": income, "residual_income": residual, "book_value": book}
            rows.append(row | {"present_value": residual / (1 + self.cost_of_equity) ** year})
        return rows

    def totals(self) -> dict[str, float]:
        rows, cost = self.schedule(), self.cost_of_equity
        terminal = (self.long_run_return - cost) * rows[-1]["book_value"] / (cost - self.terminal_growth)
        parts = {
            "present_value_of_residual_income": sum(row["present_value"] for row in rows),
            "present_value_of_terminal": terminal / (1 + cost) ** self.years,
        }
        return parts | {"equity_value": self.book_value + sum(parts.values())}
