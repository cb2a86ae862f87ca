"""Real companies. Expected figures are those printed in their reports."""

import csv

import pytest

from agent.evidence.result import ToolError
from tests.support.market import run
from tests.support.mirror import on_recordings
from tests.support.sec import column

TOOLS = {"total_assets": "get_balance_sheet", "operating_cash_flow": "get_cash_flow"}
TICKERS = ["NVDA", "AAPL", "MSFT", "GOOGL", "COST", "MMM", "TSM", "LPA", "LMND", "SNOW"]
MILLION = 10**6
pytestmark = pytest.mark.usefixtures("sec")


@pytest.mark.parametrize("ticker", TICKERS)
@on_recordings
def test_every_expected_figure_matches_with_its_date_and_unit(shared, ticker):
    with (shared / "market/sec/expected.csv").open(encoding="utf-8") as file:
        lines = list(csv.DictReader(file))
    assert {line["ticker"] for line in lines} == set(TICKERS)
    results = {}
    for line in (line for line in lines if line["ticker"] == ticker):
        tool, field = TOOLS.get(line["metric"], "get_income_statement"), line["metric"]
        period, suffix = ("annual", "") if line["period"] == "FY" else ("quarter", line["period"])
        if (tool, period) not in results:
            results[tool, period] = run(tool, symbol=ticker, period=period, limit=12)
        result, key = results[tool, period], f"FY{line['fiscal_year']}{suffix}"
        found = column(result, field)[key], column(result, "period_end")[key], result.units[field]
        assert found == (float(line["value"]), line["period_end"], line["unit"]), (key, field)


@on_recordings
@pytest.mark.parametrize("tool", ["get_income_statement", "get_balance_sheet", "get_cash_flow"])
def test_every_field_of_apples_year_agrees_with_yahoo(monkeypatch, tool):
    ours = run(tool, "2024-11-02", symbol="AAPL").rows[0]
    monkeypatch.setenv("VQUANT_PROVIDERS", "yahoo")
    theirs = run(tool, symbol="AAPL").rows[0]
    del ours["period_end"]  # Yahoo moves it to the end of the month
    ours.pop("lease_liabilities", None)  # Yahoo does not tell operating leases from finance leases
    assert ours == {field: theirs[field] for field in ours}


def test_a_figure_names_its_filing_without_a_request_for_the_filing_list(sec):
    origin = run("get_income_statement", "2025-03-01", symbol="NVDA").origins["FY2025"]["revenue"]
    assert (origin.concept, origin.form, origin.filed) == ("Revenues", "10-K", "2025-02-26")
    assert origin.accession == "0001045810-25-000023"
    assert (
        origin.url
        == "https://www.sec.gov/Archives/edgar/data/1045810/000104581025000023/0001045810-25-000023-index.htm"
    )
    assert not any("submissions" in address for address, _ in sec.requests)


@on_recordings
def test_years_are_named_as_the_company_names_them_though_old_filings_mislabel_theirs():
    ends = column(run("get_income_statement", symbol="NVDA", limit=20), "period_end")
    assert (ends["FY2011"], ends["FY2014"], ends["FY2023"]) == ("2011-01-30", "2014-01-26", "2023-01-29")


@on_recordings
def test_a_gross_profit_that_leaves_out_some_revenue_says_so_until_it_is_superseded():
    # Costco's 10-K for 2019 gives net sales less merchandise costs, without the membership fees in total revenue.
    then = run("get_income_statement", "2019-12-31", symbol="COST")
    assert column(then, "gross_profit")["FY2019"] == (149_351 - 132_886) * MILLION
    assert "not revenue less cost" in then.origins["FY2019"]["gross_profit"].note
    margins = column(run("get_ratios", symbol="COST"), "gross_margin")
    assert margins["FY2019"] == pytest.approx(1 - 132_886 / 152_703)


@on_recordings
@pytest.mark.parametrize(("as_of", "net_income"), [("2017-12-31", 21_204), (None, 25_489)])
def test_a_restatement_counts_from_the_day_it_is_filed(as_of, net_income):
    assert column(run("get_income_statement", as_of, symbol="MSFT"), "net_income")["FY2017"] == net_income * MILLION


@on_recordings
@pytest.mark.parametrize(
    ("symbol", "as_of", "year", "eps"),
    [
        ("NVDA", None, "FY2022", 3.85 / 10),
        ("NVDA", None, "FY2019", 6.63 / 40),
        ("NVDA", "2024-05-01", "FY2024", 11.93),
        ("NVDA", "2024-09-01", "FY2024", 11.93 / 10),
        ("AAPL", None, "FY2011", 27.68 / 28),
        ("GOOGL", None, "FY2019", 49.16 / 20),
        ("GOOGL", "2022-05-01", "FY2021", 112.20),  # the split is declared, and has not yet happened
        ("SNOW", None, "FY2019", -4.67),  # a split before the listing is already in every filing
    ],
)
def test_eps_is_on_the_share_basis_of_the_latest_filing(symbol, as_of, year, eps):
    result = run("get_income_statement", as_of, symbol=symbol, limit=20)
    assert column(result, "eps_diluted")[year] == pytest.approx(eps, abs=1e-6)


def test_share_counts_are_rescaled_once_and_say_so():
    result = run("get_income_statement", symbol="NVDA")
    assert column(result, "shares_diluted")["FY2022"] == 25_350 * MILLION
    assert "Filed as 3.85" in result.origins["FY2022"]["eps_diluted"].note
    assert any("FY2022" in note and "split" in note for note in result.notes)


