import asyncio
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from agent import runs
from agent.ledger.entries import Totals
from agent.models import Budget, LedgerEntry, Price, Run
from agent.runs.rounds import play
from tests.support.messages import say, thinking
from tests.support.runs import answer

pytestmark = pytest.mark.django_db(transaction=True)
USAGE = {
    "input_tokens": 1_000,
    "output_tokens": 500,
    "cache_read_input_tokens": 2_000,
    "cache_creation_input_tokens": 400,
}


@pytest.fixture
def user(django_user_model):
    return django_user_model.objects.create_user("analyst")


@pytest.mark.parametrize(("model", "cost"), [("claude-opus-5-6", "0.0164"), ("claude-opus-4-8", "0.021")])
def test_a_call_costs_its_list_price(claude, monkeypatch, model, cost):
    monkeypatch.setenv("VQUANT_MODEL", model)
    claude.script = [say("Yes.", usage=USAGE)]
    assert Totals.of_run(answer().id) == Totals(1_000, 500, 2_000, 400, Decimal(cost))


def test_an_unknown_price_is_unknown_and_still_counts_against_the_budget(claude, monkeypatch):
    monkeypatch.setenv("VQUANT_MODEL", "claude-unheard-of")
    claude.script = [say("Yes.", usage=USAGE)]
    assert Totals.of_run(answer().id).cost_usd is None
    assert LedgerEntry.objects.get().counted_usd == Decimal("0.063")

    monkeypatch.setenv("VQUANT_RUN_BUDGET_USD", "0.10")
    refused = answer()
    assert refused.status == "over_budget"
    assert "no known price" in refused.error


def test_an_admins_price_applies_from_then_on(claude):
    claude.script = lambda request: say("Yes.", usage=USAGE)
    before = answer()
    Price.objects.create(model="claude-opus-5-6", input=1, output=2, cache_read=0, cache_write=0, cache_write_1h=0)
    assert [Totals.of_run(run.id).cost_usd for run in (before, answer())] == [Decimal("0.0164"), Decimal("0.002")]


def test_a_users_own_budget_wins_over_the_default_and_last_month_does_not_count(claude, user):
    claude.script = lambda request: say("Yes.")
    Budget.objects.create(scope="user", limit_usd=0)
    assert "your budget of $0.00" in answer(owner_id=user.id).error
    Budget.objects.create(scope="user", user=user, limit_usd=2)
    assert answer(owner_id=user.id).status == "done"
    LedgerEntry.objects.update(counted_usd=2)
    assert answer(owner_id=user.id).status == "over_budget"
    LedgerEntry.objects.update(created_at=timezone.now() - timedelta(days=32))
    assert answer(owner_id=user.id).status == "done"


def searches(claude):
    return ["web_search" in {tool["name"] for tool in request["tools"]} for request in claude.requests]


def test_a_user_with_35_cents_left_is_answered_without_search(claude, user):
    claude.script = [say("Yes.")]
    Budget.objects.create(scope="user", limit_usd=Decimal("0.35"))
    assert (answer(owner_id=user.id).status, searches(claude)) == ("done", [False])


@pytest.mark.parametrize(("setting", "value"), [("VQUANT_RUN_BUDGET_USD", "0.20"), ("VQUANT_WEB_SEARCH", "off")])
def test_an_old_session_goes_without_search_for_as_long_as_it_must(claude, monkeypatch, setting, value):
    claude.script = lambda request: say(thinking("Hm."), "Yes.")
    session = answer().session
    monkeypatch.setenv(setting, value)
    assert answer(session=session).status == "done"
    monkeypatch.delenv(setting)
    assert answer(session=session).status == "done"
    assert searches(claude) == [True, False, True]


def test_a_search_that_was_paused_is_not_resumed_without_its_tool(claude, monkeypatch):
    def pause(request):
        monkeypatch.setenv("VQUANT_RUN_BUDGET_USD", "0.30")
        return say(
            {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}, stop="pause_turn"
        )

    claude.script = [pause, say("Yes.")]
    run = answer()
    assert (run.status, "needs at least" in run.error) == ("over_budget", True)
    assert (answer("Continue.", session=run.session).status, searches(claude)) == ("done", [True, False])


@pytest.mark.parametrize("scope", ["site", "user"])
def test_twenty_runs_racing_for_the_last_dollar_spend_no_more_than_it(claude, user, monkeypatch, scope):
    monkeypatch.setenv("VQUANT_WEB_SEARCH", "off")
    Budget.objects.create(scope=scope, limit_usd=1)
    claude.script = lambda request: say("Yes.", usage={"output_tokens": 12_000})
    racers = [runs.ask("Go", owner_id=user.id) for _ in range(20)]

    async def race():
        await asyncio.gather(*(play(run.id) for run in racers))

    asyncio.run(race())
    assert Decimal("0.9") < Totals.of(LedgerEntry.objects.all()).cost_usd <= 1
    assert set(Run.objects.values_list("status", flat=True)) == {"done", "over_budget"}


def test_deleting_a_session_keeps_its_cost(claude, user):
    claude.script = [say("Yes.", usage=USAGE)]
    runs.delete_session(answer(owner_id=user.id).session)
    assert (Run.objects.count(), LedgerEntry.objects.get(user=user).cost_usd) == (0, Decimal("0.0164"))
