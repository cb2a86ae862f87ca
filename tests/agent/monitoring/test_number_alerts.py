"""Alerts on the numbers that a report cites. Apple's figures are those of its 10-Ks."""

from datetime import date

import pytest

from agent import runs
from agent.evidence.session_store import SessionStore
from agent.market.routing import Market
from agent.models import Alert, InboxEntry, MarketCheck, Session
from agent.monitoring import alerts, number_alerts
from agent.monitoring.alert_forms import NumberAlertForm
from agent.monitoring.alert_status import statuses
from agent.monitoring.number_alerts import NumberChecks
from agent.tools.toolbox import new_context
from tests.support.accounts import member
from tests.support.companies import APPLE_10K_2024
from tests.support.market import asked
from tests.support.sec import Company, Filing, refuse_undeclared_tools, serve_companies
from tests.support.watching import APPLE_10K_2025, REVENUE, check_again, day, serve_price

pytestmark = pytest.mark.django_db(transaction=True)
INCOME = ("get_income_statement", {"symbol": "AAPL", "period": "annual", "limit": 2})
PRICES_OF_APPLE = ("get_price_history", {"symbol": "AAPL"})
PRICES = ("get_price_history", {"symbol": "ACME"})


def report(answer, *calls, as_of=None):
    session = Session.objects.create(owner=member("ann"), title="Apple", as_of=as_of)
    context = new_context(Market(as_of), SessionStore(session.id))
    for tool, arguments in calls:
        context.run(tool, arguments)
    return session.runs.create(question="Apple?", status="done", answer=answer)


def form_for(run, direction, threshold):
    return NumberAlertForm(
        run, number_alerts.watchable_claims(run)[0], {"direction": direction, "threshold": threshold}
    )


def watch(run, direction, threshold):
    form = form_for(run, direction, threshold)
    assert form.is_valid(), form.errors
    return alerts.add(form.alert(run.session.owner_id))


def fired():
    check_again(NumberChecks)
    return [entry.title for entry in InboxEntry.objects.order_by("id")]


def status(run):
    return statuses(run.session.owner_id)[0]


@pytest.fixture
def revenue(mirror):
    return report("Apple's revenue in FY2024 was [$391.0 billion](ev:E1.revenue[FY2024]).", INCOME)


def test_a_number_follows_the_latest_period_and_fires_once(revenue, mirror):
    for direction, threshold in [("either", "5%"), ("above", "$400 billion"), ("either", "7"), ("below", "380bn")]:
        watch(revenue, direction, threshold)
    assert fired() == []
    serve_companies(mirror, Company("AAPL", 320193, "Apple Inc.", [APPLE_10K_2025, APPLE_10K_2024]))
    assert fired() == fired() == ["A number in “Apple” is now $416.2B for FY2025"] * 2
    assert [alert.firings for alert in Alert.objects.all()] == [1, 1, 0, 0]
    assert "cites $391.0B" in InboxEntry.objects.first().text


def test_a_restatement_fires_and_is_called_one(revenue, mirror):
    watch(revenue, "either", "1")
    amended = Filing("0000320193-25-000001", "10-K/A", "2025-02-01", "2024-09-28", fiscal="FY2024").table(
        ["2023-10-01/2024-09-28"], **{REVENUE: [381_035]}, GrossProfit=[170_683]
    )
    serve_companies(mirror, Company("AAPL", 320193, "Apple Inc.", [amended, APPLE_10K_2024]))
    assert fired() == ["A number in “Apple” is now $381.0B"]
    assert "restated" in InboxEntry.objects.get().text


def test_only_what_the_number_rests_on_is_fetched(mirror):
    text = "Revenue was [$391.0 billion](ev:E1.revenue[FY2024]). See [the prices](ev:E2)."
    run = report(text, INCOME, PRICES_OF_APPLE)
    assert [dataset.id for dataset in runs.answer_of(run).report.datasets] == ["E1", "E2"]
    watch(run, "either", "5")
    mirror.requests.clear()
    fired()
    assert (len(asked(mirror, "companyfacts")), asked(mirror, "/chart/")) == (1, [])


def test_a_rate_moves_by_percentage_points(mirror):
    serve_price(mirror, "ACME", 100, 102)
    run = report("ACME rose [2.0%](ev:E1.change_percent).", ("get_quote", {"symbol": "ACME"}))
    assert alerts.in_words(watch(run, "either", "2")).endswith("moves 2 percentage points or more from 2.00%")
    serve_price(mirror, "ACME", 100, 103.9)
    assert fired() == []
    serve_price(mirror, "ACME", 100, 104.1)
    assert len(fired()) == 1


def test_a_split_does_not_move_a_cited_price(mirror):
    serve_price(mirror, "ACME", 100, 100, ago=2)
    run = report(f"ACME closed at [$100.00](ev:E1.close[{day(2)}]).", PRICES, as_of=date.fromisoformat(day(2)))
    watch(run, "below", "90"), watch(run, "either", "10")
    serve_price(mirror, "ACME", 25, 25, 25, 24, splits={day(): (4, 1)})
    assert (fired(), status(run).problem) == ([], "")
    assert "the report's figure is $25.00" in status(run).found
    serve_price(mirror, "ACME", 25, 25, 25, 22, splits={day(): (4, 1)})
    assert len(fired()) == 2


def test_an_outage_fires_nothing_and_is_named(revenue, mirror):
    watch(revenue, "either", "5")
    refuse_undeclared_tools(mirror)
    assert fired() == []
    assert "VQUANT_CONTACT" in status(revenue).problem


def test_sample_data_fires_nothing():
    as_of = date(2008, 1, 31)
    close = new_context(Market(as_of)).run("get_price_history", {"symbol": "NVDA"}).result.rows[-1]["close"]
    run = report(f"[${close:.2f}](ev:E1.close[{as_of}])", ("get_price_history", {"symbol": "NVDA"}), as_of=as_of)
    watch(run, "either", "0.01")
    assert fired() == []
    assert "sample data" in status(run).problem


@pytest.mark.parametrize(
    ("direction", "typed", "fault"),
    [
        ("above", "400", "That reads as $400. Give a level above the report's $391.0B."),
        ("either", "-5", "Give a move above zero."),
        ("either", "5 billion", "cannot be read"),
        ("below", "5%", "cannot be read"),
    ],
)
def test_a_threshold_that_makes_no_sense_is_refused(revenue, direction, typed, fault):
    assert fault in form_for(revenue, direction, typed).errors["threshold"][0]


def test_deleting_the_report_ends_its_alerts(revenue):
    watch(revenue, "either", "5")
    fired()
    runs.delete_session(revenue.session)
    assert (Alert.objects.count(), check_again(NumberChecks), MarketCheck.objects.count()) == (0, 0, 0)


def test_a_level_that_lacks_its_scale_is_refused_since_it_would_never_fire(revenue):
    assert "reads as $350" in form_for(revenue, "below", "350").errors["threshold"][0]
    assert form_for(revenue, "below", "0").is_valid()
