"""A price now or on a date, and the return over a stretch of time."""

from __future__ import annotations

import bisect
from dataclasses import replace
from datetime import date, timedelta

from agent.analyst.citing import Number, blocks, cite, day, facts, figure, sentences, sure
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.sections.common import LONGEST_CLOSURE, no_data, no_fiscal_dates, reach_back, window
from agent.analyst.subjects import Subject
from agent.analyst.understanding.periods import NamedPeriod, When
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence, Row


def price(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    # In “its price and its return in 2023” the year belongs to the return.
    when = When() if "return" in request.topics else request.when
    if (
        request.ranking in ("highest", "lowest")
        and request.topics.keys() == {"price"}
        and request.says("high\\w*|peak|low\\w*")
    ):
        return _extreme_close(fetcher, request, subject)
    if when.named and (not when.periods or when.since or when.ranged or not (when.at_end or when.periods[0].day)):
        return period_return(fetcher, request, subject, chart=True)
    if request.says("chart|plot|draw|history"):
        return period_return(fetcher, request, subject, chart=True)
    if not when.periods and "get_quote" in fetcher.tools and not request.says("clos\\w+") and subject.kind == "ticker":
        quote = fetcher.one("get_quote", symbol=subject.symbol)
        if quote.evidence and cite(quote.evidence, "price"):
            return quoted_price(quote.evidence, subject)
    history = fetcher.one("get_price_history", symbol=subject.symbol)
    if history.evidence is None:
        return no_data(f"the price of {subject.in_full}", history)
    field = "adj_close" if request.says("adjusted") and not request.says("split[ -]adjusted|splits?") else "close"
    if not when.periods:
        return _close_on(history.evidence, subject, field, None)
    if any(period.fiscal for period in when.periods):
        return no_fiscal_dates(subject)
    return sentences(*(_close_on(history.evidence, subject, field, period) for period in when.periods), _basis(subject))


def _extreme_close(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    history = fetcher.one("get_price_history", symbol=subject.symbol)
    if history.evidence is None:
        return no_data(f"the price of {subject.in_full}", history)
    if request.when.lacks_calendar_dates:
        return no_fiscal_dates(subject)
    dates, held = window(fetcher, request.when, subject), history.evidence.result.rows
    rows = [row for row in held if str(dates.get("start") or "") <= row["key"] <= str(dates.get("end") or date.max)]
    if not rows:
        return f"The {request.ranking} close of {subject.in_full} then is not available. {_held(held)}"
    row = (max if request.ranking == "highest" else min)(rows, key=lambda row: row["close"])
    return sentences(
        f"The close of {subject.in_full} was {sure(history.evidence, 'close', row)} on {day(row['key'])}.",
        f"No close was {'higher' if request.ranking == 'highest' else 'lower'} among those held for the period.",
        _held(rows),
    )


def quoted_price(quote: Evidence, subject: Subject) -> str:
    source = quote.result.source
    dated = f" on {day(source.as_of)}" if source.as_of else ""
    change, low, high = (cite(quote, field) for field in ("change_percent", "year_low", "year_high"))
    return sentences(
        f"{subject.in_full} last {'closed' if source.sample else 'traded'} at {sure(quote, 'price')}{dated}"
        + (f", {change.up_or_down} on the day." if change else "."),
        low and high and f"Its 52-week low is {low} and its 52-week high {high}.",
        cite(quote, "market_cap") and facts(quote, market_cap="Its market value is {}."),
    )


def period_return(fetcher: Fetcher, request: Request, subject: Subject, *, chart: bool = False) -> str:
    calls = [call("get_price_history", symbol=subject.symbol)]
    when = _return_period(request, subject)
    if chart:
        calls.append(call("draw_chart", kind="line", symbol=subject.symbol, **window(fetcher, when, subject)))
    history, *charts = fetcher.fetch(*calls)
    if history.evidence is None:
        return no_data(f"the return of {subject.in_full}", history)
    if when.lacks_calendar_dates:
        return no_fiscal_dates(subject)
    stretches = _stretches(when, history.evidence.result.rows, fetcher.today)
    answers = [_return(history.evidence, request, subject, start, end) for start, end in stretches]
    return blocks(*(text for text, _ in answers), *(figure(f"{subject} price", each.evidence) for each in charts))


def best_return(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    """Said only when every subject has a return between the same two days."""
    histories = fetcher.fetch(*(call("get_price_history", symbol=subject.symbol) for subject in subjects))
    held = [history.evidence for history in histories if history.evidence]
    if len(held) < len(subjects) or request.when.lacks_calendar_dates:
        return ""
    pairs = list(zip(held, subjects, strict=True))
    stretches = {
        stretch
        for each, subject in pairs
        for stretch in _stretches(_return_period(request, subject), each.result.rows, fetcher.today)
    }
    if len(stretches) > 1:
        return ""
    start, end = stretches.pop()
    returns = [(gain, subject) for each, subject in pairs if (gain := _return(each, request, subject, start, end)[1])]
    if len(returns) < len(subjects):
        return ""
    lowest = request.ranking == "lowest"
    gain, subject = (min if lowest else max)(returns, key=lambda pair: pair[0].value)
    rows = held[subjects.index(subject)].result.rows
    first, last = (day((close_before(rows, each) or rows[0])["key"]) for each in (start, end))
    kind = "total return" if "adj_close" in gain.expression else "price return"
    return sentences(
        f"{subject} had the {'lowest' if lowest else 'highest'} return.",
        f"The {kind} of {subject} was {gain.written(2)} from {first} to {last}.",
    )


def close_before(rows: list[Row], when: date) -> Row | None:
    """The last row on or before a day."""
    position = bisect.bisect_right(rows, when.isoformat(), key=lambda row: row["key"])
    return rows[position - 1] if position else None


def _return_period(request: Request, subject: Subject) -> When:
    when = request.when
    if when.ranged and request.says("(?:by|each|every) year") and not any(p.month or p.quarter for p in when.periods):
        first, last = when.periods[0], when.periods[-1]
        return When(
            [replace(first, year=year) for year in range(first.year or 0, (last.year or 0) + 1)] or when.periods
        )
    return when if when.named else When(recent=(1, "year"), whole_history=subject.kind != "ticker")


def _basis(subject: Subject) -> str:
    return "Prices are adjusted for later splits." if subject.kind == "ticker" and subject.symbol[0] != "^" else ""


def _held(rows: list[Row]) -> str:
    return f"The prices held run from {day(rows[0]['key'])} to {day(rows[-1]['key'])}."


def _reaches(rows: list[Row], when: date) -> bool:
    """Whether the prices go up to a day, but for a weekend."""
    last = date.fromisoformat(rows[-1]["key"])
    return when <= last or (when.weekday() >= 5 and (when - last).days <= when.weekday() - 4)


def _close_on(history: Evidence, subject: Subject, field: str, period: NamedPeriod | None) -> str:
    rows, what = history.result.rows, "adjusted close" if field == "adj_close" else "close"
    when = period.last if period else date.fromisoformat(rows[-1]["key"])
    row = close_before(rows, when)
    close = cite(history, field, row) if row else None
    if not row or not close or not _reaches(rows, when) or when - date.fromisoformat(row["key"]) > LONGEST_CLOSURE:
        return f"The {what} of {subject.in_full} on {day(when)} is not available. {_held(rows)}"
    if period and period.day and row["key"] != when.isoformat():
        return f"{subject.in_full} has no {what} on {day(when)}; the {what} was {close} on {day(row['key'])}."
    # The checker reads “the close of” as in “the close of the year”, which names no measure.
    what = "closing price" if field == "close" else what
    return f"The {what if period else 'latest ' + what} of {subject.in_full} was {close}, on {day(row['key'])}."


def _stretches(when: When, rows: list[Row], today: date) -> list[tuple[date, date]]:
    """From the close of one day to the close of another. A year or a month counts from the close before it."""
    last, periods = date.fromisoformat(rows[-1]["key"]), when.periods
    if when.whole_history:
        return [(date.fromisoformat(rows[0]["key"]), last)]
    if not periods or (len(periods) == 1 and (when.recent or when.year_to_date)):
        end = periods[0].last if periods else last
        if when.recent and when.recent[1] == "trading day" and not periods and when.recent[0] < len(rows):
            return [(date.fromisoformat(rows[-1 - int(when.recent[0])]["key"]), last)]
        if when.year_to_date and not periods and today.year > last.year:
            return [(date(today.year - 1, 12, 31), today)]
        return [(reach_back(when, end) or end, end)]
    start = periods[0].last if periods[0].day or when.at_end else periods[0].first - timedelta(1)
    if when.since and len(periods) == 1:
        return [(start, last)]
    if len(periods) == 2 and (when.ranged or periods[0].day):
        return [(start, periods[1].last)]
    return [
        (period.first - timedelta(1), last if period.first <= last <= today <= period.last else period.last)
        for period in periods
    ]


def _return(history: Evidence, request: Request, subject: Subject, start: date, end: date) -> tuple[str, Number | None]:
    rows = history.result.rows
    first, last = close_before(rows, start), close_before(rows, end)
    if (
        not first
        or not last
        or first["key"] >= last["key"]
        or not _reaches(rows, end)
        or min(first["close"], last["close"]) <= 0
    ):
        return f"The return of {subject.in_full} from {day(start)} to {day(end)} is not available. {_held(rows)}", None
    old, new = sure(history, "close", first), sure(history, "close", last)
    old_total, new_total = cite(history, "adj_close", first), cite(history, "adj_close", last)
    dates = f"from {day(first['key'])} to {day(last['key'])}"
    by_price, moved = new.growth_from(old), f"the close went from {old} to {new}"
    total = new_total.growth_from(old_total) if old_total and new_total and old_total.value > 0 else None
    if (
        total
        and old_total
        and new_total
        and not request.says("price|clos\\w+")
        and abs(total.value - by_price.value) > 1e-7
    ):
        old, new, kind = old_total, new_total, "total return"
        rest = f"That is with dividends reinvested. The price return alone was {by_price.written(2)}: {moved}."
    else:
        kind = "price return"
        rest = sentences(
            f"T{moved[1:]}.",
            request.says("total")
            and not total
            and "The total return is not available: these prices leave out dividends.",
        )
    years = (date.fromisoformat(last["key"]) - date.fromisoformat(first["key"])).days / 365.25
    whole, yearly = (
        new.growth_from(old).written(2),
        new.yearly_growth_from(old, years).written(2) if years >= 0.9 else None,
    )
    if yearly and (request.change == "compound" or request.says("annuali[sz]ed|a year|per year")):
        return f"The compound annual {kind} of {subject.in_full} was {yearly} {dates}, or {whole} in all. {rest}", None
    return sentences(
        f"The {kind} of {subject.in_full} was {whole} {dates}.",
        rest,
        years > 1.5 and f"The compound annual {kind} of {subject.in_full} was {yearly} {dates}.",
    ), new.growth_from(old)
