"""Whether what the text says of a number agrees with what its source is.

Each test gives True where the two positively agree, False where they positively disagree, and None otherwise.
"""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta

from agent.checking.sentences import Context
from agent.checking.statement import UNKNOWN_PART, WHOLE, Named, Statement
from agent.evidence.subjects import GAAP, NON_GAAP, Subject
from sandbox.vocabulary.measures import MEASURES
from sandbox.vocabulary.period_mentions import When
from sandbox.vocabulary.periods import Period
from sandbox.vocabulary.terms import words_of

Agreement = bool | None
DIRECTIONS = {"up": 1, "better": 1, "faster": 1, "down": -1, "worse": -1, "slower": -1}
_PRICED = ("price", "market_cap", "enterprise_value")
_PER_SHARE = {"price": "market_cap", "eps_diluted": "net_income"}


def agreements(said: Statement, source: Subject, context: Context) -> Iterator[tuple[Agreement, Named]]:
    """Each aspect, with the words that it rests on."""
    yield _company(said.company, source), said.company
    yield _member(said, source), said.member
    yield _measure(said, source), said.measure
    yield not source.may_be_adjusted or None, said.basis
    yield _period(said, source, context), said.time
    yield _kind_of_change(said, source), Named(None, "points", True) if said.form == "points" else said.change
    if source.base:
        yield _base(said, source, source.base, context)
    for ratio in (each for each in (source, source.base) if each and each.over):
        yield _is_of_one_time(ratio), said.measure
    if said.span.firm and not source.base and not (source.period and said.span.value in (1, 4)):
        yield abs((source.quarters_spanned or 0) - said.span.value) < 0.2 or None, said.span


def is_on_the_other_basis(said: Statement, source: Subject) -> bool:
    """Whether a GAAP figure is called non-GAAP, or the reverse. A ratio may have one of each."""
    return not source.over and {said.basis.value, source.basis} == {GAAP, NON_GAAP}


def _is_of_one_time(ratio: Subject) -> Agreement:
    """A ratio is of one company and one period, but that a price has its own day and a balance no length."""
    top, bottom = ratio, ratio.over
    assert bottom
    if top.entity != bottom.entity:
        return False if top.entity and bottom.entity and bottom.measure == "revenue" else None
    if not top.period or not bottom.period:
        return top.time == bottom.time or any(each.measure in _PRICED for each in (top, bottom)) or None
    if top.is_balance or bottom.is_balance:
        return top.period.quarters_elapsed == bottom.period.quarters_elapsed or None
    is_margin = bottom.measure == "revenue" and not (top.period.trailing or bottom.period.trailing)
    return top.period == bottom.period or (False if is_margin else None)


def _company(said: Named, source: Subject) -> Agreement:
    if not source.entity or not said.text:
        return True
    return source.entity in said.value if said.value else None


def _member(said: Statement, source: Subject) -> Agreement:
    named, members = said.member.value or [], source.members or {WHOLE}
    if not source.members and (not named or not said.member_binds):
        return None if "part" in said.kinds and said.member_binds and not named else True
    if not named or named == [{UNKNOWN_PART}]:
        return None
    parent = str((source.fact.row or {}).get("parent")).lower()
    if all(names & {*members, parent} for names in named):
        return all(any(member in names for names in named) for member in members) or None
    if source.fact.is_printed and all(_is_short_for(names, [*members, source.measure]) for names in named):
        return None
    return None if any(names & {parent} for names in named) or len(members) > len(named) + 1 else False


def _is_short_for(names: set[str], printed: list[str]) -> bool:
    """As “Subscription” is for “Cloud subscription revenue”, and “Compute” is not for “Compute & Networking”."""
    lines = [words for line in printed if "and" not in (words := set(words_of(line)))]
    return any(set(words_of(name)) < words for name in names for words in lines)


def _parts(measure: str) -> tuple[str, str]:
    """A ratio as its numerator and denominator, so that a margin and the division that makes it are one thing."""
    quotient = MEASURES[measure].quotient if measure in MEASURES else None
    return _in_total(*quotient) if quotient else (measure, "")


def _in_total(top: str, bottom: str) -> tuple[str, str]:
    priced = {top, bottom} & {"price", "market_cap"}
    return (_PER_SHARE.get(top, top), _PER_SHARE.get(bottom, bottom)) if priced else (top, bottom)


