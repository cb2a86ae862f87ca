"""A session's page keeps up with other tabs, and with a server that goes down and comes back."""

import pytest
from playwright.sync_api import expect

from tests.support.messages import say
from tests.support.site import Site, ask


@pytest.fixture
def site(home, claude, page):
    with Site(home) as running:
        running.create_admin(page)
        yield running


def test_an_idle_tab_shows_a_run_stops_it_and_loses_its_stale_buttons(site, page, claude):
    claude.script = [say("One."), say("Revenue was [$130¶", hold_at="¶", piece=1), say("The whole report.")]
    ask(page, "First?")
    expect(page.locator(".run-foot")).to_have_count(1)
    idle = page.context.new_page()
    idle.goto(page.url)

    ask(page, "Second?")
    expect(idle.locator(".run").last).to_contain_text("Revenue was")
    idle.click(".composer .stop")
    expect(page.locator(".run-foot").nth(1)).to_have_attribute("data-status", "cancelled")
    expect(page.locator(".report-body").last).to_have_text("Revenue was")
    page.get_by_role("button", name="Continue").dblclick()
    for tab in (page, idle):
        expect(tab.locator(".report-body")).to_have_text(["One.", "Revenue was", "The whole report."])
        expect(tab.get_by_role("button", name="Retry")).to_have_count(1)
        expect(tab.get_by_role("button", name="Continue")).to_have_count(0)

    page.click(".session-head >> text=Delete")
    page.click("text=Delete the session")
    expect(idle.locator("#problem")).to_have_text("This session no longer exists.")


def test_pages_say_that_the_server_is_down_until_it_is_back(site, page, claude):
    claude.script = [say("It begins. " * 5, "And ends.", hold_at="And ends"), say("It begins. And ends.")]
    start = page.context.new_page()
    start.goto(site.url)
    ask(page, "First?")
    expect(page.locator(".working")).to_have_text("Writing")
    expect(page.locator(".reconnecting")).to_be_hidden()

    site.kill()
    expect(page.locator(".reconnecting")).to_be_visible()
    expect(page.locator(".working")).to_be_hidden()
    page.click(".composer .stop")
    ask(start, "Second?")
    for tab in (page, start):
        expect(tab.locator("#problem")).to_have_text("The server could not be reached.")

    site.start()
    for tab in (page, start):
        expect(tab.locator("#problem")).to_be_empty()
    expect(start.locator("#question")).to_have_value("Second?")
    expect(page.locator(".reconnecting")).to_be_hidden()
    expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")


def test_a_socket_that_a_proxy_closes_cleanly_is_opened_again(site, page, claude):
    claude.script = [say("It begins. " * 5, "And ends.", hold_at="And ends")]
    page.add_init_script(
        "window.WebSocket = class extends WebSocket { constructor(...a) { window.socket = super(...a) } }"
    )
    ask(page, "First?")
    expect(page.locator(".working")).to_have_text("Writing")
    page.evaluate("socket.close(1000)")
    expect(page.locator(".reconnecting")).to_be_visible()
    claude.release.set()
    expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")
