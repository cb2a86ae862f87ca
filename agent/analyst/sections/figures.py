"""A direct answer about a statement line, a ratio or its growth in a fiscal period."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import Protocol

from agent.analyst.citing import Number, blocks, cite, day, listed, plain, remark, sentences, table
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.planning import Call
from agent.analyst.sections import fiscal
from agent.analyst.sections.common import net_debt_bridge, no_data
from agent.analyst.sections.fiscal import NotHeld
from agent.analyst.subjects import Subject
from agent.analyst.understanding.measures import ASKABLE, BALANCE, PERIODIC, RATIOS, AskedMeasure
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence, Row
from sandbox.vocabulary.note_wording import for_readers
from sandbox.vocabulary.notes import of_kind
from sandbox.vocabulary.periods import Period, period_phrase

MOST_IN_A_PARAGRAPH = 4


@dataclass(frozen=True)
class Answer:
    """`headline` is the number by which companies are ranked, and `when` its period in words."""

    text: str
    headline: Number | None = None
    detail: str = ""
    when: str = ""


class Books(Protocol):
    """A measure in each of some periods, whose `rows` hold at least a `key` and a `period_end`."""

    measure: AskedMeasure
    rows: list[Row]

    def number(self, row: Row) -> Number: ...


def look_up(fetcher: Fetcher, request: Request, subjects: list[Subject]) -> str:
    asked = [(measure, subject) for measure in request.measures for subject in subjects]
    fetcher.fetch(*(each for measure, subject in asked for each in _calls(request, measure, subject)))
    parts, details = [], []
    for measure in request.measures:
        answers = [_answer(fetcher, request, measure, subject) for subject in subjects]
        parts += [_ranking(request, measure, subjects, answers), *(answer.text for answer in answers)]
        details += [answer.detail for answer in answers]
    in_one_paragraph = len(asked) <= MOST_IN_A_PARAGRAPH and not any("\n" in part for part in parts)
    in_one_paragraph &= not request.change or len(subjects) == 1
    return blocks(*([sentences(*parts)] if in_one_paragraph else parts), *dict.fromkeys(details))


def in_periods(request: Request, books: Books, rows: list[Row], what: str) -> Answer:
    """The measure's level in these periods or, if that was asked for, its change. Raises NotHeld."""
    numbers = [books.number(row) for row in rows]
    if request.change or (request.ranking == "difference" and len(rows) > 1):
        return _change(request, books, rows, what)
    return _levels(books.measure, rows, numbers, what)


def _calls(request: Request, measure: AskedMeasure, subject: Subject) -> list[Call]:
    if measure.tool not in PERIODIC:
        # The latest quarter's balance and the trailing twelve months are what these tools give.
        latest = not request.when.named or (request.when.recent == (1, "quarter") and not request.when.periods)
        return [] if not latest or request.change or request.when.trend else [call(measure.tool, symbol=subject.symbol)]
    tools = [measure.tool, *([measure.over.tool] if measure.over else [])]
    return [
        call(
            tool,
            symbol=subject.symbol,
            period="quarter" if (tool, kind) == (BALANCE, "ttm") else kind,
            limit=120 if kind != "annual" else 30,
        )
        for kind in fiscal.kinds(request, measure)
        for tool in tools
    ]


def _answer(fetcher: Fetcher, request: Request, measure: AskedMeasure, subject: Subject) -> Answer:
    # “The stock” would be read as the company's shares.
    what = f"the {'total ' * measure.label.startswith('stock')}{measure.label} of {subject.in_full}"
    outcomes = fetcher.fetch(*_calls(request, measure, subject))
    if not outcomes:
        return Answer(
            f"The past of {what} is not available from the built-in analyst, which has only its latest value."
        )
    if failed := next((outcome for outcome in outcomes if outcome.evidence is None), None):
        return Answer(no_data(what, failed))
    held = [outcome.evidence for outcome in outcomes if outcome.evidence]
    if measure.tool not in PERIODIC:
        return _latest(held[0], measure, what)
    books = _Books(measure, held)
    try:
        rows = fiscal.select(request, books.rows, instant=measure.tool == BALANCE)
        answer = in_periods(request, books, rows, what)
    except NotHeld as gap:
        return Answer(f"T{what[1:]} is not available {gap}")
    lines = measure.difference or [measure.field]
    fields = list(dict.fromkeys(["period_end", *lines, *([measure.over.field] if measure.over else [])]))
    history = (
        table(plain(held[0].result.title), held[0], fields, rows)
        if len(rows) > 2 and len(fiscal.kinds(request, measure)) == 1
        else ""
    )
    origins = [evidence.result.origins.get(rows[-1]["key"], {}).get(lines[0]) for evidence in held]
    period = fiscal.period_of(rows[-1])
    derived = period == Period(period.year, 4) and any(origin and " − " in (origin.note or "") for origin in origins)
    note = derived and "A fourth quarter is the year less its first nine months."
    if period == Period(period.year, 4) and measure.field.startswith(("eps", "shares")):
        unfiled = any(origin and "not a filed figure" in (origin.note or "") for origin in origins)
        note = unfiled and "It is derived from the figures for the year and its first nine months, and was not filed."
    method = measure.difference and f"That is {' less '.join(ASKABLE[name].label for name in lines)}."
    # A remark after a list would run into its last item.
    join = blocks if "\n" in answer.text else sentences
    return Answer(join(answer.text, method, note), answer.headline, history, answer.when)


