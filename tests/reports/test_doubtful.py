"""A number that equals a doubtful source never looks plainly verified."""

import pytest
from lxml import html

from agent.checking.reading import read
from agent.evidence.result import Artifact
from agent.publishing.extracts import extracts
from reports import summary
from reports.display import body_html
from reports.exports import FORMATS, export
from reports.snapshot import Snapshot
from reports.source_cards import cards_html
from tests.support.evidence import checked, make, picture
from tests.support.exports import DAY, text_of, workbook

WHY = "Too small for the interest paid."
SHEET = make(
    "E20",
    title="Ostra balance sheet",
    rows=[{"key": "FY2024", "cash": 250e6, "total_debt": 47e6, "doubtful": {"total_debt": WHY}}],
    units={"cash": "USD", "total_debt": "USD"},
)
TEXT = """# Ostra

Debt is [$47M](ev:E20.total_debt[FY2024]). Cash is [$250M](ev:E20.cash[FY2024]).
That leaves [$203M](ev:E20.cash[FY2024]-E20.total_debt[FY2024]).

![Balances](table:E20)
"""


@pytest.fixture
def report():
    return checked(TEXT, SHEET)


def test_citations_formulas_and_placed_cells_keep_their_status_and_are_doubtful(report):
    assert {claim.status for claim in report.claims} == {"verified"}
    assert [claim.model_dump()["doubtful"] for claim in report.claims] == [True, False, True, False, True]
    assert summary.tally(report) == [("verified", "2 confirmed"), ("doubtful", "3 doubtful")]
    assert "$47M **[doubtful]**" in report.markdown and WHY in report.markdown


@pytest.mark.parametrize("caption", ["Debt", ""])
def test_a_chart_of_doubtful_data_says_so_in_its_caption(caption):
    chart = SHEET.model_copy(deep=True)
    chart.result.figures = [Artifact(name="debt.png", media_type="image/png", caption="Debt", data=picture())]
    report = checked(f"![{caption}](figure:E20.1)", chart)
    assert report.text == "Debt (some of its data is doubtful)" and "data is doubtful" in report.markdown


def test_a_mismatch_with_a_doubtful_source_is_still_a_mismatch():
    (claim,) = checked("Debt is [$99M](ev:E20.total_debt[FY2024]).", SHEET).claims
    assert (claim.verdict, claim.doubtful) == ("mismatch", True)


def test_a_share_marks_the_number_and_gives_the_reason(report):
    snapshot = Snapshot.model_validate_json(Snapshot.of(report, DAY).stored())
    page = html.fromstring(f"<div>{body_html(snapshot.report, 'r', str)}{cards_html(snapshot.report, 'r')}</div>")
    assert [number.text for number in page.find_class("claim-doubtful")] == ["$47M", "$203M", "47.0"]
    card = page.get_element_by_id("r-claim-1").text_content()
    assert "Doubtful" in card and WHY in card and "Verified" not in card
    assert "[doubtful]" in snapshot.preview()


def test_the_doubt_survives_continuing_from_a_share(report):
    copied = extracts(Snapshot.of(report, DAY).report)
    assert read("Debt is [$47M](ev:E20.total_debt[FY2024]).", copied.get).claims[0].doubts == [WHY]


@pytest.mark.parametrize("format", FORMATS)
def test_every_export_counts_it_and_gives_the_reason(report, format):
    text = text_of(export(report, format).data, format)
    assert "3 doubtful" in text and WHY in text


def test_a_workbook_marks_the_cell_among_the_data(report):
    sheet = workbook(export(report, "xlsx").data)["E20 Ostra balance sheet"]
    assert (sheet["B5"].comment, WHY in sheet["C5"].comment.text) == (None, True)
