"""The balance sheet's lines, other than debt, where a filer does not tag one outright."""

from __future__ import annotations

from agent.market.sec.figures import Figure, agree, amount, distinct_total, less, minus, noted, plus, total
from agent.market.sec.period_lines import PeriodLines

WITH_MINORITIES = "includes any noncontrolling interests"


def cash(get: PeriodLines) -> Figure | None:
    return (
        get("cash")
        or noted(get("cash_with_restricted"), "includes any restricted cash")
        or get("bank_cash")
        or (get("cash_on_hand") and total(get("cash_on_hand"), get("cash_equivalents")))
    )


def short_term_investments(get: PeriodLines) -> Figure | None:
    line, trading = get("short_term_investments"), get("current_trading_securities")
    whole = minus(get("cash_and_investments"), get("cash"))
    if line and "AvailableForSale" not in line.terms[0][1].concept:
        return line
    # Trading securities are often tagged in a note, whether or not they are current.
    beside = distinct_total(line or get("current_debt_securities"), get("current_held_securities"))
    with_trading = distinct_total(beside, trading)
    if whole:
        return next((figure for figure in (line, with_trading) if agree(figure, whole)), whole)
    if trading and "Current" in trading.terms[0][1].concept:
        return with_trading
    if beside and not line:
        return beside.but("debt securities alone")
    return beside or get("other_short_term_investments")


def inventory(get: PeriodLines) -> Figure | None:
    parts = total(*get.each("finished_goods", "work_in_process", "raw_materials"))
    return get("inventory") or noted(parts, "the kinds of inventory that are tagged, as their total is not")


def lease_liabilities(get: PeriodLines) -> Figure | None:
    both = get("lease_liabilities") or plus(get("current_leases"), get("noncurrent_leases"))
    return both or noted(get("noncurrent_leases"), "the noncurrent part alone, as no current part is tagged")


def loans(get: PeriodLines) -> Figure | None:
    allowance = get("loan_allowance")
    return get("loans") or minus(get("gross_loans"), -allowance if allowance and allowance.value < 0 else allowance)


def deposits(get: PeriodLines) -> Figure | None:
    return get("deposits") or plus(get("interest_bearing_deposits"), get("noninterest_bearing_deposits"))


def total_assets(get: PeriodLines) -> Figure | None:
    return get("total_assets") or noted(get("liabilities_and_equity"), "the total of liabilities and equity")


def total_equity(get: PeriodLines) -> Figure | None:
    parent, group, minority = get.each("total_equity", "group_equity", "minority_interest")
    return parent or minus(group, minority) or noted(group, WITH_MINORITIES)


def minority_interest(get: PeriodLines) -> Figure | None:
    rest = minus(get.beside_assets("group_equity"), get.beside_assets("total_equity"))
    return get("minority_interest") or (rest if amount(rest) else None)


def total_liabilities(get: PeriodLines) -> Figure | None:
    assets, tagged = total_assets(get), get("total_liabilities")
    equity = all_equity(get)
    rest = noted(equity and less(assets, equity), "assets less equity")
    if tagged and rest and assets and agree(tagged, assets, 0.0001) and amount(equity) > 0.001 * assets.value:
        return rest  # The total of liabilities and equity has been tagged as liabilities.
    return tagged or rest


def all_equity(get: PeriodLines) -> Figure | None:
    """Whatever stands between liabilities and the foot of the balance sheet, on the same basis as total assets."""
    group, parent, minority, temporary = (
        get.beside_assets(line) or get(line)
        for line in ("group_equity", "total_equity", "minority_interest", "temporary_equity")
    )
    equity = group or (parent and total(parent, minority))
    return equity and total(equity, temporary)
