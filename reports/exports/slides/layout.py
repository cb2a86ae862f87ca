"""Cut blocks into pieces that fit a slide. Neither Beamer nor PowerPoint says when something has run off one.

Lengths are points on Beamer's 16:9 page. PowerPoint's page has the same shape, and is scaled.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reports.exports import measure
from reports.exports.blocks import Code, Formula, Paragraph, Spans, Table, plain
from reports.exports.slides import lines

PAGE_WIDTH, PAGE_HEIGHT = 453.5, 255.1
MARGIN = 24
WIDTH = PAGE_WIDTH - 2 * MARGIN
TITLE_TOP, TITLE_HEIGHT = 10, 30
BODY_TOP, BODY_HEIGHT = 48, 174
NOTES_TOP, FOOTER_TOP = 225, 243
TEXT_SIZE, CODE_SIZE, SMALL_SIZE, NOTES_SIZE = 9, 7, 7, 5
TABLE_SIZES = (8, 7, 6, 5.5)
LEADING = 1.2
GAP = 5
INDENT = 11
MAX_DEPTH = 4
ROW_PADDING = 0.55


@dataclass
class Text:
    spans: Spans
    size: float = TEXT_SIZE
    depth: int = 0
    marker: str = ""
    keep_with_next: bool = False

    @property
    def indent(self) -> float:
        return min(self.depth, MAX_DEPTH) * INDENT

    @property
    def wrapped(self) -> list[Spans]:
        return lines.wrap(self.spans, (WIDTH - self.indent) / self.size)

    @property
    def height(self) -> float:
        return len(self.wrapped) * self.size * LEADING


@dataclass
class Grid:
    """The first row is the header."""

    rows: list[list[Spans]]
    aligns: list[str]
    widths: list[float]
    size: float

    def wrapped(self, row: list[Spans]) -> list[list[Spans]]:
        rooms = (width / self.size - measure.CELL_PADDING + 0.01 for width in self.widths)
        return [lines.wrap(cell, room) for cell, room in zip(row, rooms, strict=True)]

    def row_height(self, row: list[Spans]) -> float:
        return (max(map(len, self.wrapped(row))) * LEADING + ROW_PADDING) * self.size

    @property
    def height(self) -> float:
        return sum(map(self.row_height, self.rows))


@dataclass
class Listing:
    lines: list[str]

    @property
    def height(self) -> float:
        return len(self.lines) * CODE_SIZE * LEADING


@dataclass
class Equation:
    formula: Formula

    @property
    def height(self) -> float:
        return 32 + 18 * (self.formula.span.mathml or "").count("<mtr")


Item = Text | Grid | Listing | Equation


def items(block: Paragraph | Table | Code | Formula) -> list[Item]:
    if isinstance(block, Paragraph):
        spans = [replace(span, italic=True) for span in block.spans] if block.quoted else block.spans
        size = TEXT_SIZE if block.depth < 2 else TEXT_SIZE - 1
        return [Text(spans, size, block.depth or block.quoted, block.marker, plain(spans).endswith(":"))]
    if isinstance(block, Code):
        step = int(WIDTH / CODE_SIZE / lines.MONOSPACE)
        source = block.text.split("\n")
        return [Listing([line[start : start + step] for line in source for start in range(0, len(line) or 1, step)])]
    return [Equation(block)] if isinstance(block, Formula) else list(_table_items(block))


def paginate(content: list[Item]) -> list[list[Item]]:
    """As few slides as will do, filled about evenly, so that none is left with a single line."""
    pages = _fill(content, BODY_HEIGHT)
    if 1 < len(pages) < 6:
        for share in (0.6, 0.7, 0.8, 0.9):
            if len(even := _fill(content, BODY_HEIGHT * share)) == len(pages):
                return even
    return pages


def _fill(content: list[Item], target: float) -> list[list[Item]]:
    pages: list[list[Item]] = [[]]
    used = 0.0
    for item in content:
        for piece in _pieces(item, target):
            height = piece.height
            page = pages[-1]
            if page and used + height > target:
                lead = page[-1]
                kept = isinstance(lead, Text) and lead.keep_with_next and lead.height + GAP + height <= BODY_HEIGHT
                if not kept or len(page) > 1:
                    pages.append([page.pop()] if kept else [])
                    used = lead.height + GAP if kept else 0
            pages[-1].append(piece)
            used += height + GAP
    return pages


def _pieces(item: Item, target: float) -> list[Item]:
    """An item is cut only where no slide could hold it under a caption."""
    limit = BODY_HEIGHT - TEXT_SIZE * LEADING - GAP
    if isinstance(item, Equation) or item.height <= limit:
        return [item]
    limit = min(limit, target)
    if isinstance(item, Grid):
        return list(_grid_pieces(item, limit))
    if isinstance(item, Listing):
        step = int(limit / CODE_SIZE / LEADING)
        return [Listing(item.lines[start : start + step]) for start in range(0, len(item.lines), step)]
    wrapped, step = item.wrapped, int(limit / item.size / LEADING)
    return [
        replace(item, spans=lines.join(wrapped[start : start + step]), marker="" if start else item.marker)
        for start in range(0, len(wrapped), step)
    ]


def _grid_pieces(grid: Grid, limit: float) -> Iterator[Grid]:
    header = grid.rows[0]
    room = max(limit - grid.row_height(header), limit / 3)
    step = int((room / grid.size - ROW_PADDING) / LEADING)
    rows: list[list[Spans]] = []
    used = 0.0
    for whole in grid.rows[1:]:
        cells = grid.wrapped(whole)
        for start in range(0, max(map(len, cells)), step):
            row = [lines.join(cell[start : start + step]) for cell in cells]
            height = grid.row_height(row)
            if rows and used + height > room:
                yield replace(grid, rows=[header, *rows])
                rows, used = [], 0
            rows.append(row)
            used += height
    yield replace(grid, rows=[header, *rows])


def _table_items(table: Table) -> Iterator[Item]:
    texts = table.texts
    largest, parts = measure.fit_columns(texts, WIDTH, TABLE_SIZES)
    if table.caption:
        yield Text([replace(span, bold=True) for span in table.caption], TEXT_SIZE - 1, keep_with_next=True)
    header = [[replace(span, bold=True) for span in cell] for cell in table.rows[0]]
    for columns in parts:
        rows = [[row[index] for index in columns] for row in (header, *table.rows[1:])]
        # A slightly smaller table on one slide is better than a larger one on two.
        for size in (largest, largest - 1, largest) if largest > 6 else (largest,):
            ems = measure.column_widths([[row[index] for index in columns] for row in texts], WIDTH / size)
            grid = Grid(rows, [table.aligns[index] for index in columns], [em * size for em in ems], size)
            if len(rows) < 20 and grid.height <= BODY_HEIGHT - TEXT_SIZE * LEADING - GAP:
                break
        yield grid
    if table.note:
        yield Text(table.note, NOTES_SIZE + 1)


def title_size(title: Spans, sizes: tuple[float, ...], height: float, room: float = WIDTH) -> float:
    bold = [replace(span, bold=True) for span in title]
    return next((size for size in sizes if len(lines.wrap(bold, room / size)) * size * LEADING <= height), sizes[-1])
