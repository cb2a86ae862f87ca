"""A company small enough to model by hand, and a reading of a model's workbook by its labels."""

import io
import math
from datetime import date

import openpyxl

from reports.exports.workbook.forecast import add_model
from sandbox.forecast.basis import Basis, Figures, Filing, Observed
from sandbox.forecast.cases import SENSITIVITIES, scenarios, sensitivity
from tests.support.exports import resaved

AMOUNTS = {
    "revenue": 1_000,
    "cost_of_revenue": 600,
    "gross_profit": 400,
    "operating_income": 200,
    "interest_expense": 20,
    "income_before_tax": 185,
    "income_tax": 45,
    "net_income": 138,
    "shares_diluted": 100,
    "cash": 100,
    "receivables": 100,
    "inventory": 60,
    "property_plant_equipment": 500,
    "total_assets": 1_000,
    "accounts_payable": 120,
    "total_debt": 400,
    "total_liabilities": 600,
    "shareholders_equity": 380,
    "depreciation_and_amortization": 50,
    "stock_based_compensation": 10,
    "operating_cash_flow": 190,
    "capital_expenditure": 80,
    "dividends_paid": 40,
}
SHEETS = {"drivers": "Assumptions", "discounting": "Valuation", "cash_flow": "Cash flow"}
SHEETS |= dict.fromkeys(["segments", "income_statement", "earnings"], "Income statement")
SHEETS |= dict.fromkeys(["assets", "liabilities", "balances"], "Balance sheet")
SHEETS |= dict.fromkeys(["scenario", "terms", "cost_of_capital"], "Assumptions")
SHEETS |= dict.fromkeys(["terminal", "net_debt", "value"], "Valuation")


def basis(without=(), segments=None, scale=1, doubts=None, **observed):
    """Two years to 2024, of which the second is a quarter larger. `segments` are shares of revenue, by key."""
    amounts = AMOUNTS | {f"revenue_of_{key}": 1_000 * share for key, share in (segments or {}).items()}
    amounts = {name: amount * scale for name, amount in amounts.items() if name not in without}
    history = [
        Figures(
            key=f"FY{year}",
            end=date(year, 12, 31),
            amounts={name: amount * size for name, amount in amounts.items()},
            filed_in=dict.fromkeys(amounts, 0),
            doubts=(doubts or {}).get(year, {}),
        )
        for year, size in ((2023, 0.8), (2024, 1))
    ]
    balances = {name: amounts[name] for name in ("cash", "total_debt") if name in amounts}
    return Basis(
        symbol="ACME",
        currency="USD",
        today=date(2024, 12, 31),
        history=history,
        latest=Figures(key="FY2024", end=date(2024, 12, 31), amounts=balances),
        segments={key: key.capitalize() for key in segments or {}},
        observed={
            name: Observed(value=value, origin="Made up.")
            for name, value in ({"shares": 100 * scale} | observed).items()
        },
        filings=[Filing(form="10-K", filed="2025-02-01", url="https://www.sec.gov/Archives/edgar/data/7/")],
    )


def named(book, name):
    """The cells of a defined name."""
    ((title, cells),) = book.defined_names[name].destinations
    found = book[title][cells.replace("$", "")]
    return list(found[0]) if isinstance(found, tuple) else [found]


def edited(model, **changes):
    """The model's workbook with these values typed into its named cells, and no stored values."""
    add_model(book := openpyxl.Workbook(), model)
    for name, value in changes.items():
        for cell in named(book, name):
            cell.value = value
    return resaved(book)


def differences(model, data):
    """Each number that a calculated workbook does not show as Python has it, to 1e-9, and each error in any cell."""
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    rows = {sheet.title: [list(row) for row in sheet.iter_rows(values_only=True)] for sheet in book}
    found = [(title, value) for title in rows for row in rows[title] for value in row if str(value).startswith("#")]
    # What is left over from sums of large amounts is compared on their scale.
    noise = 1e-13 * max(abs(row[name]) for row in model.rows for name in ("total_assets", "revenue"))

    def compare(what, ours, theirs, least=1e-12):
        if isinstance(ours, bool | str | date):
            return
        is_number = isinstance(theirs, int | float)
        if ours is None and not is_number:
            return
        if ours is None or not is_number or not math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=least):
            found.append((what, ours, theirs))

    def labelled(title, label, column=0):
        wanted = (label.lower(), f"less: {label.lower()}")
        return next(at for at, row in enumerate(rows[title]) if str(row[column]).lower() in wanted)

    for name, year in model.grid.cells():
        line = model.grid.line((name, year))
        title = SHEETS[line.section]
        column = 1 if year is None else year + 1 - (model.grid.future.start - 1) * (title == "Valuation")
        if column > 0:
            theirs = rows[title][labelled(title, line.label)][column]
            compare((name, year), model.values[name, year], theirs, noise if line.unit == "money" else 1e-12)
    values = rows["Summary"][labelled("Summary", "Value per share", 3)][6:9]
    for (scenario, ours), theirs in zip(scenarios(model).items(), values, strict=True):
        compare(scenario, ours["value_per_share"], theirs)
    for name, table in SENSITIVITIES.items():
        top = labelled("Sensitivity", table.title) + 2
        for ours, theirs in zip(sensitivity(model, name).values, rows["Sensitivity"][top:], strict=False):
            for pair in zip(ours, theirs[1:], strict=False):
                compare(name, *pair)
    return found
