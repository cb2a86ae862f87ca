"""What the session page shows of a report full of traps, and what axe-core finds on the way to it."""

import re

from playwright.sync_api import expect

from tests.support.accessibility import violations
from tests.support.messages import say, thinking, use
from tests.support.site import Site, ask

LINK = "https://example.com/hvcc/10-K?year=2025&part=II#item_7"


def assert_accessible(page):
    assert violations(page) == []


def assert_shown_as_written(page, literals):
    body = page.locator(".report-body")
    text = " ".join(page.locator(".report").inner_text().split())
    assert [literal for literal in literals if literal not in text] == []
    assert 'reads <script>document.title="changed"</script>' in text
    counts = {tag: body.locator(tag).count() for tag in ("h2", "blockquote", "pre", "math", "script", "img")}
    assert counts == {"h2": 5, "blockquote": 1, "pre": 1, "math": 8, "script": 0, "img": 0}
    shapes = body.locator("table").evaluate_all("tables => tables.map(t => [t.rows.length, t.rows[0].cells.length])")
    assert shapes == [[5, 5], [4, 4], [9, 2]]
    assert body.locator("a:not([href^='#'])").evaluate_all("links => links.map(a => a.href)") == [LINK]


def test_the_tricky_report_reads_as_written_while_it_streams_and_after(home, shared, claude, page):
    report = (shared / "reports/tricky-report.md").read_text(encoding="utf-8")
    expectations = (shared / "reports/tricky-report.expected.md").read_text(encoding="utf-8")
    literals = re.findall(r"^- `(.+)`$", expectations.split("## Structure")[0], re.MULTILINE)
    assert len(literals) == 36
    claude.script = [say(report, "¶", hold_at="¶", pace=0.002)]
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    with Site(home) as site:
        site.create_admin(page)
        ask(page, "Initiate on Halvern")
        expect(page.locator(".report")).to_contain_text("FY25 annual report")
        assert_shown_as_written(page, [literal for literal in literals if "lease interest" not in literal])
        claude.release.set()
        expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")
        assert_shown_as_written(page, literals)
    assert [address for address in addresses if not address.startswith(site.url) or "canary" in address] == []


def test_axe_finds_nothing_from_the_first_page_to_a_finished_run(home, claude, page):
    report = "# NVDA\n\n## Price\n\nIt closed at [$1.00](ev:E1.price).\n\n![Quote](table:E1)\n\n"
    claude.script = [say(thinking("A quote."), use("get_quote", symbol="NVDA")), say(report, "Done.", hold_at="Done")]
    with Site(home) as site:
        for address in (f"{site.url}/absent/", site.url, site.setup_link):
            page.goto(address)
            assert_accessible(page)
        site.create_admin(page)
        assert_accessible(page)
        ask(page, "Quote NVDA")
        expect(page.locator(".report h2")).to_have_count(1)
        page.click(".card summary")
        page.wait_for_selector(".card table")
        assert_accessible(page)
        claude.release.set()
        expect(page.locator(".run-foot")).to_have_attribute("data-status", "done")
        page.emulate_media(color_scheme="dark")
        page.locator(".report-body .claim").first.click()
        assert_accessible(page)
