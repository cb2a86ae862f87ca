"""Schedules and the inbox, with no model key."""

import contextlib
import re
import sqlite3

import pytest
from playwright.sync_api import expect

from tests.support.site import Site, wait_until
from tests.vquant.commands.test_backup import vquant

pytestmark = pytest.mark.timeout(600)


def sql(home, statement):
    with contextlib.closing(sqlite3.connect(home / "vquant.sqlite3", timeout=30)) as database, database:
        return database.execute(statement).fetchall()


def test_schedules_are_made_run_and_managed_and_survive_downtime_and_a_restore(page, home, tmp_path):
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    cards, inbox = page.locator(".schedule"), page.locator("#inbox-link")
    refresh = cards.filter(has_text="Refresh “")

    def press(name, within=page):
        within.get_by_role("button", name=name, exact=True).click()

    with Site(home, VQUANT_SANDBOX="off") as site:
        site.create_admin(page)
        page.get_by_role("link", name="Schedules").click()
        page.get_by_role("link", name="New schedule").click()
        expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")
        page.get_by_label("What", exact=True).select_option("recipe")
        expect(page.get_by_label("Question", exact=True)).to_be_hidden()
        page.get_by_label("Recipe", exact=True).select_option("price")
        page.get_by_label("When", exact=True).select_option("weekly")
        page.get_by_label("Day", exact=True).select_option("Friday")
        press("Save")
        expect(page.locator(".errorlist")).to_have_text("This is needed.")
        page.get_by_label("Tickers").fill("nvda")
        press("Save")
        expect(cards).to_contain_text("Every Friday at 08:00, Asia/Tokyo")
        expect(cards).to_contain_text(re.compile(r"Fri [\d-]+ 08:00 JST.*\$0.00", re.S))

        press("Run now")
        expect(inbox).to_have_text("Inbox 1 unread")
        inbox.click()
        page.locator(".entries").get_by_role("link", name="Show the price of NVDA").click()
        expect(page.locator("#main")).to_contain_text("Sample data, not live")
        expect(inbox).to_have_text("Inbox")

        page.goto(f"{site.url}/schedules/new/?task=refresh")
        press("Save")
        press("Run now", refresh)
        expect(inbox).to_have_text("Inbox 1 unread")
        press("Pause", refresh)
        expect(refresh).to_contain_text("Paused")
        press("Resume", refresh)
        refresh.get_by_role("link", name="Edit").click()
        page.get_by_label("Name (optional)").fill("What moved")
        press("Save")
        expect(refresh).to_contain_text("What moved")
        press("Delete", refresh)
        press("Delete the schedule", refresh)
        expect(cards).to_have_count(1)
        page.goto("about:blank")

    sql(home, "UPDATE agent_schedule SET next_at = datetime(next_at, '-35 days')")
    assert vquant(home, "backup", tmp_path / "backup.zip").stderr == ""
    with site:
        wait_until(lambda: len(sql(home, "SELECT 1 FROM agent_inboxentry")) == 3)
        page.goto(f"{site.url}/inbox/")
        expect(page.locator(".entries li").first).to_contain_text("ran late")
        expect(page.locator(".entries li").nth(1)).to_contain_text("Nothing has changed")
        press("Mark all as read")
        expect(inbox).to_have_text("Inbox")
    assert sql(home, "SELECT count(*) FROM agent_run") == [(2,)]

    assert vquant(tmp_path, "restore", tmp_path / "backup.zip").stderr == ""
    schedule = "SELECT name, time, zone, symbols, next_at FROM agent_schedule"
    assert sql(tmp_path, schedule) == sql(home, schedule)
