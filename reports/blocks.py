"""The body of a report: a flat list of blocks, whose text is a flat list of spans. It holds no markup."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field, PlainSerializer

from reports.claims import Claim
from reports.linear_math import linear
from reports.mathml import typeset

_SPACES = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")


def claim_by_id(stored: Any) -> Any:
    """A span stores only the id. This stands in for the claim until `link` finds it, and vouches for nothing."""
    return Claim(id=stored, text="", status="unsourced") if isinstance(stored, int) else stored


@dataclass
class Span:
    """A stretch of text in one style. A line break is a span of its own, whose text is a newline.

    A formula has its source in `tex`, and `text` is how it reads on one line. The mention of a footnote has the
    footnote's number in `note`.
    """

    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    url: str | None = None
    code: bool = False
    raised: bool = False
    claim: Annotated[Claim | None, BeforeValidator(claim_by_id)] = None
    tex: str = ""
    displayed: bool = False
    note: str = ""

    @property
    def mathml(self) -> str:
        return self.tex and typeset(self.tex, self.displayed)

    @property
    def is_words(self) -> bool:
        return not (self.claim or self.code or self.raised or self.tex or self.text == "\n")


def _stored(span: Span) -> dict[str, Any]:
    fields = {"text": span.text} | {name: value for name, value in vars(span).items() if value}
    return fields | {"claim": span.claim.id} if span.claim else fields


StoredSpan = Annotated[Span, PlainSerializer(_stored)]
Spans = list[StoredSpan]


class Level(NamedTuple):
    """A quotation, a list item or a footnote that blocks stand in."""

    kind: Literal["quote", "bullet", "numbered", "footnote"]
    number: int = 0


@dataclass(kw_only=True)
class Nested:
    """`within` runs from the outermost level to the innermost, and the last `opens` of them begin with this block."""

    within: tuple[Level, ...] = ()
    opens: int = 0

    @property
    def quoted(self) -> bool:
        return Level("quote") in self.within

    @property
    def depth(self) -> int:
        return sum(level.kind != "quote" for level in self.within)

    @property
    def marker(self) -> str:
        """The bullet or the number of the list item that begins here."""
        for level in self.within[::-1][: self.opens]:
            if level.kind != "quote":
                return "•" if level.kind == "bullet" else f"{level.number}."
        return ""


@dataclass
class Heading(Nested):
    spans: Spans
    level: int
    kind: Literal["heading"] = "heading"


@dataclass
class Paragraph(Nested):
    """`tight` marks the text of a list item that has no space around it."""

    spans: Spans
    tight: bool = False
    kind: Literal["paragraph"] = "paragraph"


@dataclass
class Table(Nested):
    """The first row is the header, and all rows are of one length. A column with no stated alignment has ""."""

    rows: list[list[Spans]]
    aligns: list[str]
    caption: Spans = field(default_factory=list)
    note: Spans = field(default_factory=list)
    kind: Literal["table"] = "table"

    @property
    def texts(self) -> list[list[str]]:
        return [[plain(cell) for cell in row] for row in self.rows]


@dataclass
class Picture(Nested):
    """`name` is that of one of the report's figures, and `description` is for those who cannot see it."""

    name: str
    caption: Spans
    description: str = ""
    kind: Literal["picture"] = "picture"


@dataclass
class Code(Nested):
    text: str
    language: str = ""
    kind: Literal["code"] = "code"


@dataclass
class Formula(Nested):
    span: StoredSpan
    kind: Literal["formula"] = "formula"


@dataclass
class Rule(Nested):
    kind: Literal["rule"] = "rule"


Block = Annotated[Heading | Paragraph | Table | Picture | Code | Formula | Rule, Field(discriminator="kind")]


def formula(tex: str, displayed: bool) -> Span:
    """One that cannot be typeset shows as its source, in code."""
    # Writers of finance mean a percent sign, never a TeX comment.
    source = re.sub(r"(?<!\\)%", r"\\%", tex)
    if not (mathml := typeset(source, displayed)):
        return Span(tex, code=True)
    text = "".join(piece.text for piece in linear(mathml, scripts=False)).strip()
    return Span(text or source, tex=source, displayed=displayed)


