"""Facts that contradict each other, on small made-up filers. Amounts are typed in millions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.market.sec.books import Books
from agent.market.sec.facts import Facts
from agent.market.sec.fields import checked_figures
from agent.market.sec.period_lines import PeriodLines
from sandbox.vocabulary.notes import of_kind
from tests.support.market import run
from tests.support.sec import FILER, column, fact, serve_facts

MILLION = 10**6
YEAR, DAY, FILED = "2023-01-01/2023-12-31", "2023-12-31", "2024-02-20"
OCF, CAPEX = "NetCashProvidedByUsedInOperatingActivities", "PaymentsToAcquirePropertyPlantAndEquipment"
EPS, SHARES = "EarningsPerShareDiluted", "WeightedAverageNumberOfDilutedSharesOutstanding"
PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"
INVESTING = "NetCashProvidedByUsedInInvestingActivities"
CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"


def tagged(period, lines, filed=FILED, form="10-K", **labels):
    return [
        fact(name, period, value, filed, form, "USD/shares", **labels)
        if "PerShare" in name
        else fact(name, period, round(value * MILLION), filed, form, "shares" if "Shares" in name else "USD", **labels)
        for name, value in lines.items()
    ]


def statements(sec, flows, balances, *more):
    """The three statements' rows as one, and their notes."""
    flows = {"Revenues": 800, OCF: 90} | flows
    flows = {name: value for name, value in flows.items() if value is not None}
    serve_facts(sec, *tagged(YEAR, flows), *tagged(DAY, {"Assets": 2000} | balances), *more)
    results = [run(f"get_{kind}", FILED, symbol=FILER) for kind in ("income_statement", "balance_sheet", "cash_flow")]
    row = {field: value for result in results for field, value in result.rows[0].items()}
    row["doubtful"] = {name: why for result in results for name, why in result.rows[0].get("doubtful", {}).items()}
    return row, [note for result in results for note in result.notes]


