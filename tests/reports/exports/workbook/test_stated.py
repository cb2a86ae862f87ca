import pytest

from agent.checking.reading import read
from agent.evidence.result import Calculation, Evidence, Result, Source
from agent.tools.toolbox import new_context
from reports.exports import export
from tests.support.exports import workbook


@pytest.fixture(scope="module")
def store():
    """Two DCFs, worth 100 and 200 a share, and Python's own value of 150."""
    context = new_context()
    for id, flow in (("E91", 100), ("E92", 200)):
        terms = {"growth": 0, "terminal_growth": 0, "discount_rate": 0.1, "net_debt": 0, "shares": 10}
        context.run("value_dcf", {"base_cash_flow": flow, **terms}, id)
    own = Result(values={"base_value_per_share": 150}, source=Source(provider="vquant"), calculation=Calculation())
    context.store.put(Evidence(id="E93", tool="run_python", arguments={}, result=own, inputs=["E91"]))
    return context.store


def leading_sheets(store, text):
    """Those before Sources, with each working DCF as its value per share."""
    book = workbook(export(read(text, store.get), "xlsx").data, values=True)
    values = [{row[0]: row[-1] for row in sheet.iter_rows(max_col=2, values_only=True)} for sheet in book]
    named = [round(each.get("Value per share", 0)) or name for each, name in zip(values, book.sheetnames, strict=True)]
    return named[: named.index("Sources")], book


LOW, HIGH, OWN = "[100](ev:E91.value_per_share)", "[200](ev:E92.value_per_share)", "[150](ev:E93.base_value_per_share)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"It is worth {HIGH}, or at worst {LOW}.", [200, 100, "Report"]),
        (f"From {LOW} to {HIGH}. The base case is {HIGH}.", [200, 100, "Report"]),
        (f"It has [10](ev:E91.shares) shares, each worth {HIGH}.", [200, "Report"]),
        (f"It is worth {OWN}.", ["Report"]),
    ],
)
def test_a_workbook_leads_with_the_dcf_whose_value_the_report_states(store, text, expected):
    assert leading_sheets(store, text)[0] == expected


def test_a_dcf_does_not_pass_for_the_model_of_a_value_from_python(store):
    names, book = leading_sheets(store, f"It is worth {OWN}. A simpler model gives {LOW}.")
    assert names == ["Report", 100]
    assert any("150 was worked out in Python" in str(cell.value) for cell in book["Report"]["A"])


def test_a_report_on_a_forecast_leads_with_that_forecast(mirror):
    context = new_context()
    other, stated = (context.run("forecast_company", {"symbol": "AAPL", "discount_rate": rate}) for rate in (0.07, 0.1))
    value = stated.result.values["value_per_share"]
    text = f"[7%](ev:{other.id}.discount_rate) is too low. It is worth [${value:.2f}](ev:{stated.id}.value_per_share)."
    book = workbook(export(read(text, context.store.get), "xlsx").data, values=True)
    assert book.sheetnames[0] == "Summary" and book.sheetnames[9:] == ["Report", "Sources", "Checked numbers", "Data"]
    [(sheet, cell)] = book.defined_names["value_per_share"].destinations
    assert book[sheet][cell].value == pytest.approx(value, rel=1e-9)
