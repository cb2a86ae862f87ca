"""A level fires once for each crossing and a move once a day, on fresh prices only. A split is neither."""

import json
import time
from datetime import datetime, timedelta
from itertools import groupby

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from agent.models import Alert, InboxEntry, MarketCheck
from agent.monitoring import alerts, inbox
from agent.monitoring.alert_status import NO_WORKER, statuses
from agent.monitoring.announcing import follow
from agent.monitoring.price_alerts import PriceChecks, price_text
from tests.support.accounts import member
from tests.support.market import asked
from tests.support.watching import check_again, day, forget_replies, serve_price

pytestmark = pytest.mark.django_db


@pytest.fixture
def ann(mirror):
    serve_price(mirror, "ACME", 100, 100, ago=2)
    return member("ann")


@pytest.fixture
def trade(mirror):
    """Serves these closes, checks, and gives the titles of the inbox entries that the check made."""

    def trade(*closes, **details):
        known = list(InboxEntry.objects.values_list("id", flat=True))
        serve_price(mirror, "ACME", *closes, **details)
        check_again(PriceChecks)
        return [entry.title for entry in InboxEntry.objects.exclude(id__in=known).order_by("id")]

    return trade


def level(user, direction, price):
    return alerts.create(user.id, kind="price", symbol="acme", direction=direction, level=price)


def move(user, percent, direction=""):
    return alerts.create(user.id, kind="move", symbol="ACME", percent=percent, direction=direction)


def problem(user):
    return statuses(user.id)[0].problem


def test_a_level_fires_once_for_each_crossing(ann, trade):
    level(ann, "above", 110)
    fired = {price: trade(100, price) for price in (109.99, 110, 115, 109.9, 110.1, 105, 112.5)}
    assert {price: titles for price, titles in fired.items() if titles} == {
        110: ["ACME rose to 110.00 USD"],
        112.5: ["ACME rose to 112.50 USD"],
    }


@given(st.lists(st.sampled_from([80, 90, 99, 100, 101, 120]), min_size=1), st.sampled_from(["above", "below"]))
def test_firings_equal_the_stretches_past_the_level(prices, direction):
    alert, past = Alert(armed=True), [price >= 100 if direction == "above" else price <= 100 for price in prices]
    assert sum(follow(alert, price, direction, 100) for price in prices) == sum(key for key, _ in groupby(past))


def test_a_level_that_is_passed_already_waits_for_a_crossing_and_says_so(ann, trade):
    level(ann, "below", 110)
    assert "crosses again" in statuses(ann.id)[0].found
    assert [trade(100, price) for price in (99, 111, 108)] == [[], [], ["ACME fell to 108.00 USD"]]


def test_a_move_fires_once_on_each_trading_day(ann, trade):
    move(ann, 5)
    assert [trade(100, price, ago=1) for price in (104.9, 105, 101, 90)] == [
        [],
        [f"ACME rose 5.00% on {day(1)}"],
        [],
        [],
    ]
    assert trade(100, 90, 81) == [f"ACME fell 10.00% on {day()}"]
    assert "81.00 USD, against a previous close of 90.00 USD" in InboxEntry.objects.first().text


def test_a_move_keeps_to_its_direction_and_ignores_one_from_before_it_was_set(ann, trade, mirror):
    serve_price(mirror, "ACME", 100, 90, ago=1)
    move(ann, 5, "below")
    assert [trade(100, 89, ago=1), trade(100, 89, 99), len(trade(100, 89, 80))] == [[], [], 1]


@pytest.mark.parametrize(("new", "old"), [(10, 1), (3, 2), (1, 20)])
@pytest.mark.parametrize("history_adjusted", [True, False])
def test_a_split_is_no_move_and_takes_the_levels_along(ann, trade, new, old, history_adjusted):
    level(ann, "below", 90), level(ann, "above", 120), move(ann, 5)
    assert trade(100, 100, ago=1) == []
    ratio, splits = new / old, {day(): (new, old)}
    before = 100 / ratio if history_adjusted else 100
    assert trade(before, 101 / ratio, splits=splits) + trade(before, 101 / ratio, splits=splits) == []
    levels = Alert.objects.filter(kind="price").values_list("threshold", flat=True)
    assert sorted(levels) == pytest.approx([90 / ratio, 120 / ratio])
    assert "The level was 90.00 USD before" in statuses(ann.id)[0].found
    assert len(trade(before, 89 / ratio, splits=splits)) == 2


def test_a_split_that_is_announced_but_has_not_happened_changes_nothing(ann, trade):
    level(ann, "above", 110)
    assert trade(100, 101, splits={day(-3): (10, 1)}) == []
    assert Alert.objects.get().threshold == 110


@pytest.mark.parametrize("previous_close", [100, 25])
def test_a_split_that_the_provider_lists_late_fires_nothing(ann, trade, previous_close):
    level(ann, "below", 90), move(ann, 5)
    trade(100, 100, ago=1)
    assert trade(previous_close, 25.2) == []
    assert "4-for-1 split" in problem(ann)
    assert (trade(25, 25.2, splits={day(): (4, 1)}), problem(ann)) == ([], "")


