import pytest

from agent.evidence.result import ToolError
from tests.support.market import run
from tests.support.mirror import on_recordings
from tests.support.sec import FILER, column, fact, serve_documents, serve_facts, serve_filings

pytestmark = pytest.mark.usefixtures("sec")
YEARS = {"NVDA": 2025, "AAPL": 2024}
ACCESSION = "0000000007-24-000001"
PROSE = "<p>" + "The company sells things. " * 100 + "</p>"


def text(result):
    return "\n\n".join(passage.text for passage in result.passages)


def annual_report(mirror, **documents):
    serve_filings(mirror, (ACCESSION, "10-K", "2024-02-20", "2023-12-31", "main.htm"))
    serve_documents(mirror, **documents)


@on_recordings
@pytest.mark.parametrize(
    ("symbol", "item", "opens", "closes"),
    [
        ("NVDA", "1A", "Item 1A. Risk Factors", "to take other corporate actions they desire."),
        ("NVDA", "7", "Item 7. Management's Discussion", "new and recently issued accounting pronouncements."),
        ("NVDA", "8", "Item 8. Financial Statements", "Represents sales returns."),
        ("AAPL", "1A", "Item 1A. Risk Factors", "investor confidence and employee retention."),
        ("AAPL", "7", "Item 7. Management’s Discussion", "financial condition and operating results."),
        ("AAPL", "8", "Item 8. Financial Statements", "November 1, 2024"),
    ],
)
def test_an_item_runs_from_its_heading_to_its_last_words(symbol, item, opens, closes):
    found = text(run("read_filing", symbol=symbol, fiscal_year=YEARS[symbol], item=item))
    assert found.startswith(opens)
    assert found.endswith(closes)
    assert not [
        line for line in found.splitlines()[1:] if line.startswith(("Item ", "Table of Contents", "Apple Inc. |"))
    ]


@on_recordings
def test_item_8_follows_its_pointer_to_the_statements():
    result = run("read_filing", symbol="NVDA", fiscal_year=2025, item=8)
    assert "| Revenue | $130,497 | $60,922 | $26,974 |" in text(result)
    assert "Note 16 - Segment Information" in text(result)
    assert "Exhibit Description" not in text(result)
    assert "points to a later part" in result.notes[0]
    origin = result.passages[-1].origin
    assert (origin.form, origin.accession, origin.filed) == ("10-K", "0001045810-25-000023", "2025-02-26")
    assert origin.url.endswith("/nvda-20250126.htm")


@on_recordings
def test_a_table_comes_whole_with_its_columns_and_units():
    result = run("read_filing", symbol="AAPL", fiscal_year=2024, query="net sales by category iPhone Mac", limit=1)
    assert "| iPhone | $201,183 | —% | $200,583 | (2)% | $205,489 |" in text(result)
    assert "| Total net sales | $391,035 |" in text(result)
    assert "(dollars in millions)" in text(result)


@on_recordings
@pytest.mark.parametrize(
    ("symbol", "query", "answer"),
    [
        ("NVDA", "how many employees", "36,000 employees"),
        ("AAPL", "headcount", "164,000 full-time"),
        ("NVDA", "revenue by geographic region", "| Singapore"),
        ("AAPL", "share buybacks", "$95.0 billion"),
        ("AAPL", "SG&A", "26,097"),
        ("AAPL", "services growth drivers", "Services net sales increased"),
        ("NVDA", "backlog RPO", "remaining performance obligations"),
    ],
)
def test_a_query_finds_its_answer_among_the_first_three_passages(symbol, query, answer):
    assert answer in text(run("read_filing", symbol=symbol, fiscal_year=YEARS[symbol], query=query, limit=3))


@on_recordings
@pytest.mark.parametrize(
    ("typed", "item"),
    [("1", "1"), ("Part II, Item 1", "II-1"), ("item 1a", "II-1A"), ("MD&A", "2"), ("risk_factors", "II-1A")],
)
def test_the_parts_of_a_quarterly_report_are_told_apart(typed, item):
    assert run("read_filing", symbol="NVDA", fiscal_year=2026, quarter=2, item=typed).values["item"] == item


@on_recordings
def test_the_default_is_an_outline_of_the_latest_annual_report_known():
    result = run("read_filing", "2025-06-01", symbol="NVDA")
    assert (result.values["filed"], column(result, "title")["1C"]) == ("2025-02-26", "Cybersecurity")


