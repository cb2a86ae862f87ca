from datetime import date

import pytest

from agent.bundles.bundle import build
from agent.bundles.replay import replay
from agent.bundles.unpacking import open_bundle
from agent.evidence.result import Result, Source
from agent.market.errors import NotFound
from agent.market.prices import quote_result
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from tests.support.market import run
from tests.support.mirror import on_recordings


class Listing:
    """A provider of one quote, and of the exchange rates given as `GBPUSD=1.25`."""

    name = "listing"

    def __init__(self, price, currency="USD", day="2025-03-03", market_cap=None, **rates):
        self.known = {"symbol": "X", "price": price, "currency": currency, "market_cap": market_cap}
        self.source = Source(provider=self.name, as_of=day)
        self.rates = rates

    def quote(self, symbol):
        return quote_result(self.known, self.known["currency"], self.source, [])

    def fx_rate(self, base, quote, on):
        if base + quote not in self.rates:
            raise NotFound("No such rate.")
        return Result(values={"rate": self.rates[base + quote], "date": str(on)}, source=self.source)


class Company:
    """A provider of one year's income statement in dollars, for 1,000 shares."""

    name = "company"
    earlier = ()

    def __init__(self, eps=0.25):
        self.row = {"key": "FY2024", "period_end": "2024-12-31", "revenue": 2_500, "shares_diluted": 1_000}
        self.row |= {"eps_diluted": eps, "net_income": 1_000 * eps}

    def income_statement(self, symbol, period, limit):
        return Result(values={"currency": "USD"}, rows=[self.row, *self.earlier], source=Source(provider=self.name))


def metrics(symbol, *providers, **arguments):
    market = Market()
    market.providers = [*providers, *(provider for provider in market.providers if provider.name == "sec")]
    return new_context(market).run("get_key_metrics", {"symbol": symbol, **arguments}).result


def says(result, words):
    return any(words in note for note in result.notes)


@pytest.mark.parametrize("market_cap", [None, 2_500])
def test_250_pence_on_eps_of_25_cents_at_125_to_the_pound_is_a_pe_of_12_5(market_cap):
    result = metrics("SHEL.L", Listing(250, "GBp", market_cap=market_cap, GBPUSD=1.25), Company())
    assert (result.values["pe_ratio"], result.values["price_to_sales"]) == pytest.approx((12.5, 1.25))
    assert (result.values["market_cap"], result.units["market_cap"], result.units["price"]) == (3_125, "USD", "GBp")
    assert says(result, "1.25 USD per GBP")


def test_two_currencies_with_no_rate_give_no_multiple():
    result = metrics("SHEL.L", Listing(250, "GBp"), Company())
    assert (result.values["pe_ratio"], result.values["net_margin"]) == (None, 0.1)
    assert says(result, "price is in GBp and the statements in USD")


def test_a_loss_has_no_pe():
    values = metrics("X", Listing(5), Company(eps=-1)).values
    assert (values["pe_ratio"], values["earnings_yield"]) == (None, -0.2)


def test_a_preferred_share_is_not_valued_as_common_stock():
    assert metrics("X-PA", Listing(25), Company()).values["pe_ratio"] is None


def test_another_class_of_share_is_valued_by_market_cap():
    assert metrics("X-B", Listing(0.05, market_cap=5_000), Company()).values["pe_ratio"] == 20


@on_recordings
def test_an_adr_is_valued_only_by_its_ratio_or_its_market_cap(mirror):
    unknown = metrics("TSM", Listing(200, USDTWD=32))
    assert unknown.values["pe_ratio"] is None
    assert says(unknown, "adr_ratio")
    by_ratio = metrics("TSM", Listing(200, USDTWD=32), adr_ratio=5)
    assert (by_ratio.values["pe_ratio"], by_ratio.units["market_cap"]) == (pytest.approx(200 * 32 / 5 / 44.67), "TWD")
    by_cap = metrics("TSM", Listing(200, market_cap=1_037e9, USDTWD=32))
    assert by_cap.values["pe_ratio"] == pytest.approx(1_037e9 * 32 / 1_158_380_200_000)


def test_with_no_price_the_fundamentals_still_come(mirror):
    result = metrics("NVDA", period="annual", limit=2)
    assert (result.values["pe_ratio"], result.rows[0]["net_margin"]) == (None, pytest.approx(72_880 / 130_497))
    assert says(result, "there is no price")


