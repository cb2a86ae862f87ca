"""A click on a filed number, in Chromium, on NVIDIA's real 10-K."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.messages import say, use
from tests.support.mirror import on_recordings
from tests.support.sec import filed_document
from tests.support.site import Site, ask

REPORT = """# NVIDIA's fiscal 2025

Data Center revenue was [$115.2B](ev:E1.revenue[FY2025:data_center]).
Net income was [$72.9B](ev:E2.net_income[FY2025]).

![Changed risks](table:E3?rows=1,5)
"""


@on_recordings
@pytest.mark.timeout(900)
def test_a_click_on_a_filed_number_shows_its_cell_in_the_filing(home, claude, mirror, page, shared):
    mirror.override("/nvda-20240128.htm$", filed_document(shared, "nvda-10-k-fy2024.html"), content_type="text/html")
    calls = use("get_segments", symbol="NVDA", by="product"), use("get_income_statement", symbol="NVDA")
    claude.script = [say(*calls, use("compare_filings", symbol="NVDA")), say(REPORT)]
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with Site(home) as site:
        site.create_admin(page)
        page.fill("[name=as_of]", "2025-03-03")
        ask(page, "How did NVIDIA do?")
        page.wait_for_selector(".run-foot[data-status=done]", timeout=300_000)
        expect(page.locator(".report td strong").first).to_contain_text("AI Diffusion")
        expect(page.locator(".report td s").first).to_be_visible()
        filing = page.frame_locator("#filing iframe")
        cell = filing.locator("#cited")

        for number, digits, line, heading in (
            ("$115.2B", "115,186", "Data Center", "Revenue by End Market"),
            ("$72.9B", "72,880", "Net income", "Consolidated Statements of Income"),
        ):
            page.get_by_role("button", name=number).click()
            expect(cell).to_have_text(digits)
            expect(cell).to_be_in_viewport()
            expect(cell).to_have_css("background-color", "rgb(255, 224, 102)")
            expect(cell.locator("..")).to_contain_text(line)
            assert any(on_screen(found) for found in filing.get_by_text(heading).all())
            expect(page.get_by_role("button", name=number)).to_be_in_viewport()
            card = page.locator(".source-card:popover-open").bounding_box()
            assert card["x"] + card["width"] <= page.locator("#filing").bounding_box()["x"]
            page.keyboard.press("Escape")
        assert "Data Center: Revenue, FY2025" in page.locator(".source-value").first.text_content()
        expect(page.locator("#filing-title")).to_have_text("10-K filed 2025-02-26")
        assert violations(page, iframes=False) == []
        page.keyboard.press("Escape")
        expect(page.locator("#filing")).to_be_hidden()
        expect(page.get_by_role("button", name="$72.9B")).to_be_focused()

        page.set_viewport_size({"width": 375, "height": 700})
        page.get_by_role("button", name="$115.2B").click()
        page.get_by_role("link", name="Show in the filing").click()
        expect(cell).to_have_text("115,186")
        expect(cell).to_be_in_viewport()
        assert all(url.startswith(site.url) for url in requested)


def on_screen(element):
    box = element.bounding_box()
    return box and 50 <= box["y"] < 900
