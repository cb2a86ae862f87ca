"""A provider of made-up statements and a price, for what is worked out from them. Sums are in dollars."""

from agent.evidence.result import Result, Source
from agent.market.prices import quote_result
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from sandbox.vocabulary.measures import units_of

LINES = {
    "income_statement": {"revenue": 1_000, "operating_income": 150, "ebitda": 200, "net_income": 100}
    | {"eps_diluted": 2.0, "shares_diluted": 50},
    "balance_sheet": {"cash": 100, "total_debt": 400, "total_assets": 2_000, "total_equity": 800},
    "cash_flow": {"operating_cash_flow": 180, "capital_expenditure": 60, "free_cash_flow": 120},
}


class Steady:
    """Every company has the same two years, and a price of 40.

    `doubtful` gives the reason by symbol, year and line, and `balances` are further lines of the balance sheet.
    """

    name = "steady"

    def __init__(self, doubtful=None, **balances):
        self.doubtful, self.balances = doubtful or {}, balances

    def quote(self, symbol):
        known = {"symbol": symbol, "price": 40, "currency": "USD"}
        return quote_result(known, "USD", Source(provider=self.name, as_of="2025-03-03"), [])

    def income_statement(self, symbol, period, limit):
        return self._statement(symbol, LINES["income_statement"])

    def balance_sheet(self, symbol, period, limit):
        return self._statement(symbol, LINES["balance_sheet"] | self.balances)

    def cash_flow(self, symbol, period, limit):
        return self._statement(symbol, LINES["cash_flow"])

    def _statement(self, symbol, lines):
        rows = []
        for year in (2024, 2023):
            doubts = {line: why for line in lines if (why := self.doubtful.get((symbol, year, line)))}
            row = {"key": f"FY{year}", "period_end": f"{year}-12-31", **lines}
            rows.append(row | {"doubtful": doubts} if doubts else row)
        values, source = {"symbol": symbol, "currency": "USD"}, Source(provider=self.name)
        return Result(title=f"{symbol} accounts", values=values, rows=rows, units=units_of(lines, "USD"), source=source)


def context_with(*providers, as_of=None):
    market = Market(as_of)
    market.providers = list(providers)
    return new_context(market)
