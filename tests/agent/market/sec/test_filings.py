import json
from urllib.parse import parse_qs, urlsplit

import pytest

from agent.evidence.result import ToolError
from agent.market.sec.filings import form_names
from tests.support.market import run
from tests.support.mirror import on_recordings
from tests.support.sec import FILER, column, serve_filings

pytestmark = pytest.mark.usefixtures("sec")


@on_recordings
def test_older_pages_are_fetched_only_when_needed(sec):
    assert run("list_filings", symbol="TSLA", form="10-K", limit=2).rows[0]["key"] == "0001628280-26-003952"
    assert not any("submissions-001" in address for address, _ in sec.requests)
    row = run("list_filings", symbol="TSLA", form="10k", end="2017-12-31").rows[0]
    assert (row["filed"], row["period_end"]) == ("2017-03-01", "2016-12-31")
    assert row["url"] == "https://www.sec.gov/Archives/edgar/data/1318605/000156459017003118/tsla-10k_20161231.htm"


def test_later_filings_are_withheld():
    assert run("list_filings", "2025-02-25", symbol="NVDA", form="10-K", limit=1).rows[0]["filed"] == "2024-02-21"
    with pytest.raises(ToolError, match="filed by 2025-02-25"):
        run("read_filing", "2025-02-25", symbol="NVDA", accession="0001045810-25-000023")


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("10k, 10 q", {"10-K", "10-Q"}),
        ("Form 4", {"4"}),
        ("proxy", {"DEF 14A"}),
        ("s1", {"S-1"}),
        ("13d", {"13D", "SC 13D", "SCHEDULE 13D"}),
    ],
)
def test_forms_are_read_as_people_type_them(typed, names):
    assert form_names(typed) == names


def test_dates_in_the_wrong_order_are_refused():
    with pytest.raises(ToolError, match="after the end"):
        run("list_filings", symbol="NVDA", start="2025-01-01", end="2024-01-01")


@on_recordings
def test_the_profile_comes_from_the_filers_record():
    values = run("get_company_profile", symbol="NVDA").values
    assert (values["name"], values["exchange"], values["country"]) == ("NVIDIA CORP", "Nasdaq", "United States")
    assert (values["industry"], values["is_adr"]) == ("Semiconductors & Related Devices", False)


@pytest.mark.parametrize(("forms", "is_adr"), [(["20-F", "F-6EF"], True), (["20-F"], None)])
def test_a_foreign_filer_is_an_adr_only_if_it_registered_one(sec, forms, is_adr):
    serve_filings(sec, *(("0000000007-24-000001", form, "2024-04-01", "", "a.htm") for form in forms))
    assert run("get_company_profile", symbol=FILER).values["is_adr"] is is_adr


@on_recordings
def test_the_documents_of_a_filing_leave_out_its_machinery(sec):
    sizes = column(run("list_filing_documents", symbol="AAPL", accession="0001140361-25-000228"), "bytes")
    assert sizes == {"ef20040370_8k.htm": 42_802}


@on_recordings
def test_full_text_search_sends_its_filters_and_names_each_document(sec):
    sec.replay("search-index", "sec/LATEST_search-index_forms-S-1.json.gz")
    result = run("search_filings", query='"going concern" & co', form="s1", symbol="NVDA", limit=4)
    sent = parse_qs(urlsplit(sec.requests[-1][0]).query)
    assert sent == {"q": ['"going concern" & co'], "forms": ["S-1"], "ciks": ["0001045810"]}
    assert [row["symbol"] for row in result.rows] == ["HLEO", "FERA", "RAC", "CIK0002041531"]
    assert result.rows[0]["url"].endswith("/1953988/000121390025015969/ea0228268-07.htm")


@on_recordings
def test_full_text_search_stops_at_the_as_of_date_even_if_the_sec_does_not(sec):
    sec.replay("search-index", "sec/LATEST_search-index_forms-S-1.json.gz")
    result = run("search_filings", "2025-02-19", query="lithium", end="2025-06-01")
    assert "enddt=2025-02-19" in sec.requests[-1][0]
    assert result.rows[0]["filed"] == "2025-02-19"


def test_a_search_that_the_sec_cannot_parse_says_so(sec):
    sec.override("search-index", json.dumps({"errorType": "ResponseError"}))
    with pytest.raises(ToolError, match="double quotes"):
        run("search_filings", query='"')
