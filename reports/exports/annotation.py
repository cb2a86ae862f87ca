"""The body of a document, with its footnotes and sources as one sequence of notes, and its doubts spelled out."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any

from reports import summary
from reports.blocks import (
    Block,
    Heading,
    Paragraph,
    Picture,
    Span,
    Spans,
    Table,
    in_place_of,
    plain,
    spans_of,
    take_footnotes,
    take_title,
)
from reports.document import Claim, Dataset
from reports.exports import measure, provenance
from reports.exports.job import Job
from reports.html_writer import HtmlWriter, claim_attributes, element

PAPER_POINTS = {"letter": (612, 792), "a4": (595.3, 841.9)}
MARGIN_POINTS = 57
TABLE_SIZES = (9, 8, 7)
SENTENCE_END = re.compile(r"[.!?][\"”’)]*(?=\s+[^a-z\s]|\s*$)")


@dataclass
class Note:
    """A footnote has `html`; a source has `text` and `links`."""

    number: int = 0
    html: str = ""
    text: str = ""
    links: list[provenance.Link] = field(default_factory=list)


def text_points(job: Job) -> float:
    return PAPER_POINTS[job.paper][0] - 2 * MARGIN_POINTS


def cell_texts(table: Table) -> list[list[str]]:
    return [[plain(provenance.corrected(cell)) for cell in row] for row in table.rows]


class DocumentWriter(HtmlWriter):
    """What the PDF, Word and Markdown have in common. Notes are numbered as they are written, so one writes once."""

    # Between two mentions that touch.
    comma = '<sup class="note">,</sup>'

    def __init__(self, job: Job) -> None:
        self.job = job
        self.datasets = provenance.distinct(job.report.datasets)
        self._remarks = provenance.source_notes(job.report, self.datasets)
        self.figures = {figure.name: figure for figure in job.report.figures}
        self._title, body = take_title(job.report.body)
        self._footnotes, self._body = take_footnotes(body)
        self._notes: dict[str, Note] = {}

    def context(self) -> dict[str, Any]:
        """What the templates need."""
        report = self.job.report
        return {
            "job": self.job,
            "title": self.spans(self._title),
            "body": self.blocks(self._body),
            "as_of": summary.as_of_line(report),
            "data_dates": summary.data_line(report),
            "tally": summary.tally(report),
            "tally_lead": provenance.TALLY_LEAD,
            "meaning": summary.legend(report),
            "notes": list(self._notes.values()),
            "unmentioned": [
                self._source_note(each) for id, each in self.datasets.items() if id == each.id and id not in self._notes
            ],
        }

    def block(self, block: Block) -> str:
        if isinstance(block, Picture) and block.name not in self.figures:
            self.job.warn_of_unreadable(block.name)
            caption = block.caption or [Span(block.description)]
            block = in_place_of(block, [replace(span, italic=True) for span in caption])
        if isinstance(block, Heading | Paragraph):
            return super().block(replace(block, spans=self._with_sources(block.spans)))
        return super().block(block) + self._source_line(block)

    def fitted(self, table: Table) -> list[tuple[Table, float]]:
        """The table with its size in points, cut into several if it is too wide for the page."""
        size, parts = measure.fit_columns(cell_texts(table), text_points(self.job), TABLE_SIZES)
        continued = [Span(f"{plain(table.caption)} (continued)")] if table.caption else []
        tables = [
            Table([[row[index] for index in part] for row in table.rows], [table.aligns[index] for index in part])
            for part in parts
        ]
        return [(replace(each, caption=continued if n else table.caption), size) for n, each in enumerate(tables)]

    def image_attributes(self, picture: Picture) -> dict[str, str]:
        return super().image_attributes(picture) | {"src": self.figures[picture.name].data_uri}

    def run(self, spans: Spans) -> str:
        pairs = zip([Span(""), *spans], spans, strict=False)
        return "".join((self.comma if before.note and span.note else "") + self.span(span) for before, span in pairs)

    def claim(self, html: str, claim: Claim) -> str:
        number = element("span", html, claim_attributes(claim) | {"title": provenance.explanation(claim)})
        if claim.printed_at:
            number = element("a", number, {"href": claim.printed_at, "class": "filed"})
        if claim.verdict == "unconfirmed":  # Raised, the sign would pass for a note's number.
            return number + summary.DIGITS_ONLY_SIGN
        if claim.status != "mismatch":
            return number
        return number + element("span", self.words(f" {provenance.correction(claim)}"), {"class": "correction"})

    def mention(self, note: str) -> str:
        if first := note not in self._notes:
            made = self._source_note(self.datasets[note]) if note in self.datasets else self._footnote(note)
            self._notes[note] = replace(made, number=len(self._notes) + 1)
        return self.note_mark(self._notes[note].number, first)

    def note_mark(self, number: int, first: bool) -> str:
        link = element("a", str(number), {"href": f"#note-{number}", "role": "doc-noteref"})
        return element("sup", link, {"class": "note", "data-note": str(number)})

    def _evidence_in(self, spans: Spans, figure: str = "") -> list[str]:
        ids = [value.evidence_id for span in spans if span.claim for value in span.claim.cited]
        ids += provenance.evidence_of_figure(figure)
        return list(dict.fromkeys(self.datasets[id].id for id in ids if id in self.datasets))

    def _source_line(self, exhibit: Block) -> str:
        line: Spans = []
        for id in self._evidence_in(spans_of(exhibit), exhibit.name if isinstance(exhibit, Picture) else ""):
            line += [Span(("; " if line else "Source: ") + provenance.short_description(self.datasets[id])), _of(id)]
        return self.small_print(line, "source") if line else ""

    def _with_sources(self, spans: Spans) -> Spans:
        """A mention goes at the end of its sentence: straight after a number it would read as a power."""
        sentences: list[Spans] = [[]]
        cites = False
        for span in spans:
            cites = cites or bool(self._evidence_in([span]))
            if cites and span == Span(span.text) and (end := SENTENCE_END.search(span.text)):
                cites = False
                sentences[-1].append(Span(span.text[: end.end()]))
                sentences.append([Span(rest)] if (rest := span.text[end.end() :]) else [])
            else:
                sentences[-1].append(span)
        sources = list(map(self._evidence_in, sentences))
        cited: Spans = []
        for sentence, own, following in zip(sentences, sources, [*sources[1:], []], strict=True):
            # A run of sentences from the same sources names them once, at its end.
            cited += sentence if own == following else [*sentence, *map(_of, own)]
        return cited

    def _footnote(self, number: str) -> Note:
        """No format has notes to notes, so a mention inside one is only its number."""
        spans = [replace(span, note="") for span in self._footnotes.get(number, [])]
        if sources := [provenance.short_description(self.datasets[id]) for id in self._evidence_in(spans)]:
            spans.append(Span(f" Source: {'; '.join(sources)}."))
        return Note(html=self.spans(spans))

    def _source_note(self, dataset: Dataset) -> Note:
        return Note(
            text=provenance.description(dataset, notes=self._remarks[dataset.id]),
            links=provenance.links(dataset, self.job.report.claims, self.datasets),
        )


def _of(dataset_id: str) -> Span:
    """The mention of a source, which is written like that of a footnote."""
    return Span(dataset_id, raised=True, note=dataset_id)
