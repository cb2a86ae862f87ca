"""`vquant refresh`, from a bundle to its changes, with providers on loopback."""

import gzip
import json
from dataclasses import replace
from datetime import date

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from agent.bundles.bundle import build
from agent.bundles.refresh.differences import Recorded, compare
from agent.bundles.refresh.share_basis import Basis
from agent.evidence.facts import fact_of
from agent.evidence.result import Calculation, Evidence, Result, Source
from agent.market import cache
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from tests.support.companies import NVIDIA
from tests.support.mirror import on_recordings
from tests.support.sec import Filing, serve_companies
from tests.support.yahoo import serve_chart, serve_quote
from vquant.cli import main

ANNUAL = ("get_income_statement", {"symbol": "NVDA"})
QUARTERS = ("get_income_statement", {"symbol": "NVDA", "period": "quarter", "limit": 1})
PRICES = ("get_price_history", {"symbol": "NVDA", "start": "2024-01-02"})


@pytest.fixture
def report(mirror, home, tmp_path):
    """Writes a report on these calls, which are E1, E2, …, and returns a function that refreshes it."""

    def write(*calls, text="", as_of=None, files=None):
        day = as_of and date.fromisoformat(as_of)
        context = new_context(Market(day), attachments=files)
        ids = [context.store.reserve() for _ in calls]
        for name, (tool, arguments) in zip(ids, calls, strict=True):
            context.run(tool, arguments, name)
        text += "".join(f"\n\n[Source](ev:{name})" for name in ids)
        (path := tmp_path / "bundle.zip").write_bytes(build(text, context.store.get, as_of=day))

        def refresh(as_of=None, exits=0, as_json=True):
            cache.store(home).clear()
            options = [*["--as-of", as_of] * bool(as_of), *["--json"] * as_json]
            result = CliRunner().invoke(main, ["refresh", str(path), *options], catch_exceptions=False)
            assert result.exit_code == exits, result.output
            return json.loads(result.stdout) if as_json else result.output

        return refresh

    return write


def of_kind(found, *kinds):
    return {(c["key"], c["field"]): (c["was"], c["now"]) for c in found["changes"] if c["kind"] in kinds}


def cited(found):
    return [(number["status"], number["was"], number["now"]) for number in found["cited"]]


def ends_filed_between(shared, cik, after, until):
    """The ends of the periods that were first reported in that time, straight from the SEC's file."""
    facts = json.loads(gzip.decompress((shared / f"market/sec/companyfacts/CIK{cik:010d}.json.gz").read_bytes()))
    first = {}
    for fact in facts["facts"]["us-gaap"]["NetIncomeLoss"]["units"]["USD"]:
        first[fact["end"]] = min(fact["filed"], first.get(fact["end"], "9"))
    return {end for end, filed in first.items() if after < filed <= until}


@on_recordings
@pytest.mark.parametrize(
    ("symbol", "cik", "made", "later", "count"),
    [
        ("NVDA", 1045810, "2024-03-01", "2025-03-01", 4),
        ("NVDA", 1045810, "2024-11-19", "2024-11-20", 1),
        ("AAPL", 320193, "2020-06-01", "2021-12-01", 6),
        ("MSFT", 789019, "2019-01-01", "2019-12-31", 4),
        ("GOOGL", 1652044, "2022-05-01", "2022-11-01", 2),
    ],
)
def test_it_lists_exactly_the_periods_filed_between(report, shared, symbol, cik, made, later, count):
    refresh = report(("get_income_statement", {"symbol": symbol, "period": "quarter", "limit": 2}), as_of=made)
    assert refresh(made)["changes"] == []
    found = refresh(later)
    ends = {now for (_, field), (_, now) in of_kind(found, "new").items() if field == "period_end"}
    assert ends == ends_filed_between(shared, cik, made, later)
    assert len(ends) == count
    assert (found["unchecked"], of_kind(found, "restated", "gone", "moved")) == ([], {})


@on_recordings
def test_microsofts_new_revenue_standard_is_a_restatement(report):
    text = "Revenue was [$89,950 million](ev:E1.revenue[FY2017])."
    found = report(("get_income_statement", {"symbol": "MSFT"}), text=text, as_of="2018-01-01")("2018-09-01")
    assert cited(found) == [("restated", 89_950e6, 96_571e6)]
    first = found["changes"][0]
    assert (first["kind"], first["key"], first["field"]) == ("restated", "FY2017", "revenue")
    assert first["origin_now"]["filed"] == "2018-08-03"