def test_a_real_halving_fires_after_an_hour_with_a_caution(ann, trade):
    move(ann, 5)
    assert trade(100, 50) == []
    check = MarketCheck.objects.get()
    check.seen["held_since"] = (timezone.now() - timedelta(minutes=61)).isoformat()
    check.save()
    assert trade(100, 50) == [f"ACME fell 50.00% on {day()}"]
    assert "Make sure that there was none" in InboxEntry.objects.get().text


def test_an_old_price_fires_nothing(ann, trade):
    level(ann, "above", 110)
    assert trade(100, 120, ago=6) == []
    assert problem(ann) == f"The latest price of ACME is from {day(6)}, which is stale."


def test_a_stale_copy_fires_nothing(ann, mirror, monkeypatch):
    level(ann, "above", 110)
    forget_replies()
    serve_price(mirror, "ACME", 100, 120)
    PriceChecks().read("ACME")
    monkeypatch.setattr("agent.market.yahoo.quotes.MINUTE", 0)
    mirror.override("/chart/", "{}", 403)
    PriceChecks().run_due()
    assert not InboxEntry.objects.exists()
    assert "is stale" in problem(ann)


def test_sample_data_fires_nothing_and_does_not_stand_in_for_a_provider(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")
    alerts.create((ann := member("ann")).id, kind="move", symbol="NVDA", percent=0.001)
    check_again(PriceChecks)
    assert "sample data never fires an alert" in problem(ann)
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo,sample")
    mirror.override("/chart/", "{}", 403)
    check_again(PriceChecks)
    assert "Yahoo" in problem(ann)
    assert not InboxEntry.objects.exists()


def test_a_price_in_another_currency_is_not_set_against_the_level(ann, trade):
    level(ann, "below", 90)
    assert trade(80, 80, currency="EUR") == []
    assert problem(ann) == "The level is in USD, but the price now comes in EUR."


def test_a_day_with_no_previous_close_has_no_move(ann, trade):
    move(ann, 5)
    assert trade(100, None, 120) == []
    assert "no previous close" in problem(ann)


def test_an_alert_set_in_an_outage_catches_up(ann, trade, mirror):
    mirror.override("/chart/", "{}", 403)
    level(ann, "above", 110), move(ann, 5)
    assert "Yahoo" in problem(ann)
    assert (len(trade(100, 111)), problem(ann)) == (2, "")


def test_a_crash_after_the_entry_is_made_fires_once(ann, trade, monkeypatch):
    level(ann, "above", 110)
    deliver = inbox.deliver
    with monkeypatch.context() as broken:
        broken.setattr(inbox, "deliver", lambda *given, **named: deliver(*given, **named) / 0)
        assert trade(100, 111) == []
    assert [len(trade(100, 111)), len(trade(100, 111))] == [1, 0]


def test_a_deactivated_users_alert_stops_while_others_go_on(ann, trade):
    level(ann, "above", 110), level(bob := member("bob"), "above", 110)
    ann.is_active = False
    ann.save()
    trade(100, 111)
    assert [entry.owner for entry in InboxEntry.objects.all()] == [bob]


def test_an_fmp_key_is_spent_only_where_yahoo_fails(ann, trade, mirror, monkeypatch):
    monkeypatch.setenv("FMP_API_KEY", "a-key-for-tests")
    level(ann, "above", 110)
    trade(100, 101)
    assert asked(mirror, "financialmodelingprep") == []
    quote = {"symbol": "ACME", "price": 56, "previousClose": 50, "exchange": "NYSE", "timestamp": int(time.time()) + 1}
    mirror.override("stable/quote", json.dumps([quote]))
    mirror.override("stable/splits", json.dumps([{"date": day(1), "numerator": 2, "denominator": 1}]))
    mirror.override("/chart/", "{}", 403)
    MarketCheck.objects.update(seen={})
    check_again(PriceChecks)
    assert InboxEntry.objects.get().title == "ACME rose to 56.00 USD"


def test_a_check_that_no_worker_makes_is_shown_as_overdue(ann):
    level(ann, "above", 110)
    Alert.objects.update(created_at=datetime.now().astimezone() - timedelta(hours=1))
    assert problem(ann) == NO_WORKER


@pytest.mark.parametrize(
    ("price", "text"), [(1234.5, "1,234.50"), (1.0436, "1.0436"), (220.00299072, "220.00"), (0.00001234, "0.00001234")]
)
def test_a_price_keeps_the_digits_that_matter(price, text):
    assert price_text(price, "") == text


def test_the_page_dates_a_move_and_says_why_one_from_before_the_alert_has_not_fired(ann, trade):
    trade(100, 106, ago=2)
    move(ann, 5)
    assert trade(100, 106, ago=2) == []
    assert statuses(ann.id)[0].found.endswith(f"+6.00%. That is for {day(2)}. It waits for the next trading day.")
