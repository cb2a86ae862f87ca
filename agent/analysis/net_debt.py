"""The bridge from the value of a business to that of its common shares."""

from __future__ import annotations

from agent.evidence.result import Row
from sandbox.vocabulary.formulas import compute
from sandbox.vocabulary.measures import MEASURES

DEDUCTED = ("cash", "short_term_investments", "long_term_investments")
SUBTOTALS = ("total_debt", "net_debt", "adjusted_net_debt")
# In the order in which a report shows them. The formulas of the totals are in the vocabulary.
BRIDGE = (
    "total_debt",
    "cash",
    "short_term_investments",
    "net_debt",
    "long_term_investments",
    "lease_liabilities",
    "preferred_stock",
    "minority_interest",
    "adjusted_net_debt",
)
METHOD = (
    "Adjusted net debt is net debt less long-term investments, plus leases, preferred stock and minority interests, "
    "at book value. One of these four that is not reported counts as nothing."
)


def bridge(balances: Row, company_kind: str | None = None) -> Row:
    """Each line of `BRIDGE` for one balance sheet, reported or forecast. Both totals are None without debt and cash."""
    lines = {name: balances.get(name) for name in BRIDGE} | {"net_debt": compute("net_debt", balances)}
    applies = company_kind not in MEASURES["adjusted_net_debt"].not_for
    return lines | {"adjusted_net_debt": compute("adjusted_net_debt", balances) if applies else None}
