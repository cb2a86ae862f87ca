"""A run's report is checked once and stored. Pages, exports, shares, bundles and search all start from that copy."""

from __future__ import annotations

import contextlib
import zlib
from functools import partial
from typing import Literal

from django.db import IntegrityError, transaction
from pydantic import BaseModel

from agent.checking.reading import read
from agent.database.threads import db_blocking
from agent.evidence.result import Evidence
from agent.evidence.session_store import SessionStore
from agent.loop.review.verdicts import read_with
from agent.models import Run, StoredReport, ToolCall
from agent.models.fields import storable
from agent.progress import events
from agent.progress.transcript import Transcript
from agent.runs.recorded_verdicts import differences, overruled, without_meaning
from reports.document import Report

UNFINISHED = "This report is unfinished: its run ended early."


class CheckedAnswer(BaseModel):
    """The stored format. Its reports have neither rows nor figures' bytes, which the evidence holds.

    `with_remarks` is the page's version, where a remark before a tool call stands inside the answer. `abridged` names
    the inputs that were too long to read whole.
    """

    version: Literal[1] = 1
    markdown: str
    report: Report
    with_remarks: Report | None = None
    abridged: list[str] = []

    @property
    def on_page(self) -> Report:
        return self.with_remarks or self.report


def check(run: Run, status: str) -> CheckedAnswer:
    """Read a run's answer from its log, against the evidence that there was when it ended with this status."""
    transcript, interrupted = Transcript(db_blocking(events.read, run.id)), status != Run.Status.DONE
    markdown, on_page = (
        storable(transcript.markdown(remarks=remarks, interrupted=interrupted)) if transcript.parts else run.answer
        for remarks in (False, True)
    )
    # The first release ended an answer that placed no figure with all that the run drew, and its reports keep them.
    if not run.active and run.answer.startswith(markdown):
        markdown, on_page = run.answer, on_page + run.answer.removeprefix(markdown)
    # Ids only rise, and a run's first is that of its first tool call.
    later_calls = ToolCall.objects.filter(run__session_id=run.session_id, run__created_at__gt=run.created_at)
    first_later = db_blocking(later_calls.values_list("evidence_id", flat=True).first)
    store, as_of = SessionStore(run.session_id), db_blocking(lambda: run.session.as_of)

    def lookup(name: str) -> Evidence | None:
        return None if first_later and (len(name), name) >= (len(first_later), first_later) else store.get(name)

    notices = [UNFINISHED] if interrupted else []
    checked = partial(read_with, transcript.verdicts, read, lookup=lookup, as_of=as_of, notices=notices)
    report = checked(markdown)
    kept = [] if run.active else db_blocking(overruled, run, report)
    if disagreements := differences(run, report, kept):
        checked = partial(checked, notices=notices + disagreements, kept=kept)
        report = checked(markdown)
    with_remarks = None if on_page == markdown else checked(on_page)
    if run.claims_total and not run.active:  # Only the first release counted a run's claims and stored no report.
        report, with_remarks = without_meaning(report), with_remarks and without_meaning(with_remarks)
    return CheckedAnswer(
        markdown=markdown,
        report=without_data(report),
        with_remarks=with_remarks and without_data(with_remarks),
        abridged=[dataset.id for dataset in report.datasets if dataset.rows_omitted],
    )


def without_data(report: Report) -> Report:
    datasets = [dataset.model_copy(update={"rows": []}) for dataset in report.datasets]
    figures = [figure.model_copy(update={"data": b"", "chart": b""}) for figure in report.figures]
    return report.model_copy(update={"datasets": datasets, "figures": figures})


@transaction.atomic
def save(run: Run, answer: CheckedAnswer) -> None:
    """Raises IntegrityError if the run has its report already: none is ever replaced."""
    StoredReport.objects.create(run_id=run.id, body=zlib.compress(answer.model_dump_json().encode()))
    verified = [claim.verdict in ("verified", "unconfirmed") for claim in answer.report.claims]
    Run.objects.filter(id=run.id).update(
        answer=answer.markdown, claims_total=len(verified), claims_verified=sum(verified)
    )


def stored(run: Run) -> CheckedAnswer | None:
    body = db_blocking(StoredReport.objects.filter(run_id=run.id).values_list("body", flat=True).first)
    return None if body is None else CheckedAnswer.model_validate_json(zlib.decompress(body))


def answer_of(run: Run) -> CheckedAnswer:
    """A finished run's answer as it was checked. This loads no evidence.

    A run that was closed with none (by an earlier release, or because its worker died) gets it here, once.
    """
    if (answer := stored(run)) is None:
        answer = check(run, run.status)
        if run.active:
            return answer
        with contextlib.suppress(IntegrityError):
            db_blocking(save, run, answer)
        answer = stored(run) or answer
    run.answer = answer.markdown
    return answer


def report_of(run: Run, *, rows: bool = True) -> Report:
    """A finished run's stored report, with its figures' bytes and, unless declined, its data sets' rows."""
    answer, lookup = answer_of(run), SessionStore(run.session_id).get
    for figure in answer.report.figures:
        evidence_id, number = figure_source(figure.name)
        if evidence := lookup(evidence_id):
            drawn = evidence.result.figures[number - 1]
            figure.data, figure.chart = drawn.data, drawn.chart
    for dataset in answer.report.datasets:
        dataset.rows_omitted = not rows or dataset.id in answer.abridged
        if not dataset.rows_omitted and (evidence := lookup(dataset.id)):
            dataset.rows = evidence.result.rows
    return answer.report


def figure_source(name: str) -> tuple[str, int]:
    """`E7-2.png` is the second figure of E7."""
    evidence_id, number = name.partition(".")[0].split("-")
    return evidence_id, int(number)