def _measure(said: Statement, source: Subject) -> Agreement:
    held = _in_total(source.measure, source.over.measure) if source.over else _parts(source.measure)
    named = said.measure.value or []
    if source.members and not said.measure.firm and "measure" not in said.kinds:
        named = [{"revenue", *(name for names in named for name in names)}] if len(named) != 1 or source.over else named
    if not named or any("qualified" in names for names in named):
        return None
    if len(named) > 1:
        parts = [held[0], held[1]] if held[1] else source.addends
        ordered = len(parts) == len(named) and all(any(part in names for names in named) for part in parts)
        return (ordered and not held[1]) or None
    divisors, member = said.over.value or (None, None)
    if source.over and source.over.members and not (member and all(source.over.members & each for each in member)):
        return None if source.over.members != source.members else held in _readings(said, named[0], divisors) or None
    if member and member != [{WHOLE}] and not (source.over and source.over.members):
        return None
    readings = _readings(said, named[0], divisors)
    if held in readings:
        return True
    is_known = all(part in MEASURES for part in held if part)
    # "Revenue of 5%" leaves out what it is 5% of, and "a margin" whose margin.
    is_whole = any(bool(bottom) == bool(held[1]) for _, bottom in readings) and "margin" not in said.kinds
    return False if is_known and is_whole and (said.over.firm or not said.over.value) else None


def _readings(said: Statement, names: set[str], divisors: list[set[str]] | None) -> set[tuple[str, str]]:
    readings = set()
    for name in names:
        top, bottom = _parts(name)
        if bottom and said.form == "amount" and name == "gross_margin":
            bottom = ""  # Some companies call their gross profit so.
        elif not bottom and said.over.value and (said.over.firm or said.change.value != "change"):
            readings |= {_in_total(top, each) for each in (divisors[0] if divisors else [top])}
            continue
        elif not bottom and said.form != "amount" and "margin" in said.kinds:
            bottom = "revenue"
        elif not bottom and said.form != "amount" and "share" in said.kinds and "rate" not in said.kinds:
            readings.add((top, top))
        elif (
            "per_share" in said.kinds
            and top in MEASURES
            and MEASURES[top].unit == "money"
            and top != "price"
            and said.form == "amount"
        ):
            top, bottom = ("eps_diluted", "") if top == "net_income" else (top, "shares_diluted")
        readings.add((top, bottom))
        if top == "net_income" and "may_be_per_share" in said.kinds:
            readings.add(("eps_diluted", ""))
    return readings


def _period(said: Statement, source: Subject, context: Context) -> Agreement:
    when = said.time.value
    if not source.time:
        return True if not (said.time.firm and when.is_named) or when.month else None
    if said.is_earlier:
        steps = [said.span.value] if said.span.value else [4, 1] if source.period and source.period.quarter else [4]
        earlier = [when._replace(back=when.back + step) for step in steps]
        earlier += [time.value for time in (said.base, *context.times) if time.value not in (None, when)]
        return any(time_agrees(each, source) for each in earlier) or None
    if when and not source.period and not source.fact.when and not said.time.firm and not source.fact.recalled:
        return True  # A price or a statistic has its own date, whatever fiscal year was last spoken of.
    agreement = time_agrees(when or When(), source)
    return None if agreement is False and time_agrees(said.own_time or When(), source) is not False else agreement


def time_agrees(when: When, source: Subject) -> Agreement:
    if when.unclear:
        return None
    moved = source.moved(when.back) if when.back else source
    if not (period := moved.period):
        return _day_agrees(when, moved) if when.is_named else _is_latest(moved) or None
    length = "trailing" if period.trailing else "to_date" if period.to_date else "quarter" if period.quarter else "year"
    said = when.length or ("year" if when.year and not when.month else length)
    ends_a_year = period.quarter in (None, 4)
    if said != length and not source.is_balance and not (ends_a_year and {said, length} == {"year", "trailing"}):
        is_vague = "to_date" in (said, length) or (said == "year" and (length == "trailing") and not when.fiscal)
        return None if is_vague or (said == "trailing" and length == "year") else False
    if when.month:
        return _day_agrees(when, moved)
    quarter = when.quarter or (4 if said == "year" else 0)
    if not when.year and not _is_latest(moved, within=4 if when.quarter else 0):
        return None
    if when.year in (0, period.year) and quarter in (0, period.quarter or 4):
        return bool(quarter or ends_a_year or _is_latest(moved)) or None
    return False if when.fiscal or not when.year or not _fits_the_calendar(when, moved) else None


