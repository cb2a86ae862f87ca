"""Wherever a report shows, a number whose words were confirmed differs from one of which only the digits were."""

import pytest
from django.template import Context, Template
from lxml import html

from reports.exports import FORMATS, export
from reports.privacy import public_copy
from reports.summary import reframed_markdown
from tests.support.evidence import checked, make
from tests.support.exports import text_of, workbook
from tests.support.shared import ROOT

MARKDOWN = """# NVIDIA

## Results

Revenue was [](ev:E1.revenue[FY2025]), of which it kept [](ev:E1.net_income[FY2025]) in the end.

| Item | FY2025 |
|--|--:|
| What is left | [](ev:E1.gross_profit[FY2025]) |
"""
JUDGED = [
    ("confirmed", "NVIDIA, revenue, FY2025"),
    ("unconfirmed", "NVIDIA, net income, FY2025"),
    ("unconfirmed", "NVIDIA, gross profit, FY2025"),
]


def judged(verdicts=JUDGED):
    report = checked(MARKDOWN)
    for claim, (meaning, about) in zip(report.claims, verdicts, strict=True):
        claim.meaning, claim.about = meaning, about
    report.markdown = reframed_markdown(report)
    return report


def page_of(report):
    return Template('{% include "reports/report.html" %}').render(Context({"report": report}))


def test_the_page_counts_each_kind_explains_both_and_describes_the_source_on_the_card():
    page = html.fromstring(page_of(judged()))
    assert [item.text for item in page.find_class("tally")[0]] == ["1 confirmed", "2 digits only"]
    assert "“Digits only” (†) means" in page.find_class("report-summary")[0].text_content()
    assert [number.text for number in page.find_class("claim-unconfirmed")] == ["$72.9B", "$97.9B"]
    card = page.get_element_by_id("report-claim-2").text_content()
    assert "Digits only" in card and "NVIDIA, net income, FY2025" in card


def test_a_report_with_no_verdicts_of_meaning_looks_as_it_did():
    shown = page_of(judged([(None, "")] * 3))
    assert "3 verified" in shown and "“Verified” means" in shown
    assert not any(words in shown.lower() for words in ("confirmed", "digits only", "aria-description"))


def test_the_markdown_lists_what_is_digits_only_and_raises_no_alarm():
    markdown = judged().markdown
    assert "**Digits only:** $72.9B (NVIDIA, net income, FY2025); $97.9B" in markdown
    assert "Check before relying" not in markdown


@pytest.mark.parametrize("format", FORMATS)
def test_every_export_counts_each_kind_and_puts_a_sign_on_digits_only(format):
    data = export(judged(), format).data
    text = text_of(data, format)
    assert "1 confirmed" in text and "2 digits only" in text
    if format == "xlsx":
        [cell] = [cell for sheet in workbook(data) for row in sheet for cell in row if cell.comment]
        assert cell.number_format.endswith('"†"') and "NVIDIA, gross profit, FY2025" in cell.comment.text
    else:
        assert [f"{number}†" in text.replace(" †", "†") for number in ("130.5B", "72.9B", "97.9B")] == [0, 1, 1]


def test_a_share_does_not_describe_what_is_in_an_upload():
    report = checked("It is [](ev:E9.value).", make("E9", provider="file", values={"value": 5.5}))
    report.claims[0].about = "The Halvern family trust, value"
    assert "Halvern" not in page_of(public_copy(report))


@pytest.mark.needs("chromium")
def test_hovering_or_focusing_a_number_says_what_its_source_is_beside_it(page):
    style = (ROOT / "static/css/report.css").read_text("utf-8")
    page.set_content(f"<!doctype html><style>{style}</style>{page_of(judged())}")
    first, last = page.locator(".claim").first, page.locator(".claim").last

    def tip(number):
        return number.evaluate("number => getComputedStyle(number, '::before').content")

    assert tip(first) == tip(last) == "none"
    page.keyboard.press("Tab")
    assert "NVIDIA, revenue, FY2025" in tip(first)
    last.hover()
    assert "NVIDIA, gross profit, FY2025" in tip(last)
    last.click()
    assert tip(last) == "none"