CHOSEN = {
    "rent beside fees": (
        {
            "Revenues": None,
            CONTRACTS: 7,
            "OperatingLeaseLeaseIncome": 593,
            "CostsAndExpenses": 450,
            "OperatingIncomeLoss": 150,
        },
        {},
        {"revenue": 600},
    ),
    "D&A from a note": (
        {"OperatingIncomeLoss": 60, "DepreciationDepletionAndAmortization": 9, "DepreciationAndAmortization": 31},
        {},
        {"ebitda": 91},
    ),
    "construction": ({CAPEX: 6, "PaymentsForConstructionInProcess": 120}, {}, {"free_cash_flow": -36}),
    "a negative payment": ({CAPEX: -120, "PaymentsOfDividends": -8}, {}, {"free_cash_flow": -30, "dividends_paid": 8}),
    "minorities' sign": (
        {"ProfitLoss": 70, "NetIncomeLossAttributableToNoncontrollingInterest": -10, EPS: 1.5, SHARES: 40},
        {},
        {"net_income": 60},
    ),
    "the group as the parent": (
        {"NetIncomeLoss": 70, "NetIncomeLossAttributableToNoncontrollingInterest": 10, EPS: 1.5, SHARES: 40},
        {},
        {"net_income": 60},
    ),
    "shares in millions": ({"NetIncomeLoss": 600, EPS: 1.5, SHARES: 400 / MILLION}, {}, {"shares_diluted": 400}),
    "operating income, down": (
        {
            "GrossProfit": 300,
            "SellingGeneralAndAdministrativeExpense": 210,
            "OtherNonoperatingIncomeExpense": 4,
            PRETAX: 94,
        },
        {},
        {"operating_income": 90},
    ),
    "operating income, up": ({PRETAX: 94, "InterestExpense": 11}, {}, {"operating_income": 105}),
    "refinanced debt": (
        {},
        {
            "DebtCurrent": 90,
            "ShortTermBorrowings": 20,
            "ShortTermDebtRefinancedAmount": 70,
            "LongTermDebtNoncurrent": 400,
        },
        {"total_debt": 420},
    ),
    "debt by kind": (
        {},
        {"SecuredDebt": 300, "UnsecuredDebt": 500, "SeniorNotes": 450, "LineOfCredit": 25},
        {"total_debt": 825},
    ),
    "kinds inside a total": ({}, {"LongTermDebt": 900, "SecuredDebt": 300, "UnsecuredDebt": 500}, {"total_debt": 900}),
    "spending that a note gives again": (
        {CAPEX: 100, "PaymentsToExploreAndDevelopOilAndGasProperties": 104, INVESTING: -95},
        {},
        {"capital_expenditure": 100},
    ),
    "two kinds of spending": (
        {CAPEX: 100, "PaymentsToExploreAndDevelopOilAndGasProperties": 104, INVESTING: -200},
        {},
        {"capital_expenditure": 204},
    ),
    "continuing operations as the whole": (
        {
            "NetIncomeLoss": 80,
            "IncomeLossFromDiscontinuedOperationsNetOfTax": -20,
            "ProfitLoss": 60,
            EPS: 1.5,
            SHARES: 40,
        },
        {},
        {"net_income": 60},
    ),
    "a bank's cash": ({}, {"CashAndDueFromBanks": 33}, {"cash": 33}),
    "trading securities": (
        {},
        {"AvailableForSaleSecuritiesCurrent": 50, "TradingSecuritiesCurrent": 12},
        {"short_term_investments": 62},
    ),
    "inventory by stage": ({}, {"InventoryFinishedGoods": 40, "InventoryRawMaterials": 15}, {"inventory": 55}),
    "leases": (
        {},
        {"OperatingLeaseLiabilityCurrent": 5, "OperatingLeaseLiabilityNoncurrent": 45},
        {"lease_liabilities": 50},
    ),
    "working capital": (
        {"IncreaseDecreaseInInventories": 30, "IncreaseDecreaseInAccountsPayable": 12},
        {},
        {"change_in_working_capital": -18},
    ),
}
DOUBTED = {
    "no capital spending": ({CAPEX: 0, INVESTING: -300}, {}, {"capital_expenditure", "free_cash_flow"}),
    "a margin from a note": ({"GrossProfit": 300, PRETAX: -40}, {}, {"gross_profit", "cost_of_revenue"}),
    "a scrap of cost": ({"CostOfRevenue": 30, "OperatingIncomeLoss": 100}, {}, {"gross_profit", "cost_of_revenue"}),
    "one side of debt": (
        {"ProceedsFromIssuanceOfLongTermDebt": 80},
        {"DebtCurrent": 35},
        {"total_debt", "short_term_debt"},
    ),
    "a larger total of debt": (
        {},
        {"LongTermDebtNoncurrent": 600, "LongTermDebtAndCapitalLeaseObligations": 740},
        {"total_debt", "long_term_debt"},
    ),
    "unbalanced": (
        {},
        {"Liabilities": 900, "StockholdersEquity": 500},
        {"total_assets", "total_liabilities", "total_equity"},
    ),
    "a part above its total": ({}, {"AssetsCurrent": 100, "InventoryNet": 300}, {"inventory", "current_assets"}),
    "EPS": ({"NetIncomeLoss": 60, EPS: 4.0, SHARES: 40}, {}, {"net_income", "eps_diluted", "shares_diluted"}),
    "EPS alone": (
        {"NetIncomeLoss": 60, PRETAX: 80, "IncomeTaxExpenseBenefit": 20, EPS: 4.0, SHARES: 40},
        {},
        {"eps_diluted", "shares_diluted"},
    ),
    "dear debt": ({"InterestExpense": 40}, {"LongTermDebtNoncurrent": 100}, {"total_debt", "long_term_debt"}),
    "revenue, and what rests on it": (
        {"CostOfRevenue": 500, "CostsAndExpenses": 1400, "OperatingIncomeLoss": 200},
        {},
        {"revenue", "gross_profit"},
    ),
    "cash flows": (
        {
            CAPEX: 20,
            "NetCashProvidedByUsedInInvestingActivities": 20,
            "NetCashProvidedByUsedInFinancingActivities": -50,
            "CashAndCashEquivalentsPeriodIncreaseDecrease": 20,
        },
        {},
        {"operating_cash_flow", "investing_cash_flow", "financing_cash_flow", "free_cash_flow"},
    ),
    "a scrap of capital spending": (
        {CAPEX: 1, "NetCashProvidedByUsedInInvestingActivities": -300},
        {},
        {"capital_expenditure", "free_cash_flow"},
    ),
}


@pytest.mark.parametrize("case", CHOSEN)
def test_the_rest_of_the_statement_chooses_the_figure(sec, case):
    flows, balances, expected = CHOSEN[case]
    row, _ = statements(sec, flows, balances)
    assert ({field: row[field] / MILLION for field in expected}, row["doubtful"]) == (expected, {})


@pytest.mark.parametrize("case", DOUBTED)
def test_a_figure_that_fails_a_check_is_marked_in_its_row_and_in_a_note(sec, case):
    flows, balances, expected = DOUBTED[case]
    row, notes = statements(sec, flows, balances)
    assert set(row["doubtful"]) == expected
    for field, check in row["doubtful"].items():
        assert any(note.covers(field, "FY2023") and check in note for note in of_kind(notes, "doubtful"))


