"""New filings fire alerts and schedules, once, and old ones never do."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from agent.market.config import MarketConfig
from agent.market.sec.client import Edgar
from agent.market.sec.filings import Filing
from agent.models import Alert, Firing, InboxEntry, MarketCheck, Run, Schedule, WatchedCompany
from agent.monitoring import alerts, firing, schedules
from agent.monitoring.filing_checks import NEW_YORK, FilingChecks, is_news
from tests.support.accounts import member
from tests.support.market import asked
from tests.support.mirror import on_recordings
from tests.support.sec import refuse_undeclared_tools
from tests.support.watching import check_again, filing, serve_filed

pytestmark = pytest.mark.django_db


def ago(**span):
    return timezone.now() - timedelta(**span)


OLD = filing(1, "10-K", at=ago(days=60))


@pytest.fixture
def ann(mirror):
    serve_filed(mirror, OLD)
    return member("ann")


def watch(user, **fields):
    return alerts.create(user.id, **{"kind": "filing", "symbol": "AAPL"} | fields)


def schedule(user, symbols="AAPL"):
    return schedules.create(user.id, task="question", question="Review {company}", repeat="filing", symbols=symbols)


def titles(user):
    return [entry.title for entry in InboxEntry.objects.filter(owner=user).order_by("id")]


def test_a_new_filing_fires_once_and_what_was_filed_before_never(ann, mirror):
    this_morning = filing(2, "8-K", at=ago(minutes=1), items="2.02,9.01")
    serve_filed(mirror, this_morning, OLD)
    alert = watch(ann)
    schedule(ann)
    check_again(FilingChecks)
    assert (titles(ann), Run.objects.count()) == ([], 0)

    serve_filed(mirror, filing(3), this_morning, OLD)
    check_again(FilingChecks)
    check_again(FilingChecks)
    assert titles(ann) == ["AAPL filed its quarterly report (10-Q)"]
    assert [run.question for run in Run.objects.all()] == ["Review AAPL"]
    alert.refresh_from_db()
    assert alert.firings == 1


def test_only_reports_and_earnings_releases_count(ann, mirror):
    watch(ann)
    watch(bob := member("bob"), filings=["10-K"])
    others = [
        filing(2, "4"),
        filing(3, "8-K", items="5.02,9.01"),
        filing(4, "10-K/A"),
        filing(5, "8-K/A", items="2.02"),
    ]
    serve_filed(mirror, filing(7, "20-F"), filing(6, "8-K", items="2.02,9.01"), *others, OLD)
    check_again(FilingChecks)
    assert titles(ann) == ["AAPL filed its earnings release (8-K)", "AAPL filed its annual report (20-F)"]
    assert titles(bob) == ["AAPL filed its annual report (20-F)"]


@pytest.mark.parametrize("checked_before", [True, False])
def test_after_downtime_every_filing_is_announced_and_a_schedule_runs_once(ann, mirror, checked_before):
    watch(ann)
    schedule(ann)
    Alert.objects.update(created_at=ago(days=30), checked_at=ago(days=30))
    Schedule.objects.update(created_at=ago(days=30), filings_from=ago(days=30).date())
    if not checked_before:
        MarketCheck.objects.all().delete()
    report = filing(3, at=ago(days=9))
    serve_filed(mirror, report, filing(2, "8-K", at=ago(days=10), items="2.02"), OLD)
    check_again(FilingChecks)
    assert titles(ann) == ["AAPL filed its earnings release (8-K)", "AAPL filed its quarterly report (10-Q)"]
    assert [each.key for each in Firing.objects.all()] == [report["accessionNumber"]]


def test_a_filing_is_not_news_to_somebody_who_began_to_watch_after_it(ann, mirror):
    watch(ann)
    Alert.objects.update(created_at=ago(days=30), checked_at=ago(days=30))
    schedule(bob := member("bob"), symbols="")
    Schedule.objects.update(created_at=ago(days=30), filings_from=ago(days=30).date())
    WatchedCompany.objects.create(owner=bob, symbol="AAPL")
    serve_filed(mirror, filing(2, at=ago(days=2)), OLD)
    check_again(FilingChecks)
    assert (len(titles(ann)), Run.objects.count()) == (1, 0)

    serve_filed(mirror, filing(3), filing(2, at=ago(days=2)), OLD)
    check_again(FilingChecks)
    assert Run.objects.get().session.owner == bob


@pytest.mark.parametrize(
    ("accepted", "began", "first_check", "news"),
    [
        ("2026-01-29T16:30:33.000Z", "2026-01-29T16:00", True, True),
        ("2026-01-29T16:30:33.000Z", "2026-01-29T21:31", False, False),
        ("2026-01-29T16:30:33.000Z", "2026-01-29T21:00", False, True),
        ("", "2026-01-28T20:00", True, True),
        ("", "2026-01-30T06:00", False, False),
    ],
)
def test_the_time_of_acceptance_decides_where_there_is_one(accepted, began, first_check, news):
    release = Filing(320193, "0000320193-26-000005", "8-K", "2026-01-29", None, "", "2.02", accepted)
    assert is_news(release, datetime.fromisoformat(began).replace(tzinfo=UTC), first_check) is news


@pytest.mark.parametrize("zone", [UTC, NEW_YORK])
@pytest.mark.parametrize(("seconds_ago", "news"), [(10, True), (50, False), (3 * 3600, False)])
def test_a_time_is_read_rightly_whether_it_is_new_yorks_or_utc(zone, seconds_ago, news):
    accepted = f"{ago(seconds=seconds_ago).astimezone(zone):%Y-%m-%dT%H:%M:%S}.000Z"
    report = Filing(320193, "0000320193-26-000005", "10-Q", accepted[:10], None, "", "", accepted)
    assert is_news(report, ago(seconds=30), first_check=True) is news


def test_a_crash_in_the_middle_loses_nothing_and_doubles_nothing(ann, mirror, monkeypatch):
    watch(ann)
    schedule(ann)
    serve_filed(mirror, filing(2), OLD)
    with monkeypatch.context() as broken:
        broken.setattr(firing, "fire_for_filing", lambda *given, **named: 1 / 0)
        check_again(FilingChecks)
    assert titles(ann) == []
    assert "failed unexpectedly" in MarketCheck.objects.get().problem
    check_again(FilingChecks)
    assert (len(titles(ann)), Run.objects.count(), MarketCheck.objects.get().problem) == (1, 1, "")


def test_an_outage_is_named_and_what_was_filed_in_it_is_found_afterwards(ann, mirror):
    watch(ann)
    refuse_undeclared_tools(mirror)
    check_again(FilingChecks)
    assert "VQUANT_CONTACT" in MarketCheck.objects.get().problem
    mirror.overrides.clear()
    serve_filed(mirror, filing(2), OLD)
    check_again(FilingChecks)
    assert len(titles(ann)) == 1


def test_watchers_share_one_request_and_nothing_is_asked_until_it_is_due(ann, mirror):
    for user in (ann, member("bob"), member("cat")):
        watch(user)
    serve_filed(mirror, filing(2), OLD)
    mirror.requests.clear()
    assert (check_again(FilingChecks), FilingChecks().run_due()) == (1, 0)
    assert (len(asked(mirror, "submissions")), InboxEntry.objects.count()) == (1, 3)


def test_a_deactivated_user_costs_no_request(ann, mirror):
    watch(ann)
    ann.is_active = False
    ann.save()
    mirror.requests.clear()
    assert (check_again(FilingChecks), mirror.requests, MarketCheck.objects.count()) == (0, [], 0)


def test_a_run_that_a_filing_fires_does_not_get_the_facts_from_before_it(ann, mirror):
    watch(ann)
    edgar = Edgar(MarketConfig(), None)
    edgar.company_facts(320193, "Apple")
    checks = FilingChecks()
    serve_filed(mirror, filing(2), OLD)
    checks.config.check_seconds = 0
    checks.record("AAPL", checks.read("AAPL"))
    edgar.company_facts(320193, "Apple")
    assert len(asked(mirror, "companyfacts")) == 2


@on_recordings
def test_apples_recorded_filings_since_new_year(mirror):
    watch(ann := member("ann"))
    Alert.objects.update(created_at=datetime(2026, 1, 1, tzinfo=UTC), checked_at=None)
    MarketCheck.objects.all().delete()
    check_again(FilingChecks)
    assert [entry.text.split(".\n")[0] for entry in InboxEntry.objects.filter(owner=ann).order_by("id")] == [
        "Apple Inc. filed its earnings release (8-K) on 2026-01-29",
        "Apple Inc. filed its quarterly report (10-Q) on 2026-01-30, for the period ended 2025-12-27",
    ]
