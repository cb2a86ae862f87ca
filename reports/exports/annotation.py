"""The body of a document, with its footnotes and sources as one sequence of notes, and its doubts spelled out."""

from __future__ import annotations

import base64
import copy
import re
from dataclasses import dataclass, field
from typing import Any

from lxml.html import HtmlElement

from reports import summary
from reports.document import Claim, Dataset, Figure
from reports.exports import markup, measure, provenance
from reports.exports.job import Job
from reports.exports.markup import element

PAPER_POINTS = {"letter": (612, 792), "a4": (595.3, 841.9)}
MARGIN_POINTS = 57
TABLE_SIZES = (9, 8, 7)
SENTENCE_END = re.compile(r"[.!?][\"”’)]*(?=\s+[^a-z\s]|\s*$)")
PROSE = ("p", "li", "figcaption", "caption", "dd", "dt", *markup.HEADINGS)
NESTED_BLOCKS = ("ul", "ol", "p", "table", "pre", "blockquote", "figure")


@dataclass
class Note:
    """A footnote has `html`; a source has `text` and `links`."""

    number: int = 0
    html: str = ""
    text: str = ""
    links: list[provenance.Link] = field(default_factory=list)


def text_points(job: Job) -> float:
    return PAPER_POINTS[job.paper][0] - 2 * MARGIN_POINTS


def data_uri(figure: Figure) -> str:
    return f"data:{figure.media_type};base64,{base64.b64encode(figure.data).decode()}"


def cell_texts(table: HtmlElement) -> list[list[str]]:
    """A rectangle of the text in each cell."""
    rows = [[cell.text_content() for cell in row] for row in table.iter("tr")]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


