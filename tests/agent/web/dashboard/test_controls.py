from decimal import Decimal

import pytest
from django.test import Client
from lxml import html

from agent import publishing
from agent.ledger.budgets import monthly_allowances, run_limit
from agent.ledger.prices import Tariff, Usage
from agent.models import Budget, Price, Run, Session
from tests.support.accounts import research, spend

pytestmark = pytest.mark.django_db(transaction=True)


def limits(user):
    return {allowance.scope: allowance.limit for allowance in monthly_allowances(user.id)} | {"run": run_limit()}


def budgets_form(admin):
    [form] = html.fromstring(admin.get("/admin/budgets/").text).xpath("//form[.//input[@name='site']]")
    return dict(form.form_values())


def test_a_budgets_page_left_open_changes_only_what_was_typed_in_it(admin, ada):
    first_tab, second_tab = budgets_form(admin), budgets_form(admin)
    admin.post("/admin/budgets/", first_tab | {"site": "100"})
    admin.post("/admin/budgets/", second_tab | {"user": "10"})
    assert limits(ada) == {"run": 5, "user": 10, "site": 100}


def test_budgets_are_set_and_cleared(admin, ada):
    admin.post("/admin/budgets/", {"run": " $2.50", "user": "0", "site": "1,500.00"})
    assert limits(ada) == {"run": Decimal("2.5"), "user": 0, "site": 1500}
    assert 'value="1500"' in admin.get("/admin/budgets/").text
    admin.post(f"/admin/users/{ada.id}/", {"limit": "75"})
    admin.post("/admin/budgets/", budgets_form(admin) | {"run": "", "user": "10", "site": ""})
    assert limits(ada) == {"run": 5, "user": 75}
    admin.post(f"/admin/users/{ada.id}/", {"limit": ""})
    assert limits(ada)["user"] == 10


@pytest.mark.parametrize("typed", ["1,50", "0,500", "-1", "NaN", "Infinity", "1e12", "0.000000001", "ten"])
def test_a_budget_that_is_not_plainly_dollars_is_refused(admin, typed):
    assert "errorlist" in admin.post("/admin/budgets/", {"user": "5", "site": typed}).text
    assert not Budget.objects.exists()


def test_a_price_is_overridden_edited_and_removed(admin):
    form = admin.get("/admin/prices/", {"model": "claude-opus-4-8"}).context["form"].initial
    assert [form[name] for name in ("input", "output", "cache_write_1h", "per_thousand_searches")] == [5, 25, 10, 10]
    for price in ("7", "0.125"):
        admin.post("/admin/prices/", form | {"input": price})
        assert Tariff.of("claude-opus-4-8").cost(Usage(1_000_000)) == Decimal(price)
    assert "$0.125" in admin.get("/admin/prices/").text
    admin.post(f"/admin/prices/{Price.objects.get().id}/remove/")
    assert Tariff.of("claude-opus-4-8").cost(Usage(1_000_000)) == 5


def test_a_run_is_stopped_from_the_overview(admin, ada):
    run = research(ada, "queued")
    assert (url := f"/admin/runs/{run.id}/stop/") in admin.get("/admin/?start=2020-01-01&end=2020-01-02").text
    assert admin.post(url, {"next": "//elsewhere.invalid/"}).url == "/admin/runs/"
    assert Run.objects.get().status == "cancelled"


def test_removing_a_session_ends_its_link_and_keeps_its_cost(admin, ada):
    run = research(ada)
    link = publishing.publish(run).get_absolute_url()
    spend(ada, "4.56", run_id=run.id)
    admin.post(f"/admin/sessions/{run.session_id}/remove/")
    assert (Session.objects.count(), Client().get(link).status_code) == (0, 404)
    assert "$4.56" in admin.get("/admin/").text


def test_share_links_are_removed_from_the_list_or_by_address(admin, ada):
    shares = [publishing.publish(research(ada)) for _ in range(3)]
    admin.post(f"/admin/shares/{shares[0].run_id}/remove/")
    admin.post("/admin/shares/remove/", {"address": f"http://localhost{shares[1].get_absolute_url()}"})
    assert [Client().get(share.get_absolute_url()).status_code for share in shares] == [404, 404, 200]
    assert Session.objects.count() == 3
