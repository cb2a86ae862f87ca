"""Catching text that names one line, segment or column of a table and cites another. In doubt, there is no fault."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.checking.comparison import Written
from agent.checking.wording import sentence_bounds
from agent.evidence.facts import Fact
from agent.evidence.result import Evidence, Row

MOST_NAMES = 2_000
_NAME = "\ue000"
_GENERIC = {"total", "other", "all other", "net", "change", "amount", "value", "low", "high", "consolidated"}
_NOT_IN_A_LIST = "".join(f"(?<!{_NAME}{end})" for end in ("", "'s", "[ ]", "'s[ ]", ",[ ]"))
# A name is the number's own only where nothing but these words stands between the start of the clause and the number.
_SUBJECT = re.compile(
    rf"""(?:^|{_NOT_IN_A_LIST}(?:[,;:]|\b(?:and|while|but|whereas|with)\b)[ ])(?:\w+'s[ ])?
    (?P<subject>(?:(?:
        {_NAME}(?:'s?)?|the|its|in|from|for|of|at|to|by|a|an|about|roughly|only|just|record|fiscal|fy\d+|q\d|\d{{4}}
      | segment|region|business|net|gross|operating|total|sales|revenues?|income|profit|margin|percentage|expenses?
      | was|were|is|are|had|has|posted|reported|reached|hit|totall?ed|came|stood|generated|contributed|earned
      | rose|grew|fell|climbed|declined|slipped|increased|decreased|jumped|up|down|\d[\d.,]*%(?=[ ]to\b)
    ):?[ ])+)$""",
    re.VERBOSE,
)
_AFTER = re.compile(rf" (?:in|for|from) (?:the )?{_NAME}(?: segment| region)?(?=[.,;]|$| (?:and|in)\b)")


class _Part(NamedTuple):
    """One of the names by which a cell is found. A rival is another name of the same `sort`."""

    sort: str
    name: str


class _Names(NamedTuple):
    pattern: re.Pattern[str]
    sorts: dict[str, set[str]]


class Members:
    """The names in each table that a report cites."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, object], _Names | None] = {}

    def fault(self, written: Written, facts: Sequence[Fact]) -> str:
        first = facts[0]
        if not first.member or not first.row or not (names := self._of_table(first.evidence, first.row)):
            return ""
        own = {part for fact in facts if fact.row for part in _parts(fact.evidence, fact.row, [fact.name])}
        own_words = {word for part in own for word in part.name.split()}
        said, nearby = _names_around(written, names.pattern)
        for name in said:
            sorts = names.sorts[name]
            rivals = [part.name for part in own if part.sort in sorts]
            if rivals and not own_words.issuperset(name.split()) and not any(rival in nearby for rival in rivals):
                return f"The text says “{_as_written(name, written)}”, and the citation is for {first.member}."
        return ""

    def _of_table(self, evidence: Evidence, row: Row) -> _Names | None:
        table = evidence.id, row.get("table")
        if table not in self._names:
            sorts: dict[str, set[str]] = {}
            for other in (other for other in evidence.result.rows[:MOST_NAMES] if other.get("table") == table[1]):
                for part in _parts(evidence, other, list(other)):
                    if part.name not in _GENERIC and re.search("[a-z]{2}", part.name):
                        sorts.setdefault(part.name, set()).add(part.sort)
            either = "|".join(map(re.escape, sorted(sorts, key=len, reverse=True)))
            self._names[table] = _Names(re.compile(rf"(?<![\w-])(?:{either})(?![\w-])"), sorts) if sorts else None
        return self._names[table]


def _parts(evidence: Evidence, row: Row, fields: list[str]) -> Iterator[_Part]:
    cells = evidence.result.cells.get(str(row.get("key")), {})
    columns = (cells[field].column for field in fields if field in cells)
    names = [("line", row.get("member") or row.get("label")), *(("column", column) for column in columns)]
    names += [("section", section) for section in str(row.get("under") or "").split(" › ")]
    return (_Part(sort, _plain(name)) for sort, name in names if isinstance(name, str) and name)


def _plain(text: str) -> str:
    text = re.sub(r" ?\([^()]*\)|[®™*]", "", text.lower()) if len(text) < 1000 else ""
    return text.replace("&", "and").replace("’", "'")


def _names_around(written: Written, names: re.Pattern[str]) -> tuple[list[str], str]:
    """The names that the text gives this number, and the words near enough to qualify them."""
    text, numeral = written.text, written.numeral
    if cell := written.own_cell:
        labels = [_plain(cell.row), _plain(cell.column)]
        plain = [label for label in labels if _SUBJECT.fullmatch(names.sub(_NAME, f"{label} "))]
        return [name for label in plain for name in names.findall(label)], _plain(f"{' '.join(labels)} {cell.corner}")
    start, end = sentence_bounds(text, numeral)
    if "respectively" in text[start:end]:
        return [], ""
    before, after = _plain(text[start : numeral.start]).lstrip(), _plain(text[numeral.end : end])
    said = names.findall(after)[:1] if _AFTER.match(names.sub(_NAME, after)) else []
    subject = _SUBJECT.search(names.sub(_NAME, before))
    if subject and (count := subject["subject"].count(_NAME)):
        said += names.findall(before)[-count:]
    return said, " ".join([*said, re.split(r"[,;(]|\b(?:and|while|but|against|versus|than)\b", after)[0][:40]])


def _as_written(name: str, written: Written) -> str:
    text = f"{written.text} {written.cell.row} {written.cell.column}" if written.cell else written.text
    return match[0] if (match := re.search(re.escape(name), text, re.I)) else name