class Annotated:
    """In `body`, each mention of a note is `<sup class="note" data-note="NUMBER">`, for the writer to dress."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.claims = {str(claim.id): claim for claim in job.report.claims}
        self.datasets = provenance.distinct(job.report.datasets)
        self.figures = {figure.name: figure for figure in job.report.figures}
        self.body = markup.parse(job.report.html)
        self._mark_claims()
        self._drop_missing_figures()
        self.title = markup.take_title(self.body)
        self._footnotes = markup.take_footnotes(self.body)
        self._notes: dict[str, Note] = {}
        self._cite_sources()
        self._number_notes()

    @property
    def context(self) -> dict[str, Any]:
        """What the templates need. Take it after the writer has finished with `body`."""
        report = self.job.report
        return {
            "job": self.job,
            "title": None if self.title is None else markup.inner(self.title),
            "body": markup.inner(self.body),
            "as_of": summary.as_of_line(report),
            "data_dates": summary.data_line(report),
            "tally": summary.tally(report),
            "tally_lead": provenance.TALLY_LEAD,
            "meaning": summary.MEANING,
            "notes": list(self._notes.values()),
            "unmentioned": [
                self._source_note(each) for id, each in self.datasets.items() if id == each.id and id not in self._notes
            ],
        }

    def embed_figures(self) -> None:
        for image in self.body.iter("img"):
            image.set("src", data_uri(self.figures[markup.figure_name(image)]))

    def fit_tables(self) -> None:
        """Give each table a `data-size` in points, and cut one that is too wide for the page into several."""
        for table in list(self.body.iter("table")):
            size, parts = measure.fit_columns(cell_texts(table), text_points(self.job), TABLE_SIZES)
            table.set("data-size", str(size))
            if len(parts) > 1:
                for number, columns in enumerate(parts):
                    table.addprevious(_part_of(table, columns, continued=number > 0))
                table.drop_tree()

    def claim_spans(self) -> list[tuple[HtmlElement, Claim]]:
        spans = self.body.xpath(".//*[@data-claim]")
        return [(span, claim) for span in spans if (claim := self.claims.get(span.get("data-claim")))]

    def _mark_claims(self) -> None:
        for span, claim in self.claim_spans():
            span.set("title", provenance.explanation(claim))
            if claim.status == "mismatch":
                markup.insert_after(span, element("span", f" {provenance.correction(claim)}", {"class": "correction"}))

    def _drop_missing_figures(self) -> None:
        for image in list(self.body.iter("img")):
            if markup.figure_name(image) in self.figures:
                continue
            self.job.warn_of_unreadable(markup.figure_name(image))
            if (figure := image.getparent()).tag == "figure" and figure.find("figcaption") is not None:
                image.drop_tree()
                figure.find("figcaption").tag = "em"
                figure.tag = "p"
            else:
                markup.replace(image, element("em", image.get("alt", "")))

    def _evidence_in(self, part: HtmlElement) -> list[str]:
        claims = filter(None, map(self.claims.get, part.xpath("descendant-or-self::*/@data-claim")))
        ids = [value.evidence_id for claim in claims for value in claim.cited]
        ids += [id for image in part.iter("img") for id in provenance.evidence_of_figure(markup.figure_name(image))]
        return list(dict.fromkeys(self.datasets[id].id for id in ids if id in self.datasets))

    def _cite_sources(self) -> None:
        for block in list(self.body.iter(*PROSE)):
            if not any(above.tag in ("table", "figure") for above in block.iterancestors()):
                self._cite_sentences(block)
        for exhibit in list(self.body.iter("table", "figure")):
            if ids := self._evidence_in(exhibit):
                line = element("p", "Source: ", {"class": "source"})
                for id in ids:
                    separator = "; " if len(line) else ""
                    line.append(element("span", separator + provenance.short_description(self.datasets[id])))
                    line.append(_mention(id))
                note = markup.table_note(exhibit)
                markup.insert_after(exhibit if note is None else note, line)

    def _cite_sentences(self, block: HtmlElement) -> None:
        """A mention goes at the end of its sentence: straight after a number it would read as a power."""
        children = [child for child in block if child.tag not in NESTED_BLOCKS]
        pending: dict[str, None] = {}
        earlier: list[HtmlElement] = []
        for child in children:
            pending |= dict.fromkeys(self._evidence_in(child))
            tail = child.tail or ""
            end = SENTENCE_END.search(tail)
            if not pending or not (end or child is children[-1]):
                continue
            # A run of sentences from the same sources names them once, at its end.
            if [mention.get("data-note") for mention in earlier] == list(pending):
                for mention in earlier:
                    mention.drop_tree()
            cut = end.end() if end else len(tail.rstrip())
            earlier, pending = list(map(_mention, pending)), {}
            child.tail, earlier[-1].tail = tail[:cut], tail[cut:]
            for mention in reversed(earlier):
                block.insert(block.index(child) + 1, mention)

    def _number_notes(self) -> None:
        for link in self.body.xpath(".//*[@role='doc-noteref']"):
            wrapper = link.getparent() if link.getparent().tag == "sup" else link
            if link.get("href") in self._footnotes:
                markup.replace(wrapper, _mention(link.get("href")))
        for mention in self.body.xpath(".//sup[@data-note]"):
            key = mention.get("data-note")
            if key not in self._notes:
                self._notes[key] = (
                    self._source_note(self.datasets[key]) if key in self.datasets else self._footnote(key)
                )
                self._notes[key].number = len(self._notes)
                mention.set("data-first", "")
            mention.text = str(self._notes[key].number)
            mention.set("data-note", mention.text)
            before = mention.getprevious()
            if before is not None and before.get("data-note") and not before.tail:
                mention.addprevious(element("sup", ",", {"class": "note"}))

    def _footnote(self, key: str) -> Note:
        note = self._footnotes[key]
        for image in list(note.iter("img")):
            markup.replace(image, element("em", image.get("alt", "")))
        sources = [provenance.short_description(self.datasets[id]) for id in self._evidence_in(note)]
        for paragraph in note.findall("p"):
            paragraph.drop_tag()
        if sources:
            note.append(element("span", f" Source: {'; '.join(sources)}."))
        return Note(html=markup.inner(note).strip())

    def _source_note(self, dataset: Dataset) -> Note:
        return Note(
            text=provenance.description(dataset), links=provenance.links(dataset, self.job.report.claims, self.datasets)
        )


def _mention(key: str) -> HtmlElement:
    return element("sup", "", {"class": "note", "data-note": key})


def _part_of(table: HtmlElement, columns: list[int], continued: bool) -> HtmlElement:
    part = copy.deepcopy(table)
    for row in part.iter("tr"):
        row[:] = [cell for index, cell in enumerate(row) if index in columns]
        if continued and len(row):
            for mention in row[0].iter("sup"):
                mention.attrib.pop("data-first", None)
    if continued and (caption := part.find("caption")) is not None:
        markup.replace(caption, element("caption", f"{caption.text_content()} (continued)"))
    return part
