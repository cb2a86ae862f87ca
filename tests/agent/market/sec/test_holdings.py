import json

import pytest

from agent.evidence.result import ToolError
from tests.support.market import run
from tests.support.mirror import on_recordings
from tests.support.sec import FILER, column, filed_document, serve_filings

RECORDED = ("0001894188-23-000007", "13F-HR", "2023-11-14", "2023-09-30", "primary_doc.xml")


def table(*positions):
    entries = "".join(
        f"<infoTable><cusip>{cusip}</cusip><value>{value}</value><sshPrnamt>{shares}</sshPrnamt>"
        f"<sshPrnamtType>SH</sshPrnamtType><putCall>{''.join(option)}</putCall></infoTable>"
        for cusip, shares, value, *option in positions
    )
    return f"<informationTable>{entries}</informationTable>"


def serve_reports(mirror, *reports):
    """Each report is (filed, period end, amendment type, information table), newest first."""
    listed = []
    for number, (filed, period_end, amendment, holdings) in enumerate(reports):
        accession = f"0000000007-24-00000{number}"
        listed.append((accession, "13F-HR/A" if amendment else "13F-HR", filed, period_end, "primary_doc.xml"))
        cover = f"<edgarSubmission><amendmentType>{amendment}</amendmentType></edgarSubmission>"
        mirror.override(f"{accession}.txt", f"<XML>\n{cover}</XML><XML>{holdings}</XML>", content_type="text/plain")
    serve_filings(mirror, *listed)


def serve_names(mirror, *ciks):
    hits = [{"_id": str(cik), "_source": {"entity": "LTS One Management LP"}} for cik in ciks]
    mirror.override("keysTyped", json.dumps({"hits": {"hits": hits}}))


@on_recordings
def test_holdings_add_up_to_the_total_on_the_cover(sec):
    serve_filings(sec, RECORDED, cik=1894188)
    result = run("get_fund_holdings_13f", manager="1894188")
    assert (result.values["total_value"], result.values["positions"]) == (454_926_000, 14)
    assert column(result, "shares")["023135106"] == 137_500
    assert column(result, "weight")["023135106"] == pytest.approx(17_479 / 454_926)


def test_a_name_selects_the_filer_that_reports_holdings(sec):
    sec.override(f"{RECORDED[0]}.txt", f"<XML><edgarSubmission/></XML><XML>{table(('A', 1, 10))}</XML>")
    serve_filings(sec, RECORDED, cik=1894188)
    serve_filings(sec, ("0000000007-24-000001", "D", "2024-01-01", "", "d.xml"))
    serve_names(sec, 7, 1894188)
    assert run("get_fund_holdings_13f", manager="lts one").values["period_end"] == "2023-09-30"
    with pytest.raises(ToolError, match="no filer named"):
        run("get_fund_holdings_13f", manager="lts two")


def test_a_name_that_two_managers_share_is_not_guessed(sec):
    for cik in (7, 1894188):
        serve_filings(sec, RECORDED, cik=cik)
    serve_names(sec, 7, 1894188)
    with pytest.raises(ToolError, match="Give the CIK"):
        run("get_fund_holdings_13f", manager="lts one")


def test_a_table_with_a_default_namespace_is_read(sec, shared):
    serve_reports(sec, ("2024-02-01", "2023-12-31", "", filed_document(shared, "13f-infotable.xml").decode()))
    values = run("get_fund_holdings_13f", manager=FILER).values
    assert (values["positions"], values["total_value"]) == (255, 350_153_407)


def test_values_filed_before_2023_are_in_thousands(sec):
    newer = ("2023-02-14", "2022-12-31", "", table(("A", 100, 6_000)))
    serve_reports(sec, newer, ("2022-11-14", "2022-09-30", "", table(("A", 100, 5))))
    assert run("get_fund_holdings_13f", manager=FILER).values["total_value"] == 6_000
    assert run("get_fund_holdings_13f", manager=FILER, quarter_end="2022-09-30").values["total_value"] == 5_000
    assert run("get_fund_holdings_13f", "2023-01-31", manager=FILER).values["period_end"] == "2022-09-30"


def test_a_manager_still_reporting_in_thousands_is_scaled_with_a_note(sec):
    serve_reports(sec, ("2024-02-01", "2023-12-31", "", table(*((cusip, 1000, 50) for cusip in "ABCDE"))))
    result = run("get_fund_holdings_13f", manager=FILER)
    assert result.values["total_value"] == 250_000
    assert any("thousands" in note for note in result.notes)


def test_lines_of_one_security_are_added_and_its_options_kept_apart(sec):
    serve_reports(sec, ("2024-02-01", "2023-12-31", "", table(("A", 1, 10), ("A", 2, 20), ("A", 5, 50, "Put"))))
    assert column(run("get_fund_holdings_13f", manager=FILER), "shares") == {"A-put": 5, "A": 3}


@pytest.mark.parametrize(("amendment", "held"), [("NEW HOLDINGS", {"A": 10, "B": 20}), ("RESTATEMENT", {"B": 20})])
def test_an_amendment_adds_to_the_report_or_replaces_it(sec, amendment, held):
    original = ("2024-02-01", "2023-12-31", "", table(("A", 1, 10)))
    serve_reports(sec, ("2024-05-15", "2023-12-31", amendment, table(("B", 1, 20))), original)
    assert column(run("get_fund_holdings_13f", manager=FILER), "value") == held
