"""A price meets only the share that it belongs to."""

import json

import pytest

from agent.evidence.result import ToolError
from tests.support.market import run
from tests.support.sec import Company, Filing, serve_companies, serve_documents
from tests.support.yahoo import serve_chart

DAY = "2025-03-03"
PERPETUITY = {"growth": 0, "terminal_growth": 0, "discount_rate": 0.1}
COVER = "<p>American Depositary Shares, each representing four ordinary shares, are listed on Nasdaq.</p>"


def serve(mirror, price, shares=200, ticker="OSTR", form="10-K", public_float=None, country=None):
    """A company that earns 400 million on 200 million shares, unless `shares` gives other millions."""
    filing = (
        Filing("0000000007-25-000001", form, "2025-02-20", "2024-12-31", fiscal="FY2024")
        .table(
            ["2024-01-01/2024-12-31"],
            Revenues=[3_000],
            NetIncomeLoss=[400],
            EarningsPerShareDiluted=[400 / shares],
            WeightedAverageNumberOfDilutedSharesOutstanding=[shares],
            NetCashProvidedByUsedInOperatingActivities=[500],
            PaymentsToAcquirePropertyPlantAndEquipment=[100],
        )
        .table(["2024-12-31"], Assets=[6_000], StockholdersEquity=[2_500], LongTermDebtNoncurrent=[300])
        .table(["2024-12-31"], CashAndCashEquivalentsAtCarryingValue=[300])
        .table(["2024-06-28"], EntityPublicFloat=[public_float])
    )
    address = {"addresses": {"business": {"stateOrCountryDescription": country}}}
    serve_companies(mirror, Company(ticker, 7, "Ostra", [filing], address))
    serve_chart(mirror, ticker, {"2025-02-28": price, DAY: price})


def metrics(symbol="OSTR", **arguments):
    return run("get_key_metrics", DAY, symbol=symbol, **arguments)


@pytest.mark.parametrize(("price", "shares"), [(30, 0.2), (45_000, 200)], ids=["junior", "senior"])
def test_the_price_of_one_class_does_not_meet_the_count_of_another(mirror, price, shares):
    serve(mirror, price, shares, "OSTR-B", public_float=10**7)
    result = metrics("OSTR-B")
    assert (result.values["market_cap"], result.values["pe_ratio"]) == (None, None)
    assert "another class of share" in result.notes[0]
    with pytest.raises(ToolError, match="another class of share"):
        run("value_dcf", DAY, symbol="OSTR-B", price=price, **PERPETUITY)


def test_a_ratio_between_the_classes_gives_the_valuation_back(mirror):
    serve(mirror, 30, 0.2, "OSTR-B")
    assert metrics("OSTR-B", adr_ratio=0.001).values["pe_ratio"] == pytest.approx(15)


@pytest.mark.parametrize(
    ("price", "details", "cover", "pe"),
    [
        (120, {"country": "Cayman Islands"}, COVER, None),
        (30, {"country": "Ireland"}, "<p>Ordinary shares are listed in New York.</p>", 15),
        (600, {"public_float": 5_000}, COVER, None),
        (600, {"public_float": 5_000}, None, None),
        (600, {"public_float": 5_000}, "<p>Our American business sells common shares.</p>", 300),
        (600, {"public_float": 90_000}, None, 300),
    ],
    ids=["abroad, ADS", "abroad", "dear, ADS", "dear, cover unread", "dear", "dear, as its float says"],
)
def test_a_filer_of_10_ks_is_not_valued_where_its_listing_may_be_an_ads(mirror, price, details, cover, pe):
    serve(mirror, price, **details)
    if cover:
        serve_documents(mirror, main=cover)
    assert metrics().values["pe_ratio"] == pe


def test_a_dcf_of_an_adr_needs_its_ratio(mirror):
    serve(mirror, 100, form="20-F")
    with pytest.raises(ToolError, match="adr_ratio"):
        run("value_dcf", DAY, symbol="OSTR", price=100, **PERPETUITY)
    assert "ADR" in run("value_dcf", DAY, symbol="OSTR", **PERPETUITY).values["doubtful"]["value_per_share"]
    values = run("value_dcf", DAY, symbol="OSTR", adr_ratio=4, **PERPETUITY).values
    assert (values["value_per_share"], values["upside"]) == pytest.approx((80, -0.2))


def test_a_fetched_price_is_doubtful_beside_a_given_count_of_other_shares(mirror):
    serve(mirror, 100, form="20-F")
    values = run("value_dcf", DAY, symbol="OSTR", adr_ratio=4, shares=200e6, **PERPETUITY).values
    assert set(values["doubtful"]) == {"price", "upside"}


def serve_fault(mirror, shared, name):
    facts = json.loads((shared / f"faults/facts/{name}.json").read_text(encoding="utf-8"))
    ticker = facts.get("_ticker", "TEST")
    serve_companies(mirror, Company(ticker, facts["cik"], facts["entityName"]))
    mirror.override("companyfacts/", json.dumps(facts))
    serve_chart(mirror, ticker, {DAY: facts["_price"]})
    return ticker


@pytest.mark.parametrize("name", ["placeholder_shares", "class_b", "ads_10k"])
def test_known_faults_give_no_valuation(mirror, shared, name):
    values = metrics(serve_fault(mirror, shared, name)).values
    assert values["price"] and (values["market_cap"], values["pe_ratio"]) == (None, None)


def test_the_known_fault_of_an_adss_dcf(mirror, shared):
    arguments = {"symbol": serve_fault(mirror, shared, "ads_dcf"), "price": 130, **PERPETUITY}
    with pytest.raises(ToolError, match="adr_ratio"):
        run("value_dcf", DAY, **arguments)
    values = run("value_dcf", DAY, adr_ratio=13, **arguments).values
    assert (values["value_per_share"], values["upside"]) == pytest.approx((65, -0.5))