def _latest(evidence: Evidence, measure: AskedMeasure, what: str) -> Answer:
    number, values = cite(evidence, measure.field), evidence.result.values
    if number is None:
        causes = [note for note in of_kind(evidence.result.notes, "missing") if note.is_about(measure.field)]
        return Answer(sentences(f"T{what[1:]} is not available from the data.", *map(remark, for_readers(causes))))
    basis = f", on the price of {day(values['price_date'])}" if values.get("price_date") else ""
    if measure.field == "shares":
        return Answer(f"T{what[1:]} is {number.in_millions}, as used for its market value{basis}.", number)
    if measure.field in ("net_debt", "adjusted_net_debt"):
        return Answer(_net_debt(evidence, measure.field, number, what), number, net_debt_bridge(evidence))
    if basis and values.get("valuation_period") and measure.field != "market_cap":
        basis += f" and {period_phrase(values['valuation_period'])}"
    return Answer(f"T{what[1:]} is {number}{basis}.", number)


def _net_debt(metrics: Evidence, field: str, number: Number, what: str) -> str:
    adjusted = cite(metrics, "adjusted_net_debt")
    return sentences(
        f"T{what[1:]} is {number.in_millions}.",
        f"It is worked out from the balance sheet of {day(metrics.result.values.get('period_end'))}.",
        "As it is negative, the company has net cash."
        if number.value < 0
        else "So on this measure it has no net cash.",
        field == "net_debt"
        and adjusted
        and adjusted.value != number.value
        and f"Its adjusted net debt is {adjusted.in_millions}, which also counts long-term investments and leases.",
    )


class _Books:
    """A measure in any period of the statements that were fetched for it."""

    def __init__(self, measure: AskedMeasure, held: list[Evidence]) -> None:
        self.measure = measure
        self.held = held
        own = {evidence.id: evidence for evidence in held if evidence.tool == measure.tool}
        self.rows = [row for evidence in own.values() for row in evidence.result.rows]

    def number(self, row: Row) -> Number:
        number, over = self._line(self.measure, row["key"]), self.measure.over
        if over is None:
            return number
        base = self._line(over, row["key"])
        if self.measure.averaged:
            base = base.averaged_with(
                self._line(over, fiscal.earlier(row["key"], sequential=not fiscal.period_of(row).trailing))
            )
        if base.value <= 0:
            raise NotHeld(f"for {period_phrase(row['key'])}, as {over.label} was not positive: {base.in_millions}.")
        return number.over(base, self.measure.unit)

    def _line(self, measure: AskedMeasure, key: str) -> Number:
        if measure.difference:
            whole, part = (self._line(ASKABLE[name], key) for name in measure.difference)
            return whole.minus(part)
        period = Period.parse(key)
        key = period.closing.key if period and measure.tool == BALANCE else key
        for evidence in self.held:
            row = evidence.rows_by_key.get(key) if evidence.tool == measure.tool else None
            if row and (number := cite(evidence, measure.field, row)):
                return number
        reason = "Companies seldom file it for a fourth quarter, and these share counts do not let it be derived."
        per_share = period and period.quarter == 4 and measure.field.startswith(("eps", "shares"))
        raise NotHeld(
            sentences(f"for {period_phrase(key)}: the statements give no {measure.label} then.", per_share and reason)
        )


def _written(measure: AskedMeasure, number: Number) -> str:
    return number.written(2) if _is_ratio(measure) else number.in_millions


def _is_ratio(measure: AskedMeasure) -> bool:
    return bool(measure.over) or measure.tool == RATIOS


