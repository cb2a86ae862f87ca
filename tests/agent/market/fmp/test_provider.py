"""The capabilities that FMP shares with other providers. Apple's figures are those printed in its filings."""

import json
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from agent.evidence.result import ToolError
from agent.market.routing import Market
from tests.support.mirror import on_recordings


@on_recordings
def test_an_income_statement_has_our_names_units_and_fiscal_keys(fmp):
    result = fmp.run("get_income_statement", symbol="AAPL", limit=1)
    (row,) = result.rows
    assert fmp.queries("income-statement") == [{"symbol": "AAPL", "period": "annual", "limit": "1"}]
    assert (row["key"], row["period_end"], row["revenue"], row["eps_diluted"]) == (
        "FY2025",
        "2025-09-27",
        416_161e6,
        7.46,
    )
    assert (result.units["revenue"], result.units["eps_diluted"]) == ("USD", "USD/share")
    assert row["interest_expense"] is None
    assert result.origins["FY2025"]["revenue"].filed == "2025-10-31"


@on_recordings
def test_a_balance_sheet_has_trade_receivables_and_the_parents_equity(fmp):
    row = fmp.run("get_balance_sheet", symbol="AAPL").rows[0]
    assert (row["receivables"], row["total_assets"], row["total_equity"]) == (39_777e6, 359_241e6, 73_733e6)


@on_recordings
def test_debt_and_ebitda_mean_what_they_mean_from_the_sec(fmp):
    # Commercial paper and term debt; operating income plus depreciation and amortisation.
    assert fmp.run("get_balance_sheet", symbol="AAPL").rows[0]["total_debt"] == 7_979e6 + 12_350e6 + 78_328e6
    assert fmp.run("get_income_statement", symbol="AAPL").rows[0]["ebitda"] == 133_050e6 + 11_698e6


@on_recordings
def test_cash_paid_out_is_positive(fmp):
    row = fmp.run("get_cash_flow", symbol="AAPL").rows[0]
    assert (row["capital_expenditure"], row["dividends_paid"], row["share_repurchases"]) == (
        12_715e6,
        15_421e6,
        90_711e6,
    )


@on_recordings
@pytest.mark.parametrize(
    ("tool", "field", "value"),
    [
        ("get_income_statement", "revenue", 435_617e6),
        ("get_balance_sheet", "total_assets", 379_297e6),
        ("get_cash_flow", "operating_cash_flow", 135_472e6),
    ],
)
def test_trailing_statements_are_keyed_by_their_last_quarter(fmp, tool, field, value):
    row = fmp.run(tool, symbol="AAPL", period="ttm").rows[0]
    assert (row["key"], row[field]) == ("TTM2026Q1", value)


def test_quarters_are_keyed_by_fiscal_quarter(fmp):
    fmp.answer("income-statement", [annual(2025, None) | {"date": "2025-06-30", "period": "Q2"}])
    assert fmp.run("get_income_statement", symbol="GLIBK", period="quarter").rows[0]["key"] == "FY2025Q2"


def annual(year, filed, currency="EUR"):
    return {
        "date": f"{year}-12-31",
        "fiscalYear": year,
        "period": "FY",
        "filingDate": filed,
        "reportedCurrency": currency,
    }


@pytest.mark.parametrize("filed", ["2024-02-20", "2023-12-31", None])
def test_a_year_that_was_not_yet_published_is_withheld(fmp, filed):
    fmp.answer("income-statement", [annual(2023, filed), annual(2022, "2023-02-21")])
    result = fmp.run("get_income_statement", date(2024, 1, 15), symbol="SAP.DE", limit=1)
    assert [row["key"] for row in result.rows] == ["FY2022"]


def test_earnings_per_share_as_of_a_date_are_on_the_basis_of_that_dates_price(fmp):
    fmp.answer(
        "income-statement", [annual(2022, "2023-02-21") | {"epsDiluted": 0.5, "weightedAverageShsOutDil": 4_000}]
    )
    fmp.answer("splits", [{"date": "2024-06-10", "numerator": 4, "denominator": 1}])
    row = fmp.run("get_income_statement", date(2024, 1, 15), symbol="SAP.DE").rows[0]
    assert (row["eps_diluted"], row["shares_diluted"]) == (2, 1_000)


@on_recordings
def test_key_metrics_are_computed_from_fmps_statements_and_quote(fmp):
    assert fmp.run("get_key_metrics", symbol="AAPL").values["pe_ratio"] == pytest.approx(255.92 / 7.91)


