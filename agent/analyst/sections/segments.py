"""Revenue and profit by segment, product and region: a whole breakdown, or the figure of one member."""

from __future__ import annotations

from dataclasses import replace

from agent.analyst.citing import Number, blocks, cite, day, listed, plain, sentences, table
from agent.analyst.fetcher import Fetcher, call
from agent.analyst.planning import Call
from agent.analyst.sections import figures, fiscal
from agent.analyst.sections.common import no_data
from agent.analyst.sections.fiscal import NotHeld
from agent.analyst.subjects import Subject
from agent.analyst.understanding.breakdowns import KINDS
from agent.analyst.understanding.measures import INCOME, AskedMeasure
from agent.analyst.understanding.request import Request
from agent.evidence.result import Evidence, Row
from agent.market.sec.segments.result import total_field
from sandbox.vocabulary.notes import of_kind
from sandbox.vocabulary.periods import period_phrase

REVENUE = AskedMeasure("revenue", INCOME, "revenue")
NOUNS = {"segment": "segment", "product": "product line", "geography": "region"}
PROFITS = {
    "net_income": "net income",
    "operating_income": "operating income",
    "income_before_tax": "income before tax",
    "segment_profit": "profit, by the company's own measure,",
}
COLUMNS = ("member", "segment", "parent", "revenue", "share_of_revenue", *PROFITS)
LONGEST_HISTORY = {"annual": 10, "quarter": 16}