def test_debt_that_is_less_than_its_interest_is_withheld(sec):
    row, notes = statements(sec, {"InterestExpense": 60}, {"LongTermDebtNoncurrent": 7})
    assert row["total_debt"] is None
    assert any("too small for the interest" in note for note in of_kind(notes, "missing"))


@pytest.mark.parametrize(("liabilities", "doubted"), [(1400, True), (600, False)], ids=["vanished", "repaid"])
def test_debt_falls_with_total_liabilities(sec, liabilities, doubted):
    before = tagged("2022-12-31", {"LongTermDebt": 900, "Liabilities": 1400}) + tagged(
        "2022-01-01/2022-12-31", {OCF: 1}
    )
    row, _ = statements(sec, {}, {"LongTermDebt": 100, "Liabilities": liabilities}, *before)
    assert ("total_debt" in row["doubtful"]) == doubted


def test_a_token_share_count_is_withheld(sec):
    serve_facts(
        sec, *tagged(YEAR, {"Revenues": 9}), *tagged(DAY, {"Assets": 70, "CommonStockSharesOutstanding": 0.001})
    )
    assert "shares_outstanding" not in run("get_balance_sheet", FILED, symbol=FILER).values


def test_a_quarters_payment_is_not_taken_from_a_sentence_that_rounds_it(sec):
    first = tagged("2023-01-01/2023-03-31", {OCF: 70, "PaymentsOfDividends": 1520}, "2023-05-01", "10-Q")
    half = tagged("2023-01-01/2023-06-30", {OCF: 90, "PaymentsOfDividends": 3080}, "2023-08-01", "10-Q")
    rounded = tagged("2023-04-01/2023-06-30", {"PaymentsOfDividends": 1600}, "2023-08-01", "10-Q")
    serve_facts(sec, *tagged("2022-01-01/2022-12-31", {OCF: 1}, "2023-02-01"), *first, *half, *rounded)
    assert (
        run("get_cash_flow", "2023-08-01", symbol=FILER, period="quarter").rows[0]["dividends_paid"] == 1560 * MILLION
    )


def test_a_quarter_of_negative_spending_is_withheld(sec):
    nine_months = tagged("2023-01-01/2023-09-30", {OCF: 70, CAPEX: 30}, "2023-11-01", "10-Q")
    serve_facts(sec, *nine_months, *tagged(YEAR, {OCF: 90, CAPEX: 18}))
    row = run("get_cash_flow", FILED, symbol=FILER, period="quarter").rows[0]
    assert (row["operating_cash_flow"], row["capital_expenditure"], row["free_cash_flow"]) == (20 * MILLION, None, None)


@pytest.mark.parametrize(
    ("kind", "flows", "balances", "expected"),
    [
        (
            "bank",
            {"InterestIncomeExpenseNet": 70, "NoninterestIncome": 30, "NoninterestExpense": 55, CAPEX: 2, OCF: 9},
            {"Deposits": 1500, "LoansAndLeasesReceivableNetReportedAmount": 1200},
            {"efficiency_ratio": 0.55, "loans_to_deposits": 0.8, "free_cash_flow_margin": None},
        ),
        (
            "insurer",
            {
                "Revenues": 500,
                "PremiumsEarnedNet": 400,
                "PolicyholderBenefitsAndClaimsIncurredNet": 300,
                "CostOfRevenue": 9,
            },
            {"AssetsCurrent": 10, "LiabilitiesCurrent": 5},
            {"loss_ratio": 0.75, "gross_margin": None, "current_ratio": None},
        ),
        (
            "reit",
            {"Revenues": 200, "NetIncomeLoss": 50, "DepreciationAndAmortization": 60, "GainLossOnSaleOfProperties": 10},
            {"RealEstateInvestmentPropertyNet": 1700},
            {"ffo_margin": 0.5},
        ),
    ],
)
def test_each_kind_of_company_has_its_own_ratios(sec, kind, flows, balances, expected):
    serve_facts(sec, *tagged(YEAR, flows), *tagged(DAY, {"Assets": 2000} | balances))
    assert run("get_income_statement", FILED, symbol=FILER).values["company_kind"] == kind
    row = run("get_ratios", FILED, symbol=FILER).rows[0]
    assert {ratio: row[ratio] for ratio in expected} == expected
    assert ("loss_ratio" in row) == (kind == "insurer")


def test_trailing_eps_is_right_when_the_latest_counts_are_tagged_in_millions(sec):
    def quarter(year, income, shares):
        lines = {"Revenues": 200, "NetIncomeLoss": income, EPS: income / 400, SHARES: shares}
        return tagged(f"{year}-01-01/{year}-03-31", lines, f"{year}-05-01", "10-Q")

    whole = tagged(YEAR, {"Revenues": 800, "NetIncomeLoss": 600, EPS: 1.5, SHARES: 400 / MILLION})
    serve_facts(sec, *quarter(2023, 100, 400), *whole, *quarter(2024, 300, 400 / MILLION))
    assert run("get_income_statement", "2024-05-01", symbol=FILER, period="ttm").rows[0]["eps_diluted"] == 2.0


