"""Fetching a report's data again, and running its calculations on what comes back."""

from __future__ import annotations

import copy
import json
import logging
import re
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from pydantic import BaseModel

from agent.bundles.manifest import EARLIER_VERSION, SHARED_REPORT
from agent.bundles.recomputing import (
    Arguments,
    RecordedContext,
    RecordedStore,
    as_parsed,
    same_subject,
    undated,
    with_recorded_seed,
)
from agent.evidence.result import Evidence, Result, ToolError
from agent.market.errors import Unavailable
from agent.market.routing import Market
from agent.tools.context import ToolContext
from agent.tools.registry import Tool
from agent.tools.toolbox import all_tools

logger = logging.getLogger(__name__)

LONGEST_SECONDS = 300
MOST_WIDENINGS = 4


def is_frozen(evidence: Evidence) -> bool:
    """Whether there is nothing to fetch: a user's file or earlier work, or a utility's output."""
    declared = all_tools().get(evidence.tool)
    if declared and declared.kind != "data":
        return declared.kind == "utility"
    is_personal = declared is not None and declared.personal
    return is_personal or evidence.tool == EARLIER_VERSION or evidence.result.source.provider == "file"


def why_not_comparable(old: Result, new: Result) -> str:
    """Empty where a difference between the two would be news."""
    if new.source.stale:
        return "No provider answered, and only a stale copy was to be had."
    if new.source.sample and not old.source.sample:
        return "No live provider answered, and sample data is not compared with live data."
    if old.source.sample and not new.source.sample:
        return "The report used sample data, which is not compared with live data."
    if old.values.get("currency") != new.values.get("currency") and old.values.get("currency"):
        return f"Its currency was {old.values['currency']}, and is now {new.values.get('currency') or 'unknown'}."
    return "The provider returned no rows." if old.rows and not new.rows and not new.calculation else ""


class Rerun(RecordedStore):
    """The evidence store of a refresh. Each piece keeps its id, so code and citations read the fresh one.

    `failures` says why a piece could not be had. `incomplete` names calculations that went without something.
    """

    def __init__(self, recorded: Mapping[str, Evidence], market: Market, since: date, owner: str = "") -> None:
        super().__init__(recorded)
        self.market, self.since = market, since
        self.failures: dict[str, str] = {}
        self.incomplete: set[str] = set()
        self.extended: set[str] = set()
        self._asked: dict[str, Arguments] = {}
        self._locks = {name: threading.RLock() for name in recorded}
        self._context = ToolContext(all_tools(), market, self, self.attachments, owner)

    def run(self) -> dict[str, Evidence]:
        """All that could be fetched or computed again, with enough rows to reach back to the recorded ones."""
        timer = threading.Timer(LONGEST_SECONDS, self._context.cancelled.set)
        timer.start()
        try:
            # Callers go first, since they work out the arguments of what they call.
            called = {name for evidence in self.recorded.values() for name in _called_by(evidence)}
            for name in sorted(self.recorded, key=lambda name: (name in called, len(name), name)):
                self.get(name)
            return {name: self._widened(old, new) for name, old in self.recorded.items() if (new := self.get(name))}
        finally:
            timer.cancel()

    def get(self, evidence_id: str) -> Evidence | None:
        if recorded := self.recorded.get(evidence_id):
            if is_frozen(recorded):
                return recorded
            self.answer(recorded, recorded.arguments)
        return None if evidence_id in self.failures else self.fresh.get(evidence_id)

    def answer(self, recorded: Evidence, arguments: Arguments) -> bool:
        """Run it with these arguments, unless it has been run. False if that was with others."""
        with self._locks[recorded.id]:
            if recorded.id not in self._asked:
                self._asked[recorded.id] = arguments
                try:
                    self._again(recorded, self._up_to_date(recorded, arguments), recorded.id)
                except ToolError as error:
                    self.failures[recorded.id] = " ".join(str(error).split())[-400:]
            return self._asked[recorded.id] == arguments

    def _again(self, recorded: Evidence, arguments: Arguments, evidence_id: str | None = None) -> Evidence:
        if recorded.tool == SHARED_REPORT:
            raise ToolError("A shared report holds the values that it cites, and not how they were fetched.")
        if self._context.cancelled.is_set():
            raise ToolError(f"The refresh was stopped after {LONGEST_SECONDS} seconds.")
        declared = self._context.find(recorded.tool)
        context = _Context(**vars(self._context), rerun=self, recorded=recorded)
        parsed = declared.parse(with_recorded_seed(declared, recorded, arguments))
        try:
            fresh = ToolContext._run(context, declared, parsed, evidence_id)
            if declared.kind == "data" and (market := self._provider_of(recorded, fresh)):
                with suppress(ToolError):
                    fresh = ToolContext._run(replace(context, market=market), declared, parsed, evidence_id)
        except ToolError:
            raise
        except Exception as error:  # Its text could hold an address with a key in it.
            logger.exception("%s crashed in a refresh", recorded.tool)
            raise ToolError(f"{recorded.tool} failed with an internal error ({type(error).__name__}).") from None
        if reason := why_not_comparable(recorded.result, fresh.result):
            raise ToolError(reason)
        return fresh

    def _provider_of(self, recorded: Evidence, fresh: Evidence) -> Market | None:
        """Providers define some lines differently, so the one that the report used is asked if it still can be."""
        name = recorded.result.source.provider
        if name in ("sample", fresh.result.source.provider):
            return None
        market = copy.copy(self.market)
        market.providers = [provider for provider in market.providers if provider.name == name]
        return market if market.providers else None

    def _up_to_date(self, recorded: Evidence, arguments: Arguments) -> Arguments:
        """A span that ended on the day of the report meant "until now"."""
        today = self.market.as_of or date.today()
        if arguments.get("end") != str(self.since) or today <= self.since:
            return arguments
        self.extended.add(recorded.id)
        return arguments | {"end": str(today)}

    def _widened(self, old: Evidence, new: Evidence) -> Evidence:
        """New periods push old ones past a `limit`. Those may have been restated, and periods between would be lost."""
        is_history = old.result.keyed_by in ("period", "period_and_member") or any(
            "period_end" in row for row in old.result.rows
        )
        for _ in range(MOST_WIDENINGS if is_history and old.rows_by_key and "limit" in new.arguments else 0):
            if old.rows_by_key.keys() <= new.rows_by_key.keys() or len(new.result.rows) < new.arguments["limit"]:
                break
            schema = all_tools()[old.tool].input_schema["properties"]["limit"]
            limit = min(2 * new.arguments["limit"] + 4, schema.get("maximum", 100))
            try:
                wider = self._again(old.model_copy(update={"inputs": []}), new.arguments | {"limit": limit})
            except ToolError:
                break
            if len(wider.result.rows) <= len(new.result.rows):
                break
            new = Evidence(id=old.id, tool=old.tool, arguments=wider.arguments, result=wider.result, inputs=new.inputs)
        return new