@on_recordings
def test_a_missing_item_lists_those_that_there_are():
    with pytest.raises(ToolError, match="It has: 1, 1A, 1B"):
        run("read_filing", symbol="AAPL", fiscal_year=2024, item="99")


def test_a_document_name_cannot_leave_its_filing():
    with pytest.raises(ToolError, match="document"):
        run("read_filing", symbol="NVDA", document="../other.htm")


def test_contents_running_headers_and_cross_references_are_not_headings(sec):
    contents = "<p>Item 1. Business</p><p>Item 1A. Risk Factors</p><p>Item 2. Properties</p>"
    risks = f"<table><tr><td>ITEM&nbsp;1A.</td><td>RISK FACTORS</td></tr></table>{PROSE}<p>Item 1A</p>"
    risks += "<p>Item 2 of this report lists our sites.</p><p>The last risk.</p>"
    annual_report(sec, main=f"{contents}<p>Item 1. Business</p>{PROSE}{risks}<p>Item 2. Properties</p>{PROSE}")
    found = text(run("read_filing", symbol=FILER, item="1A"))
    assert (found[:21], found[-14:]) == ("ITEM 1A. RISK FACTORS", "The last risk.")


def test_a_pointer_is_followed_into_the_annual_report_exhibit(sec):
    main = "<p>Item 7. Management's Discussion and Analysis</p><p>See the Annual Report.</p><p>Item 9. Changes</p>"
    discussion = f"<h2>Management's Discussion and Analysis</h2>{PROSE}<p>Sales rose.</p>"
    annual_report(sec, main=main, ex13=f"{PROSE}{discussion}<h2>Report of Independent Registered Firm</h2>{PROSE}")
    result = run("read_filing", symbol=FILER, item="7")
    assert text(result).endswith("Sales rose.")
    assert result.passages[-1].origin.url.endswith("/ex13.htm")


def test_an_8k_leads_with_its_earnings_release(sec):
    serve_filings(sec, (ACCESSION, "8-K", "2024-02-20", "2024-02-20", "main.htm"))
    release = "<p>Revenue was $22.1 billion<sup>1</sup>.</p><p style='display:none'>Hidden.</p>"
    serve_documents(sec, main="<p>Item 2.02 Results of Operations</p><p>See the exhibit.</p>", q4pr=release)
    assert text(run("read_filing", symbol=FILER, form="8-K")).startswith("Revenue was $22.1 billion (1).\n\nItem 2.02")
    alone = run("read_filing", symbol=FILER, accession=ACCESSION.replace("-", ""), document="q4pr.htm")
    assert text(alone) == "Revenue was $22.1 billion (1)."


def test_an_8k_whose_main_document_is_lost_still_gives_its_release(sec):
    serve_filings(sec, (ACCESSION, "8-K", "2024-02-20", "2024-02-20", "main.htm"))
    serve_documents(sec, q4pr="<p>Revenue was $22.1 billion.</p>")
    result = run("read_filing", symbol=FILER, form="8-K")
    assert text(result) == "Revenue was $22.1 billion."
    assert any(note.startswith("Only the exhibits") for note in result.notes)


def test_a_retailers_fiscal_year_selects_the_report_that_it_calls_so(sec):
    later = ("0000000007-25-000001", "10-K", "2025-03-20", "2025-02-02", "main.htm")
    serve_filings(sec, later, (ACCESSION, "10-K", "2024-03-13", "2024-01-28", "main.htm"), fiscalYearEnd="0201")
    serve_facts(sec, fact("Revenues", "2023-01-30/2024-01-28", 5, "2024-03-13", fy=2023, fp="FY"))
    serve_documents(sec, main=PROSE)
    assert run("read_filing", symbol=FILER, fiscal_year=2024).values["period_end"] == "2025-02-02"


def test_a_plain_text_filing_keeps_its_layout(sec):
    serve_filings(sec, ("0000000007-97-000001", "10-K405", "1997-03-01", "1996-12-31", ""))
    body = "ITEM 1.  BUSINESS\n\nSales      10    12\nCosts       4     5\n\nITEM 2.  PROPERTIES\n\nOne plant."
    sec.override("data/7/0000000007-97-000001.txt", body, content_type="text/plain")
    assert text(run("read_filing", symbol=FILER, item="1")).endswith("Sales      10    12\nCosts       4     5")
