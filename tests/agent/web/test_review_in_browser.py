"""A report mends itself on the page, and the server is killed while it does."""

from playwright.sync_api import expect

from tests.support.second_reader import FIXES, WRONG_WORDS, mends, reads, writes
from tests.support.site import Site, ask


def test_the_page_shows_the_mending_and_keeps_what_was_changed(home, claude, mirror, page):
    changes = (FIXES[0], ("Der Reingewinn", "Das <b>Betriebsergebnis"))
    claude.script = [*writes(), reads(WRONG_WORDS), mends(*changes, hold_at="<new>"), mends(*changes)]
    with Site(home, VQUANT_REVIEW="on") as site:
        site.create_admin(page)
        ask(page, "Review NVDA")
        expect(page.locator(".working")).to_have_text("Mending 3 flagged numbers")
        assert claude.holding.wait(60)

        site.kill()
        claude.release.set()
        site.start()
        for _ in ("as it ends", "after a reload"):
            expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")
            page.click("text=2 passages mended after the check")
            expect(page.locator(".mended del")).to_have_text(["$103.5B", "Der Reingewinn"])
            expect(page.locator(".mended ins")).to_have_text(["$130.5B", "Das <b>Betriebsergebnis"])
            expect(page.locator(".report .claim-mismatch")).to_have_count(0)
            expect(page.locator(".report-body .claim-unsourced")).to_have_count(1)
            expect(page.get_by_role("button", name="Mend 1 flagged number")).to_be_visible()
            page.reload()
    assert len(claude.requests) == 5
