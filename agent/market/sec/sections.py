"""Where each item of a report begins and ends."""

from __future__ import annotations

import re
from dataclasses import dataclass

from agent.evidence.result import ToolError
from agent.market.sec.markup import Block

HEADING = re.compile(
    r"(?:part\s+[IV]+\W{1,4})?items?\s*(?P<item>\d\.\d\d|\d{1,2}[A-K]?)\b"
    r"(?P<also>(?:\.?(?:,|\s+and|\s+&)\s+\d{1,2}[A-K]?\b)*)[\s.:—–-]*(?P<title>.*)",
    re.I | re.S,
)
PART_TWO_TITLES = re.compile(r"legal|risk factors|unregistered|changes in sec|defaults|mine|submission|.?removed", re.I)
SIGNATURES = re.compile(r"signatures?$", re.I)
AUDITOR = r"reports? of independent registered|independent auditor.?s.? report"
STATEMENTS_INDEX = r"index to (the )?(consolidated )?financial statements"
# For items that often only point elsewhere: the heading that opens the text there, and those that follow its end.
ELSEWHERE = {
    "financial statements": (f"{STATEMENTS_INDEX}|{AUDITOR}", r"exhibit index|index (to|of) exhibits|signatures?$"),
    "management": (r"management.s discussion and analysis", f"{STATEMENTS_INDEX}|{AUDITOR}|signatures?$"),
}
POINTER_LENGTH = 2_000
NICKNAMES = {"md&a": "discussion", "mda": "discussion", "notes": "financial statements", "risks": "risk factors"}


@dataclass(frozen=True)
class Section:
    """`item` is such as 1A, or II-1A in the second part of a 10-Q. `end` is one past the last block."""

    item: str
    title: str
    start: int
    end: int
    also: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"Item {self.item}. {self.title}".replace("Item II-", "Part II, Item ").strip()


def find_sections(blocks: list[Block], form: str) -> list[Section]:
    """The run of headings in ascending order that has most text under it, which leaves out a table of contents."""
    headings = _headings(blocks, form)
    best: list[tuple[int, list[Section]]] = []
    for index, heading in enumerate(headings):
        end = headings[index + 1].start if index + 1 < len(headings) else len(blocks)
        weight = 100 + min(length(blocks[heading.start + 1 : end]), 2_000)
        earlier = (run for run in best if _order(run[1][-1].item) < _order(heading.item))
        score, chosen = max(earlier, key=lambda run: run[0], default=(0, []))
        best.append((score + weight, [*chosen, heading]))
    chosen = max(best, key=lambda run: run[0], default=(0, []))[1]
    sections = []
    for heading, following in zip(chosen, [*chosen[1:], None], strict=False):
        end = following.start if following else len(blocks)
        end = next((i for i in range(heading.start, end) if SIGNATURES.match(blocks[i].text)), end)
        while re.match(r"part\s+[IV]+\b.{0,40}$", blocks[end - 1].text, re.I) and end - 1 > heading.start:
            end -= 1
        sections.append(Section(heading.item, heading.title, heading.start, end, heading.also))
    return sections


def choose_section(sections: list[Section], wanted: str) -> Section:
    """By number as people write it (7, Item 1A, Part II Item 1), or by words of the title."""
    text = wanted.strip().lower()
    if number := re.fullmatch(r"(?:(?:part\s*)?(iv|i{1,3}|[12](?=\W+item))\W*)?(?:item\s*)?([\d.]*\d[a-k]?)\b.*", text):
        item = number[2].upper()
        for name in [f"II-{item}", item] if number[1] in ("ii", "2") else [item, f"II-{item}"]:
            if found := next((s for s in sections if name in (s.item, *s.also)), None):
                return found
    else:
        words = re.findall(r"[a-z]{2,}", NICKNAMES.get(text, text))
        if words and (found := next((s for s in sections if all(word in s.title.lower() for word in words)), None)):
            return found
    if not sections:
        raise ToolError("This document has no item headings. Read it with a query instead.")
    items = ", ".join(section.item for section in sections)
    raise ToolError(f"This filing has no item {wanted!r}. It has: {items}. A query searches all of it.")


def points_elsewhere(blocks: list[Block], section: Section) -> bool:
    short = length(blocks[section.start : section.end]) < POINTER_LENGTH
    return short and section.title.lower().removeprefix("consolidated ").startswith(tuple(ELSEWHERE))


def follow_pointer(blocks: list[Block], sections: list[Section], pointer: Section, after: int) -> Section | None:
    """The text that a short item refers to, looked for from the block `after` on."""
    title = pointer.title.lower().removeprefix("consolidated ")
    opens, closes = next(patterns for name, patterns in ELSEWHERE.items() if title.startswith(name))
    lines = [(i, block.text) for i, block in enumerate(blocks) if i >= after and len(block.text) < 150]
    stops = [i for i, text in lines if re.match(closes, text, re.I)] + [section.start for section in sections]
    spans = [
        (start, min((stop for stop in stops if stop > start), default=len(blocks)))
        for start, text in lines
        if re.match(opens, text, re.I)
    ]
    start, end = max(spans, key=lambda span: length(blocks[span[0] : span[1]]), default=(0, 0))
    return Section(pointer.item, pointer.title, start, end) if length(blocks[start:end]) > POINTER_LENGTH else None


def length(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks)


def _headings(blocks: list[Block], form: str) -> list[Section]:
    found = []
    for index, block in enumerate(blocks):
        match = HEADING.fullmatch(block.text) if block.kind != "table" else None
        if not match or _is_reference(block, match["title"]):
            continue
        title = match["title"]
        if not title and index + 1 < len(blocks) and len(blocks[index + 1].text) < 150:
            title = blocks[index + 1].text
        title = " ".join(title.split()).partition(". ")[0][:150].rstrip(".")
        item = match["item"].upper()
        if form.startswith("10-Q") and (item in ("1A", "5", "6") or PART_TWO_TITLES.match(title)):
            item = f"II-{item}"
        also = tuple(re.findall(r"\d+[A-K]?", match["also"].upper().replace("AND", "")))
        found.append((bool(match["title"]), Section(item, title, index, index, also)))
    # A bare "Item 7" is a running header, unless the item has no other heading.
    titled = {section.item for has_title, section in found if has_title}
    kept = [section for has_title, section in found if has_title or section.item not in titled]
    return [section for section, before in zip(kept, [None, *kept], strict=False) if not _continues(section, before)]


def _continues(section: Section, before: Section | None) -> bool:
    return before is not None and before.item == section.item


def _is_reference(block: Block, title: str) -> bool:
    """A sentence such as "Item 7 of this report describes…", as against a heading that runs on into its text."""
    if title[:1].islower() or title[:1] in (",", "(", "“", '"') or re.match(r"of\b", title, re.I):
        return True
    return block.kind == "text" and len(title.partition(". ")[0]) > 200


def _order(item: str) -> tuple[bool, float, str]:
    number = item.removeprefix("II-").rstrip("ABCDEFGHIJK")
    return item.startswith("II-"), float(number), item
