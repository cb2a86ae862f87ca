"""What a reader has chosen on a company's page. All of it is in the address."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field

from agent.evidence.result import ToolError
from agent.market.symbols import as_symbol

MOST_OTHERS = 8
LABELS = {
    "statement": {"income_statement": "Income", "balance_sheet": "Balance sheet", "cash_flow": "Cash flow"},
    "period": {"annual": "Years", "quarter": "Quarters", "ttm": "Trailing 12 months"},
    "show": {"amounts": "Amounts", "growth": "Growth", "common_size": "Common size"},
    "by": {"segment": "Segments", "product": "Products", "geography": "Regions"},
    "span": {"annual": "Years", "quarter": "Quarters"},
    "multiple": {
        "pe_ratio": "P/E",
        "ev_to_ebitda": "EV/EBITDA",
        "ev_to_sales": "EV/Sales",
        "free_cash_flow_yield": "FCF yield",
    },
    "form": {"reports": "Reports", "8-K": "8-K", "DEF 14A": "Proxy", "all": "All"},
    "item": {"1A": "Risk factors", "1": "Business", "7": "Management's discussion"},
}


class Choices(BaseModel):
    """`row` is the line that is charted, and `versus` the other companies, as typed."""

    model_config = ConfigDict(frozen=True)

    statement: Literal["income_statement", "balance_sheet", "cash_flow"] = "income_statement"
    period: Literal["annual", "quarter", "ttm"] = "annual"
    show: Literal["amounts", "growth", "common_size"] = "amounts"
    by: Literal["segment", "product", "geography"] = "segment"
    span: Literal["annual", "quarter"] = "annual"
    multiple: Literal["pe_ratio", "ev_to_ebitda", "ev_to_sales", "free_cash_flow_yield"] = "pe_ratio"
    form: Literal["reports", "8-K", "DEF 14A", "all"] = "reports"
    item: Literal["1A", "1", "7"] = "1A"
    row: str = Field("", max_length=80, pattern=r"^\w*$")
    versus: str = Field("", max_length=200)

    def only(self, names: Collection[str]) -> Choices:
        return Choices(**{name: getattr(self, name) for name in names})

    def query(self, **changes: Any) -> str:
        """With its question mark, or empty where every choice is the default."""
        chosen = self.model_copy(update=changes).model_dump(exclude_defaults=True)
        return f"?{urlencode(chosen)}" if chosen else ""

    def others(self, symbol: str) -> list[str]:
        typed = self.versus.replace(",", " ").split()
        if wrong := [word for word in typed if not as_symbol(word)]:
            raise ToolError(f"“{wrong[0]}” is not a ticker. Write them like MSFT, AMD.")
        if len(typed) > MOST_OTHERS:
            raise ToolError(f"Name at most {MOST_OTHERS} other tickers.")
        return [other for other in dict.fromkeys(map(as_symbol, typed)) if other != symbol]
