"""The breakdowns of several reports as one history. A period is taken whole from the latest report that gives it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from itertools import chain, count, pairwise

from agent.market.sec.segments.axes import By, Part
from agent.market.sec.segments.breakdown import BALANCES, Breakdown, Figure, Member, read_breakdowns
from agent.market.sec.tagged_reports import TaggedReport, TaggedReports
from sandbox.vocabulary.periods import Period

# A company that has not given a breakdown for this many reports has none worth showing.
MOST_REPORTS_WITH_NONE = {"annual": 2, "quarter": 5}
DAYS_IN_PERIOD = {"annual": 365, "quarter": 91}
SLACK = 30


class History:
    """`versions` holds what each report says of a period, the latest first. `withheld` says why a fourth quarter
    could not be derived."""

    def __init__(self, reports: TaggedReports, by: By, period: str, limit: int) -> None:
        self.versions: dict[Period, list[Breakdown]] = defaultdict(list)
        self.withheld: dict[Period, str] = {}
        self.latest_report: TaggedReport | None = None
        self._names: dict[Part, str] = {}
        self._read(reports, by, period, limit)
        self.versions = {key: _without_mentions(versions) for key, versions in self.versions.items()}
        found = {key: versions[0] for key, versions in self.versions.items()}
        if period == "quarter":
            for year in [key.year for key in found if not key.quarter and Period(key.year, 4) not in found]:
                if fourth := self._fourth_quarter(year):
                    found[Period(year, 4)] = fourth
        wanted = sorted(key for key in found if (key.is_quarter if period == "quarter" else not key.quarter))
        self.shown = {key: found[key] for key in wanted[::-1][:limit]}

    @property
    def ends(self) -> set[str]:
        """The last days of all periods that any report breaks down."""
        return {versions[0].end for versions in self.versions.values()}

    def name(self, member: Member) -> str:
        """A member that keeps its tag goes by its latest name throughout."""
        return self._names[member.part]

    def keys(self, breakdown: Breakdown) -> dict[Part, str]:
        """Each member's key. It is made from the name, as a tag may change from one report to the next."""
        plain = {member.part: slug(self.name(member)) for member in breakdown.members}
        uses = Counter(plain.values())
        keys: dict[Part, str] = {}
        for member in breakdown.members:
            key = plain[member.part]
            if uses[key] > 1:
                key = slug(" ".join([member.segment or member.region, key]))
            spellings = chain([key], (f"{key}_{number}" for number in count(2)))
            keys[member.part] = next(each for each in spellings if each not in keys.values())
        return keys

    def top_keys(self, breakdown: Breakdown) -> set[str]:
        keys = self.keys(breakdown)
        return {keys[member.part] for member in breakdown.members if member.is_top and not member.reconciling}

    def top_names(self, breakdown: Breakdown) -> list[str]:
        return [self.name(member) for member in breakdown.members if member.is_top and not member.reconciling]

    def comparable(self, one: Breakdown, other: Breakdown) -> bool:
        """Whether two periods have the same members, and no report between theirs recast what had been filed."""
        if one.report is other.report:
            return True
        first, last = sorted((one.report.filing.filed, other.report.filing.filed))
        return self.top_keys(one) == self.top_keys(other) and not any(first < day <= last for day in self._recasts)

    def differ(self, one: Breakdown, other: Breakdown) -> bool:
        """Whether two reports disagree about the members of one period, or about their revenue or profit."""
        if self.top_keys(one) != self.top_keys(other):
            return True
        ours, theirs = self._by_key(one), self._by_key(other)
        return any(
            abs(figure.value - same.value) > max(figure.precision, same.precision)
            for key in ours.keys() & theirs.keys()
            for name, figure in ours[key].figures.items()
            if name not in BALANCES and (same := theirs[key].figures.get(name))
        )

    def was_recast(self, period: Period) -> bool:
        versions = self.versions.get(period, [])
        return len(versions) > 1 and self.differ(versions[0], versions[-1])

    @cached_property
    def _recasts(self) -> list[str]:
        """The filing dates at which the basis changed. Later reports bring other periods to the same basis."""
        pairs = (pair for versions in self.versions.values() for pair in pairwise(versions))
        changes = sorted(
            (new.report.filing.filed, old.report.filing.filed) for new, old in pairs if self.differ(new, old)
        )
        days: list[str] = []
        for changed, before in changes:
            if not days or days[-1] <= before:
                days.append(changed)
        return days

    def _read(self, reports: TaggedReports, by: By, period: str, limit: int) -> None:
        for read, report in enumerate(reports, 1):
            self.latest_report = self.latest_report or report
            if report.currency != self.latest_report.currency:
                return
            for span, breakdown in read_breakdowns(report, by).items():
                if key := report.period(span):
                    self.versions[key].append(breakdown)
                    for member in breakdown.members:
                        self._names.setdefault(member.part, member.name)
            if not self.versions and read == MOST_REPORTS_WITH_NONE[period]:
                return
            if self.versions and not reports.earliest_end and not report.filing.form.endswith("/A"):
                # Each period's own report shows whether it was recast. A fourth quarter needs the year before too.
                periods = limit - 1 + (5 if period == "quarter" else 0)
                earliest = date.fromisoformat(report.end) - timedelta(periods * DAYS_IN_PERIOD[period] + SLACK)
                reports.earliest_end = earliest.isoformat()

    def _by_key(self, breakdown: Breakdown) -> dict[str, Member]:
        keys = self.keys(breakdown)
        return {keys[member.part]: member for member in breakdown.members}

    def _fourth_quarter(self, year: int) -> Breakdown | None:
        """The year less its first nine months, if both were drawn up for the same members in the same way."""
        whole, nine = Period(year), Period(year, 3, to_date=True)
        if nine not in self.versions:
            self.withheld[Period(year, 4)] = "no report that was read gives the first nine months"
            return None
        annual, interim = self.versions[whole][0], self.versions[nine][0]
        caveat = f"{Period(year, 4).label} is the year less its first nine months."
        comparable = self.top_keys(annual) == self.top_keys(interim)
        if self._recast_at_year_end(year):
            comparable &= self.was_recast(nine)
        elif self.was_recast(whole) != self.was_recast(nine) and not self._caught_up(
            annual, interim, self.versions[nine][-1]
        ):
            annual, interim = self.versions[whole][-1], self.versions[nine][-1]
            comparable = self.top_keys(annual) == self.top_keys(interim)
            caveat += " Only one of the two was recast later, so both are taken as first filed."
        if comparable and (fourth := self._difference(annual, interim)):
            return replace(fourth, caveat=f"{caveat} {annual.caveat}".strip())
        self.withheld[Period(year, 4)] = "the year and its first nine months are not divided in the same way"
        return None

    def _caught_up(self, annual: Breakdown, interim: Breakdown, first_interim: Breakdown) -> bool:
        """Whether the nine months were recast to members that the annual report already had."""
        return self.top_keys(annual) == self.top_keys(interim) != self.top_keys(first_interim)

    def _recast_at_year_end(self, year: int) -> bool:
        """Whether the annual report recast the year before, while the third quarter's report had not yet done so."""

        def changed(period: Period, by: Breakdown) -> bool:
            versions = self.versions.get(period, [])
            own = next((each for each in versions if each.report is by.report), None)
            return own is not None and self.differ(own, versions[-1])

        whole, nine = Period(year), Period(year, 3, to_date=True)
        in_annual = changed(whole.year_before(), self.versions[whole][-1])
        return in_annual and not changed(nine.year_before(), self.versions[nine][-1])

    def _difference(self, annual: Breakdown, interim: Breakdown) -> Breakdown | None:
        """None if a member's revenue would be negative, which shows that the two are on different bases."""
        keys, earlier = self.keys(annual), self._by_key(interim)
        # If a list of parts has changed, so has the meaning of "Other" in it.
        unchanged = {part for part, key in keys.items() if self._parts(annual, key) == self._parts(interim, key)}
        members: list[Member] = []
        for member in annual.members:
            if (before := earlier.get(keys[member.part])) and (member.parent is None or member.parent in unchanged):
                figures = {
                    name: figure if name in BALANCES else _less(figure, before.figures[name], interim)
                    for name, figure in member.figures.items()
                    if name in BALANCES or name in before.figures
                }
                revenue = figures.get("revenue")
                if revenue and revenue.value < -revenue.precision and _is_business(member):
                    return None
                members.append(replace(member, figures=figures))
        kept = {None} | {member.part for member in members}
        members = [replace(m, parent=None, overlaps=True) if m.parent not in kept else m for m in members]
        start = (date.fromisoformat(interim.end) + timedelta(1)).isoformat()
        total = _less(annual.total, interim.total, interim) if annual.total and interim.total else None
        return Breakdown(annual.report, start, annual.end, members, total)

    def _parts(self, breakdown: Breakdown, parent_key: str) -> set[str]:
        keys = self.keys(breakdown)
        return {keys[m.part] for m in breakdown.members if m.parent and keys[m.parent] == parent_key}


def slug(name: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"[.'’]", "", name.lower())).strip("_") or "member"


def _is_business(member: Member) -> bool:
    return not member.reconciling and not re.search("other|corporate|eliminat|hedg", member.name, re.I)


def _without_mentions(versions: list[Breakdown]) -> list[Breakdown]:
    """A report that mentions only some of the members has not recast the whole."""
    complete = [{member.part for member in each.members} for each in versions if each.excess == 0]
    return [
        each
        for each in versions
        if (each.excess or 0) >= 0 or not any({member.part for member in each.members} < parts for parts in complete)
    ]


def _less(year: Figure, nine_months: Figure, interim: Breakdown) -> Figure:
    note = (
        f"Derived: {year.value:,.0f} for the year, less {nine_months.value:,.0f} for nine months in the "
        f"{interim.report.name} ({interim.report.filing.accession})."
    )
    value = year.value - nine_months.value
    place = year.origin.place and year.origin.place.model_copy(update={"value": value})
    origin = year.origin.model_copy(update={"note": note, "place": place})
    return Figure(value, year.precision + nine_months.precision, year.label, origin)
