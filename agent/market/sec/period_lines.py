"""The tagged lines of all three statements for one period, so that each can be checked against the others."""

from __future__ import annotations

from functools import cached_property

from agent.market.sec.books import Books
from agent.market.sec.figures import Figure
from agent.market.sec.periods import FiscalYear


class PeriodLines:
    """Call it with a line's name in `concepts.py`. Flows are for a quarter, or else for the twelve months that end
    with it. Balances are at its end."""

    def __init__(self, books: Books, year: FiscalYear, quarter: int, is_quarter: bool) -> None:
        self.books, self.year, self.quarter, self.is_quarter = books, year, quarter, is_quarter
        self.end = year.ends[quarter]
        self._found: dict[str, Figure | None] = {}

    def __call__(self, line: str) -> Figure | None:
        if line not in self._found:
            self._found[line] = self._find(line) if self.books.facts.line(line) else None
        return self._found[line]

    def each(self, *lines: str) -> list[Figure | None]:
        return [self(line) for line in lines]

    @cached_property
    def last_year_end(self) -> PeriodLines | None:
        return PeriodLines(self.books, self.year.previous, 4, is_quarter=False) if self.year.previous else None

    def beside_assets(self, line: str) -> Figure | None:
        """A balance as given in the filing that last gave total assets. A later one may restate equity alone."""
        assets = self("total_assets")
        versions = self.books.facts.line(line).get((self.end, 0), ())
        same = [fact for fact in versions if assets and fact.accession == assets.terms[0][1].accession]
        return Figure.of(same[0]) if same else None

    def _find(self, line: str) -> Figure | None:
        read = self.books.quarter if self.is_quarter else self.books.trailing
        return self.books.reported(line, (self.end, 0)) or read(line, self.year, self.quarter)
