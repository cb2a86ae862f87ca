"""What a running tool can reach, and the one path by which any tool is run."""

from __future__ import annotations

import difflib
import json
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from pydantic import BaseModel

from agent.evidence.result import Evidence, Source, ToolError
from agent.evidence.store import EvidenceStore, MemoryStore
from agent.market.routing import Market
from agent.tools.registry import Tool, all_tools


@dataclass
class ToolContext:
    """`owner` is whose turn a job takes in a queue. `cancelled` is set on Stop and at the tool's time limit."""

    market: Market = field(default_factory=Market)
    store: EvidenceStore = field(default_factory=MemoryStore)
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    owner: str = ""
    cancelled: threading.Event = field(default_factory=threading.Event)
    inputs: dict[str, Source] = field(default_factory=dict)
    _handed_down: dict[str, Source] = field(default_factory=dict)
    _fetches: dict[str, Future[Evidence]] = field(default_factory=dict)

    @property
    def as_of(self) -> date | None:
        return self.market.as_of

    def call(self, name: str, /, **arguments: Any) -> Evidence:
        """Run another tool and note its evidence as an input. The same request for data is stored once in a run."""
        declared = self.find(name)
        parsed = declared.parse(arguments)
        evidence = self._fetch_once(declared, parsed) if declared.kind == "data" else self._run(declared, parsed)
        return self._note_input(evidence)

    def derive(self, name: str, /, **arguments: Any) -> Evidence:
        """Call a calculation with arguments worked out from this tool's inputs, which then are its inputs too."""
        return replace(self, _handed_down=dict(self.inputs)).call(name, **arguments)

    def evidence(self, evidence_id: str) -> Evidence:
        evidence = self.store.get(evidence_id.strip().upper())
        if evidence is None:
            raise ToolError(f"There is no evidence {evidence_id} in this session.")
        return self._note_input(evidence)

    def run(self, name: str, arguments: object, evidence_id: str | None = None) -> Evidence:
        """Run a tool that a model or a user asked for, and store its result."""
        declared = self.find(name)
        parsed = declared.parse(arguments)
        if declared.kind != "data":
            return self._run(declared, parsed, evidence_id)
        evidence = self._fetch_once(declared, parsed, evidence_id)
        if evidence_id and evidence.id != evidence_id:
            evidence = evidence.model_copy(update={"id": evidence_id})
            self.store.put(evidence)
        return evidence

    def find(self, name: str) -> Tool:
        tools = all_tools()
        if name not in tools:
            similar = ", ".join(difflib.get_close_matches(name, tools))
            raise ToolError(f"There is no tool named {name}." + (f" Similar names: {similar}." if similar else ""))
        if self.as_of and not tools[name].honours_as_of:
            raise ToolError(f"{name} cannot say what was known on {self.as_of}, so it is withheld in this run.")
        return tools[name]

    def _run(self, declared: Tool, parsed: BaseModel, evidence_id: str | None = None) -> Evidence:
        inner = replace(self, inputs=dict(self._handed_down), _handed_down={})
        result = declared.function(inner, **vars(parsed))
        for source in inner.inputs.values():
            result.source.sample |= source.sample
            result.source.stale |= source.stale
        evidence = Evidence(
            id=evidence_id or self.store.reserve(),
            tool=declared.name,
            arguments=parsed.model_dump(mode="json", exclude_none=True),
            result=result,
            inputs=list(inner.inputs),
        )
        self.store.put(evidence)
        return evidence

    def _fetch_once(self, declared: Tool, parsed: BaseModel, evidence_id: str | None = None) -> Evidence:
        key = json.dumps([declared.name, parsed.model_dump(mode="json")], sort_keys=True)
        mine: Future[Evidence] = Future()
        fetch = self._fetches.setdefault(key, mine)
        if fetch is mine:
            try:
                mine.set_result(self._run(declared, parsed, evidence_id))
            except BaseException as error:
                del self._fetches[key]
                mine.set_exception(error)
        return fetch.result()

    def _note_input(self, evidence: Evidence) -> Evidence:
        self.inputs.setdefault(evidence.id, evidence.result.source)
        return evidence
