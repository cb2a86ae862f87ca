"""A dated table as a price history."""

from __future__ import annotations

import itertools
import re
from dataclasses import replace
from datetime import date, datetime

from agent.evidence.result import Result, Row, Source, ToolError
from agent.market.files import dates, headings, numbers
from agent.market.files.errors import NeedsNaming
from agent.market.files.grids import Line
from agent.market.files.table import FileTable, is_total, text
from agent.market.price_checks import file_checks
from sandbox.vocabulary.notes import Note

PRICES = ("open", "high", "low", "close", "adj_close")
NOT_A_PRICE = re.compile(r"change|return|dividend|revenue|sales|income|profit|earnings|eps|cash|p&l|%", re.IGNORECASE)


def date_column(table: FileTable) -> int | None:
    """The column headed as a date, or else the first one of written dates."""
    headed = table.fields.get("date")
    for column in [headed, *range(len(table.header))] if headed is not None else range(len(table.header)):
        cells = [line.cells[column] for line in table.lines[:60]]
        found = [_is_date(cell) if column == headed else dates.is_written_date(cell) for cell in cells]
        if any(found) and (column == headed or 3 * sum(found) >= len(found)):
            return column
    return None


def series(table: FileTable, dated: int) -> list[str]:
    """What `column` may name: the assets of a file that holds several, or else its columns of numbers."""
    return _assets(table) or [h for n, h in enumerate(table.header) if n != dated and table.is_numeric(n)]


def is_one_history(table: FileTable, dated: int) -> bool:
    return not _assets(table) and "action" not in table.fields and _close_column(table, dated) is not None


def history(
    table: FileTable, column: str | None, order: dates.DateOrder | None, start: date | None, end: date | None
) -> Result:
    dated = date_column(table)
    if dated is None:
        raise ToolError(f"{table.name} has no column of dates, so it is not a price history. {_columns(table)}")
    symbol = f"{table.name}#{column}" if column else table.name
    table, columns = _choose_columns(table, dated, column)
    table = dated_lines(table, dated)
    priced = table.only([line for line in table.lines if not numbers.is_missing(line.cells[columns["close"]])])
    heading = table.header[columns["close"]]
    if not priced.lines:
        raise ToolError(f"{table.name} has no prices under {heading}.")
    if gaps := len(table.lines) - len(priced.lines):
        table.notes.append(f"Rows with nothing under {heading} are left out: {gaps:,}.")
    # Every date helps to tell day from month, even one with no price.
    moments = dict(zip((line.number for line in table.lines), table.dates(dated, order), strict=True))
    held = _daily(priced, [moments[line.number] for line in priced.lines], columns)
    rows = [row for row in held if str(start or "") <= row["key"] <= str(end or date.max)]
    if not rows:
        raise ToolError(f"{table.name} runs from {held[0]['key']} to {held[-1]['key']}: no row is within those dates.")
    if "adj_close" not in columns:
        table.notes.append(Note("The file has no adjusted close, so returns may leave out dividends.", "no_dividends"))
    # A column headed NOK holds Nokia's prices as likely as prices in kroner.
    currency = numbers.currency(["" if heading == "NOK" else heading, *priced.cells(columns["close"])[:200]])
    return Result(
        title=f"Prices in {table.name}",
        values={
            "kind": "prices",
            "symbol": symbol,
            "currency": currency,
            "column": heading,
            "first_date": rows[0]["key"],
            "last_date": rows[-1]["key"],
            "row_count": len(rows),
            "last_close": rows[-1]["close"],
        },
        rows=rows,
        units={"volume": "shares", "row_count": "count"}
        | (dict.fromkeys((*PRICES, "last_close"), f"{currency}/share") if currency else {}),
        source=Source(provider="file", as_of=rows[-1]["key"]),
        notes=[*file_checks({row["key"]: row["adj_close"] for row in rows}), *table.notes],
    )


def dated_lines(table: FileTable, dated: int) -> FileTable:
    """Without totals, units and footnotes. A line with numbers and a faulty date stays, to be reported."""

    def is_row(line: Line) -> bool:
        if _is_date(line.cells[dated]):
            return True
        if not any(map(numbers.is_number, line.cells)) or sum(cell != "" for cell in line.cells) < 2:
            return False
        if is_total(line) or line.cells[dated] == "":
            table.notes.append(f"Line {line.number} is a total or has no date, and is left out.")
            del table.notes[10:]
            return False
        return True

    return table.only([line for line in table.lines if is_row(line)])


