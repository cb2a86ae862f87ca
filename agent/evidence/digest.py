"""The part of a result that the model is shown: whole lines within a limit, and how to read the rest."""

from __future__ import annotations

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from agent.evidence import redline
from agent.evidence.printed_tables import Tables, for_a_model, paragraphs, printed_tables
from agent.evidence.result import Evidence, Result, Row
from sandbox.vocabulary.doubts import DOUBTFUL

LONGEST_CELL = 200
LONGEST_LINE = 600
LINES_BEFORE_A_TABLE = 12
ROOM_FOR_THE_CLOSING_NOTE = 330


def digest(evidence: Evidence, limit: int, *, offset: int | None = None, fields: Sequence[str] = ()) -> str:
    """With no `offset`, a series that runs from old to new shows its newest rows.

    A printed table is shown whole or not at all. One that opens the text was asked for, and may pass the limit.
    """
    result = evidence.result
    page = Page(limit - ROOM_FOR_THE_CLOSING_NOTE)
    page.add([heading(evidence)])
    printed = {} if fields else printed_tables(result)
    changes = [redline.LEGEND, *map(redline.in_brief, result.rows)] if redline.is_redline(result) else []
    table = _table(result, fields) if result.rows and not printed and not changes else []
    text = changes or text_lines(evidence, printed)
    # Each part leaves room for those after it, so that none can crowd the others out.
    later_room = page.room // 2 if table or text else 0
    left_out = []
    if not offset:
        page.add(_artifacts(evidence), keep=page.room * 2 // 3)
        values = [f"{name} = {cell(value)}" for name, value in result.values.items() if not fields or name in fields]
        notes = [f"Note: {clip(note, LONGEST_LINE)}" for note in result.notes]
        shown_notes = page.add(notes, keep=page.room * 2 // 3 if values or table or text else 0)
        shown_values = page.add(values, keep=later_room // 2)
        if shown_notes < len(notes):
            left_out.append(f"{len(notes) - shown_notes} of {len(notes)} notes")
        if shown_values < len(values):
            left_out.append(f"{len(values) - shown_values} of {len(values)} values")
    page.add([] if printed else _units(result, fields), keep=page.room * 2 // 3 if table or text else 0)

    start = offset or 0
    if table:
        newest_last = offset is None and _runs_old_to_new(result.rows)
        rows = result.rows[::-1] if newest_last else result.rows[start:]
        lines = (_csv_line(cell(row.get(field)) for field in table) for row in rows)
        for_text = min(page.room // 2, sum(len(line) + 1 for line in text))
        shown = page.add(lines, keep=for_text) if page.add([_csv_line(table)]) else 0
        if newest_last and shown:
            page.lines[-shown:] = page.lines[-shown:][::-1]
        if shown < len(rows):
            which = "the oldest" if newest_last else f"from offset {start + shown}"
            left_out.append(f"{len(rows) - shown:,} of {len(result.rows):,} rows ({which})")
    if text:
        first = 0 if table else start
        opening = text[first : first + LINES_BEFORE_A_TABLE]
        asked_for = next((opening[: n + 1] for n, line in enumerate(opening) if "\n" in line), []) if printed else []
        page.room = max(page.room, sum(len(line) + 1 for line in asked_for))
        shown = page.add(text[first:])
        if first + shown < len(text):
            left_out.append(f"{len(text) - first - shown:,} lines of text (from offset {first + shown})")
    if left_out:
        page.lines.append(
            f'[Left out: {", ".join(left_out)}. read_evidence(id="{evidence.id}", …) reads on; '
            f'in Python, evidence("{evidence.id}") is all of it.]'
        )
    return "\n".join(page.lines)


class Page:
    def __init__(self, room: int) -> None:
        self.room = room
        self.lines: list[str] = []

    def add(self, lines: Iterable[str], keep: int = 0) -> int:
        """Add whole lines while more than `keep` characters stay free, and say how many."""
        before = len(self.lines)
        for line in lines:
            if len(line) + 1 > self.room - keep:
                break
            self.lines.append(line)
            self.room -= len(line) + 1
        return len(self.lines) - before


def heading(evidence: Evidence) -> str:
    source = evidence.result.source
    parts = [f"{evidence.id}: {clip(evidence.result.title or evidence.tool, 120)}", f"from {source.provider}"]
    if source.as_of:
        parts.append(f"as of {source.as_of}")
    if source.sample:
        parts.append("SAMPLE DATA, not current")
    if source.stale:
        parts.append(f"STALE, retrieved {source.retrieved_at}")
    return clip(", ".join(parts), 300)


def cell(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e8 <= abs(value) < 1e21 else f"{value:.8g}"
    text = value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
    return clip(" ".join(text.split()), LONGEST_CELL)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def text_lines(evidence: Evidence, tables: Tables) -> list[str]:
    """A printed table counts as one line, so that no page ends inside it."""
    lines = _wrapped(evidence.result.output)
    for passage in evidence.result.passages:
        lines += _wrapped(f"[{passage.title}]" if passage.title else "")
        for part in paragraphs(passage, tables):
            lines += _wrapped(part) if isinstance(part, str) else for_a_model(evidence.id, evidence.result, part)
    return lines


def _wrapped(text: str) -> list[str]:
    pieces = rf".{{1,{LONGEST_LINE}}}(?:\s|$)|.{{{LONGEST_LINE}}}"
    return [piece.rstrip() for line in text.splitlines() if line.strip() for piece in re.findall(pieces, line)]


def _table(result: Result, fields: Sequence[str]) -> list[str]:
    names = dict.fromkeys(name for row in result.rows for name in row)
    return [name for name in names if not fields or name in ("key", DOUBTFUL) or name in fields]


def _units(result: Result, fields: Sequence[str]) -> list[str]:
    by_unit = defaultdict(list)
    for name, unit in result.units.items():
        if not fields or name in fields:
            by_unit[unit].append(name)
    return [f"In {unit}: {', '.join(names)}" for unit, names in sorted(by_unit.items(), key=lambda u: len(u[1]))]


def _artifacts(evidence: Evidence) -> list[str]:
    figures = enumerate(evidence.result.figures, 1)
    lines = [f"Figure: ![{clip(figure.caption, 100)}](figure:{evidence.id}.{n})" for n, figure in figures]
    return lines + [f"File, offered to the user for download: {file.name}" for file in evidence.result.files]


def _runs_old_to_new(rows: list[Row]) -> bool:
    first, last = str(rows[0].get("key", "")), str(rows[-1].get("key", ""))
    return bool(re.match(r"\d{4}-\d\d", first)) and first < last


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(cells)
    return line.getvalue()
