import uuid
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import lxml.html
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agent.models import LedgerEntry, Session
from tests.support.accounts import csv_rows, member, spend

pytestmark = pytest.mark.django_db
JUNE = {"start": "2025-06-01", "end": "2025-06-30"}
FIRST, LAST = datetime(2025, 6, 1, tzinfo=UTC), datetime(2025, 6, 30, 23, 59, 59, 999_999, UTC)
TICK = timedelta(microseconds=1)


def tiles(response):
    items = lxml.html.fromstring(response.text).xpath("//ul[@class='tiles']/li")
    return {item[0].text: item[1].text for item in items}


def export(admin, path, **query):
    return csv_rows(admin.get(path, JUNE | query | {"format": "csv"}))


def run_of(owner, status="done", seconds=10, tools=(), **fields):
    session = Session.objects.create(owner=owner, updated_at=FIRST)
    run = session.runs.create(status=status, created_at=FIRST, finished_at=FIRST + timedelta(seconds=seconds), **fields)
    message = session.messages.create(run=run, content=[])
    for name, taken, failed in tools:
        run.calls.create(message=message, name=name, arguments={}, seconds=taken, failed=failed, created_at=FIRST)
    return run


@pytest.fixture
def june(ada):
    bo = member("bo")
    tools = [("get_quote", 0.2, False), ("get_quote", 0.4, True), ("run_python", 9, False)]
    first = run_of(ada, seconds=10, tools=tools, claims_total=30, claims_verified=29)
    run_of(ada, seconds=30, claims_total=10, claims_verified=9), run_of(bo, seconds=90), run_of(bo, "failed", 1)
    tokens = {"input_tokens": 100, "output_tokens": 50, "cache_read_tokens": 800, "cache_write_tokens": 100}
    spend(ada, "1.10", run_id=first.id, created_at=FIRST, cache_saving_usd=Decimal("2.5"), **tokens)
    spend(ada, "2.20", run_id=first.id, created_at=LAST, purpose="slides", cache_saving_usd=Decimal("-0.5"))
    spend(bo, "3", created_at=LAST, model="claude-opus-4-8", outcome="failed")
    spend(None, "0.05", created_at=LAST)
    spend(ada, "100", created_at=FIRST - TICK), spend(ada, "100", created_at=LAST + TICK)


def test_the_overview_totals_the_period_to_its_edges(admin, june):
    assert tiles(admin.get("/admin/", JUNE)) == {
        "Cost": "$6.35",
        "Tokens": "1,050",
        "Cache hit rate": "80.0%",
        "Saved by the cache": "$2.00",
        "Active users": "2",
        "Runs": "4",
        "Run time": "30.0 s",
        "Error rate": "25.0%",
        "Verified numbers": "95.0%",
    }


@pytest.mark.parametrize(
    ("group", "costs"),
    [
        ("day", {"2025-06-30": "5.25", "2025-06-01": "1.10"}),
        ("user", {"ada": "3.30", "bo": "3", "(deleted, or command line)": "0.05"}),
        ("model", {"claude-opus-5-6": "3.35", "claude-opus-4-8": "3"}),
        ("purpose", {"answer": "4.15", "slides": "2.20"}),
    ],
)
def test_a_breakdown_exports_in_order(admin, june, group, costs):
    rows = export(admin, f"/admin/spending/{group}/")
    assert [(row[group], Decimal(row["cost_usd"])) for row in rows] == [(k, Decimal(v)) for k, v in costs.items()]


def test_runs_and_tools_are_ranked(admin, june):
    assert [float(row["cost_usd"]) for row in export(admin, "/admin/spending/run/")] == [3.3, 3, 0.05]
    slowest = [(row["tool"], float(row["mean_seconds"])) for row in export(admin, "/admin/tools/slowest/")]
    assert slowest == [("run_python", 9), ("get_quote", 0.3)]
    failing = [(row["tool"], float(row["failure_rate"])) for row in export(admin, "/admin/tools/failing/")]
    assert failing == [("get_quote", 0.5)]
    runs = {float(row["seconds"]): float(row["cost_usd"]) for row in export(admin, "/admin/runs/", status="done")}
    assert runs == {10: 3.3, 30: 0, 90: 0}


def test_every_total_opens_to_rows_that_add_up_to_it_and_export(admin, june):
    page = lxml.html.fromstring(admin.get("/admin/", JUNE).text)
    links = page.xpath("//*[@class='tiles' or @class='panels']//a[not(contains(@href, 'format=csv'))]")
    costs = 0
    for link in links:
        assert admin.get(link.get("href")).status_code == 200
        rows = csv_rows(admin.get(link.get("href") + "&format=csv"))
        if "$" in (text := link.text_content()) and text != "$2.00":
            assert sum(Decimal(row["cost_usd"]) for row in rows) == Decimal(text.partition("$")[2].strip())
            costs += 1
    assert costs == 13


