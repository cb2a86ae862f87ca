"""Yahoo's standardised statements, for when the SEC has none or refuses. EBITDA and debt are as we define them."""

from __future__ import annotations

from collections import defaultdict
from datetime import date, timedelta
from typing import Any

from agent.evidence.result import Result, Row
from agent.market.errors import NotFound
from agent.market.fetch import DAY
from agent.market.yahoo.api import YahooApi, stamp
from sandbox.vocabulary.companies import dashed_class
from sandbox.vocabulary.formulas import compute
from sandbox.vocabulary.measures import MEASURES, units_of
from sandbox.vocabulary.notes import Note
from sandbox.vocabulary.periods import Period

# Yahoo now sends some lines empty under their names, and fills them under codes that begin with EQ.
INCOME = {
    "revenue": "TotalRevenue EQ2CG",
    "cost_of_revenue": "CostOfRevenue",
    "gross_profit": "GrossProfit",
    "research_and_development": "ResearchAndDevelopment",
    "selling_general_and_administrative": "SellingGeneralAndAdministration",
    "operating_income": "TotalOperatingIncomeAsReported OperatingIncome",
    "interest_income": "InterestIncome",
    "interest_expense": "InterestExpense",
    "income_before_tax": "PretaxIncome",
    "income_tax": "TaxProvision",
    "net_income": "NetIncome",
    "ebitda": "ReconciledDepreciation",  # to which operating income is added
    "eps_basic": "BasicEPS EQBQ4",
    "eps_diluted": "DilutedEPS EQ4P8",
    "shares_basic": "BasicAverageShares EQEZO",
    "shares_diluted": "DilutedAverageShares EQAFC",
}
BALANCE = {
    "cash": "CashAndCashEquivalents",
    "short_term_investments": "OtherShortTermInvestments",
    "receivables": "AccountsReceivable",
    "inventory": "Inventory",
    "current_assets": "CurrentAssets",
    "long_term_investments": "InvestmentinFinancialAssets",
    "property_plant_equipment": "NetPPE",
    "goodwill": "Goodwill",
    "total_assets": "TotalAssets",
    "accounts_payable": "AccountsPayable",
    "deferred_revenue": "CurrentDeferredRevenue",
    "current_liabilities": "CurrentLiabilities",
    "short_term_debt": "CurrentDebt",
    "long_term_debt": "LongTermDebt",
    "total_debt": "TotalDebt",
    "lease_liabilities": "CapitalLeaseObligations",
    "total_liabilities": "TotalLiabilitiesNetMinorityInterest",
    "preferred_stock": "PreferredStock",
    "minority_interest": "MinorityInterest",
    "total_equity": "StockholdersEquity",
    "retained_earnings": "RetainedEarnings",
}
CASH_FLOW = {
    "net_income": "NetIncomeFromContinuingOperations",
    "depreciation_and_amortization": "DepreciationAndAmortization",
    "stock_based_compensation": "StockBasedCompensation",
    "change_in_working_capital": "ChangeInWorkingCapital",
    "operating_cash_flow": "OperatingCashFlow",
    "capital_expenditure": "CapitalExpenditure",
    "investing_cash_flow": "InvestingCashFlow",
    "dividends_paid": "CashDividendsPaid",
    "share_repurchases": "RepurchaseOfCapitalStock",
    "financing_cash_flow": "FinancingCashFlow",
    "free_cash_flow": "FreeCashFlow",
}
PREFIXES = {"annual": "annual", "quarter": "quarterly", "ttm": "trailing"}
CODE_SUFFIXES = {"annual": "12M", "quarterly": "3M", "trailing": "TTM"}
YEAR_ENDS = "annualTotalAssets"
NOTES = [
    "Figures are as Yahoo standardises them, in the reporting currency, which may differ from that of the shares.",
    "Period ends are moved to the month's end, and a fiscal year is named for the calendar year in which it ends.",
]

Points = dict[str, dict[str, dict[str, Any]]]


