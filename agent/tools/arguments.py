"""Argument types that many tools share."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

Symbol = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z0-9^][A-Za-z0-9.&=^-]{0,23}$"),
    Field(description="Ticker, such as NVDA or SHEL.L"),
]
SymbolOrFile = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=255),
    Field(description="Ticker, or an attached file's name"),
]
Period = Literal["annual", "quarter", "ttm"]
