"""Several made-up reports joined into one history."""

import pytest

from agent.evidence.result import Place, ToolError
from agent.market.routing import Market
from agent.market.sec.locating import locate
from sandbox.vocabulary.notes import of_kind
from tests.support.inline import PRODUCT, SEGMENT, Report, quarter, serve_reports, to_date, year
from tests.support.market import asked, run
from tests.support.sec import FILER

pytestmark = pytest.mark.usefixtures("sec")


def annual(number, form="10-K", month="02", **lines):
    return Report(form, f"{number + 1}-{month}-10", [year(number), year(number - 1)]).breakdown(SEGMENT, lines)


def third_quarter(number, **lines):
    """Its columns are the quarter and nine months, and then the same a year before."""
    periods = [quarter(number, 3), to_date(number, 3), quarter(number - 1, 3), to_date(number - 1, 3)]
    return Report("10-Q", f"{number}-11-01", periods).breakdown(SEGMENT, lines)


def history(mirror, *reports, **arguments):
    serve_reports(mirror, *reports)
    return run("get_segments", symbol=FILER, **{"limit": 20} | arguments)


def revenue(result, period=""):
    return {row["key"]: row["revenue"] / 1e6 for row in result.rows if row["key"].startswith(period)}


def test_reports_join_and_a_limit_counts_periods(mirror):
    reports = [annual(number, Air=[number, number - 1], Sea=[10, 10]) for number in range(2020, 2025)]
    result = history(mirror, *reports, limit=3)
    assert [row["revenue"] / 1e6 for row in result.rows] == [2024, 10, 2023, 10, 2022, 10]
    assert not asked(mirror, "report-2022") and not of_kind(result.notes, "redrawn", "caveat")


def test_the_latest_recast_is_taken_and_earlier_years_are_marked_as_not_comparable(mirror):
    reports = annual(2023, Air=[60, 50], Sea=[40, 30]), annual(2024, Air=[80, 55], Sea=[50, 45])
    result = history(mirror, *reports)
    assert revenue(result, "FY2023") == {"FY2023:air": 55, "FY2023:sea": 45}
    assert result.origins["FY2023:air"]["revenue"].filed == "2025-02-10"
    assert any(note.startswith("FY2023 is as recast") for note in result.notes)
    [redrawn] = of_kind(result.notes, "redrawn")
    assert redrawn.mentions == ("FY2022", "FY2023") and redrawn.rows == ("FY2022:air", "FY2022:sea")


def test_as_of_a_date_a_later_recast_is_not_known(mirror):
    reports = annual(2023, Air=[60, 50], Sea=[40, 30]), annual(2024, Air=[80, 55], Sea=[50, 45])
    result = history(mirror, *reports, as_of="2025-02-09")
    assert revenue(result) == {"FY2023:air": 60, "FY2023:sea": 40, "FY2022:air": 50, "FY2022:sea": 30}
    with pytest.raises(ToolError, match="filed by 2024-01-01"):
        history(mirror, *reports, as_of="2024-01-01")


def test_redrawn_segments_are_never_mixed_within_a_period(mirror):
    result = history(mirror, annual(2023, Air=[60, 50], Sea=[40, 30]), annual(2024, Freight=[90, 75], Travel=[40, 25]))
    assert revenue(result, "FY2023") == {"FY2023:freight": 75, "FY2023:travel": 25}
    assert of_kind(result.notes, "redrawn")[0].endswith("New: Freight, Travel. Gone: Air, Sea.")


def test_an_amendment_restates_and_one_with_no_statements_is_passed_over(mirror):
    restated = annual(2024, "10-K/A", "05", Air=[78, 60], Sea=[50, 40])
    directors = Report("10-K/A", "2025-06-10", [year(2024)], body="<p>Part III</p>")
    result = history(mirror, annual(2024, Air=[80, 60], Sea=[50, 40]), restated, directors)
    assert revenue(result)["FY2024:air"] == 78 and not of_kind(result.notes, "suspect")


def test_a_later_mention_of_one_member_does_not_replace_a_whole_breakdown(mirror):
    later = Report("10-K", "2025-02-10", [year(2024), year(2023)]).breakdown(SEGMENT, {"Air": [80, 60]}, [130, 100])
    result = history(mirror, annual(2023, Air=[60, 50], Sea=[40, 30]), later)
    assert revenue(result, "FY2023") == {"FY2023:air": 60, "FY2023:sea": 40}


def test_a_missing_newest_report_is_said(mirror):
    newest = annual(2024, Air=[80, 60], Sea=[50, 40])
    serve_reports(mirror, annual(2023, Air=[60, 50], Sea=[40, 30]), newest)
    mirror.override(newest.name, "Not found", 404)
    [note] = of_kind(run("get_segments", symbol=FILER).notes, "suspect")
    assert "shown are not the latest: the 10-K filed 2025-02-10" in note


def test_a_year_is_named_as_the_company_names_it(mirror):
    report = Report("10-K", "2025-03-20", ["2024-02-04/2025-02-01", "2023-01-29/2024-02-03"], fiscal_year=2024)
    result = history(mirror, report.breakdown(PRODUCT, {"Paint": [7, 6], "Tools": [3, 2]}), by="product")
    assert {row["period"]: row["period_end"] for row in result.rows} == {"FY2024": "2025-02-01", "FY2023": "2024-02-03"}


