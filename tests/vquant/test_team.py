"""Two web processes and two workers, each with its own data folder, on PostgreSQL and Redis."""

import contextlib
import json
import signal
import threading
import time
from types import SimpleNamespace

import pytest
from redis import Redis

from tests.support.messages import MessagesServer
from tests.support.processes import python
from tests.support.services import Worker, query
from tests.support.site import Site, wait_until
from tests.support.team import MODEL, assert_whole, halted_runs, script
from tests.support.visitor import Visitor

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def team(postgres, redis, tmp_path_factory):
    with MessagesServer(script) as model, contextlib.ExitStack() as stack:
        url = postgres.new_database()
        shared = {
            "DATABASE_URL": url,
            "REDIS_URL": redis.url,
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "sk-test-canary-key",
            "VQUANT_MODEL": MODEL,
            "VQUANT_PROFILE": "full",
            "VQUANT_REVIEW": "off",
            "VQUANT_PROVIDERS": "sample",
            "VQUANT_SANDBOX": "off",
            "VQUANT_STORAGE": str(tmp_path_factory.mktemp("storage")),
            "VQUANT_ADOPT_AFTER": "5",
            "VQUANT_SHUTDOWN_SECONDS": "1",
            "VQUANT_RUNS_PER_USER": "2",
            "VQUANT_LOG_FORMAT": "json",
        }
        workers = [stack.enter_context(Worker(**shared)) for _ in range(2)]
        workers[0].wait()
        sites = [stack.enter_context(Site(tmp_path_factory.mktemp("web"), "--no-worker", **shared)) for _ in range(2)]
        visitor = Visitor(*sites).create_admin()
        yield SimpleNamespace(url=url, model=model, workers=workers, sites=sites, visitor=visitor, shared=shared)
        assert model.violations == []


@pytest.fixture
def runs(team):
    """Yields halted runs, and checks them when they are over."""
    for worker in team.workers:
        if worker.process.poll() is not None:
            worker.start()
    for worker in team.workers:
        worker.wait()

    @contextlib.contextmanager
    def halted():
        with halted_runs(team.model, team.visitor) as started:
            yield started
        assert_whole(team.url, team.model, started)

    return halted


def worker_of(team, runs):
    executor = query(team.url, "SELECT executor_id FROM dbos.workflow_status WHERE workflow_uuid = %s", min(runs))
    return next(worker for worker in team.workers if f"taken by {executor[0][0]}" in worker.log.read_text())


def leases(team, runs):
    return query(team.url, "SELECT lease FROM agent_run WHERE id = %s", min(runs))[0][0]


def test_a_killed_workers_runs_are_adopted(team, runs):
    with runs() as started:
        worker_of(team, started).stop()
    assert leases(team, started) >= 2


def test_a_paused_worker_that_wakes_up_writes_nothing_twice(team, runs):
    with runs() as started:
        paused, calls = worker_of(team, started), len(team.model.requests)
        paused.process.send_signal(signal.SIGSTOP)
        try:
            wait_until(lambda: leases(team, started) >= 2 and len(team.model.requests) > calls, 120)
            team.model.release.set()
        finally:
            paused.process.send_signal(signal.SIGCONT)
    assert paused.running()


def test_a_page_carries_on_through_the_other_web_process_when_its_own_is_killed(team, runs):
    with runs() as started:
        team.sites[0].kill()
    assert all(watched.connections > 1 for watched in started.values())
    team.sites[0].start()


def test_runs_and_logins_carry_on_without_redis_and_wake_ups_return_with_it(team, runs, redis):
    with runs():
        redis.stop()
        assert team.visitor.http.get("/").status_code == 200
        stranger = Visitor(team.sites[1])
        stranger.http.get("/accounts/login/")
        assert stranger.post("/accounts/login/", login="admin", password="wrong").status_code == 200
    redis.start()
    with Redis.from_url(redis.url) as client, client.pubsub(ignore_subscribe_messages=True) as listener:
        listener.psubscribe("vquant*")
        with runs():
            wait_until(lambda: client.pubsub_numsub("vquant__group__runs")[0][1] >= 1)
        assert wait_until(listener.get_message)["channel"] == b"vquant__group__runs"


def test_runs_wait_out_a_database_outage(team, runs, postgres):
    with runs():
        postgres.stop()
        team.model.release.set()
        time.sleep(3)
        postgres.start()
    wait_until(lambda: all(site.ready() for site in team.sites))


def test_sigterm_hands_unfinished_runs_to_another_worker(team, runs):
    with runs() as started:
        leaving = worker_of(team, started)
        leaving.process.terminate()
        assert leaving.process.wait(60) == 0
    lines = [json.loads(line) for line in leaving.log.read_text().splitlines() if line.startswith("{")]
    assert any("back to the queue" in line["message"] for line in lines)
    assert min(started) in {line.get("run_id") for line in lines}


def test_a_run_whose_workflow_is_lost_finishes_from_its_own_tables(team, runs):
    with runs() as started:
        query(team.url, "UPDATE dbos.workflow_status SET status = 'ERROR' WHERE workflow_uuid = %s", min(started))
        query(team.url, "UPDATE agent_run SET lease = lease + 1 WHERE id = %s", min(started))
    assert leases(team, started) >= 3


def test_a_users_long_queue_does_not_hold_up_another_user(team, runs):
    team.model.release = threading.Event()
    queued = [team.visitor.ask("Review NVDA")[1] for _ in range(5)]
    code = (
        "from vquant.startup import setup_django; setup_django(); from agent import runs;"
        "from django.contrib.auth.models import User; runs.ask('Go', owner_id=User.objects.create_user('other').id)"
    )
    python("-c", code, **team.shared)
    running = "SELECT question FROM agent_run WHERE status = 'running' ORDER BY question"
    try:
        wait_until(lambda: query(team.url, running) == [("Go",), ("Review NVDA",), ("Review NVDA",)], 120)
    finally:
        team.model.release.set()
    done = "SELECT count(*) FROM agent_run WHERE status = 'done' AND id::text = ANY(%s)"
    wait_until(lambda: query(team.url, done, queued) == [(5,)], 120)
    # The other user's calls would otherwise be counted among the next test's.
    wait_until(lambda: not query(team.url, running), 120)


def test_the_engine_keeps_nothing_of_finished_runs(team, runs):
    with runs():
        assert query(team.url, "SELECT count(*) FROM dbos.operation_outputs") != [(0,)]
    for table in ("workflow_status", "workflow_input", "workflow_output", "operation_outputs"):
        of_runs = f"SELECT count(*) FROM dbos.{table} WHERE workflow_uuid !~ '^(sched|soon)-'"
        wait_until(lambda of_runs=of_runs: query(team.url, of_runs) == [(0,)], 120)
