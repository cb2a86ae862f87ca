"""SEC filings: lists, text, search, insiders, 13F holdings and XBRL concepts."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from agent.evidence.result import Result
from agent.market import files
from agent.market.symbols import Symbol
from agent.tools.arguments import SymbolOrFile, check_dates
from agent.tools.catalogue.prices import checked_ticker
from agent.tools.context import ToolContext
from agent.tools.registry import served, tool

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
Form = Annotated[str, Field(max_length=100, description="Such as 10-K, 10-Q, 8-K, DEF 14A")]
Accession = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\d{10}-?\d{2}-?\d{6}$")]
# A count in the pattern would compile every Unicode letter that many times over, which takes megabytes.
DocumentName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100, pattern=r"^\w[\w.-]*$")]
Item = Annotated[str, Field(max_length=100, coerce_numbers_to_str=True, description="Such as 1A, 7, 8 or a title")]
Concept = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^([a-z-]{2,12}:)?[A-Za-z][A-Za-z0-9]{1,250}$"),
    Field(description="Such as OperatingLeaseLiability or dei:EntityPublicFloat"),
]
Limit = Annotated[int, Field(ge=1, le=1000)]


@tool(
    "filings",
    core=True,
    available=served("filing_list"),
    keywords="SEC EDGAR 10-K 10-Q 8-K 20-F S-1 proxy DEF 14A annual quarterly report accession filed",
    keyed_by="member",
)
def list_filings(
    context: ToolContext,
    symbol: Symbol,
    form: Form | None = None,
    start: date | None = None,
    end: date | None = None,
    limit: Limit = 15,
) -> Result:
    """A company's SEC filings, newest first, by form and filing date. The key is the accession number."""
    check_dates(start, end)
    return context.market.ask("filing_list", symbol=symbol, form=form, start=start, end=end, limit=limit)


@tool(
    "filings",
    core=True,
    available=served("filing_text"),
    digest_limit=14_000,
    keywords="10-K 10-Q 8-K text section risk factors MD&A footnotes segments earnings press release guidance outlook "
    "non-GAAP adjusted reconciliation KPI proxy statement directors compensation exhibit prospectus merger",
)
def read_filing(
    context: ToolContext,
    symbol: Symbol,
    item: Item | None = None,
    query: Words | None = None,
    form: Form | None = None,
    fiscal_year: Annotated[int, Field(ge=1990, le=2200)] | None = None,
    quarter: Annotated[int, Field(ge=1, le=4)] | None = None,
    accession: Accession | None = None,
    document: DocumentName | None = None,
    limit: Annotated[int, Field(ge=1, le=30, description="Passages for a query")] = 5,
) -> Result:
    """Text and tables of an SEC filing, by default the latest annual report: one item, or the best passages for a
    query. An item is long, so give a query that names every subject you need. An 8-K comes with its exhibits, and
    with fiscal_year and quarter it is that quarter's earnings release."""
    return context.market.ask(
        "filing_text",
        symbol=symbol,
        item=item,
        query=query,
        form=form,
        fiscal_year=fiscal_year,
        quarter=quarter,
        accession=accession,
        document=document,
        limit=limit,
    )


@tool(
    "filings",
    core=True,
    available=served("filing_table"),
    keywords="printed table cells KPI metrics debt schedule maturities non-GAAP reconciliation guidance targets "
    "earnings release proxy compensation pay footnote statement as printed",
)
def get_filing_table(
    context: ToolContext,
    symbol: SymbolOrFile,
    query: Annotated[Words, Field(description="Words of its title or lines")],
    form: Form | None = None,
    fiscal_year: Annotated[int, Field(ge=1990, le=2200)] | None = None,
    quarter: Annotated[int, Field(ge=1, le=4)] | None = None,
    accession: Accession | None = None,
    document: DocumentName | None = None,
) -> Result:
    """One table that an SEC filing or exhibit prints, as citable cells, by default from the latest annual report.
    form=8-K is the earnings release."""
    if attached := files.find_attachment(symbol.strip(), context.attachments):
        return files.filings.table(attached[0], context.attachments[attached[0]], query)
    return context.market.ask(
        "filing_table",
        symbol=checked_ticker(context, symbol),
        query=query,
        form=form,
        fiscal_year=fiscal_year,
        quarter=quarter,
        accession=accession,
        document=document,
    )


