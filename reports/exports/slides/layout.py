"""Cut blocks into pieces that fit a slide. Neither Beamer nor PowerPoint says when something has run off one.

Lengths are points on Beamer's 16:9 page. PowerPoint's page has the same shape, and is scaled.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reports.blocks import Code, Formula, Paragraph, Spans, Table, plain
from reports.exports import measure
from reports.exports.slides import lines

PAGE_WIDTH = 453.5
MARGIN = 24
WIDTH = PAGE_WIDTH - 2 * MARGIN
TITLE_TOP, TITLE_HEIGHT = 10, 30
BODY_TOP, BODY_HEIGHT = 48, 174
NOTES_TOP, FOOTER_TOP = 225, 243
TEXT_SIZE, CODE_SIZE, SMALL_SIZE, NOTES_SIZE = 10, 7, 7, 5
TABLE_SIZES = (8.5, 7, 6, 5.5)
LEADING = 1.2
GAP = 6
INDENT = 12
MAX_DEPTH = 4
# The most that one item may take, which leaves a line for its caption.
ITEM_HEIGHT = BODY_HEIGHT - TEXT_SIZE * LEADING - GAP
# Costs of a break between slides, in slides.
SEPARATES, SPLITS_SUBLIST, SPLITS_LIST = 3, 0.5, 0.15
ROW_PADDING = 0.55


@dataclass
class Text:
    spans: Spans
    size: float = TEXT_SIZE
    depth: int = 0
    marker: str = ""
    keep_with_next: bool = False
    keep_with_previous: bool = False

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
        return min(max(34, 20 * self.formula.span.mathml.count("<mtr")), ITEM_HEIGHT)


Item = Text | Grid | Listing | Equation


def items(block: Paragraph | Table | Code | Formula) -> list[Item]:
    if isinstance(block, Paragraph):
        spans = [replace(span, italic=True) for span in block.spans] if block.quoted else block.spans
        size = TEXT_SIZE if block.depth < 2 else TEXT_SIZE - 1
        return [Text(spans, size, block.depth or block.quoted, block.marker, plain(spans).endswith(":"))]
    if isinstance(block, Code):
        step = int(WIDTH / CODE_SIZE / lines.MONOSPACE)
        wrapper = textwrap.TextWrapper(step, break_on_hyphens=False, subsequent_indent="    ")
        return [Listing([part for line in block.text.expandtabs(4).split("\n") for part in wrapper.wrap(line) or [""]])]
    return [Equation(block)] if isinstance(block, Formula) else list(_table_items(block))


def paginate(content: list[Item]) -> list[list[Item]]:
    """The cheapest breaks: few slides, evenly filled, with captions and lists kept together where they can be."""
    pieces = [piece for item in content for piece in _pieces(item)]
    heights = [piece.height for piece in pieces]
    best = [(0.0, 0)]
    for end in range(1, len(pieces) + 1):
        choices: list[tuple[float, int]] = []
        used = -float(GAP)
        for start in range(end - 1, -1, -1):
            used += heights[start] + GAP
            if choices and used > BODY_HEIGHT:
                break
            cost = 1 + (1 - used / BODY_HEIGHT) ** 2 + (_break_cost(*pieces[start - 1 : start + 1]) if start else 0)
            choices.append((best[start][0] + cost, start))
        best.append(min(choices))
    pages, end = [], len(pieces)
    while end:
        pages.append(pieces[best[end][1] : end])
        end = best[end][1]
    return pages[::-1]


def _break_cost(before: Item, after: Item) -> float:
    if (isinstance(before, Text) and before.keep_with_next) or (isinstance(after, Text) and after.keep_with_previous):
        return SEPARATES
    if isinstance(before, Text) and isinstance(after, Text) and before.depth and after.depth:
        return SPLITS_SUBLIST if after.depth > 1 else SPLITS_LIST
    return 0


def _pieces(item: Item) -> list[Item]:
    """An item is cut only where no slide could hold it, and then into parts of about one size."""
    if isinstance(item, Equation) or (height := item.height) <= ITEM_HEIGHT:
        return [item]
    if isinstance(item, Grid):
        pieces = list(_grid_pieces(item, ITEM_HEIGHT))
        even = list(_grid_pieces(item, min(height / len(pieces) + 3.5 * item.size, ITEM_HEIGHT)))
        return [*(even if len(even) == len(pieces) else pieces)]
    if isinstance(item, Listing):
        step = int(ITEM_HEIGHT / CODE_SIZE / LEADING)
        return [Listing(item.lines[start : start + step]) for start in range(0, len(item.lines), step)]
    wrapped, step = item.wrapped, int(ITEM_HEIGHT / item.size / LEADING)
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
            grid = Grid(rows, [table.aligns[index] or "left" for index in columns], [em * size for em in ems], size)
            if len(rows) < 20 and grid.height <= ITEM_HEIGHT:
                break
        yield grid
    if table.note:
        yield Text(table.note, NOTES_SIZE + 1, keep_with_previous=True)


def title_size(title: Spans, sizes: tuple[float, ...], height: float, room: float = WIDTH) -> float:
    bold = [replace(span, bold=True) for span in title]
    return next((size for size in sizes if len(lines.wrap(bold, room / size)) * size * LEADING <= height), sizes[-1])
