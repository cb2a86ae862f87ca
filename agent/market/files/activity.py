"""A file of transactions, plain or as a broker exports it. Each line is read, or named as not understood."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache

from agent.evidence.result import ToolError
from agent.market.files import activity_layouts as layouts
from agent.market.files import dates, kinds, numbers, positions, sections, transaction_words
from agent.market.files.activity_layouts import Columns, cell, currency_in
from agent.market.files.dates import DateOrder
from agent.market.files.grids import Cell, Line
from agent.market.files.sections import Section, Sheet
from agent.market.files.table import FileTable, text
from agent.market.files.transaction_lines import CASH_FUND, NotUnderstood, Written, understood
from agent.market.files.transactions import MAX_TRANSACTIONS, Activity, Unread
from sandbox.vocabulary.currencies import usual_code, whole_currency
from sandbox.vocabulary.formatting import some_of
from sandbox.vocabulary.notes import Note

FIGURES = ("quantity", "price", "amount", "gross", "fee")
RATIO = re.compile(r"(\d[\d.]{0,24}) ?(?::|-?for-?) ?(\d[\d.]{0,24})", re.IGNORECASE)
TOTAL = re.compile(r"(?:transactions |grand |sub-?)?totals?\b.*", re.IGNORECASE)
LOT_LEVELS = re.compile(r"closed ?lot|lot|summary|symbol_summary|wash_sale", re.IGNORECASE)
LARGEST = 1e15
YEARS = range(1900, 2200)


def from_sheet(sheet: Sheet, order: DateOrder | None) -> Activity:
    found = Activity(notes=list(sheet.notes))
    tables = [section for section in sheet.sections.values() if lists_transactions(section)]
    if not tables:
        what = "lists positions, not transactions" if sheet.of_kind("holdings") else "is not a file of transactions"
        raise ToolError(f"{sheet.name} {what}. One has the columns Date, Type, Symbol, Quantity, Price and Amount.")
    if sum(len(section.table.lines) for section in tables) > MAX_TRANSACTIONS:
        raise ToolError(f"{sheet.name} is past the limit of {MAX_TRANSACTIONS:,} transactions. Use a part of it.")
    lines = [each for section in tables for each in _written(section, order, found.unread)]
    signed = any((written.amount or 0) < 0 for written, _ in lines)
    # Brokers list the newest first, and within a day too.
    if len(tables) == 1 and lines and lines[0][0].date > lines[-1][0].date:
        lines.reverse()
    swept = 0
    for written, line in sorted(lines, key=lambda each: each[0].date):
        try:
            meant = understood(written, signed=signed)
        except NotUnderstood as error:
            found.unread.append(_unread(line, str(error)))
        else:
            found.transactions += meant
            swept += not meant
    found.unread.sort()
    if not found.transactions:
        first = f" Line {found.unread[0].line}: {found.unread[0].reason}." if found.unread else ""
        raise ToolError(f"No line of {sheet.name} could be read as a transaction.{first}")
    if swept:
        found.notes.append(f"Money market funds count as cash, so moves in and out of them are left out: {swept:,}.")
    if refunds := [str(each.line) for each in found.transactions if each.kind == "fee" and each.amount > 0]:
        found.notes.append(
            Note(f"A fee with a positive amount is taken as a refund: line {some_of(refunds)}.", "caveat")
        )
    found.notes += _unexplained_holdings(sheet, found, order)
    return found


def lists_transactions(section: Section) -> bool:
    table, columns = section.table, layouts.columns_of(section.table)
    if section.kind in ("holdings", "lots") or "date" not in columns or not columns.keys() & {"amount", "quantity"}:
        return False
    if layouts.is_statement(table):
        return section.title in layouts.STATEMENT_TABLES
    if section.kind == "trades" or "action" not in columns:
        return section.kind == "trades"
    actions = [action for line in table.lines[:500] if (action := cell(line, columns, "action"))]
    known = [action for action in actions if transaction_words.meaning(action)]
    return "amount" in columns and kinds.BAR_FIELDS.isdisjoint(table.fields) and 2 * len(known) >= len(actions) > 0


def _unexplained_holdings(sheet: Sheet, found: Activity, order: DateOrder | None) -> list[Note]:
    """A statement's transactions seldom reach back to the day that the account was opened."""
    shares: dict[str, float] = defaultdict(float)
    for each in found.transactions:
        shares[each.symbol] += each.shares_gained
    with suppress(ToolError):
        rows = positions.portfolio(sheet, order, None, None).rows if sheet.of_kind("holdings") else []
        held = {row["key"]: row["quantity"] for row in rows if row["quantity"] and not CASH_FUND.fullmatch(row["key"])}
        if apart := [symbol for symbol, quantity in held.items() if abs(quantity - shares[symbol]) > 0.01]:
            advice = "Figures cover only the shares that they show. Add earlier transactions, or opening positions."
            return [
                Note(f"The transactions do not add up to the file's holdings of {some_of(apart)}. {advice}", "suspect")
            ]
    return []


