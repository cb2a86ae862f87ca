"""A file as a series of tables: holdings, their lots, trades, and whatever else a broker prints around them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from agent.evidence.result import ToolError
from agent.market.files import headings, kinds
from agent.market.files.grids import Cell, Grid, Line
from agent.market.files.table import FileTable, check_width, find_table, text

Kind = Literal["holdings", "lots", "trades", "table"]

FIGURE = re.compile(r"[^A-Za-z\d]*\d[^A-Za-z]*")
HOLDINGS_TITLE = re.compile(r"(?:long |short |open )*(?:positions|holdings|portfolio)", re.IGNORECASE)
OTHER_TITLE = re.compile(
    r"\b(?:activity|transactions?|trades|orders|reali[sz]ed|dividends|closed|watch ?list|transfers)\b", re.IGNORECASE
)
LOTS_TITLE = re.compile(r"\blots?\b", re.IGNORECASE)


@dataclass
class Part:
    """Lines under one header, as they were written. What precedes the first header has none."""

    title: str = ""
    header: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)


@dataclass
class Section:
    title: str
    kind: Kind
    table: FileTable
    part: Part


@dataclass
class Sheet:
    """`sections` are by the name that asks for each. `preamble` is what stands above the first."""

    name: str
    sections: dict[str, Section]
    preamble: Part
    notes: list[str]

    def of_kind(self, *wanted: Kind) -> list[Section]:
        return [section for section in self.sections.values() if section.kind in wanted]

    def table(self, name: str | None = None) -> FileTable:
        """The named table, or else the first of holdings or of trades, or else the first."""
        if name is None:
            section = (self.of_kind("holdings") or self.of_kind("trades") or list(self.sections.values()))[0]
        elif not (found := [each for key, each in self.sections.items() if key.casefold() == name.casefold()]):
            raise ToolError(f"{self.name} has no section named {name}. Its sections are: {', '.join(self.sections)}.")
        else:
            section = found[0]
        return checked(section)


def checked(section: Section) -> FileTable:
    check_width(section.table.name, section.part.header, section.part.lines, section.table.separator)
    return section.table


def split(name: str, grid: Grid) -> Sheet:
    """Only a file with holdings or trades is split. Any other is one table, whose header may repeat."""
    tagged = any(_role(line) == "header" for line in grid.lines[:10])
    preamble, *parts = _tagged_parts(grid.lines) if tagged else _parts(grid.lines)
    if (tagged or len(parts) > 1) and any(_is_sized(part.header) for part in parts):
        sections = [_section(name, grid, part) for part in parts if part.lines]
        if any(section.kind != "table" for section in sections):
            _keep_holdings_apart(sections, tagged=tagged)
            return Sheet(name, _by_name(sections, tagged=tagged), preamble, grid.notes)
    table = find_table(name, grid)
    first = table.lines[0].number if table.lines else 0
    above = Part(lines=[line for line in grid.lines[:100] if line.number < first][:-1])
    kind = _kind(table)
    return Sheet(name, {kind: Section("", kind, table, Part())}, above, grid.notes)


def _tagged_parts(lines: list[Line]) -> list[Part]:
    """Interactive Brokers starts each line with its table's title and its role: Header, Data, Total or Notes."""
    parts, latest = [Part()], {}
    for line in lines:
        title, role = text(line.cells[0]), _role(line)
        if role == "header":
            latest[title] = Part(title, ["Row", *map(text, line.cells[2:])])
            parts.append(latest[title])
        elif title in latest and role in ("data", "total", "subtotal"):
            latest[title].lines.append(Line(line.number, ["" if role == "data" else role, *line.cells[2:]]))
        else:
            parts[0].lines.append(line)
    return parts


def _role(line: Line) -> str:
    return text(line.cells[1]).casefold() if len(line.cells) > 1 else ""


def _parts(lines: list[Line]) -> list[Part]:
    parts = [Part()]
    for index, line in enumerate(lines):
        above = lines[index - 1] if index else None
        if _is_header(line, above, lines[index + 1 : index + 2]):
            title = text(above.cells[0]) if above and len(above.cells) == 1 else ""
            parts.append(Part(title, [text(cell) for cell in line.cells]))
        else:
            parts[-1].lines.append(line)
    return parts