@on_recordings
def test_a_proxy_statement_is_never_the_source():
    assert run("get_income_statement", symbol="NVDA").origins["FY2026"]["net_income"].form == "10-K"


def test_quarterly_cash_flows_are_differences_of_year_to_date_figures():
    flows = column(run("get_cash_flow", symbol="NVDA", period="quarter", limit=12), "operating_cash_flow")
    assert [flows[f"FY2025Q{q}"] / MILLION for q in (1, 2, 3, 4)] == [15_345, 14_488, 17_627, 16_629]


def test_fourth_quarter_eps_is_derived_and_says_so():
    result = run("get_income_statement", "2025-03-01", symbol="NVDA", period="quarter", limit=1)
    # The earnings release gives $0.89 on 24,706 million shares.
    assert (result.rows[0]["key"], round(result.rows[0]["eps_diluted"], 2)) == ("FY2025Q4", 0.89)
    assert result.rows[0]["shares_diluted"] == pytest.approx(24_706 * MILLION, rel=1e-4)
    assert "not a filed figure" in result.origins["FY2025Q4"]["eps_diluted"].note
    assert "EPS" in result.notes[0]
    assert "130,497,000,000" in result.origins["FY2025Q4"]["revenue"].note


def test_trailing_figures_span_a_split():
    row = run("get_income_statement", "2024-09-01", symbol="NVDA", period="ttm", limit=1).rows[0]
    assert (row["key"], row["revenue"]) == ("TTM2025Q2", (18_120 + 22_103 + 26_044 + 30_040) * MILLION)
    assert row["eps_diluted"] == pytest.approx(0.371 + 0.493 + 0.598 + 0.67, abs=0.01)


@on_recordings
def test_the_concept_is_chosen_for_each_period():
    result = run("get_income_statement", symbol="AAPL", limit=20)
    assert column(result, "revenue")["FY2012"] == 156_508 * MILLION
    assert result.origins["FY2012"]["revenue"].concept == "SalesRevenueNet"
    assert column(run("get_cash_flow", symbol="NVDA"), "free_cash_flow")["FY2025"] == (64_089 - 3_236) * MILLION


@on_recordings
def test_twelve_week_quarters_add_up_to_a_53_week_year():
    revenue = column(run("get_income_statement", symbol="COST", period="quarter", limit=20), "revenue")
    assert sum(revenue[f"FY2017Q{q}"] for q in (1, 2, 3, 4)) == 129_025 * MILLION


@on_recordings
def test_quarters_that_miss_a_restated_year_say_so():
    result = run("get_income_statement", symbol="MSFT", period="quarter", limit=24)
    assert any("FY2016 do not add up" in note for note in result.notes)
    assert {row["key"][:6] for row in result.rows if "revenue" in row.get("doubtful", {})} == {"FY2016"}


@on_recordings
def test_a_foreign_filer_is_in_its_own_currency_per_ordinary_share():
    result = run("get_income_statement", symbol="TSM")
    assert (result.values["currency"], result.values["foreign_filer"]) == ("TWD", True)
    assert any("not for any ADR" in note for note in result.notes)
    with pytest.raises(ToolError, match="try the annual period"):
        run("get_income_statement", symbol="TSM", period="quarter")


@on_recordings
def test_cash_generated_from_operations_is_a_labelled_last_resort():
    assert any("before interest and tax" in note for note in run("get_cash_flow", symbol="LPA").notes)


@on_recordings
@pytest.mark.parametrize(
    ("symbol", "year", "debt"),
    [
        ("AAPL", "FY2024", 9_967 + 10_912 + 85_750),  # commercial paper beside current maturities
        ("MSFT", "FY2017", 9_072 + 1_049 + 76_073),  # the same paper tagged again at face value
        ("NVDA", "FY2024", 1_250 + 8_459),  # DebtCurrent and LongTermDebtCurrent are one amount
        ("NVDA", "FY2017", 796 + 1_983),  # LongTermDebt used for the noncurrent line
        ("MMM", "FY2020", 806 + 17_989),
        ("TSM", "FY2024", 59_857.9 + 31_824.4 + 926_604.5),  # current bonds are inside current maturities
    ],
)
def test_total_debt_counts_each_borrowing_once(symbol, year, debt):
    assert column(run("get_balance_sheet", symbol=symbol, limit=12), "total_debt")[year] == pytest.approx(
        debt * MILLION
    )


@on_recordings
def test_debt_that_is_not_tagged_is_null_with_a_note():
    result = run("get_balance_sheet", symbol="LMND")
    assert result.rows[0]["total_debt"] is None
    assert any("total_debt" in note and "null" in note for note in result.notes)


@on_recordings
def test_ebitda_says_when_amortization_is_missing():
    assert column(run("get_income_statement", symbol="AAPL"), "ebitda")["FY2024"] == (123_216 + 11_445) * MILLION
    assert any("depreciation alone" in note for note in run("get_income_statement", symbol="GOOGL").notes)


@on_recordings
def test_the_share_count_falls_back_to_the_balance_sheet_without_one_on_the_cover():
    assert run("get_balance_sheet", "2025-03-01", symbol="GOOGL").values["shares_outstanding"] == 12_211 * MILLION
    assert run("get_balance_sheet", "2024-11-02", symbol="AAPL").values["shares_outstanding"] == 15_115_823_000
