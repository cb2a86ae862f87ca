"""The shared report full of traps, against its own list of expectations."""

import io
import re

import docx
import pytest
from lxml import etree, html
from pypdf import PdfReader

from reports.exports import FORMATS
from tests.support.exports import CANARY, exported, members, pdf_text, text_of, words_outside, workbook

LINK = "https://example.com/hvcc/10-K?year=2025&part=II#item_7"


def expected(shared, heading):
    section = (shared / "reports/tricky-report.expected.md").read_text(encoding="utf-8").split(f"## {heading}")[1]
    literals = re.findall(r"^- `(.+)`$", section.split("\n## ")[0], re.MULTILINE)
    assert len(literals) >= 15
    return literals


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "tex"])
def test_every_literal_and_cell_is_shown(shared, format):
    text = text_of(exported("tricky", format).data, format)
    literals = [*expected(shared, "Literal text"), *expected(shared, "Table cells"), *"σβ≈≥≤→", "vendor logo"]
    assert [literal for literal in literals if literal not in text] == []
    assert 'reads <script>document.title="changed"</script>' in text
    assert "formula field: \\input{canary.txt}" in text
    if format != "beamer":
        assert "北辰冷链" in text and "🚀" in text


@pytest.mark.parametrize("format", FORMATS)
def test_no_file_is_read_and_no_script_is_linked(format):
    data = exported("tricky", format).data
    parts = members(data).values() if data.startswith(b"PK") else [data, text_of(data, format).encode()]
    assert not any(CANARY.encode() in part or b"javascript:" in part for part in parts)


def test_html_has_the_structure_and_needs_nothing_from_outside():
    page = html.fromstring(exported("tricky", "html").data.decode())
    counts = {tag: len(page.findall(f".//{tag}")) for tag in ("h1", "h2", "blockquote", "pre", "img", "math", "script")}
    assert counts == {"h1": 1, "h2": 5, "blockquote": 1, "pre": 1, "img": 1, "math": 8, "script": 0}
    assert [(len(t.findall(".//tr")), len(t.find(".//tr"))) for t in page.iter("table")] == [(5, 5), (4, 4), (9, 2)]
    assert [len(item.findall("ul/li")) for item in page.xpath("//main/ul/li | //main/ol/li")] == [2, 1, 0, 2, 0, 0]
    assert [address for address in page.xpath("//@href | //@src") if not address.startswith(("#", "data:"))] == [LINK]


def test_word_has_real_styles_equations_footnotes_and_figures():
    data = exported("tricky", "docx").data
    document, parts = docx.Document(io.BytesIO(data)), members(data)
    styles = [paragraph.style.name for paragraph in document.paragraphs]
    assert [styles.count(name) for name in ("Title", "Heading 2", "Block Text", "Source Code")] == [1, 5, 1, 1]
    assert [(len(table.rows), len(table.columns)) for table in document.tables] == [(5, 5), (4, 4), (9, 2)]
    body = etree.fromstring(parts["word/document.xml"])
    counts = [len(body.findall(f".//{{*}}{tag}")) for tag in ("oMath", "oMathPara", "footnoteReference", "tblHeader")]
    assert counts == [8, 1, 1, 3]
    assert [int(level.values()[0]) for level in body.iter("{*}ilvl")] == [0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 0]
    assert len(document.inline_shapes) == 1
    assert [link.url for paragraph in document.paragraphs for link in paragraph.hyperlinks] == [LINK]


def test_a_power_in_word_belongs_to_the_whole_bracket():
    body = etree.fromstring(members(exported("tricky", "docx").data)["word/document.xml"])
    assert ["".join(power.find("{*}e").itertext()) for power in body.iter("{*}sSup")] == ["(1+w)", "(1+w)"]


@pytest.mark.parametrize(("format", "margin"), [("pdf", 57), ("beamer", 24)])
def test_a_pdf_has_bookmarks_one_figure_one_link_and_nothing_in_its_margins(format, margin):
    data = exported("tricky", format).data
    reader = PdfReader(io.BytesIO(data))
    marks = str(reader.outline)
    assert all(heading in marks for heading in ("Summary", "Financials", "Valuation", "Risk", "Data notes"))
    notes = [note.get_object() for page in reader.pages for note in page.get("/Annots", [])]
    assert [note["/A"]["/URI"] for note in notes if "/URI" in note.get("/A", {})] == [LINK]
    assert {image.image.size for page in reader.pages for image in page.images} >= {(320, 200)}
    assert words_outside(data, margin) == []


@pytest.mark.needs("chromium", "pdftotext")
def test_pdf_pages_are_numbered_and_all_but_the_first_have_a_running_header():
    first, *others = pdf_text(exported("tricky", "pdf").data, "-layout").rstrip("\f").split("\f")
    assert "Equity Research · Example Capital · 3 March 2025" in first
    assert others
    for number, page in enumerate(others, 2):
        assert re.match(r"\s*Halvern Cold Chain .* Example Capital\n", page)
        assert f"Page {number} of {len(others) + 1}" in page


def test_beamer_typesets_eight_formulas_and_reports_its_placeholders():
    made = exported("tricky", "tex")
    source = members(made.data)["slides.tex"].decode()
    assert source.count("\\(") == 8
    assert "venture with " + "{[?]}" * 4 in source
    assert made.warnings == ["TeX has no glyph for 北 辰 冷 链 🚀; each shows on the slides as [?]."]


def test_the_workbook_has_numbers_with_formats_and_labels_as_text():
    book = workbook(exported("tricky", "xlsx").data)
    segments, cases = book["Financials"], book["Valuation"]
    assert [
        (cell.value, cell.number_format) for cell in (segments["B4"], segments["C6"], cases["B4"], cases["C4"])
    ] == [
        (1920, "#,##0"),
        (-16, "0;(0)"),
        (30, '"$"#,##0'),
        (0.25, "0%"),
    ]
    assert [cell.data_type for cell in book["Data notes"]["B"][3:]] == ["s"] * 8
    assert segments.freeze_panes == "B4" and segments.conditional_formatting


def test_totals_and_margins_are_formulas_with_stored_values():
    data = exported("tricky", "xlsx").data
    cells = ("B7", "C7", "D7", "D4")
    assert [workbook(data)["Financials"][c].value for c in cells] == ["=SUM(B4:B6)", "=SUM(C4:C6)", "=C7/B7", "=C4/B4"]
    assert [workbook(data, values=True)["Financials"][cell].value for cell in cells] == [3200, 560, 0.175, 0.25]