def _written(section: Section, order: DateOrder | None, unread: list[Unread]) -> Iterator[tuple[Written, Line]]:
    table, columns = sections.checked(section), layouts.columns_of(section.table)
    at, is_date = columns["date"][0], cache(lambda day: any(dates.parse(day, each) for each in dates.ORDERS))
    dated: list[Line] = []
    first_of_day: dict[Cell, Line] = {}
    for line in table.lines:
        day = _day(line.cells[at])
        if _restates(table, columns, line, is_dated=is_date(day)):
            continue
        if is_date(day):
            dated.append(line)
            first_of_day.setdefault(day, Line(line.number, [day] * len(line.cells)))
        elif any(re.search(r"\d", cell(line, columns, role)) for role in FIGURES) or _is_unsplit(line):
            unread.append(_unread(line, "it has no date that can be read"))
    if not dated:
        return
    moments = table.only(list(first_of_day.values())).dates(at, order or _usual_order(table, first_of_day))
    days = {day: moment.date() for day, moment in zip(first_of_day, moments, strict=True)}
    table = table.only(dated)
    figures = {n: table.numbers(n, strict=False) for role in FIGURES for n in columns.get(role, ())}
    heading = next((table.header[columns[role][0]] for role in ("amount", "gross", "price") if role in columns), "")
    shown = currency_in(heading)
    for index, line in enumerate(dated):
        try:
            cells = {n: column[index] for n, column in figures.items()}
            written = _line(table, columns, line, days[_day(line.cells[at])], cells, shown)
            for each in layouts.completed(section, columns, line, written):
                yield each, line
        except NotUnderstood as error:
            unread.append(_unread(line, str(error)))


def _usual_order(table: FileTable, days: dict[Cell, Line]) -> DateOrder | None:
    """The broker's own, unless a spreadsheet has since saved the dates the other way."""
    usual = layouts.date_order(table)
    return usual if usual and all(dates.parse(day, usual) for day in days) else None