def _is_header(line: Line, above: Line | None, below: list[Line]) -> bool:
    """Words that name known columns, or any words set apart above a line of figures as wide as they are."""
    if len(line.cells) < 2 or any(map(_is_figure, line.cells)):
        return False
    if len(_fields([text(cell) for cell in line.cells])) >= 2:
        return True
    set_apart = above is None or line.number > above.number + 1 or len(above.cells) == 1
    words = [cell for cell in map(text, line.cells) if re.search(r"[^\W\d_]{2}", cell)]
    worded = len(set(words)) >= max(3, len(line.cells) - 1) and not any(re.fullmatch("(?i)n/?a", w) for w in words)
    return set_apart and worded and any(any(map(_is_figure, each.cells)) for each in below)


def _is_figure(cell: Cell) -> bool:
    return not isinstance(cell, str) or FIGURE.fullmatch(cell) is not None


def _fields(header: list[str]) -> set[str]:
    return {meant[0] for heading in header if (meant := headings.meaning(heading))}


def _is_sized(header: list[str]) -> bool:
    return not _fields(header).isdisjoint(kinds.SIZES)


def _section(name: str, grid: Grid, part: Part) -> Section:
    width = len(part.header)
    header = [heading or f"Column {n}" for n, heading in enumerate(part.header, 1)]
    lines = [Line(line.number, (line.cells + [""] * width)[:width]) for line in part.lines]
    table = FileTable(name, header, lines, grid.separator, notes=list(grid.notes), unkept=grid.unkept)
    return Section(part.title, _kind(table), table, part)


def _kind(table: FileTable) -> Kind:
    return "trades" if kinds.lists_trades(table) else "holdings" if kinds.holds_positions(table) else "table"


def _keep_holdings_apart(sections: list[Section], *, tagged: bool) -> None:
    """Lots, dividends and watch lists also have symbols and quantities. Only the holdings themselves are added up."""
    held = [section for section in sections if section.kind == "holdings"]
    for section in held:
        if tagged and not HOLDINGS_TITLE.fullmatch(section.title):
            section.kind = "table"
    held = [section for section in held if section.kind == "holdings"]
    others = [section for section in held if _is_titled_otherwise(section)]
    for section in others if len(others) < len(held) else ():
        section.kind = "table"
    held = [section for section in held if section.kind == "holdings"]
    summarised = set().union(*(_symbols(section) for section in held if not _lists_lots(section)))
    for section in held:
        if summarised and _lists_lots(section) and _symbols(section) <= summarised:
            section.kind = "lots"


def _is_titled_otherwise(section: Section) -> bool:
    """An account may be called Dividends, and then its holdings have present values."""
    return bool(OTHER_TITLE.search(section.title)) and not kinds.is_valued_now(section.table)


def _lists_lots(section: Section) -> bool:
    return "acquired" in section.table.fields or bool(LOTS_TITLE.search(section.title))


def _symbols(section: Section) -> set[str]:
    table = section.table
    column, size = kinds.naming_columns(table)[0], next(table.fields[s] for s in kinds.SIZES if s in table.fields)
    names = {text(line.cells[column]).upper() for line in table.lines if line.cells[size] != ""}
    return {name for name in names if name and "TOTAL" not in name}


def _by_name(sections: list[Section], *, tagged: bool) -> dict[str, Section]:
    """Trades under a repeated header are one table."""
    named: dict[str, Section] = {}
    trades: dict[tuple[str, ...], Section] = {}
    seen: Counter[str] = Counter()
    for section in sections:
        label = section.title if tagged else section.kind
        first = trades.setdefault((label, *section.part.header), section) if section.kind == "trades" else section
        if first is section:
            seen[label] += 1
            named[label if seen[label] == 1 else f"{label} {seen[label]}"] = section
        else:
            first.table.lines += section.table.lines
            first.part.lines += section.part.lines
    return named
