"""A table that was placed by reference, as HTML and as Markdown."""

from __future__ import annotations

import re
from collections.abc import Callable
from html import escape

from reports.document import Claim
from reports.markdown.checker import Table


def markdown_text(text: str) -> str:
    """Text that stays text when it is written into Markdown."""
    return re.sub(r"[\\`*\[\]<|]|(?<!\w)_|_(?!\w)|(?<=\S)~|~(?=~)", r"\\\g<0>", " ".join(text.split()))


def table_html(table: Table, caption_html: str, claim_html: Callable[[Claim], str]) -> str:
    aligns = [' align="right"' if numeric else "" for numeric in table.numeric]

    def row(tag: str, cells: list[str] | list[str | Claim]) -> str:
        texts = (escape(cell) if isinstance(cell, str) else claim_html(cell) for cell in cells)
        return f"<tr>{''.join(f'<{tag}{align}>{text}</{tag}>' for align, text in zip(aligns, texts, strict=True))}</tr>"

    caption = f"<caption>{caption_html}</caption>" if caption_html else ""
    body = "\n".join(row("td", cells) for cells in table.rows)
    note = f'<p class="table-note">{escape(table.note)}</p>' if table.note else ""
    return f"<table>{caption}<thead>{row('th', table.header)}</thead>\n<tbody>{body}</tbody></table>{note}"


def table_markdown(table: Table, caption: str) -> str:
    def row(cells: list[str] | list[str | Claim]) -> str:
        return f"| {' | '.join(markdown_text(cell if isinstance(cell, str) else cell.text) for cell in cells)} |"

    rule = f"|{'|'.join('--:' if numeric else ':--' for numeric in table.numeric)}|"
    note = f"*{markdown_text(table.note)}*" if table.note else ""
    return "\n\n".join(
        filter(None, [caption and f"**{caption}**", "\n".join([row(table.header), rule, *map(row, table.rows)]), note])
    )
