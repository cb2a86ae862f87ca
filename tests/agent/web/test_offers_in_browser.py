"""The built-in analyst's nearest readings, as buttons, in Chromium."""

from playwright.sync_api import expect

from tests.support.site import Site, ask


def test_a_nearest_reading_is_asked_with_one_click(home, mirror, page):
    with Site(home) as site:
        site.create_admin(page)
        ask(page, "nvda recurring revenue in FY2024")
        offer = page.get_by_role("button", name="Show the Revenue of NVDA in FY2024")
        offer.wait_for(timeout=60_000)
        offer.click()
        expect(page.locator(".report").last).to_contain_text("$60,922 million", timeout=60_000)
        expect(offer).to_be_hidden()
