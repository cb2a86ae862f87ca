import asyncio
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from agent import runs
from agent.models import Budget, Firing, InboxEntry, Run, Schedule
from agent.monitoring import firing, inbox, jobs, mailing, periodic, refreshing, results, scheduled_refreshes, schedules
from agent.monitoring.schedule_costs import Estimator
from agent.runs import engine
from agent.runs.rounds import play
from tests.support.accounts import browser_of, csv_rows, member, research, spend
from tests.support.mail import mail_server
from tests.support.messages import say
from tests.support.runs import answer
from tests.support.site import free_port
from vquant.accounts import archive, membership

pytestmark = pytest.mark.django_db(transaction=True)
DAILY = {"task": "recipe", "recipe": "price", "symbols": "NVDA", "repeat": "daily", "time": "08:00", "zone": "UTC"}
FILED = {"accession": "0000000007-30-000001", "form": "10-K"}


@pytest.fixture(autouse=True)
def no_queue(monkeypatch):
    monkeypatch.setattr(engine, "enqueue", lambda run: None)
    monkeypatch.setattr(periodic, "run_soon", lambda name: None)


@pytest.fixture
def ada():
    return member("ada", email="ada@example.com")


@pytest.fixture
def mail(settings):
    with mail_server() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.HAS_MAIL_SERVER = "127.0.0.1", server.port, True
        yield server


def daily(user, **fields):
    return schedules.create(user.id, **DAILY | fields)


def finish_runs():
    for run in Run.objects.filter(status="queued"):
        asyncio.run(play(run.id))
    scheduled_refreshes.run_due()
    results.close_finished()


def next_firing(schedule):
    schedule.refresh_from_db()
    assert firing.fire_due(schedule.next_at) == 1
    finish_runs()
    schedule.refresh_from_db()
    return schedule.firings.latest("id")


def file(user, symbol, **filing):
    return firing.fire_for_filing(user.id, symbol, **FILED | {"filed": schedules.filing_day()} | filing)


def test_a_due_schedule_gives_a_report_and_an_unread_entry_that_says_it_is_sample_data(ada):
    schedule = daily(ada, name="Morning")
    assert firing.fire_due(schedule.next_at - timedelta(seconds=1)) == 0
    run = next_firing(schedule).run
    results.close_finished()
    entry = ada.inbox.get()
    assert (run.question, run.status, run.session.owner) == ("Show the price of NVDA", "done", ada)
    assert (entry.title, entry.link, inbox.unread_count(ada.id)) == ("Morning", run.session.get_absolute_url(), 1)
    assert "sample" in entry.text.lower()


def test_after_downtime_it_runs_once_though_many_workers_look(ada):
    schedule = daily(ada)
    back = schedule.next_at + timedelta(days=9, hours=3)

    def look(_):
        try:
            return firing.fire_due(back)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as workers:
        assert sum(workers.map(look, range(8))) == 1
    assert Schedule.objects.get().next_at == schedule.next_at + timedelta(days=10)
    assert Run.objects.count() == 1 and "ran late" in Firing.objects.get().occasion


def test_the_ticks_that_a_laptop_slept_through_do_the_work_once(monkeypatch):
    done = []
    monkeypatch.setattr(periodic, "_jobs", {"job": periodic.Job("job", lambda: done.append(1), 60)})
    monkeypatch.setattr(periodic, "_drop_waiting_ticks", lambda: None)
    for minutes in range(600, 0, -1):
        periodic.on_tick(timezone.now() - timedelta(minutes=minutes), ["job"])
    assert done == [1]
    periodic.on_tick(timezone.now(), ["job"])
    assert done == [1, 1]


def test_an_idle_tick_writes_nothing(ada, monkeypatch, django_assert_max_num_queries):
    daily(ada)
    monkeypatch.setattr(jobs, "db_blocking", lambda work, *arguments: work(*arguments))
    with django_assert_max_num_queries(5) as queries:
        jobs.tend_schedules()
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def test_a_filing_fires_once_for_the_named_and_the_watched(ada):
    bob = member("bob")
    ada.watchlist.create(symbol="MSFT")
    schedules.create(ada.id, task="question", question="Review {company}", repeat="filing")
    schedules.create(bob.id, task="recipe", recipe="earnings", repeat="filing", symbols=["goog", "GOOGL"])
    assert schedules.filers_of(firing.on_filings()) == ["GOOG", "GOOGL", "MSFT"]
    assert [file(ada, "NVDA"), file(ada, "MSFT"), file(ada, "MSFT"), file(bob, "MSFT")] == [0, 1, 0, 0]
    assert [file(bob, "GOOG"), file(bob, "GOOGL")] == [1, 0]
    assert file(ada, "MSFT", accession="1", filed=schedules.filing_day() - timedelta(days=1)) == 0
    assert [run.question for run in Run.objects.all()] == ["Review MSFT", "Write an earnings note on GOOG"]


