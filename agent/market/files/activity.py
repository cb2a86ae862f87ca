"""A file of transactions, plain or as a broker exports it. Each line is read, or named as not understood."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from agent.evidence.result import ToolError
from agent.market.files import dates, kinds, numbers, sections, transaction_words
from agent.market.files.dates import DateOrder
from agent.market.files.grids import Cell, Line
from agent.market.files.sections import Section, Sheet
from agent.market.files.table import FileTable, text
from agent.market.files.transaction_lines import NotUnderstood, Written, meaning_of, understood
from agent.market.files.transactions import MAX_TRANSACTIONS, Activity, Unread
from sandbox.vocabulary.currencies import usual_code, whole_currency

# The tables of an Interactive Brokers statement that hold transactions. Its others restate them.
STATEMENT_TABLES = {
    "Trades": "",
    "Deposits & Withdrawals": "Transfer",
    "Transfers": "Transfer",
    "Dividends": "Dividend",
    "Payment In Lieu Of Dividends": "Dividend",
    "Withholding Tax": "Tax",
    "Interest": "Interest",
    "Fees": "Fee",
    "Corporate Actions": "Corporate action",
    "Transaction History": "",
}
RATIO = re.compile(r"(\d[\d.]{0,24}) ?(?::|-?for-?) ?(\d[\d.]{0,24})", re.IGNORECASE)
SYMBOL_AND_ISIN = re.compile(r"([A-Z0-9. ]{1,12}?) ?\([A-Z]{2}\w{10}\)")
SYMBOL_NAME_AND_ISIN = re.compile(r"\(([A-Z0-9. ]{1,16}?)(?:\.OLD)?, [^()]*, \w{9,12}\)$")
CURRENCY_PAIR = re.compile(r"([A-Z]{3})\.([A-Z]{3})")
TOTAL = re.compile(r"(?:transactions |grand |sub-?)?totals?\b.*", re.IGNORECASE)
LARGEST = 1e15

Columns = dict[str, list[int]]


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
            meant = understood(written, signed=signed or _is_plainly_a_refund(written))
        except NotUnderstood as error:
            found.unread.append(_unread(line, str(error)))
        else:
            found.transactions += meant
            swept += not meant
    found.unread.sort()
    if swept:
        found.notes.append(f"Money market funds count as cash, so moves in and out of them are left out: {swept:,}.")
    if not found.transactions:
        first = f" Line {found.unread[0].line}: {found.unread[0].reason}." if found.unread else ""
        raise ToolError(f"No line of {sheet.name} could be read as a transaction.{first}")
    return found


def lists_transactions(section: Section) -> bool:
    table, columns = section.table, _columns(section.table)
    if "date" not in columns or not columns.keys() & {"amount", "quantity"}:
        return False
    if table.header[0] == "Row":
        return section.title in STATEMENT_TABLES
    if "action" not in columns:
        return section.kind == "trades"
    actions = [text(line.cells[columns["action"][0]]) for line in table.lines[:500]]
    known = [meant for action in actions if (meant := transaction_words.meaning(action))]
    if section.kind == "holdings":
        return bool(set(known) - {"short"}) and not kinds.is_valued_now(table)
    return section.kind == "trades" or 2 * len(known) >= len([*filter(None, actions)]) > 0


def _is_plainly_a_refund(written: Written) -> bool:
    return "refund" in written.action.casefold()


def _columns(table: FileTable) -> Columns:
    columns = defaultdict(list)
    for (role, _), index in sorted(
        (r, n) for n, each in enumerate(table.header) if (r := transaction_words.role(each))
    ):
        columns[role].append(index)
    # Interactive Brokers' Code marks a trade that opens a position, and its Type is how a transfer was made.
    if table.header[0] == "Row":
        columns["opens"] = [n for n in columns["symbol"] if table.header[n] == "Code"]
        columns["symbol"] = [n for n in columns["symbol"] if table.header[n] != "Code"]
        columns["action"] = [n for n in columns["action"] if table.header[n] != "Type"]
    return {role: found for role, found in columns.items() if found}


def _written(section: Section, order: DateOrder | None, unread: list[Unread]) -> Iterator[tuple[Written, Line]]:
    table, columns = sections.checked(section), _columns(section.table)
    dated, at = [], columns["date"][0]
    readable: dict[Cell, bool] = {}
    for line in table.lines:
        # Schwab writes the day that a line was posted, then the day that it counts from.
        day = line.cells[at] if isinstance(line.cells[at], float) else text(line.cells[at]).split(" as of ")[-1]
        day = re.sub(r"^(\d{8});\d{6}$", r"\1", day) if isinstance(day, str) else day
        if day not in readable:
            readable[day] = any(dates.parse(day, each) for each in dates.ORDERS)
        if _restates(table, columns, line, dated=readable[day]):
            continue
        if readable[day]:
            dated.append(Line(line.number, [*line.cells[:at], day, *line.cells[at + 1 :]]))
        elif any(re.search(r"\d", _cell(line, columns, role)) for role in ("amount", "quantity", "gross", "price")):
            unread.append(_unread(line, "it has no date that can be read"))
    if not dated:
        return
    table = table.only(dated)
    figures = {n: table.numbers(n, strict=False) for role in FIGURES for n in columns.get(role, ())}
    signs = _shown_currency(table, columns)
    for index, (line, moment) in enumerate(zip(dated, _dates(table, at, order), strict=True)):
        try:
            cells = {n: column[index] for n, column in figures.items()}
            written = _line(table, columns, line, moment, cells, signs)
            for each in _in_statement(section, columns, line, written) if table.header[0] == "Row" else [written]:
                yield each, line
        except NotUnderstood as error:
            unread.append(_unread(line, str(error)))


FIGURES = ("quantity", "price", "amount", "gross", "fee")


def _dates(table: FileTable, column: int, order: DateOrder | None) -> list[datetime]:
    """The American brokers whose headings these are write the month first."""
    american = {"Fees & Comm", "Run Date", "Trans Code", "TransactionDate", "Principal Amount"}
    return table.dates(column, order or ("mdy" if american.intersection(table.header) else None))


def _restates(table: FileTable, columns: Columns, line: Line, *, dated: bool) -> bool:
    """A total, or a lot or an execution of an order that has its own line."""
    if table.header[0] == "Row" and (line.cells[0] or _cell(line, columns, "level") not in ("", "Order", "Trade")):
        return True
    return not dated and any(TOTAL.fullmatch(text(cell)) for cell in line.cells)


def _cell(line: Line, columns: Columns, role: str) -> str:
    cell = text(line.cells[columns[role][0]]) if role in columns else ""
    return "" if numbers.is_missing(cell) and (not cell.isalpha() or role != "symbol") else cell


def _shown_currency(table: FileTable, columns: Columns) -> str | None:
    """What the heading of the amounts shows. A bare $ is written in many countries, so it shows nothing."""
    column = next((columns[role][0] for role in ("amount", "gross", "price") if role in columns), None)
    return None if column is None else _currency_in(table.header[column])


def _currency_in(cell: str) -> str | None:
    return numbers.currency([re.sub(r"(?<![A-Z.])\$", "", cell)])


def _code_beside(table: FileTable, line: Line, columns: Columns, role: str) -> str | None:
    """DEGIRO writes each figure's currency in the next column, which has no heading."""
    after = columns[role][0] + 1 if role in columns else len(table.header)
    is_unnamed = table.header[after : after + 1] == [f"Column {after + 1}"]
    return text(line.cells[after]) if is_unnamed and re.fullmatch("[A-Z]{3}", text(line.cells[after])) else None


