"""The watchlist, memory and proposals in Chromium, with no model key."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.sec import serve_filings
from tests.support.site import Site, ask
from tests.support.yahoo import serve_quote

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 375, "height": 740}
THESIS = "CUDA keeps customers. I would sell above $212.50."


def assert_accessible_and_fitting(page):
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert violations(page, iframes=False) == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def answered(site, page, question):
    page.goto(site.url)
    ask(page, question)
    page.wait_for_selector(".run-foot[data-status=done]")


@pytest.mark.timeout(600)
def test_watching_recalling_and_confirming(home, mirror, page):
    serve_quote(mirror, "NVDA", longName="NVIDIA Corporation", regularMarketPreviousClose=80.0, marketCap=2e12)
    serve_quote(mirror, "AAPL", longName="Apple Inc.", regularMarketPreviousClose=125.0, marketCap=3e12)
    serve_filings(mirror, ("0001045810-25-000001", "10-Q", "2025-05-28", "", "q.htm"), cik=1045810)
    with Site(home, VQUANT_PROVIDERS="sec,yahoo,sample", VQUANT_CONTACT="analyst@example.com") as site:
        site.create_admin(page)
        answered(site, page, "What was NVDA's revenue in FY2025?")
        keeping_a_watchlist(site, page)
        recalling_and_sharing(site, page)
        confirming_proposals(site, page)


def keeping_a_watchlist(site, page):
    page.goto(f"{site.url}/companies/NVDA/")
    page.get_by_role("button", name="Watch", exact=True).click()
    page.get_by_role("link", name="On your watchlist").click()
    page.wait_for_url("**/watchlist/*")
    page.get_by_label("Tickers or names to watch").fill("AAPL, BTC-USD")
    page.get_by_role("button", name="Watch", exact=True).click()
    expect(page.locator(".watched h2 a")).to_have_text(["AAPL", "BTC-USD", "NVDA"])
    row = page.locator(".watched", has_text="NVDA")
    for words in ("$100.00", "25.0%", "$2.00T", "10-Q", "What was NVDA's revenue"):
        expect(row).to_contain_text(words)
    row.get_by_text("Write a thesis").click()
    row.get_by_label("Your thesis on NVDA").fill(THESIS)
    row.get_by_role("button", name="Save the thesis").click()
    expect(row.locator(".thesis-text")).to_have_text(THESIS)
    expect(page.locator(".slot[aria-busy]")).to_have_count(0)
    assert_accessible_and_fitting(page)
    row.get_by_role("button", name="25.0%").click()
    expect(page.locator(".source-card:popover-open")).to_contain_text("NVDA quote")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Remove BTC-USD").click()
    expect(page.locator(".watched")).to_have_count(2)
    page.get_by_role("button", name="How is my watchlist doing?").click()
    expect(page.locator(".run .report")).to_contain_text("AAPL was $100.00 on 14 February 2025, down 20.0%")
    page.wait_for_selector(".run-foot")
    assert_accessible_and_fitting(page)


def recalling_and_sharing(site, page):
    answered(site, page, "What did I say about NVDA?")
    for words in ("you have 1 report and a thesis", "CUDA keeps customers", "$130,497 million", "as they stood on"):
        expect(page.locator(".run .report")).to_contain_text(words)
    assert_accessible_and_fitting(page)
    page.get_by_text("Share", exact=True).click()
    expect(page.locator(".share-form")).to_contain_text("your earlier reports, theses")
    page.keyboard.press("Escape")
    page.locator(".recalled a").click()
    expect(page.locator(".question")).to_contain_text("What was NVDA's revenue")


def confirming_proposals(site, page):
    answered(site, page, "Every Monday at 7:30, review NVDA")
    expect(page.get_by_label("Time zone")).not_to_have_value("")
    assert_accessible_and_fitting(page)
    tab = page.context.new_page()
    tab.goto(page.url)
    page.get_by_role("button", name="Confirm").dblclick()
    tab.get_by_role("button", name="Confirm").click()
    for each in (page, tab):
        expect(each.locator(".proposal")).to_contain_text("Done.")
    page.get_by_role("link", name="See your schedules").click()
    expect(page.get_by_text("Every Monday at 07:30")).to_have_count(1)

    answered(site, page, "Watch NFLX and TSLA")
    page.locator(".proposal", has_text="NFLX").get_by_role("button", name="Dismiss").click()
    page.locator(".proposal", has_text="TSLA").get_by_role("button", name="Confirm").click()
    page.get_by_role("link", name="See your watchlist").click()
    expect(page.locator(".watched h2 a")).to_have_text(["AAPL", "NVDA", "TSLA"])