def test_periods_past_the_limit_are_listed_and_those_pushed_out_are_not_gone(report):
    found = report(QUARTERS, text="[$26,044 million](ev:E1.revenue[FY2025Q1])", as_of="2024-06-01")("2024-12-01")
    new = of_kind(found, "new")
    assert {key for key, _ in new} == {"FY2025Q2", "FY2025Q3"}
    assert new["FY2025Q3", "revenue"] == (None, 35_082e6)
    assert {change["kind"] for change in found["changes"]} == {"new"}
    assert cited(found) == [("same", 26_044e6, 26_044e6)]
    assert (found["cited"][0]["successor"], found["cited"][0]["successor_when"]) == (35_082e6, "Q3 FY2025")


@pytest.mark.parametrize("made", ["2024-06-01", "2024-09-01"])
def test_a_split_restates_nothing(report, made):
    found = report(ANNUAL, PRICES, text="[EPS of $1.19](ev:E1.eps_diluted[FY2024])", as_of=made)("2025-03-01")
    assert {field for _, field in of_kind(found, "moved", "restated", "gone")} == {"last_close"}
    assert cited(found) == [("same", 1.19, 1.19)]


def test_a_price_moves_by_what_is_left_after_the_split(report):
    found = report(PRICES, text="[$1,208.88](ev:E1.last_close)", as_of="2024-06-07")("2024-06-10")
    assert cited(found) == [("moved", pytest.approx(120.888), pytest.approx(121.79))]
    assert "10-for-1" in found["notices"][0]


def test_a_quote_has_no_history_so_the_splits_are_asked_for(report, mirror):
    serve_quote(mirror, "ZZZ", regularMarketPrice=2)
    refresh = report(("get_quote", {"symbol": "ZZZ"}), text="[$2.00](ev:E1.price)")
    serve_quote(mirror, "ZZZ", regularMarketPrice=44)
    assert cited(refresh()) == [("unchecked", 2, None)]
    serve_chart(mirror, "ZZZ", {"2025-02-14": 40, "2025-03-03": 44}, splits={"2025-03-03": (1, 20)})
    assert cited(refresh()) == [("moved", 40, 44)]


def test_a_split_that_the_price_has_made_up_for_is_still_found(report, mirror):
    serve_quote(mirror, "ZZZ", regularMarketPrice=100)
    refresh = report(("get_quote", {"symbol": "ZZZ"}), text="[$100.00](ev:E1.price)")
    serve_quote(mirror, "ZZZ", regularMarketPrice=99)
    serve_chart(mirror, "ZZZ", {"2025-02-14": 50, "2025-03-03": 99}, splits={"2025-03-03": (2, 1)})
    assert cited(refresh()) == [("moved", 50, 99)]