def test_a_sample_price_is_valued_only_as_of_its_own_date(mirror, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec,sample")
    today = run("get_key_metrics", symbol="NVDA")
    assert (today.values["pe_ratio"], today.source.sample) == (None, True)
    then = run("get_key_metrics", "2025-02-14", symbol="NVDA", period="annual")
    assert then.values["pe_ratio"] == pytest.approx(138.85 / 1.193)


def test_years_in_another_currency_give_no_growth():
    company = Company()
    company.earlier = [company.row | {"key": "FY2023", "period_end": "2023-12-31", "currency": "EUR"}]
    assert metrics("X", company).values["revenue_growth"] is None


@on_recordings
def test_multiples_as_of_a_date_use_that_days_price_and_filings(mirror):
    context = new_context(Market(date(2024, 11, 1)))
    evidence = context.run("get_key_metrics", {"symbol": "AAPL"})
    values = evidence.result.values
    cap = values["price"] * 15_115_823_000
    assert (values["period"], values["price_date"]) == ("TTM2024Q4", "2024-11-01")
    assert values["pe_ratio"] == pytest.approx(222.91 / 6.08, rel=0.01)
    assert values["ev_to_ebitda"] == pytest.approx((cap / 1e6 + 106_629 - 29_943 - 35_228) / (123_216 + 11_445))
    assert {"get_income_statement", "get_price_history"} <= {context.store.get(id_).tool for id_ in evidence.inputs}


@pytest.mark.parametrize(
    ("day", "market_cap"),
    [("2024-06-07", 1_208.88 * 2_460e6), ("2024-06-10", 121.79 * 24_600e6), ("2024-09-03", 108.00 * 24_530e6)],
    ids=["before the split", "split but not yet filed", "filed"],
)
def test_price_and_shares_are_on_one_basis_around_a_split(mirror, day, market_cap):
    assert run("get_key_metrics", day, symbol="NVDA").values["market_cap"] == pytest.approx(market_cap, rel=0.005)


def test_a_price_from_before_a_filed_split_is_not_used(mirror):
    result = metrics("NVDA", Listing(1_064.69, day="2024-05-24"), period="annual")
    assert result.values["pe_ratio"] is None
    assert says(result, "may predate a split")


def test_an_old_price_meets_the_statements_of_its_own_time(mirror):
    result = metrics("NVDA", Listing(100, day="2024-12-02"), period="annual")
    assert (result.values["valuation_period"], result.values["pe_ratio"]) == ("FY2024", pytest.approx(100 / 1.19))
    assert says(result, "use FY2024, not FY2025")


@pytest.mark.parametrize(("day", "pe_ratio"), [("2025-09-30", 20), ("2026-12-31", None)])
def test_old_statements_are_flagged_and_very_old_ones_are_not_valued(day, pe_ratio):
    result = metrics("X", Listing(5, day=day), Company())
    assert result.values["pe_ratio"] == pe_ratio
    assert says(result, "the statements end on 2024-12-31")


@on_recordings
def test_a_quarter_is_never_valued_as_if_it_were_a_year(mirror):
    values = run("get_key_metrics", "2024-11-01", symbol="AAPL", period="quarter").values
    assert (values["revenue"], values["pe_ratio"]) == (94_930e6, pytest.approx(values["price"] / 6.08))


@on_recordings
@pytest.mark.parametrize(("symbol", "as_of"), [("NVDA", date(2024, 7, 1)), ("TSM", None)], ids=["split", "no price"])
def test_metrics_replay_from_a_bundle_with_no_request(mirror, tmp_path, symbol, as_of):
    context = new_context(Market(as_of))
    evidence = context.run("get_key_metrics", {"symbol": symbol})
    report = f"The margin is [{evidence.result.values['net_margin']:.1%}](ev:{evidence.id}.net_margin)."
    (tmp_path / "bundle.zip").write_bytes(build(report, context.store.get, as_of=as_of))
    mirror.requests.clear()
    outcome = replay(open_bundle(tmp_path / "bundle.zip"))
    assert ([rerun.verdict for rerun in outcome.calculations], mirror.requests) == (["same"], [])
