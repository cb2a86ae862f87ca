"""The cash flow statement's lines, where a filer does not tag one outright or tags only a part of it."""

from __future__ import annotations

from agent.market.sec.concepts import OTHER_CAPITAL_SPENDING
from agent.market.sec.figures import Figure, amount, distinct_total, minus, noted, plus, total
from agent.market.sec.period_lines import PeriodLines

MORE_ASSETS = ("receivables", "other_receivables", "inventory", "prepaid", "other_assets", "other_capital")
MORE_LIABILITIES = ("payables", "accruals", "accrued_pay", "taxes_payable", "deferred_revenue", "other_liabilities")


def depreciation_and_amortization(get: PeriodLines) -> Figure | None:
    line, depreciation = get("depreciation_and_amortization"), get("depreciation")
    # A total that is well below depreciation alone is some other line under the total's concept.
    if line and not (depreciation and line.value < 0.9 * depreciation.value):
        return line
    parts = noted(plus(depreciation, get("amortization")), "D&A is the sum of two tagged parts; no total is tagged")
    return parts or noted(depreciation, "D&A is depreciation alone, as no amortization is tagged")


def operating_cash_flow(get: PeriodLines) -> Figure | None:
    caveat = "cash generated from operations, the only such line tagged, which may be before interest and tax"
    return get("operating_cash_flow") or noted(get("cash_from_operations"), caveat)


def capital_expenditure(get: PeriodLines) -> Figure | None:
    """A line that is smaller than other tagged spending on property cannot be the total of it."""
    line, others = get("capital_expenditure"), distinct_total(*get.each(*OTHER_CAPITAL_SPENDING))
    if not others or amount(line) >= others.value:
        return line
    # A note may break the same spending down on another basis. The total of investing shows whether it is the same.
    invested = -amount(get("investing_cash_flow"))
    if line and line.value >= 0.8 * others.value and invested < line.value + others.value / 2:
        return line
    parts = distinct_total(line, others, get("other_property_purchases"))
    return (
        parts.but("adds up the kinds of spending on property that are tagged")
        if parts and len(parts.terms) > 1
        else parts
    )


def change_in_working_capital(get: PeriodLines) -> Figure | None:
    """Its effect on cash: positive when working capital fell."""
    if used := get("working_capital_used"):
        return -used
    assets, liabilities = (total(*(get(f"more_{line}") for line in side)) for side in (MORE_ASSETS, MORE_LIABILITIES))
    caveat = "adds up the changes that have standard tags, and misses any under the company's own"
    return noted(minus(liabilities, assets), caveat)
