"""What a replay and a refresh share: each runs a report's tools again, under the ids that they had."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from agent.evidence.result import Calculation, Evidence, ToolError, Trials
from agent.evidence.store import calculations_in
from agent.tools.context import ToolContext
from agent.tools.registry import Tool

Arguments = dict[str, Any]


class RecordedStore:
    """An evidence store that keeps `fresh` results beside the `recorded` ones. A subclass's `get` chooses between them.

    `attachments` has the names of the files that the report read. Their bytes are gone, and only the evidence is left.
    """

    def __init__(self, recorded: Mapping[str, Evidence]) -> None:
        self.recorded = recorded
        self.fresh: dict[str, Evidence] = {}
        uploads = (each.arguments for each in recorded.values() if each.result.source.provider == "file")
        self.attachments = {str(each.get("name") or each.get("symbol")).partition("#")[0]: b"" for each in uploads}
        self._spare_numbers = count(10**9 + 1)

    def reserve(self) -> str:
        return f"E{next(self._spare_numbers)}"

    def put(self, evidence: Evidence) -> None:
        self.fresh[evidence.id] = evidence

    def calculations(self, *tools: str) -> list[Calculation]:
        return calculations_in(self.recorded.values(), tools)


@dataclass
class RecordedContext(ToolContext):
    """The context in which the tool behind one `recorded` piece of evidence runs again."""

    recorded: Evidence = field(kw_only=True)

    def earlier_trials(self) -> Trials:
        """What the session had tried before this backtest, which a bundle need not hold."""
        calculation = self.recorded.result.calculation
        return calculation.earlier_trials if calculation else {}


def with_recorded_seed(declared: Tool, recorded: Evidence, arguments: Arguments) -> Arguments:
    calculation = recorded.result.calculation
    if calculation and calculation.seed is not None and "seed" in declared.arguments.model_fields:
        return {"seed": calculation.seed} | arguments
    return arguments


def as_parsed(declared: Tool, evidence: Evidence) -> Arguments:
    """The recorded arguments with the defaults of any that the tool has gained since."""
    try:
        return declared.parse(evidence.arguments).model_dump(mode="json", exclude_none=True)
    except ToolError:
        return evidence.arguments


def undated(arguments: Arguments) -> Arguments:
    return {name: "" if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)) else value for name, value in arguments.items()}


def same_subject(recorded: Arguments, asked: Arguments) -> bool:
    """Whether two requests differ only in numbers, as they do when an altered input has moved one."""
    return all(isinstance(value, int | float) or recorded.get(name) == value for name, value in asked.items())
