"""The slides of a deck in order: contents, the outline's ideas, one slide for each figure, and the sources."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from reports import blocks, summary
from reports.blocks import Heading, Level, Paragraph, Picture, Rule, Span, Spans, Table, plain
from reports.document import Claim, Figure, Report
from reports.exports import provenance
from reports.exports.job import ExportError, Job
from reports.exports.outline import Outline, Slide
from reports.exports.provenance import corrected
from reports.exports.slides import layout, lines
from reports.exports.slides.layout import Equation, Grid, Item, Text
from reports.exports.slides.outlining import outline_from_report

DIGITS_ONLY = f"{summary.DIGITS_ONLY_SIGN} Digits only, words not confirmed"
MAX_TITLE = 150
NOTE_LINES = 3
MAX_PARTS = 3000
BULLET = (Level("bullet"),)


@dataclass
class Page:
    """`notes` is the small print at the foot. `listed` pages appear in the contents."""

    title: Spans
    items: list[Item] = field(default_factory=list)
    figure: Figure | None = None
    notes: Spans = field(default_factory=list)
    listed: bool = False

    @property
    def title_size(self) -> float:
        return layout.title_size(self.title, (14, 12, 10, 8), layout.TITLE_HEIGHT)

    @property
    def spans(self) -> Spans:
        return [*self.title, *_spans_in(self.items), *self.notes]


class Deck:
    """`cover_notes` go on the title slide, which is slide 1 and is not among `pages`."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.outline = job.outline or outline_from_report(job.report)
        self.datasets = provenance.distinct(self.outline.datasets)
        self.sources = [dataset for id, dataset in self.datasets.items() if id == dataset.id]
        self.figures = {figure.name: figure for figure in job.report.figures}
        self.title = _shortened([Span(job.title)], 2 * MAX_TITLE)
        self.title_size = layout.title_size(self.title, (22, 18, 14, 11), 84)
        self._shown: set[str] = set()

        _check_size(self.outline)
        pages = [page for slide in self.outline.slides for page in self._slide_pages(slide)]
        for figure in job.report.figures:
            if figure.name not in self._shown:
                pages.append(self._figure_page(Picture(figure.name, [Span(figure.caption)]), [Span("Figure")]))
        pages += self._closing_pages()
        self.pages = self._contents(pages) + pages

    @property
    def running_foot(self) -> str:
        return " · ".join(filter(None, (self.job.firm[:40], self.job.running_title, self.job.footer)))

    @property
    def cover_notes(self) -> list[Spans]:
        room = layout.WIDTH / layout.SMALL_SIZE
        notes = [[Span(notice, bold=True)] for notice in self.job.report.notices]
        if sum(len(lines.wrap(note, room)) for note in [self._dates(), *notes] if note) > 4:
            notes = [[Span("Read the notices on the last slides before relying on these numbers.")]]
        lead = corrected(self.outline.lead)
        return list(filter(None, [self._dates(), lead, *notes, self._tally()]))

    def _dates(self) -> Spans:
        as_of, data = summary.as_of_line(self.job.report), summary.data_line(self.job.report)
        return blocks.stripped([Span(f"{as_of} ", bold=True), Span(data)])

    def _tally(self) -> Spans:
        examples: dict[str, Claim] = {claim.verdict: claim for claim in self.outline.claims}
        spans: Spans = []
        for verdict, words in summary.tally(Report(title="", markdown="", body=[], claims=self.outline.claims)):
            spans.append(Span(" · " if spans else provenance.TALLY_LEAD))
            sign = summary.DIGITS_ONLY_SIGN * (verdict == "unconfirmed")
            spans.append(Span(words + sign, claim=examples[verdict]))
        return spans

    def _slide_pages(self, slide: Slide) -> Iterator[Page]:
        title = _shortened(corrected(slide.title), MAX_TITLE)
        content: list[Item] = []
        pictures = []
        for block in slide.body:
            if isinstance(block, Picture) and block.name in self.figures:
                pictures.append(block)
            else:
                content += self._items(block)
        for number, items in enumerate(layout.paginate(content) if content or pictures else [[]]):
            heading = [*title, Span(" (continued)")] if number else title
            yield Page(heading, items, notes=self._small_print([*title, *_spans_in(items)]), listed=not number)
        for picture in pictures:
            page = self._figure_page(picture, title)
            if not content and picture is pictures[0]:
                page.title, page.listed = title, True
                if caption := plain(corrected(picture.caption)):
                    page.notes = self._clipped([Span(f"{caption.rstrip('.')}. "), *page.notes])
            yield page

    def _items(self, block: blocks.Block) -> list[Item]:
        if isinstance(block, Rule):
            return []
        if isinstance(block, Picture):
            self.job.warn_of_unreadable(block.name)
            return [Text([replace(span, italic=True) for span in corrected(block.caption)])]
        if isinstance(block, Heading):
            return [Text([replace(span, bold=True) for span in corrected(block.spans)], keep_with_next=True)]
        if isinstance(block, Table):
            return layout.items(replace(block, rows=[list(map(corrected, row)) for row in block.rows]))
        if not isinstance(block, Paragraph):
            return layout.items(block)
        spans = corrected(block.spans)
        if block.depth or block.quoted or all(span.italic for span in spans):
            found = [replace(block, spans=spans)]
        else:
            found = [
                Paragraph(sentence) if plain(sentence).endswith(":") else Paragraph(sentence, within=BULLET, opens=1)
                for sentence in lines.sentences(spans)
            ]
        return [item for paragraph in found if paragraph.spans for item in layout.items(paragraph)]

    def _figure_page(self, picture: Picture, title: Spans) -> Page:
        self._shown.add(picture.name)
        notes = self._source_line(provenance.evidence_of_figure(picture.name))
        caption = plain(corrected(picture.caption))
        if len(caption) > MAX_TITLE:
            notes = [Span(f"{caption} "), *notes]
        elif caption:
            title = [Span(caption)]
        return Page(title, figure=self.figures[picture.name], notes=self._clipped(notes))

    def _small_print(self, spans: Spans) -> Spans:
        claims = [span.claim for span in spans if span.claim]
        notes = self._source_line([value.evidence_id for claim in claims for value in claim.cited])
        for claim in {claim.verdict: claim for claim in claims if claim.verdict != "verified"}.values():
            word = DIGITS_ONLY if claim.verdict == "unconfirmed" else provenance.verdict_word(claim)
            notes += [Span(word, claim=claim), Span("  ")]
        if doubts := provenance.doubts(claims):
            notes.append(Span(f"Failed a check: {doubts} "))
        for number in dict.fromkeys(span.note for span in spans if span.note in self.outline.footnotes):
            notes += [Span(number, raised=True), Span(" "), *corrected(self.outline.footnotes[number]), Span(" ")]
        return self._clipped(notes)

    def _source_line(self, ids: list[str]) -> Spans:
        wanted = {self.datasets[id].id for id in ids if id in self.datasets}
        used = {number: dataset for number, dataset in enumerate(self.sources, 1) if dataset.id in wanted}
        text = "; ".join(f"[{number}] {provenance.short_description(dataset)}" for number, dataset in used.items())
        if len(text) > 250:
            text = ", ".join(f"[{number}]" for number in used)
        return [Span(f"Source: {text}.  ")] if used else []

    def _clipped(self, notes: Spans) -> Spans:
        wrapped = lines.wrap(blocks.stripped(notes), layout.WIDTH / layout.NOTES_SIZE - 2)
        return lines.join(wrapped[:NOTE_LINES]) + [Span("…")] * (len(wrapped) > NOTE_LINES)

    def _closing_pages(self) -> list[Page]:
        """Sources, and in full whatever the title slide or the foot of a slide may have had no room for."""
        small = layout.SMALL_SIZE
        content: list[Item] = []
        explained: dict[str, int] = {}
        remarks = provenance.source_notes(self.job.report, self.datasets)
        for number, dataset in enumerate(self.sources, 1):
            first = explained.setdefault(dataset.method, number) if dataset.method else number
            method = "" if first == number else f"Method as in [{first}]"
            spans = [Span(provenance.description(dataset, method, remarks[dataset.id]))]
            for link in provenance.links(dataset, [*self.job.report.claims, *self.outline.claims], self.datasets):
                spans += [Span(" " if len(spans) == 1 else "; "), Span(link.text, url=link.url)]
            content.append(Text(spans, small, 2, f"[{number}]"))
        content += [Text([Span(notice)], small) for notice in self.job.report.notices]
        notes = list(map(corrected, self.outline.footnotes.values()))
        if content or sum(len(plain(note)) for note in notes) > 250:
            content += [Text(note, small, 2, f"{number}.") for number, note in enumerate(notes, 1)]
        return _titled("Sources and notes", content, listed=True)

    def _contents(self, pages: list[Page]) -> list[Page]:
        def listing(first: int) -> list[Page]:
            rows = [[page.title, [Span(str(number))]] for number, page in enumerate(pages, first) if page.listed]
            table = Table([[[Span("Topic")], [Span("Slide")]], *rows], ["left", "right"])
            return _titled("Contents", layout.items(table) if rows else [])

        return listing(2 + len(listing(2)))


def _check_size(outline: Outline) -> None:
    content = [block for slide in outline.slides for block in slide.body]
    parts = len(outline.slides) + sum(len(block.rows) if isinstance(block, Table) else 1 for block in content)
    if parts > MAX_PARTS:
        raise ExportError(
            f"The report is too long for slides: it has {parts:,} headings, paragraphs and table rows, and the limit "
            f"is {MAX_PARTS:,}. The pdf, docx and xlsx formats hold all of it."
        )


def _titled(title: str, content: list[Item], listed: bool = False) -> list[Page]:
    return [
        Page([Span(f"{title} (continued)" if number else title)], items, listed=listed and not number)
        for number, items in enumerate(layout.paginate(content))
    ]


def _spans_in(items: list[Item]) -> Iterator[Span]:
    for item in items:
        if isinstance(item, Text):
            yield from item.spans
        elif isinstance(item, Grid):
            yield from (span for row in item.rows for cell in row for span in cell)
        elif isinstance(item, Equation):
            yield item.formula.span


def _shortened(spans: Spans, characters: int) -> Spans:
    if len(plain(spans)) <= characters:
        return spans
    return [*lines.join(lines.wrap(spans, characters * 0.5)[:1]), Span("…")]
