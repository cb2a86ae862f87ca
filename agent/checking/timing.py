"""The time that a sentence gives each of its numbers, and the time from which it measures a change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile

from agent.checking.phrases import NAMING, Phrase
from agent.checking.statement import UNSAID, Named, Statement
from sandbox.vocabulary.period_mentions import When
from sandbox.vocabulary.terms import Term

NEARBY = 8


def times_in(terms: list[Term], of_a_change: bool) -> Iterator[tuple[bool, When, str]]:
    """Each time that the terms name, and whether it is one to measure from."""
    groups: list[tuple[bool, list[Term]]] = []
    link, is_open = "", False
    for term in terms:
        if term.kind == "time":
            if not is_open:
                is_base = link in ("from", "versus") or (link == "on" and of_a_change and not term.value.day)
                groups.append((is_base and (link != "on" or term.value.is_named or term.value.back > 0), []))
            groups[-1][1].append(term)
            is_open = True
        elif term.kind not in ("neutral", "of", "company", "pronoun"):
            is_dated = is_open and any(each.value.is_named for each in groups[-1][1])
            if is_dated and term.kind in ("to", "dash"):
                groups[-1] = True, groups[-1][1]
            link, is_open = term.kind, is_open and not is_dated and term.kind in ("to", "in")
    for is_base, group in groups:
        yield is_base, reduce(When.joined, (term.value for term in group)), " ".join(term.text for term in group)


def _stated_times(terms: list[Term], said: Statement) -> tuple[Named, Named]:
    """The time of the number and the time of its base."""
    found = list(times_in(terms, said.change.value == "change"))
    own_base = said.is_base and said.change.value != "change"
    sides = [[time for time in found if (time[0] and not own_base) == is_base] for is_base in (False, True)]
    if said.is_base and not sides[0]:
        sides.reverse()
    main, base = (
        Named(reduce(When.joined, (when for _, when, _ in side)), " ".join(text for *_, text in side), True)
        if side
        else UNSAID
        for side in sides
    )
    return main, base


def latest(times: Sequence[Named]) -> Named:
    return max(times, key=lambda time: _order(time.value), default=UNSAID)


def _order(when: When) -> tuple[int, ...]:
    return when.year, when.quarter or 4, when.month, when.day, -when.back


def completed(when: When, anchor: When | None, is_base: bool = False) -> When:
    """With what it leaves unsaid taken from the time in force: "the third quarter", "a year earlier"."""
    if not anchor or when.year or when.month or (when.latest and not when.back):
        return when
    if when.quarter:
        anchor = anchor._replace(year=anchor.year - (is_base and when.quarter > anchor.quarter > 0))
        return when._replace(year=anchor.year * (not anchor.month), fiscal=anchor.fiscal)
    if when.length in ("", anchor.length or "year") or (when.back and anchor.length):
        return anchor._replace(back=when.back + anchor.back * (when.back <= 0), unclear=when.unclear)
    if when.length == "year" and anchor.year and not anchor.month:
        return when._replace(year=anchor.year, fiscal=anchor.fiscal)
    return when


def read_times(said: list[Statement], phrases: list[Phrase], in_force: Named) -> tuple[Named, ...]:
    """Give each statement its time and its base, and return the times that the sentence names."""
    tail = phrases[-1].tail
    tail = [] if any(term.kind in ("measure", "member", "verb", "aside", "unknown") for term in tail) else tail
    ending, ending_base = _stated_times(tail, Statement())
    fronted = [_read_own(each, phrase, phrase is phrases[0]) for each, phrase in zip(said, phrases, strict=True)]
    anchor = UNSAID  # The sentence's own time so far.
    for position, (statement, phrase) in enumerate(zip(said, phrases, strict=True)):
        ahead = _time_ahead(said[position : position + NEARBY], ending if position + NEARBY > len(said) else UNSAID)
        leads_on = position + 1 < len(said) and phrases[position + 1].link == "to" and said[position + 1].time.value
        if front := fronted[position].value:
            anchor = Named(completed(front, anchor.value or in_force.value), fronted[position].text)
        elif (leads_on or not anchor.value) and ahead.value and ahead.value.is_named:
            anchor = Named(completed(ahead.value, in_force.value), ahead.text)
        current = anchor if anchor.value else in_force
        if when := statement.time.value:
            # Under the heading "Fourth quarter", a year may only say which fourth quarter.
            in_a_part = in_force.value and in_force.value.length not in ("", "year") and not (when.length or when.month)
            firm = statement.time.firm and not when.back and not in_a_part
            statement.time = Named(completed(when, current.value, statement.is_base), statement.time.text, firm)
            anchor = anchor if statement.is_base or (when.back and position) else statement.time.carried
        elif statement.is_base and (phrase.link == "from" or statement.kinds.isdisjoint(NAMING)):
            statement.time, statement.is_earlier = Named(current.value or When()), True
        else:
            statement.time = current
        if base := statement.base.value:
            anchored = completed(base, statement.time.value or in_force.value, is_base=True)
            statement.base = Named(anchored, statement.base.text, statement.base.firm and bool(base.year))
    _lend_bases(said, ending_base)
    stated = [each.time for each in said if not each.is_earlier] + [each.base for each in said]
    return tuple(dict.fromkeys(t.carried for t in stated if t.value and (t.value.is_named or t.value.length)))


def _read_own(said: Statement, phrase: Phrase, is_first: bool) -> Named:
    """Returns the time of an opening clause such as "In FY2025,"."""
    paired = [term for term in phrase.shared if term.kind == "time"]
    said.time, said.base = _stated_times(paired or phrase.own, said)
    fronted, fronted_base = _stated_times(phrase.lead, replace(said, is_base=False))
    if not said.time.value and not said.is_base:
        said.time = fronted._replace(firm=fronted.firm and is_first and len(phrase.lead) < NEARBY)
    said.own_time = said.time.value
    said.base = said.base if said.base.value else fronted_base
    spans = (term for term in (*phrase.own, *phrase.lead) if term.kind == "span")
    said.span = next((Named(term.value, term.text, True) for term in spans), said.span)
    return fronted


def _time_ahead(said: list[Statement], ending: Named) -> Named:
    """The time that later words give the first of these numbers, as in "sales were $5B and profit $1B in FY2025"."""
    first = said[0]
    run = list(takewhile(lambda each: each.is_base == first.is_base, said))
    later = [each for each in said[1:4] if not each.is_base] if first.is_base else run[1:]
    if ahead := next((each.time for each in later if each.time.value), None):
        return ahead
    if len(run) == len(said) and first.is_base and not first.time.value:
        first.time = ending.carried
    return ending if len(run) == len(said) and not first.is_base else UNSAID


def _lend_bases(said: list[Statement], ending: Named) -> None:
    """In "up 12% from $5B in FY2024", the change is measured from the time of the number beside it."""
    for position, statement in enumerate(said):
        before = said[max(0, position - NEARBY) : position][::-1]
        near = (each for each in (*said[position + 1 : position + 3], *before[:2]) if each.is_base)
        bases = [each.time for each in near if each.change.value != "change" and not each.is_earlier]
        bases += [each.base for each in before if each.base.value]
        if ending.value:
            bases.append(Named(completed(ending.value, statement.time.value), ending.text))
        if bases and not statement.base.value:
            statement.base = bases[0].carried
