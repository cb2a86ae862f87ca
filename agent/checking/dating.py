"""A number from an earlier report is shown with its date, whether or not the writer gave it."""

from __future__ import annotations

from functools import partial

from reports.blocks import Block, Heading, Span, Spans, edited, lines_of, plain
from reports.document import Claim
from sandbox.vocabulary.period_mentions import days_in


def with_dates(body: list[Block]) -> list[Block]:
    """The date follows each such number, unless its own paragraph or table, or the heading above, has it."""
    dated, heading = [], ""
    for block in body:
        text = " ".join(map(plain, lines_of(block)))
        heading = text if isinstance(block, Heading) else heading
        said = {str(day) for day in days_in(f"{heading} {text}")}
        dated.append(edited(block, partial(_dated, said)))
    return dated


def recalled_days(claims: list[Claim]) -> list[str]:
    return sorted({cited.recalled for claim in claims for cited in claim.cited if cited.recalled})


def _dated(said: set[str], spans: Spans) -> Spans:
    dated = []
    for span, following in zip(spans, [*spans[1:], None], strict=False):
        dated.append(span)
        ends_a_number = span.claim and not (following and following.claim is span.claim)
        if span.claim and ends_a_number and (days := [day for day in recalled_days([span.claim]) if day not in said]):
            lead = "from figures of" if span.claim.computed else "as of"
            dated.append(Span(f" ({lead} {' and '.join(days)})"))
    return dated
