"""Every declared endpoint, through its tool, on a made-up record and on its recorded reply or documented example."""

import re
from datetime import date, timedelta
from pathlib import Path

import pytest

from agent.evidence.result import ToolError
from agent.market.fmp.declarations import endpoints
from agent.market.routing import Market
from agent.tools.toolbox import offered_tools
from tests.support.fmp import KEY
from tests.support.mirror import on_recordings
from tests.support.shared import ROOT

LINES = Path(__file__).with_name("values.txt").read_text().splitlines()
VALUES = {line.split()[0]: line.split()[1:] for line in LINES if not line.startswith("#")}
CONVERSIONS = {"-": 1, "percent": 0.01, "negate": -1}
PUBLISHED = "2024-02-15"
PUBLICATION_FIELDS = ("date", "filingDate", "acceptedDate", "publishedDate", "declarationDate", "disclosureDate")
SPECIAL_FIELDS = {
    "get_multiples_history": {"dividendYield": 0.12},
    "get_revenue_by_product": {"data": {"iPhone": 12}},
    "read_report_tables": {"symbol": "AAPL", "Leases": [{"Leases": ["2024"]}]},
}

# An argument as given, and as it must reach FMP, under any of FMP's names for it.
ARGUMENTS = {
    "symbol": ("aapl", "AAPL", "symbol symbols"),
    "symbols": (["aapl", "msft"], "AAPL,MSFT", "symbols"),
    "name": ("Smith & Co", "Smith & Co", "name company"),
    "cik": (320193, "0000320193", "cik reportingCik"),
    "cusip": ("037833100", "037833100", "cusip"),
    "isin": ("us0378331005", "US0378331005", "isin"),
    "sic_code": (3571, "3571", "sicCode"),
    "form": ("def 14a", "DEF 14A", "formType"),
    "exchange": ("nyse", "NYSE", "exchange"),
    "sector": ("Energy", "Energy", "sector"),
    "industry": ("Steel", "Steel", "industry"),
    "country": ("us", "US", "country"),
    "start": ("2024-01-01", "2024-01-01", "from"),
    "end": ("2024-03-01", "2024-03-01", "to"),
    "on": ("2024-12-31", "2024-12-31", "date"),
    "year": (2024, "2024", "year"),
    "quarter": (1, "1", "quarter"),
    "period": ("quarter", "quarter", "period"),
    "fiscal_period": ("Q2", "Q2", "period"),
    "part": (1, "1", "part"),
    "page": (2, "2", "page"),
    "min_market_cap": (1e10, "10000000000", "marketCapMoreThan"),
    "max_market_cap": (2e12, "2000000000000", "marketCapLowerThan"),
    "min_price": (5, "5", "priceMoreThan"),
    "max_price": (99.5, "99.5", "priceLowerThan"),
    "min_beta": (-0.5, "-0.5", "betaMoreThan"),
    "max_beta": (1.5, "1.5", "betaLowerThan"),
    "min_dividend": (1, "1", "dividendMoreThan"),
    "min_volume": (1e6, "1000000", "volumeMoreThan"),
    "is_etf": (False, "false", "isEtf"),
    "is_fund": (True, "true", "isFund"),
}
# The recorded reply that is not first in our order, by a field that picks it out.
FOUND_BY = {
    "get_esg_ratings": ("fiscal_year", "fiscalYear"),
    "get_exchange_quotes": ("symbol", "symbol"),
    "get_etfs_holding": ("symbol", "symbol"),
    "get_fund_sector_weights": ("sector", "sector"),
    "get_institutional_industry_totals": ("industry", "industryTitle"),
    "get_mutual_fund_holders": ("holder", "holder"),
}


def arguments_for(endpoint):
    return {name: ARGUMENTS[name][0] for name in endpoint.arguments if name in ARGUMENTS}


def required_arguments(endpoint):
    arguments = {name: value for name, value in arguments_for(endpoint).items() if endpoint.arguments[name]}
    return arguments | ({"start": "1959-01-01"} if "start" in arguments else {})


def made_up_record(name):
    """The field that `values.txt` names, with the few others that it takes to read it."""
    field, their_field, _, unit = VALUES[name]
    endpoint = endpoints()[name]
    is_number = unit != "-" or endpoint.kind_of(field) not in (None, "text")
    # A day will do for any text, since some texts must be days.
    value = 12 if is_number else PUBLISHED
    currency = unit[:3] if unit[:3].isupper() else "USD"
    record = {"currency": currency, "reportedCurrency": currency, "unit": "%", "content": "Operator: Welcome."}
    return record | {their_field: value} | SPECIAL_FIELDS.get(name, {})