def _difference(gap: Number) -> str:
    if gap.unit != "fraction":
        return gap.in_millions
    return f"[{gap.value * 100:.2f} percentage points](ev:{gap.expression})".replace("[-", "[−")


def _during(measure: AskedMeasure, row: Row) -> str:
    ended = day(row.get("period_end"))
    if fiscal.period_of(row).trailing:
        return f"in the twelve months to {ended}"
    if measure.tool == BALANCE:
        return f"at the end of {period_phrase(row['key'])} ({ended})"
    return f"in {period_phrase(row['key'])} (ended {ended})"


def _levels(measure: AskedMeasure, rows: list[Row], numbers: list[Number], what: str) -> Answer:
    lines = [f"{_written(measure, number)} {_during(measure, row)}" for row, number in zip(rows, numbers, strict=True)]
    verb = "were" if not measure.over and measure.label.endswith(("s", "paid")) else "was"
    if len(rows) > 2 and measure.over:
        return Answer(
            blocks(f"T{what[1:]} was {lines[-1]}. Before that:", "\n".join(f"- {line}" for line in lines[-2::-1])),
            numbers[-1],
            when=_during(measure, rows[-1]),
        )
    earlier = listed(lines[-2::-1]) if len(rows) <= MOST_IN_A_PARAGRAPH + 1 else lines[0]
    text = f"T{what[1:]} {verb} {lines[-1]}{f', against {earlier}' * (len(rows) > 1)}."
    return Answer(text, numbers[-1], when=_during(measure, rows[-1]))


def _change(request: Request, books: Books, rows: list[Row], what: str) -> Answer:
    measure, last = books.measure, rows[-1]
    first = rows[0]
    if len(rows) == 1:
        key = fiscal.earlier(last["key"], sequential=request.change == "sequential")
        first = fiscal.find(books.rows, key)
    old, new = books.number(first), books.number(last)
    both = f"{_written(measure, new)} {_during(measure, last)}, from {_written(measure, old)} {_during(measure, first)}"
    when = f"from {period_phrase(first['key'])} to {period_phrase(last['key'])}"
    if _is_ratio(measure):
        moved = new.minus(old)
        return Answer(f"The change in {what} was {_difference(moved)}: to {both}.", moved, when=when)
    if old.value <= 0 or new.value < 0:
        return Answer(f"Growth in {what} is not meaningful, as a figure is not positive: it went to {both}.")
    growth = new.growth_from(old)
    years = (
        round((date.fromisoformat(last["period_end"]) - date.fromisoformat(first["period_end"])).days / 365.25 * 4) / 4
    )
    if request.change == "compound" and years >= 1:
        yearly = new.yearly_growth_from(old, years)
        return Answer(
            f"Compound growth in {what} was {yearly.written(2)} a year: to {both}.", yearly, when=f"a year {when}"
        )
    amount = f"The difference is {_difference(new.minus(old))}."
    yearly_text = (
        f"Compound growth in {what} was {new.yearly_growth_from(old, years)} a year {when}." if years >= 2 else ""
    )
    text = sentences(f"Growth in {what} was {growth.written(2)}: to {both}.", amount, yearly_text)
    return Answer(text, growth, when=when)


def _ranking(request: Request, measure: AskedMeasure, subjects: list[Subject], answers: list[Answer]) -> str:
    numbers = [answer.headline for answer in answers if answer.headline]
    if len(subjects) < 2 or len(numbers) < len(subjects) or len({number.unit for number in numbers}) > 1:
        return ""
    if not request.ranking and "comparison" not in request.topics:
        return ""
    what = f"{'change in ' if measure.over else 'growth in '}{measure.label}" if request.change else measure.label
    if request.ranking == "difference" and len(numbers) == 2:
        gap = numbers[0].minus(numbers[1])
        return f"The {what} of {subjects[0]} less that of {subjects[1]} was {_difference(gap)}."
    lowest = request.ranking == "lowest"
    number, subject = (min if lowest else max)(zip(numbers, subjects, strict=True), key=lambda pair: pair[0].value)
    # The checker cannot carry “as a share of revenue” across a comma, and the next sentences give the number.
    if request.change or (measure.over and not measure.name):
        return f"{subject} had the {'lowest' if lowest else 'highest'} {what}. Each has its own fiscal period."
    written = number.written(2) if number.unit == "fraction" else number.in_millions
    written = sentences(written, answers[subjects.index(subject)].when)
    return (
        f"{subject} had the {'lowest' if lowest else 'highest'} {what}, at {written}. Each has its own fiscal period."
    )