def _is_unsplit(line: Line) -> bool:
    """A whole transaction in one cell, as when its line has another separator."""
    return bool(re.match(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\W", text(line.cells[0])))


@lru_cache(maxsize=100)
def _day(written: Cell) -> Cell:
    """Schwab writes the day that a line was posted, then the day that it counts from."""
    return re.sub(r"^.* as of |(?<=^\d{8});\d{6}$", "", written) if isinstance(written, str) else written


def _restates(table: FileTable, columns: Columns, line: Line, *, is_dated: bool) -> bool:
    """A total, or a lot of a trade that has its own line."""
    level = cell(line, columns, "level")
    if LOT_LEVELS.fullmatch(level) or (layouts.is_statement(table) and line.cells[0]):
        return True
    if level.casefold() in ("trade", "execution") and _lists_orders(table, columns):
        return True
    return not is_dated and any(TOTAL.fullmatch(text(each)) for each in line.cells)


def _lists_orders(table: FileTable, columns: Columns) -> bool:
    """Interactive Brokers may follow each order with its executions."""
    return any(cell(line, columns, "level").casefold() == "order" for line in table.lines[:5])


def _line(
    table: FileTable, columns: Columns, line: Line, day: date, cells: dict[int, float | None], shown: str | None
) -> Written:
    if day.year not in YEARS:
        raise NotUnderstood(f"its year, {day.year}, is out of range")
    ratio = RATIO.fullmatch(cell(line, columns, "ratio") or cell(line, columns, "quantity"))

    def figure(column: int) -> float | None:
        written, number = line.cells[column], cells[column]
        if number is None and not numbers.is_missing(written) and not ratio:
            # Robinhood marks shares that are given up with an S.
            if column in columns.get("quantity", ()) and re.fullmatch(r"\d{1,14}(\.\d+)?S", text(written)):
                return -float(text(written)[:-1])
            raise NotUnderstood(f"“{text(written)[:40]}” under {table.header[column]} is not a number")
        if number and not 1 / LARGEST < abs(number) < LARGEST:
            raise NotUnderstood(f"“{text(written)[:40]}” under {table.header[column]} is out of range")
        return number

    quantity, price, amount, gross = (figure(columns[role][0]) if role in columns else None for role in FIGURES[:4])
    fee = round(sum(abs(figure(column) or 0) for column in columns.get("fee", ())), 8)
    if amount is None and gross is not None:
        amount = round(gross - fee if gross < 0 or (quantity or 0) < 0 else gross, 8)
    code, quoted_in = _currencies(columns, line, shown)
    currency, per_whole = whole_currency(code) if code else (None, 1)
    price_currency, per_price = whole_currency(quoted_in) if quoted_in else (None, 1)
    return Written(
        line=line.number,
        date=day,
        action=cell(line, columns, "action"),
        symbol=cell(line, columns, "symbol") or cell(line, columns, "identifier"),
        description=cell(line, columns, "description"),
        quantity=quantity or 0.0,
        price=price / per_price if price is not None and price_currency == currency else None,
        amount=amount and amount / per_whole,
        fee=fee / per_whole,
        currency=currency,
        ratio=_ratio(ratio) if ratio else _positive(cell(line, columns, "ratio")),
    )


def _currencies(columns: Columns, line: Line, shown: str | None) -> tuple[str | None, str | None]:
    """Of the amount and of the price. `shown` is the one in the heading of the amounts."""
    stated = cell(line, columns, "currency")
    if stated and not re.fullmatch("[A-Za-z]{3}", stated):
        raise NotUnderstood(f"“{stated[:40]}” is not a currency's code")
    stated = stated if stated in ("GBp", "ZAc") else stated.upper()
    own = _currency_of(cell(line, columns, "amount"))
    quoted = cell(line, columns, "price_currency") or _currency_of(cell(line, columns, "price"))
    of_amount = own or shown or stated or (quoted and whole_currency(quoted)[0])
    of_price = quoted or stated or of_amount
    return (usual_code(of_amount), usual_code(of_price)) if of_amount and of_price else (None, None)


def _currency_of(figure: str) -> str | None:
    return currency_in(figure) if figure.strip("0123456789.,-") else None


def _ratio(written: re.Match[str]) -> float:
    new, old = map(_positive, written.groups())
    if not new or not old:
        raise NotUnderstood(f"“{written[0]}” is not a ratio such as 4-for-1")
    return new / old


def _positive(written: str) -> float | None:
    number = numbers.parse(written, ".") if written else None
    return number if number and 1e-6 <= number <= 1e6 else None


def _unread(line: Line, reason: str) -> Unread:
    return Unread(line.number, ", ".join(text(each) for each in line.cells if each != "")[:200], reason)