def _line(
    table: FileTable, columns: Columns, line: Line, moment: datetime, cells: dict[int, float | None], shown: str | None
) -> Written:
    ratio = RATIO.fullmatch(_cell(line, columns, "ratio") or _cell(line, columns, "quantity"))

    def figure(column: int) -> float | None:
        cell, number = line.cells[column], cells[column]
        # Robinhood marks shares that are given up with an S.
        if number is None and column in columns.get("quantity", ()) and re.fullmatch(r"\d+(\.\d+)?S", text(cell)):
            return -float(text(cell)[:-1])
        if (number is None and not numbers.is_missing(cell) and not ratio) or abs(number or 0) >= LARGEST:
            raise NotUnderstood(f"“{text(cell)[:40]}” under {table.header[column]} is not a number that can be used")
        return number

    quantity, price, amount, gross = (figure(columns[role][0]) if role in columns else None for role in FIGURES[:4])
    fee = round(sum(abs(figure(column) or 0) for column in columns.get("fee", ())), 8)
    stated = _cell(line, columns, "currency")
    if stated and not re.fullmatch("[A-Za-z]{3}", stated):
        raise NotUnderstood(f"“{stated[:40]}” is not a currency's code")
    own = _code_beside(table, line, columns, "amount") or _currency_in(_cell(line, columns, "amount"))
    quoted = _cell(line, columns, "price_currency") or _code_beside(table, line, columns, "price")
    quoted = quoted or _currency_in(_cell(line, columns, "price"))
    code = own or shown or (stated if stated == "GBp" else stated.upper()) or quoted
    currency, per_whole = whole_currency(usual_code(code)) if code else (None, 1)
    price_currency, per_price = whole_currency(usual_code(quoted or stated or code or ""))
    if amount is None and gross is not None:
        amount = round(gross - fee if gross < 0 or (quantity or 0) < 0 else gross, 8)
    if price is not None:
        price = price / per_price if price_currency.upper() in (currency, "") else None
    written = Written(
        line=line.number,
        date=moment.date(),
        action=_cell(line, columns, "action"),
        symbol=_cell(line, columns, "symbol") or _cell(line, columns, "identifier"),
        description=_cell(line, columns, "description"),
        quantity=quantity or 0.0,
        price=price,
        amount=amount and amount / per_whole,
        fee=fee / per_whole,
        currency=currency,
        ratio=_ratio(ratio) if ratio else numbers.parse(_cell(line, columns, "ratio"), "."),
    )
    if "O" in _cell(line, columns, "opens").split(";") and meaning_of(written) == "sell":
        written.action = "Short"
    return written


