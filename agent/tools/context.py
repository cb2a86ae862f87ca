"""What a running tool can reach, and the one path by which any tool is run."""

from __future__ import annotations

import difflib
import json
import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, TypeVar

from pydantic import BaseModel

from agent.analysis.histories import names_a_file
from agent.evidence.result import Evidence, Result, Source, ToolError, Trials
from agent.evidence.store import EvidenceStore
from agent.market.files.portfolio_names import find_portfolio
from agent.market.files.saved import SavedPortfolio
from agent.market.routing import Market
from agent.tools.memory import NO_USER, Memory
from agent.tools.registry import Tool
from sandbox.vocabulary.doubts import doubts_in, joined, passed_on
from sandbox.vocabulary.notes import Note, distinct, of_kind

T = TypeVar("T")
FETCHES_AT_ONCE = 6


@dataclass
class ToolContext:
    """`owner` is whose turn a job takes in a queue. `cancelled` is set on Stop and at the tool's time limit."""

    tools: Mapping[str, Tool]
    market: Market
    store: EvidenceStore
    attachments: Mapping[str, bytes]
    owner: str = ""
    memory: Memory | None = None
    portfolios: Mapping[str, SavedPortfolio] = field(default_factory=dict)
    cancelled: threading.Event = field(default_factory=threading.Event)
    inputs: dict[str, Source] = field(default_factory=dict)
    _handed_down: dict[str, Source] = field(default_factory=dict)
    _fetches: dict[str, Future[Evidence]] = field(default_factory=dict)

    @property
    def as_of(self) -> date | None:
        return self.market.as_of

    def memory_of_user(self) -> Memory:
        if self.memory is None:
            raise ToolError(NO_USER)
        return self.memory

    def saved_portfolio(self, text: str) -> SavedPortfolio | None:
        name = find_portfolio(text, self.portfolios)
        return self.portfolios.get(name) if name else None

    def names_a_portfolio(self, text: str) -> bool:
        """In a replay, a portfolio that was read stands among the attachments."""
        return bool(find_portfolio(text, [*self.portfolios, *self.attachments])) and not names_a_file(text)

    def call(self, name: str, /, **arguments: Any) -> Evidence:
        """Run another tool and note its evidence as an input. The same request for data is stored once in a run."""
        declared = self.find(name)
        parsed = declared.parse(arguments)
        evidence = self._fetch_once(declared, parsed) if declared.kind == "data" else self._run(declared, parsed)
        return self._note_input(evidence)

    def derive(self, name: str, /, **arguments: Any) -> Evidence:
        """Call a calculation with arguments worked out from this tool's inputs, which then are its inputs too."""
        return replace(self, _handed_down=dict(self.inputs)).call(name, **arguments)

    def for_each(
        self, symbols: Sequence[str], fetch: Callable[[ToolContext, str], T]
    ) -> tuple[dict[str, T], dict[str, str]]:
        """Fetch for several symbols at once. Returns what was found, and the reason for each symbol that failed."""
        # Each fetch notes its inputs apart, so that their order does not depend on which finishes first.
        contexts = {symbol: replace(self, inputs={}) for symbol in symbols}
        with ThreadPoolExecutor(FETCHES_AT_ONCE) as pool:
            # The run's lease is a context variable. Without it, a superseded worker could still store evidence.
            fetches = {symbol: pool.submit(copy_context().run, fetch, own, symbol) for symbol, own in contexts.items()}
        found, failures = {}, {}
        for symbol, own in contexts.items():
            try:
                found[symbol] = fetches[symbol].result()
            except ToolError as error:
                failures[symbol] = str(error)
            self.inputs |= own.inputs
        return found, failures

    def evidence(self, evidence_id: str) -> Evidence:
        evidence = self.store.get(evidence_id.strip().upper())
        if evidence is None:
            raise ToolError(f"There is no evidence {evidence_id} in this session.")
        return self._note_input(evidence)

    def caveats_on(self, text: str, returned: Iterable[str] = ()) -> list[str]:
        """The inputs' caveats and doubts on the fields that a text, such as code, names, as notes on a whole result.

        Where it names no field of an input, any may have been read. `returned` fields were read, named or not.
        """
        words, found = set(re.findall(r"\w+", text)), []
        for evidence in filter(None, map(self.store.get, self.inputs)):
            result = evidence.result
            read = (words.intersection(result.units) or set(result.units)) | result.units.keys() & returned
            notes = [note for note in of_kind(result.notes, "caveat", "bias", "suspect") if note.is_about(*read)]
            notes += _doubts_on(result, read)
            subject = str(result.values.get("symbol") or result.title)
            found += [note.but(f"{subject}: {note}", fields=(), rows=()) for note in notes]
        return distinct(found)

    def earlier_trials(self) -> Trials:
        """Every variant that this session's finished backtests have tried, by the tool or in Python."""
        made = self.store.calculations("backtest", "run_python")
        return {name: sharpe for calculation in made for name, sharpe in calculation.trials.items()}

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
        tools = self.tools
        if name not in tools:
            similar = ", ".join(difflib.get_close_matches(name, tools))
            raise ToolError(f"There is no tool named {name}." + (f" Similar names: {similar}." if similar else ""))
        if self.as_of and not tools[name].honours_as_of:
            raise ToolError(f"{name} cannot say what was known on {self.as_of}, so it is withheld in this run.")
        return tools[name]

    def _run(self, declared: Tool, parsed: BaseModel, evidence_id: str | None = None) -> Evidence:
        inner = replace(self, inputs=dict(self._handed_down), _handed_down={})
        result = declared.function(inner, **vars(parsed))
        result.keyed_by = result.keyed_by or declared.keyed_by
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


def _doubts_on(result: Result, read: set[str]) -> list[Note]:
    """Which rows were read is not known, so a doubt in any of them counts."""
    reasons = joined(
        reason if result.calculation else passed_on(field, row.get("key", ""), reason)
        for row in (result.values, *result.rows)
        for field, reason in doubts_in(row).items()
        if row.get(field) is not None and (field in read or field not in result.units)
    )
    return [Note(reasons, "suspect")] if reasons else []