def _called_by(evidence: Evidence) -> set[str]:
    """Its inputs, less those that its arguments or its code name by id."""
    return set(evidence.inputs) - set(re.findall(r"E\d+", json.dumps(evidence.arguments)))


@dataclass
class _Context(RecordedContext):
    """Gives each call that a calculation makes the id that the same call had in the report."""

    rerun: Rerun = field(kw_only=True)

    def call(self, name: str, /, **arguments: Any) -> Evidence:
        declared = self.find(name)
        asked = declared.parse(arguments).model_dump(mode="json", exclude_none=True)
        match = self._counterpart(declared, asked)
        if match and (is_frozen(match) or self.rerun.answer(match, _as_recorded(declared, match, asked))):
            if (evidence := self.store.get(match.id)) is None:
                raise ToolError(self.rerun.failures.get(match.id, f"{match.id} depends on itself."))
            return self._note_input(evidence)
        try:
            return super().call(name, **arguments)
        except Unavailable:
            self.rerun.incomplete.add(self.recorded.id)
            raise

    def evidence(self, evidence_id: str) -> Evidence:
        if reason := self.rerun.failures.get(evidence_id.strip().upper()):
            raise ToolError(reason)
        return super().evidence(evidence_id)

    def _counterpart(self, declared: Tool, asked: Arguments) -> Evidence | None:
        """The same request, or else one that differs only in its dates or, for a calculation, in its numbers."""
        ranked: dict[int, list[Evidence]] = defaultdict(list)
        for earlier in filter(None, map(self.rerun.recorded.get, self.recorded.inputs)):
            if earlier.tool != declared.name:
                continue
            arguments = as_parsed(declared, earlier)
            if arguments == asked:
                ranked[0].append(earlier)
            elif earlier.id in self.inputs:
                continue
            elif undated(arguments) == undated(asked):
                ranked[1].append(earlier)
            elif declared.kind != "data" and same_subject(arguments, asked):
                ranked[2].append(earlier)
        return ranked[min(ranked)][0] if ranked else None

    def _run(self, declared: Tool, parsed: BaseModel, evidence_id: str | None = None) -> Evidence:
        """A call with no counterpart has no recorded inputs either."""
        alone = replace(self, recorded=self.recorded.model_copy(update={"inputs": []}))
        return ToolContext._run(alone, declared, parsed, evidence_id)


def _as_recorded(declared: Tool, match: Evidence, asked: Arguments) -> Arguments:
    return match.arguments if as_parsed(declared, match) == asked else asked
