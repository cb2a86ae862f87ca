"""Changes to a report's body on its way to being shared."""

from __future__ import annotations

from collections.abc import Collection

from reports.blocks import Block, Heading, Picture, Span, in_place_of, spans_of, take_title
from reports.document import Report

WITHHELD_FIGURE = "A figure drawn from an uploaded file is not shared."


def with_body(report: Report, body: list[Block]) -> Report:
    """A copy with this body. A claim that left the body leaves the tally and the source cards too."""
    kept = {span.claim.id for span in spans_of(*body) if span.claim}
    return report.model_copy(update={"body": body, "claims": [claim for claim in report.claims if claim.id in kept]})


def retitled(report: Report, title: str) -> Report:
    _, rest = take_title(report.body)
    return with_body(report, [Heading([Span(title)], 1), *rest]).model_copy(update={"title": title})


def with_pictures_only(report: Report, names: Collection[str]) -> Report:
    """A copy in which these figures have no description, which would give their values more exactly than a picture."""
    still = {"interactive": False, "chart": b""}
    figures = [figure.model_copy(update=still) if figure.name in names else figure for figure in report.figures]
    return report.model_copy(update={"figures": figures})


def without_figures(report: Report, names: Collection[str]) -> Report:
    body = [
        in_place_of(block, [Span(WITHHELD_FIGURE, italic=True)])
        if isinstance(block, Picture) and block.name in names
        else block
        for block in report.body
    ]
    figures = [figure for figure in report.figures if figure.name not in names]
    return with_body(report, body).model_copy(update={"figures": figures})