def test_an_unknown_cost_is_never_zero(admin, ada):
    run = run_of(ada)
    spend(ada, None, model="mystery", run_id=run.id, created_at=FIRST, input_tokens=5)
    shown = tiles(admin.get("/admin/", JUNE))
    assert shown["Cost"] == shown["Saved by the cache"] == "unknown"
    for path in ("calls", "runs", "spending/model", "spending/run"):
        assert export(admin, f"/admin/{path}/")[0]["cost_usd"] == "unknown"
    spend(ada, "2", created_at=FIRST)
    page = admin.get("/admin/", JUNE)
    assert tiles(page)["Cost"] == "$2.00 + unknown" and "2025-06-01: $2.00 + unknown" in page.text
    assert [row["model"] for row in export(admin, "/admin/calls/", unpriced=True)] == ["mystery"]


def test_money_does_not_drift_and_pages_lose_no_row(admin):
    costs = [Decimal("9999999.99999999"), *[Decimal("0.10000001")] * 2_000]
    common = {"run_id": uuid.uuid4(), "created_at": FIRST}
    LedgerEntry.objects.bulk_create(LedgerEntry(attempt=n, cost_usd=cost, **common) for n, cost in enumerate(costs))
    assert {row["total"]: row["value"] for row in export(admin, "/admin/")}["cost_usd"] == "10000200.00001999"
    assert [Decimal(row["cost_usd"]) for row in export(admin, "/admin/calls/")] == costs[::-1]
    assert "2,001–2,001 of 2,001" in admin.get("/admin/calls/", JUNE | {"page": 41}).text


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "007", "1e5", "2024-01-02", "'a"])
def test_text_that_a_spreadsheet_would_change_is_marked_as_text(admin, name):
    spend(None, "1", model=name, created_at=FIRST, cache_saving_usd=-1)
    (row,) = export(admin, "/admin/spending/model/")
    assert (row["model"], row["cache_saving_usd"]) == (f"'{name}", "-1.00000000")


def test_odd_text_survives_the_page_and_the_export(admin):
    name = '<b>"é,\n&x=1'
    spend(None, "1", model=name, created_at=FIRST)
    assert "<b>" not in admin.get("/admin/", JUNE).text
    assert export(admin, "/admin/calls/", model=name)[0]["model"] == name


@pytest.mark.parametrize(
    "query",
    ["start=soon", "start=2025-06-02&end=2025-06-01", "end=9999-12-31", "user=1e99", "run=x", "model=%00", "status=x"],
)
def test_a_bad_address_says_what_is_wrong(admin, query):
    response = admin.get(f"/admin/calls/?{query}")
    assert response.status_code == 400 and "notice error" in response.text


@pytest.mark.parametrize(("start", "unit"), [("2025-06-30", "day"), ("2025-01-01", "month"), ("2000-01-01", "year")])
def test_a_long_period_gets_wider_bars(admin, june, start, unit):
    assert f"<strong>Cost by {unit}</strong>" in admin.get("/admin/", JUNE | {"start": start}).text


@pytest.mark.parametrize(
    "path", ["", "calls/", "runs/", "users/", "sessions/", "tool-calls/", "spending/run/", "spending/user/"]
)
def test_more_rows_make_no_more_queries(admin, june, path):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert admin.get(f"/admin/{path}", JUNE).status_code == 200
        return len(made)

    few = queries()
    for number in range(12):
        user = member(f"user{number}")
        run = run_of(user, tools=[(f"tool{number}", 1, True)])
        spend(user, "1", run_id=run.id, model=f"model{number}", created_at=FIRST + timedelta(number))
    assert queries() == few


@pytest.mark.parametrize("tab", ["Overview", "Model calls", "Runs"])
def test_the_period_stays_from_tab_to_tab(admin, june, tab):
    (address,) = lxml.html.fromstring(admin.get("/admin/calls/", JUNE).text).xpath(f"//nav/a[.='{tab}']/@href")
    assert lxml.html.fromstring(admin.get(address).text).xpath("//input[@type='date']/@value") == list(JUNE.values())


@pytest.mark.parametrize(("path", "name"), [("/admin/", "totals"), ("/admin/spending/user/", "cost-by-user")])
def test_a_csv_is_named_for_its_period(admin, june, path, name):
    disposition = admin.get(path, JUNE | {"format": "csv"})["Content-Disposition"]
    assert disposition == f'attachment; filename="{name}-2025-06-01-to-2025-06-30.csv"'


def test_a_cost_axis_is_in_dollars_and_cents(admin, ada):
    spend(ada, "1.10", created_at=FIRST)
    labels = lxml.html.fromstring(admin.get("/admin/", JUNE).text).xpath("//svg//text[starts-with(., '$')]/text()")
    assert labels == ["$0", "$0.30", "$0.60", "$0.90", "$1.20"]
