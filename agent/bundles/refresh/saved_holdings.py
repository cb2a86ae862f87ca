"""A refresh does not price a saved portfolio's holdings again, and must not pass their old values off as checked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from agent.bundles.refresh.changes import Change, CitedNumber, Refresh, Unchecked
from agent.bundles.refresh.citations import Citing, evidence_cited
from agent.evidence.result import Evidence
from sandbox.vocabulary.units import unit_of


def mark_not_repriced(
    found: Refresh, recorded: Mapping[str, Evidence], claims: Iterable[tuple[int, Citing, str]]
) -> None:
    """Of a calculation on those holdings, only a rate that new prices have moved is still reported."""
    listed = {name: each.result for name, each in recorded.items() if _lists_saved_holdings(each)}
    if not listed:
        return
    reason = (
        f"A saved portfolio's holdings were not repriced. Their values and weights are still those of "
        f"{min(str(result.source.as_of) for result in listed.values())}, in every calculation on them too. "
        "Update the report, or ask again, for today's."
    )
    found.unchecked += [Unchecked(evidence=name, title=result.title, reason=reason) for name, result in listed.items()]
    resting = set(listed)
    while more := {name for name, each in recorded.items() if resting.intersection(each.inputs)} - resting:
        resting |= more

    def holds(change: Change) -> bool:
        return change.evidence not in resting or _is_a_rate(change.unit)

    found.changes, found.superseded = list(filter(holds, found.changes)), list(filter(holds, found.superseded))
    cited = {number.claim: number for number in found.cited}
    for number, claim, about in claims:
        known = cited.get(number)
        stands = known and (known.status == "unchecked" or (known.status != "same" and _is_a_rate(known.unit)))
        if resting & evidence_cited(claim) and not stands:
            cited[number] = CitedNumber(
                claim=number, text=claim.text, reference=claim.reference, about=about, status="unchecked", reason=reason
            )
    found.cited = [cited[number] for number in sorted(cited)]


def _lists_saved_holdings(evidence: Evidence) -> bool:
    return evidence.tool == "read_file" and "saved_portfolio" in evidence.result.values


def _is_a_rate(unit: str | None) -> bool:
    return unit_of(unit).kind == "ratio"