def test_a_count_of_shares_is_withheld_where_splits_cannot_be_listed(report, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sec")
    text = "[2,460 million](ev:E1.shares_outstanding)"
    found = report(("get_balance_sheet", {"symbol": "NVDA", "period": "quarter"}), text=text, as_of="2024-06-01")(
        "2025-03-01"
    )
    assert of_kind(found, "new")["FY2025Q4", "total_assets"] == (None, 111_601e6)
    assert cited(found) == [("unchecked", 2_460e6, None)]


def test_an_option_struck_before_a_split_is_not_priced_after_it(report):
    option = ("price_option", {"kind": "call", "symbol": "NVDA", "strike": 1200, "years": 1, "rate": 0.04})
    found = report(option, as_of="2024-06-07")("2024-06-10")
    assert [each["evidence"] for each in found["unchecked"]] == ["E1"]
    assert all(change["evidence"] != "E1" for change in found["changes"])


def test_a_dividend_does_not_move_earlier_prices(report, mirror):
    def bar(close, adjusted):
        return dict.fromkeys(("open", "high", "low", "close"), close) | {"adj_close": adjusted, "volume": 1}

    serve_chart(mirror, "ZZZ", {"2025-01-02": bar(50, 50), "2025-01-03": bar(100, 100)})
    text = "[100%](ev:E1.adj_close[2025-01-03]/E1.adj_close[2025-01-02]-1)"
    refresh = report(("get_price_history", {"symbol": "ZZZ"}), text=text)
    serve_chart(mirror, "ZZZ", {"2025-01-02": bar(50, 49), "2025-01-03": bar(100, 98), "2025-01-06": bar(100, 100)})
    found = refresh()
    assert (of_kind(found, "moved", "restated"), cited(found)) == ({}, [("same", 1, 1)])


def test_a_restatement_reaches_formulas_and_code_and_the_largest_comes_first(report, mirror):
    code = "def main(): return {'profit': evidence('E1').loc['FY2025', 'net_income']}"
    text = "[55.8%](ev:E1.net_income[FY2025]/E1.revenue[FY2025]) and [72,880 million](ev:E2.profit)"
    refresh = report(ANNUAL, ("run_python", {"code": code}), text=text)
    amendment = Filing("0001045810-25-000099", "10-K/A", "2025-04-01", "2025-01-26", fiscal="FY2025")
    amendment = amendment.table(["2024-01-29/2025-01-26"], NetIncomeLoss=[60_000], ShareBasedCompensation=[4_738])
    serve_companies(mirror, replace(NVIDIA, filings=[amendment, *NVIDIA.filings]))
    found = refresh()
    assert cited(found) == [("restated", 72_880 / 130_497, 60_000 / 130_497), ("moved", 72_880e6, 60_000e6)]
    assert [change["field"] for change in found["changes"][:2]] == ["net_income", "profit"]
    assert "Net income, FY2025: $72.9B → $60.0B (−17.7%). In the 10-K/A filed 2025-04-01." in refresh(as_json=False)


def test_a_figure_that_a_provider_withdraws_is_gone(report, mirror):
    serve_quote(mirror, "ZZZ", marketCap=5e9)
    refresh = report(("get_quote", {"symbol": "ZZZ"}), text="[$5 billion](ev:E1.market_cap)")
    serve_quote(mirror, "ZZZ")
    found = refresh()
    assert (of_kind(found, "gone"), cited(found)) == ({("", "market_cap"): (5e9, None)}, [("gone", 5e9, None)])


def test_a_calculation_that_lost_an_input_is_not_compared(report, mirror):
    refresh = report(("get_key_metrics", {"symbol": "NVDA"}), text="[47.2x](ev:E1.pe_ratio)", as_of="2025-03-01")
    mirror.override("yahoo", "", 404)
    found = refresh("2025-03-01")
    assert found["changes"] == []
    assert "E1" in [each["evidence"] for each in found["unchecked"]]
    assert "could not be checked" in refresh("2025-03-01", as_json=False)


def test_sample_data_in_place_of_a_provider_is_no_change(report, mirror, monkeypatch):
    serve_chart(mirror, "NVDA", {"2025-01-02": 1, "2025-01-03": 2})
    refresh = report(("get_price_history", {"symbol": "NVDA"}), text="[$2.00](ev:E1.last_close)")
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")
    found = refresh(exits=1)
    assert (found["changes"], cited(found)) == ([], [("unchecked", 2, None)])
    assert "sample data" in found["unchecked"][0]["reason"]


def test_sample_data_beside_sample_data_says_so(report, monkeypatch):
    monkeypatch.setenv("VQUANT_PROVIDERS", "sample")
    found = report(PRICES, text="[$1,208.88](ev:E1.last_close)", as_of="2024-06-07")("2024-06-10")
    assert found["sample"] and found["cited"][0]["sample"]
    assert "sample data" in found["notices"][0]


def test_an_attached_file_is_taken_as_it_was(report):
    prices = "Date,Close\n" + "\n".join(f"2024-01-{day:02},{100 + day}" for day in range(1, 29))
    found = report(("get_sma", {"symbol": "p.csv", "period": 5}), files={"p.csv": prices.encode()})()
    assert (found["changes"], found["unchecked"], found["compared"]) == ([], [], 1)


def test_bad_input_is_refused(report, tmp_path):
    refresh = report(PRICES)
    assert "future" in refresh("2999-01-01", exits=2, as_json=False)
    (tmp_path / "bundle.zip").write_text("no zip")
    assert "not a zip" in refresh(exits=2, as_json=False)


def history(closes, **source):
    rows = [{"key": f"2024-01-{day:02}", "close": close} for day, close in enumerate(closes, 1)]
    values, units = {"symbol": "ZZZ", "last_close": closes[-1]}, {"close": "USD", "last_close": "USD"}
    result = Result(values=values, rows=rows, units=units, source=Source(provider="test", **source))
    return Evidence(id="E1", tool="get_price_history", arguments={}, result=result)


def compared(old, new):
    return compare(Recorded({"E1": old}, [], date(2024, 2, 1)), [new], date(2024, 3, 1), Market())


@given(st.lists(st.floats(1, 1e4), min_size=4, max_size=28), st.sampled_from([1.05, 1.5, 2, 7, 50, 1 / 3, 1 / 200]))
def test_no_split_of_any_prices_is_a_change(closes, ratio):
    found = compared(history(closes), history([close / ratio for close in closes]))
    assert (found.changes, found.unchecked) == ([], [])


def test_a_stale_copy_is_not_compared():
    found = compared(history([1, 2]), history([1, 3], stale=True))
    assert found.changes == []
    assert "stale" in found.unchecked[0].reason


def test_a_split_does_not_divide_a_portfolios_value():
    result = Result(values={"value": 1000.0}, units={"value": "USD"}, source=Source(provider="vquant"))
    result.calculation = Calculation()
    measured = Evidence(id="E2", tool="portfolio_performance", arguments={"portfolio": "t.csv"}, result=result)
    basis = Basis.of_calculation(measured, [Basis({"ACME": {4}}, of_prices=True)], holds_positions=False)
    assert basis.divisor(fact_of(measured, "value", 1000.0, None), 1100.0) == 1
