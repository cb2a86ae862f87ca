"""One report's breakdown, on made-up filings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.evidence.result import ToolError
from agent.market.sec import documents
from agent.market.sec.segments.nesting import Line, nest
from tests.support.inline import (
    ITEMS,
    PRODUCT,
    PROFIT,
    REGION,
    SEGMENT,
    Report,
    member,
    serve_pages,
    serve_reports,
    year,
)
from tests.support.market import asked, by_key, run
from tests.support.sec import FILER, serve_filings

pytestmark = pytest.mark.usefixtures("sec")
OPERATING = {ITEMS: "us-gaap:OperatingSegmentsMember"}


@pytest.fixture
def report():
    return Report("10-K", "2025-02-10", [year(2024), year(2023)])


def latest(mirror, report, by="segment"):
    serve_reports(mirror, report)
    return run("get_segments", symbol=FILER, by=by, limit=1)


def tree(result):
    return [(row["member"], row["parent"], row["revenue"] / 1e6) for row in result.rows]


def test_parts_are_found_under_their_whole_even_when_other_lines_add_up_by_chance(mirror, report):
    lines = {"Cloud": [300], " Compute": [200], " Storage": [100], "Games": [100], "Other": [200]}
    result = latest(mirror, report.breakdown(PRODUCT, lines), "product")
    assert tree(result) == [
        ("Cloud", None, 300),
        ("Compute", "Cloud", 200),
        ("Storage", "Cloud", 100),
        ("Games", None, 100),
        ("Other", None, 200),
    ]
    assert result.values["adds_up"] and result.values["total_revenue_fy2024"] == 600e6
    assert by_key(result)["FY2024:cloud"]["share_of_revenue"] == 0.5


def test_lines_that_make_up_the_total_are_not_nested_by_chance(mirror, report):
    result = latest(mirror, report.breakdown(PRODUCT, {"Ink": [100], "Pens": [200], "Paper": [300]}), "product")
    assert [row["parent"] for row in result.rows] == [None] * 3


def test_subtotals_below_their_parts_nest_to_any_depth(mirror, report):
    lines = {"Cars": [51, 40], "Vans": [22, 20], "Total vehicles": [73, 60], "Parts": [9, 7], "Total goods": [82, 67]}
    result = latest(mirror, report.breakdown(PRODUCT, lines | {"Loans": [5, 4]}, total=[87, 71]), "product")
    parents = {row["member"]: row["parent"] for row in result.rows}
    assert parents == {"Cars": "Vehicles", "Vans": "Vehicles", "Vehicles": "Goods", "Parts": "Goods"} | {
        "Goods": None,
        "Loans": None,
    }


def test_a_country_given_as_part_of_its_region_is_not_counted_twice(mirror, report):
    lines = {"Europe": [70], "of which Germany": [25], "Americas": [50]}
    result = latest(mirror, report.breakdown(REGION, lines, total=[120]), "geography")
    assert tree(result) == [("Europe", None, 70), ("Germany", "Europe", 25), ("Americas", None, 50)]


def test_a_second_cut_of_the_same_revenue_is_kept_out_of_the_sum(mirror, report):
    report.breakdown(PRODUCT, {"Hardware": [61], "Software": [39]}).breakdown(PRODUCT, {"Retail": [55], "Trade": [45]})
    result = latest(mirror, report, "product")
    assert [row["member"] for row in result.rows if not row["parent"]] == ["Hardware", "Software"]
    assert any("Retail, Trade" in note for note in result.notes)


@pytest.mark.parametrize(("total", "adds_up"), [(99, True), (100, True), (140, False), (80, False)])
def test_it_says_whether_members_add_up_within_rounding(mirror, report, total, adds_up):
    result = latest(mirror, report.breakdown(SEGMENT, {"North": [61], "South": [39]}, total=[total]))
    assert result.values["adds_up"] is adds_up
    assert any("do not add up" in note for note in result.notes) is not adds_up
    assert tree(result) == [("North", None, 61), ("South", None, 39)]


@pytest.mark.parametrize("tagged", [-15, 15])
def test_a_segment_includes_its_sales_to_others_which_an_elimination_takes_out(mirror, report, tagged):
    rows = []
    for name, external, internal, profit in (("Mining", 60, 15, 20), ("Smelting", 40, 0, -3)):
        own = {SEGMENT: member(name)}
        rows += [
            f"<tr><td>{name} (a):</td></tr>",
            report.row("External sales", [external], own),
            report.row("Intersegment", [internal], own | {ITEMS: "us-gaap:IntersegmentEliminationMember"}),
            report.row("Total sales", [external + internal], own | OPERATING),
            report.row("Operating profit", [profit], own | OPERATING, PROFIT),
        ]
    rows += [report.row("Eliminations", [tagged], {ITEMS: "us-gaap:IntersegmentEliminationMember"})]
    result = latest(mirror, report.table(*rows, report.row("Sales", [100])))
    assert tree(result) == [("Mining", None, 75), ("Smelting", None, 40), ("Eliminations", None, -15)]
    assert [row["operating_income"] for row in result.rows] == [20e6, -3e6, None]
    assert result.values["adds_up"]


def test_a_member_is_named_by_its_column_whatever_its_tag_is_called(mirror, report):
    cells = [report.tag(value, year(2024), {SEGMENT: f"ex:Unit{value}Member"}) for value in (70, 30)]
    report.table(
        '<tr><td></td><td colspan="3">Year ended December 31, 2024</td></tr>',
        "<tr><td></td><td>Home &amp;</td><td></td><td></td></tr>",
        "<tr><td>(In millions)</td><td>Garden</td><td>Trade<sup>2</sup></td><td>Total</td></tr>",
        f"<tr><td>Net sales</td><td>{cells[0]}</td><td>{cells[1]}</td><td>{report.tag(100, year(2024))}</td></tr>",
    )
    result = latest(mirror, report)
    assert [(row["key"], row["member"]) for row in result.rows] == [
        ("FY2024:home_garden", "Home & Garden"),
        ("FY2024:trade", "Trade"),
    ]


def test_a_segment_with_a_table_of_its_own_is_named_by_the_line_above(mirror, report):
    for name, value in (("Oil & Gas", 70), ("Wind-Power", 30)):
        report.body += f"<p>Some words.</p><p><b>{name}</b></p>"
        report.table(report.row("Revenues", [value], {SEGMENT: member(name)}))
    result = latest(mirror, report.table(report.row("Revenues", [100])))
    assert tree(result) == [("Oil & Gas", None, 70), ("Wind-Power", None, 30)]


def test_products_given_within_segments_count(mirror, report):
    report.breakdown(SEGMENT, {"Media": [70], "Parks": [30]})
    report.breakdown(PRODUCT, {"Advertising": [50], "Other": [20]}, within={SEGMENT: member("Media")})
    report.breakdown(PRODUCT, {"Tickets": [26], "Other": [4]}, within={SEGMENT: member("Parks")})
    result = latest(mirror, report, "product")
    assert [(row["key"], row["segment"], row["revenue"] / 1e6) for row in result.rows] == [
        ("FY2024:advertising", "Media", 50),
        ("FY2024:media_other", "Media", 20),
        ("FY2024:tickets", "Parks", 26),
        ("FY2024:parks_other", "Parks", 4),
    ]
    assert result.values["adds_up"]


def test_regions_given_for_the_company_and_within_a_segment_are_counted_once(mirror, report):
    report.breakdown(SEGMENT, {"Media": [70], "Parks": [30]}).breakdown(REGION, {"Home": [64], "Abroad": [36]})
    report.breakdown(REGION, {"Home": [44], "Asia": [26]}, within={SEGMENT: member("Media")})
    result = latest(mirror, report, "geography")
    assert [row["revenue"] for row in result.rows if not row["parent"]] == [64e6, 36e6]
    assert by_key(result)["FY2024:media_home"]["parent"] == "Home"


def test_a_banks_revenue_is_not_its_fees_alone(mirror, report):
    for concept, retail, trust in (
        ("InterestIncomeExpenseNet", 60, 2),
        ("NoninterestIncome", 15, 23),
        ("RevenueFromContractWithCustomerExcludingAssessedTax", 9, 21),
    ):
        report.breakdown(SEGMENT, {"Retail": [retail], "Trust": [trust]}, concept=f"us-gaap:{concept}")
    result = latest(mirror, report)
    assert tree(result) == [("Retail", None, 75), ("Trust", None, 25)]
    assert result.values["total_revenue_fy2024"] == 100e6
    assert "Revenue is net interest income plus noninterest income." in result.notes


def test_a_20_f_is_read_in_its_own_currency_under_ifrs(mirror):
    report = Report("20-F", "2025-04-10", [year(2024), year(2023)], currency="TWD")
    lines = {"Wafers": [900, 700], "Masks": [100, 80]}
    report.breakdown("ifrs-full:SegmentsAxis", lines, concept="ifrs-full:Revenue")
    report.breakdown(
        "ifrs-full:SegmentsAxis", {"Wafers": [400], "Masks": [9]}, concept="ifrs-full:ProfitLossFromOperatingActivities"
    )
    in_dollars = report.tag(28, year(2024), {"ifrs-full:SegmentsAxis": member("Wafers")}, "ifrs-full:Revenue", "USD")
    report.body = f"<table><tr><td>Wafers</td><td>{in_dollars}</td></tr></table>{report.body}"
    result = latest(mirror, report)
    assert [(row["revenue"], row["operating_income"]) for row in result.rows] == [(900e6, 400e6), (100e6, 9e6)]
    assert result.units["revenue"] == "TWD" and result.origins["FY2024:masks"]["revenue"].form == "20-F"


def test_statements_in_an_exhibit_are_read_with_the_main_documents_contexts(mirror, report):
    serve_reports(mirror, report.breakdown(SEGMENT, {"Lending": [70], "Wealth": [30]}))
    mirror.override(report.name, report.page("<p>See Exhibit 13.</p>"))
    serve_pages(mirror, ex13=report.page(header=False), ex10="<p>A long contract. </p>" * 999)
    result = run("get_segments", symbol=FILER)
    origin = result.origins["FY2024:wealth"]["revenue"]
    assert tree(result) == [("Lending", None, 70), ("Wealth", None, 30)]
    assert origin.url.endswith("/ex13.htm") and origin.place.element == "f2"
    assert not asked(mirror, "companyfacts")


def test_a_second_question_parses_nothing_again(mirror, report, monkeypatch):
    report.breakdown(SEGMENT, {"Once": [71], "Only": [29]}).breakdown(REGION, {"Here": [58], "There": [42]})
    latest(mirror, report)
    monkeypatch.setattr(documents, "parse_html", None)
    monkeypatch.setattr("agent.market.sec.tagged_reports.read_tags", None)
    assert tree(run("get_segments", symbol=FILER, by="geography"))[0] == ("Here", None, 58)


@pytest.mark.parametrize("page", ["<html><body><p>Revenue was 5.</p></body></html>", "", "\0\1\2<<<table><tr><ix:non"])
def test_a_report_with_no_tags_gets_a_way_forward(mirror, report, page):
    serve_reports(mirror, report)
    mirror.override(report.name, page)
    with pytest.raises(ToolError, match=r"10-K filed 2025-02-10, the figures are untagged.*get_filing_table"):
        run("get_segments", symbol=FILER)


def test_broken_markup_is_read_as_a_browser_reads_it(mirror, report):
    serve_reports(mirror, report.breakdown(SEGMENT, {"North": [61], "South": [39]}))
    mirror.override(report.name, report.page().replace("</td>", "").replace("</tr>", "").partition("</table>")[0])
    assert tree(run("get_segments", symbol=FILER)) == [("North", None, 61), ("South", None, 39)]


def test_a_report_cut_off_in_a_figure_gives_no_part_of_that_figure(mirror, report):
    serve_reports(
        mirror, report.table(report.row("Sales", [2100])).breakdown(SEGMENT, {"North": [866], "South": [1234]})
    )
    mirror.override(report.name, report.page().partition("34</ix:nonFraction>")[0])
    result = run("get_segments", symbol=FILER)
    assert tree(result) == [("North", None, 866)] and result.values["adds_up"] is False


def test_a_report_past_the_size_limit_is_refused(mirror, report, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 100)
    with pytest.raises(ToolError, match=r"10-K filed 2025-02-10 is .* past the limit"):
        latest(mirror, report.breakdown(SEGMENT, {"North": [61], "South": [39]}))


def test_a_breakdown_that_is_not_filed_and_a_filer_with_no_reports_are_told_apart(mirror, report):
    with pytest.raises(ToolError, match="no tagged revenue by product"):
        latest(mirror, report.breakdown(SEGMENT, {"North": [61], "South": [39]}), "product")
    serve_filings(mirror, cik=8)
    with pytest.raises(ToolError, match="has no 10-K"):
        run("get_segments", symbol="CIK8")


@given(st.lists(st.lists(st.integers(1, 10**6), min_size=1, max_size=4), min_size=1, max_size=6), st.booleans())
def test_the_top_lines_of_an_indented_table_are_those_that_were_summed(families, subtotal_first):
    lines, top = [], []
    for values in families:
        whole = Line(sum(values), tables=["only"])
        parts = [Line(value, tables=["only"], indent=6) for value in values] if len(values) > 1 else []
        lines += [whole, *parts] if subtotal_first else [*parts, whole]
        top.append(whole)
    nest(lines, sum(line.value for line in top))
    assert [line for line in lines if line.is_top] == top


def test_the_footnotes_of_its_table_come_with_a_breakdown(mirror, report):
    report.breakdown(REGION, {"Ireland": [700, 600], "Japan": [200, 100]})
    report.body += "<p>(1) Ireland is where most customers are billed.</p><p>We also own land.</p>"
    (footnotes,) = latest(mirror, report, "geography").passages
    assert footnotes.text == "(1) Ireland is where most customers are billed."
