"""A refresh in a reader's words, for the page, the command line, a message and the next version alike."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from agent.bundles.refresh.changes import Change, CitedNumber, Refresh
from sandbox.vocabulary.formatting import MINUS, decimals_for, show
from sandbox.vocabulary.periods import Period, period_label

HEADLINES = ("revenue", "operating_income", "net_income", "eps_diluted", "operating_cash_flow", "total_assets", "close")
MOST_HEADLINES = 4


def shown(value: float | str | None, unit: str | None, beside: float | str | None = None) -> str:
    """With enough decimals to tell it from the value `beside` it."""
    if not isinstance(value, int | float):
        return value or "–"
    if not isinstance(beside, int | float) or beside == value:
        return show(value, unit)
    apart = (n for n in (None, 2, 3, 4, 5, 6) if show(value, unit, n) != show(beside, unit, n))
    return show(value, unit, next(apart, None))


def difference(was: float | str | None, now: float | str | None, unit: str | None) -> str:
    """Rates differ by points. A change from zero or across it has no percentage."""
    if not isinstance(was, int | float) or not isinstance(now, int | float):
        return ""
    sign = "+" if now >= was else MINUS
    if unit == "fraction":
        points = abs(now - was) * 100
        return f"{sign}{points:,.{decimals_for(points, 1, 1)}f} points"
    if was <= 0 or now < 0:
        return sign + show(abs(now - was), unit)
    percent = abs(now / was - 1) * 100
    return f"{sign}{percent:,.{decimals_for(percent, 1, 1)}f}%"


@dataclass(frozen=True)
class Line:
    """A number that moved, was restated or is gone."""

    kind: str
    what: str
    was: str
    now: str
    by: str
    remarks: list[str]
    claim: int | None = None

    def __str__(self) -> str:
        by = f" ({self.by})" if self.by else ""
        return " ".join([f"{self.what}: {self.was} → {self.now}{by}.", *self.remarks])


def name_of(change: Change) -> str:
    is_of_one_time = change.when_now in ("", change.when)
    when = change.when_now if change.kind == "new" else change.when * is_of_one_time
    return ", ".join(filter(None, [change.subject, change.label, when]))


def line_of(change: Change) -> Line:
    origin, later = change.origin_now, change.when_now not in ("", change.when) and change.kind != "new"
    remarks = [f"{change.when or 'Undated'} against {change.when_now}."] * later
    if change.kind == "restated" and origin and origin.form:
        remarks.append(f"In the {origin.form} filed {origin.filed}.")
    return _line(change.kind, name_of(change), change, remarks)


def line_of_cited(number: CitedNumber) -> Line:
    remarks = [f"It is now for {number.when_now}."] if number.when_now else []
    return _line(number.status, number.about or number.reference, number, remarks, number.claim)


def _line(kind: str, what: str, item: Change | CitedNumber, remarks: list[str], claim: int | None = None) -> Line:
    was, now, unit = item.was, item.now, item.unit
    remarks += ["The old figure is adjusted for the split."] * (item.split != 1)
    remarks += [f"Doubtful: {item.doubt}"] * bool(item.doubt)
    return Line(kind, what, shown(was, unit, now), shown(now, unit, was), difference(was, now, unit), remarks, claim)


@dataclass
class Arrival:
    """New rows that a reader thinks of as one thing: a quarter, a filing, or the further days of a series."""

    title: str
    changes: list[Change] = field(default_factory=list)

    @property
    def headlines(self) -> list[Change]:
        """A few figures of the latest row: those that the report cites first."""
        kind, latest = self.changes[0].row, max(change.when_now for change in self.changes)
        if kind in ("filing", "item"):
            return []
        figures = [c for c in self.changes if isinstance(c.now, float) and c.when_now == latest]
        chosen = [c for c in figures if c.field in HEADLINES] or figures
        chosen.sort(key=lambda change: (":" in change.key, (*HEADLINES, change.field).index(change.field)))
        return list({change.label: change for change in chosen}.values())[:MOST_HEADLINES]

    @property
    def detail(self) -> str:
        figures = (f"{c.label} {shown(c.now, c.unit)}{' (doubtful)' * bool(c.doubt)}" for c in self.headlines)
        return "; ".join(figures)

    def __str__(self) -> str:
        return f"{self.title}: {self.detail}" if self.detail else self.title


def arrivals(changes: Iterable[Change]) -> list[Arrival]:
    """Periods and filings, latest first, then the rest."""
    groups: dict[tuple[str, str, str], list[Change]] = {}
    for change in changes:
        if change.kind == "new" and change.row:
            part = {"period": change.key.partition(":")[0], "filing": change.key}.get(change.row, change.evidence)
            groups.setdefault((change.subject, change.row, part), []).append(change)
    # The twelve months to a quarter's end come with that quarter, and are no news beside it.
    closed = {(subject, _day_of(group)) for (subject, _, part), group in groups.items() if _is_trailing(part) is False}
    found = [
        Arrival(_title(subject, kind, part, group), group)
        for (subject, kind, part), group in groups.items()
        if not _is_trailing(part) or (subject, _day_of(group)) not in closed
    ]
    found.sort(key=lambda arrival: _day_of(arrival.changes), reverse=True)
    found.sort(key=lambda arrival: -arrival.changes[0].materiality)
    return list({str(arrival): arrival for arrival in found}.values())


def _is_trailing(key: str) -> bool | None:
    return period.trailing if (period := Period.parse(key)) else None


def _day_of(group: list[Change]) -> str:
    return next((str(change.now) for change in group if change.field == "period_end"), group[0].when_now)


def _title(subject: str, kind: str, part: str, group: list[Change]) -> str:
    if kind == "period":
        origin = next((c.origin_now for c in group if c.origin_now and c.origin_now.filed), None)
        return f"{subject}, {period_label(part)}" + (f" ({origin.form} filed {origin.filed})" if origin else "")
    if kind == "filing":
        form = next((change.now for change in group if change.field == "form"), "Filing")
        return f"{subject}, {form} filed {group[0].when_now}".removesuffix(" filed ")
    if kind == "day":
        return f"{subject}, up to {max(change.key for change in group)}"
    titles = [str(change.now) for change in group if change.field in ("title", "name")][:3]
    count = len({change.key for change in group})
    return f"{subject}, {count:,} new item{'s' * (count != 1)}" + (f": {'; '.join(titles)}" if titles else "")


def altered(changes: Iterable[Change]) -> list[Change]:
    """All but the new rows, with a figure that several results hold given once."""
    distinct: dict[tuple[object, ...], Change] = {}
    for change in changes:
        if change.kind != "new" or not change.row:
            distinct.setdefault((change.subject, change.label, change.when, change.was, change.now), change)
    return list(distinct.values())


def cited_changes(refresh: Refresh) -> list[CitedNumber]:
    """The report's own numbers that no longer hold: most material first, and each once."""
    changed = {
        (number.was, number.now): number
        for number in reversed(refresh.cited)
        if number.status in ("moved", "restated", "gone")
    }
    return sorted(changed.values(), key=lambda number: (-number.materiality, number.claim))


def summary(refresh: Refresh) -> str:
    """One or two sentences, which never call a report unchanged if part of it went unchecked."""
    new, others = [arrival.changes[0].row for arrival in arrivals(refresh.changes)], altered(refresh.changes)
    cited = len(cited_changes(refresh))
    counts = {
        "new period": new.count("period"),
        "new filing": new.count("filing"),
        "restated figure": sum(change.kind == "restated" for change in others),
        "changed number": cited,
    }
    parts = [f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count]
    found = ", ".join(parts) + " in the report" * bool(cited) + "."
    if not parts:
        found = (
            "There is newer data, and no number in the report has changed."
            if refresh.changes
            else "Nothing has changed."
        )
    if not (missed := len(refresh.unchecked)):
        return found if refresh.compared else "This report has no data to fetch again."
    if not refresh.compared:
        return "None of the report's sources could be checked."
    lack = f"{missed:,} of {missed + refresh.compared:,} sources could not be checked."
    return f"{found} {lack}" if parts else f"{lack} In the rest, {found[0].lower()}{found[1:]}"
