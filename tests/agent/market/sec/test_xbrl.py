import pytest

from agent.evidence.result import ToolError
from tests.support.market import run
from tests.support.mirror import on_recordings
from tests.support.sec import column

pytestmark = pytest.mark.usefixtures("sec")


def test_a_concept_is_keyed_by_fiscal_period_with_its_origin():
    result = run("get_xbrl_concept", "2024-12-01", symbol="AAPL", concept="us-gaap:operatingleaseliability")
    assert (result.rows[0]["key"], result.rows[0]["value"]) == ("FY2024", (1_488 + 10_046) * 10**6)
    assert (result.units["value"], result.origins["FY2024"]["value"].accession) == ("USD", "0000320193-24-000123")


@on_recordings
def test_dividends_per_share_are_rescaled_for_splits():
    result = run("get_xbrl_concept", symbol="NVDA", concept="CommonStockDividendsPerShareDeclared")
    assert (column(result, "value")["FY2022"], result.units["value"]) == (0.016, "USD/share")


def test_year_to_date_figures_never_pass_for_quarters():
    arguments = {"symbol": "NVDA", "concept": "NetCashProvidedByUsedInOperatingActivities", "limit": 30}
    assert "FY2025Q2" not in column(run("get_xbrl_concept", period="quarter", **arguments), "value")
    assert column(run("get_xbrl_concept", period="all", **arguments), "value")["FY2025Q2YTD"] == 29_833 * 10**6


@on_recordings
def test_a_concept_is_given_in_the_reporting_currency_not_its_translation():
    assert run("get_xbrl_concept", symbol="TSM", concept="Inventories").units["value"] == "TWD"


def test_a_misspelt_concept_suggests_the_right_one():
    with pytest.raises(ToolError, match="Similar: OperatingLeaseLiability"):
        run("get_xbrl_concept", symbol="AAPL", concept="OperatingLeaseLiabilty")


def test_concepts_are_found_by_words():
    assert run("search_xbrl_concepts", symbol="AAPL", query="commercial paper").rows[0]["key"] == "CommercialPaper"


@on_recordings
def test_a_frame_ranks_every_filer():
    result = run("get_xbrl_frame", concept="AccountsPayableCurrent", period="cy2019q1i", symbols=["AAPL", "SNOW"])
    assert (result.values["companies"], column(result, "value")) == (3_390, {"AAPL": 30_443_000_000})
    assert "No figure for SNOW." in result.notes


def test_a_frame_is_withheld_as_of_a_date():
    with pytest.raises(ToolError, match="withheld"):
        run("get_xbrl_frame", "2020-01-01", concept="AccountsPayableCurrent", period="CY2019Q1I")