@pytest.mark.parametrize(("accession", "warned"), [("0001045810-25-000023", False), ("0001045810-30-000001", True)])
def test_an_entry_says_when_the_report_does_not_draw_on_the_filing(ada, mirror, accession, warned):
    daily(ada, recipe="fundamentals", repeat="filing")
    file(ada, "NVDA", accession=accession)
    finish_runs()
    assert ("cites nothing from that filing" in ada.inbox.get().text) == warned


@pytest.mark.parametrize("fields", [{"symbols": "NOSUCH"}, {"task": "question", "question": "Tell me a joke"}])
def test_three_failures_in_a_row_pause_it_and_tell_its_owner(ada, mail, fields):
    schedule = daily(ada, name="Mine", **fields)
    assert [(next_firing(schedule).outcome, schedule.paused) for _ in range(3)] == [
        *[("failed", False)] * 2,
        ("failed", True),
    ]
    assert [entry.title for entry in ada.inbox.all()] == ["Paused: Mine", *["Failed: Mine"] * 3]
    assert firing.fire_due(timezone.now() + timedelta(days=30)) == 0
    mailing.send_due()
    assert [message["Subject"] for message in mail.inbox] == ["[VQuant] Paused: Mine"]
    Firing.objects.all().delete()
    schedules.resume(schedule)
    assert (next_firing(schedule).outcome, schedule.failures, schedule.paused) == ("failed", 1, False)


def test_a_refresh_tells_what_is_new_and_follows_the_reports_versions(ada, mirror):
    report = answer("Show the financial statements of NVDA", owner_id=ada.id, as_of=date(2024, 12, 1))
    schedule = daily(ada, task="refresh", report=report.id)
    assert next_firing(schedule).outcome == "done"
    entry = ada.inbox.get()
    assert "NVDA, FY2025 (10-K filed 2025-02-26)" in entry.text and entry.link == report.session.get_absolute_url()
    second = refreshing.update(report.refreshes.get())
    finish_runs()
    next_firing(schedule)
    assert "Nothing has changed" in ada.inbox.first().text and second.refreshes.count() == 1
    runs.delete_session(report.session)
    assert next_firing(schedule).outcome == "done"
    runs.delete_session(second.session)
    assert (next_firing(schedule).outcome, schedule.paused) == ("stopped", True)
    assert "has been deleted" in ada.inbox.get().text


def test_a_refresh_that_two_workers_finish_is_stored_and_delivered_once(ada, monkeypatch):
    report, check = answer("Show the price of NVDA", owner_id=ada.id), refreshing.check

    def overtaken(run):
        monkeypatch.setattr(refreshing, "check", check)
        scheduled_refreshes.run_due()
        assert not ada.inbox.exists()
        Firing.objects.update(held_until=timezone.now())
        scheduled_refreshes.run_due()
        return check(run)

    monkeypatch.setattr(refreshing, "check", overtaken)
    closed = next_firing(daily(ada, task="refresh", report=report.id))
    assert (closed.attempts, closed.outcome, report.refreshes.count()) == (2, "done", 1)
    assert "sample data" in ada.inbox.get().text


def test_a_success_clears_the_failures_and_a_stop_is_none(ada):
    schedule = daily(ada)
    Schedule.objects.update(failures=2)
    for end in (runs.stop, lambda run: runs.delete_session(run.session)):
        firing.fire_now(schedule)
        end(Run.objects.get(status="queued"))
        results.close_finished()
    assert [each.outcome for each in schedule.firings.all()] == ["stopped"] * 2 and not ada.inbox.exists()
    assert (next_firing(schedule).outcome, schedule.failures) == ("done", 0)


