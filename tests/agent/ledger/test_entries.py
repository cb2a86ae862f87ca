import uuid
from decimal import Decimal

import pytest

from agent.ledger.entries import Charge, OverBudget, record, reserve
from agent.ledger.prices import Usage
from agent.models import Budget, LedgerEntry, Price

pytestmark = pytest.mark.django_db


def price(model, per_million):
    Price.objects.create(model=model, input=per_million, output=0, cache_read=0, cache_write=0, cache_write_1h=0)


@pytest.mark.parametrize(
    ("asked", "answered", "cost"),
    [
        ("claude-opus-4-8", "claude-opus-4-8-20260101", 2),
        ("house-model", "vendor/house-model-v2", 2),
        ("house-model", "claude-opus-4-8", 5),
        ("anthropic/claude-haiku-4.5", "claude-haiku-4-5-20251001", 2),
        ("claude-haiku-4-5", "anthropic/claude-4.5-haiku-20251001", 2),
    ],
)
def test_an_admins_price_holds_under_another_name_for_the_same_model(asked, answered, cost):
    price(asked, 2)
    charge = Charge(uuid.uuid4(), None, "1", "answer", asked)
    record(charge, reserve(charge, Usage(10, 10)).entry_id, answered, Usage(1_000_000), "done")
    assert LedgerEntry.objects.get().cost_usd == cost


def test_a_refusal_says_how_much_is_needed_and_that_much_is_enough():
    # 100,000 tokens in at $4 a million, and the least useful 1,000 out at $20.
    charge, most = Charge(uuid.uuid4(), None, "1", "answer", "claude-opus-5-6"), Usage(100_000, 32_000)
    Budget.objects.create(scope="site", limit_usd=Decimal("0.359"))
    with pytest.raises(OverBudget, match=r"needs at least \$0.42, and \$0.35 is left"):
        reserve(charge, most)
    Budget.objects.update(limit_usd=Decimal("0.42"))
    assert "needed up to $1.04" in reserve(charge, most).cut_by


def test_a_late_write_from_mid_stream_does_not_reopen_an_entry():
    charge = Charge(uuid.uuid4(), None, "1", "answer", "claude-opus-5-6")
    entry_id = reserve(charge, Usage(10, 10)).entry_id
    record(charge, entry_id, "", Usage(10, 9), "stopped")
    record(charge, entry_id, "", Usage(10, 5), "open")
    assert LedgerEntry.objects.values_list("outcome", "output_tokens").get() == ("stopped", 9)


def test_a_prompt_cannot_slip_past_a_budget_as_a_free_cache_write():
    price("house-model", 10)
    Budget.objects.create(scope="site", limit_usd=Decimal("0.99"))
    with pytest.raises(OverBudget):
        reserve(Charge(uuid.uuid4(), None, "1", "answer", "house-model"), Usage(0, 10, 0, 100_000))
