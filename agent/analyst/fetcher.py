"""How a section of the report gets the tool results that it needs.

Each round, every section is written afresh from the top. One that needs a result which has not come yet is put off,
and what all the sections lack becomes the round's calls. So a section reads as plain, sequential code.
"""

from __future__ import annotations

from datetime import date
from typing import Any

from agent.analyst.planning import Call, Outcome, Situation


class Waiting(Exception):
    """A section needs the next round's results."""


def call(name: str, /, **arguments: Any) -> Call:
    given = {key: value for key, value in arguments.items() if value is not None}
    return Call(name, {key: value.isoformat() if isinstance(value, date) else value for key, value in given.items()})


class Fetcher:
    def __init__(self, situation: Situation) -> None:
        self.today = situation.today
        self.tools = situation.tools
        self.attachments = situation.attachments
        self._attached_at = situation.attached_at
        self.turn = len(situation.earlier_questions)
        self.images = situation.images
        self.forecasts = situation.forecasts
        self.outcomes = [outcome for outcomes in situation.rounds for outcome in outcomes]
        self.wanted: list[Call] = []

    def fetch(self, *calls: Call) -> list[Outcome]:
        """What came of each call. Raises Waiting if any has yet to be made."""
        outcomes = [self._outcome(each) for each in calls]
        if any(outcome is None for outcome in outcomes):
            raise Waiting
        return [outcome for outcome in outcomes if outcome]

    def one(self, name: str, /, **arguments: Any) -> Outcome:
        return self.fetch(call(name, **arguments))[0]

    def came_with(self, name: str) -> int:
        """The turn of the question that a file was attached to."""
        return self._attached_at.get(name, self.turn)

    def is_file(self, symbol: str) -> bool:
        return any(symbol == name or symbol.startswith(f"{name}#") for name in self.attachments)

    def _outcome(self, wanted: Call) -> Outcome | None:
        if wanted.name not in self.tools:
            return Outcome(wanted, error="None of the data providers in use offers it.")
        outcome = next((outcome for outcome in self.outcomes if outcome.call == wanted), None)
        if outcome is None and wanted not in self.wanted:
            self.wanted.append(wanted)
        return outcome
