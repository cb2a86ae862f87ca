"""The model's sheets, in a workbook of their own or added to another."""

from __future__ import annotations

from openpyxl import Workbook
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.worksheet import Worksheet

from reports.exports.workbook import sheets
from reports.exports.workbook.forecast import assumptions, sources, statements, summary, variants
from reports.exports.workbook.forecast.layout import Layout
from sandbox.forecast.model import Model
from sandbox.spreadsheet import workbook_bytes

TITLES = (
    "Summary",
    "Assumptions",
    "Income statement",
    "Balance sheet",
    "Cash flow",
    "Valuation",
    "Sensitivity",
    "Workings",
    "Filings",
)
NAMED_RESULTS = ("value_per_share", "enterprise_value", "equity_value", "upside")


def model_workbook(model: Model) -> bytes:
    """The file, with a stored value in every formula."""
    workbook = Workbook()
    workbook.remove(workbook.active)
    sheets.set_default_font(workbook)
    add_model(workbook, model, sources_title="Sources")
    workbook.properties.title, workbook.properties.creator = f"{model.basis.symbol} forecast model", "VQuant"
    return workbook_bytes(workbook)


def add_model(workbook: Workbook, model: Model, sources_title: str = TITLES[-1]) -> list[Worksheet]:
    """Append the sheets, summary first. The first model in a workbook gets the defined names."""
    added = [sheets.new_sheet(workbook, title) for title in (*TITLES[:-1], sources_title)]
    front, inputs, income, balance, cash_flow, valuation, sensitivity, workings, filings = added
    layout = Layout(model)
    assumptions.place(layout, inputs)
    statements.place(layout, income, balance, cash_flow, valuation)
    layout.fill()
    cases = variants.Workings(layout, workings)
    status = summary.write(layout, front, cases)
    variants.write_sensitivities(layout, sensitivity, cases)
    sources.write(layout, filings)
    for sheet, title in zip(added, (*TITLES[:-1], "Sources"), strict=True):
        layout.head(sheet, title, status)

    named = {name: model.cells_of(setting.assumption) for name, setting in model.settings.items()}
    named |= {name: [(name, None)] for name in NAMED_RESULTS}
    if "value_per_share" not in workbook.defined_names:
        for name, cells in named.items():
            name = name.replace(".", "_")
            workbook.defined_names[name] = DefinedName(name, attr_text=layout.fixed_range(cells))
    return added
