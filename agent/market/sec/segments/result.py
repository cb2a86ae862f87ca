"""A history of breakdowns as a tool's result, with notes on what does not add up and what cannot be compared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from agent.evidence.result import Passage, Result, Row, Scope
from agent.market.sec.client import ARCHIVED
from agent.market.sec.documents import parsed
from agent.market.sec.filings import Filer
from agent.market.sec.segments.axes import By
from agent.market.sec.segments.breakdown import FIELDS, Breakdown, Member
from agent.market.sec.segments.history import History
from agent.market.sec.tables.tagged import cells_by_place
from agent.market.sec.tagged_reports import TaggedReports, forms_for
from sandbox.vocabulary.notes import Note, distinct
from sandbox.vocabulary.periods import Period

PLURALS = {"segment": "segments", "product": "products", "geography": "regions"}
# The parent of a member that overlaps others without being part of any one, so that no sum of top members holds it.
SECOND_CUT = "(another breakdown)"


def segments(filer: Filer, by: By, period: str, limit: int) -> Result:
    """A row for each period and member."""
    history, result = _begin(filer, by, period, limit)
    result.keyed_by = "period_and_member"
    members = [member for breakdown in history.shown.values() for member in breakdown.members]
    fields = [name for name in FIELDS if any(name in member.figures for member in members)]
    for when, breakdown in history.shown.items():
        keys, names = history.keys(breakdown), {member.part: history.name(member) for member in breakdown.members}
        for member in breakdown.members:
            row: Row = {"key": f"{when.key}:{keys[member.part]}", "period": when.key, "period_end": breakdown.end}
            row["member"] = names[member.part]
            row["parent"] = names[member.parent] if member.parent else SECOND_CUT if member.overlaps else None
            if by != "segment" and any(each.segment for each in members):
                row["segment"] = member.segment or None
            if any(each.region for each in members):
                row["region"] = member.region or None
            if any(each.reconciling for each in members):
                row["reconciling"] = member.reconciling
            row |= {name: member.figures[name].value if name in member.figures else None for name in fields}
            total = breakdown.total.value if breakdown.total else 0
            row["share_of_revenue"] = row["revenue"] / total if total > 0 and row["revenue"] is not None else None
            result.rows.append(row)
            result.origins[row["key"]] = {name: figure.origin for name, figure in member.figures.items()}
        if breakdown.total:
            name = total_field(when.key)
            result.values[name], result.units[name] = breakdown.total.value, breakdown.report.currency
            result.columns[name] = Scope(measure="revenue", label="Total revenue", period=when.key, end=breakdown.end)
            result.origins.setdefault("", {})[name] = breakdown.total.origin
    result.units |= dict.fromkeys(fields, result.values["currency"]) | {"share_of_revenue": "fraction"}
    if any(not member.is_top for member in members):
        result.notes.append(Note("A row with a parent is part of that member. Add up only rows with none.", "advice"))
    if overlapping := _listed(history.name(member) for member in members if member.overlaps):
        result.notes.append(Note(f"These overlap other members, and are left out of sums: {overlapping}.", "caveat"))
    result.notes += _own_measures(members)
    result.passages = _footnotes(filer, history.shown[max(history.shown)])
    result.notes += _notes(history, by, {when: _rows_of(result, when) for when in history.shown})
    return result


def revenue_by_member(filer: Filer, by: By, period: str, limit: int) -> Result:
    """A row for each period, with a field for each member. No field is part of another."""
    history, result = _begin(filer, by, period, limit)
    result.keyed_by = "period"
    for when, breakdown in history.shown.items():
        keys = history.keys(breakdown)
        row: Row = {"key": when.key, "period_end": breakdown.end}
        result.rows.append(row)
        for member in _side_by_side(breakdown):
            name = keys[member.part]
            name = name if name[0].isalpha() and name not in row else f"of_{name}"
            row[name], result.units[name] = member.figures["revenue"].value, breakdown.report.currency
            result.columns[name] = Scope(measure="revenue", label=history.name(member), member=history.name(member))
            result.origins.setdefault(when.key, {})[name] = member.figures["revenue"].origin
    result.rows = [row | {name: row.get(name) for name in result.units} for row in result.rows]
    result.notes += _notes(history, by, {when: [when.key] for when in history.shown})
    result.notes.append(Note("get_segments also gives the parts of these members, and their profits.", "advice"))
    return result


def total_field(period_key: str) -> str:
    """The name among the `values` of the company's revenue for a period."""
    return f"total_revenue_{period_key.lower()}"


def _begin(filer: Filer, by: By, period: str, limit: int) -> tuple[History, Result]:
    reports = TaggedReports(filer, forms_for(period))
    history = History(reports, by, period, limit)
    if not history.shown:
        only_yearly = period == "quarter" and history.versions
        advice = "Try period=annual." if only_yearly else "A company with one segment may still give another `by`."
        raise reports.nothing_found(f"tagged {'quarterly ' * (period == 'quarter')}revenue by {by}", advice)
    newest = max((breakdown.report for breakdown in history.shown.values()), key=lambda report: report.filing.filed)
    excesses = [breakdown.excess for breakdown in history.shown.values()]
    adds_up = False if any(excesses) else None if None in excesses else True
    values = {"symbol": filer.company.symbol, "by": by, "period": period, "currency": newest.currency}
    notes = reports.notes(newest, PLURALS[by], short=len(history.shown) < limit)
    latest = history.latest_report
    if latest and latest.end > max(each.end for each in history.shown.values()) and latest.end not in history.ends:
        notes.append(Note(f"The {latest.name} gives no such breakdown of its latest period.", "missing"))
    title = f"{filer.name} revenue by {by}"
    return history, Result(title=title, values=values | {"adds_up": adds_up}, source=newest.source, notes=notes)


