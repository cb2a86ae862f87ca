"""A provider of made-up listed companies, with seven fiscal years and daily prices. Sums are in dollars."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from agent.evidence.result import Result, Source
from agent.market.errors import NotFound
from agent.market.prices import quote_result
from sandbox.vocabulary.measures import units_of
from tests.support.statements import context_with

MILLION = 1_000_000


@dataclass
class Listed:
    """Lines are in millions, and those of the last year. `growth` shrinks the flows of each year before it.

    The price was `earlier_price` until a week before `last_day`. `estimates` are of EPS for the next two years.
    """

    price: float = 40
    shares: float = 50
    revenue: float = 1_000
    ebitda: float = 200
    net_income: float = 100
    free_cash_flow: float = 120
    total_debt: float = 400
    cash: float = 100
    growth: float = 0
    year_end: str = "2024-12-31"
    last_day: str = "2025-09-02"
    earlier_price: float | None = None
    price_currency: str = "USD"
    kind: str | None = None
    estimates: tuple = ()
    doubtful: dict = field(default_factory=dict)


class Exchange:
    name = "exchange"

    def __init__(self, companies):
        self.companies = companies

    def quote(self, symbol):
        company = self.companies[symbol]
        known = {"symbol": symbol, "price": company.price, "currency": company.price_currency}
        return quote_result(known, company.price_currency, Source(provider=self.name, as_of=company.last_day), [])

    def price_history(self, symbol, start, end):
        company = self.companies[symbol]
        last = date.fromisoformat(company.last_day)
        rows = [
            {"key": str(last - timedelta(back)), "close": (back > 7 and company.earlier_price) or company.price}
            for back in range((last - start).days, -1, -1)
        ]
        values = {"symbol": symbol, "currency": company.price_currency}
        return Result(title=f"{symbol} prices", values=values, rows=rows, source=Source(provider=self.name))

    def estimate_revisions(self, symbol):
        company = self.companies[symbol]
        if not company.estimates:
            raise NotFound("No estimates.")
        rows = [
            {"key": key, "period_end": _year_end(company, ahead), "currency": "USD", "eps": eps}
            for ahead, key, eps in zip((1, 2), ("current_year", "next_year"), company.estimates, strict=True)
        ]
        source = Source(provider=self.name, retrieved_at=company.last_day)
        return Result(title=f"{symbol} estimates", rows=rows, units={"eps": "{currency}/share"}, source=source)

    def income_statement(self, symbol, period, limit):
        return self._statement(symbol, ("revenue", "ebitda", "net_income"))

    def balance_sheet(self, symbol, period, limit):
        return self._statement(symbol, ("total_debt", "cash"), flows=False)

    def cash_flow(self, symbol, period, limit):
        return self._statement(symbol, ("free_cash_flow",))

    def _statement(self, symbol, lines, flows=True):
        company, rows = self.companies[symbol], []
        for back in range(7):
            end, scale = _year_end(company, -back), MILLION / (1 + company.growth * flows) ** back
            row = {"key": f"FY{end[:4]}", "period_end": end} | {line: getattr(company, line) * scale for line in lines}
            if "net_income" in row:
                shares = company.shares * MILLION
                row |= {"shares_diluted": shares, "eps_diluted": row["net_income"] / shares}
            doubts = {line: why for line, why in company.doubtful.items() if line in row and not back}
            rows.append(row | {"doubtful": doubts} if doubts else row)
        values = {"symbol": symbol, "currency": "USD", "company_kind": company.kind}
        source = Source(provider=self.name)
        return Result(
            title=f"{symbol} accounts", values=values, rows=rows, units=units_of(rows[0], "USD"), source=source
        )


def _year_end(company, ahead):
    return f"{int(company.year_end[:4]) + ahead}{company.year_end[4:]}"


def on_exchange(**companies):
    return context_with(Exchange(companies))


def compared(**companies):
    """The context, and the evidence of a comparison."""
    context = on_exchange(**companies)
    return context, context.run("compare_companies", {"symbols": list(companies)})
