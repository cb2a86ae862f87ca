from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.evidence.result import ToolError
from agent.market.fmp import rows
from agent.market.fmp.declarations import endpoints
from tests.support.fmp import KEY
from tests.support.mirror import on_recordings


def test_a_limit_that_fmp_ignores_is_kept_here(fmp):
    fmp.answer("grades", [{"date": f"2025-01-0{day}", "newGrade": "Buy"} for day in (3, 2, 1)])
    result = fmp.run("get_analyst_grades", symbol="AAPL", limit=2)
    assert len(result.rows) == 2 and "raise limit" in result.notes[0]


def test_an_empty_list_is_said_and_is_no_error(fmp):
    fmp.answer("grades", [])
    result = fmp.run("get_analyst_grades", symbol="AAPL")
    assert result.rows == [] and result.notes == ["FMP has no data for this request."]


def test_rows_can_be_picked_by_text_or_by_symbol(fmp):
    fmp.answer("market-risk-premium", [{"country": name} for name in ("United Kingdom", "United States")])
    fmp.answer("batch-forex-quotes", [{"symbol": pair} for pair in ("EURGBP", "EURUSD", "USDJPY")])
    premiums = fmp.run("get_equity_risk_premiums", contains="united states")
    quotes = fmp.run("get_forex_quotes", among="eurusd, usdjpy")
    assert [row["key"] for row in premiums.rows] == ["United_States"]
    assert [row["key"] for row in quotes.rows] == ["EURUSD", "USDJPY"]


@on_recordings
def test_a_congressional_trade_is_known_from_its_disclosure_and_not_its_date(fmp):
    def newest(as_of):
        return fmp.run("get_senate_trades", as_of, symbol="AAPL").rows[0]

    assert newest(date(2026, 2, 15))["transaction_date"] == "2026-01-15"
    assert (newest(date(2026, 2, 15))["amount_low"], newest(date(2026, 2, 15))["amount_high"]) == (1_001, 15_000)
    assert newest(date(2026, 2, 14))["disclosure_date"] < "2026-02-15"


def test_tuesdays_futures_positions_are_not_known_on_thursday(fmp):
    fmp.answer("commitment-of-traders-report", [{"date": f"2024-03-{day} 00:00:00"} for day in (26, 19)])
    assert fmp.run("get_cot_positions", date(2024, 3, 28), symbol="GC").rows[0]["key"] == "2024-03-19"


def test_a_request_ends_on_the_pinned_date(fmp):
    fmp.run("get_press_releases", date(2024, 1, 15), symbol="V", end="2025-01-01")
    assert fmp.queries("news/press-releases")[0]["to"] == "2024-01-15"


def test_a_start_after_the_end_is_refused(fmp):
    with pytest.raises(ToolError, match="is after"):
        fmp.run("get_ipo_calendar", start="2024-03-01", end="2024-01-01")


def test_a_zero_that_stands_for_no_figure_is_null_and_a_true_zero_stays(fmp):
    fmp.answer("price-target-summary", [{"lastMonthCount": 0, "lastMonthAvgPriceTarget": 0}])
    values = fmp.run("get_price_target_trend", symbol="AAPL").values
    assert (values["last_month_count"], values["last_month_avg_price_target"]) == (0, None)


@on_recordings
def test_more_spending_is_positive_growth(fmp):
    # Apple's 10-K for 2025 prints capex of 12,715m after 9,447m.
    growth = fmp.run("get_cash_use_growth", symbol="AAPL").rows[0]["capital_expenditure_growth"]
    assert growth == pytest.approx(12_715 / 9_447 - 1)


@on_recordings
def test_a_release_in_thousands_is_in_whole_units_and_one_in_percent_is_a_fraction(fmp):
    cars = fmp.run("get_economic_calendar", contains="New Motor Vehicle Sales").rows[0]
    assert (cars["actual"], cars["actual_rate"]) == (143_720, None)


@on_recordings
def test_a_prospectus_whose_share_costs_more_than_the_offering_is_null(fmp):
    misread, sound = fmp.run("get_ipo_prospectuses", limit=2).rows
    assert (misread["price_public_per_share"], sound["price_public_per_share"]) == (None, 6)


