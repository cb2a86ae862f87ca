"""What the built-in analyst is shown in a round, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from agent.evidence.result import Evidence


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    call: Call
    evidence: Evidence | None = None
    error: str | None = None


@dataclass(frozen=True)
class Situation:
    """`rounds` holds what came of each earlier round of this run. `today` is the pinned date where there is one.

    `forecasts` has the id of the session's latest forecast of each symbol, from before this run. `attached_at` counts
    the questions before the one that each file came with. `images` are those that came with this one.
    """

    question: str
    today: date
    tools: frozenset[str]
    rounds: list[list[Outcome]] = field(default_factory=list)
    earlier_questions: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    forecasts: dict[str, str] = field(default_factory=dict)
    attached_at: dict[str, int] = field(default_factory=dict)
    images: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Move:
    """More calls, or with none, the report as `text`."""

    reasoning: str = ""
    calls: list[Call] = field(default_factory=list)
    text: str = ""
