"""A document cut into passages that never split a table."""

from __future__ import annotations

import re
from textwrap import shorten

from agent.evidence.result import Origin, Passage
from agent.market.sec.markup import Block

TARGET_LENGTH = 1_200


def cut(blocks: list[Block], name: str, origin: Origin) -> list[Passage]:
    """A table stays with the lines before it, which give its subject and its units."""
    passages: list[Passage] = []
    held: list[Block] = []
    heading = ""

    def release(count: int) -> None:
        if count:
            title = f"{name.partition('. ')[0]} › {heading}" if heading else name
            text, tables = "\n\n".join(b.text for b in held[:count]), [b.grid.number for b in held[:count] if b.grid]
            passages.append(Passage(text=text, title=title, origin=origin, tables=tables))
            del held[:count]

    for block in blocks:
        body = sum(len(b.text) for b in held if b.kind != "heading")
        if block.kind == "heading" and body and not block.text.startswith("("):
            release(len(held))
        elif block.kind == "table" and body + len(block.text) > 2 * TARGET_LENGTH:
            release(len(held) - _lead_in(held))
        elif block.kind == "text" and body and body + len(block.text) > TARGET_LENGTH:
            footnote = re.match(r"\(\d\)|\*", block.text) and body < 4 * TARGET_LENGTH
            release(0 if footnote else len(held) - _lead_in(held, headings_only=True))
        if block.kind == "heading" and not block.text.startswith("(") and not block.text.lower().startswith("item"):
            heading = shorten(block.text, 80, placeholder="…")
        held.append(block)
    release(len(held))
    return passages


def _lead_in(held: list[Block], headings_only: bool = False) -> int:
    """How many of the last blocks introduce what comes next."""
    count = size = 0
    for block in reversed(held):
        if block.kind == "table" or (block.kind == "text" and (headings_only or size > 150)):
            break
        count, size = count + 1, size + len(block.text)
    return count