def _footnotes(filer: Filer, breakdown: Breakdown) -> list[Passage]:
    """Those of its printed table. They can change what a figure means, as when a region is only where bills go."""
    origins = (member.figures["revenue"].origin for member in breakdown.members if "revenue" in member.figures)
    origin = next((each for each in origins if each.url and each.place and each.place.element), None)
    if not origin or not origin.url or not origin.place:
        return []
    url = origin.url.partition("#")[0]
    document = parsed(filer.edgar.get(url, f"document at {url}", ARCHIVED).body)
    if not (printed := document.read(cells_by_place).get(origin.place.element)):
        return []
    table = printed[0]
    text = "\n\n".join(block.text for block in table.blocks[table.position + 1 :])
    return [Passage(text=text, title="Footnotes", origin=breakdown.report.filing.origin(url))] if text else []


def _side_by_side(breakdown: Breakdown) -> list[Member]:
    """The top members. One that another table divides, as Apple's Products, gives way to its parts."""
    members = [member for member in breakdown.members if "revenue" in member.figures]
    chosen = []
    for member in (member for member in members if member.is_top):
        parts = [part for part in members if part.parent == member.part and part.printed_apart and not part.segment]
        whole = sum(part.figures["revenue"].value for part in parts) == member.figures["revenue"].value
        chosen += parts if parts and whole else [member]
    return [member for member in chosen if member.figures["revenue"].value or not member.reconciling]


def _own_measures(members: list[Member]) -> Iterator[Note]:
    for name in ("segment_profit", "operating_income"):
        label = next((member.figures[name].label for member in members if name in member.figures), "")
        if label and (name == "segment_profit" or "adjusted" in label.lower() or "ebit" in label.lower()):
            yield Note(f"The profit shown is the company's own measure, printed as “{label}”.", "caveat", [name])


def _notes(history: History, by: By, rows: dict[Period, list[str]]) -> Iterator[str]:
    yield from _redrawn(history, PLURALS[by], rows)
    yield from distinct(Note(each.caveat, "caveat", rows=rows[at]) for at, each in history.shown.items() if each.caveat)
    periods: dict[str, list[Period]] = defaultdict(list)
    for when, breakdown in history.shown.items():
        periods[_sum_in_words(breakdown, by)].append(when)
    for words, alike in periods.items():
        during = f"In {_listed(when.label for when in alike)}, the" if len(periods) > 1 else "The"
        keys = [key for when in alike for key in rows[when]]
        adds_up = history.shown[alike[0]].excess == 0
        yield Note(f"{during} {PLURALS[by]} {words}.", "remark" if adds_up else "caveat", rows=keys)
    for when, reason in history.withheld.items():
        if min(history.shown) < when:
            yield Note(f"{when.label} is not derived: {reason}.", "missing")


def _sum_in_words(breakdown: Breakdown, by: By) -> str:
    if breakdown.excess is None:
        return "cannot be checked against total revenue, which is not tagged"
    if breakdown.excess == 0:
        return "add up to total revenue"
    if breakdown.excess < 0:
        return "do not add up to total revenue: they cover only a part of it"
    cause = "a corporate item is left out" if by == "segment" else "some overlap"
    return f"do not add up to total revenue: they come to more, as when they include internal sales or {cause}"


def _redrawn(history: History, plural: str, rows: dict[Period, list[str]]) -> Iterator[Note]:
    for when, breakdown in history.shown.items():
        if history.was_recast(when):
            first = history.versions[when][-1]
            how = "recast" if history.top_keys(first) == history.top_keys(breakdown) else f"recast to redrawn {plural}"
            text = f"{when.label} is as {how} in the {breakdown.report.name}, not as in the {first.report.name}."
            yield Note(text, "caveat", rows=rows[when])
    for (later, new), (earlier, old) in pairwise(history.shown.items()):
        if not history.comparable(new, old):
            now, then = history.top_names(new), history.top_names(old)
            changes = [(" New:", [n for n in now if n not in then]), (" Gone:", [n for n in then if n not in now])]
            between = f"between {earlier.label} and {later.label}"
            text = f"The {plural} were redrawn or recast {between}, so the two do not compare."
            text += "".join(f"{heading} {_listed(names)}." for heading, names in changes if names)
            older = [key for when in history.shown if when < later for key in rows[when]]
            yield Note(text, "redrawn", rows=older, mentions=(earlier.key, later.key))


def _rows_of(result: Result, when: Period) -> list[str]:
    return [row["key"] for row in result.rows if row["period"] == when.key]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))
