import json

import pytest

from tests.support import recordings
from tests.support.market import by_key, run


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
