"""Whether a table lists holdings or trades, judged by its headings and its cells."""

from __future__ import annotations

import re

from agent.market.files import headings, numbers, transaction_words
from agent.market.files.table import FileTable, text
from agent.market.files.transactions import PLAIN_HEADER

SIZES = ("quantity", "market_value", "weight")
TRADE_WORD = re.compile(
    r"(?:you |market |limit )?(?:buy|sell|bought|sold|bot|sld|purchase|sale|deposit|withdrawal)(?: to \w+| short)?",
    re.IGNORECASE,
)
TRADE_HEADING = re.compile(
    r"(?:trade|settle\w*|transaction|execution|run|pay|sale|closed?) date|date sold|proceeds|order (?:id|type)"
)
# Only a list of holdings says what each is worth now.
VALUATION_HEADING = re.compile(r"(?:current|last|market|mkt|ending|position|mark) (?:price|value|val)\b")
INVESTMENT_HEADING = re.compile(r"fund|security|investment|stock|holding")
BAR_FIELDS = {"open", "high", "low", "adj_close", "volume"}


def naming_columns(table: FileTable) -> list[int]:
    """The columns that may name a holding, best first. A bare Name or Description could be of anything."""
    fields = table.fields
    columns = [fields[field] for field in ("symbol", "identifier") if field in fields]
    if "name" in fields and (columns or INVESTMENT_HEADING.search(headings.words(table.header[fields["name"]]))):
        columns.append(fields["name"])
    return columns


def holds_positions(table: FileTable) -> bool:
    fields = table.fields
    if not naming_columns(table) or not fields.keys() & set(SIZES):
        return False
    if not fields.keys() & {"symbol", "quantity"} or lists_trades(table):
        return False
    if "action" in fields and not _states_sides(table) and not is_valued_now(table):
        return False
    return len(_filled(table, "date")) <= 1 or is_valued_now(table)


def lists_trades(table: FileTable) -> bool:
    fields = table.fields
    if "quantity" not in fields or is_valued_now(table):
        return False
    if tuple(table.header[:6]) == PLAIN_HEADER[:6]:
        return True
    closes = "close" in fields and "clos" in table.header[fields["close"]].casefold()
    if closes and not naming_columns(table):
        return False  # A backtest: one asset's closes, with what was traded beside them.
    if "action" in fields:
        return not _states_sides(table)
    if _has_heading(table, TRADE_HEADING) or any(_names_trades(table, n) for n in range(len(table.header))):
        return True
    # Quantities on several dates, unless they stand beside closing prices, as a volume or a share count does.
    dealt_at = "close" in fields and not closes and BAR_FIELDS.isdisjoint(fields)
    return dealt_at and bool(naming_columns(table)) and len(_filled(table, "date")) > 1


def is_valued_now(table: FileTable) -> bool:
    """Each holding has one present price or value, though its lots were bought on many dates."""
    fields, names = table.fields, naming_columns(table)
    if not names or "quantity" not in fields or not _has_heading(table, VALUATION_HEADING):
        return False
    if "action" in fields and not (_has_heading(table, re.compile("current price")) or _states_sides(table)):
        return False
    if "date" not in fields:
        return True
    fixed = fields.get("close", fields["date"])
    held = {(line.cells[names[0]], line.cells[fixed]) for line in table.lines if line.cells[fixed] != ""}
    return len(held) == len({name for name, _ in held})


def _states_sides(table: FileTable) -> bool:
    sides = {text(cell).casefold() for cell in _filled(table, "action")}
    return bool(sides) and sides <= {"long", "short"}


def _names_trades(table: FileTable, column: int) -> bool:
    """A column of Buy and Sell, unless it holds analysts' ratings."""
    if re.search("rating|recommend|consensus|signal|view|opinion", table.header[column], re.IGNORECASE):
        return False
    cells = [text(line.cells[column]) for line in table.lines[:200] if line.cells[column] != ""]
    dated = "date" in table.fields
    if (transaction_words.role(table.header[column]) or ("",))[0] == "action":
        cells = ["buy" if transaction_words.meaning(cell) not in (None, "short") else cell for cell in cells]
    return dated and 2 * sum(bool(TRADE_WORD.fullmatch(cell)) for cell in cells) > len(cells)


def _has_heading(table: FileTable, pattern: re.Pattern[str]) -> bool:
    return any(pattern.match(headings.spaced_words(heading)) for heading in table.header)


def _filled(table: FileTable, field: str) -> set[str | float]:
    """The different cells under a field, in the lines that have a size. A footnote has none."""
    if field not in table.fields:
        return set()
    sizes = [table.fields[size] for size in SIZES if size in table.fields]
    cells = {line.cells[table.fields[field]] for line in table.lines if any(line.cells[n] != "" for n in sizes)}
    return {cell for cell in cells if not numbers.is_missing(cell)}
