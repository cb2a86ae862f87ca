"""Each kind of alert, from its form to the inbox, in Chromium and with no model key."""

from playwright.sync_api import expect

from tests.support.companies import APPLE_10K_2024
from tests.support.sec import Company, serve_companies
from tests.support.site import Site, ask, wait_until
from tests.support.watching import APPLE_10K_2025, filing, forget_replies, serve_filed, serve_price


def begin_alert(page, site, symbol, kind):
    page.goto(f"{site.url}/schedules/")
    page.get_by_role("link", name="New alert").click()
    page.get_by_label("Ticker", exact=True).fill(symbol)
    page.get_by_label("Alert on").select_option(label=kind)


def set_alert(page, words):
    page.get_by_role("button", name="Set the alert").click()
    expect(page.locator("#alerts")).to_contain_text(words)


def reload_until(page, address, *texts):
    def shown():
        page.wait_for_timeout(500)
        page.goto(address)
        return all(text in page.locator("main").inner_text() for text in texts)

    wait_until(shown, 120)


def test_alerts_are_set_fire_and_say_when_they_cannot_be_checked(home, mirror, page):
    serve_price(mirror, "ACME", 100, 101)
    with Site(home, VQUANT_TICK_SECONDS="1", VQUANT_CHECK_SECONDS="1") as site:
        site.create_admin(page)
        ask(page, "What was Apple's revenue in FY2024?")
        page.locator(".run-foot").get_by_role("link", name="Set an alert").click()
        expect(page.locator(".numbers")).to_contain_text("$391.0B")
        page.go_back()
        page.locator(".claim", has_text="391").first.click()
        page.locator(".source-card:popover-open").get_by_role("link", name="Set an alert").click()
        page.get_by_label("Threshold").fill("5")
        set_alert(page, "moves 5% or more from $391.0B")

        begin_alert(page, site, "acme", "A price level")
        expect(page.get_by_label("By this much")).to_be_hidden()
        page.get_by_label("To this level").fill("$110")
        set_alert(page, "ACME rises to 110.00 USD or above")
        begin_alert(page, site, "ACME", "A day's move")
        page.get_by_label("By this much").fill("5%")
        set_alert(page, "ACME moves 5% or more in a day")
        page.goto(f"{site.url}/companies/NVDA/")
        page.get_by_role("link", name="Set an alert").click()
        page.get_by_label("Alert on").select_option(label="A new filing")
        page.get_by_label("Annual report").uncheck()
        set_alert(page, "NVDA files its quarterly report (10-Q) or earnings release (8-K)")

        serve_companies(
            mirror,
            Company("AAPL", 320193, "Apple Inc.", [APPLE_10K_2025, APPLE_10K_2024]),
            Company("NVDA", 1045810, "NVIDIA CORP"),
        )
        serve_filed(mirror, filing(2), cik=1045810, name="NVIDIA CORP")
        serve_price(mirror, "ACME", 100, 112)
        forget_replies()
        news = ["ACME rose to 112.00 USD", "ACME rose 12.00%", "NVDA filed its quarterly report", "$416.2B for FY2025"]
        reload_until(page, f"{site.url}/inbox/", *news)

        mirror.override("/chart/ACME", "{}", 403)
        forget_replies()
        reload_until(page, f"{site.url}/schedules/", "Cannot be checked. Yahoo")
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.get_by_role("button", name="Delete the alert: ACME moves").click()
        expect(page.locator("#alerts .alert")).to_have_count(3)
        page.goto(f"{site.url}/inbox/")
        expect(page.locator(".entries li")).to_have_count(4)
