import io
import json
import zipfile
from decimal import Decimal

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.test import Client

from agent import publishing
from agent.models import Budget, LedgerEntry, Run, Session
from reports.models import Share
from tests.support.accounts import ANSWER, SCRIPT, browser_of, csv_rows, member, research, spend
from tests.support.site import PASSWORD

pytestmark = pytest.mark.django_db(transaction=True)


def change(admin, user, what):
    return browser_of(admin).post(f"/admin/users/{user.id}/change/", {"change": what}, follow=True)


def test_an_export_holds_all_of_a_users_data_and_nobody_elses(ada, admin):
    run, others = research(ada), research(admin)
    share = publishing.publish(run)
    spend(ada, "0.25"), spend(admin, "9")
    archive = zipfile.ZipFile(io.BytesIO(browser_of(ada).post("/accounts/export/").getvalue()))
    folder = f"sessions/{run.session.created_at:%Y-%m-%d}-{run.session_id}/"
    files = {name.removeprefix(folder): archive.read(name) for name in archive.namelist()}
    assert set(files) == {
        *("schedules.json", "inbox.json"),
        *(
            "account.json",
            "alerts.json",
            "watchlist.json",
            "model-calls.csv",
            f"shares/{share.id}.json",
            "session.json",
        ),
        *("run-1/run.json", "run-1/report.md", "run-1/figures/E1-1.png", "run-1/attachments/1-prices.csv"),
        *("evidence/E1.json", "evidence/E1-1-chart.svg", "evidence/E1-2-.._page.html"),
    }
    assert (json.loads(files["run-1/run.json"])["answer"], files["evidence/E1-2-.._page.html"]) == (ANSWER, SCRIPT)
    assert json.loads(files["evidence/E1.json"])["result"]["values"] == {"price": 50.0}
    assert files["model-calls.csv"].count(b"\n") == 2 and b",0.25000000," in files["model-calls.csv"]
    assert not any(str(others.id).encode() in data or ada.password.encode() in data for data in files.values())


def test_deleting_an_account_removes_its_data_and_keeps_its_cost(ada, admin):
    run, kept = research(ada), research(admin)
    share, client = publishing.publish(run), browser_of(ada)
    spend(ada, "0.25")
    assert "not your password" in client.post("/accounts/delete/", {"password": "wrong"}).text
    assert "are deleted" in client.post("/accounts/delete/", {"password": PASSWORD}, follow=True).text
    assert (list(User.objects.all()), list(Session.objects.all()), Share.objects.count()) == (
        [admin],
        [kept.session],
        0,
    )
    assert not default_storage.exists(run.session.folder) and not default_storage.exists(share.folder)
    assert list(LedgerEntry.objects.values_list("user", "cost_usd")) == [(None, Decimal("0.25"))]


def test_the_last_active_admin_cannot_go(admin):
    member("former", admin=True, is_active=False)
    assert "only admin" in browser_of(admin).post("/accounts/delete/", {"password": PASSWORD}).text
    assert all("only admin" in change(admin, admin, what).text for what in ("deactivate", "demote"))
    assert User.objects.filter(is_staff=True, is_active=True).get() == admin


def test_an_admin_can_hand_over_and_leave(admin, ada):
    change(admin, ada, "promote")
    browser_of(admin).post("/accounts/delete/", {"password": PASSWORD})
    assert User.objects.get(is_staff=True) == ada


def test_deactivating_stops_runs_and_shuts_the_user_out_until_reactivated(admin, ada):
    client, runs = browser_of(ada), [research(ada, "queued"), research(ada, "running"), research(admin, "running")]
    change(admin, ada, "deactivate")
    states = [Run.objects.values_list("status", "stop_requested").get(id=run.id) for run in runs]
    assert states == [("cancelled", True), ("running", True), ("running", False)]
    form = {"login": "ada", "password": PASSWORD}
    assert (client.get("/").status_code, Client().post("/accounts/login/", form).url) == (302, "/accounts/inactive/")
    change(admin, ada, "reactivate")
    assert Client().post("/accounts/login/", form).url == "/"


def test_users_see_their_own_spending_and_what_is_left(ada, admin):
    Budget.objects.create(scope="user", limit_usd=20)
    spend(ada, "7.25"), spend(admin, "3.33")
    client, asked = browser_of(ada), {"user": admin.id}
    page = client.get("/accounts/spending/", asked).text
    assert "$12.75 left" in page and "$7.25 used of $20.00" in page and "3.33" not in page
    rows = csv_rows(client.get("/accounts/spending/", asked | {"format": "csv"}))
    assert [(row["user"], row["cost_usd"]) for row in rows] == [("ada", "7.25000000")]


def test_share_links_outlive_a_deactivation_unless_the_admin_removes_them(admin, ada):
    share, kept = publishing.publish(research(ada)), publishing.publish(research(admin))
    assert "still have" in change(admin, ada, "deactivate").text
    assert Client().get(share.get_absolute_url()).status_code == 200
    for user in (admin, ada):
        browser_of(admin).post(f"/admin/users/{user.id}/change/", {"change": "deactivate", "remove_shares": "on"})
    assert list(Share.objects.all()) == [kept]
    assert not default_storage.exists(share.folder)
