import json

import pytest

from tests.support import recordings
from tests.support.market import by_key, run
from tests.support.mirror import on_recordings


@on_recordings
@pytest.mark.parametrize(
    ("tool", "field", "printed", "unit"),
    [
        ("get_income_statement", "revenue", 391_035e6, "USD"),
        ("get_income_statement", "eps_diluted", 6.08, "USD/share"),
        ("get_income_statement", "shares_diluted", 15_408_095_000, "shares"),
        ("get_income_statement", "interest_expense", None, "USD"),
        ("get_balance_sheet", "total_assets", 364_980e6, "USD"),
        ("get_cash_flow", "capital_expenditure", 9_447e6, "USD"),
        ("get_cash_flow", "share_repurchases", 94_949e6, "USD"),
    ],
)
def test_figures_match_apples_annual_report(tool, field, printed, unit):
    result = run(tool, symbol="AAPL", limit=2)
    assert list(by_key(result)) == ["FY2024", "FY2023"]
    assert (result.rows[0][field], result.units[field]) == (printed, unit)


@on_recordings
def test_quarters_are_named_by_the_fiscal_year(mirror):
    names = [f"yahoo/fundamentalsTimeSeries-AAPL-all-{period}.json.gz" for period in ("annual", "quarterly")]
    series = [
        one for n in names for one in json.loads(recordings.recording(mirror.market, n)[2])["timeseries"]["result"]
    ]
    mirror.override("timeseries/AAPL", json.dumps({"timeseries": {"result": series}}))
    rows = run("get_income_statement", symbol="AAPL", period="quarter", limit=3).rows
    expected = [("FY2025Q1", 124_300e6), ("FY2024Q4", 94_930e6), ("FY2024Q3", 85_777e6)]
    assert [(row["key"], row["revenue"]) for row in rows] == expected


def test_a_change_of_reporting_currency_shows_row_by_row(mirror):
    def revenue(day, currency):
        return {"asOfDate": day, "currencyCode": currency, "reportedValue": {"raw": 5}}

    points = [revenue("2023-12-31", "GBP"), None, revenue("2024-12-31", "USD")]
    series = {"meta": {"type": ["annualTotalRevenue"]}, "annualTotalRevenue": points}
    mirror.override("timeseries", json.dumps({"timeseries": {"result": [series]}}))
    result = run("get_income_statement", symbol="ANY.L")
    assert [result.unit("revenue", row) for row in result.rows] == ["USD", "GBP"]


def annual_series(mirror):
    body = recordings.recording(mirror.market, "yahoo/fundamentalsTimeSeries-AAPL-all-annual.json.gz")[2]
    return json.loads(body)["timeseries"]["result"]


@on_recordings
@pytest.mark.parametrize(("period", "suffix"), [("annual", "12M"), ("ttm", "TTM")])
def test_lines_that_yahoo_moved_to_codes_are_asked_for_and_read(mirror, period, suffix):
    def coded(code, value):
        return {f"{code}_{suffix}": [None, {"asOfDate": "2024-09-28", "restatedValue": {"raw": value}}]}

    emptied = {f"annual{name}" for name in ("TotalRevenue", "DilutedEPS", "DilutedAverageShares")}
    series = [{name: part for name, part in one.items() if name not in emptied} for one in annual_series(mirror)]
    body = json.dumps(
        {"timeseries": {"result": [*series, coded("EQ2CG", 391_035e6), coded("EQ4P8", 6.08), coded("EQAFC", 15_408e6)]}}
    )
    mirror.override(
        f"timeseries/AAPL.*EQ2CG_{suffix}", body.replace("annualNet", "trailingNet") if period == "ttm" else body
    )
    result = run("get_income_statement", symbol="AAPL", period=period)
    row = [result.rows[0][field] for field in ("revenue", "net_income", "eps_diluted", "shares_diluted")]
    assert (row, result.units["revenue"]) == ([391_035e6, 93_736e6, 6.08, 15_408e6], "USD")


@on_recordings
def test_ebitda_and_debt_mean_what_they_mean_at_the_sec():
    """Apple's 10-K for 2022: 119,437 + 11,104, and 9,982 + 11,128 + 98,959. Yahoo's own debt is 132,480."""
    assert by_key(run("get_income_statement", symbol="AAPL"))["FY2022"]["ebitda"] == 130_541e6
    assert by_key(run("get_balance_sheet", symbol="AAPL"))["FY2022"]["total_debt"] == 120_069e6
