"""Ratios and growth for one period. Each is None when an input is missing or the divisor is not positive."""

from __future__ import annotations

from agent.analysis.accounts import Accounts
from agent.evidence.result import Row
from sandbox.vocabulary.formulas import compute, over
from sandbox.vocabulary.measures import measures_in

Number = float | None
GROWING = (
    "revenue",
    "gross_profit",
    "operating_income",
    "net_income",
    "eps_diluted",
    "operating_cash_flow",
    "free_cash_flow",
    "total_assets",
    "shares_diluted",
)


def ratios(accounts: Accounts, row: Row) -> dict[str, Number]:
    """Flows are set against the average of the opening and closing balance, and a quarter's flows are annualised."""
    opening = accounts.before(row, 1 / accounts.periods_a_year)
    kind = accounts.company_kind
    return {
        ratio.name: None if kind in ratio.not_for else compute(ratio.name, row, opening, accounts.periods_a_year)
        for ratio in measures_in("ratios", company_kind=kind)
    }


def growth(accounts: Accounts, row: Row) -> dict[str, Number]:
    """Against the same period a year before."""
    before = accounts.before(row, 1)
    multiples = {name: over(row.get(name), before.get(name)) for name in GROWING}
    return {f"{name}_growth": None if multiple is None else multiple - 1 for name, multiple in multiples.items()}


def compound_growth(accounts: Accounts, row: Row, name: str, years: int) -> Number:
    multiple = over(row.get(name), accounts.before(row, years).get(name))
    return multiple ** (1 / years) - 1 if multiple and multiple > 0 else None