def test_runs_count_against_the_budget_and_set_the_expected_cost(ada, claude, monkeypatch):
    monkeypatch.setenv("VQUANT_MODEL", "claude-opus-4-8")
    claude.script = lambda request: say("Nothing to add.", usage={"input_tokens": 1_000, "output_tokens": 500})
    schedule = daily(ada)
    assert Estimator(ada.id).monthly(schedule).dollars is None
    assert "at most $152.19" in Estimator(ada.id).monthly(schedule).basis
    spend(ada, "1", run_id=research(ada).id)
    assert Estimator(ada.id).monthly(schedule).dollars == Decimal("30.4375")
    # The model lists at $5 and $25 a million tokens.
    assert next_firing(schedule).cost_usd == Decimal("0.0175")
    assert Estimator(ada.id).monthly(schedule).dollars == Decimal("0.0175") * Decimal("30.4375")
    [row] = csv_rows(browser_of(member("root", admin=True)).get("/admin/schedules/?format=csv"))
    assert (row["user"], row["runs_this_month"], Decimal(row["cost_this_month_usd"])) == ("ada", "1", Decimal("0.0175"))

    Budget.objects.create(scope="user", user=ada, limit_usd=Decimal("0.25"))
    assert "more than the monthly budget of $0.25" in browser_of(ada).get("/schedules/").text
    refused = next_firing(schedule)
    assert (refused.run.status, refused.outcome, len(claude.requests)) == ("over_budget", "failed", 1)
    assert "budget" in ada.inbox.first().text


def test_deactivation_stops_schedules_and_mail_until_the_user_resumes(ada, mail):
    daily(ada)
    daily(ada, repeat="filing")
    inbox.deliver(ada.id, "before", "Before", mail=True)
    membership.deactivate(ada)
    mailing.send_due()
    assert not inbox.deliver(ada.id, "after", "After") and not mail.inbox
    membership.reactivate(ada)
    assert (firing.fire_due(timezone.now() + timedelta(days=3)), file(ada, "NVDA")) == (0, 0)


def test_all_of_it_is_in_the_download_and_goes_with_the_account(ada):
    next_firing(daily(ada, name="Mine"))
    daily(member("bob"), name="Theirs")
    with zipfile.ZipFile(io.BytesIO(b"".join(archive.chunks(ada)))) as download:
        [schedule], [entry] = (json.loads(download.read(f"{name}.json")) for name in ("schedules", "inbox"))
    assert (schedule["symbols"], schedule["firings"][0]["outcome"], entry["title"]) == (["NVDA"], "done", "Mine")
    membership.delete(ada)
    assert (Schedule.objects.get().name, Firing.objects.count(), InboxEntry.objects.count()) == ("Theirs", 0, 0)


def test_a_restored_backup_neither_fires_nor_mails_what_the_original_may_have(ada, mail):
    running, _ = daily(ada, mail=True), daily(ada, repeat="filing")
    firing.fire_now(running)
    inbox.deliver(ada.id, "waiting", "Waiting", mail=True)
    Schedule.objects.filter(id=running.id).update(next_at=timezone.now() - timedelta(days=2))
    schedules.skip_what_a_backup_missed()
    assert (firing.fire_due(), file(ada, "NVDA")) == (0, 0)
    finish_runs()
    mailing.send_due()
    assert (ada.inbox.count(), mail.inbox) == (2, [])
    assert file(ada, "NVDA", filed=schedules.filing_day() + timedelta(days=1)) == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"zone": "../../etc/passwd"}, "not a time zone"),
        ({"zone": "GMT+2"}, "not a time zone"),
        ({"zone": "MST"}, "not a time zone"),
        ({"zone": ""}, "zone: This is needed"),
        ({"time": "25:00"}, "valid time"),
        ({"repeat": "hourly"}, "valid choice"),
        ({"repeat": "weekly"}, "weekday: This is needed"),
        ({"repeat": "monthly", "day": 32}, "31"),
        ({"symbols": ""}, "symbols: This is needed"),
        ({"symbols": "<b>"}, "not a ticker"),
        ({"symbols": [f"A{number}" for number in range(51)]}, "at most 50"),
        ({"recipe": "comparison"}, "two tickers"),
        ({"task": "question", "question": " "}, "question: This is needed"),
        ({"task": "question", "question": "a\0b"}, "Null"),
        ({"task": "question", "question": "Review {company}"}, "Name the company"),
        ({"task": "question", "question": "Review it", "repeat": "filing", "symbols": ""}, "Write {company}"),
        ({"task": "refresh"}, "finished reports"),
    ],
)
def test_a_bad_schedule_is_refused_with_its_cause(ada, fields, message):
    with pytest.raises(schedules.BadSchedule, match=message):
        daily(ada, **fields)


