"""get_filing_table, and the tables that read_filing and read_file return."""

import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.evidence.fields import Fields
from agent.evidence.result import ToolError
from agent.market import files
from agent.market.sec import documents
from agent.market.sec.tables import tagged
from tests.support.market import by_key, run
from tests.support.mirror import on_recordings
from tests.support.printed import Session, page, table
from tests.support.sec import FILER, filed_document, serve_documents, serve_filings

pytestmark = pytest.mark.usefixtures("sec")
ACCESSION = "0000000007-24-000001"
SEGMENTS = "<h3>Segments</h3><p>Results by segment were as follows (in millions):</p>" + table(
    "| 2023 | 2022",
    "North:",
    ">Net sales | $900 | $800",
    ">Operating income | 90 | (8)",
    "South:",
    ">Net sales | $500 | $450",
    ">Operating income | 50 | 45",
)
DEBT = "<h3>Debt maturities</h3><p>(in thousands)</p>" + table("| Principal", "2024 | $1,500", "Thereafter | 7,000")


def annual_report(mirror, **bodies):
    serve_filings(mirror, (ACCESSION, "10-K", "2024-02-20", "2023-12-31", "main.htm"), fiscalYearEnd="1231")
    serve_documents(mirror, **bodies)


def filed(mirror, shared, name, form, year_end):
    serve_filings(mirror, (ACCESSION, form, "2024-01-26", "", "main.htm"), fiscalYearEnd=year_end)
    serve_documents(mirror)
    mirror.override("/main.htm$", filed_document(shared, name), content_type="text/html")
    return lambda query: by_key(run("get_filing_table", symbol=FILER, form=form, query=query))


def test_a_cell_is_a_fact_with_its_member_period_unit_and_place(mirror):
    annual_report(mirror, main=DEBT + SEGMENTS)
    session = Session()
    result = session.call("get_filing_table", symbol=FILER, query="operating income by segment").result
    assert [(row["key"], row["label"], row["FY2022"]) for row in result.rows[:2]] == [
        ("north_net_sales", "Net sales", 800e6),
        ("north_operating_income", "Operating income", -8e6),
    ]
    fact = Fields(session.context.store.get).find("E1.FY2022[north_operating_income]")
    assert (fact.member, fact.period.key, fact.unit_name) == ("North › Operating income", "FY2022", "USD")
    assert (fact.entity, fact.measure.name) == (result.values["symbol"], "operating_income")
    assert fact.origin.url.endswith("/main.htm")
    assert fact.origin.place.model_dump(exclude_none=True) == {"table": 1, "row": 3, "cell": 6}


def test_indented_lines_that_add_up_are_parts_of_the_line_above():
    rows = ["Data Center | $115", ">Compute | 102", ">Networking | 13", "Gaming | 11", ">Total | $126"]
    session = Session(report=page("(in billions)", table("| Sales", *rows)))
    result = session.call("get_filing_table", symbol="report.html", query="sales").result
    assert [row.get("parent") for row in result.rows] == [None, "Data Center", "Data Center", None, None]
    assert "of which Compute" in session.report("![Sales](table:E1)").html


def test_the_next_best_tables_are_named_and_can_be_asked_for(mirror):
    annual_report(mirror, main=DEBT + SEGMENTS + SEGMENTS.replace("Segments", "Segments, recast"))
    assert '"#3" Segments, recast' in run("get_filing_table", symbol=FILER, query="segments").notes[-1]
    assert by_key(run("get_filing_table", symbol=FILER, query="#1"))["2024"]["principal"] == 1_500_000


@pytest.mark.parametrize(
    ("body", "query", "message"),
    [
        (SEGMENTS, "store openings by net region count", 'no table .* among them: "#1" Segments .* read_filing'),
        (SEGMENTS, "#4", "has the tables #1 to #1"),
        ("<p>Only words.</p>", "sales", "has no table of figures .* read_filing"),
        ("<table><tr><td><<<>>&#0;<tr", "sales", "has no table of figures"),
    ],
)
def test_no_such_table_is_said_with_a_way_forward(mirror, body, query, message):
    annual_report(mirror, main=body)
    with pytest.raises(ToolError, match=message):
        run("get_filing_table", symbol=FILER, query=query)


def test_a_document_past_the_limit_is_refused_before_it_is_parsed(mirror, monkeypatch):
    annual_report(mirror, main=SEGMENTS + " " * 2**21)
    monkeypatch.setattr(documents, "MAX_BYTES", 2**20)
    with pytest.raises(ToolError, match=r"main\.htm is 2 MB, past the limit of 1 MB.*statement tools"):
        run("get_filing_table", symbol=FILER, query="segments")


