import io
import subprocess
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from sandbox.excel import save_excel

MODEL = """
    income = pd.DataFrame(
        {'revenue': [100e6, 150e6, 120e6], 'net profit': [10e6, 30e6, None], 'note': ['=1+1', '@x', 'a\\x00b']},
        index=pd.Index(['FY2023', 'FY2024', 'FY2025'], name='period'),
    )
    save_excel('model', {
        'Income': {
            'data': income,
            'formulas': {
                'margin': '={net profit}/{revenue}',
                'growth': '={revenue}/{revenue[-1]}-1',
                'share': '{revenue}/SUM({revenue[:]})',
                'spread': '=STDEV.S({revenue[:]})',
                'verdict': '=IF(B{row}>110000000,"{high}","low")',
            },
            'totals': {'revenue': ['sum', 'average', 'min', 'max', 'count'], 'net profit': ['mean', 'count']},
            'formats': {'margin': '0.0%'},
            'conditional': {'margin': 'color_scale', 'revenue': 'data_bar', 'growth': 'sign', 'share': '> 0.4'},
        },
        'Q1/Q2: sums': {'data': [{'x': 40}, {'x': 2}], 'formulas': {'linked': '={x}*Income!$B$2'}, 'totals': 'sum'},
    })
"""


def values(source):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(source, data_only=True)}


def cells(source):
    return [cell for rows in values(source).values() for row in rows for cell in row]


@pytest.fixture
def model(succeed):
    [file] = succeed(MODEL).files
    assert file.name == "model.xlsx"
    return io.BytesIO(file.data)


def test_every_formula_is_live_and_holds_its_value(model):
    live, stored = openpyxl.load_workbook(model), values(model)
    assert [live["Income"][cell].value for cell in ("E2", "F2", "F3", "B5")] == [
        "=C2/B2",
        None,
        "=B3/B2-1",
        "=SUM(B2:B4)",
    ]
    assert stored["Income"][2][4:] == pytest.approx((0.2, 0.5, 15 / 37, (1900 / 3) ** 0.5 * 1e6, "{high}"))
    assert [row[:3] for row in stored["Income"][4:]] == [
        ("Total", 370e6, None),
        ("Average", pytest.approx(370e6 / 3), 20e6),
        ("Minimum", 100e6, None),
        ("Maximum", 150e6, None),
        ("Count", 3, 2),
    ]
    assert stored["Q1 Q2 sums"][3] == (42, 42e8, "Total")


def test_text_stays_text_and_formats_are_kept(model):
    sheet = openpyxl.load_workbook(model)["Income"]
    assert [(cell.value, cell.data_type) for cell in sheet["D"][1:4]] == [("=1+1", "s"), ("@x", "s"), ("ab", "s")]
    assert (sheet["E2"].number_format, sheet["B2"].number_format) == ("0.0%", "#,##0")
    kinds = {str(ruled.sqref): ruled.rules[0].type for ruled in sheet.conditional_formatting}
    assert kinds == {"E2:E4": "colorScale", "B2:B4": "dataBar", "F2:F4": "cellIs", "G2:G4": "cellIs"}


@pytest.mark.needs("soffice")
@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_libreoffice_recalculates_to_the_stored_values(model, tmp_path):
    openpyxl.load_workbook(model).save(tmp_path / "bare.xlsx")  # This drops the stored values, so none can be reused.
    assert values(tmp_path / "bare.xlsx")["Income"][4][1] is None
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", "bare.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert cells(tmp_path / "done/bare.xlsx") == pytest.approx(cells(model))


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (pd.Series([1.5], pd.to_datetime(["2025-02-14"], utc=True)), [("date", "value"), (datetime(2025, 2, 14), 1.5)]),
        ({"rate": 0.09, "years": 5}, [("name", "value"), ("rate", 0.09), ("years", 5)]),
        ([["=a", "b"], [1, float("inf")]], [("=a", "b"), (1, None)]),
        (pd.DataFrame(columns=["a"]), [("a",)]),
    ],
)
def test_any_usual_shape_of_table_is_a_sheet(tmp_path, table, rows):
    assert values(save_excel(tmp_path / "a.xlsx", {"S": table})) == {"S": rows}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formulas": {"y": "={z}"}}, "no column 'z'. Its columns are: x, y"),
        ({"formulas": {"y": "=NOSUCH({x})"}}, "NOSUCH"),
        ({"formulas": {"y": "=({x}"}}, "could not be computed"),
        ({"formulas": {"y": '=WEBSERVICE("x")'}}, "reaches outside"),
        ({"totals": "median"}, "no total 'median'"),
        ({"conditional": {"x": "rainbow"}}, "no conditional format 'rainbow'"),
        ({"formula": {}}, "no option 'formula'"),
    ],
)
def test_a_bad_sheet_is_refused_with_the_cause(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        save_excel(tmp_path / "a.xlsx", {"S": {"data": [{"x": 1}], **options}})


def test_a_formula_that_comes_to_an_error_is_reported(tmp_path, capsys):
    save_excel(tmp_path / "a.xlsx", {"S": {"data": [{"x": 0}], "formulas": {"y": "=1/{x}"}}})
    assert "#DIV/0! in S!B2" in capsys.readouterr().out