def test_the_fourth_quarter_is_the_year_less_nine_months(mirror):
    reports = third_quarter(2024, Air=[20, 57, 15, 44], Sea=[12, 36, 10, 29]), annual(2024, Air=[80, 60], Sea=[50, 40])
    result = history(mirror, *reports, period="quarter", limit=3)
    assert revenue(result) == {"FY2024Q4:air": 23, "FY2024Q4:sea": 14, "FY2024Q3:air": 20, "FY2024Q3:sea": 12} | {
        "FY2023Q4:air": 16,
        "FY2023Q4:sea": 11,
    }
    origin = result.origins["FY2024Q4:air"]["revenue"]
    assert "80,000,000 for the year, less 57,000,000" in origin.note
    found = locate(Market(), origin.url, Place.model_validate(origin.place.query))
    assert (found.element.text_content(), found.match) == ("80", "input")
    assert "#" not in origin.place.address_in(origin.url)
    assert result.values["total_revenue_fy2024q4"] == 37e6 and result.values["adds_up"]


@pytest.mark.parametrize(
    "recast",
    [{"Freight": [90, 75], "Travel": [40, 25]}, {"Air": [70, 52], "Sea": [60, 48]}],
    ids=["new names", "the same names"],
)
def test_no_fourth_quarter_is_derived_across_a_recast_at_the_year_end(mirror, recast):
    earlier = annual(2023, Air=[60, 50], Sea=[40, 30]), third_quarter(2024, Air=[20, 57, 15, 44], Sea=[12, 36, 10, 29])
    result = history(mirror, *earlier, annual(2024, **recast), period="quarter")
    assert revenue(result, "FY2024Q4") == {}
    assert any(note.startswith("Q4 FY2024 is not derived") for note in result.notes)
    assert revenue(result, "FY2023Q4") == {"FY2023Q4:air": 16, "FY2023Q4:sea": 11}


def test_it_is_derived_once_the_nine_months_have_been_recast_too(mirror):
    reports = (
        annual(2023, Air=[60, 50], Sea=[40, 30]),
        third_quarter(2024, Air=[20, 57, 15, 44], Sea=[12, 36, 10, 29]),
        annual(2024, Air=[70, 52], Sea=[60, 48]),
        third_quarter(2025, Air=[21, 60, 18, 50], Sea=[15, 47, 14, 43]),
    )
    assert revenue(history(mirror, *reports, period="quarter"), "FY2024Q4") == {"FY2024Q4:air": 20, "FY2024Q4:sea": 17}


def test_if_only_the_nine_months_were_recast_later_both_are_taken_as_first_filed(mirror):
    reports = (
        third_quarter(2024, Air=[20, 57, 15, 44], Sea=[12, 36, 10, 29]),
        annual(2024, Air=[80, 60], Sea=[50, 40]),
        third_quarter(2025, Air=[21, 60, 18, 50], Sea=[15, 47, 14, 43]),
    )
    result = history(mirror, *reports, period="quarter")
    assert revenue(result, "FY2024Q4") == {"FY2024Q4:air": 23, "FY2024Q4:sea": 14}
    assert ("FY2024Q4", "FY2025Q3") in [note.mentions for note in of_kind(result.notes, "redrawn")]


def test_revenue_by_product_has_a_field_for_each_member_and_none_that_is_part_of_another(mirror):
    report = Report("10-K", "2025-02-10", [year(2024), year(2023)])
    serve_reports(
        mirror, report.breakdown(PRODUCT, {"Cloud": [30, 20], " CPU": [21, 15], " Disk": [9, 5], "5G": [4, 3]})
    )
    result = run("get_revenue_by_product", symbol=FILER, as_of="2025-03-01")
    assert result.rows == [
        {"key": "FY2024", "period_end": "2024-12-31", "cloud": 30e6, "of_5g": 4e6},
        {"key": "FY2023", "period_end": "2023-12-31", "cloud": 20e6, "of_5g": 3e6},
    ]


def test_a_statement_as_reported_runs_over_a_page_and_is_as_first_filed(mirror):
    def cash_flows(number, operating):
        report = Report("10-K", f"{number + 1}-02-10", [year(number), year(number - 1)])
        report.table(report.row("Operations", operating, (), "us-gaap:NetCashProvidedByUsedInOperatingActivities"))
        report.table(report.row("Financing", [-4, -4], (), "us-gaap:NetCashProvidedByUsedInFinancingActivities"))
        return report.table(report.row("A footnote", [1, 1], (), "ex:Other"))

    serve_reports(mirror, cash_flows(2023, [10, 9]), cash_flows(2024, [12, 11]))
    result = run("get_cash_flow_as_reported", symbol=FILER)
    assert [list(row.values()) for row in result.rows] == [["FY2024", 12e6, -4e6], ["FY2023", 10e6, -4e6]]
    assert result.units["netcashprovidedbyusedinoperatingactivities"] == "USD"