def paragraphs(parts: Iterable[Span | Block], tight: bool = False) -> list[Block]:
    """Running text, cut at whatever cannot stand inside a paragraph."""
    blocks: list[Block] = []
    run: Spans = []
    for part in [*parts, None]:
        if isinstance(part, Span) and not part.displayed:
            run.append(part)
            continue
        if spans := tidy(run):
            blocks.append(Paragraph(spans, tight))
        if part:
            blocks.append(Formula(part) if isinstance(part, Span) else part)
        run = []
    return blocks


def as_line(parts: Iterable[Span | Block]) -> Spans:
    """Running text for where no block can stand. A block among it leaves its words."""
    spans: Spans = []
    for part in parts:
        lines = [[part]] if isinstance(part, Span) else [[Span(" "), *line, Span(" ")] for line in lines_of(part)]
        spans += itertools.chain(*lines)
    return tidy(spans)


def inside(level: Level, content: list[Block]) -> list[Block]:
    content = content or [Paragraph([], tight=True)]
    for block in content:
        block.within = (level, *block.within)
    content[0].opens += 1
    return content


def tidy(spans: Spans) -> Spans:
    """With neighbouring words of one style as one span, and white space as a reader sees it."""

    def style(span: Span) -> object:
        return (span.bold, span.italic, span.struck, span.url) if span.is_words else object()

    joined = []
    for _, alike in itertools.groupby((span for span in spans if span.text), style):
        first, *rest = alike
        text = _SPACES.sub(" ", first.text + plain(rest)) if first.is_words else first.text
        joined.append(first if text == first.text else replace(first, text=text))
    return stripped(joined)


def stripped(spans: Spans) -> Spans:
    filled = [index for index, span in enumerate(spans) if span.text.strip()]
    if not filled:
        return []
    spans = [span for span in spans[filled[0] : filled[-1] + 1] if span.text]
    if spans[0].text[0].isspace():
        spans[0] = replace(spans[0], text=spans[0].text.lstrip())
    if spans[-1].text[-1].isspace():
        spans[-1] = replace(spans[-1], text=spans[-1].text.rstrip())
    return spans


def plain(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def lines_of(block: Block) -> list[Spans]:
    """Each separate piece of the block's text, in reading order."""
    match block:
        case Heading() | Paragraph():
            return [block.spans]
        case Table():
            return [block.caption, *(cell for row in block.rows for cell in row), block.note]
        case Picture():
            return [block.caption]
        case Formula():
            return [[block.span]]
        case Code():
            return [[Span(block.text, code=True)]]
    return []


def spans_of(*blocks: Block) -> Spans:
    return [span for block in blocks for line in lines_of(block) for span in line]


def edited(block: Block, change: Callable[[Spans], Spans]) -> Block:
    """A copy in which each of `lines_of` has been through `change`, in that order."""
    match block:
        case Heading() | Paragraph():
            return replace(block, spans=change(block.spans))
        case Table():
            caption, rows = change(block.caption), [list(map(change, row)) for row in block.rows]
            return replace(block, caption=caption, rows=rows, note=change(block.note))
        case Picture():
            return replace(block, caption=change(block.caption))
        case Formula():
            spans = change([block.span])
            return block if spans == [block.span] else in_place_of(block, spans)
        case Code():
            return replace(block, text=plain(change(*lines_of(block))))
    return block


def in_place_of(block: Block, spans: Spans) -> Paragraph:
    return Paragraph(spans, within=block.within, opens=block.opens)


def link(spans: Spans, claims: Iterable[Claim]) -> None:
    """Point each span at the one of these claims that has its claim's id."""
    by_id = {claim.id: claim for claim in claims}
    for span in spans:
        if span.claim:
            span.claim = by_id.get(span.claim.id, span.claim)


def take_title(body: list[Block]) -> tuple[Spans, list[Block]]:
    """The first top-level heading, which each format sets in its own way, and the other blocks."""
    for index, block in enumerate(body):
        if isinstance(block, Heading) and block.level == 1 and not block.within:
            return block.spans, body[:index] + body[index + 1 :]
    return [], body


def take_footnotes(body: list[Block]) -> tuple[dict[str, Spans], list[Block]]:
    """Each footnote as one line of text under its number, and the other blocks."""
    notes: dict[str, list[Block]] = defaultdict(list)
    others = []
    for block in body:
        if block.within and block.within[0].kind == "footnote":
            notes[str(block.within[0].number)].append(block)
        else:
            others.append(block)
    return {number: as_line(content) for number, content in notes.items()}, others
