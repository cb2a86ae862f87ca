"""What a statement says outside its holdings: its date, its currency, its cash and its totals."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from agent.market.files import dates, headings, numbers
from agent.market.files.entries import CODE, Entry
from agent.market.files.grids import Cell, Line
from agent.market.files.sections import Part, Sheet
from agent.market.files.table import is_total, text
from sandbox.vocabulary.currencies import CODES

# A statement may give its cash several ways. Only the first of these that it has is counted.
CASH_LABELS = (
    *("ending cash", "closing cash", "total cash", "cash balance", "cash and cash equivalents"),
    *("cash cash equivalents", "cash and equivalents", "cash equivalents", "cash", "balance"),
)
OTHER_BALANCE = re.compile(
    r"(?:\w+ )?cash(?: (?:available|held|on|in|at)\b.*)?|(?:margin|debit) (?:balance|loan|debit)"
)
TOTAL_LABEL = re.compile(
    r"(?:total|(?:total |net )?account|(?:total )?portfolio|net asset|net liquidation|stock|total market"
    r"|ending(?: net| mkt| market)?) value|total assets|(?:account|portfolio) total"
)
ACCRUAL_LABEL = re.compile(r"\w+ accruals")
AMOUNT_HEADINGS = ("current total", "total", "balance", "value", "amount")
VALUED_ON = re.compile(r"\bas (?:of|at|on)\b|^period\b|valuation|statement date", re.IGNORECASE)
SAVED_ON = re.compile(r"generated|created|downloaded|exported|^date", re.IGNORECASE)
WRITTEN_DATE = re.compile(
    r"\b(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d?[-/ ][A-Za-z]{3,9}[-/ ]\d{2,4}|[A-Za-z]{3,9}[- ]\d\d?[-, ]+\d{4})(?!\d)"
)
AMERICAN_TIME = re.compile(r"\b(?:E[SD]?T|[AP]M)\b")


@dataclass
class Summary:
    """`totals` holds, by label, each account's amount. `accrued` is income in them that is not yet cash."""

    currency: str | None
    cash: list[Entry]
    totals: dict[str, list[Entry]]
    accrued: float
    other_balances: list[Entry]


def summary(sheet: Sheet) -> Summary:
    parts = [sheet.preamble, *(section.part for section in sheet.of_kind("table"))]
    labelled: dict[str, list[Entry]] = defaultdict(list)
    for part in parts:
        if "date" not in {meant[0] for heading in part.header if (meant := headings.meaning(heading))}:
            for amount in (*_in_rows(part), *_in_columns(part)):
                labelled[amount.key].append(amount)
    cash = next((labelled[label] for label in CASH_LABELS if label in labelled), [])
    # Beside balances by currency, one with no currency is their sum.
    cash = [each for each in cash if not each.currency] or cash
    cells = [line.cells for part in parts for line in part.lines if "Base Currency" in line.cells]
    accruals = [each for label in labelled if ACCRUAL_LABEL.fullmatch(label) for each in labelled[label]]
    return Summary(
        currency=next((cell for each in cells for cell in map(text, each) if CODE.fullmatch(cell)), None),
        cash=[replace(each, key="Cash", instrument="cash") for each in cash],
        totals={label: amounts for label, amounts in labelled.items() if TOTAL_LABEL.fullmatch(label)},
        accrued=sum(each.market_value or 0 for each in accruals),
        other_balances=[
            each
            for label in labelled
            if OTHER_BALANCE.fullmatch(label)
            for each in labelled[label]
            if each.market_value
        ],
    )


def own_dates(sheet: Sheet, order: dates.DateOrder | None) -> list[date]:
    """The statement's date: none, one, or both readings of one that does not tell day from month."""
    tables = [section.table for section in sheet.sections.values()]
    lines = [*sheet.preamble.lines, *(line for table in tables for line in (*table.lines[:20], *table.lines[-20:]))]
    filled = ([text(cell) for cell in line.cells if cell != ""] for line in lines)
    remarks = [", ".join(cells)[:300] for cells in filled if len(cells) <= 4]
    return _cued(remarks, VALUED_ON, order) or _in_date_column(sheet, order) or _cued(remarks, SAVED_ON, order)


def _cued(remarks: list[str], cue: re.Pattern[str], order: dates.DateOrder | None) -> list[date]:
    """The last date after the cue, which of a period is its end, or else the last before it."""
    for remark in remarks:
        if found := cue.search(remark):
            written = (WRITTEN_DATE.findall(remark, found.start()) or WRITTEN_DATE.findall(remark))[-1:]
            if readings := _readings(written, order or ("mdy" if AMERICAN_TIME.search(remark) else None)):
                return readings
    return []


def _in_date_column(sheet: Sheet, order: dates.DateOrder | None) -> list[date]:
    for table in (section.table for section in sheet.of_kind("holdings")):
        column = table.fields.get("valued_on", table.fields.get("date"))
        if column is not None and "trade" not in table.header[column].casefold():
            return _readings([cell for cell in set(table.cells(column)) if _readings([cell], None)], order)
    return []


def _readings(cells: list[Cell], order: dates.DateOrder | None) -> list[date]:
    """The latest of the dates, in each order that reads them all."""
    latest = set()
    for each in [order] if order else dates.ORDERS[:2]:
        days = [day.date() for cell in cells if (day := dates.parse(cell, each))]
        latest |= {max(days)} if days and len(days) == len(cells) else set()
    return sorted(latest)


def _in_rows(part: Part) -> Iterator[Entry]:
    """A label with its amount beside it."""
    header = [headings.words(heading) for heading in part.header]
    column = next((header.index(heading) for heading in AMOUNT_HEADINGS if heading in header), None)
    in_net_assets = headings.words(part.title) == "net asset value"
    for line in part.lines:
        filled = [(n, cell) for n, cell in enumerate(line.cells) if cell != ""]
        amount_first = len(filled) == 2 and numbers.is_number(filled[0][1])
        at, written = filled[amount_first] if filled else (0, "")
        label = _label(written)
        label = "net asset value" if in_net_assets and label == "total" else label
        if _is_wanted(label) and label != "balance" and (in_net_assets or not ACCRUAL_LABEL.fullmatch(label)):
            beside = line.cells[:at] if amount_first else line.cells[at + 1 :]
            beside = beside if column is None else line.cells[column : column + 1]
            yield from _amount(line, label, next(filter(numbers.is_number, beside), ""), written)


def _in_columns(part: Part) -> Iterator[Entry]:
    """A heading with an amount below it for each account or currency."""
    about_cash = "cash" in part.title.casefold() or any(headings.words(each) == "currency" for each in part.header)
    for column, heading in enumerate(part.header):
        label = _label(heading)
        if _is_wanted(label) and (label != "balance" or about_cash):
            for line in part.lines:
                if column < len(line.cells) and not is_total(line):
                    yield from _amount(line, label, line.cells[column], heading)


def _label(cell: Cell) -> str:
    return headings.words(headings.BRACKETED.sub(" ", text(cell)[:100].casefold()))


def _is_wanted(label: str) -> bool:
    return label in CASH_LABELS or any(each.fullmatch(label) for each in (TOTAL_LABEL, ACCRUAL_LABEL, OTHER_BALANCE))


def _amount(line: Line, label: str, cell: Cell, written_label: Cell) -> Iterator[Entry]:
    amount = numbers.parse(cell, numbers.decimal_mark([cell, *line.cells]) or ".")
    if amount is not None and "%" not in text(cell):
        code = next((each for each in map(text, line.cells) if each in CODES), None)
        yield Entry(line.number, label, market_value=amount, currency=code or numbers.currency([cell, written_label]))
