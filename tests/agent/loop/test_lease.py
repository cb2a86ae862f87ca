import contextvars

import pytest
from django.db import OperationalError, transaction
from django.db.models import F

from agent import runs
from agent.analysis.holdings import load_holdings
from agent.database import lease
from agent.evidence.result import Evidence, Result, Source
from agent.evidence.session_store import SessionStore
from agent.models import LedgerEntry, Run
from agent.progress import events
from agent.runs import sweeping
from agent.runs.sweeping import RunState, Sweeper
from agent.tools.toolbox import new_context
from tests.support.messages import say
from tests.support.runs import answer

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_run_that_lost_its_lease_writes_no_more_but_its_call_is_charged(claude):
    claude.script = [say("Before. " * 5 + "After.", hold_at="After")]

    def adopt(run):
        assert claude.holding.wait(60)
        lease.claim(run.id)
        claude.release.set()

    run = answer(during=adopt)
    assert (run.status, run.answer) == ("running", "")
    assert [message.step for message in run.messages.all()] == ["question"]
    assert "After" not in "".join(event.data.get("text", "") for event in run.events.all())
    assert LedgerEntry.objects.get().cost_usd > 0


def test_a_tool_that_lost_its_lease_stores_no_evidence():
    run, stale = runs.ask("Go"), contextvars.copy_context()
    stale.run(lease.current.set, lease.claim(run.id))
    lease.claim(run.id)
    evidence = Evidence(id="E1", tool="act", arguments={}, result=Result(source=Source(provider="test")))
    with pytest.raises(lease.Superseded):
        stale.run(SessionStore(run.session_id).put, evidence)
    assert not run.session.evidence.exists()


def test_fetches_for_several_symbols_store_no_evidence_after_the_lease_is_lost():
    run, stale = runs.ask("Go"), contextvars.copy_context()
    stale.run(lease.current.set, lease.claim(run.id))
    lease.claim(run.id)
    context = new_context(store=SessionStore(run.session_id))
    with pytest.raises(lease.Superseded):
        stale.run(load_holdings, context, ["NVDA", "MSFT"], None, None)
    assert not run.session.evidence.exists()


@pytest.mark.parametrize("committed", [True, False])
def test_text_is_logged_once_when_the_connection_is_lost_around_a_commit(claude, monkeypatch, committed):
    write, failed = events._write, []

    def fail_once(batch):
        if failed or not any(event.type == "text" for _, event in batch):
            return write(batch)
        failed.append(True)
        with transaction.atomic():
            write(batch)
            transaction.set_rollback(not committed)
        raise OperationalError("database is locked")

    monkeypatch.setattr(events, "_write", fail_once)
    claude.script = [say("Only once.")]
    assert answer().answer == "Only once."
    assert failed


@pytest.fixture
def sweep(monkeypatch):
    """Sweeps with the runs as they are, and every workflow taken by some worker."""

    def look():
        active = Run.objects.filter(status__in=Run.ACTIVE)
        return {run.id: RunState(run.heartbeats, bool(run.session.owner_id), "PENDING") for run in active}

    monkeypatch.setattr(sweeping, "_look", look)
    return Sweeper().sweep


def test_a_command_line_run_is_closed_once_its_heartbeat_stops(sweep):
    killed, alive = runs.ask("Go"), runs.ask("Go")
    LedgerEntry.objects.create(run_id=killed.id, step="round-1", attempt=1, counted_usd=3, cost_usd=1)
    for _ in range(sweeping.COMMAND_LINE_QUIET_SWEEPS + 1):
        Run.objects.filter(id=alive.id).update(heartbeats=F("heartbeats") + 1)
        sweep()
    assert list(Run.objects.values_list("status", flat=True)) == ["failed", "queued"]
    assert LedgerEntry.objects.get().counted_usd == 1


def test_a_run_that_keeps_losing_its_worker_is_given_up(sweep, admin_user):
    run = runs.ask("Go", owner_id=admin_user.id)
    Run.objects.update(lease=sweeping.MOST_LEASES)
    for _ in range(sweeping.QUIET_SWEEPS + 1):
        sweep()
    run.refresh_from_db()
    assert (run.status, run.error) == ("failed", "The run was given up after it had been interrupted 10 times.")