def test_a_scale_or_a_column_that_cannot_be_told_is_said_and_not_guessed():
    unscaled = "<h3>Bonds</h3>" + table("| Fair value", "Bonds | $1,234")
    astride = "<h3>Loans (in millions)</h3><table><tr><td></td><td>2024</td><td>2023</td></tr>"
    astride += '<tr><td>Loans</td><td>$5</td><td>$4</td></tr><tr><td>Fees</td><td colspan="2">7</td></tr></table>'
    session = Session(report=page(unscaled, astride))
    bonds, loans = (session.call("get_filing_table", symbol="report.html", query=q).result for q in ("bonds", "loans"))
    assert (bonds.rows[0]["fair_value"], bonds.rows[0]["doubtful"]) == (None, {"fair_value": "scale"})
    assert "scale" in bonds.notes[0]
    assert (loans.rows[1]["2024"], loans.rows[1]["2023"], list(loans.rows[1]["doubtful"].values())) == (
        None,
        None,
        ["column"],
    )
    assert session.statuses("Bonds were [$1,234M](ev:E1.fair_value[bonds]).") == ["unsourced"]


def test_a_tag_gives_the_scale_that_the_print_does_not_and_never_the_sign(mirror):
    resources = """<ix:header><ix:resources><xbrli:unit id="u"><xbrli:measure>iso4217:EUR</xbrli:measure></xbrli:unit>
    <xbrli:context id="c"><xbrli:instant>2023-12-31</xbrli:instant></xbrli:context></ix:resources></ix:header>"""
    tag = '(<ix:nonFraction id="f-1" name="us-gaap:Debt" contextRef="c" unitRef="u" scale="3">12</ix:nonFraction>)'
    annual_report(mirror, main=resources + table("| Amount", f"Debt | {tag}"))
    result = run("get_filing_table", symbol=FILER, query="debt")
    assert (result.rows[0]["amount"], result.units, result.cells["debt"]["amount"].period) == (
        -12_000,
        {"amount": "EUR"},
        "FY2023",
    )
    assert result.origins["debt"]["amount"].place.element == "f-1"


def test_statements_left_to_an_exhibit_are_found_there(mirror):
    annual_report(mirror, main="<h2>Item 8. Financial Statements</h2><p>See the annual report.</p>", ex13=SEGMENTS)
    assert run("get_filing_table", symbol=FILER, query="segments").values["document"] == "ex13.htm"


def test_an_8_k_is_the_earnings_release_of_the_quarter_asked_for(mirror):
    days = ["2024-08-09", "2024-07-25", "2024-04-25"]
    recent = {
        "accessionNumber": [f"0000000007-24-00000{n}" for n in (3, 2, 1)],
        "form": ["8-K"] * 3,
        "filingDate": days,
    }
    recent |= {"reportDate": days, "primaryDocument": ["main.htm"] * 3, "items": ["5.02", "2.02,9.01", "2.02"]}
    mirror.override(
        f"submissions/{FILER}", json.dumps({"name": "E", "fiscalYearEnd": "1231", "filings": {"recent": recent}})
    )
    serve_documents(mirror, main="<p>See the exhibit.</p>", ex99=SEGMENTS)
    ask = {"symbol": FILER, "form": "8-K", "query": "segments"}
    with pytest.raises(ToolError, match="no earnings release for that quarter"):
        run("read_filing", fiscal_year=2019, quarter=1, **ask)
    assert run("get_filing_table", **ask).values["filed"] == "2024-07-25"
    assert run("read_filing", **ask, fiscal_year=2024, quarter=1).values["filed"] == "2024-04-25"
    assert run("get_filing_table", **ask, fiscal_year=2024, quarter=1).values["filed"] == "2024-04-25"


def test_a_second_question_parses_nothing_again(mirror, monkeypatch):
    annual_report(mirror, main=DEBT + SEGMENTS + "<p>Asked twice.</p>")
    run("get_filing_table", symbol=FILER, query="debt")
    monkeypatch.setattr(documents, "parse_html", None)
    monkeypatch.setattr(tagged, "read_tables", None)
    assert run("get_filing_table", symbol=FILER, query="segments").rows
    assert run("read_filing", symbol=FILER, query="segments").rows


def test_a_digest_holds_the_whole_table_however_long():
    rows = [f"Store number {n} in the region | ${n},111 | ${n},222" for n in range(1, 150)]
    session = Session(report=page("<h3>Stores</h3>", "(in thousands)", table("| 2024 | 2023", *rows)))
    for shown in (
        session.shown("get_filing_table", symbol="report.html", query="stores"),
        session.shown("read_file", name="report.html", query="stores"),
    ):
        assert shown.endswith("store_number_149_in_the_region|149111K|149222K")


