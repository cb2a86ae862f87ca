"""A firing ends. Its outcome, its inbox entry and its schedule's count of failures change in one transaction."""

from __future__ import annotations

import logging
from decimal import Decimal

from django.db import transaction
from django.db.models import Q
from django.urls import reverse

from agent import runs
from agent.ledger.sums import SUMS, Amount
from agent.loop.builtin import BuiltInAnalyst
from agent.models import Firing, LedgerEntry, Run, Schedule
from agent.monitoring import inbox, schedules
from reports import summary
from reports.document import Report

logger = logging.getLogger(__name__)
Outcome = Firing.Outcome
MOST_FAILURES = 3
NO_ANSWER = "The built-in analyst did not understand the question, or found no data for it. The report says which."


def close_finished() -> bool:
    """Close each firing whose run is over. True while some still run."""
    asking = Firing.objects.filter(outcome=Outcome.OPEN, refreshes=False)
    running = Q(run__status__in=Run.ACTIVE)
    # Read first, so that a run that ends between the two reads is looked for again.
    some_run = asking.filter(running).exists()
    for firing in asking.exclude(running).select_related("run__session").order_by("id"):
        try:
            _close_with_run(firing)
        except Exception:
            logger.exception("The result of schedule %s could not be delivered yet", firing.schedule_id)
    return some_run


def _close_with_run(firing: Firing) -> None:
    run = firing.run
    if run is None:
        close(firing, Outcome.FAILED if firing.error else Outcome.STOPPED, firing.error)
    elif run.status == Run.Status.CANCELLED:
        close(firing, Outcome.STOPPED)
    elif run.status != Run.Status.DONE:
        close(firing, Outcome.FAILED, run.error or "The run ended with no answer.")
    elif not (report := runs.answer_of(run).report).datasets and run.model == BuiltInAnalyst.name:
        close(firing, Outcome.FAILED, NO_ANSWER)
    else:
        close(firing, Outcome.DONE, _about(report, firing))


def _about(report: Report, firing: Firing) -> str:
    """None of the report's numbers: they would travel without their sources and marks."""
    tally, dates = ", ".join(words for _, words in summary.tally(report)), summary.data_dates(report)
    lines = [*report.notices, tally and f"Its numbers: {tally}.", dates and f"Data: {dates}."]
    if firing.symbol and firing.occasion and not _draws_on(report, firing.key):
        lines.insert(0, "The report cites nothing from that filing. Check which period its figures are for.")
    return "\n".join(filter(None, lines)) or "The report is ready."


def _draws_on(report: Report, accession: str) -> bool:
    addresses = [value.url for claim in report.claims for value in claim.cited]
    return any(accession.replace("-", "") in (address or "").replace("-", "") for address in addresses)


@transaction.atomic
def close(firing: Firing, outcome: str, text: str = "", about: Run | None = None) -> bool:
    """Of two workers that close a firing, one changes its row and gets True. `about` is a refreshed report."""
    schedule = Schedule.objects.select_for_update().filter(id=firing.schedule_id).first()
    failed, run = outcome == Outcome.FAILED, firing.run
    still_open = Firing.objects.filter(id=firing.id, outcome=Outcome.OPEN)
    if not schedule or not still_open.update(outcome=outcome, error=text if failed else "", cost_usd=_cost(run)):
        return False
    if outcome == Outcome.STOPPED:
        return True
    about = about or run
    name = schedules.name_for(schedule, firing.symbol)
    inbox.deliver(
        schedule.owner_id,
        f"firing-{firing.id}",
        f"Failed: {name}" if failed else name,
        "\n".join(filter(None, [firing.occasion, text])),
        link=about.session.get_absolute_url() if about else reverse("schedules"),
        run=about,
        mail=schedule.mail and not firing.restored,
        pdf=schedule.pdf and bool(run) and not failed,
    )
    failures = schedule.failures + 1 if failed else 0
    Schedule.objects.filter(id=schedule.id).update(failures=failures)
    if failures >= MOST_FAILURES:
        reason = f"It failed {failures} times in a row. The last time: {text}"
        schedules.pause_and_tell(schedule, reason, mail=not firing.restored)
    return True


def _cost(run: Run | None) -> Decimal | None:
    """None where a model's price is unknown."""
    if run is None:
        return Decimal(0)
    sums = LedgerEntry.objects.filter(run_id=run.id).aggregate(**SUMS)
    amount = Amount.of(sums["known_cost"], sums["calls"], sums["priced_calls"])
    return amount.known if amount.complete else None
