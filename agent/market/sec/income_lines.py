"""The income statement's lines. Where concepts compete for one, the rest of the statement decides between them."""

from __future__ import annotations

from dataclasses import replace

from agent.market.sec.cash_flow_lines import depreciation_and_amortization
from agent.market.sec.figures import Figure, agree, amount, largest, less, minus, noted, plus, total
from agent.market.sec.period_lines import PeriodLines

NOT_FILED = "not a filed figure"
HALF_A_CENT = 0.005


def revenue(get: PeriodLines) -> Figure | None:
    """The first candidate that the statement's costs and profit add up to, or else the first that holds its parts."""
    tagged = get("revenue")
    # Revenue from contracts with customers leaves out interest, rent and premiums.
    contracts = tagged if tagged and "FromContract" in tagged.terms[0][1].concept else None
    bank = plus(get("net_interest_income"), get("noninterest_income"))
    if bank and (contracts or amount(tagged) < 0.9 * bank.value or not tagged):
        return bank.but("net interest income plus noninterest income")
    whole = tagged or total(get("goods_revenue"), get("services_revenue"))
    earned = total(*get.each("rental_income", "premiums_earned", "investment_income"))
    parts = noted(total(contracts, earned), "the sum of the kinds of revenue that are tagged, as their total is not")
    candidates = [figure for figure in (whole, get("industry_revenue"), earned and parts) if figure]
    implied = revenue_implied(get)
    if footing := next((c for c in candidates if any(agree(c, each, 0.001) for each in implied)), None):
        return footing
    if whole and whole.value >= 0.8 * amount(largest(*get.each("rental_income", "premiums_earned"))):
        return whole
    most = largest(*candidates)
    if most and implied and most.value <= implied[0].value <= 1.25 * most.value:
        return implied[0].but(f"derived as total costs plus profit, since no total of revenue is tagged; {NOT_FILED}")
    return most


def revenue_implied(get: PeriodLines) -> list[Figure]:
    """What revenue must be, by each way in which a statement may add up. The likeliest comes first."""
    costs, operating = get("all_costs"), get("operating_income")
    if get.books.company_kind == "insurer":
        sums = [plus(costs, get("income_before_tax")), plus(costs, operating)]
    elif costs:
        sums = [plus(costs, operating)]
    else:
        sums = [plus(get("gross_profit"), get("cost_of_revenue")), plus(get("operating_expenses"), operating)]
        # Operating expenses leave out the cost of revenue in some statements and hold it in others.
        sums = sums[:1] if any(get.each("gross_profit", "cost_of_revenue", "cost_of_goods")) else sums[1:]
    return [figure for figure in sums if figure]


def cost_of_revenue(get: PeriodLines) -> Figure | None:
    return (
        get("cost_of_revenue")
        or minus(revenue(get), get("gross_profit"))
        or total(get("cost_of_goods"), get("cost_of_services"))
    )


def gross_profit(get: PeriodLines) -> Figure | None:
    tagged, sales = get("gross_profit"), revenue(get)
    computed = noted(minus(sales, cost_of_revenue(get)), "revenue less the tagged cost of revenue")
    if not (tagged and sales and computed) or abs(tagged.value - computed.value) <= abs(sales.value) * 0.002:
        return tagged or computed
    # A filer that has since given revenue and cost again without it no longer stands by its old definition.
    if min(fact.filed for _, fact in computed.terms) > max(fact.filed for _, fact in tagged.terms):
        return computed
    return tagged.but("as filed, but not revenue less cost of revenue, so the three are not on one basis")


def overheads(get: PeriodLines) -> Figure | None:
    return (
        get("selling_general_and_administrative")
        or plus(get("selling"), get("administrative"))
        or noted(get("administrative"), "general and administrative alone, as no selling expense is tagged")
    )


def operating_income(get: PeriodLines) -> Figure | None:
    """Untagged, it is worked down from revenue if that leads on to pre-tax income, and otherwise up from there."""
    if get("operating_income") or get.books.company_kind == "insurer":
        return get("operating_income")
    before_tax, gross = get("income_before_tax"), gross_profit(get)
    interest = get("net_nonoperating_interest") or total(get("interest_income"), _negated(get("interest_expense")))
    other = get("nonoperating_income")
    below = [other, plus(other, _negated(get("interest_expense"))), total(interest, get("other_nonoperating_income"))]
    for figure in (
        minus(gross, get("operating_expenses")),
        minus(gross, total(overheads(get), get("research_and_development"))),
        minus(revenue(get), get("all_costs")),
    ):
        if any(agree(plus(figure, each), before_tax, 0.002) for each in below):
            return noted(figure, f"operating income is derived as revenue less operating costs; {NOT_FILED}")
    caveat = "operating income is derived as pre-tax income plus interest expense, so it holds any other income"
    return noted(plus(before_tax, get("interest_expense")), f"{caveat}; {NOT_FILED}")


