"""Whether a company is a bank, an insurer or a REIT, judged by what its latest statements are made of."""

from __future__ import annotations

from agent.market.sec.concepts import ANCHORS
from agent.market.sec.facts import Facts, Span, days_between

GENERAL = "general"


def company_kind(facts: Facts) -> str:
    """`bank`, `insurer`, `reit` or `general`. A lender that takes no deposits counts as a bank."""
    flows = [span for line in (*ANCHORS, "net_interest_income") for span in facts.line(line)]
    # A quarterly report is condensed, so the latest year is judged if there is one.
    latest = max(flows, default=("", 0))
    period = max((span for span in flows if span[1] == 4 and days_between(span[0], latest[0]) < 370), default=latest)
    day = period[0], 0

    def size(span: Span, *lines: str) -> float:
        return max((abs(filed[-1].value) for line in lines if (filed := facts.line(line).get(span))), default=0)

    assets, revenue = size(day, "total_assets"), size(period, "revenue")
    lends = size(period, "net_interest_income") > 0.25 * revenue and size(
        period, "noninterest_income", "provision_for_credit_losses"
    )
    if lends or size(day, "deposits", "interest_bearing_deposits") > 0.2 * assets > 0:
        return "bank"
    if (
        size(period, "premiums_earned", "claims_incurred", "medical_claims") > 0.33 * revenue
        or size(day, "insurance_reserves") > 0.25 * assets > 0
    ):
        return "insurer"
    lets = size(period, "rental_income") > 0.5 * revenue and not size(period, "gross_profit")
    return "reit" if lets or size(day, "real_estate") > 0.4 * assets > 0 else GENERAL