class Statements(YahooApi):
    def income_statement(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        result = self._statement(symbol, "income statement", INCOME, PREFIXES[period], period, limit)
        for row in result.rows:
            row["ebitda"] = compute("ebitda", row | {"depreciation_and_amortization": row["ebitda"]})
        result.notes.append(
            Note("EBITDA is operating income plus depreciation and amortisation.", "caveat", ["ebitda"])
        )
        return result

    def balance_sheet(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        prefix = "annual" if period == "annual" else "quarterly"
        result = self._statement(symbol, "balance sheet", BALANCE, prefix, period, limit)
        with_leases = []
        for row in result.rows:
            if row["long_term_debt"] is not None:
                row["total_debt"] = row["long_term_debt"] + (row["short_term_debt"] or 0)
            elif row["total_debt"]:
                with_leases.append(row["key"])
                row["lease_liabilities"] = None  # They would count twice in adjusted net debt.
        if any(row["lease_liabilities"] for row in result.rows):
            leases = "Yahoo's lease liabilities include finance leases."
            result.notes.append(Note(leases, "caveat", ["lease_liabilities"]))
        if with_leases:
            leases = f"total_debt ({', '.join(with_leases)}): Yahoo's total, which includes leases."
            result.notes.append(Note(leases, "caveat", ["total_debt"], with_leases))
        return result

    def cash_flow(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return self._statement(symbol, "cash flow statement", CASH_FLOW, PREFIXES[period], period, limit)

    def _statement(
        self, symbol: str, title: str, lines: dict[str, str], prefix: str, period: str, limit: int
    ) -> Result:
        self._only_today("statements, with no filing dates")
        types = {field: [_type(prefix, name) for name in names.split()] for field, names in lines.items()}
        wanted = dict.fromkeys([*(name for names in types.values() for name in names), YEAR_ENDS])
        window = {"period1": stamp(2016), "period2": stamp(date.today().year + 1)}
        params = {"symbol": dashed_class(symbol), "type": ",".join(wanted), **window}
        missing = f"The {title} of {symbol} ({period}) was not found at Yahoo."
        path = "ws/fundamentals-timeseries/v1/finance/timeseries"
        series, source = self._get(path, symbol, params, DAY, missing)
        points: Points = defaultdict(dict)
        for one in series:
            for name in one.keys() & wanted.keys():
                for point in filter(None, one[name] or []):
                    if _value(point) is not None:
                        points[_month_end(point["asOfDate"])][name] = point
        year_end = max((day for day in points if YEAR_ENDS in points[day]), default=None)
        rows = [
            {"key": _key(period, day, year_end), "period_end": day, **figures}
            for day in sorted(points, reverse=True)
            if (figures := _figures(points[day], types))
        ][:limit]
        if not rows:
            raise NotFound(missing)
        source.as_of, currency = rows[0]["period_end"], rows[0]["currency"]
        money = currency if all(row["currency"] == currency for row in rows) and currency else "{currency}"
        return Result(
            title=f"{symbol} {title}",
            values={"symbol": symbol, "currency": currency},
            rows=rows,
            units=units_of(lines, money),
            source=source,
            notes=list(NOTES),
        )


def _type(prefix: str, name: str) -> str:
    return f"{name}_{CODE_SUFFIXES[prefix]}" if name.startswith("EQ") else prefix + name


def _value(point: dict[str, Any]) -> float | None:
    return (point.get("reportedValue") or point.get("restatedValue") or {}).get("raw")


def _month_end(day: str) -> str:
    """The nearest one, so that lines under names and under codes meet in one row."""
    return str((date.fromisoformat(day) + timedelta(days=16)).replace(day=1) - timedelta(days=1))


def _figures(points: dict[str, dict[str, Any]], types: dict[str, list[str]]) -> Row | None:
    """None for the oldest periods, of which Yahoo keeps a stray line or two and none of the totals."""
    found = {field: next((points[name] for name in names if name in points), None) for field, names in types.items()}
    totals = list(filter(None, map(found.get, ("revenue", "total_assets", "operating_cash_flow", "net_income"))))
    if not totals:
        return None
    currency = next(filter(None, (total.get("currencyCode") for total in totals)), None)
    row: Row = {"currency": currency}
    for field, point in found.items():
        comparable = point and (MEASURES[field].unit == "shares" or point.get("currencyCode", currency) == currency)
        value = _value(point) if point and comparable else None
        row[field] = -value if value and MEASURES[field].paid else value
    return row


def _key(period: str, day: str, year_end: str | None) -> str:
    """With no year end known, a quarter cannot be named and its date stands in."""
    end = date.fromisoformat(day)
    if period == "annual":
        return Period(end.year).key
    if year_end is None:
        return day
    last_month = date.fromisoformat(year_end).month
    quarter = (end.month - last_month - 1) % 12 // 3 + 1
    return Period(end.year + (end.month > last_month), quarter, trailing=period == "ttm").key
