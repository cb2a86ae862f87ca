"""Saved cases. Each is the evidence of a named `revise_forecast`, so it is kept and replayed as all evidence is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from agent.evidence.result import Evidence, ToolError
from agent.evidence.session_store import SessionStore
from agent.market.routing import Market
from agent.models import Session
from agent.tools.toolbox import new_context

MOST_SAVES = 100


@dataclass(frozen=True)
class Case:
    id: str
    name: str
    changes: dict[str, Any]


class SavedCases:
    """Those of one forecast. A case replaces an earlier one of the same name, which reports can still cite."""

    def __init__(self, session: Session, forecast: Evidence) -> None:
        self._session, self._forecast, self._store = session, forecast, SessionStore(session.id)
        names = session.evidence.filter(tool="revise_forecast").values_list("name", flat=True)
        revisions = filter(None, map(self._store.get, names))
        self._saves = [
            Case(each.id, each.arguments["name"], each.arguments.get("changes", {}))
            for each in revisions
            if each.arguments["forecast"] == forecast.id and each.arguments.get("name")
        ]

    @property
    def listed(self) -> list[Case]:
        return list({case.name: case for case in self._saves}.values())

    def by_id(self, evidence_id: str) -> Case | None:
        return next((case for case in self._saves if case.id == evidence_id), None)

    def matching(self, changes: dict[str, Any], name: str = "") -> Case | None:
        """The newest with these changes, and with this name if one is given."""
        newest_first = (case for case in reversed(self._saves) if case in self.listed)
        return next((case for case in newest_first if case.changes == changes and name in ("", case.name)), None)

    def save(self, changes: dict[str, Any], name: str) -> Case:
        """Saving the same again, as a double click does, stores nothing."""
        if case := self.matching(changes, name):
            return case
        if len(self._saves) >= MOST_SAVES:
            raise ToolError(f"A model can be saved {MOST_SAVES} times. Download this case instead.")
        taken = {case.name for case in self._saves}
        name = name or next(each for n in range(1, MOST_SAVES + 1) if (each := f"Case {n}") not in taken)
        context = new_context(Market(self._session.as_of), self._store)
        evidence = context.run("revise_forecast", {"forecast": self._forecast.id, "changes": changes, "name": name})
        self._saves.append(Case(evidence.id, name, changes))
        return self._saves[-1]
