"""Argument types that many tools share."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

SymbolOrFile = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=255),
    Field(description="Ticker, or an attached file's name"),
]
Period = Literal["annual", "quarter", "ttm"]
