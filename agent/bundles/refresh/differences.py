"""A whole report's evidence, set against the same evidence at another time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from graphlib import TopologicalSorter

from agent.bundles.manifest import EARLIER_VERSION
from agent.bundles.refresh.changes import Refresh, Unchecked
from agent.bundles.refresh.citations import Citations, Citing, evidence_cited
from agent.bundles.refresh.comparing import Comparison
from agent.bundles.refresh.rerunning import Rerun, is_frozen, why_not_comparable
from agent.bundles.refresh.saved_holdings import mark_not_repriced
from agent.bundles.refresh.share_basis import Basis, SplitsSince, UnknownBasis
from agent.bundles.unpacking import Bundle, BundleError
from agent.evidence.result import Evidence, ToolError
from agent.market.routing import Market
from sandbox.vocabulary.notes import of_kind

SAMPLE = "This compares sample data with sample data. It is real history, not today's market."
FILES = "Your own files and saved work are taken as the report read them."


@dataclass(frozen=True)
class Recorded:
    """A report as it was written on a `day`: its evidence by id, and each claim with its id and what it is about."""

    evidence: Mapping[str, Evidence]
    claims: Collection[tuple[int, Citing, str]]
    day: date

    def behind(self, claim_ids: Collection[int]) -> Recorded:
        """These claims alone, with the evidence that they cite and all its inputs."""
        claims = [(number, claim, about) for number, claim, about in self.claims if number in claim_ids]
        waiting = [name for _, claim, _ in claims for name in evidence_cited(claim)]
        needed = set()
        while waiting:
            if (name := waiting.pop()) in self.evidence and name not in needed:
                needed.add(name)
                waiting += self.evidence[name].inputs
        return Recorded({name: each for name, each in self.evidence.items() if name in needed}, claims, self.day)

    @classmethod
    def of_bundle(cls, bundle: Bundle) -> Recorded:
        """A bundle may have been made long after its report, whose day is therefore that of its latest result."""
        manifest = bundle.manifest
        made = max((each.result.source.retrieved_at for each in bundle.evidence.values()), default=manifest.created_at)
        try:
            day = manifest.as_of or date.fromisoformat(made[:10])
        except ValueError:
            raise BundleError("The bundle is damaged: it does not say when its data was fetched.") from None
        return cls(bundle.evidence, [(number, claim, "") for number, claim in enumerate(manifest.claims, 1)], day)


def refresh(report: Recorded, market: Market, owner: str = "") -> Refresh:
    """Fetch the report's data from this market and rerun its calculations, with no model."""
    rerun = Rerun(report.evidence, market, report.day, owner)
    fresh, today = rerun.run(), market.as_of or date.today()
    found = _differences(report, fresh, today, rerun.failures, rerun.incomplete, _splits_in(market, today))
    mark_not_repriced(found, report.evidence, report.claims)
    found.pinned = market.as_of is not None
    if rerun.extended:
        found.notices.append(f"Spans that ended on the day of the report now run to {today}.")
    if today < report.day:
        found.notices.append(f"{today} is before the day of the report, so what was published between shows as gone.")
    return found


def compare(report: Recorded, later: Iterable[Evidence], day: date, market: Market) -> Refresh:
    """Set a report against the evidence of a later version. The market is asked for nothing but splits."""
    fresh, failures, others = {}, {}, list(later)
    for old in report.evidence.values():
        alike = [each for each in others if each.tool == old.tool and _question(each) == _question(old)]
        alike = [each for each in alike if each.arguments.keys() == old.arguments.keys()] or alike
        new = next((each for each in alike if each.arguments == old.arguments), alike[0] if len(alike) == 1 else None)
        if reason := why_not_comparable(old.result, new.result) if new else "The later version does not use it.":
            failures[old.id] = reason
        elif new:
            fresh[old.id] = Evidence(id=old.id, tool=new.tool, arguments=new.arguments, result=new.result)
    return _differences(report, fresh, day, failures, (), _splits_in(market, day), spread_failures=False)


