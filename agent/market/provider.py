"""What every data provider has in common."""

from __future__ import annotations

from datetime import date
from typing import ClassVar

from agent.market.config import MarketConfig


class Provider:
    """A capability is a public method that returns a Result, named and typed alike in every provider that has it.

    With `as_of` set, a capability withholds what was published later, or raises Unsupported. `rate` is the provider's
    allowance, such as "10/second;250/day".
    """

    name: ClassVar[str]
    rate: str = ""

    def __init__(self, config: MarketConfig, as_of: date | None = None) -> None:
        self.config = config
        self.as_of = as_of

    @property
    def configured(self) -> bool:
        return True
