import pytest

from agent.evidence.result import ToolError
from tests.support.market import run
from tests.support.sec import filed_document, serve_filings

SALES = [(73_170, 150.841), (74_907, 151.814), (41_986, 152.655), (5_496, 153.872), (4_441, 154.76)]


@pytest.fixture
def forms(sec, shared):
    """Serve Snowflake's filing list, of (form, filed, document), and the two recorded forms."""
    for name in ("snow", "374water"):
        sec.override(rf"/\d+/{name}.xml", filed_document(shared, f"form4-{name}.xml"), content_type="text/xml")

    def serve(*filings):
        listed = [
            (f"0001640147-22-00000{n}", form, filed, "", f"xslF345X03/{name}.xml")
            for n, (form, filed, name) in enumerate(filings)
        ]
        serve_filings(sec, *listed, cik=1640147)

    return serve


def test_sales_are_totalled_and_the_exercise_behind_them_is_no_purchase(forms):
    forms(("4", "2022-12-15", "snow"))
    result = run("get_insider_trades", symbol="SNOW")
    assert (result.values["shares_sold"], result.values["shares_bought"]) == (200_000, 0)
    assert result.values["value_sold"] == pytest.approx(sum(shares * price for shares, price in SALES), abs=0.05)
    row = result.rows[1]
    assert (row["insider"], row["role"], row["date"]) == ("Scarpelli Michael", "Chief Financial Officer", "2022-12-13")
    assert (row["transaction"], row["shares"], row["price"], row["shares_after"]) == ("sale", 73_170, 150.841, 227_927)
    assert result.origins[row["key"]]["shares"].filed == "2022-12-15"


def test_totals_leave_out_amendments_other_issuers_and_lost_forms(forms):
    forms(
        ("4/A", "2022-12-20", "snow"),
        ("4", "2022-12-19", "374water"),
        ("4", "2022-12-16", "lost"),
        ("4", "2022-12-15", "snow"),
    )
    result = run("get_insider_trades", symbol="SNOW")
    assert (result.values["shares_sold"], len(result.rows)) == (200_000, 14)
    assert any("1 of 4 filings" in note for note in result.notes)


def test_totals_cut_short_by_the_limit_say_so(forms):
    forms(("4", "2022-12-16", "snow"), ("4", "2022-12-15", "snow"))
    assert any("begin at 2022-12-16" in note for note in run("get_insider_trades", symbol="SNOW", limit=1).notes)


def test_a_trade_is_withheld_until_it_is_filed(forms):
    forms(("4", "2022-12-15", "snow"))
    with pytest.raises(ToolError, match="filed by 2022-12-14"):
        run("get_insider_trades", "2022-12-14", symbol="SNOW")
