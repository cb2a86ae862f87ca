"""A table that was placed by reference, as Markdown."""

from __future__ import annotations

import re
from collections.abc import Sequence

from reports.blocks import Span, Spans
from reports.document import Claim
from reports.markdown.checker import Table


def markdown_text(text: str) -> str:
    """Text that stays text when it is written into Markdown."""
    return re.sub(r"[\\`*\[\]<|]|(?<!\w)_|_(?!\w)|(?<=\S)~|~(?=~)", r"\\\g<0>", " ".join(text.split()))


def table_markdown(table: Table, caption: str) -> str:
    def row(cells: Sequence[str | Claim | Spans]) -> str:
        return f"| {' | '.join(map(_cell, cells))} |"

    rule = f"|{'|'.join('--:' if numeric else ':--' for numeric in table.numeric)}|"
    note = f"*{markdown_text(table.note)}*" if table.note else ""
    return "\n\n".join(
        filter(None, [caption and f"**{caption}**", "\n".join([row(table.header), rule, *map(row, table.rows)]), note])
    )


def _cell(cell: str | Claim | Spans) -> str:
    if isinstance(cell, list):
        return " ".join(_emphasised(span) for span in cell if span.text.strip())
    return markdown_text(cell if isinstance(cell, str) else cell.text)


def _emphasised(span: Span) -> str:
    mark = "~~" if span.struck else "**" if span.bold else ""
    return f"{mark}{markdown_text(span.text)}{mark}"
