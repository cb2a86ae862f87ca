"""Periods and dates are those on the covers of Apple's and NVIDIA's reports."""

from datetime import date

import pytest

from agent.evidence.fields import Fields
from agent.evidence.store import MemoryStore
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from sandbox.vocabulary.periods import Period


@pytest.fixture
def facts(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")
    store = MemoryStore()

    def of(tool, day=date(2025, 3, 3), **arguments):
        evidence = new_context(Market(day), store, {}).run(tool, arguments)
        assert evidence.result.keyed_by
        return lambda path: Fields(store.get).find(f"{evidence.id}.{path}")

    return of


@pytest.mark.parametrize(
    "tool, field", [("get_income_statement", "revenue"), ("get_balance_sheet", "cash"), ("get_ratios", "net_margin")]
)
def test_a_statements_or_a_ratios_fact_is_complete(facts, tool, field):
    fact = facts(tool, symbol="NVDA")(f"{field}[FY2025]")
    assert (fact.entity, fact.measure.name, fact.period, fact.end) == ("NVDA", field, Period(2025), date(2025, 1, 26))


def test_each_company_in_a_comparison_has_its_own_period(facts):
    find = facts("compare_companies", date(2024, 12, 2), symbols=["AAPL", "NVDA"])
    apple, nvidia = find("revenue[AAPL]"), find("net_margin[NVDA]")
    assert (apple.entity, apple.period.closing, apple.end) == ("AAPL", Period(2024, 4), date(2024, 9, 28))
    assert (nvidia.entity, nvidia.measure.name, nvidia.end) == ("NVDA", "net_margin", date(2024, 10, 27))
