"""Arguments that name holdings and their window."""

from __future__ import annotations

from datetime import date
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from agent.analysis.histories import names_a_file
from agent.analysis.holdings import MOST_ASSETS
from agent.evidence.result import ToolError
from agent.tools.arguments import SymbolOrFile

Start = Annotated[date | None, Field(description="Default: a ticker's last 5 years, or a whole file")]


def as_list(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return [value] if names_a_file(value) else value.replace(",", " ").split()


Symbols = Annotated[
    list[SymbolOrFile],
    BeforeValidator(as_list),
    Field(
        min_length=1,
        max_length=MOST_ASSETS,
        description="Tickers or price files; or one positions file or saved portfolio; or one file of price columns",
    ),
]
Weights = Annotated[list[float] | dict[str, float] | None, Field(description="In the symbols' order; they sum to 1")]


def chosen(symbol: str | None, symbols: list[str] | None) -> list[str]:
    if bool(symbol) == bool(symbols):
        raise ToolError("Give either symbol or symbols.")
    return symbols or [str(symbol)]