def test_a_past_date_is_left_to_the_sec_where_it_has_the_filings(fmp, monkeypatch):
    fmp.answer("income-statement", [annual(2024, "2024-02-21", "USD")])
    monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,sec")
    result = fmp.run("get_income_statement", date(2025, 1, 15), symbol="NVDA")
    assert (result.source.provider, result.rows[0]["key"]) == ("sec", "FY2024")


def test_a_change_of_reporting_currency_shows_in_each_row(fmp):
    fmp.answer("income-statement", [annual(2023, None, "USD"), annual(2022, None, "EUR")])
    result = fmp.run("get_income_statement", symbol="TTE")
    assert [result.unit("revenue", row) for row in result.rows] == ["USD", "EUR"]


@on_recordings
def test_a_quote_gives_its_change_as_a_fraction(fmp):
    result = fmp.run("get_quote", symbol="AAPL")
    assert fmp.queries("quote") == [{"symbol": "AAPL"}]
    assert result.values["change_percent"] == pytest.approx(fmp.records("quote")[0]["changePercentage"] / 100, rel=1e-3)
    assert (result.values["price"], result.units["price"], result.source.as_of[:10]) == (255.92, "USD", "2026-04-02")


def test_a_currency_pair_is_asked_for_in_fmps_spelling(fmp):
    fmp.answer("quote", [{"symbol": "EURUSD", "exchange": "FOREX", "price": 1.25, "marketCap": 0}])
    result = fmp.run("get_quote", symbol="EURUSD=X")
    assert fmp.queries("quote") == [{"symbol": "EURUSD"}]
    assert (result.values["price"], result.units["price"], result.values["market_cap"]) == (1.25, "USD", None)


@pytest.mark.parametrize("capability", ["quote", "profile", "peers"])
def test_what_is_known_only_for_today_is_withheld_as_of_a_date(fmp, capability):
    with pytest.raises(ToolError, match="withheld"):
        Market(date(2024, 1, 15)).ask(capability, symbol="AAPL")


@on_recordings
def test_prices_run_oldest_first_with_the_dividend_adjusted_close(fmp):
    adjusted = [{"date": r["date"], "adjClose": r["close"] - 2} for r in fmp.records("historical-price-eod/full")]
    fmp.answer("historical-price-eod/dividend-adjusted", adjusted)
    result = fmp.run("get_price_history", symbol="AAPL", start="2024-01-01", end="2024-01-31")
    assert fmp.queries("historical-price-eod/full") == [{"symbol": "AAPL", "from": "2024-01-01", "to": "2024-01-31"}]
    assert (result.rows[0]["key"], result.rows[-1]["close"], result.rows[-1]["adj_close"]) == (
        "2024-01-02",
        184.4,
        182.4,
    )


@on_recordings
def test_the_documented_dividend_adjusted_reply_is_read(fmp):
    fmp.answer("historical-price-eod/full", [{"date": "2025-02-04", "close": 240}])
    assert fmp.run("get_price_history", symbol="AAPL").rows[0]["adj_close"] == 232.8


def test_a_close_is_not_passed_off_as_adjusted(fmp):
    fmp.answer("historical-price-eod/full", [{"date": "2024-01-02", "close": 100}])
    fmp.refuse("dividend-adjusted", "path")
    result = fmp.run("get_price_history", symbol="AAPL")
    assert {row["adj_close"] for row in result.rows} == {None} and "adj_close is null" in result.notes[0]


def test_a_history_longer_than_one_reply_is_fetched_whole(fmp):
    days = [str(date(2024, 1, 1) - timedelta(days=back)) for back in range(6_000)]

    def newest_bars(address):
        last = dict(parse_qsl(urlsplit(address).query)).get("to", days[0])
        return (
            200,
            "application/json",
            json.dumps([{"date": d, "close": 1} for d in days if d <= last][:5_000]).encode(),
        )

    fmp.mirror.script("eod/full", newest_bars)
    assert [row["key"] for row in fmp.run("get_price_history", symbol="^GSPC").rows] == days[::-1]


def test_prices_as_of_a_date_end_there_and_undo_later_splits(fmp):
    fmp.answer("historical-price-eod/full", [{"date": f"2024-01-{day}", "close": 100 + day} for day in (16, 12, 11)])
    fmp.answer("splits", [{"date": "2024-06-10", "numerator": 10, "denominator": 1}])
    last = fmp.run("get_price_history", date(2024, 1, 15), symbol="AAPL").rows[-1]
    assert (last["key"], last["close"]) == ("2024-01-12", pytest.approx(1_120))


