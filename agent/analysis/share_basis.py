"""Whether a listing's price is for the share that the statements count."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass

from agent.analysis.data import DataSource
from agent.evidence.result import Result, ToolError
from sandbox.vocabulary.notes import Note

ASK_FOR_RATIO = Note(
    "Give adr_ratio: how many of the statements' shares one listed share stands for, or 1 if they are the same. "
    "An ADR's is on the cover of the annual report.",
    "advice",
)
LISTED_ABROAD = re.compile(r".+\.(?![ABC]$)\w+")
ONE_OF_SEVERAL_CLASSES = re.compile(r".+[-.][ABC]")
DEPOSITARY_SHARES = re.compile(r"American Deposit[ao]ry (?:Share|Receipt)[^.]{0,80}\brepresent", re.IGNORECASE)
# No company is valued below a hundredth of both its revenue and its equity, or at hundreds of times its assets.
LEAST_MULTIPLE, GREATEST_MULTIPLE = 0.01, 300
# A few are valued above these multiples, and so is an ordinary one whose ADR's price meets its ordinary shares.
RARE_MULTIPLE, RARE_PE, RARE_MULTIPLE_OF_FLOAT = 20, 100, 10


@dataclass(frozen=True)
class ShareBasis:
    context: DataSource
    symbol: str
    income: Result
    balance: Result | None

    def why_not_the_listed_share(self, market_cap: float | None) -> str:
        """Empty if nothing says so. `market_cap` is the price times the statements' shares, where both are known."""
        if self._may_be_adr(market_cap):
            return f"{self.symbol} may be an ADR, and the statements count ordinary shares."
        return self.why_implausible(market_cap)

    def why_implausible(self, market_cap: float | None) -> str:
        least, greatest = self._positive("revenue", "total_equity"), self._positive("revenue", "total_assets")
        too_low = market_cap and least and market_cap < LEAST_MULTIPLE * min(least)
        too_high = market_cap and len(greatest) == 2 and market_cap > GREATEST_MULTIPLE * max(greatest)
        if not (too_low or too_high):
            return ""
        return (
            f"{self.symbol}'s price times its share count is far too {'small' if too_low else 'large'} for its "
            "accounts, so the count is for another class of share, or is a placeholder."
        )

    def _positive(self, *lines: str) -> list[float]:
        latest = (self.balance.rows[0] if self.balance and self.balance.rows else {}) | self.income.rows[0]
        return [amount for line in lines if (amount := latest.get(line) or 0) > 0]

    def _may_be_adr(self, market_cap: float | None) -> bool:
        if LISTED_ABROAD.fullmatch(self.symbol):
            return False
        if self.income.values.get("foreign_filer") or self.income.values.get("currency") != "USD":
            return True
        profile = {}
        with suppress(ToolError):
            profile = self.context.call("get_company_profile", symbol=self.symbol).result.values
        if profile.get("is_adr"):
            return True
        # Some companies with ADRs file a 10-K in dollars. Only its cover tells, and it is too long to read for all.
        rare = bool(market_cap and self._is_rare(market_cap))
        if not rare and profile.get("country") in (None, "United States", "US"):
            return False
        try:
            found = self.context.call("read_filing", symbol=self.symbol, query="American Depositary Shares represent")
        except ToolError:
            return rare
        return any(DEPOSITARY_SHARES.search(passage.text) for passage in found.result.passages)

    def _is_rare(self, market_cap: float) -> bool:
        """Very high against the accounts, and against the market value that the filer itself last stated."""
        cover = self.balance.values if self.balance else {}
        # A cover that counts the shares and states no float, as after a flotation, gives nothing to go by.
        if "public_float" not in cover or (not cover["public_float"] and cover.get("shares_outstanding")):
            return False
        floors = [RARE_MULTIPLE * amount for amount in self._positive("revenue", "total_equity")]
        floors += [RARE_PE * amount for amount in self._positive("net_income")]
        return market_cap > max([*floors, RARE_MULTIPLE_OF_FLOAT * (cover["public_float"] or 0)])
