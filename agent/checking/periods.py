"""Catching text that names one period and cites another."""

from __future__ import annotations

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from agent.checking.numerals import Numeral
from agent.checking.wording import respective, sentence_bounds
from agent.evidence.facts import Fact
from reports.markdown import Cell
from sandbox.vocabulary.currencies import SIGN_CHARACTERS
from sandbox.vocabulary.formulas import groups_behind
from sandbox.vocabulary.periods import ISO_DATE, MONTH, Period, month_number

_ORDINALS = ("first", "second", "third", "fourth")
_YEAR = r"(?:19|20)\d\d"
_MENTION = re.compile(
    rf"""\b(?:
        (?P<iso>{_YEAR}-\d\d-\d\d)
      | (?P<day_first>\d\d?[ ])?(?P<month>{MONTH})[ ](?P<day>\d\d?(?:st|nd|rd|th)?,?[ ])?(?P<of_year>{_YEAR})
      | (?:(?:Q(?P<quarter>[1-4])|(?P<leading>[1-4])Q
          |(?P<ordinal>(?i:first|second|third|fourth))[ -](?:fiscal[ ])?quarter)
           (?:[ ]of|,)?[ -]?)?
        (?:(?P<fiscal>FY[ ]?['’]?|[Ff]iscal[ ](?:year[ ])?)(?P<short>{_YEAR}|\d\d)
          |(?<![{SIGN_CHARACTERS},.])(?P<year>{_YEAR}|(?<=Q)\d\d|['’]\d\d)(?![,.]\d|%))
        (?:[ -]?Q(?P<trailing>[1-4]))?[AE]?
    )\b""",
    re.VERBOSE,
)
_ANY_YEAR = re.compile(r"19\d\d|20\d\d|FY|iscal|Q")
_LINK = re.compile(r"(?: [a-z]+){0,3}? (?:in|for|during|on|at|as of) (?:the )?(?:end of )?| ?\(")
_RELATIVE = re.compile(
    r"\b(?:from|since|versus|vs|against|than|compared|prior|previous(?:ly)?|earlier|before|ago|last|next|after|later"
    r"|following|preceding|now|today|latest|current(?:ly)?|respectively|over|through|until|by|base[ds]?|guid\w+|expect\w*"
    r"|which|who)\b",
    re.IGNORECASE,
)
_RELATIVE_AFTER = re.compile(r"[^,;\d]{0,28}\b(?:earlier|before|ago|prior|previous|last|later|now|today|latest)")
_SPAN = re.compile(r" ?:|(?: ?[-–] ?| to | through )(?:FY|fiscal|Q\d|(?:19|20)?\d\d(?![\d.,]\d|%))")
_LIST = re.compile(rf"(?:,| and|, and) (?:FY|fiscal |Q\d|{_YEAR})[\w ]{{0,9}}(?:[,.)]|\Z)")
_PART_OF_YEAR = re.compile(
    r"quarter|\bQ[1-4]|\b[1-4]Q|(?:three|six|nine) months|\bhalf\b|year[ -]to[ -]date|YTD", re.IGNORECASE
)
_TRAILING = re.compile(r"trailing|[TL]TM|(?:twelve|12)[ -]months?|quarter|\bQ[1-4]|run[ -]rate", re.IGNORECASE)


class Mention(NamedTuple):
    """A period as the text names it. `fiscal` is unset for a bare year, which may be the calendar's."""

    text: str
    year: int
    quarter: int = 0
    fiscal: bool = False
    day: date | None = None
    start: int = 0
    end: int = 0

    @property
    def key(self) -> str:
        return self.day.isoformat() if self.day else Period(self.year, self.quarter or None).key


@lru_cache(maxsize=1024)
def mentions(text: str) -> tuple[Mention, ...]:
    if not _ANY_YEAR.search(text):
        return ()
    return tuple(filter(None, map(_mention, _MENTION.finditer(text))))