def test_a_price_in_pence_says_so_and_other_sums_get_no_unit(fmp):
    fmp.answer("price-target-consensus", [{"targetHigh": 350}])
    fmp.answer("historical-market-capitalization", [{"date": "2025-01-02", "marketCap": 1_000}])
    fmp.answer("profile", [{"symbol": "SHEL.L", "currency": "GBp"}])
    assert fmp.run("get_price_target", symbol="SHEL.L").units["target_high"] == "GBp"
    assert "market_cap" not in fmp.run("get_market_cap_history", symbol="SHEL.L").units


def test_rows_in_several_currencies_each_have_their_own(fmp):
    listings = [{"symbol": "AAPL", "price": 1, "currency": "USD"}, {"symbol": "APC.DE", "price": 1, "currency": "EUR"}]
    fmp.answer("search-exchange-variants", listings)
    result = fmp.run("get_other_listings", symbol="AAPL")
    assert {result.unit("price", row) for row in result.rows} == {"USD", "EUR"}


@pytest.mark.parametrize(("is_adr", "reported"), [(True, "USD"), (False, "TWD")])
def test_no_multiple_joins_a_price_to_accounts_on_another_basis(fmp, is_adr, reported):
    fmp.answer("ratios", [{"date": "2024-12-31", "priceToEarningsRatio": 20, "dividendYield": 0.01}])
    fmp.answer("analyst-estimates", [{"date": "2030-12-31", "epsAvg": 10}])
    fmp.answer("profile", [{"currency": "USD", "isAdr": is_adr}])
    fmp.answer("income-statement", [{"reportedCurrency": reported}])
    result = fmp.run("get_multiples_history", symbol="TSM")
    assert {value for name, value in result.rows[0].items() if name not in ("key", "period_end")} == {None}
    assert "eps_avg" not in fmp.run("get_analyst_estimates", symbol="TSM").units


def test_a_currency_that_cannot_be_looked_up_is_not_guessed(fmp):
    fmp.answer("price-target-consensus", [{"targetHigh": 350}])
    fmp.refuse("profile", "path")
    result = fmp.run("get_price_target", symbol="AAPL")
    assert result.values["target_high"] == 350 and result.units == {} and "no unit" in result.notes[0]


@on_recordings
def test_a_transcript_is_whole_in_passages_by_speaker(fmp):
    result = fmp.run("get_transcript", symbol="AAPL", year=2024, quarter=1)
    spoken = [line.partition(": ")[2] for line in fmp.records("earning-call-transcript")[0]["content"].splitlines()]
    assert " ".join(passage.text for passage in result.passages).split() == " ".join(spoken).split()
    assert result.passages[0].title == "Operator"


@on_recordings
def test_a_query_finds_the_guidance_in_a_transcript(fmp):
    best = fmp.run("get_transcript", symbol="AAPL", year=2024, quarter=1, query="gross margin guidance").passages
    assert any("between 46% and 47%" in passage.text for passage in best)


@on_recordings
def test_a_query_finds_a_table_of_the_notes_with_its_scale(fmp):
    best = fmp.run("read_report_tables", symbol="AAPL", year=2024, query="lease liability maturities").passages
    table = next(passage for passage in best if "Maturities (Details)" in passage.title)
    assert "$ in Millions" in table.title and "2025 | 1,820" in table.text


def test_the_key_that_fmp_writes_into_links_is_not_passed_on(fmp):
    fmp.answer("financial-reports-dates", [{"fiscalYear": 2025, "period": "FY", "linkJson": f"x?apikey={KEY}"}])
    assert "apikey" not in fmp.run("list_report_periods", symbol="AAPL").model_dump_json()


@pytest.mark.parametrize("symbol", ["../api/v3/quote", "AAPL?x=1", "AAPL#", "A B"])
def test_a_symbol_cannot_alter_the_path(fmp, symbol):
    with pytest.raises(ToolError, match="Bad arguments"):
        fmp.run("get_executives", symbol=symbol)
    assert not fmp.mirror.requests


@given(st.lists(st.sampled_from(["A", "A_2", "A 2", "A_3", "", None, "1", "2", "[B]"])))
def test_keys_are_unique_whatever_the_rows(symbols):
    keyed = rows.keyed(endpoints()["list_stocks"], [{"symbol": symbol} for symbol in symbols])
    assert len({row["key"] for row in keyed}) == len(symbols)
