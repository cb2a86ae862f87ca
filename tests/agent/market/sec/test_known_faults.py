"""The shared files that were once read wrongly, with their right figures in millions."""

import gzip

import pytest

from tests.support.market import by_key, run
from tests.support.sec import FILER

INCOME, BALANCE, CASH, METRICS = "get_income_statement", "get_balance_sheet", "get_cash_flow", "get_key_metrics"


def in_millions(row, fields):
    return {field: row[field] and round(row[field] / 1e6) for field in fields}


@pytest.mark.parametrize(
    ("name", "tool", "period", "expected"),
    [
        ("debt_fragment", BALANCE, "annual", {"total_debt": None}),
        ("debt_reclassified", BALANCE, "annual", {"total_debt": 4450}),
        ("reit_debt", BALANCE, "annual", {"total_debt": 4500}),
        ("insurer_gross", INCOME, "annual", {"gross_profit": None}),
        ("reit_lease_revenue", INCOME, "annual", {"revenue": 1000}),
        ("bank_cash", BALANCE, "annual", {"cash": 250}),
        ("missing_tags", BALANCE, "annual", {"inventory": 750, "short_term_investments": 170}),
        ("no_operating_income", INCOME, "annual", {"operating_income": 120, "ebitda": 150}),
        ("da_note", INCOME, "annual", {"ebitda": 1050}),
        ("negative_q4", CASH, "quarter", {"capital_expenditure": None, "free_cash_flow": None}),
        ("capex_part", CASH, "annual", {"capital_expenditure": 2900, "free_cash_flow": -400}),
        ("capex_sign", CASH, "annual", {"capital_expenditure": 4000, "free_cash_flow": -1000}),
        ("nci_sign", INCOME, "annual", {"net_income": 200}),
        ("fy_change", INCOME, "quarter", {"revenue": 150}),
        ("fy_change", INCOME, "ttm", {"revenue": 580}),
    ],
)
def test_made_up_facts(sec, shared, name, tool, period, expected):
    sec.override("companyfacts", (shared / f"faults/facts/{name}.json").read_bytes())
    row = run(tool, symbol=FILER, period=period).rows[0]
    assert in_millions(row, expected) == expected
    assert name != "fy_change" or row["period_end"] == "2025-03-31"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("debt_fragment", {"net_debt": None, "debt_to_equity": None}),
        ("insurer_gross", {"gross_margin": None}),
        ("reit_lease_revenue", {"net_margin": 0.2}),
    ],
)
def test_metrics_of_made_up_facts(sec, shared, name, expected):
    sec.override("companyfacts", (shared / f"faults/facts/{name}.json").read_bytes())
    values = run(METRICS, symbol=FILER).values
    assert {field: values[field] for field in expected} == expected


@pytest.mark.parametrize(
    ("file", "cik", "tool", "key", "expected"),
    [
        ("whole", 37996, BALANCE, "FY2020", {"total_debt": None}),
        ("whole", 93410, BALANCE, "FY2020", {"total_debt": 44_315}),
        ("whole", 93410, CASH, "FY2020", {"capital_expenditure": 8_922}),
        ("fiscal-2009", 1390777, INCOME, "FY2009", {"net_income": -1_367 + 283}),
        ("whole", 831259, INCOME, "FY2014", {"net_income": -1_308}),
        ("from-10-k", 1141391, INCOME, "FY2024", {"net_income": 12_874}),
        ("from-10-k", 1108524, INCOME, "FY2025", {"ebitda": 10_682}),
        ("whole", 896878, CASH, "FY2020Q4", {"capital_expenditure": None}),
        ("from-10-k", 320187, BALANCE, "FY2025", {"inventory": 7_489}),
        ("from-10-k", 320187, INCOME, "FY2025", {"operating_income": 3_702}),
        ("whole", 34088, INCOME, "FY2020", {"operating_income": -28_883 + 1_158, "ebitda": -28_883 + 1_158 + 46_009}),
        ("whole", 93410, INCOME, "FY2020", {"operating_income": -7_453 + 697, "ebitda": -7_453 + 697 + 19_508}),
        ("fiscal-2009", 4904, CASH, "FY2009", {"free_cash_flow": -421}),
        ("fiscal-2009", 1004980, CASH, "FY2009", {"free_cash_flow": -919}),
        ("fiscal-2009", 915912, BALANCE, "FY2009", {"total_debt": 3_975}),
        ("fiscal-2009", 19617, BALANCE, "FY2009", {"cash": 26_206}),
        ("fiscal-2009", 1156039, INCOME, "FY2009", {"gross_profit": None}),
    ],
)
def test_real_filers(sec, shared, file, cik, tool, key, expected):
    path = shared / f"market/sec/more-facts/{file}-CIK{cik:010d}.json.gz"
    sec.override("companyfacts", gzip.decompress(path.read_bytes()))
    result = run(tool, symbol=FILER, period="quarter" if "Q" in key else "annual", limit=8)
    row = by_key(result)[key]
    assert in_millions(row, expected) == expected
    assert not expected.keys() & row.get("doubtful", {}).keys()
    if "operating_income" in expected:
        assert all("derived" in result.origins[key][field].note for field in expected)
