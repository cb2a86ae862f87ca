"""The printed tables that a result holds. Their lines are its rows, and its passages say where each table stands."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from agent.evidence.result import Passage, Result, Row

# A row's fields that say which line it is. All others are printed columns.
ABOUT_THE_LINE = ("key", "table", "label", "under", "parent", "unit", "doubtful")
# A longer table is shown to a model in parts, each under its headings.
LONGEST_TABLE = 16_000
LONGEST_WORDS = 80

Tables = dict[tuple[str | None, int], list[Row]]


def printed_tables(result: Result) -> Tables:
    """The rows of each table, by its document's address and its number there. Empty for any other kind of result."""
    tables: Tables = defaultdict(list)
    if any(passage.tables for passage in result.passages):
        for row in result.rows:
            for origin in list(result.origins.get(str(row.get("key")), {}).values())[:1]:
                if origin.place and origin.place.table is not None:
                    tables[origin.url, origin.place.table].append(row)
    return dict(tables)


def columns_of(row: Row) -> list[str]:
    return [field for field in row if field not in ABOUT_THE_LINE]


def cells_by_size(result: Result) -> dict[float, list[tuple[Row, str]]]:
    """The row and field of each printed figure, by its value less its sign, to six decimals."""
    cells: dict[float, list[tuple[Row, str]]] = defaultdict(list)
    for row in (row for rows in printed_tables(result).values() for row in rows):
        for field in columns_of(row):
            if isinstance(row[field], int | float):
                cells[round(abs(row[field]), 6)].append((row, field))
    return cells


def as_printed(result: Result, row: Row, field: str) -> str:
    origin = result.origins.get(row["key"], {}).get(field)
    return origin.printed or "" if origin else ""


def slug(text: str) -> str:
    """Words as part of a key or of a field's name."""
    plain = re.sub(r"['’]|(?<=\b[a-z])\.|\([\d#]\)", "", text.lower())
    return "_".join(re.findall(r"[^\W_]+", plain.replace("%", " pct ").replace("#", " number ")))


def paragraphs(passage: Passage, tables: Tables) -> Iterator[str | list[Row]]:
    """The passage's paragraphs, with each table's rows in the place of its text."""
    numbers = iter(passage.tables)
    for paragraph in passage.text.split("\n\n"):
        number = next(numbers, -1) if paragraph.startswith("| ") and "\n|---|" in paragraph else -1
        yield tables.get((passage.origin.url if passage.origin else None, number), paragraph)


def for_a_model(evidence_id: str, result: Result, rows: list[Row]) -> Iterator[str]:
    """A table as one block of text, in few tokens: a key stands for its label, and a currency is named once."""
    prefix = f"t{rows[0]['table']}:" if "table" in rows[0] else ""
    units = {result.unit(field, row) or "" for row in rows for field in columns_of(row)}
    currencies = {unit[:3] for unit in units if unit[:3].isupper()}
    placed = f"table:{evidence_id}" + (f".{rows[0]['table']}" if prefix else "")
    title = f"{placed}, cited as {evidence_id}.COLUMN[{prefix}key]"
    title += f", money in {min(currencies)}" if len(currencies) == 1 else ""
    lines, size = [title], 0
    for columns, alike in groupby(rows, columns_of):
        lines.append(heading := "|".join(["key", *columns]))
        under = None
        for row in alike:
            if size > LONGEST_TABLE:
                yield "\n".join(lines)
                lines, size, under = [f"{title}, continued", heading], 0, None
            if row["under"] != under:
                under = row["under"]
                lines.append(f"# {under[-LONGEST_WORDS:]}" if under else "#")
            cells = (_brief(result, row, field, len(currencies) == 1) for field in columns)
            lines.append("|".join([_named(row).removeprefix(prefix), *cells]))
            size += len(lines[-1])
    yield "\n".join(lines)


def _named(row: Row) -> str:
    spelt_out = slug(row["label"]) in row["key"]
    asides = [row["label"][: 2 * LONGEST_WORDS]] * (not spelt_out) + [f"part of {row.get('parent')}"] * (
        "parent" in row
    )
    return row["key"] + "".join(f" ({aside})" for aside in asides)


def _brief(result: Result, row: Row, field: str, one_currency: bool) -> str:
    printed = as_printed(result, row, field)
    if field in row.get("doubtful", {}):
        return f"{printed}?"
    if not isinstance(row[field], int | float):
        return printed[:LONGEST_WORDS]
    brief = printed.replace(",", "").replace("−", "-")
    return re.sub(r"^(-?)[^\d-]+", r"\1", brief) if one_currency else brief
