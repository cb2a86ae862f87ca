"""What a reader should be warned of. Each check is a formula, so that the workbook repeats it as inputs change."""

from __future__ import annotations

from dataclasses import dataclass

from sandbox.forecast.expressions import Expression, parse
from sandbox.forecast.model import Model


@dataclass(frozen=True)
class Check:
    """`fails` is a formula. If the check is `yearly`, it fails when that holds in any forecast year."""

    label: str
    fails: str
    warning: str
    yearly: bool = False

    @property
    def expression(self) -> Expression:
        return parse(self.fails)


CHECKS = (
    Check("The balance sheet balances", "abs(imbalance) > 1", "The balance sheet does not balance.", yearly=True),
    Check(
        "Cash stays positive",
        "cash < 0",
        "Cash goes negative: the plan needs more borrowing or smaller payouts. No funding is assumed.",
        yearly=True,
    ),
    Check(
        "Operating expenses stay positive",
        "operating_expenses < 0",
        "The operating margin is so high that operating expenses are negative.",
        yearly=True,
    ),
    Check(
        "The inputs allow a value",
        "0 if can_value else 1",
        "There is no value unless the discount rate is positive and exceeds terminal growth.",
    ),
    Check("There is a share count", "0 if shares > 0 else 1", "There is no value per share unless shares are given."),
    Check(
        "The discount rate is well above growth",
        "discount_rate - implied_terminal_growth < 0.01999 if known(implied_terminal_growth) else 0",
        "Terminal growth is within two points of the discount rate, so a small change in either moves the value a lot.",
    ),
    Check(
        "The terminal value is under 75% of the worth",
        "terminal_share > 0.75 if known(terminal_share) else 0",
        "The terminal value is over 75% of the enterprise value, so the result rests on the years after the forecast.",
    ),
    Check(
        "The business ends up earning cash",
        "terminal_cash_flow < 0",
        "Cash flow is still negative after the forecast, so the terminal value means little. Review the margins.",
    ),
    Check(
        "The equity is worth something",
        "equity_value < 0 if can_value else 0",
        "Enterprise value is below net debt, so on these assumptions the shares are worth nothing.",
    ),
)


def warnings(model: Model) -> list[str]:
    found = []
    for check in CHECKS:
        if check.yearly:
            failed = [year for year in model.grid.future if model.values.compute(check.expression, year)]
            found += [f"{model.grid.years[year].key}: {check.warning}" for year in failed[:1]]
        elif model.values.compute(check.expression):
            found.append(check.warning)
    return found
