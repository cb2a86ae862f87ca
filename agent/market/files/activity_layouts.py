"""Where brokers' exports depart from one table with a column for each thing."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace

from agent.market.files import numbers, transaction_words
from agent.market.files.dates import DateOrder
from agent.market.files.grids import Line
from agent.market.files.sections import Section
from agent.market.files.table import FileTable, text
from agent.market.files.transaction_lines import NotUnderstood, Written

Columns = dict[str, list[int]]

# The tables of an Interactive Brokers statement that hold transactions, and their type. Its others restate them.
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
}
SYMBOL_AND_ISIN = re.compile(r"([A-Z0-9. ]{1,12}?) ?\([A-Z]{2}\w{10}\)")
SYMBOL_NAME_AND_ISIN = re.compile(r"\(([A-Z0-9. ]{1,16}?)(?:\.OLD)?, [^()]{0,100}, \w{9,12}\)$")
CURRENCY_PAIR = re.compile(r"([A-Z]{3})\.([A-Z]{3})")
TRADE_IN_WORDS = re.compile(r"(?:Buy|Sell|Bought|Sold) (\d[\d.,]{0,20}) .{0,200}@")
AMERICAN_HEADINGS = {"Fees & Comm", "Run Date", "Trans Code", "TransactionDate", "Principal Amount", "Quantity #"}


def is_statement(table: FileTable) -> bool:
    return table.header[0] == "Row"


def _is_cash_account(table: FileTable) -> bool:
    """DEGIRO's Account.csv."""
    return {"ISIN", "Description", "Change", "Balance"} <= set(table.header)


def date_order(table: FileTable) -> DateOrder | None:
    """Where the headings are those of a broker that writes dates one way."""
    if {"Product", "ISIN"} <= set(table.header) and {"Local value", "Value date"} & set(table.header):
        return "dmy"
    return "mdy" if AMERICAN_HEADINGS.intersection(table.header) else None


def columns_of(table: FileTable) -> Columns:
    """The columns that have each role, the likeliest first."""
    columns = defaultdict(list)
    for (role, _), index in sorted(
        (r, n) for n, each in enumerate(table.header) if (r := transaction_words.role(each))
    ):
        columns[role].append(index)
    if is_statement(table):
        # Code marks a trade that opens a position, Type is how a transfer was made, and Value is of shares.
        columns["opens"] = [n for n in columns["symbol"] if table.header[n] == "Code"]
        for role, heading in (("symbol", "Code"), ("action", "Type"), ("amount", "Value")):
            columns[role] = [n for n in columns[role] if table.header[n] != heading]
    for role in ("amount", "price"):
        # DEGIRO writes each figure's currency in the next column, which has no heading.
        after = [n + 1 for n in columns[role][:1] if table.header[n + 1 : n + 2] == [f"Column {n + 2}"]]
        if after and any(re.fullmatch("[A-Z]{3}", text(each)) for each in table.cells(after[0])[:50]):
            columns["currency" if role == "amount" else "price_currency"][:0] = after
    if _is_cash_account(table):
        change = table.header.index("Change")
        code, amount = (change + 1, change) if table.is_numeric(change) else (change, change + 1)
        columns |= {"action": [table.header.index("Description")], "currency": [code], "amount": [amount]}
    return {role: found for role, found in columns.items() if found}


def cell(line: Line, columns: Columns, role: str) -> str:
    """NA and NAN are tickers too."""
    if role not in columns or (written := line.cells[columns[role][0]]) == "":
        return ""
    written = text(written)
    if len(written) > 3 and written[-1].isdigit():
        return written
    return "" if numbers.is_missing(written) and (not written.isalpha() or role != "symbol") else written


def currency_in(written: str) -> str | None:
    """A bare $ is written in many countries, so it shows nothing."""
    return numbers.currency([re.sub(r"(?<![A-Z.])\$", "", written)])


def completed(section: Section, columns: Columns, line: Line, written: Written) -> list[Written]:
    """With what this broker says elsewhere than in the usual columns."""
    status = cell(line, columns, "status")
    if status and re.match("cancel|reject|fail|pending|expired|open|working", status, re.IGNORECASE):
        raise NotUnderstood(f"its status is “{status[:40]}”")
    if "quantity" not in columns and (trade := TRADE_IN_WORDS.match(written.action)):
        readings = {numbers.parse(trade[1], mark) for mark in ".,"} - {None}
        # DEGIRO trades whole shares, so 1,000 and 1.000 are both a thousand.
        written.quantity = max(filter(None, readings), default=0)
    if is_statement(section.table):
        return _in_statement(section, columns, line, written)
    return [_with_short_sale(columns, line, written)]


def _with_short_sale(columns: Columns, line: Line, written: Written) -> Written:
    opens = "O" in cell(line, columns, "opens").split(";")
    return replace(written, action="Short") if opens and written.quantity < 0 else written


def _in_statement(section: Section, columns: Columns, line: Line, written: Written) -> list[Written]:
    """Interactive Brokers says what a line is by its table, and names a security within the description."""
    if "cancel" in cell(line, columns, "level").casefold():
        raise NotUnderstood("it cancels a trade, which still counts")
    if cell(line, columns, "asset_class").startswith(("Futures", "CFD")):
        raise NotUnderstood("futures and CFDs are settled daily, which a list of trades does not show")
    written.action = written.action or STATEMENT_TABLES[section.title]
    if named := SYMBOL_NAME_AND_ISIN.search(written.description) or SYMBOL_AND_ISIN.match(written.description):
        written.symbol = written.symbol or named[1]
    if section.title == "Corporate Actions" and " Split " in written.description:
        written.action = "Split"
    if cell(line, columns, "direction") == "Out":
        written.action = "Transfer out"
    pair = CURRENCY_PAIR.fullmatch(written.symbol)
    if not pair or cell(line, columns, "asset_class") != "Forex":
        return [_with_short_sale(columns, line, written) if section.title == "Trades" else written]
    side = replace(written, action="Exchange", symbol="", quantity=0, price=None, fee=0)
    paid = replace(side, currency=pair[2], amount=numbers.parse(cell(line, columns, "gross"), "."))
    charged_in = currency_in(section.table.header[columns["fee"][0]]) if written.fee else None
    fees = [replace(side, action="Fee", amount=-written.fee, currency=charged_in or pair[2])] * bool(written.fee)
    return [replace(side, currency=pair[1], amount=written.quantity), paid, *fees]