@pytest.mark.parametrize(("ratio", "found"), [(10, True), (2, True), (1.5, False), (0.1, False)])
def test_a_split_between_filings_that_share_no_period_is_found_or_doubted(sec, ratio, found):
    def quarter(year, income):
        lines = {"Revenues": 200, "NetIncomeLoss": income, EPS: income / 400 / ratio, SHARES: 400 * ratio}
        return tagged(f"{year}-01-01/{year}-03-31", lines, "2024-05-01", "10-Q")

    whole = tagged(YEAR, {"Revenues": 800, "NetIncomeLoss": 600, EPS: 1.5, SHARES: 400})
    serve_facts(sec, *whole, *quarter(2023, 100), *quarter(2024, 300))
    row = run("get_income_statement", "2024-05-01", symbol=FILER, period="ttm").rows[0]
    assert ("eps_diluted" in row.get("doubtful", {})) != found
    assert not found or row["eps_diluted"] == 800 / (400 * ratio)


def test_quarters_go_on_after_a_change_of_fiscal_year(sec):
    periods = [
        ("2024-01-01/2024-03-31", 10, "2024-05-01", "10-QT", "Q1"),
        ("2024-04-01/2024-06-30", 20, "2024-08-01", "10-Q", "Q1"),
        ("2024-04-01/2024-09-30", 50, "2024-11-01", "10-Q", "Q2"),
        ("2024-04-01/2024-12-31", 90, "2025-02-01", "10-Q", "Q3"),
    ]
    later = [each for when, value, *filing, fp in periods for each in tagged(when, {"Revenues": value}, *filing, fp=fp)]
    serve_facts(sec, *tagged(YEAR, {"Revenues": 35}), *later)
    result = run("get_income_statement", "2025-02-01", symbol=FILER, period="quarter")
    assert [(row["key"], row["revenue"] / MILLION) for row in result.rows] == [
        ("FY2025Q3", 40),
        ("FY2025Q2", 30),
        ("FY2025Q1", 20),
        ("FY2024Q1", 10),
    ]
    assert any("changed its fiscal year" in note for note in result.notes)
    assert run("get_income_statement", "2025-02-01", symbol=FILER, period="ttm").rows[0]["revenue"] == 100 * MILLION


@pytest.mark.parametrize(("reported_before", "joined"), [(180, True), (55, False)], ids=["predecessor", "stranger"])
def test_a_new_filer_number_takes_the_history_of_the_filer_that_reported_the_same(sec, reported_before, joined):
    def quarter(year, revenue, filed):
        lines = {"Revenues": revenue, "NetIncomeLoss": revenue / 10}
        return tagged(f"{year}-01-01/{year}-03-31", lines, filed, "10-Q", fy=int(filed[:4]), fp="Q1")

    serve_facts(sec, *quarter(2023, reported_before, "2023-05-01"), *tagged(YEAR, {"Revenues": 800}))
    serve_facts(sec, *quarter(2023, 180, "2024-05-01"), *quarter(2024, 210, "2024-05-01"), cik=9)
    result = run("get_income_statement", "2024-05-02", symbol="CIK9", period="ttm" if joined else "quarter")
    if joined:
        assert column(result, "revenue") == {"TTM2024Q1": 830 * MILLION, "TTM2023Q4": 800 * MILLION}
        assert "/data/7/" in result.origins["TTM2023Q4"]["revenue"].url
    assert any(("its predecessor" if joined else "history is short") in note for note in result.notes)


@given(*[st.integers(1, 10**5)] * 5)
def test_statements_that_add_up_are_never_doubted(cash, plant, owed, costs, shares):
    profit = cash - owed
    flows = {"Revenues": costs + cash, "CostsAndExpenses": costs + owed, "OperatingIncomeLoss": profit}
    flows |= {"NetIncomeLoss": profit, EPS: round(profit / shares, 2), SHARES: shares, "InterestExpense": owed / 20}
    balances = {"Cash": cash, "Assets": cash + plant, "LongTermDebt": owed, "Liabilities": owed}
    concepts = {}
    for name, unit, entry in tagged(YEAR, flows) + tagged(DAY, balances | {"StockholdersEquity": profit + plant}):
        concepts[name] = {"units": {unit: [entry]}}
    books = Books(Facts({"facts": {"us-gaap": concepts}}, FILED))
    figures, withheld = checked_figures(PeriodLines(books, books.years[0], 4, is_quarter=False))
    assert not withheld
    assert not [name for name, figure in figures.items() if figure and figure.doubt]
