"""Keys such as TTM2027Q1 are addresses for citations. Everywhere else a reader gets the period's label."""

import re

import matplotlib.pyplot as plt
import pytest

from agent.analyst.citing import remark
from agent.checking.reading import read
from reports.exports import export
from sandbox.quant.routines.charts import series_chart
from tests.support.evidence import make
from tests.support.exports import workbook

KEY = re.compile(r"TTM\d{4}|FY\d{4}Q")
PERIODS = [("TTM2027Q1", "TTM2026Q4", "TTM Q1 FY2027"), ("FY2025Q4", "FY2025Q3", "Q4 FY2025")]
pytestmark = pytest.mark.parametrize(("key", "earlier", "label"), PERIODS)


def report_on(key, earlier):
    evidence = make(
        "E1",
        rows=[{"key": key, "revenue": 5e9}, {"key": earlier, "revenue": 4e9}],
        values={"symbol": "ACME", "basis": key},
        units={"revenue": "USD"},
        notes=[f"revenue ({key}): as reported before a restatement."],
    )
    text = f"# Acme\n\nRevenue was [$5.0B](ev:E1.revenue[{key}]).\n\n![Revenue](table:E1)"
    return read(text, {"E1": evidence}.get)


def test_a_page_and_its_tables_show_labels(key, earlier, label):
    text = export(report_on(key, earlier), "html").data.decode()
    assert label in text
    assert not KEY.search(text)


def test_a_workbook_shows_labels_and_its_formulas_still_reach_the_data(key, earlier, label):
    book = workbook(export(report_on(key, earlier), "xlsx").data)
    texts = [cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, str)]
    assert label in texts
    assert [text for text in texts if KEY.search(text) and not text.startswith("E1.")] == []
    assert any(re.fullmatch(r"='E1 .*'!\$?B\$?5", text) for text in texts)


def test_a_chart_shows_labels(key, earlier, label):
    series = {"name": "Revenue", "label": "Revenue", "unit": "USD", "points": {key: 5e9, earlier: 4e9}}
    series_chart("bar", "Revenue", [series], rebase=False)
    ticks = [tick.get_text() for tick in plt.gca().get_xticklabels()]
    plt.close("all")
    assert ticks[-1] == label and not KEY.search(ticks[0])


def test_the_analyst_passes_on_a_tools_words_with_labels(key, earlier, label):
    assert remark(f"There is no cash flow for {key}.") == f"There is no cash flow for {label}."
