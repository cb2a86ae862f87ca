"""What is known of the verdicts of a run from the first release, which stored no report.

That release recorded every verdict in a share. Of other runs it recorded only how many numbers were verified.
"""

from __future__ import annotations

from collections import Counter

from agent.models import Run
from reports.document import Claim, Report
from reports.models import Share

NUMBERS_NAMED = 10


def overruled(run: Run, today: Report) -> list[Claim]:
    """The recorded claims that today's reading judges otherwise, as they were recorded."""
    if share := Share.objects.filter(run_id=run.id).first():
        recorded = share.read().report.claims
    elif run.claims_verified == run.claims_total == len(today.claims):
        recorded = [claim.model_copy(update={"status": "verified", "reason": ""}) for claim in today.claims]
    else:
        return []
    if [claim.text for claim in recorded] != [claim.text for claim in today.claims]:
        return []
    pairs = zip(recorded, today.claims, strict=True)
    changed = [then for then, now in pairs if then.status != now.status and then.reference == now.reference]
    # A number is never shown as verified with no source, or by the verdict of its twin elsewhere in the text.
    verdicts = Counter(key[:2] for key in {(claim.text, claim.reference, claim.status) for claim in recorded})
    return [
        claim
        for claim in changed
        if verdicts[claim.text, claim.reference] == 1 and (claim.cited or claim.status != "verified")
    ]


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