def _is_date(cell: str | float) -> bool:
    return any(dates.parse(cell, order) for order in dates.ORDERS)


def _columns(table: FileTable) -> str:
    return f"Its columns are: {', '.join(table.header[:30])}."


def _assets(table: FileTable) -> list[str]:
    names = table.groups
    if not names and "symbol" in table.fields and {"close", "adj_close"} & table.fields.keys():
        names = [text(cell) for cell in table.cells(table.fields["symbol"])]
    distinct = list(dict.fromkeys(filter(None, names)))
    return distinct if len(distinct) > 1 else []


def _close_column(table: FileTable, dated: int) -> int | None:
    for field in ("close", "adj_close"):
        if table.fields.get(field, dated) != dated:
            return table.fields[field]
    # yfinance heads its dates "Price", which hides no other price column; FRED heads its one series with its code.
    numeric = [n for n in range(len(table.header)) if n != dated and table.is_numeric(n)]
    if len(numeric) == 1 and numeric[0] != table.fields.get("volume"):
        return None if NOT_A_PRICE.search(table.header[numeric[0]]) else numeric[0]
    return None


def _choose_columns(table: FileTable, dated: int, column: str | None) -> tuple[FileTable, dict[str, int]]:
    if assets := _assets(table):
        asset = next((each for each in assets if each.casefold() == (column or "").casefold()), None)
        if asset is None:
            raise NeedsNaming(f"{table.name} holds several assets. Name one as column: {', '.join(assets[:30])}.")
        table, column = _one_asset(table, asset), None
    close = table.named(column) if column else _close_column(table, dated)
    if close is None or close == dated:
        cause = f"has no column {column}" if column else "has no column that is recognised as the price"
        choices = ", ".join(series(table, dated)[:30])
        if not choices:
            raise ToolError(f"{table.name} {cause}. {_columns(table)}")
        raise NeedsNaming(f"{table.name} {cause}. Name one as column: {choices}.")
    if close not in (table.fields.get("close"), table.fields.get("adj_close")):
        table.notes.append(Note(f"The column {table.header[close]} is taken as the price.", "guessed_column"))
        return table, {"close": close}
    known = {field: table.fields[field] for field in (*PRICES, "volume") if field in table.fields}
    if "adj_close" in known and not table.is_numeric(known["adj_close"]):
        del known["adj_close"]
    return table, known | {"close": close}


def _one_asset(table: FileTable, asset: str) -> FileTable:
    if not table.groups:
        return table.only([line for line in table.lines if text(line.cells[table.fields["symbol"]]) == asset])
    pairs = zip(table.header, table.groups, strict=True)
    header = [heading if group == asset or not headings.meaning(heading) else "Other" for heading, group in pairs]
    return replace(table, header=header, groups=[])


def _daily(table: FileTable, moments: list[datetime], columns: dict[str, int]) -> list[Row]:
    """One row a day, oldest first. Bars within a day are joined, and a repeated row counts once."""
    read = {field: table.numbers(n, strict=field in ("close", "adj_close")) for field, n in columns.items()}
    read.setdefault("adj_close", read["close"])
    bars: dict[datetime, Row] = {}
    for index, (moment, line) in enumerate(zip(moments, table.lines, strict=True)):
        bar = {field: read[field][index] if field in read else None for field in (*PRICES, "volume")}
        if bars.setdefault(moment, bar)["close"] != bar["close"]:
            raise ToolError(f"{table.name}, line {line.number} gives a second price for {moment:%Y-%m-%d}. Remove one.")
    if repeats := len(moments) - len(bars):
        table.notes.append(f"Repeated rows are counted once: {repeats:,}.")
    days = itertools.groupby(sorted(bars), key=datetime.date)
    rows = [{"key": day.isoformat(), **_joined([bars[moment] for moment in within])} for day, within in days]
    if len(rows) < len(bars):
        table.notes.append("Prices within a day are joined into daily bars.")
    if unadjusted := sum(row["adj_close"] is None for row in rows):
        table.notes.append(f"Rows with a close and no adjusted close: {unadjusted:,}.")
    return rows


def _joined(bars: list[Row]) -> Row:
    joined = bars[-1] | {"open": bars[0]["open"]}
    for field, join in (("high", max), ("low", min), ("volume", sum)) if len(bars) > 1 else ():
        present = [bar[field] for bar in bars if bar[field] is not None]
        joined[field] = join(present) if present else None
    return joined
