"""The capabilities that EDGAR answers."""

from __future__ import annotations

import json
from datetime import date
from functools import cached_property, lru_cache, partial

from agent.evidence.result import Result, Source
from agent.market.errors import NotFound, Unsupported
from agent.market.provider import Provider
from agent.market.sec import changes, filing_tables, filings, holdings, insiders, reader, search, xbrl
from agent.market.sec.as_filed import figures_as_filed
from agent.market.sec.as_reported import statement_as_reported
from agent.market.sec.books import Books
from agent.market.sec.client import RATE, Edgar
from agent.market.sec.companies import Company, find_company, search_companies
from agent.market.sec.facts import Facts
from agent.market.sec.gaps import whole_statement
from agent.market.sec.segments.axes import By
from agent.market.sec.segments.result import revenue_by_member, segments


class Sec(Provider):
    name = "sec"
    rate = RATE

    @cached_property
    def _edgar(self) -> Edgar:
        return Edgar(self.config, self.as_of)

    def income_statement(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return self._statement("income_statement", symbol, period, limit)

    def balance_sheet(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return self._statement("balance_sheet", symbol, period, limit)

    def cash_flow(self, symbol: str, period: str = "annual", limit: int = 5) -> Result:
        return self._statement("cash_flow", symbol, period, limit)

    def income_as_reported(self, symbol: str, period: str, limit: int) -> Result:
        return statement_as_reported(self._filer(symbol), "income_statement", period, limit)

    def balance_sheet_as_reported(self, symbol: str, period: str, limit: int) -> Result:
        return statement_as_reported(self._filer(symbol), "balance_sheet", period, limit)

    def cash_flow_as_reported(self, symbol: str, period: str, limit: int) -> Result:
        return statement_as_reported(self._filer(symbol), "cash_flow", period, limit)

    def figures_as_filed(self, symbol: str) -> Result:
        books, company, source = self._open_books(symbol)
        return figures_as_filed(self._edgar.company_facts(company.cik, company.symbol).body, books, company, source)

    def segments(self, symbol: str, by: By, period: str, limit: int) -> Result:
        return segments(self._filer(symbol), by, period, limit)

    def revenue_by_product(self, symbol: str, period: str, limit: int) -> Result:
        """By segment, for a company that tags no products."""
        try:
            return revenue_by_member(self._filer(symbol), "product", period, limit)
        except NotFound:
            return revenue_by_member(self._filer(symbol), "segment", period, limit)

    def revenue_by_region(self, symbol: str, period: str, limit: int) -> Result:
        return revenue_by_member(self._filer(symbol), "geography", period, limit)

    def symbol_search(self, query: str, limit: int = 10) -> Result:
        return search_companies(self._edgar, query, limit)

    def profile(self, symbol: str) -> Result:
        return filings.profile(self._filer(symbol))

    def filing_list(self, symbol: str, form: str | None, start: date | None, end: date | None, limit: int) -> Result:
        return filings.list_filings(self._filer(symbol), form, start, end, limit)

    def filing_documents(self, symbol: str, accession: str) -> Result:
        return filings.list_documents(self._filer(symbol), accession)

    def filing_text(
        self,
        symbol: str,
        item: str | None,
        query: str | None,
        form: str | None,
        fiscal_year: int | None,
        quarter: int | None,
        accession: str | None,
        document: str | None,
        limit: int,
    ) -> Result:
        filer = self._filer(symbol)
        filing = self._filing(filer, form, fiscal_year, quarter, accession)
        return reader.read(filer, filing, document, item, query, limit, partial(self._year_offset, filer))

    def filing_table(
        self,
        symbol: str,
        query: str,
        form: str | None,
        fiscal_year: int | None,
        quarter: int | None,
        accession: str | None,
        document: str | None,
    ) -> Result:
        filer = self._filer(symbol)
        offset = partial(self._year_offset, filer)
        filing = self._filing(filer, form, fiscal_year, quarter, accession, prefer_results=True)
        return filing_tables.best_table(filer, filing, document, query, offset)

    def filing_changes(
        self, symbol: str, item: str, form: str | None, fiscal_year: int | None, quarter: int | None, limit: int
    ) -> Result:
        filer = self._filer(symbol)
        return changes.compare(filer, self._filing(filer, form, fiscal_year, quarter, None), item, limit)

    def filing_search(
        self, query: str, symbol: str | None, form: str | None, start: date | None, end: date | None, limit: int
    ) -> Result:
        company = find_company(self._edgar, symbol) if symbol else None
        return search.search_filings(self._edgar, query, company, form, start, end, limit)

    def insider_trades(self, symbol: str, start: date | None, end: date | None, limit: int) -> Result:
        return insiders.insider_trades(self._filer(symbol), start, end, limit)

    def manager_holdings(self, manager: str, quarter_end: date | None) -> Result:
        return holdings.holdings(holdings.find_manager(self._edgar, manager), quarter_end)

    def xbrl_concept(self, symbol: str, concept: str, period: str, limit: int) -> Result:
        books, company, source = self._open_books(symbol)
        return xbrl.concept_history(books, company, concept, period, limit, source)

    def xbrl_concept_search(self, symbol: str, query: str, limit: int) -> Result:
        books, company, source = self._open_books(symbol)
        return xbrl.search_concepts(books, company, query, limit, source)

    def xbrl_frame(self, concept: str, period: str, unit: str, symbols: list[str], limit: int) -> Result:
        if self.as_of:
            raise Unsupported("A frame holds the latest restatement of each figure, with no filing dates.")
        companies = [find_company(self._edgar, symbol) for symbol in symbols]
        return xbrl.frame(self._edgar, concept, period, unit, companies, limit)

    def _statement(self, kind: str, symbol: str, period: str, limit: int) -> Result:
        books, company, source = self._open_books(symbol)
        return whole_statement(self._edgar, company, books, kind, period, limit, source)

    def _open_books(self, symbol: str) -> tuple[Books, Company, Source]:
        company = find_company(self._edgar, symbol)
        reply = self._edgar.company_facts(company.cik, company.symbol)
        source = reply.source("sec", self.as_of.isoformat() if self.as_of else None)
        return _books(reply.body, self._edgar.cutoff), company, source

    def _filer(self, symbol: str) -> filings.Filer:
        return filings.Filer(self._edgar, find_company(self._edgar, symbol))

    def _filing(
        self,
        filer: filings.Filer,
        form: str | None,
        year: int | None,
        quarter: int | None,
        accession: str | None,
        prefer_results: bool = False,
    ) -> filings.Filing:
        if accession:
            return filer.filing(accession)
        if (quarter or prefer_results) and filings.form_names(form or "") == {"8-K"}:
            if release := filing_tables.earnings_release(filer, year, quarter, partial(self._year_offset, filer)):
                return release
            if quarter:
                raise NotFound(f"Not found: {filer.name} has no earnings release for that quarter.")
        return reader.choose_filing(filer, form, year, quarter, self._year_offset(filer) if year else 0)

    def _year_offset(self, filer: filings.Filer) -> int:
        """Only a year that ends early in the calendar can be named for the year before, as retailers' often are."""
        if (filer.record.get("fiscalYearEnd") or "1231") >= "0710":
            return 0
        try:
            years = self._open_books(filer.company.symbol)[0].years
        except NotFound:
            return 0
        return years[-1].number - years[-1].calendar_year if years else 0


@lru_cache(maxsize=4)
def _books(body: bytes, cutoff: str) -> Books:
    """A question asks for several statements of one company, and parsing its facts is most of the work."""
    return Books(Facts(json.loads(body), cutoff))
