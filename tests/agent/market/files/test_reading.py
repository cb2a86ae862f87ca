import io
import tracemalloc
import zipfile
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.evidence.result import ToolError
from agent.market import files
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from tests.support.workbooks import PRICES, workbook_of

WIDE = b"Date,AAA,BBB\n01/02/2024,10,20\n02/02/2024,11,21\n"


def pdf(*pages):
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with PdfPages(saved := io.BytesIO()) as document:
        for text in pages:
            page = Figure()
            page.text(0.1, 0.5, text)
            document.savefig(page)
    return saved.getvalue()


def test_any_table_becomes_typed_rows():
    text = 'Budget\nSegment,2023,Margin,Note\nCloud,"$1,200",12.5%,new\nRetail,($40),-3%,\n'
    result = files.read("b.csv", text.encode())
    assert result.rows[1] == {"key": "Retail", "segment": "Retail", "column_2023": -40, "margin": -0.03, "note": None}
    assert (result.units["column_2023"], result.units["margin"]) == ("USD", "fraction")


def test_a_query_finds_the_page_of_a_pdf():
    data = pdf("Sales rose in the spring.", "We have 36,000 employees.")
    (passage,) = files.read("r.pdf", data, query="employee").passages
    assert (passage.title, passage.text) == ("r.pdf, page 2", "We have 36,000 employees.")
    assert files.describe("r.pdf", data) == "PDF, 2 pages"


def test_a_text_file_is_prose_unless_it_holds_a_table():
    assert files.describe("n.txt", b"Sales rose, and so did costs.\nThen, in May, they fell.") == "Text, 11 words"
    line = files.describe("p.txt", b"Date\tClose\n2024-01-02\t10\n2024-01-03\t11\n")
    assert line == "2 rows of prices, 2024-01-02 to 2024-01-03; columns: Date, Close"


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xls", lambda: b"x", "Save it as XLSX or CSV"),
        ("a.csv", lambda: b" \n", "is empty"),
        ("a.csv", lambda: b"x" * (files.MAX_BYTES + 1), "limit of 25 MB"),
        ("a.csv", lambda: b"1\n" * (files.MAX_ROWS + 1), "limit of 200,000 rows"),
        ("a.csv", lambda: b'a,b\n"' + b"x\n" * 100_000, "unclosed quote"),
        ("a.xlsx", lambda: b"Date,Close", "not a workbook"),
        ("a.pdf", lambda: b"Date,Close", "not a PDF"),
        ("a.pdf", lambda: pdf(""), "may be a scan"),
    ],
)
def test_an_unreadable_file_is_refused_with_the_cause(name, data, message):
    with pytest.raises(ToolError, match=message):
        files.describe(name, data())


def test_a_workbook_that_unpacks_past_the_limit_is_not_opened(monkeypatch):
    monkeypatch.setattr("agent.market.files.workbooks.MAX_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(2**21))
    with pytest.raises(ToolError, match="unpacks to more than 1 MB"):
        files.describe("a.xlsx", saved.getvalue())


CELLS = st.sampled_from(
    ["Date", "Close", "Symbol", "Qty", "2024-01-02", "1/2/24", "1", "0", "1,5", "AAA", "", "Total", '"']
)


@given(st.lists(st.lists(CELLS, max_size=4), max_size=6), st.sampled_from(",;\t"))
def test_a_jumbled_table_is_read_or_refused_but_never_crashes(rows, separator):
    with suppress(ToolError):
        result = files.read("a.csv", "\n".join(map(separator.join, rows)).encode())
        assert len({row["key"] for row in result.rows}) == len(result.rows)


@pytest.mark.parametrize(("tool", "argument"), [("read_file", "name"), ("get_price_history", "symbol")])
def test_a_name_can_carry_the_column_and_the_date_order(tool, argument):
    rows = new_context(attachments={"Wide.csv": WIDE}).run(tool, {argument: "wide.csv#BBB#dmy"}).result.rows
    assert [(row["key"], row["close"]) for row in rows] == [("2024-02-01", 20), ("2024-02-02", 21)]


def test_prices_after_a_pinned_date_are_withheld():
    context = new_context(Market(date(2024, 2, 1)), attachments={"w.csv": WIDE})
    assert context.run("read_file", {"name": "w.csv#AAA#dmy"}).result.values["last_date"] == "2024-02-01"
    assert len(context.run("read_file", {"name": "w.csv", "date_order": "dmy"}).result.rows) == 1


def test_a_missing_file_lists_those_attached():
    with pytest.raises(ToolError, match=r"Attached: w\.csv"):
        new_context(attachments={"w.csv": WIDE}).run("read_file", {"name": "x.csv"})


@pytest.mark.parametrize(("name", "data"), [("a.xlsx", lambda: workbook_of(PRICES)), ("a.pdf", lambda: pdf("Sales"))])
def test_reading_stops_at_the_deadline(monkeypatch, name, data):
    monkeypatch.setattr("agent.market.files.limits.MAX_READING_SECONDS", -1)
    with pytest.raises(ToolError, match="seconds to read"):
        files.describe(name, data())


def test_one_wide_row_does_not_fill_out_a_long_table():
    with pytest.raises(ToolError, match="past the limit"):
        files.read("a.csv", b"a,b" + b"," * 1_990 + b"note\n" + b"x,1\n" * 10_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_large_table_is_counted_without_being_held(monkeypatch, encoding):
    monkeypatch.setattr(files, "START", files.Extent(20_000, 1_000))
    data = ("Société,Sales,Costs\n" + "".join(f"Café {n},{n}.25,{n}.5\n" for n in range(20_000))).encode(encoding)
    files.describe("a.csv", data[:10_000])
    tracemalloc.start()
    line = files.describe("a.csv", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert line == "20,000 rows; columns: Société, Sales, Costs"
    assert peak < 2 * len(data)