def _mention(match: re.Match[str]) -> Mention | None:
    try:
        if match["iso"]:
            day = date.fromisoformat(match["iso"])
            return Mention(match[0], day.year, 0, False, day, *match.span())
        if match["month"]:
            number = int(re.sub(r"\D", "", match["day_first"] or match["day"] or ""))
            day = date(int(match["of_year"]), month_number(match["month"]), number)
            return Mention(match[0], day.year, 0, False, day, *match.span())
    except ValueError:
        return None
    year = int((match["short"] or match["year"]).lstrip("'’"))
    quarter = int(match["quarter"] or match["leading"] or match["trailing"] or 0)
    if match["ordinal"]:
        quarter = _ORDINALS.index(match["ordinal"].lower()) + 1
    return Mention(match[0], year + 2000 * (year < 100), quarter, bool(match["fiscal"]), None, *match.span())


def contradicted_period(text: str, numeral: Numeral, cell: Cell | None, fields: list[Fact]) -> Mention | None:
    """The period that the text gives this number, if it is none of those cited. In doubt, None."""
    dated = [field for field in fields if field.when]
    if not dated or len(dated) < len(fields):
        return None
    named, context = _in_sentence(text, numeral, dated)
    if named is None and cell:
        context = f"{cell.row} | {cell.column}"
        in_labels = mentions(cell.row) + mentions(cell.column)
        if len(in_labels) == 1 and not _RELATIVE.search(context):
            named, context = in_labels[0], f"{context} {cell.corner} {cell.lead_in}"
            dated = [max(dated, key=lambda field: field.when)]
    if named is None or any(_agrees(named, field, context) for field in dated):
        return None
    return named


def _in_sentence(text: str, numeral: Numeral, fields: list[Fact]) -> tuple[Mention | None, str]:
    if not _ANY_YEAR.search(text, max(0, numeral.start - 300), numeral.end + 300):
        return None, ""
    start, end = sentence_bounds(text, numeral)
    sentence, first, last = text[start:end], numeral.start - start, numeral.end - start
    named = [period for period in mentions(sentence) if period.end <= first or period.start >= last]
    if not named or "respectively" in sentence:
        return respective(named, sentence, first), sentence
    after = next((period for period in named if period.start >= last), None)
    link = after and _LINK.fullmatch(sentence, last, after.start)
    if after and link and _LIST.match(sentence, after.end):
        return respective(named, sentence, first, implied=True), sentence
    if after and link and not _RELATIVE.search(link[0]) and not _SPAN.match(sentence, after.end):
        return after, sentence
    before = next((period for period in reversed(named) if period.end <= first), None)
    if before is None or any(_agrees(period, field, sentence) for period in named for field in fields):
        return None, sentence
    between = sentence[before.end : first]
    if _RELATIVE.search(sentence[max(0, before.start - 32) : first]) or _RELATIVE_AFTER.match(sentence, last):
        return None, sentence
    return (None if re.search(r"\d", between) or before.day else before), sentence


def _agrees(named: Mention, field: Fact, context: str) -> bool:
    cited = field.period
    if cited is None:
        return not (named.day and ISO_DATE.match(field.key)) or field.key.startswith(named.key)
    if cited.trailing:
        names_one_year = named.fiscal and not named.quarter and not _TRAILING.search(context)
        return not names_one_year or cited.closing == Period(named.year, 4)
    if named.day or cited.to_date:
        return True
    year, quarter = cited.year, cited.quarter or 0
    if quarter and not named.quarter and not _PART_OF_YEAR.search(context):
        return quarter == 4 and named.year == year and _is_balance(field)
    readings = {(year, quarter or 4)}
    if not named.fiscal:
        readings |= _calendar_readings(field, year, quarter)
    if named.quarter and not quarter and not _is_balance(field):
        return False
    return any(named.year == year and named.quarter in (0, quarter) for year, quarter in readings)


def _is_balance(fact: Fact) -> bool:
    if fact.measure:
        return groups_behind(fact.measure.name) == {"balance_sheet"}
    return "balance" in fact.evidence.tool or bool(fact.evidence.result.scope(fact.name, fact.key).balance)


def _calendar_readings(field: Fact, year: int, quarter: int) -> set[tuple[int, int]]:
    """The calendar year and quarter in which a fiscal period ends, and in which most of it lies."""
    if (end := field.end) is None:
        return {(year - 1, quarter or 4)}
    return {(day.year, (day.month + 2) // 3) for day in (end, end - timedelta(days=45 if quarter else 182))}
