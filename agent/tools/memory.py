"""What a tool can reach of its user's earlier work. Only a run that a logged-in user asked for has any."""

from __future__ import annotations

from typing import Any, Protocol

from agent.evidence.result import Result

LONGEST_THESIS = 4_000
NO_USER = "Earlier reports, watchlists and schedules belong to a user, so they are at hand only in the web app."


class Memory(Protocol):
    """It is bound to one user and to the session's date. No argument can name another of either."""

    def search(self, query: str, symbol: str | None) -> Result: ...

    def report(self, report_id: str) -> Result: ...

    def watchlist(self, symbol: str | None) -> Result: ...

    def propose(self, kind: str, terms: dict[str, Any]) -> None:
        """Put it to the user, under the run's answer. Nothing else is saved."""
