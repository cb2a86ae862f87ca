"""Sources, notices, the tally and the marks on doubtful numbers reach every format."""

import io

import docx
import pytest
from lxml import html
from pptx import Presentation

from reports.exports import FORMATS, export
from tests.support.exports import FILING, check, exported, members, text_of, workbook


@pytest.mark.parametrize("format", FORMATS)
def test_a_format_carries_the_notice_the_tally_the_corrections_and_the_sources(format):
    text = text_of(exported("checked", format).data, format)
    assert "This report uses sample data that ends on 2025-02-14" in text
    assert all(words in text for words in ("7 confirmed", "2 mismatches", "1 unsourced", "1 assumed"))
    assert "$57.00 [source: $50.00]" in text
    assert all(words in text for words in ("Acme income statement", "SEC EDGAR", "10-K filed 2025-02-26"))


def test_html_names_a_source_at_the_end_of_its_sentence():
    page = html.fromstring(exported("checked", "html").data.decode())
    assert "up 114%.1 The close was $57.00 [source: $50.00].2 We" in " ".join(
        page.find(".//main/p").text_content().split()
    )
    assert page.get_element_by_id("note-1").find("a").get("href") == FILING


def test_sentences_from_one_source_name_it_once():
    report = check("Sales were [$130.5B](ev:E1.revenue[FY2025]). In FY2024, [$60.9B](ev:E1.revenue[FY2024]). Good.")
    page = html.fromstring(export(report, "html").data.decode())
    assert page.find(".//main/p").text_content() == "Sales were $130.5B. In FY2024, $60.9B.1 Good."


def test_word_marks_doubtful_numbers_with_character_styles():
    document = docx.Document(io.BytesIO(exported("checked", "docx").data))
    styles = {run.text: run.style.name for paragraph in document.paragraphs for run in paragraph.runs}
    assert [styles[text] for text in ("$57.00", "9%", "$4.4B")] == ["Mismatch", "Assumed", "Unsourced"]


def test_slides_mark_doubtful_numbers():
    source = members(exported("checked", "tex").data)["slides.tex"].decode()
    assert r"\unsourced{\textbf{\$4.4B}}" in source and r"\assumed{\textbf{9\%}}" in source
    deck = Presentation(io.BytesIO(exported("checked", "pptx").data))
    underlined = {run.text for slide in deck.slides for run in slide.element.xpath(".//a:r[a:rPr/@u='dash']")}
    assert "$4.4B" in underlined


def test_markdown_marks_doubtful_numbers_in_words_and_holds_its_figures():
    files = members(exported("checked", "md").data)
    assert "9% [assumed] growth, and a backlog of \\$4.4B [unsourced]" in files["report.md"].decode()
    assert b"![Price chart](figures/E2-1.png)" in files["report.md"] and "figures/E2-1.png" in files


def test_a_mismatched_cell_keeps_its_number_and_explains_itself():
    cell = workbook(exported("checked", "xlsx").data)["Results"]["B4"]
    assert cell.value == 61 and "50.00" in cell.comment.text and cell.fill.start_color.rgb.endswith("FDE3E1")


def test_a_total_in_the_workbook_does_not_take_in_a_mismatched_cell():
    rows = "| Shares | $40.00 |\n| Close | [$57.00](ev:E2.price) |\n| Cash | $2.00 |\n| Total | $42.00 |"
    data = export(check(f"| Part | Value |\n|--|--:|\n{rows}"), "xlsx").data
    assert [cell.value for cell in workbook(data, values=True).worksheets[1]["B"][3:7]] == [40, 57, 2, 42]


def test_cited_arithmetic_is_a_formula_over_the_data_sheet():
    data = exported("checked", "xlsx").data
    assert workbook(data)["Results"]["B5"].value == "='E1 Acme income statement'!C5/'E1 Acme income statement'!B5"
    values = workbook(data, values=True)
    assert values["Results"]["B5"].value == pytest.approx(72_880 / 130_497)
    growth = next(row for row in values["Checked numbers"].values if row[0] == "114%")
    assert growth[2] == pytest.approx(130_497 / 60_922 - 1)


def test_an_income_statement_gains_live_margins_and_growth():
    data = exported("checked", "xlsx").data
    assert [cell.value for cell in workbook(data)["E1 Acme income statement"][5][3:5]] == ["=C5/B5", "=B5/B6-1"]
    stored = workbook(data, values=True)["E1 Acme income statement"]
    assert (stored["E4"].value, round(stored["E5"].value, 3), stored["E6"].value) == ("revenue_growth", 1.142, None)
