"""An earlier report as evidence in another session.

A number that matched its source then becomes a value, which knows what it is and the day on which it stood.
One that was flagged or assumed gets no value, and the text cannot be cited, so neither can come back verified.
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date

from agent.checking.arithmetic import evaluate
from agent.checking.quotes import QuotingFields
from agent.evidence.fields import Dangling, Lookup
from agent.evidence.result import Origin, Passage, Result, Scope, Source
from agent.evidence.subjects import Subject, company_name, subject_of
from reports.blocks import Heading, Picture
from reports.document import Claim, Report
from reports.exports.plain_markdown import PlainMarkdown
from reports.markdown.tables import markdown_text
from reports.notes import caveats_on
from sandbox.vocabulary.doubts import joined, with_doubts
from sandbox.vocabulary.measures import MEASURES
from sandbox.vocabulary.notes import Note, distinct
from sandbox.vocabulary.providers import MEMORY
from sandbox.vocabulary.units import UnitError

HOW_TO_CITE = Note(
    "Cite its numbers as they are written here, with this result's id in place of ID, and give their date. "
    "One marked (flagged) failed its check then, and cannot be cited.",
    "advice",
)
WAS_STALE = Note("That report used stale data, as no provider answered at the time.", "caveat")


def title_of(report: Report) -> str:
    """With the mark on any number in it that was flagged."""
    heading = next((block for block in report.body[:1] if isinstance(block, Heading)), None)
    if heading is None:
        return report.title
    return "".join(span.text + " (flagged)" * bool(span.claim and _failed(span.claim)) for span in heading.spans)


def recalled(report: Report, lookup: Lookup, written: date) -> Result:
    """`lookup` finds the evidence of the report's own session."""
    recall = _Recall(report, lookup, report.as_of or written)
    text = PlainMarkdown(recall.number).blocks([block for block in report.body if not isinstance(block, Picture)])
    result = recall.result
    result.title = f"Your report of {written}: {title_of(report)}"
    result.values = {"title": title_of(report), "written": str(written), **recall.company(), **result.values}
    result.passages = [Passage(text=text)]
    warnings = [Note(f"It warned: {notice}", "advice") for notice in report.notices]
    result.notes = distinct(
        [HOW_TO_CITE, *warnings, *[WAS_STALE] * any(each.stale for each in report.datasets), *result.notes]
    )
    return result


def _failed(claim: Claim) -> bool:
    return claim.status in ("mismatch", "unsourced")


class _Recall:
    def __init__(self, report: Report, lookup: Lookup, day: date) -> None:
        self._fields, self._day = QuotingFields(lookup), str(day)
        self._datasets = {dataset.id: dataset for dataset in report.datasets}
        self._names: dict[str, str] = {}
        sample = any(dataset.sample for dataset in report.datasets)
        self.result = Result(source=Source(provider=MEMORY, as_of=self._day, sample=sample))

    def number(self, claim: Claim) -> str:
        """How it stands in the text."""
        text = markdown_text(claim.text)
        if _failed(claim):
            return f"{text} (flagged)"
        if claim.status == "assumed":
            return f"[{text}](ev:assumed)"
        if claim.value is None or not claim.cited:
            return text
        return f"[{text}](ev:ID.{self._keep(claim)})"

    def company(self) -> dict[str, str]:
        """Where the report is about one alone, so that the checker knows its name."""
        if len(self._names) != 1:
            return {}
        ((symbol, name),) = self._names.items()
        return {"symbol": symbol} | ({"name": name} if name else {})

    def _keep(self, claim: Claim) -> str:
        result, first = self.result, claim.cited[0]
        # The checker reads a sign by the field's name, as for a drawdown.
        stem = "figure" if claim.computed else re.sub(r"\W|_\d+$", "", first.field, flags=re.ASCII) or "figure"
        name = f"{stem}_{len(result.columns) + 1}"
        result.values[name] = claim.value
        result.values = with_doubts(result.values, {name: joined(claim.doubts)}) if claim.doubtful else result.values
        # A number that the report had itself recalled is older than the report.
        day = min([self._day, *(cited.recalled for cited in claim.cited if cited.recalled)])
        scope = _scope(self._subject(claim), claim)
        result.units |= {name: claim.unit} if claim.unit else {}
        # A price is of its own day, which can be well before the report's.
        scope.end = scope.end if scope.period else scope.end or day
        scope.recalled = day if scope.period else min(day, scope.end or day)
        result.columns[name] = scope
        if first.form and not claim.computed:
            result.origins.setdefault("", {})[name] = Origin(form=first.form, filed=first.filed, url=first.url)
        for cited in (cited for cited in claim.cited if cited.evidence_id in self._datasets):
            caveats = caveats_on(cited, self._datasets[cited.evidence_id])
            result.notes += [Note(note, "caveat", [name]) for note in caveats]
        return name

    def _subject(self, claim: Claim) -> Subject | None:
        with suppress(Dangling, UnitError):
            subject = subject_of(evaluate(claim.reference, self._fields).formula)
            if subject and subject.entity and not self._names.get(subject.entity):
                behind = self._fields.lineage(subject.fact.evidence.id)
                own = (each for each in behind if each.result.values.get("symbol") == subject.entity)
                self._names[subject.entity] = next(filter(None, map(company_name, own)), "")
            return subject
        return None


def _scope(subject: Subject | None, claim: Claim) -> Scope:
    """Only a measure's level or its yearly growth is named to the checker. The rest match in digits only."""
    if subject is None:
        return Scope(label="Number from a text" if claim.cited[0].passage else claim.about or "Number")
    scope = Scope(
        entity=subject.entity or None,
        period=subject.period and subject.period.key,
        end=subject.end and str(subject.end),
        label=claim.about or subject.fact.label,
    )
    is_plain = subject.measure in MEASURES and not subject.over and not subject.members and subject.sign > 0
    base = subject.base
    is_yearly = subject.change == "growth" and base and base.entity == subject.entity and subject.quarters_spanned == 4
    if is_plain and (is_yearly or not subject.change):
        scope.measure = subject.measure + "_growth" * bool(is_yearly)
    return scope
