import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from reports.markdown import ReportTooLarge, folder_figures, read_markdown
from tests.support.evidence import picture


def page(markdown, figures=None):
    return html.fromstring(f"<div>{read_markdown(markdown, figures).html}</div>")


def words(element):
    return " ".join(element.text_content().split())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "report/figures").mkdir(parents=True)
    (tmp_path / "report/figures/revenue.png").write_bytes(picture())
    (tmp_path / "outside.png").write_bytes(picture("red"))
    for parent in (tmp_path, tmp_path / "report"):
        (parent / "canary.txt").write_text("CANARY-7731")
    return tmp_path / "report"


@pytest.fixture
def tricky(shared, folder):
    return page((shared / "reports/tricky-report.md").read_text("utf-8"), folder_figures(folder))


def test_the_tricky_report_keeps_its_literal_text_and_cells(tricky, shared):
    sections = (shared / "reports/tricky-report.expected.md").read_text("utf-8").split("\n## ")
    literals, cells = (re.findall(r"^- `(.*)`$", section, re.MULTILINE) for section in sections[1:3])
    assert (len(literals), len(cells)) == (21, 15)
    assert [text for text in literals if text not in words(tricky)] == []
    assert set(cells) <= set(map(words, tricky.iter("td")))


def test_the_tricky_report_has_its_structure(tricky):
    counts = {"h1": 1, "h2": 5, "blockquote": 1, "pre": 1, "figure/img": 1, "math": 8, "math[@display]": 1, "script": 0}
    counts |= {"section/ol/li[@id='fn1']": 1, "ul/li/ul/li": 3, "ol/li/ul/li": 2, "*[@style]": 0, "span": 0}
    assert {path: len(tricky.xpath(f".//{path}")) for path in counts} == counts
    assert [(len(t.xpath(".//tr")), len(t.xpath(".//th"))) for t in tricky.iter("table")] == [(5, 5), (4, 4), (9, 2)]
    assert tricky.xpath(".//a/@href") == ["#fn1", "https://example.com/hvcc/10-K?year=2025&part=II#item_7"]
    assert "field: \\input{canary.txt}. Its logo points outside the report: vendor logo." in words(tricky)


@pytest.mark.parametrize(
    "text",
    [
        "Capex rose from $3bn to $7bn",
        "Revenue ($M) and EBIT ($M)",
        "$NVDA/$AMD and $5-$10 or $5+$2=$7",
        "EV=$5B, debt=$(2)B",
        "price_target of $5, net_debt in US$",
        "$5 for R&D_labs and 10$ for the rest",
        "It went from $$ to $$$ on the menu",
        "$40^ is footnoted, as is C$ and A$",
    ],
)
def test_money_is_never_mathematics(text):
    assert words(page(text)) == text


@pytest.mark.parametrize(
    "text", ["$x$", r"$2\sigma$", "$P_0 = 5$", "$N(d_1)$", r"\(a*b*c\)", "\\[\na = b\n\\]", "$$E$$"]
)
def test_formulas_are_typeset(text):
    assert len(page(f"It costs $5 and {text} holds.").xpath(".//math")) == 1


@pytest.mark.parametrize(
    "tex", [r"\frac{1}{", r"\href{javascript:x}{y}", r"\def\a{\a\a}\a", r"\nosuch x", "{" * 900 + "x_1"]
)
def test_a_broken_formula_shows_as_its_source(tex):
    assert page(rf"\({tex}\)").xpath(".//code/text()") == [tex]


def test_markup_inside_a_formula_stays_text():
    body = page(r"\(\text{<script>}\) after")
    assert words(body) == "<script> after"


def test_a_number_cited_inside_a_formula_never_shows_as_syntax():
    assert words(page(r"\(r = [9\%](ev:assumed)\)")) == "r=9% (with 9%)"


@pytest.mark.parametrize("indent", ["  ", "   ", "    ", "\t"])
def test_lists_nest_by_any_indent_with_no_blank_line_above(indent):
    body = page(f"Steps:\n1. One\n{indent}- a\n{indent * 2}- b\n2. Two")
    assert [len(body.xpath(path)) for path in ("ol/li", "ol/li/ul/li", "ol/li/ul/li/ul/li")] == [2, 1, 1]


def test_a_ragged_table_loses_no_cell_and_swallows_no_text():
    body = page("- Item\n| A | B |\n|--|\n| 1 | 2<br> b | 3 |\nAfter.")
    assert [words(cell) for cell in body.xpath("table//td")] == ["1", "2 b", "3"]
    assert words(body.find("p")) == "After."


def test_code_keeps_citations_and_dollars_as_written():
    code = "x = '[5](ev:E1.a) $a_b$'"
    assert [words(c) for c in page(f"`{code}`\n```\n{code}\n```\n> ```\n> {code}\n> ```").iter("code")] == [code] * 3


def test_lines_that_begin_in_bold_keep_their_breaks_and_wrapped_prose_does_not():
    assert len(page("**Price:** 5\n**Target:** 6\nand more").xpath(".//br")) == 1


def test_with_no_evidence_a_citation_is_its_text_and_a_placement_its_caption():
    report = read_markdown("It was [$5](ev:E1.a[B]) or $6.\n\n![Income](table:E1)")
    assert (report.claims, report.markdown) == ([], "It was $5 or $6.\n\nIncome")


def test_only_real_images_inside_the_folder_load(folder):
    (folder / "link.png").symlink_to(folder.parent / "outside.png")
    (folder / "fake.png").write_text("CANARY-7731")
    paths = [
        "../outside.png",
        "%2e%2e/outside.png",
        folder.parent / "outside.png",
        "link.png",
        "fake.png",
        "canary.txt",
    ]
    paths += ["https://example.com/figures/revenue.png", "//example.com/a.png", "figures", "a%00b"]
    report = read_markdown(" ".join(f"![alt]({path})" for path in paths), folder_figures(folder))
    assert report.figures == []
    assert "<img" not in report.html


def test_images_of_one_name_are_kept_apart(folder):
    (folder / "revenue.png").write_bytes(picture("red"))
    report = read_markdown("![a](figures/revenue.png) ![b](revenue.png) ![c](./revenue.png)", folder_figures(folder))
    assert [figure.name for figure in report.figures] == ["revenue.png", "revenue-2.png"]


@pytest.mark.parametrize(
    ("text", "limit"),
    [("a" * 1_000_001, "1,000,000"), ("> " * 60 + "a", "20 deep"), ("|a" * 400 + "\n|-|\n" + "|b|\n" * 400, "100,000")],
    ids=["size", "nesting", "cells"],
)
def test_input_past_a_limit_is_refused_by_name(text, limit):
    with pytest.raises(ReportTooLarge, match=limit):
        read_markdown(text)


FRAGMENTS = ["<script>", "<img src=x onerror=a>", "[a](javascript:b)", "![a](http://c/d)", "$", "$$", "\\(", "\\)", "`"]
FRAGMENTS += [
    "\\text{",
    "}",
    '"',
    "\n",
    "|",
    "-",
    "[^a]",
    "[^a]:",
    "\ue000",
    "0",
    "&#xe000;",
    "&#xe001;",
    "](ev:",
    "[",
    ")",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join))
def test_no_text_becomes_a_script_an_image_or_an_unsafe_link(text):
    body = page(text)
    assert not body.xpath(".//script | .//img | .//@onerror | .//@style | .//a[starts-with(@href, 'java')]")
    assert "\ue000" not in body.text_content()
