"""Changing a forecast under its report, in Chromium."""

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.site import Site, ask

REVENUE = 391_035


def open_panel(page):
    page.locator(".cases > summary").first.press("Enter")
    expect(page.locator(".case-name").first).to_contain_text("The report’s case")


@pytest.mark.timeout(600)
def test_growth_is_edited_saved_downloaded_and_asked_about(home, mirror, page, tmp_path):
    with Site(home) as site:
        site.create_admin(page)
        ask(page, "Build a model of AAPL")
        page.wait_for_selector(".run-foot[data-status=done]", timeout=300_000)
        report, value = page.locator(".report").inner_text(), page.locator(".case-value strong")
        open_panel(page)
        assert f"The value per share of AAPL is {value.inner_text()}" in report

        growth = page.get_by_label("Revenue growth, all years")
        growth.press_sequentially("8x")
        expect(page.locator("[data-note=revenue_growth]")).to_contain_text("Type a number")
        expect(value).to_have_text("No value")
        growth.fill("8,5")
        expect(page.get_by_role("table", name="Income statement").last).to_contain_text(f"{REVENUE * 1.085**2:,.0f}")
        growth.press("ArrowUp")
        expect(page.get_by_label("Revenue growth, FY2027")).to_have_attribute("placeholder", "9.0")
        expect(growth).to_be_focused()
        expect(page.locator(".case-name")).to_contain_text("Your case, not saved")
        page.get_by_role("radio", name="Base").press("ArrowRight")
        expect(page.locator(".case-statements")).to_contain_text(f"{REVENUE * 1.12**2:,.0f}")
        shown = value.inner_text()

        with page.expect_download() as download:
            page.get_by_role("button", name="Download as Excel").click()
        download.value.save_as(tmp_path / "case.xlsx")
        book = openpyxl.load_workbook(tmp_path / "case.xlsx", data_only=True)
        ((sheet, cell),) = book.defined_names["value_per_share"].destinations
        assert f"${book[sheet][cell].value:.2f}" == shown

        page.get_by_label("Name this case").fill("Upgrade cycle")
        page.get_by_role("button", name="Save", exact=True).dblclick()
        expect(page.locator(".case-name")).to_contain_text("Saved case: Upgrade cycle")
        assert page.locator(".report").inner_text() == report
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert violations(page, ".cases") == []

        phone = page.context.new_page()
        phone.set_viewport_size({"width": 375, "height": 740})
        phone.goto(page.url)
        open_panel(phone)
        expect(phone.locator(".case-list button")).to_have_count(2)
        phone.get_by_role("button", name="Upgrade cycle").click()
        expect(phone.locator(".case-value strong")).to_have_text(shown)
        expect(phone.get_by_label("Revenue growth, all years")).to_have_value("9")
        assert phone.evaluate("document.documentElement.scrollWidth") <= 375

        page.get_by_role("button", name="Ask a follow-up from it").click()
        expect(page.locator("#question")).to_be_focused()
        page.keyboard.type("what about a 10% discount rate?\n")
        expect(page.locator(".report").nth(1)).to_contain_text(f"earlier value per share was {shown}", timeout=300_000)

        site.kill()
        growth.first.fill("3")
        expect(page.locator(".case-changes")).to_contain_text("out of date")
