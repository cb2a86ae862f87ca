import pytest
from django.template import Context, Template
from lxml import html

from reports.display import body_html
from sandbox.vocabulary.notes import Note
from tests.support.accessibility import violations
from tests.support.evidence import checked
from tests.support.shared import ROOT

MARKDOWN = r"""# Halvern

### Summary

Revenue was [$130.5B](ev:E1.revenue[FY2025]), up [114%](ev:E1.revenue[FY2025]/E1.revenue[FY2024]-1). The close was
[$57.00](ev:E2.price), against a value of [$61.24](ev:E7.fair_value) at [9%](ev:assumed). Capex rose from $3bn to $7bn,
with [36,000](ev:E6) employees.[^a]

![Income](table:E1)

| | A | B | C | D | E | F | G |
|-|-:|-:|-:|-:|-:|-:|-:|
| Wide | $1,000,000 | $2,000,000 | $3,000,000 | $4,000,000 | $5,000,000 | $6,000,000 | $7,000,000 |

![](figure:E7.1)

\[ EV = \sum_t x_t \]

[^a]: A note.
"""


def two_reports():
    source = (
        """{% include "reports/report.html" with prefix="r1" %}{% include "reports/report.html" with prefix="r2" %}"""
    )
    return Template(source).render(Context({"report": checked(MARKDOWN)}))


@pytest.fixture
def page(page):
    style = ":root{color-scheme:light dark}" + (ROOT / "static/css/report.css").read_text("utf-8")
    head = f"<title>Report</title><style>{style}body{{background:light-dark(#fff,#14171a)}}</style>"
    page.set_content(f'<!doctype html><html lang="en">{head}<main>{two_reports()}</main>')
    return page


def test_two_reports_on_a_page_share_no_id_and_need_no_script_or_inline_style():
    body = html.fromstring(two_reports())
    ids = body.xpath(".//@id")
    assert len(ids) == len(set(ids))
    assert set(body.xpath(".//@popovertarget")) <= set(ids)
    assert not body.xpath(".//script | .//@style")


def test_a_report_opens_with_its_warnings_tally_and_dates_and_ends_with_its_sources():
    body = html.fromstring(two_reports())
    head = " ".join(body.find_class("report-head")[0].text_content().split())
    for words in (
        "sample data",
        "14 confirmed",
        "2 digits only",
        "1 mismatch",
        "SEC EDGAR as of 2025-02-26",
        "that the argument",
    ):
        assert words in head
    assert "$57.00 source: $50.00" in body.find_class("report-body")[0].text_content()
    assert "Capex rose from $3bn to $7bn" in body.find_class("report-body")[0].text_content()
    assert [item.text for item in body.find_class("source-id")[:5]] == ["E1", "E2", "E6", "E7", "E8"]


def test_a_streaming_body_has_marks_but_no_buttons_and_takes_the_callers_figure_addresses():
    body = html.fromstring(body_html(checked(MARKDOWN), "r1", lambda name: f"/f/{name}", interactive=False))
    assert body.xpath(".//img/@src") == ["/f/E7-1.png"]
    assert body.find_class("claim-mismatch")
    assert not body.xpath(".//button")


@pytest.mark.needs("chromium")
def test_the_keyboard_or_a_click_opens_a_source_and_the_page_passes_axe_and_fits_a_phone(page):
    card = page.locator(".source-card:popover-open")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for words in ("Revenue, FY2025", "130,497,000,000 USD", "SEC EDGAR", "retrieved 2025-03-01 12:00 UTC"):
        assert words in card.inner_text()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "10-K filed 2025-02-26"
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert violations(page) == []
    page.keyboard.press("Escape")
    page.get_by_role("button", name="36,000").last.click()
    assert "approximately 36,000 employees" in card.inner_text()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="$61.24").last.click()
    card.get_by_role("button", name="Code and inputs").click()
    assert "def main(): ..." in "".join(card.all_inner_texts())
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.needs("chromium")
def test_a_date_in_a_wide_table_stays_on_one_line(page):
    page.set_viewport_size({"width": 360, "height": 700})
    lines = page.locator("tr", has_text="Wide").first.evaluate(
        """row => {
            const cell = Object.assign(row.insertCell(1), { textContent: "2025-01-26" });
            const range = document.createRange();
            range.selectNodeContents(cell);
            return range.getClientRects().length;
        }"""
    )
    assert lines == 1


@pytest.mark.parametrize(
    ("count", "notes", "folded"), [(7, [], True), (6, [], False), (7, [Note("Yahoo answered.", "fallback")], False)]
)
def test_a_long_list_of_sources_is_folded_unless_a_provider_fell_back(count, notes, folded):
    report = checked(MARKDOWN)
    while len(report.datasets) < count:
        report.datasets.append(
            report.datasets[0].model_copy(update={"id": f"E9{len(report.datasets)}", "notes": notes})
        )
    context = Context({"report": report, "fold_sources": True})
    (sources,) = html.fromstring(Template('{% include "reports/report.html" %}').render(context)).find_class(
        "report-sources"
    )
    assert len(sources.find_class("source-id")) == count
    assert bool(sources.xpath("details")) == folded
