"""A deck as Beamer source under a fixed preamble, and that source compiled."""

from __future__ import annotations

from collections.abc import Iterator

from reports.blocks import plain
from reports.document import Figure
from reports.exports import measure
from reports.exports.config import TEMPLATES
from reports.exports.job import Job
from reports.exports.logo import SLIDE_BOX_POINTS, Logo
from reports.exports.rendering import zipped
from reports.exports.slides import layout
from reports.exports.slides.deck import Deck, Page
from reports.exports.slides.layout import Equation, Grid, Item, Listing, Text
from reports.exports.slides.pdflatex import TexFailed, compile_deck, require_pdflatex
from reports.exports.slides.tex_text import TexWriter

COLUMN_TYPES = {"right": "R", "center": "C"}


def write_source(job: Job) -> bytes:
    return zipped(Source(Deck(job), typeset=True).files())


def write_pdf(job: Job) -> bytes:
    require_pdflatex()
    deck = Deck(job)
    source = Source(deck, typeset=True)
    try:
        return compile_deck(source.files(), pages=len(deck.pages) + 1)
    except TexFailed:
        if not source.tex.formulas:
            raise
    # Formulas are the only part that is not escaped text.
    return compile_deck(Source(deck, typeset=False).files(), pages=len(deck.pages) + 1)


class Source:
    def __init__(self, deck: Deck, *, typeset: bool) -> None:
        self.deck = deck
        self.tex = TexWriter(deck.job)
        self.figures: dict[str, bytes] = {}
        self.logo_file: dict[str, bytes] = {}
        if typeset:
            self.tex.regenerate(span for page in deck.pages for span in page.spans)

    def files(self) -> dict[str, bytes]:
        parts = [(TEMPLATES / "preamble.tex").read_text(encoding="utf-8"), *self._opening()]
        for number, page in enumerate(self.deck.pages, 2):
            parts += self._frame(page, number)
        self.tex.report_missing()
        return {"slides.tex": "\n".join([*parts, "\\end{document}\n"]).encode(), **self.figures, **self.logo_file}

    def _opening(self) -> Iterator[str]:
        job, deck, text = self.deck.job, self.deck, self.tex.text
        yield f"\\title{{{text(plain(deck.title))}}}"
        yield f"\\author{{{text(job.author)}}}"
        yield f"\\institute{{{text(job.firm)}}}"
        yield f"\\date{{{job.dateline}}}"
        yield f"\\newcommand{{\\runningfoot}}{{{text(deck.running_foot)}}}"
        yield "\n\\begin{document}\n\n\\begin{frame}[plain]"
        yield "\\vbox to 122bp{%"
        if job.logo:
            logo = Logo.fitted(job.logo, SLIDE_BOX_POINTS)
            self.logo_file["logo.png"] = logo.png
            yield f"\\kern12bp\\hbox{{\\includegraphics[width={logo.width:.2f}bp]{{logo.png}}}}%"
        yield f"\\vss\\size{{{deck.title_size}}}\\bfseries\\color{{navy}}\\raggedright"
        yield "  \\inserttitle\\strut\\par\\kern5bp\\hrule height 1.2bp}\\gap"
        yield f"\\entry{{10}}{{0}}{{}}{{\\textcolor{{muted}}{{{text(job.byline)}}}}}\\vspace{{18bp}}"
        for note in deck.cover_notes:
            yield f"\\entry{{{layout.SMALL_SIZE}}}{{0}}{{}}{{{self.tex.spans(note)}}}\\gap"
        yield "\\end{frame}\n"

    def _frame(self, page: Page, number: int) -> Iterator[str]:
        yield f"\\renewcommand{{\\titlesize}}{{{page.title_size}}}"
        yield f"\\renewcommand{{\\smallprint}}{{{self.tex.spans(page.notes)}}}"
        yield f"\\begin{{frame}}\\frametitle{{{self.tex.spans(page.title)}}}"
        if page.listed:
            yield f"\\pdfbookmark[2]{{{self.tex.text(plain(page.title))}}}{{slide{number}}}%"
        yield "\\begin{body}"
        yield self._figure(page.figure) if page.figure else "\\gap\n".join(map(self._item, page.items))
        yield "\\end{body}\n\\end{frame}\n"

    def _figure(self, figure: Figure) -> str:
        name = f"figure-{len(self.figures) + 1}.{'jpg' if figure.media_type == 'image/jpeg' else 'png'}"
        self.figures[name] = figure.data
        bounds = f"width=\\textwidth,height={layout.BODY_HEIGHT - 1}bp,keepaspectratio"
        return f"\\centering\\includegraphics[{bounds}]{{{name}}}"

    def _item(self, item: Item) -> str:
        if isinstance(item, Text):
            marker = self.tex.text(item.marker)
            return f"\\entry{{{item.size}}}{{{item.indent}}}{{{marker}}}{{{self.tex.spans(item.spans)}}}"
        if isinstance(item, Listing):
            code = ("\\texttt{" + self.tex.text(line.replace(" ", "\u00a0")) + "}" for line in item.lines)
            return "\n".join(f"\\entry{{{layout.CODE_SIZE}}}{{0}}{{}}{{{line}}}" for line in code)
        if isinstance(item, Equation):
            return f"{{\\size{{10}}\\centering\\fitwidth{{{self.tex.formula(item.formula.span)}}}\\par}}"
        return self._table(item)

    def _table(self, grid: Grid) -> str:
        padding = measure.CELL_PADDING * grid.size
        columns = "".join(
            f"{COLUMN_TYPES.get(align, 'L')}{{{width - padding:.1f}bp}}"
            for align, width in zip(grid.aligns, grid.widths, strict=True)
        )
        header, *body = (" & ".join(map(self.tex.spans, row)) + " \\\\" for row in grid.rows)
        spacing = f"\\setlength{{\\tabcolsep}}{{{padding / 2:.1f}bp}}\\renewcommand{{\\arraystretch}}{{1.4}}"
        opening = f"{{\\size{{{grid.size}}}{spacing}\\fitwidth{{\\begin{{tabular}}[b]{{{columns}}}"
        rows = [f"\\rowcolor{{band}}{header}\\ruled{{navy}}", "\\ruled{hair}\n".join(body) + "\\ruled{navy}"]
        return "\n".join([opening, *rows, "\\end{tabular}}\\par}"])
