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
    ],
)
def test_an_admins_price_holds_under_another_name_for_the_same_model(asked, answered, cost):
    price(asked, 2)
    charge = Charge(uuid.uuid4(), None, "1", "answer", asked)
    record(charge, reserve(charge, Usage(10, 10)).entry_id, answered, Usage(1_000_000), "done")
    assert LedgerEntry.objects.get().cost_usd == cost


def test_a_prompt_cannot_slip_past_a_budget_as_a_free_cache_write():
    price("house-model", 10)
    Budget.objects.create(scope="site", limit_usd=Decimal("0.99"))
    with pytest.raises(OverBudget):
        reserve(Charge(uuid.uuid4(), None, "1", "answer", "house-model"), Usage(0, 10, 0, 100_000))
