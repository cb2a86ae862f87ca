import io
from datetime import datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from agent.evidence.result import ToolError
from agent.market import files
from agent.market.files.workbooks import Workbook
from tests.support.workbooks import PRICES, formatted_blank_rows, styled_far_right, workbook_of

VALUES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(10**9), 10**9),
    st.floats(-1e9, 1e9),
    st.text("aé€<&1 ", min_size=1, max_size=5),
    st.datetimes(datetime(1950, 1, 1), datetime(2050, 1, 1)),
)


def filled(rows):
    return {(n, m): value for n, row in rows for m, value in enumerate(row) if value is not None}


def agrees_with_openpyxl(data):
    sheet = openpyxl.load_workbook(io.BytesIO(data), data_only=True).active
    expected = filled(enumerate(sheet.iter_rows(min_row=1, min_col=1, values_only=True), 1))
    assert filled(Workbook("a.xlsx", data).rows(sheet.title)) == expected
    return expected


@given(st.lists(st.lists(VALUES, max_size=5), max_size=6), st.booleans(), st.booleans())
def test_cells_are_read_as_openpyxl_reads_them(rows, from_1904, inline):
    options = {"date_1904": from_1904, "constant_memory": inline, "default_date_format": "dd/mm/yy hh:mm"}
    with xlsxwriter.Workbook(saved := io.BytesIO(), options) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    agrees_with_openpyxl(saved.getvalue())


def test_formulas_rich_text_and_times_are_read_across_many_chunks():
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        clock, hours = (book.add_format({"num_format": code}) for code in ("hh:mm", "[h]:mm"))
        for row in range(2_000):
            sheet.write_rich_string(row, 0, "Row ", bold, str(row))
            sheet.write_formula(row, 1, "=1/0", None, "#DIV/0!" if row % 2 else row)
            sheet.write_blank(row, 2, None, bold)
            sheet.write(row, 3, time(9, 30), clock)
            sheet.write(row, 4, timedelta(hours=30), hours)
    assert len(agrees_with_openpyxl(saved.getvalue())) == 8_000


def test_cells_and_rows_without_addresses_keep_their_places():
    data = workbook_of('<row/><row><c/><c><v>1</v></c></row><row><c r="C3"/><c><v>2</v></c></row>')
    assert agrees_with_openpyxl(data) == {(2, 1): 1, (3, 3): 2}


@pytest.mark.parametrize("make", [styled_far_right, formatted_blank_rows])
def test_formatted_blanks_never_become_cells(make):
    data = make(2_000)
    assert list(Workbook("a.xlsx", data).rows("Sheet")) == [(1, ["Date", "Close"]), (2, [45303, 10.5])]
    assert files.price_history("a.xlsx", data).rows[0]["close"] == 10.5


def test_a_value_in_the_last_corner_is_refused_with_its_line():
    data = workbook_of(PRICES + '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')
    with pytest.raises(ToolError, match=r"2,000 columns.*line 1,048,576"):
        files.describe("a.xlsx", data)


def test_a_sheet_that_breaks_off_is_not_read_in_part():
    with pytest.raises(ToolError, match="damaged"):
        files.describe("a.xlsx", workbook_of(PRICES + '<row r="3"><c r="A3">'))
