"""Ratios and growth for one period. Each is None when an input is missing or the divisor is not positive."""

from __future__ import annotations

from agent.analysis.accounts import Accounts
from agent.evidence.result import Row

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
MULTIPLES = ("current_ratio", "quick_ratio", "debt_to_equity", "net_debt_to_ebitda", "interest_coverage")


def over(top: Number, bottom: Number) -> Number:
    return top / bottom if top is not None and bottom is not None and bottom > 0 else None


def less(first: Number, second: Number) -> Number:
    return first - second if first is not None and second is not None else None


def plus(first: Number, second: Number) -> Number:
    return first + second if first is not None and second is not None else None


def times(first: Number, second: Number) -> Number:
    return first * second if first is not None and second is not None else None


def liquid_assets(row: Row) -> Number:
    return plus(row.get("cash"), row.get("short_term_investments") or 0)


def net_debt(row: Row) -> Number:
    return less(row.get("total_debt"), liquid_assets(row))


def ratios(accounts: Accounts, row: Row) -> dict[str, Number]:
    """Flows are set against the average of the opening and closing balance, and a quarter's flows are annualised."""
    opening = accounts.before(row, 1 / accounts.periods_a_year)

    def yearly(name: str) -> Number:
        return times(row.get(name), accounts.periods_a_year)

    def average(*names: str) -> Number:
        balances = [ends.get(name) for ends in (opening, row) for name in names]
        return None if None in balances else sum(filter(None, balances)) / 2

    def margin(name: str) -> Number:
        return over(row.get(name), row.get("revenue"))

    tax_rate = over(row.get("income_tax"), row.get("income_before_tax"))
    after_tax = 1 - min(max(tax_rate or 0, 0), 1) if row.get("income_tax") is not None else None
    return {
        "gross_margin": margin("gross_profit"),
        "operating_margin": margin("operating_income"),
        "ebitda_margin": margin("ebitda"),
        "net_margin": margin("net_income"),
        "free_cash_flow_margin": margin("free_cash_flow"),
        "return_on_equity": over(yearly("net_income"), average("total_equity")),
        "return_on_assets": over(yearly("net_income"), average("total_assets")),
        "return_on_invested_capital": over(
            times(yearly("operating_income"), after_tax), average("total_equity", "total_debt")
        ),
        "effective_tax_rate": tax_rate,
        "payout_ratio": over(row.get("dividends_paid"), row.get("net_income")),
        "current_ratio": over(row.get("current_assets"), row.get("current_liabilities")),
        "quick_ratio": over(plus(liquid_assets(row), row.get("receivables")), row.get("current_liabilities")),
        "debt_to_equity": over(row.get("total_debt"), row.get("total_equity")),
        "net_debt_to_ebitda": over(net_debt(row), yearly("ebitda")),
        "interest_coverage": over(row.get("operating_income"), row.get("interest_expense")),
        "asset_turnover": over(yearly("revenue"), average("total_assets")),
        "inventory_turnover": over(yearly("cost_of_revenue"), average("inventory")),
        "days_receivable": times(365, over(average("receivables"), yearly("revenue"))),
        "days_inventory": times(365, over(average("inventory"), yearly("cost_of_revenue"))),
        "days_payable": times(365, over(average("accounts_payable"), yearly("cost_of_revenue"))),
    }


def ratio_unit(name: str) -> str:
    if name.startswith("days_"):
        return "days"
    return "multiple" if name in MULTIPLES or name.endswith("_turnover") else "fraction"


def growth(accounts: Accounts, row: Row) -> dict[str, Number]:
    """Against the same period a year before."""
    before = accounts.before(row, 1)
    return {f"{name}_growth": less(over(row.get(name), before.get(name)), 1) for name in GROWING}


def compound_growth(accounts: Accounts, row: Row, name: str, years: int) -> Number:
    multiple = over(row.get(name), accounts.before(row, years).get(name))
    return multiple ** (1 / years) - 1 if multiple and multiple > 0 else None
