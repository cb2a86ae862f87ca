"""Company pages in Chromium, on one server: recorded data, sample data, and a provider that hangs."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.mirror import on_recordings
from tests.support.sec import filed_document, serve_filings
from tests.support.site import Site

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 375, "height": 740}
VIEWS = {
    "NVDA/filings/": "AI Diffusion",
    "SNOW/insiders/": "73,170",
    "AAPL/news/": "Headlines",
    "AAPL/": "Cupertino",
    "NVDA/financials/?period=quarter&versus=AAPL": "39,331",
    "NVDA/segments/?by=product": "Data Center",
    "AAPL/valuation/?versus=NVDA+GOOGL": "Peers' median",
}


def loaded(page):
    """A busy machine can miss a panel's deadline, and a reader would then try again."""
    while True:
        expect(page.locator(".slot[aria-busy]")).to_have_count(0)
        late = page.locator(".slot", has_text="has not answered within")
        if not late.count():
            break
        with page.expect_response(re.compile("retry")):
            late.first.get_by_role("button").click()
    expect(page.locator("vquant-chart:not(:has(canvas, svg))")).to_have_count(0)


def assert_accessible_and_fitting(page):
    assert violations(page, iframes=False) == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


@on_recordings
@pytest.mark.timeout(900)
def test_company_pages(home, mirror, page, shared):
    serve_the_recorded_filings(mirror, shared)
    with Site(home, VQUANT_PROVIDERS="sec,yahoo,sample", VQUANT_CONTACT="analyst@example.com") as site:
        site.create_admin(page)
        every_view_on_a_desktop_and_a_phone(site, page)
        from_the_search_box_to_a_filed_figure_and_back(site, page)
        with_a_provider_that_hangs(site, page, mirror)
        on_sample_data_and_on_to_a_session(site, page, mirror)


def serve_the_recorded_filings(mirror, shared):
    """NVIDIA's list of filings is cut off after the last one whose document was recorded."""
    record = json.loads(mirror.answer("data.sec.gov/submissions/CIK0001045810.json")[2])
    recent = record["filings"]["recent"]
    later = sum(day > "2025-08-27" for day in recent["filingDate"])
    record["filings"]["recent"] = {column: values[later:] for column, values in recent.items()}
    mirror.override("submissions/CIK0001045810.json", json.dumps(record))
    mirror.override("/nvda-20240128.htm$", filed_document(shared, "nvda-10-k-fy2024.html"), content_type="text/html")
    mirror.override("/snow.xml", filed_document(shared, "form4-snow.xml"), content_type="text/xml")
    serve_filings(mirror, ("0001640147-22-000001", "4", "2022-12-15", "", "xslF345X03/snow.xml"), cik=1640147)


def every_view_on_a_desktop_and_a_phone(site, page):
    for view, words in VIEWS.items():
        page.goto(f"{site.url}/companies/{view}")
        loaded(page)
        assert page.locator(".slot-status").all_text_contents() == []
        expect(page.locator(".panels")).to_contain_text(words)
        for size, scheme in ((DESKTOP, "light"), (PHONE, "dark")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            assert_accessible_and_fitting(page)


def from_the_search_box_to_a_filed_figure_and_back(site, page):
    page.set_viewport_size(DESKTOP)
    page.get_by_role("searchbox", name="Find a company").fill("nvid")
    page.get_by_role("link", name="NVDA NVIDIA").click()
    page.get_by_role("link", name="Financials").click()
    loaded(page)
    page.get_by_role("button", name="130,497").click()
    expect(page.locator(".source-card:popover-open")).to_contain_text("10-K filed")
    expect(page.locator("#filing")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Growth").click()
    page.get_by_role("link", name="Net income", exact=True).click()
    expect(page.locator("vquant-chart")).to_contain_text("Net income, growth")
    page.go_back()
    expect(page.locator("vquant-chart")).to_contain_text("Revenue, growth")
    page.goto(f"{site.url}/companies/NVDA/segments/?by=product")
    page.get_by_role("button", name="115.2").click()
    expect(page.frame_locator("#filing iframe").locator("#cited")).to_have_text("115,186")


def with_a_provider_that_hangs(site, page, mirror):
    released = threading.Event()
    mirror.script("CIK0000002488", lambda address: released.wait(300) and None)
    try:
        page.goto(f"{site.url}/companies/AMD/")
        expect(page.locator(".panel-prices vquant-chart")).to_contain_text("Daily close")
        expect(page.locator(".panel-figures").get_by_role("button", name="Try again")).to_be_visible()
        expect(page.locator(".panel-figures")).to_contain_text(re.compile("not answer"))
        assert_accessible_and_fitting(page)
    finally:
        released.set()


def on_sample_data_and_on_to_a_session(site, page, mirror):
    mirror.override("GSPC", "", status=503)
    page.goto(f"{site.url}/companies/^GSPC/")
    loaded(page)
    expect(page.locator(".panel-prices")).to_contain_text("sample data that ends on 2018-12-31")
    assert_accessible_and_fitting(page)
    page.get_by_role("button", name="Review").click()
    page.wait_for_url(re.compile("/sessions/"))
    expect(page.locator("#runs")).to_contain_text("Review ^GSPC")
