"""Setting, seeing and deleting alerts, and what becomes of them with the account."""

import io
import json
import zipfile

import pytest
from django import forms
from django.urls import reverse

from agent.models import Alert, MarketCheck
from agent.monitoring import alerts, schedules
from agent.monitoring.alert_forms import AlertForm
from agent.monitoring.filing_checks import FilingChecks
from agent.monitoring.price_alerts import PriceChecks
from agent.monitoring.thresholds import NumberField
from sandbox.vocabulary.formatting import show
from tests.support.accounts import browser_of, member, research
from tests.support.watching import check_again, serve_price
from vquant.accounts import membership

pytestmark = pytest.mark.django_db(transaction=True)
LEVEL = {"symbol": "ACME", "kind": "price", "direction": "above", "level": "110"}


@pytest.fixture
def ann(mirror):
    serve_price(mirror, "ACME", 100, 100)
    return member("ann")


def page_of(user):
    return browser_of(user).get(reverse("schedules")).text


def test_a_double_click_sets_one_alert_which_only_its_owner_sees(ann):
    for _ in range(2):
        assert browser_of(ann).post(reverse("new_alert"), LEVEL).status_code == 302
    assert Alert.objects.count() == 1
    assert "ACME rises to 110.00 USD or above" in page_of(ann)
    assert "ACME" not in page_of(member("bob"))


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"symbol": "<b>x</b>"}, "That is not a ticker."),
        ({"symbol": "NOPE"}, "No provider has a price with the ticker NOPE."),
        ({"level": "0"}, "Give a price above zero."),
        ({"level": "1,5"}, "cannot be read as a number"),
        ({"level": "£12.50"}, "cannot be read as a number in USD"),
        ({"level": "€200"}, "cannot be read as a number in USD"),
        ({"kind": "move", "percent": "-3"}, "Give a move above 0%"),
        ({"kind": "move", "percent": ""}, "Give a move above 0%"),
        ({"kind": "filing"}, "Choose at least one kind of filing."),
        ({"kind": "filing", "filings": "10-K"}, "The SEC lists no company with the ticker ACME."),
        ({"kind": "number"}, "Select a valid choice"),
    ],
)
def test_bad_input_is_named_and_what_was_typed_is_kept(ann, fields, fault):
    page = browser_of(ann).post(reverse("new_alert"), LEVEL | fields).text
    assert fault in page
    assert f'value="{(LEVEL | fields)["level"]}"' in page
    assert "<b>x" not in page
    assert not Alert.objects.exists()


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("1,250.50", 1250.5),
        (" $99 ", 99),
        (".5", 0.5),
        ("$130.5B", 130.5e9),
        ("−$2 million", -2e6),
        ("-3", -3),
        (1e-5, 1e-5),
    ],
)
def test_a_number_is_read_as_people_type_it(typed, number):
    assert NumberField(unit="USD").clean(typed) == number


@pytest.mark.parametrize(
    "unit",
    ["USD", "USD/share", "GBp", "GBP", "CHF", "TWD", "JPY", "fraction", "percent", "bps", "multiple", "count", None],
)
@pytest.mark.parametrize("value", [-12.5, 250, 4.5e9])
def test_a_level_can_be_typed_as_the_form_shows_it(unit, value):
    assert NumberField(unit=unit).clean(show(value, unit)) == pytest.approx(value, rel=0.05)


def test_a_level_with_no_direction_is_approached_from_the_present_price(ann, mirror):
    made = [alerts.create(ann.id, symbol="ACME", kind="price", level=level) for level in (110, 90)]
    assert [alert.direction for alert in made] == ["above", "below"]
    mirror.override("/chart/", "{}", 403)
    with pytest.raises(alerts.BadAlert, match="Choose whether it rises or falls"):
        alerts.create(ann.id, symbol="MSFT", kind="price", level=110)


@pytest.mark.parametrize("typed", ["nan", "inf", "1e999", "1.250,50", "0,500", "5%", "$", "1" * 400, "1\x002"])
def test_what_could_be_misread_is_refused(typed):
    with pytest.raises(forms.ValidationError):
        NumberField().clean(typed)


@pytest.mark.parametrize(
    ("currency", "typed", "level"),
    [
        *[("GBp", typed, 1250) for typed in ("£12.50", "1250p", "1,250")],
        *[("GBp", typed, None) for typed in ("$30", "12.50 GBP")],
        *[("USD", typed, 150) for typed in ("$150", "150.00 USD")],
        *[("EUR", "€150", 150), ("EUR", "$150", None), ("CAD", "$150", 150), ("CNY", "¥150", 150)],
    ],
)
def test_a_level_is_read_in_the_currency_of_the_quote(ann, mirror, currency, typed, level):
    serve_price(mirror, "ACME", 100, 100, currency=currency)
    assert AlertForm(LEVEL | {"level": typed}).is_valid() is (level is not None)
    if level:
        assert alerts.create(ann.id, **LEVEL | {"level": typed}).threshold == level


def test_a_negative_move_is_a_fall_and_a_hidden_field_holds_nothing_up(ann):
    alert = alerts.create(ann.id, symbol="ACME", kind="move", percent="-3%", level="soon")
    assert alerts.in_words(alert) == "ACME falls 3% or more in a day"


def test_a_second_click_on_delete_is_no_error(ann):
    alert = alerts.create(ann.id, **LEVEL)
    schedule = schedules.create(ann.id, task="recipe", recipe="review", repeat="filing")
    for address in (reverse("delete_alert", args=[alert.id]), reverse("delete_schedule", args=[schedule.id])):
        assert [browser_of(ann).post(address).status_code for _ in range(2)] == [302, 302]
    assert not ann.alerts.exists() and not ann.schedules.exists()


def test_the_limit_is_stated(ann):
    Alert.objects.bulk_create(Alert(owner=ann, kind="move", symbol="ACME", threshold=n / 1000) for n in range(1, 501))
    assert "You have 500 alerts, which is the limit." in browser_of(ann).post(reverse("new_alert"), LEVEL).text
    assert "500 of at most 500" in page_of(ann)


def test_the_page_names_a_company_whose_filings_a_schedule_cannot_get(ann):
    schedules.create(ann.id, task="recipe", recipe="review", repeat="filing", symbols="AAPL SHEL.L")
    check_again(FilingChecks)
    assert "cannot be checked: SHEL.L. Not found: the SEC lists no company" in page_of(ann)


def test_only_a_verified_number_can_be_watched(ann):
    run, browser = research(ann), browser_of(ann)
    address = reverse("number_alert", args=[run.id])
    assert browser.get(reverse("source_cards", args=[run.id])).text.count(f"{address}?claim=") == 1
    assert [browser.get(address, {"claim": claim}).status_code for claim in (1, 2, "x")] == [200, 404, 404]


def test_alerts_are_in_the_download_and_go_with_the_account(ann):
    alerts.create(ann.id, **LEVEL), alerts.create(member("bob").id, symbol="AAPL", kind="filing")
    check_again(PriceChecks)
    download = browser_of(ann).post(reverse("export_account")).getvalue()
    [stored] = json.loads(zipfile.ZipFile(io.BytesIO(download)).read("alerts.json"))
    assert (stored["symbol"], stored["threshold"]) == ("ACME", 110)
    membership.delete(ann)
    check_again(PriceChecks)
    assert [alert.symbol for alert in Alert.objects.all()] == [check.subject for check in MarketCheck.objects.all()]
    assert Alert.objects.get().symbol == "AAPL"