def breakdowns(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    """A review shows every breakdown that the company files, and a question those that it asks for."""
    kinds = list(request.breakdowns) or list(KINDS)
    outcomes = fetcher.fetch(*(_call(fetcher, request, subject, kind) for kind in kinds))
    if not any(outcome.evidence for outcome in outcomes):
        return no_data(f"the revenue of {subject.in_full} by {listed(kinds)}", outcomes[0])
    parts = []
    for kind, outcome in zip(kinds, outcomes, strict=True):
        if outcome.evidence:
            parts.append(_breakdown(request, subject, outcome.evidence))
        elif len(kinds) < len(KINDS):
            parts.append(no_data(f"its revenue by {kind}", outcome))
    return blocks(*parts)


def member_names(fetcher: Fetcher, request: Request, subject: Subject) -> list[str]:
    """Not the remainders, as “other revenue” could mean any of several."""
    rows = (row for evidence in _all_breakdowns(fetcher, request, subject) for row in evidence.result.rows)
    return list(dict.fromkeys(row["member"] for row in rows if row["member"].lower() not in ("other", "all other")))


def member_figures(fetcher: Fetcher, request: Request, subject: Subject) -> str:
    held = _all_breakdowns(fetcher, request, subject)
    held.sort(key=lambda evidence: evidence.result.values["by"] not in request.breakdowns)
    parts = []
    for name in request.members:
        evidence = next((each for each in held if any(row["member"] == name for row in each.result.rows)), None)
        rows = [row for row in evidence.result.rows if row["member"] == name] if evidence else []
        if evidence is None:
            parts.append(f"{subject.in_full} has no segment, product or region named {plain(name)}.")
        # A product that is given within each of several segments has a figure for each.
        whole = [row for row in rows if not row.get("segment")] or rows
        for segment in dict.fromkeys(row.get("segment") for row in whole):
            own = [row for row in whole if row.get("segment") == segment]
            label = plain(f"{name} ({segment})" if segment else name)
            asked = request.measures or [REVENUE]
            parts += [_member_figure(request, _Books(evidence, own, m), label, subject) for m in asked if evidence]
    return blocks(*parts)


class _Books:
    """One member's measure in each period. `rows` are keyed by period, as a statement's are."""

    def __init__(self, evidence: Evidence, rows: list[Row], measure: AskedMeasure) -> None:
        self.evidence, self.measure = evidence, _as_filed(measure, rows)
        self.by_period = {row["period"]: row for row in rows}
        self.rows = _periods(rows)

    def number(self, row: Row) -> Number:
        number, over = self._line(self.measure, row["key"]), self.measure.over
        if over is None:
            return number
        base = self._line(over, row["key"])
        if base.value <= 0 or self.measure.averaged:
            raise NotHeld(f"for {period_phrase(row['key'])}.")
        return number.over(base, self.measure.unit)

    def _line(self, measure: AskedMeasure, period: str) -> Number:
        row = self.by_period[period]
        revenue, cost = (cite(self.evidence, field, row) for field in ("revenue", "cost_of_revenue"))
        gross = revenue.minus(cost) if measure.field == "gross_profit" and revenue and cost else None
        if number := cite(self.evidence, measure.field, row) or gross:
            return number
        raise NotHeld(
            f"for {period_phrase(period)}: its figures by segment, product and region hold no {measure.label}."
        )


def _call(fetcher: Fetcher, request: Request, subject: Subject, kind: str) -> Call:
    """Each period is a document to read, so no more are asked for than the question can mean."""
    when = request.when
    period = "quarter" if "quarter" in fiscal.kinds(request, REVENUE) else "annual"
    per_year = 4 if period == "quarter" else 1
    years: list[float] = [fetcher.today.year + 1 - each.year for each in when.periods if each.year]
    years += [when.recent[0] / (4 if when.recent[1] == "quarter" else 1)] if when.recent else []
    limit = LONGEST_HISTORY[period] if when.whole_history or when.trend else int((max([0, *years]) + 1) * per_year) + 1
    return call(
        "get_segments", symbol=subject.symbol, by=kind, period=period, limit=min(limit, LONGEST_HISTORY[period])
    )


def _all_breakdowns(fetcher: Fetcher, request: Request, subject: Subject) -> list[Evidence]:
    outcomes = fetcher.fetch(*(_call(fetcher, request, subject, kind) for kind in KINDS))
    return [outcome.evidence for outcome in outcomes if outcome.evidence]


def _periods(rows: list[Row]) -> list[Row]:
    return list({row["period"]: {"key": row["period"], "period_end": row["period_end"]} for row in rows}.values())


def _chosen(request: Request, periods: list[Row]) -> list[Row]:
    if fiscal.kinds(request, REVENUE) == ["ttm"]:
        raise NotHeld("for the trailing twelve months. Ask for a quarter or a fiscal year.")
    return fiscal.select(request, periods, instant=False)


def _as_filed(measure: AskedMeasure, rows: list[Row]) -> AskedMeasure:
    """“Profit” is read as net income, which few companies give by segment. The answer names what is given instead."""
    filed = next((field for field in PROFITS if any(row.get(field) is not None for row in rows)), None)
    if measure.field == "net_income" and not measure.over and filed:
        return replace(measure, field=filed, label=PROFITS[filed])
    return measure


def _redrawn(evidence: Evidence, earlier: str, later: str) -> bool:
    periods = [row["key"] for row in _periods(evidence.result.rows)]
    between = periods[periods.index(later) : periods.index(earlier) + 1]
    return any(set(note.mentions) <= set(between) for note in of_kind(evidence.result.notes, "redrawn"))


def _member_figure(request: Request, books: _Books, name: str, subject: Subject) -> str:
    what = f"the {name.removesuffix(f' {books.measure.label}')} {books.measure.label} of {subject.in_full}"
    try:
        rows = _chosen(request, books.rows)
        answer = figures.in_periods(request, books, rows, what)
    except NotHeld as gap:
        return f"T{what[1:]} is not available {gap}"
    last = books.by_period[rows[-1]["key"]]
    first = (
        rows[0]["key"] if len(rows) > 1 else fiscal.earlier(last["period"], sequential=request.change == "sequential")
    )
    redrawn = (request.change or len(rows) > 1) and _redrawn(books.evidence, first, last["period"])
    share = books.measure == REVENUE and cite(books.evidence, "share_of_revenue", last)
    shown = [books.by_period[row["key"]] for row in rows]
    return blocks(
        sentences(
            answer.text,
            redrawn
            and "**The two periods may not compare: the company redrew or recast this breakdown between them.**",
            share and f"In {period_phrase(last['period'])} that was {share} of total revenue.",
        ),
        len(rows) > 2
        and table(name, books.evidence, list(dict.fromkeys(("member", "revenue", books.measure.field))), shown),
    )


def _breakdown(request: Request, subject: Subject, evidence: Evidence) -> str:
    kind, rows = evidence.result.values["by"], evidence.result.rows
    try:
        periods = [period["key"] for period in _chosen(request, _periods(rows))]
    except NotHeld as gap:
        return f"Revenue by {kind} is not available {gap}"
    latest = [row for row in rows if row["period"] == periods[-1]]
    asked = [_as_filed(measure, rows) for measure in request.measures] if request.breakdowns else []
    fields = [field for field in COLUMNS if any(row.get(field) is not None for row in latest)]
    fields += [measure.field for measure in asked if measure.field not in fields and not measure.over]
    shown = [row for row in rows if row["period"] in periods]
    caption = f"Revenue by {kind}, {period_phrase(periods[-1])}" if len(periods) == 1 else f"Revenue by {kind}"
    leader, growth = _leader(request, subject, evidence, latest), _growth(request, evidence, latest, periods)
    others = {
        measure.label.rstrip(","): _by_member(evidence, latest, measure) for measure in asked if measure != REVENUE
    }
    lacking = [name for name, text in others.items() if not text]
    return blocks(
        *others.values(),
        lacking and f"The figures by {kind} hold no {' and no '.join(lacking)}.",
        sentences(growth, leader) if request.change else sentences(leader, growth),
        table(caption, evidence, fields, shown),
    )


def _lines(rows: list[Row]) -> list[Row]:
    """Those to rank: the top members or, where there are only two, as Products and Services, the finest."""
    members = [row for row in rows if not row.get("reconciling") and row["revenue"] is not None]
    top = [row for row in members if not row["parent"]]
    divided = {row["parent"] for row in members if not row.get("segment")}
    finest = [row for row in members if row["member"] not in divided and not row.get("segment")]
    return finest if len(top) == 2 and any(row["member"] in divided for row in top) else top


def _name(row: Row) -> str:
    return plain(f"{row['member']} ({row['segment']})" if row.get("segment") else row["member"])


def _leader(request: Request, subject: Subject, evidence: Evidence, rows: list[Row]) -> str:
    named = [row for row in _lines(rows) if not row["member"].lower().startswith(("other", "all other"))]
    if not named:
        return ""
    size = "smallest" if request.says("smallest|lowest") else "largest"
    largest = (min if size == "smallest" else max)(named, key=lambda row: row["revenue"])
    revenue, share = cite(evidence, "revenue", largest), cite(evidence, "share_of_revenue", largest)
    total = cite(evidence, total_field(largest["period"]))
    noun = NOUNS[evidence.result.values["by"]]
    return sentences(
        f"The {size} {noun} that {subject.in_full} names for {period_phrase(largest['period'])}",
        f"(ended {day(largest['period_end'])}) is {_name(largest)}, with revenue of {revenue and revenue.in_millions}.",
        share and total and f"That is {share} of the company's total revenue of {total.in_millions}.",
    )


def _growth(request: Request, evidence: Evidence, rows: list[Row], periods: list[str]) -> str:
    """Each member's, the fastest first."""
    last = periods[-1]
    first = periods[0] if len(periods) > 1 else fiscal.earlier(last, sequential=request.change == "sequential")
    changes = []
    for row in _lines(rows):
        before = evidence.rows_by_key.get(first + row["key"].removeprefix(last))
        new, old = cite(evidence, "revenue", row), before and cite(evidence, "revenue", before)
        if new and old and old.value > 0 and new.value >= 0:
            changes.append((new.growth_from(old), _name(row)))
    if not changes:
        return f"Growth is not available, as {period_phrase(first)} is not held." if request.change else ""
    if _redrawn(evidence, first, last):
        return f"Growth is not given, as the company redrew or recast this breakdown after {period_phrase(first)}."
    changes.sort(key=lambda change: -change[0].value)
    each = [f"{name} revenue was {growth.up_or_down}" for growth, name in changes]
    return f"In {period_phrase(last)}, {listed(each)}, against {period_phrase(first)}."


def _by_member(evidence: Evidence, rows: list[Row], measure: AskedMeasure) -> str:
    """One measure other than revenue, the highest first."""
    numbers = []
    for row in (row for row in rows if not row["parent"] and not row.get("reconciling")):
        try:
            numbers.append((_Books(evidence, [row], measure).number({"key": row["period"]}), _name(row)))
        except NotHeld:
            continue
    if not numbers:
        return ""
    numbers.sort(key=lambda pair: -pair[0].value)
    each = [f"{number.written(2) if measure.over else number.in_millions} for {name}" for number, name in numbers]
    return f"In {period_phrase(rows[0]['period'])}, {measure.label} was {listed(each)}."
