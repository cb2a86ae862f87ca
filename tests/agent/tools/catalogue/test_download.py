import csv
import io
import json

import openpyxl
import pytest

from agent.evidence.result import Evidence, Passage, Result, Source, ToolError
from agent.tools.toolbox import new_context

ROWS = [{"key": "FY2025", "revenue": 130_497_000_000, "change": -0.5}, {"key": "FY2024", "note": "=1+1", "tags": ["é"]}]


def download(format, sample=False, **parts):
    context = new_context()
    result = Result(title="NVDA / income", source=Source(provider="sec", sample=sample), **parts)
    context.store.put(Evidence(id="E1", tool="get_income_statement", arguments={}, result=result))
    (file,) = context.run("download", {"evidence": "e1", "format": format}).result.files
    return file


def lines(file):
    return list(csv.reader(io.StringIO(file.data.decode("utf-8-sig"))))


def test_a_csv_has_every_column_with_gaps_empty_and_formulas_shielded():
    file = download("CSV", rows=ROWS)
    assert file.name == "E1-NVDA-income.csv"
    assert lines(file) == [
        ["key", "revenue", "change", "note", "tags"],
        ["FY2025", "130497000000", "-0.5", "", ""],
        ["FY2024", "", "", "'=1+1", '["é"]'],
    ]


def test_a_workbook_keeps_numbers_as_numbers_text_as_text_and_names_its_source():
    book = openpyxl.load_workbook(io.BytesIO(download("xlsx", rows=ROWS, units={"revenue": "USD"}).data))
    assert (book["Rows"]["B2"].value, book["Rows"]["B3"].value) == (130_497_000_000, None)
    assert (book["Rows"]["D3"].value, book["Rows"]["D3"].data_type) == ("=1+1", "s")
    assert {("provider", "sec"), ("unit of revenue", "USD")} <= set(book["Source"].values)


def test_text_longer_than_a_cell_is_not_cut_short():
    book = openpyxl.load_workbook(io.BytesIO(download("xlsx", passages=[Passage(text="x" * 70_000)]).data))
    assert sum(len(text) for _, text in list(book["Text"].values)[1:]) == 70_000


def test_json_is_the_whole_result():
    assert json.loads(download("json", rows=ROWS).data)["rows"] == ROWS


def test_a_result_without_rows_gives_its_values_or_its_text():
    assert lines(download("csv", values={"price": 10.45}, units={"price": "USD"}))[1] == ["price", "10.45", "USD"]
    passages = [Passage(title="CEO", text="Hello."), Passage(title="CFO", text="Thanks.")]
    assert lines(download("csv", values={"symbol": "A"}, passages=passages))[2] == ["CFO", "Thanks."]


def test_sample_data_says_so_in_the_files_name():
    assert download("csv", sample=True, rows=ROWS).name.endswith("-sample.csv")


def test_an_empty_or_unknown_result_is_refused():
    with pytest.raises(ToolError, match="holds no rows"):
        download("csv")
    with pytest.raises(ToolError, match="no evidence E9"):
        new_context().run("download", {"evidence": "E9"})