def _question(evidence: Evidence) -> dict[str, object]:
    """The arguments that say what was asked for, less those that follow from the day or the session."""
    return {name: value for name, value in evidence.arguments.items() if name not in ("start", "end", "limit", "seed")}


def _splits_in(market: Market, until: date) -> SplitsSince:
    def splits_since(symbol: str, day: str) -> list[float]:
        try:
            result = market.ask("splits", symbol=symbol)
            if result.source.stale:
                raise ToolError("Only a stale list was to be had.")
        except ToolError as error:
            raise UnknownBasis(
                f"It differs by as much as a split would, and splits could not be listed. {error}"
            ) from None
        return [row["ratio"] for row in result.rows if day < row["key"] <= str(until)]

    return splits_since


def _differences(
    report: Recorded,
    fresh: Mapping[str, Evidence],
    today: date,
    failures: Mapping[str, str],
    incomplete: Collection[str],
    splits_since: SplitsSince,
    spread_failures: bool = True,
) -> Refresh:
    recorded = report.evidence
    comparisons: dict[str, Comparison] = {}
    unchecked: dict[str, str] = {}
    for name in TopologicalSorter({name: each.inputs for name, each in recorded.items()}).static_order():
        if (old := recorded.get(name)) is None or is_frozen(old):
            continue
        # A calculation may carry on without an input. Its figures then differ for no reason in the world.
        lost = next((unchecked[each] for each in old.inputs if each in unchecked and spread_failures), "")
        if reason := lost or failures.get(name):
            unchecked[name] = reason
            continue
        try:
            basis = _basis(old, fresh[name], recorded, comparisons, splits_since)
        except UnknownBasis as doubt:
            unchecked[name] = str(doubt)
        else:
            comparisons[name] = Comparison(old, fresh[name], basis, name in incomplete)
    citations = Citations(recorded, comparisons, unchecked)
    cited = citations.follow(report.claims)
    changes = [change for name in recorded if name in comparisons for change in comparisons[name].changes]
    sample = any(each.current.result.source.sample for each in comparisons.values())
    return Refresh(
        since=report.day,
        as_of=today,
        changes=sorted(changes, key=lambda change: -change.materiality),
        cited=cited,
        superseded=sorted(citations.superseded.values(), key=lambda change: -change.materiality),
        unchecked=[
            Unchecked(evidence=name, title=old.result.title or old.tool, reason=unchecked[name])
            for name, old in recorded.items()
            if name in unchecked
        ],
        notices=list(dict.fromkeys([*[SAMPLE] * sample, *_notices(recorded, comparisons.values())])),
        sample=sample,
        compared=len(comparisons),
    )


def _basis(
    old: Evidence,
    new: Evidence,
    recorded: Mapping[str, Evidence],
    comparisons: Mapping[str, Comparison],
    splits_since: SplitsSince,
) -> Basis:
    if old.result.calculation is None:
        return Basis.of_data(old, new, splits_since)
    files = [recorded[name].result for name in old.inputs if name in recorded and is_frozen(recorded[name])]
    inputs = [comparisons[name].basis for name in old.inputs if name in comparisons]
    if len(inputs) + len(files) < len(old.inputs) and not any(each.ratios for each in inputs):
        # The input that would show a split may be the missing one.
        inputs.append(Basis.of_data(old, new, splits_since))
    return Basis.of_calculation(old, inputs, any(file.values.get("kind") == "positions" for file in files))


def _notices(recorded: Mapping[str, Evidence], comparisons: Iterable[Comparison]) -> Iterable[str]:
    for comparison in comparisons:
        yield from comparison.basis.notices
        title = comparison.old.result.title
        if not comparison.old.result.calculation:
            yield from (f"{title}: {note}" for note in of_kind(comparison.current.result.notes, "stale"))
        for reason, count in Counter(comparison.withheld.values()).items():
            if reason != comparison.AGED_OUT:
                yield f"{title}: {count:,} of its figures could not be compared. {reason}"
    if any(is_frozen(evidence) and evidence.tool != EARLIER_VERSION for evidence in recorded.values()):
        yield FILES
