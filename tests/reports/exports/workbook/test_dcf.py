import pytest

from agent.checking.reading import read
from agent.evidence.store import MemoryStore
from agent.market.routing import Market
from agent.tools.toolbox import new_context
from reports.exports import export
from tests.support.exports import exported, libreoffice, resaved, workbook

INPUTS = {"base_cash_flow": 60_853e6, "growth": 0.15, "years": 7, "net_debt": -30e9, "shares": 24.8e9, "price": 138.85}


def valued(rate):
    """The routine's value per share and its sensitivity grid, and a report that cites it."""
    store = MemoryStore()
    evidence = new_context(Market(None), store).run("value_dcf", {**INPUTS, "discount_rate": rate})
    value = evidence.result.values["value_per_share"]
    rows = store.get(evidence.result.values["sensitivity"]).result.rows
    grid = [cell for row in rows for field, cell in row.items() if field.startswith("growth_")]
    return [value, *grid], read(f"Worth [${value:.2f}](ev:{evidence.id}.value_per_share).", store.get)


def cell_beside(sheet, label):
    return next(row[1] for row in sheet.iter_rows() if row[0].value == label)


def outcome(data):
    sheet = workbook(data, values=True)["DCF"]
    return [cell_beside(sheet, "Value per share").value, *(cell.value for row in sheet["B26:F30"] for cell in row)]


@pytest.mark.needs("soffice")
def test_libreoffice_recalculates_the_workbooks_before_and_after_an_input_changes(tmp_path):
    (before, report), (after, _) = valued(0.09), valued(0.115)
    data = export(report, "xlsx").data
    assert outcome(data) == pytest.approx(before, rel=1e-9)

    changed, impossible = workbook(data), workbook(data)
    cell_beside(changed["DCF"], "Discount rate").value = 0.115
    cell_beside(impossible["DCF"], "Discount rate").value = 0.02
    segments = workbook(exported("tricky", "xlsx").data)
    segments["Financials"]["B4"] = 2020
    books = {"same": workbook(data), "changed": changed, "impossible": impossible, "segments": segments}
    results = libreoffice(tmp_path, "xlsx", **{name: ("xlsx", resaved(book)) for name, book in books.items()})

    assert outcome(results["same"]) == pytest.approx(before, rel=1e-9)
    assert outcome(results["changed"]) == pytest.approx(after, rel=1e-9)
    assert outcome(results["impossible"])[0] == "n/a"
    assert workbook(results["segments"], values=True)["Financials"]["B7"].value == 3300
