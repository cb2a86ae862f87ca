"""A company's three statements, joined period by period."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date

from agent.analysis.data import DataSource
from agent.evidence.result import Result, Row, ToolError
from sandbox.vocabulary.doubts import DOUBTFUL, doubts_in, joined, passed_on, with_doubts
from sandbox.vocabulary.formulas import averaged_in, rests_on
from sandbox.vocabulary.notes import distinct, of_kind

PERIODS_IN_A_YEAR = {"annual": 1, "quarter": 4, "ttm": 4}
# Providers differ by a few days on when a period ended: some move it to the month's end.
SAME_PERIOD_DAYS = 20


@dataclass
class Accounts:
    """`rows` are newest first, each holding the fields of all three statements."""

    period: str
    income: Result
    rows: list[Row]
    balance: Result | None = None
    others: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def currency(self) -> str | None:
        return self.income.values.get("currency")

    @property
    def company_kind(self) -> str | None:
        return self.income.values.get("company_kind")

    @property
    def periods_a_year(self) -> int:
        return 4 if self.period == "quarter" else 1

    def before(self, row: Row, years: float) -> Row:
        """The row that ended so many years earlier, or an empty one."""
        return _nearest(self.rows, row["period_end"], round(365.25 * years))

    def caveats(self, rows: Mapping[str, Row], fields: Collection[str]) -> list[str]:
        """The statements' notes, passed on to those of a result's `fields` that rest on a noted figure.

        `rows` gives the period behind each of the result's keys.
        """
        notes = [note for result in (self.income, *self.others) for note in result.notes]
        consumed = {line for name in fields for line in rests_on(name)}
        passed_on = [
            note.narrowed(consumed).but(fields=[name], rows=[key])
            for note in of_kind(notes, "caveat")
            for name in fields
            if note.is_about(*rests_on(name))
            for key, row in rows.items()
            if not note.rows or row["key"] in note.rows or self._compared_with(row, name).get("key") in note.rows
        ]
        return distinct([*self.notes, *of_kind(notes, "fallback", "stale"), *passed_on])

    def doubt(self, row: Row, name: str) -> str:
        """The checks that were failed by the lines behind this field, in any period that it reads."""
        earlier = self._compared_with(row, name)
        read = [(row, line) for line in sorted(rests_on(name))]
        read += [(earlier, line) for line in sorted(averaged_in(name) or rests_on(name))]
        return joined(passed_on(line, each["key"], why) for each, line in read if (why := doubts_in(each).get(line)))

    def marked(self, computed: Row, row: Row) -> Row:
        """What was computed from this period's row, with the doubts of the lines behind it."""
        return with_doubts(computed, {name: self.doubt(row, name) for name in computed})

    def _compared_with(self, row: Row, name: str) -> Row:
        """The earlier period that a growth rate or an average balance reads too."""
        if growth := re.search(r"_growth$|_cagr_(\d+)y$", name):
            return self.before(row, int(growth[1] or 1))
        return self.before(row, 1 / self.periods_a_year) if averaged_in(name) else {}


def load_accounts(context: DataSource, symbol: str, period: str, limit: int, years_before: int = 1) -> Accounts:
    count = min(limit + years_before * PERIODS_IN_A_YEAR[period], 100)
    income = context.call("get_income_statement", symbol=symbol, period=period, limit=count).result
    if not income.rows:
        raise ToolError(f"There are no {period} statements for {symbol}.")
    accounts = Accounts(period, income, _in_one_currency(income))
    if len(accounts.rows) < len(income.rows):
        accounts.notes.append("Periods that were reported in another currency are left out.")
    for tool, name in (("get_balance_sheet", "balance sheet"), ("get_cash_flow", "cash flow statement")):
        try:
            result = context.call(tool, symbol=symbol, period=period, limit=count).result
        except ToolError as failure:
            accounts.notes.append(f"Whatever needs the {name} is left empty. {failure}")
            continue
        if result.values.get("currency") != accounts.currency:
            accounts.notes.append(f"The {name} is in another currency than the income statement, and is not used.")
            continue
        accounts.others.append(result)
        accounts.balance = result if tool == "get_balance_sheet" else accounts.balance
        accounts.rows = [_merged(_nearest(result.rows, row["period_end"], 0), row) for row in accounts.rows]
    return accounts


def days_from(earlier: str, later: str) -> int:
    return (date.fromisoformat(later[:10]) - date.fromisoformat(earlier[:10])).days


def _merged(added: Row, row: Row) -> Row:
    """A line that both statements have is the row's own, and so is any doubt about it."""
    doubts = {name: why for name, why in doubts_in(added).items() if name not in row}
    return with_doubts(added | row | {DOUBTFUL: doubts_in(row)}, doubts)


def _in_one_currency(statement: Result) -> list[Row]:
    currency = statement.values.get("currency")
    return [row for row in statement.rows if row.get("currency", currency) == currency]


def _nearest(rows: list[Row], day: str, days_before: int) -> Row:
    return next((row for row in rows if abs(days_from(row["period_end"], day) - days_before) <= SAME_PERIOD_DAYS), {})