def net_income(get: PeriodLines) -> Figure | None:
    """The parent's share. EPS times shares decides, since minorities' profit is often tagged with the wrong sign."""
    tagged, group, minority = get.each("net_income", "group_profit", "minority_profit")
    to_common, preferred = get.each("net_income_to_common", "preferred_dividends")

    def proven(figure: Figure | None) -> bool:
        left = less(figure, preferred)
        return agree(figure, to_common, 0.0005) or agree(left, to_common, 0.0005) or fits_eps(get, left, both=True)

    if tagged:
        # Some filers tag the whole group's profit as the parent's.
        rest = minus(tagged, minority) if not group or group.value == tagged.value else None
        # Others tag the profit of continuing operations as the whole.
        if not rest and agree(plus(tagged, get("discontinued_income")), less(group, minority), 0.0005):
            rest = less(group, minority)
        return rest if rest and not proven(tagged) and proven(rest) else tagged
    parent = minus(group, minority)
    if found := next((figure for figure in (parent, group) if proven(figure)), None):
        return found
    if parent and agree(less(parent, preferred), to_common, 0.02):
        return parent
    if to_common:
        return to_common.but("after any preferred dividends")
    if proven(turned := plus(group, minority)):
        return noted(turned, "the profit of noncontrolling interests was tagged with the wrong sign, and mended")
    continuing = total(get("continuing_income"), get("discontinued_income")) if get("continuing_income") else None
    last_resort = continuing if fits_eps(get, continuing, 0.02) else None
    return parent or noted(group or last_resort, "includes any noncontrolling interests")


def fits_eps(get: PeriodLines, earnings: Figure | None, slack: float = 0.0005, *, both: bool = False) -> bool:
    """Whether basic or diluted EPS times shares gives these earnings, to the cent and this share of them besides."""
    pairs = (get.each(f"eps_{basis}", f"shares_{basis}") for basis in ("basic", "diluted"))
    fits = [
        abs(eps.value * shares.value - earnings.value) <= HALF_A_CENT * shares.value + slack * abs(earnings.value)
        for eps, shares in pairs
        if eps and shares and earnings
    ]
    return any(fits) and (all(fits) or not both)


def claims_incurred(get: PeriodLines) -> Figure | None:
    """Health insurers tag their medical costs apart, and may put the total's concept on the remainder."""
    whole, medical, other = get.each("claims_incurred", "medical_claims", "other_claims")
    return whole if whole and whole.value >= amount(medical) else total(medical, whole or other)


def earnings_per_share(get: PeriodLines, basis: str) -> Figure | None:
    """Filed for a year or a quarter. For a fourth quarter or a trailing year it is earnings over average shares."""
    filed, trailing = get(f"eps_{basis}"), not get.is_quarter and get.quarter < 4
    if not trailing and (filed or not (get.is_quarter and get.quarter == 4)):
        return filed
    earnings, shares = get("net_income_to_common") or net_income(get), get(f"shares_{basis}")
    if not (earnings and shares and shares.value > 0):
        return noted(filed, "added up from filed EPS, which is approximate; no share counts are tagged")
    span = "twelve months'" if trailing else "the quarter's"
    method = f"{span.capitalize()} earnings of {earnings.value:,} over {shares.value:,} average shares"
    figure = replace(earnings, value=round(earnings.value / shares.value, 4), method=method)
    return figure.but(f"{span} earnings over their average share count; {NOT_FILED}")


def funds_from_operations(get: PeriodLines) -> Figure | None:
    earnings = get("net_income_to_common") or net_income(get)
    before_gains = plus(earnings, depreciation_and_amortization(get))
    figure = before_gains and less(total(before_gains, get("property_impairment")), get("property_gains"))
    caveat = "derived as net income plus D&A and tagged impairments, less tagged gains on property"
    return noted(figure, f"{caveat}; the company's own FFO will differ")


def _negated(figure: Figure | None) -> Figure | None:
    return -figure if figure else None