@pytest.mark.parametrize("name", endpoints())
def test_a_tool_sends_its_arguments_and_converts_a_field(fmp, name):
    endpoint, record = endpoints()[name], made_up_record(name)
    field, their_field, conversion, unit = VALUES[name]
    fmp.answer("profile", [{"currency": "USD"}])
    fmp.answer("income-statement", [{"reportedCurrency": "USD"}])
    fmp.answer(endpoint.path, [record])
    arguments = arguments_for(endpoint)
    result = fmp.run(name, **arguments)

    query = fmp.queries(endpoint.path)[0]
    for argument in arguments:
        _, sent, names = ARGUMENTS[argument]
        assert sent in [query.get(their_name) for their_name in names.split()]
    assert all(headers["apikey"] == KEY and KEY not in address for address, headers in fmp.mirror.requests)

    row = result.rows[0] if result.rows else None
    assert (row or result.values)[field] == pytest.approx(record[their_field] * CONVERSIONS[conversion])
    assert (result.unit(field, row) or "-") == unit


@on_recordings
@pytest.mark.parametrize("name", endpoints())
def test_a_tool_sends_the_documented_request_and_reads_its_reply(fmp, name):
    endpoint = endpoints()[name]
    arguments = arguments_for(endpoint)
    result = fmp.run(name, **arguments, **({"limit": 500} if name in FOUND_BY else {}) if endpoint.limit else {})

    documented = fmp.paths[endpoint.path]
    required, optional = documented["required_params"].split(), documented["optional_params"].split()
    query = fmp.queries(endpoint.path)[0]
    assert set(required) <= set(query) <= {*required, *optional, *documented["query"]}

    field, their_field, conversion, unit = VALUES[name]
    records = fmp.records(endpoint.path)
    record = records[0] if isinstance(records, list) else records
    row = result.rows[0] if result.rows else None
    if name in FOUND_BY:
        ours, theirs = FOUND_BY[name]
        row = next(row for row in result.rows if row[ours] == record[theirs])
    value, expected = (row or result.values)[field], (record | record.get("data", {}))[their_field]
    if isinstance(value, str):
        assert value == expected
    else:
        assert value == pytest.approx(float(str(expected).rstrip("%")) * CONVERSIONS[conversion], rel=1e-9)
    assert (result.unit(field, row) or "-") == unit

    keys = [row["key"] for row in result.rows]
    assert len(set(keys)) == len(keys) and all(re.fullmatch(r"[^\s\[\](),]+", key) for key in keys)
    for row in result.rows or [result.values]:
        assert all(re.fullmatch(r"[a-z][a-z0-9_]*", field) for field in row)
        if not name.endswith("_as_reported"):
            assert all(endpoint.kind_of(field) for field, value in row.items() if type(value) in (int, float))

    if endpoint.published:
        dated = fmp.run(name, date(2026, 12, 1), **required_arguments(endpoint))
        assert dated.rows or dated.passages


@pytest.mark.parametrize("name", [name for name, endpoint in endpoints().items() if endpoint.published])
def test_a_dated_tool_shows_a_reply_only_once_it_was_published(fmp, name):
    endpoint = endpoints()[name]
    fmp.answer(endpoint.path, [made_up_record(name) | dict.fromkeys(PUBLICATION_FIELDS, PUBLISHED)])
    first_known = date.fromisoformat(PUBLISHED) + timedelta(days=endpoint.delay_days)
    eve = first_known - timedelta(days=1)

    later = fmp.run(name, first_known, **required_arguments(endpoint))
    earlier = fmp.run(name, eve, **required_arguments(endpoint))

    assert later.rows or later.passages
    assert not earlier.rows and not earlier.passages and f"published by {eve}" in earlier.notes[-1]


def test_a_tool_with_no_publication_date_is_refused_as_of_a_date(fmp):
    with pytest.raises(ToolError, match="withheld"):
        fmp.run("get_analyst_estimates", date(2024, 1, 15), symbol="AAPL")
    assert not fmp.mirror.requests


def test_the_tools_are_offered_only_with_a_key(fmp, monkeypatch):
    assert endpoints().keys() <= offered_tools(Market()).keys()
    monkeypatch.delenv("FMP_API_KEY")
    assert not endpoints().keys() & offered_tools(Market()).keys()
    with pytest.raises(ToolError, match="set FMP_API_KEY"):
        fmp.run("get_top_gainers")


@on_recordings
def test_the_manual_names_the_tools_that_have_only_a_documented_example(fmp):
    page = (ROOT / "docs/data.md").read_text(encoding="utf-8")
    section = page.partition("### FMP's tools with no recording")[2].partition("\n## ")[0]
    unrecorded = {name for name, endpoint in endpoints().items() if fmp.paths[endpoint.path]["kind"] == "doc-example"}
    assert set(re.findall(r"`(\w+)`", section)) & endpoints().keys() == unrecorded
