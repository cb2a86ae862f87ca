"""A second report of traps: TeX's special characters, cells and formulas too wide for a page, and broken parts."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx import Presentation

from reports.document import Figure, Report
from reports.exports import FORMATS, export
from reports.markdown import read_markdown
from tests.support.exports import exported, libreoffice, members, pdf_text, picture, text_of, words_outside, workbook

READABLE = [name for name in FORMATS if name != "tex"]
LITERALS = [
    'Nørrebro 100% "Green" Hydrogen & Co_2 {Series B} #1 </style> ~ $5^',
    "Capex rose from $3bn to $7bn",
    "Cash -- and",
    "[Guidance] holds at −4.5% ± 2 pp",
    "a << b, and a,,b",
    "of the debt LASTWORD",
    "ZZZZ",
    '=HYPERLINK("x")',
    "4111111111111111",
    "\\frac{1}{ stays as it is",
    "\\write18{touch pwned}",
    "A chart that was never drawn",
    "Empty heading",
    "Level five",
    "ending \\end{frame}\\end{document}",
    "ENDOFCODE",
    "& 5% inside",
]


@pytest.mark.parametrize("format", READABLE)
def test_every_literal_is_shown(format):
    text = text_of(exported("awkward", format).data, format)
    assert [literal for literal in LITERALS if literal not in text] == []


@pytest.mark.parametrize(("format", "margin"), [("pdf", 57), ("beamer", 24)])
def test_long_cells_wide_tables_and_long_formulas_stay_inside_the_margins(format, margin):
    data = exported("awkward", format).data
    assert words_outside(data, margin) == []
    text = pdf_text(data)
    assert all(f"2,000,{month:03}" in text for month in range(1, 13))


@pytest.mark.needs("soffice", "pdftotext")
def test_office_files_keep_a_cell_of_300_characters_inside_the_margins(tmp_path):
    report = read_markdown(f"| A | B |\n|--|--|\n| x | {'W' * 296}ZZZZ |\n| y | {'long word ' * 30}LASTWORD |")
    files = {format: (format, export(report, format).data) for format in ("docx", "pptx", "xlsx")}
    for data in libreoffice(tmp_path, "pdf", **files).values():
        text = "".join(pdf_text(data).split())
        assert "W" * 296 + "ZZZZ" in text and "LASTWORD" in text
        assert words_outside(data, 28) == []


def test_no_powerpoint_shape_leaves_its_slide():
    deck = Presentation(io.BytesIO(exported("awkward", "pptx").data))
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
        assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height


def test_a_note_cited_twice_is_one_footnote_and_a_cross_reference():
    body = members(exported("awkward", "docx").data)["word/document.xml"].decode()
    assert (body.count("<w:footnoteReference "), body.count("NOTEREF _RefNote1 ")) == (1, 1)


def test_cells_holding_40_and_2_give_a_formula_and_a_stored_42():
    data = exported("awkward", "xlsx").data
    assert workbook(data).worksheets[1]["B6"].value == "=SUM(B4:B5)"
    assert workbook(data, values=True).worksheets[1]["B6"].value == 42


@pytest.mark.needs("chromium", "pdftotext")
def test_a_long_table_repeats_its_header_on_each_page():
    rows = "".join(f"| Row {number} | {number} |\n" for number in range(90))
    pages = (
        pdf_text(export(read_markdown(f"| Holding | Units |\n|--|--:|\n{rows}"), "pdf").data).rstrip("\f").split("\f")
    )
    assert len(pages) > 1 and all("Holding" in page for page in pages)


@pytest.mark.parametrize("format", [name for name in READABLE if name != "beamer"])
def test_an_unreadable_figure_shows_as_its_caption_and_is_reported(format):
    report = read_markdown("# T\x07\n\n![Sales by region](a.png)\n\n![Costs](b.gif)", {"a.png": picture()}.get)
    report.figures = [Figure(name="a.png", data=picture()[:60]), Figure(name="b.gif", data=picture(format="GIF"))]
    made = export(report, format, author="bell\x07")
    assert "Sales by region" in text_of(made.data, format)
    assert made.warnings == ["The figure a.png could not be read, so its caption stands in for it."]


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "beamer"])
def test_an_empty_report_still_exports(format):
    assert "Report" in text_of(export(Report(title="", markdown="", body=[]), format).data, format)


FRAGMENTS = [
    *("# ", "## ", "#### ", "\n", "\n\n", "- ", "  - ", "1. ", "> ", "**", "~~", "`", "word ", "$5", "12% ", "<br>"),
    *("\n|a|b|\n|-|-:|\n", "|", "|Total|3|\n", "\\(x^2\\)", "$$a_b$$", "[^n]", "\n[^n]: ", "![c](a.png)", "```\n"),
    "[l](https://example.com/)",
]


@settings(max_examples=8)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25))
def test_any_nesting_of_markdown_exports(fragments):
    report = read_markdown("".join(["needle\n\n", *fragments]), {"a.png": picture()}.get)
    for format in ("html", "docx", "xlsx", "pptx"):
        assert "needle" in text_of(export(report, format).data, format)
