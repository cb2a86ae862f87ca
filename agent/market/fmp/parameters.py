"""The arguments that declared endpoints take: their types, and FMP's names for them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from agent.market.symbols import Symbol


@dataclass(frozen=True)
class Parameter:
    """`sent_as` is None for an argument that is applied here and not by FMP."""

    kind: Any
    sent_as: str | None
    about: str = ""
    default: Any = None


def _listed(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Code = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z0-9 /-]{1,20}$")]
Symbols = Annotated[list[Symbol], BeforeValidator(_listed), Field(min_length=1, max_length=200)]
Cik = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^\d{1,10}$"),
    BeforeValidator(str),
    AfterValidator(lambda digits: digits.zfill(10)),
]
Amount = Annotated[float, Field(ge=0)]

PARAMETERS = {
    "symbol": Parameter(Symbol, "symbol", "Ticker"),
    "symbols": Parameter(Symbols, "symbols"),
    "among": Parameter(Symbols, None, "Keep only these symbols"),
    "contains": Parameter(Words, None, "Keep only rows with this text"),
    "query": Parameter(Words, None, "Keep only the passages that best match these words"),
    "name": Parameter(Words, "name"),
    "cik": Parameter(Cik, "cik", "SEC Central Index Key"),
    "cusip": Parameter(Code, "cusip"),
    "isin": Parameter(Code, "isin"),
    "sic_code": Parameter(Annotated[int, Field(ge=100, le=9999)], "sicCode"),
    "form": Parameter(Code, "formType", "Such as S-1 or DEF 14A"),
    "exchange": Parameter(Code, "exchange", "Such as NASDAQ; see list_exchanges"),
    "sector": Parameter(Words, "sector", "As in list_sectors"),
    "industry": Parameter(Words, "industry", "As in list_industries"),
    "country": Parameter(Code, "country", "Two-letter code"),
    "start": Parameter(date, "from"),
    "end": Parameter(date, "to"),
    "on": Parameter(date, "date", "A trading day"),
    "year": Parameter(Annotated[int, Field(ge=1900, le=2100)], "year"),
    "quarter": Parameter(Annotated[int, Field(ge=1, le=4)], "quarter"),
    "period": Parameter(Literal["annual", "quarter"], "period", default="annual"),
    "fiscal_period": Parameter(Literal["FY", "Q1", "Q2", "Q3", "Q4"], "period", default="FY"),
    "part": Parameter(Annotated[int, Field(ge=0, le=1_000)], "part", "Which piece of the file", default=0),
    "page": Parameter(Annotated[int, Field(ge=0, le=100)], "page"),
    "limit": Parameter(Annotated[int, Field(ge=1, le=100_000)], None),
    "min_market_cap": Parameter(Amount, "marketCapMoreThan"),
    "max_market_cap": Parameter(Amount, "marketCapLowerThan"),
    "min_price": Parameter(Amount, "priceMoreThan"),
    "max_price": Parameter(Amount, "priceLowerThan"),
    "min_beta": Parameter(float, "betaMoreThan"),
    "max_beta": Parameter(float, "betaLowerThan"),
    "min_dividend": Parameter(Amount, "dividendMoreThan", "A year's dividend per share, not a yield"),
    "min_volume": Parameter(Amount, "volumeMoreThan"),
    "is_etf": Parameter(bool, "isEtf"),
    "is_fund": Parameter(bool, "isFund"),
}


def as_sent(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
