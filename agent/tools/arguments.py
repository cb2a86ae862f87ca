"""Argument types and checks that many tools share."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from agent.evidence.result import ToolError

SymbolOrFile = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=255),
    Field(description="Ticker, or an attached file's name"),
]
AdrRatio = Annotated[float, Field(gt=0, description="Ordinary shares per ADR")]
Period = Literal["annual", "quarter", "ttm"]


def check_dates(start: date | None, end: date | None, as_of: date | None = None) -> None:
    if start and end and start > end:
        raise ToolError(f"The start, {start}, is after the end, {end}.")
    if start and as_of and start > as_of:
        raise ToolError(f"{start} is after {as_of}, the date to which this run is pinned, so it is withheld.")
