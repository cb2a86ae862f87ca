import time

import pytest

from agent.market.config import MarketConfig
from agent.market.errors import NotFound, Unavailable
from agent.market.sec.client import Edgar
from tests.support.market import run
from tests.support.sec import column, refuse_undeclared_tools

pytestmark = pytest.mark.usefixtures("sec")


def test_every_request_names_the_caller(sec, monkeypatch):
    monkeypatch.setenv("VQUANT_CONTACT", "desk@example.com")
    run("list_filings", symbol="NVDA")
    agents = {value for _, headers in sec.requests for name, value in headers.items() if name.lower() == "user-agent"}
    assert agents == {"VQuant desk@example.com"}


@pytest.mark.parametrize(("contact", "advice"), [("", "set VQUANT_CONTACT"), ("desk@example.com", "ten minutes")])
def test_the_html_refusal_names_its_likely_cause(sec, monkeypatch, contact, advice):
    monkeypatch.setenv("VQUANT_CONTACT", contact)
    refuse_undeclared_tools(sec)
    with pytest.raises(Unavailable, match=advice):
        run("get_income_statement", symbol="NVDA")


def test_the_xml_404_is_not_found(sec):
    sec.override("submissions", "<Error><Code>NoSuchKey</Code></Error>", 404, "application/xml")
    with pytest.raises(NotFound, match="no filer CIK1"):
        run("list_filings", symbol="CIK1")


def test_a_page_in_place_of_data_is_not_kept(sec):
    sec.override("companyfacts", "<html>Down for maintenance</html>", content_type="text/html")
    with pytest.raises(Unavailable, match="not data"):
        run("get_cash_flow", symbol="AAPL")
    sec.overrides.clear()
    assert column(run("get_cash_flow", symbol="AAPL"), "operating_cash_flow")["FY2024"] == 118_254e6


def test_the_eleventh_request_waits_for_the_next_second(sec):
    sec.override("example", "text")
    edgar, start = Edgar(MarketConfig(), None), time.monotonic()
    for number in range(11):
        edgar.get(f"https://www.sec.gov/example/{number}", "example", 60)
    assert time.monotonic() - start >= 0.95


@pytest.mark.parametrize("symbol", ["ZZZQ.HK", "SHEL.L", "NVDA.MX", "0700", "320193"])
def test_no_company_is_guessed_for_a_listing_that_the_sec_does_not_cover(sec, symbol):
    with pytest.raises(NotFound, match="Not found"):
        run("get_income_statement", symbol=symbol)
    assert [address for address, _ in sec.requests] == ["www.sec.gov/files/company_tickers.json"]


@pytest.mark.parametrize(
    ("query", "symbol"),
    [
        ("nvidia", "NVDA"),
        ("Apple", "AAPL"),
        ("amazon.com", "AMZN"),
        ("brk.b", "BRK-B"),
        ("McDonald's", "MCD"),
        ("3m", "MMM"),
    ],
)
def test_a_company_is_found_by_name_or_ticker(query, symbol):
    assert run("search_symbols", query=query).rows[0]["key"] == symbol


@pytest.mark.parametrize("query", ["ZZZQ.HK", "SHEL.L", "???"])
def test_a_search_guesses_no_company(query):
    with pytest.raises(NotFound):
        run("search_symbols", query=query)


@pytest.mark.parametrize("contact", ["José Núñez <desk@example.com>", " desk@example.com\n"])
def test_the_address_is_taken_from_a_contact_as_people_type_it(sec, monkeypatch, contact):
    monkeypatch.setenv("VQUANT_CONTACT", contact)
    run("search_symbols", query="NVDA")
    assert sec.requests[0][1]["User-Agent"] == "VQuant desk@example.com"


def test_a_refusal_is_heard_once_until_the_contact_changes(sec, monkeypatch):
    refuse_undeclared_tools(sec)
    for tool in ("get_income_statement", "list_filings"):
        with pytest.raises(Unavailable, match="set VQUANT_CONTACT"):
            run(tool, symbol="NVDA")
    assert len(sec.requests) == 1
    sec.overrides.clear()
    monkeypatch.setenv("VQUANT_CONTACT", "desk@example.com")
    assert run("list_filings", symbol="NVDA").rows


def test_a_missing_list_of_tickers_says_nothing_of_the_company(sec):
    sec.override("company_tickers", "", 404)
    with pytest.raises(Unavailable, match="list of tickers"):
        run("get_income_statement", symbol="NVDA")