def test_a_later_table_is_left_out_whole_and_read_evidence_gives_it():
    rows = [f"Store number {n} | ${n},111" for n in range(1, 150)]
    session = Session(report=page(SEGMENTS, "<h3>Stores</h3>", "(in thousands)", table("| 2024", *rows)))
    shown = session.shown("read_file", name="report.html")
    assert "south_operating_income|50M|45M" in shown and "store_number" not in shown
    offset = int(shown.partition("from offset ")[2].partition(")")[0])
    assert "store_number_149|149111K" in session.shown("read_evidence", id="E1", offset=offset)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_attached_filing_reads_the_same_however_it_was_saved(encoding):
    saved = page(SEGMENTS.replace("$", "€").replace("</td>", "</TD>\r\n")).decode().encode(encoding)
    result = run("read_file", attachments={"10-K.HTM": saved}, name="10-K.HTM")
    assert [(row["key"], row["2022"], row["unit"]) for row in result.rows][1] == (
        "t1:north_operating_income",
        -8e6,
        "EUR",
    )
    assert result.origins["t1:north_operating_income"]["2022"].place.file == "10-K.HTM"
    assert files.describe("10-K.HTM", saved) == "HTML document, tables of figures: 1"


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.integers(0, 1500), st.integers(0, 300))
def test_broken_html_gives_tables_or_a_message(start, length):
    whole = page(SEGMENTS, DEBT)
    broken = whole[:start] + whole[start + length :]
    try:
        result = files.read("filing.html", broken)
    except ToolError as error:
        assert "Save the document" in str(error)
    else:
        assert len({row["key"] for row in result.rows}) == len(result.rows)


def test_adobes_release_as_printed(mirror, shared):
    ask = filed(mirror, shared, "adbe-8-k-ex99-1-2023q1.html", "8-K", "1202")
    results = ask("non-GAAP results reconciliation")
    assert results["non_gaap_operating_income"]["FY2023Q1"] == 2_131e6
    assert results["net_income_income_tax_adjustments"]["FY2022Q1"] == -86e6
    assert results["non_gaap_diluted_net_income_per_share"]["FY2022Q4"] == 3.60
    assert results["shares_used_in_computing_diluted_net_income_per_share"]["FY2023Q1"] == 460e6
    targets = ask("second quarter targets revenue")
    assert (targets["total_revenue"]["low"], targets["total_revenue"]["high"]) == (4.75e9, 4.78e9)
    assert (targets["earnings_per_share"]["non_gaap_high"], targets["tax_rate"]["gaap"]) == (3.80, 0.215)
    assert ask("first quarter tax rate")["stock_based_and_deferred_compensation_expense"]["FY2023Q1"] == -0.03
    assert ask("balance sheet")["total_assets"]["FY2022"] == 27_165e6


def test_cabots_proxy_as_printed(mirror, shared):
    ask = filed(mirror, shared, "cabot-def14a.html", "DEF 14A", "0930")
    pay = ask("summary compensation table")["sean_d_keohane_president_and_ceo_2022"]
    assert (pay["salary"], pay["stock_awards"], pay["total"], pay["unit"]) == (1_035_000, 3_087_436, 7_948_029, "USD")
    assert ask("director compensation")["juan_enriquez"]["total"] == 248_509
    assert ask("audit fees")["audit_fees"]["FY2023"] == 4_775_800
    assert ask("pay versus performance")["2023"]["compensation_actually_paid_to_peo"] == 8_106_840


@on_recordings
@pytest.mark.parametrize(
    ("symbol", "query", "key", "field", "value"),
    [
        ("NVDA", "revenue by end market", "data_center", "FY2025", 115_186e6),
        ("NVDA", "income statement", "gross_profit", "FY2024", 44_301e6),
        ("NVDA", "revenue by geography", "singapore", "FY2025", 23_684e6),
        ("NVDA", "long-term debt notes", "2_85_pct_notes_due_2030", "FY2025", 1_500e6),
        ("NVDA", "cash flow statement", "stock_based_compensation_expense", "FY2025", 4_737e6),
        ("AAPL", "gross margin percentage", "services", "FY2024", 0.739),
        ("AAPL", "net sales by reportable segment", "japan", "FY2024", 25_052e6),
        ("AAPL", "income statement", "earnings_per_share_diluted", "FY2024", 6.08),
        ("AAPL", "balance sheet", "total_assets", "FY2023", 352_583e6),
    ],
)
def test_the_table_that_an_analyst_means(symbol, query, key, field, value):
    result = Session(date(2025, 3, 3)).call("get_filing_table", symbol=symbol, query=query).result
    assert by_key(result)[key][field] == value