def _ratio(written: re.Match[str]) -> float:
    new, old = (numbers.parse(part, ".") for part in written.groups())
    if not new or not old:
        raise NotUnderstood(f"“{written[0]}” is not a ratio such as 4-for-1")
    return new / old


def _in_statement(section: Section, columns: Columns, line: Line, written: Written) -> list[Written]:
    """Interactive Brokers says what a line is by its table, and names a security within the description."""
    written.action = written.action or STATEMENT_TABLES[section.title]
    if named := SYMBOL_NAME_AND_ISIN.search(written.description) or SYMBOL_AND_ISIN.match(written.description):
        written.symbol = written.symbol or named[1]
    if section.title == "Corporate Actions":
        written.action = "Split" if " Split " in written.description else written.action
        written.amount = numbers.parse(_cell(line, columns, "gross"), ".")
    if _cell(line, columns, "direction") == "Out":
        written.action = "Transfer out"
    pair = CURRENCY_PAIR.fullmatch(written.symbol)
    if not pair or _cell(line, columns, "asset_class") != "Forex":
        return [written]
    side = replace(written, action="Exchange", symbol="", quantity=0, price=None, fee=0)
    paid = replace(side, currency=pair[2], amount=numbers.parse(_cell(line, columns, "gross"), "."))
    charged_in = _currency_in(section.table.header[columns["fee"][0]]) if written.fee else None
    fees = [replace(side, action="Fee", amount=-written.fee, currency=charged_in or pair[2])] * bool(written.fee)
    return [replace(side, currency=pair[1], amount=written.quantity), paid, *fees]


def _unread(line: Line, reason: str) -> Unread:
    return Unread(line.number, ", ".join(text(cell) for cell in line.cells if cell != "")[:200], reason)