@tool(
    "filings",
    available=served("filing_documents"),
    keywords="exhibits attachments EX-99 contract agreement index",
    keyed_by="member",
)
def list_filing_documents(context: ToolContext, symbol: Symbol, accession: Accession) -> Result:
    """The documents and exhibits inside one SEC filing, by the names that read_filing takes."""
    return context.market.ask("filing_documents", symbol=symbol, accession=accession)


@tool(
    "filings",
    available=served("filing_search"),
    keywords="EDGAR full-text keyword phrase mention disclose companies",
    keyed_by="member",
)
def search_filings(
    context: ToolContext,
    query: Words,
    symbol: Symbol | None = None,
    form: Form | None = None,
    start: date | None = None,
    end: date | None = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 10,
) -> Result:
    """Search the full text of all SEC filings and exhibits since 2001. Put an exact phrase in double quotes."""
    check_dates(start, end)
    return context.market.ask("filing_search", query=query, symbol=symbol, form=form, start=start, end=end, limit=limit)


@tool(
    "insiders",
    available=served("insider_trades"),
    timeout=120,
    keywords="Form 4 insider buying selling transactions officers directors CEO CFO sold bought stock",
    keyed_by="member",
)
def get_insider_trades(
    context: ToolContext,
    symbol: Symbol,
    start: date | None = None,
    end: date | None = None,
    limit: Annotated[int, Field(ge=1, le=300, description="Filings to read")] = 20,
) -> Result:
    """Trades by a company's officers, directors and 10% owners from Form 4, by filing date, with totals bought and
    sold."""
    check_dates(start, end)
    return context.market.ask("insider_trades", symbol=symbol, start=start, end=end, limit=limit)


@tool(
    "institutions",
    available=served("manager_holdings"),
    keywords="13F hedge fund institutional investor portfolio positions owns stake largest holdings",
    keyed_by="member",
)
def get_fund_holdings_13f(
    context: ToolContext,
    manager: Annotated[Words, Field(description="Name, ticker or CIK")],
    quarter_end: date | None = None,
) -> Result:
    """What one investment manager held at a quarter's end, from its Form 13F: shares, value and weight of each
    position, largest first. The latest quarter by default."""
    return context.market.ask("manager_holdings", manager=manager, quarter_end=quarter_end)


@tool(
    "statements",
    available=served("xbrl_concept"),
    keywords="XBRL tag line item history leases backlog deferred revenue advertising tax dividends per share",
    keyed_by="period",
)
def get_xbrl_concept(
    context: ToolContext,
    symbol: Symbol,
    concept: Concept,
    period: Literal["annual", "quarter", "all"] = "annual",
    limit: Limit = 10,
) -> Result:
    """The history of any one figure that a company tags in its SEC reports, for lines that the three statements
    leave out. search_xbrl_concepts finds the concept's name."""
    return context.market.ask("xbrl_concept", symbol=symbol, concept=concept, period=period, limit=limit)


@tool(
    "statements",
    available=served("xbrl_concept_search"),
    keywords="XBRL tag name find line item us-gaap taxonomy",
    keyed_by="member",
)
def search_xbrl_concepts(context: ToolContext, symbol: Symbol, query: Words, limit: Limit = 15) -> Result:
    """Find the XBRL concepts that a company reports, by words of their name."""
    return context.market.ask("xbrl_concept_search", symbol=symbol, query=query, limit=limit)


@tool(
    "statements",
    available=served("xbrl_frame"),
    honours_as_of=False,
    keywords="XBRL frames cross-section rank all companies largest by line item",
    keyed_by="symbol",
)
def get_xbrl_frame(
    context: ToolContext,
    concept: Concept,
    period: Annotated[
        str,
        StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[Cc][Yy]\d{4}([Qq][1-4][Ii]?)?$"),
        Field(description="CY2024, CY2024Q1, or CY2024Q1I for a balance"),
    ],
    unit: Annotated[str, Field(pattern=r"^[A-Za-z]{3,12}(/shares?)?$")] = "USD",
    symbols: Annotated[list[Symbol], Field(max_length=100)] | None = None,
    limit: Annotated[int, Field(ge=1, le=20_000)] = 25,
) -> Result:
    """One XBRL concept across all SEC filers for a calendar period, ranked from the largest."""
    return context.market.ask(
        "xbrl_frame", concept=concept, period=period, unit=unit, symbols=symbols or [], limit=limit
    )
