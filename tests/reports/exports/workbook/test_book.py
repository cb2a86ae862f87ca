import pytest

from reports.document import Dataset
from reports.exports import ExportError, export
from reports.markdown import read_markdown
from tests.support.exports import workbook


def with_data(title, rows):
    report = read_markdown("Text")
    report.datasets = [Dataset(id="E1", tool="read_file", title=title, provider="file", rows=rows)]
    return export(report, "xlsx")


def test_a_providers_text_stays_text_and_a_missing_value_stays_blank():
    row = {"=key": "=1+1", "list": [1, "a"], "none": None, "nan": float("nan"), "day": "2025-02-30", "bell": "a\x07"}
    sheet = workbook(with_data("=a/b: [c]?", [row]).data).worksheets[-1]
    assert [cell.value for cell in sheet[5]] == ["=1+1", '[1, "a"]', None, None, "2025-02-30", "a"]
    assert not any(cell.data_type == "f" for row in sheet.iter_rows() for cell in row)


def test_data_past_the_limit_is_cut_and_said_to_be():
    [warning] = with_data("Wide", [{f"f{index}": index for index in range(300)}]).warnings
    assert "first 250 of its 300 fields" in warning


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(ExportError, match="251 columns"):
        export(read_markdown("|a" * 251 + "\n" + "|-" * 251), "xlsx")
