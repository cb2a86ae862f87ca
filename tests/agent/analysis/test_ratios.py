"""Expected figures are worked from Apple's and NVIDIA's printed statements, in millions."""

import pytest

from tests.support.market import run
from tests.support.mirror import on_recordings
from tests.support.sec import FILER, column, fact, serve_facts

pytestmark = pytest.mark.usefixtures("mirror")
YEAR = "2023-01-01/2023-12-31"
APPLE_2024 = {
    "gross_margin": 180_683 / 391_035,
    "ebitda_margin": (123_216 + 11_445) / 391_035,
    "free_cash_flow_margin": (118_254 - 9_447) / 391_035,
    "return_on_equity": 93_736 / ((56_950 + 62_146) / 2),
    "return_on_assets": 93_736 / ((364_980 + 352_583) / 2),
    "return_on_invested_capital": 123_216 * (1 - 29_749 / 123_485) / ((56_950 + 106_629 + 62_146 + 111_088) / 2),
    "current_ratio": 152_987 / 176_392,
    "quick_ratio": (29_943 + 35_228 + 33_410) / 176_392,
    "net_debt_to_ebitda": (106_629 - 29_943 - 35_228) / (123_216 + 11_445),
    "inventory_turnover": 210_352 / ((7_286 + 6_331) / 2),
    "days_payable": 365 * (68_960 + 62_611) / 2 / 210_352,
    "interest_coverage": None,
}


def test_ratios_match_those_worked_from_the_annual_report():
    result = run("get_ratios", "2024-11-02", symbol="AAPL")
    assert {name: result.values[name] for name in APPLE_2024} == pytest.approx(APPLE_2024)
    units = [result.units[name] for name in ("gross_margin", "current_ratio", "days_payable")]
    assert (result.values["period"], units) == ("FY2024", ["fraction", "multiple", "days"])


def test_a_quarters_return_is_annualised():
    result = run("get_ratios", "2025-03-01", symbol="NVDA", period="quarter", limit=1)
    assert result.values["return_on_equity"] == pytest.approx(4 * 22_091 / ((79_327 + 65_899) / 2))


@on_recordings
def test_growth_is_against_a_year_before_on_one_share_basis():
    result = run("get_financial_growth", "2025-03-01", symbol="NVDA")
    assert result.values["revenue_growth"] == pytest.approx(130_497 / 60_922 - 1)
    assert result.values["revenue_cagr_5y"] == pytest.approx((130_497 / 10_918) ** (1 / 5) - 1)
    assert column(result, "eps_diluted_growth")["FY2023"] == pytest.approx(0.17 / 0.385 - 1)
    quarterly = run("get_financial_growth", "2025-03-01", symbol="NVDA", period="quarter")
    assert quarterly.values["revenue_growth"] == pytest.approx(39_331 / 22_103 - 1)


def test_growth_from_a_loss_is_null(mirror):
    years = {"2022-01-01/2022-12-31": -10, YEAR: 5}
    incomes = [fact("NetIncomeLoss", year, income, "2024-02-20") for year, income in years.items()]
    serve_facts(mirror, *incomes, *(fact("Revenues", year, 100, "2024-02-20") for year in years))
    assert run("get_financial_growth", symbol=FILER).values["net_income_growth"] is None


def test_a_caveat_on_an_input_reaches_the_ratios(mirror):
    lines = {"Revenues": 100, "OperatingIncomeLoss": 20, "Depreciation": 5}
    serve_facts(mirror, *(fact(concept, YEAR, value, "2024-02-20") for concept, value in lines.items()))
    assert any("depreciation alone" in note for note in run("get_ratios", symbol=FILER).notes)
