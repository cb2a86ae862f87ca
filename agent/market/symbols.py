"""What a ticker may look like."""

from typing import Annotated

from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

Symbol = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z0-9^][A-Za-z0-9.&=^-]{0,23}$"),
    Field(description="Ticker, such as NVDA or SHEL.L"),
]
_symbol = TypeAdapter[str](Symbol)


def as_symbol(text: str) -> str:
    """Empty for what cannot be a ticker."""
    try:
        return _symbol.validate_python(text)
    except ValidationError:
        return ""
