"""What a reader has chosen on a portfolio's page. All of it is in the address."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date
from typing import Literal
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field

Span = Literal["all", "ytd", "1y", "3y", "5y"]
SPANS: dict[Span, str] = {"ytd": "This year", "1y": "1 year", "3y": "3 years", "5y": "5 years", "all": "All"}


class Choices(BaseModel):
    """A `start` takes the place of the `span`. `cash` is added before rebalancing, which may trade `fractions`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    span: Span = "all"
    start: date | None = None
    end: date | None = Field(None, ge=date(1900, 1, 1))
    benchmark: str = Field("", max_length=24)
    cash: float = Field(0, gt=-1e15, lt=1e15)
    fractions: bool = False

    def only(self, names: Collection[str]) -> Choices:
        return Choices(**{name: getattr(self, name) for name in names})

    def query(self) -> str:
        """With its question mark, or empty where every choice is the default."""
        chosen = self.model_dump(exclude_defaults=True)
        return f"?{urlencode(chosen)}" if chosen else ""

    def first_day(self, today: date) -> date | None:
        """The day from whose close returns count."""
        if self.start or self.span == "all":
            return self.start
        last = self.end or today
        if self.span == "ytd":
            return date(last.year - 1, 12, 31)
        return date(last.year - int(self.span[0]), last.month, 28 if (last.month, last.day) == (2, 29) else last.day)
