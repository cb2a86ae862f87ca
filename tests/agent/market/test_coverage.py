"""An answer that falls short is a reason to ask the next provider, whose answer stands only if it is better."""

from datetime import date

import pytest

from agent.evidence.result import Result, Source
from agent.market.errors import NotFound
from tests.support.fmp import Fmp
from tests.support.sec import Company, Filing, serve_companies
from tests.support.statements import context_with
from tests.support.yahoo import serve_chart


class Years:
    def __init__(self, name, years):
        self.name, self.years, self.asked = name, sorted(years, reverse=True), False

    def income_statement(self, symbol, period, limit):
        self.asked = True
        if not self.years:
            raise NotFound("No such company.")
        rows = [{"key": f"FY{year}", "period_end": f"{year}-12-31"} for year in self.years[:limit]]
        return Result(rows=rows, source=Source(provider=self.name))


@pytest.mark.parametrize(
    ("first", "second", "chosen", "asked"),
    [
        (range(2020, 2025), range(2010, 2025), "first", False),
        (range(2023, 2025), range(2010, 2025), "second", True),
        (range(2010, 2024), range(2023, 2025), "second", True),
        (range(2023, 2025), range(2010, 2024), "first", True),
        (range(2023, 2025), range(2023, 2025), "first", True),
        (range(2023, 2025), [], "first", True),
    ],
    ids=["whole", "short", "overdue", "longer but older", "no better", "nothing"],
)
def test_the_better_answer_stands(first, second, chosen, asked):
    providers = Years("first", first), Years("second", second)
    result = context_with(*providers, as_of=date(2025, 9, 1)).run("get_income_statement", {"symbol": "X"}).result
    assert (result.source.provider, providers[1].asked) == (chosen, asked)
    assert [note.kind for note in result.notes] == ["fallback"] * (chosen == "second")


def test_a_key_capped_at_five_rows_keeps_the_five_year_growth_rate(mirror, monkeypatch):
    years = range(2024, 2017, -1)
    revenues = [100 * 2 ** (year - 2018) for year in years]
    filing = Filing("0000000007-25-000001", "10-K", "2025-02-20", "2024-12-31", fiscal="FY2024")
    filing = filing.table([f"{year}-01-01/{year}-12-31" for year in years], Revenues=revenues)
    serve_companies(mirror, Company("OSTR", 7, "Ostra", [filing]))
    fmp = Fmp(mirror, monkeypatch)
    monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,sec")
    records = [
        {
            "date": f"{year}-12-31",
            "fiscalYear": str(year),
            "period": "FY",
            "reportedCurrency": "USD",
            "revenue": sales * 1e6,
        }
        for year, sales in zip(years[:5], revenues, strict=False)
    ]
    fmp.answer("income-statement", records)
    assert fmp.run("get_financial_growth", symbol="OSTR").values["revenue_cagr_5y"] == pytest.approx(1)


def test_prices_that_leave_out_dividends_give_way_to_those_that_count_them(mirror, monkeypatch):
    fmp = Fmp(mirror, monkeypatch)
    monkeypatch.setenv("VQUANT_PROVIDERS", "fmp,yahoo")
    fmp.answer("historical-price-eod/full", [{"date": "2025-02-14", "close": 50}])
    serve_chart(mirror, "OSTR", {"2025-02-14": 50})
    assert fmp.run("get_price_history", symbol="OSTR").rows[0]["adj_close"] == 50


def test_fmp_gives_the_lines_of_adjusted_net_debt(mirror, monkeypatch):
    fmp = Fmp(mirror, monkeypatch)
    lines = {"longTermInvestments": 9, "capitalLeaseObligations": 7, "preferredStock": 5, "minorityInterest": 3}
    fmp.answer("balance-sheet-statement", [{"date": "2024-12-31", "fiscalYear": "2024", "period": "FY", **lines}])
    row = fmp.run("get_balance_sheet", symbol="OSTR").rows[0]
    names = ("long_term_investments", "lease_liabilities", "preferred_stock", "minority_interest")
    assert [row[name] for name in names] == [9, 7, 5, 3]