def test_another_users_report_cannot_be_refreshed(ada):
    with pytest.raises(schedules.BadSchedule, match="finished reports"):
        daily(ada, task="refresh", report=research(member("bob")).id)


def test_a_double_click_makes_one_schedule_and_one_run_and_there_is_a_limit(ada, monkeypatch):
    monkeypatch.setattr(schedules, "MOST_SCHEDULES", 2)
    schedule = daily(ada)
    assert daily(ada) == schedule != daily(ada, time="09:00")
    with pytest.raises(schedules.BadSchedule, match="2 schedules"):
        daily(ada, time="10:00")
    assert [firing.fire_now(schedule), firing.fire_now(schedule)] == [True, False]


def test_an_edit_moves_the_next_time_only_if_it_changes_the_time(ada):
    schedule, due = daily(ada), timezone.now() - timedelta(seconds=5)
    Schedule.objects.update(next_at=due)
    schedules.change(schedule, schedules.checked(ada.id, **DAILY | {"name": "Renamed"}))
    assert Schedule.objects.values_list("name", "next_at").get() == ("Renamed", due)
    schedules.change(schedule, schedules.checked(ada.id, **DAILY | {"zone": "asia/tokyo"}))
    assert Schedule.objects.get().next_at.hour == 23


@pytest.mark.parametrize("typed", ["EST", "new york", "america/new york"])
def test_new_yorks_time_follows_its_clocks_however_it_is_written(ada, typed):
    assert daily(ada, zone=typed).zone == "America/New_York"


def test_a_field_that_the_page_hides_holds_nothing_up(ada):
    assert daily(ada, task="question", question="Review NVDA", symbols="<b>", day=45).symbols == []
    assert daily(ada, repeat="filing", zone="Mars", time="25:00").symbols == ["NVDA"]


@pytest.mark.parametrize(("name", "after"), [("", "Show the price of AMD"), ("Morning", "Morning")])
def test_an_edit_renames_only_a_schedule_that_was_called_after_its_task(ada, name, after):
    address, browser = f"/schedules/{daily(ada, name=name).id}/", browser_of(ada)
    shown = browser.get(address).context["form"]["name"].value() or ""
    browser.post(address, DAILY | {"symbols": "AMD", "name": shown})
    assert Schedule.objects.get().name == after


def test_the_inbox_takes_a_key_once_keeps_the_newest_and_marks_only_what_was_shown(ada, monkeypatch):
    monkeypatch.setattr(inbox, "KEPT_ENTRIES", 3)
    assert [inbox.deliver(ada.id, key, f"<i>{key}") for key in "aabcd"] == [True, False, True, True, True]
    assert [entry.key for entry in ada.inbox.all()] == ["d", "c", "b"]
    browser = browser_of(ada)
    assert "&lt;i&gt;d" in browser.get("/inbox/").text
    browser.post("/inbox/read/", {"newest": ada.inbox.get(key="c").id})
    assert ada.inbox.get(read=False).key == "d"


@pytest.mark.needs("chromium")
def test_the_mail_has_the_link_and_the_pdf(ada, mail, settings):
    settings.PUBLIC_URL = "https://research.example.com"
    run = next_firing(daily(ada, name="Café\r\nBcc: eve@example.com", mail=True, pdf=True)).run
    mailing.send_due()
    mailing.send_due()
    [message] = mail.inbox
    assert (message["Subject"], message["Bcc"]) == ("[VQuant] Café Bcc: eve@example.com", None)
    assert f"https://research.example.com/sessions/{run.session_id}/" in message.get_body().get_content()
    assert [part.get_content()[:5] for part in message.iter_attachments()] == [b"%PDF-"]


@pytest.mark.parametrize(("reply", "tries"), [("451 Later", 5), ("554 Never", 1), (None, 5)])
def test_mail_that_fails_is_tried_again_and_then_given_up_in_plain_sight(ada, mail, settings, reply, tries):
    mail.answer = lambda: reply
    if reply is None:
        settings.EMAIL_PORT = free_port()
    inbox.deliver(ada.id, "key", "Title", mail=True)
    for _ in range(7):
        mailing.send_due()
        assert not mailing.due().exists()
        ada.inbox.exclude(mail_at=None).update(mail_at=timezone.now())
    assert ada.inbox.values_list("mail", "mail_attempts").get() == ("failed", tries)
    assert "Not mailed. The mail server" in browser_of(ada).get("/inbox/").text