@on_recordings
@pytest.mark.parametrize(
    ("interval", "path"), [("1m", "1min"), ("5m", "5min"), ("15m", "15min"), ("30m", "30min"), ("1h", "1hour")]
)
def test_intraday_bars_are_keyed_by_the_minute(fmp, interval, path):
    newest = fmp.records(f"historical-chart/{path}")[0]
    last = fmp.run("get_intraday_prices", symbol="AAPL", interval=interval, start="2024-01-01").rows[-1]
    assert (last["key"], last["close"]) == (newest["date"][:16].replace(" ", "T"), newest["close"])


@on_recordings
def test_dividends_and_splits_run_oldest_first(fmp):
    assert fmp.run("get_dividends", symbol="AAPL").rows[-1] == {"key": "2026-02-09", "amount": 0.26}
    assert [(row["key"], row["ratio"]) for row in fmp.run("get_splits", symbol="AAPL").rows] == [
        ("2014-06-09", 7),
        ("2020-08-31", 4),
    ]


def test_a_company_that_pays_no_dividend_is_no_error(fmp):
    fmp.answer("profile", [{"symbol": "TSLA", "currency": "USD"}])
    fmp.answer("dividends", [])
    result = fmp.run("get_dividends", symbol="TSLA")
    assert result.rows == [] and result.notes == ["FMP has no dividends for TSLA."]


@on_recordings
def test_an_exchange_rate_is_the_last_close_by_the_date(fmp):
    fmp.replay(
        "historical-price-eod/light", "fmp/historical-price-eod_light_symbol-EURUSD_from-2024-01-01_to-2024-01-07"
    )
    values = fmp.run("get_fx_rate", base="EUR", quote="USD", on="2024-01-04").values
    assert (values["rate"], values["date"]) == (1.09444, "2024-01-04")


@on_recordings
def test_yields_are_fractions_and_a_long_span_is_asked_for_in_windows(fmp):
    last = Market().ask("yield_history", start=date(2024, 1, 1), end=date(2024, 6, 1)).rows[-1]
    assert (last["key"], last["month_1"], last["year_10"], last["month_4"]) == ("2024-01-31", 0.0553, 0.0399, None)
    assert [(q["from"], q["to"]) for q in fmp.queries("treasury-rates")] == [
        ("2024-01-01", "2024-03-30"),
        ("2024-03-31", "2024-06-01"),
    ]


@on_recordings
def test_a_profile_has_its_headcount_as_a_number_and_its_description_as_a_passage(fmp):
    result = fmp.run("get_company_profile", symbol="AAPL")
    assert (result.values["employees"], result.values["is_adr"]) == (164_000, False)
    assert result.passages[0].text.startswith("Apple Inc. designs")


@on_recordings
def test_peers_are_keyed_by_symbol(fmp):
    assert fmp.run("get_peers", symbol="AAPL").rows[0] == {"key": "GOOGL", "name": "Alphabet Inc."}


@on_recordings
def test_news_is_limited_and_none_postdates_the_run(fmp):
    (story,) = fmp.run("get_news", symbol="AAPL", limit=1).rows
    assert (story["publisher"], story["published"][:10]) == ("CNBC", "2025-08-22")
    with pytest.raises(ToolError, match="no news"):
        fmp.run("get_news", date(2025, 8, 21), symbol="AAPL")


@on_recordings
def test_a_search_puts_the_very_ticker_first(fmp):
    assert fmp.run("search_symbols", query="AAPL").rows[0] == {
        "key": "AAPL",
        "name": "Apple Inc.",
        "exchange": "NASDAQ",
    }


def test_a_repeated_question_makes_no_request(fmp):
    fmp.answer("revenue-product-segmentation", [{"fiscalYear": 2024, "period": "FY", "data": {"Mac": 29_984e6}}])
    fmp.run("get_revenue_by_product", symbol="AAPL")
    asked = len(fmp.mirror.requests)
    fmp.run("get_revenue_by_product", symbol="AAPL")
    assert len(fmp.mirror.requests) == asked


def test_a_share_class_is_asked_for_in_fmps_spelling(fmp):
    fmp.answer("quote", [{"symbol": "BRK-B", "price": 100}])
    fmp.run("get_quote", symbol="BRK.B")
    fmp.run("get_watchlist_quotes", symbols=["BF.B", "SHEL.L", "BRK.A"])
    assert fmp.queries("quote")[0]["symbol"] == "BRK-B"
    assert fmp.queries("batch-quote")[0]["symbols"] == "BF-B,SHEL.L,BRK-A"
