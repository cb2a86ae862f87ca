"""Refreshing a report, updating it, comparing its versions and updating its link, in Chromium with no model."""

from playwright.sync_api import expect

from tests.support.site import Site, ask


def test_a_report_is_refreshed_updated_compared_and_shared_anew(home, mirror, page):
    with Site(home) as site:
        site.create_admin(page)
        page.locator("[name=as_of]").evaluate("field => field.value = '2024-06-01'")
        ask(page, "Show the price and the valuation of NVDA")
        page.get_by_role("button", name="Share", exact=True).click()
        page.get_by_role("button", name="Create link").click()
        link = page.locator(".share-address input").input_value()
        page.keyboard.press("Escape")

        page.get_by_role("button", name="Refresh").click()
        changes = page.locator(".changes")
        expect(changes).to_contain_text("10-for-1")
        changes.get_by_label("As of").fill("2025-03-01")
        changes.get_by_role("button", name="Check that day").click()
        expect(changes).to_contain_text("to 1 Mar 2025")
        expect(changes).to_contain_text("10-K filed 2025-02-26")
        page.reload()
        price = page.locator(".report .claim", has_text="$1,096.33").first
        expect(price.locator("+ .since")).to_have_text("2025-02-14: $138.85 after the split")
        changes.get_by_role("button", name="NVDA, P/E", exact=True).click()
        expect(page.locator(".claim:focus + .since")).to_have_text("now 47.2x")

        page.get_by_role("button", name="Update the report").click()
        expect(page.locator(".versions [aria-current]")).to_contain_text("Version 2")
        expect(page.locator(".report-body h2").first).to_have_text("What changed")
        assert "$138.85" not in page.request.get(link).text()
        page.get_by_role("button", name="Share", exact=True).click()
        page.get_by_role("button", name="Update that link").click()
        expect(page.locator(".share-address input")).to_have_value(link)
        assert "$138.85" in page.request.get(link).text()
        page.keyboard.press("Escape")

        page.get_by_role("link", name="Compare versions").click()
        expect(page.locator(".report")).to_have_count(2)
        expect(changes.get_by_role("row", name="NVDA, Close")).to_contain_text("$109.63$138.85+26.6%")
