"""What is known of the verdicts of a run from the first release, which stored no report.

That release recorded every verdict in a share. Of other runs it recorded only how many numbers were verified.
"""

from __future__ import annotations

from collections import defaultdict

from agent.models import Run
from reports.document import Claim, Report
from reports.models import Share
from reports.summary import reframed_markdown

NUMBERS_NAMED = 10


def overruled(run: Run, today: Report) -> list[Claim]:
    """The recorded claims that today's reading judges otherwise, as they were recorded."""
    share = Share.objects.filter(run_id=run.id).first()
    recorded: dict[tuple[str, str], dict[str, Claim]] = defaultdict(dict)
    for claim in share.read().report.claims if share else _implied_by_the_count(run, today):
        recorded[claim.text, claim.reference][claim.status] = claim
    changed = {}
    for claim in today.claims:
        then = recorded[claim.text, claim.reference]
        # A number is never shown as verified with no source, or by the verdict of its twin elsewhere in the text.
        if len(then) == 1 and claim.status not in then:
            [earlier] = then.values()
            if earlier.cited or earlier.status != "verified":
                changed[claim.text, claim.reference] = earlier
    return list(changed.values())


def _implied_by_the_count(run: Run, today: Report) -> list[Claim]:
    """The count tells that every number was verified, or all those whose digits are right; or else it tells nothing."""
    verified = today.claims
    if not run.claims_verified == run.claims_total == len(verified):
        verified = [claim for claim in today.claims if claim.status == "verified" or claim.meaning == "conflict"]
    if len(verified) != run.claims_verified:
        return []
    as_verified = {claim.id: claim.model_copy(update={"status": "verified", "reason": ""}) for claim in verified}
    return [as_verified.get(claim.id, claim) for claim in today.claims]


def without_meaning(report: Report) -> Report:
    """That release gave no verdict of meaning, so its reports get none."""
    report = report.with_claims([claim.model_copy(update={"meaning": None, "about": ""}) for claim in report.claims])
    report.markdown = reframed_markdown(report)
    return report


def differences(run: Run, today: Report, kept: list[Claim]) -> list[str]:
    """Notices for the reader, wherever today's reading and the record disagree."""
    if kept:
        named = ", ".join(claim.text for claim in kept[:NUMBERS_NAMED]) + " and others" * (len(kept) > NUMBERS_NAMED)
        return [f"This report keeps the verdicts that it had when written. A later check disagrees about {named}."]
    verified = sum(claim.status == "verified" for claim in today.claims)
    if run.claims_total and (run.claims_verified, run.claims_total) != (verified, len(today.claims)):
        then = f"{run.claims_verified} of its {run.claims_total} numbers were verified"
        return [f"This report was checked again after an upgrade. When it was written, {then}."]
    return []