def _fits_the_calendar(when: When, source: Subject) -> bool:
    """Whether a bare year may be the calendar's, in which the period ends or most of it lies."""
    assert source.period
    if not (end := source.end):
        return when.year == source.period.year - 1
    days = end, end - timedelta(days=45 if source.period.quarter else 182)
    return any(day.year == when.year and when.quarter in (0, (day.month + 2) // 3) for day in days)


def _day_agrees(when: When, source: Subject) -> Agreement:
    if not (end := source.end):
        return None
    if day := when.date:
        slack = 7 if when.back else 0
        return abs((end - day).days) <= slack or (None if source.period and abs((end - day).days) < 8 else False)
    if when.month:
        # A quarter of 13 weeks may end a few days into the next month.
        days = [end, end - timedelta(days=7)] if source.period else [end]
        if any(day.month == when.month and when.year in (0, day.year) for day in days):
            return (when.day in (0, end.day) and bool(when.year or _is_latest(source, within=4))) or None
        return False if source.period and when.length else None
    is_whole_year = (not source.change and not source.fact.start) or abs((source.quarters_spanned or 0) - 4) < 0.2
    return (
        not when.fiscal and not when.quarter and end.year == when.year and end.month == 12 and is_whole_year
    ) or None


def _is_latest(source: Subject, within: int = 0) -> bool:
    """Whether its result has no later row, which is what a number with no time is taken to be."""
    fact = source.fact
    if fact.recalled:
        return False
    if not fact.row or not fact.when:
        return True
    result = fact.evidence.result
    if source.period:
        keys = [*fact.row] if fact.is_printed else [str(row.get("key")).partition(":")[0] for row in result.rows[:400]]
        ends = [period.quarters_elapsed for key in keys if (period := Period.parse(key))]
        return source.period.quarters_elapsed > max(ends, default=0) - (within or 1)
    last = max(str(result.rows[0].get("key")), str(result.rows[-1].get("key")))
    return (source.end or date.min).isoformat() >= last[:10]


def _kind_of_change(said: Statement, source: Subject) -> Agreement:
    says_change = said.change.value == "change" or bool(source.change and "may_be_a_change" in said.kinds)
    if not source.change:
        if not says_change or (not source.period and said.kinds.isdisjoint(("rate", "direction"))):
            return True
        return False if source.measure in MEASURES and source.period else None
    if source.change == "multiple":
        return False if says_change and said.form == "percent" else None
    is_of_a_rate = source.fact.unit.kind == "ratio" or bool(source.over)
    if said.form == "points":
        return source.change == "difference" and is_of_a_rate
    if not says_change:
        return False if said.change.value and not said.kinds & {"share", "versus"} else None
    if source.change == "difference" and said.form == "percent":
        return False if "margin" in source.measure or source.over else None
    if source.sign < 0 and "direction" not in said.kinds:
        return None
    if "yearly" in said.kinds and source.change != "cagr":
        return abs((source.quarters_spanned or 0) - 4) < 0.2
    return source.change != "cagr" or "yearly" in said.kinds or None


def _base(said: Statement, source: Subject, base: Subject, context: Context) -> tuple[Agreement, Named]:
    if (base.entity, base.members) != (source.entity, source.members):
        named = base.members == source.members and said.rival.value and base.entity in said.rival.value
        return (named and bool(time_agrees(said.time.value or When(), base))) or None, said.rival
    spanned = source.quarters_spanned
    if spanned is None or spanned <= 0:
        return False if spanned else None, said.change._replace(firm=said.form == "percent" and said.change.firm)
    if said.span.value:
        is_annual = source.period and not source.period.quarter and said.span.value == 1
        if (said.span.firm and abs(spanned - said.span.value) > 0.1) or not said.base.value:
            return abs(spanned - said.span.value) <= 0.1 or (None if is_annual else False), said.span
    if when := said.base.value:
        return time_agrees(when, base), said.base
    is_usual = abs(spanned - 4) < 0.1 or (spanned == 1 and bool(source.period))
    return is_usual or any(time_agrees(time.value, base) for time in context.times) or None, said.base
