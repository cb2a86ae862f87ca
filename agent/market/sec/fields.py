"""How each line of the three statements is made where a filer does not tag it outright."""

from __future__ import annotations

from collections.abc import Callable

from agent.market.sec.debt import Lookup, debt
from agent.market.sec.figures import Figure, total
from sandbox.vocabulary.formulas import compute, inputs_of
from sandbox.vocabulary.measures import MEASURES


def field(name: str, get: Lookup) -> Figure | None:
    if MEASURES[name].formula:
        return compute(name, {line: field(line, get) for line in inputs_of(name)})
    return RULES[name](get) if name in RULES else get(name)


def _plus(first: Figure | None, second: Figure | None) -> Figure | None:
    return first + second if first and second else None


def _minus(first: Figure | None, second: Figure | None) -> Figure | None:
    return first - second if first and second else None


def _but(figure: Figure | None, caveat: str) -> Figure | None:
    return figure.but(caveat) if figure else None


def _revenue(get: Lookup) -> Figure | None:
    # A bank's revenue from contracts with customers is only its fees.
    tagged, bank = get("revenue"), _plus(get("net_interest_income"), get("noninterest_income"))
    if bank and (not tagged or "FromContract" in tagged.terms[0][1].concept):
        return bank.but("net interest income plus noninterest income")
    return tagged or total(get("goods_revenue"), get("services_revenue"))


def _cost_of_revenue(get: Lookup) -> Figure | None:
    return (
        get("cost_of_revenue")
        or _minus(_revenue(get), get("gross_profit"))
        or total(get("cost_of_goods"), get("cost_of_services"))
    )


def _gross_profit(get: Lookup) -> Figure | None:
    tagged, revenue = get("gross_profit"), _revenue(get)
    computed = _but(_minus(revenue, _cost_of_revenue(get)), "revenue less the tagged cost of revenue")
    if not (tagged and revenue and computed) or abs(tagged.value - computed.value) <= abs(revenue.value) * 0.002:
        return tagged or computed
    # A filer that has since given revenue and cost again without it no longer stands by its old definition.
    if min(fact.filed for _, fact in computed.terms) > max(fact.filed for _, fact in tagged.terms):
        return computed
    return tagged.but("as filed, but not revenue less cost of revenue, so the three are not on one basis")


def _overheads(get: Lookup) -> Figure | None:
    return (
        get("selling_general_and_administrative")
        or _plus(get("selling"), get("administrative"))
        or _but(get("administrative"), "general and administrative alone, as no selling expense is tagged")
    )


def _net_income(get: Lookup) -> Figure | None:
    return (
        get("net_income")
        or _minus(get("group_profit"), get("minority_profit"))
        or _but(get("net_income_to_common"), "after any preferred dividends")
        or _but(get("group_profit"), "includes any noncontrolling interests")
    )


def _depreciation_and_amortization(get: Lookup) -> Figure | None:
    line, depreciation = get("depreciation_and_amortization"), get("depreciation")
    # A total that is well below depreciation alone is some other line under the total's concept.
    if line and not (depreciation and line.value < 0.9 * depreciation.value):
        return line
    parts = _but(_plus(depreciation, get("amortization")), "D&A is the sum of two tagged parts; no total is tagged")
    return parts or _but(depreciation, "D&A is depreciation alone, as no amortization is tagged")


def _cash(get: Lookup) -> Figure | None:
    return get("cash") or _but(get("cash_with_restricted"), "includes any restricted cash") or get("cash_on_hand")


def _short_term_investments(get: Lookup) -> Figure | None:
    return (
        get("short_term_investments")
        or _minus(get("cash_and_investments"), get("cash"))
        or _but(get("current_debt_securities"), "debt securities alone")
    )


def _equity(get: Lookup) -> Figure | None:
    return (
        get("total_equity")
        or _minus(get("group_equity"), get("minority_interest"))
        or _but(get("group_equity"), "includes any noncontrolling interests")
    )


def _liabilities(get: Lookup) -> Figure | None:
    equity = get("group_equity") or (get("total_equity") and total(get("total_equity"), get("minority_interest")))
    rest = _minus(get("total_assets"), equity and total(equity, get("temporary_equity")))
    return get("total_liabilities") or _but(rest, "assets less equity")


def _operating_cash_flow(get: Lookup) -> Figure | None:
    caveat = "cash generated from operations, the only such line tagged, which may be before interest and tax"
    return get("operating_cash_flow") or _but(get("cash_from_operations"), caveat)


RULES: dict[str, Callable[[Lookup], Figure | None]] = {
    "revenue": _revenue,
    "cost_of_revenue": _cost_of_revenue,
    "gross_profit": _gross_profit,
    "selling_general_and_administrative": _overheads,
    "net_income": _net_income,
    "cash": _cash,
    "short_term_investments": _short_term_investments,
    "short_term_debt": lambda get: debt(get).short,
    "long_term_debt": lambda get: debt(get).long,
    "total_debt": lambda get: debt(get).total,
    "total_liabilities": _liabilities,
    "total_equity": _equity,
    "depreciation_and_amortization": _depreciation_and_amortization,
    "operating_cash_flow": _operating_cash_flow,
}
