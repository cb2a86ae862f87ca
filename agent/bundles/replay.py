"""Running a bundle's calculations again on its frozen data, and comparing each number with the record."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel

from agent.analysis.net_debt import BRIDGE
from agent.bundles.bundle import package_versions
from agent.bundles.manifest import SHARED_REPORT, RecordedClaim
from agent.bundles.recomputing import (
    RecordedContext,
    RecordedStore,
    as_parsed,
    same_subject,
    undated,
    with_recorded_seed,
)
from agent.bundles.unpacking import Bundle
from agent.checking.reading import read
from agent.evidence.result import Evidence, Result, ToolError
from agent.market.routing import Market
from agent.tools.context import ToolContext
from agent.tools.registry import Tool
from agent.tools.toolbox import all_tools
from reports.document import Claim

# Wide enough for another machine's floating point, and far below any digit that a report shows.
TOLERANCE = 1e-9

Verdict = Literal["same", "changed", "failed", "skipped"]


class Rerun(BaseModel):
    id: str
    tool: str
    verdict: Verdict
    changed_fields: list[str] = []
    error: str = ""


class Number(BaseModel):
    text: str
    reference: str
    verdict: Verdict
    recorded: float | None = None
    value: float | None = None
    now: str = ""


class Replay(BaseModel):
    """`packages` holds the recorded and the installed version of each package that differs.

    `copied` names the evidence that came from a share. It has the cited values alone, and was not recomputed.
    """

    identical: bool
    altered: list[str]
    packages: dict[str, tuple[str, str | None]]
    calculations: list[Rerun]
    numbers: list[Number]
    copied: list[str]


def replay(bundle: Bundle) -> Replay:
    replayer = _Replayer(bundle)
    inputs = {name for evidence in bundle.evidence.values() for name in evidence.inputs}
    # Outermost first, since a calculation may choose the arguments of those that it calls.
    for evidence_id in sorted(bundle.evidence, key=lambda name: name in inputs):
        replayer.get(evidence_id)
    calculations = [replayer.outcome(evidence) for evidence in bundle.evidence.values() if _is_calculation(evidence)]
    numbers = _compare(bundle.manifest.claims, read(bundle.markdown, replayer.get).claims, bool(bundle.altered))
    copies = {name: evidence for name, evidence in bundle.evidence.items() if evidence.tool == SHARED_REPORT}
    copied = [name for name, evidence in copies.items() if not evidence.copy_of]
    if copies and copies.keys() == bundle.evidence.keys() and not bundle.altered:
        recomputed = copies.keys() - copied
        for number in numbers:
            if number.verdict != "same" and recomputed.isdisjoint(re.findall(r"E\d+", number.reference)):
                number.verdict, number.now = "skipped", "The share does not hold all that its check needs."
    installed = package_versions(name for name in bundle.manifest.packages if re.fullmatch(r"[\w.-]{1,60}", name))
    return Replay(
        identical=all(item.verdict in ("same", "skipped") for items in (calculations, numbers) for item in items),
        altered=bundle.altered,
        packages={n: (v, installed.get(n)) for n, v in bundle.manifest.packages.items() if installed.get(n) != v},
        calculations=calculations,
        numbers=numbers,
        copied=copied,
    )


def _tool_of(evidence: Evidence) -> str:
    return evidence.copy_of or evidence.tool


def _is_calculation(evidence: Evidence) -> bool:
    if evidence.tool == SHARED_REPORT:
        return bool(evidence.copy_of)
    declared = all_tools().get(evidence.tool)
    return declared.kind == "calculation" if declared else evidence.result.calculation is not None


class _NoMarket(Market):
    def __init__(self, as_of: date | None) -> None:
        self.as_of = as_of
        self.providers = []


class _Replayer(RecordedStore):
    """The evidence store of a replay: data as frozen, and calculations as they come out now."""

    def __init__(self, bundle: Bundle) -> None:
        super().__init__(bundle.evidence)
        self.errors: dict[str, str] = {}
        self._market = _NoMarket(bundle.manifest.as_of)

    def get(self, evidence_id: str) -> Evidence | None:
        recorded = self.recorded.get(evidence_id)
        if recorded and not _is_calculation(recorded):
            return recorded
        if recorded and evidence_id not in self.fresh and evidence_id not in self.errors:
            self.rerun(recorded, recorded.arguments)
        return self.fresh.get(evidence_id)

    def rerun(self, recorded: Evidence, arguments: dict[str, Any]) -> None:
        self.errors[recorded.id] = "It depends on itself."
        self.fresh.pop(recorded.id, None)
        context = _FrozenContext(all_tools(), self._market, self, self.attachments, replayer=self, recorded=recorded)
        tool = _tool_of(recorded)
        try:
            fresh = context.run(tool, with_recorded_seed(context.find(tool), recorded, arguments), recorded.id)
            if recorded.copy_of:
                # Its arguments include figures that the author fetched, which are no assumptions.
                fresh.result.calculation = recorded.result.calculation
                _keep_the_bridge(recorded.result, fresh.result)
            del self.errors[recorded.id]
        except ToolError as error:
            self.errors[recorded.id] = str(error)
        except Exception as error:  # A tool trusts its inputs' shape, which an edited bundle need not keep.
            self.errors[recorded.id] = f"Its inputs are not as the tool expects ({type(error).__name__}: {error})."

    def outcome(self, recorded: Evidence) -> Rerun:
        tool = _tool_of(recorded)
        if (fresh := self.get(recorded.id)) is None:
            return Rerun(id=recorded.id, tool=tool, verdict="failed", error=self.errors[recorded.id])
        before, after = (e.result.model_dump(mode="json", include={"values", "rows"}) for e in (recorded, fresh))
        moved = [name for name, value in before["values"].items() if not _same(value, after["values"].get(name))]
        # A copy holds some of the rows only. Those are compared as the report's numbers.
        moved += [] if recorded.copy_of or _same(before["rows"], after["rows"]) else ["rows"]
        return Rerun(id=recorded.id, tool=tool, verdict="changed" if moved else "same", changed_fields=moved)


@dataclass
class _FrozenContext(RecordedContext):
    """Answers a calculation's calls from what it read when the report was made. What it did not get then, fails."""

    replayer: _Replayer = field(kw_only=True)

    def call(self, name: str, /, **arguments: Any) -> Evidence:
        declared = self.find(name)
        parsed = declared.parse(arguments)
        asked = parsed.model_dump(mode="json", exclude_none=True)
        earlier = [e for e in map(self.replayer.recorded.get, self.recorded.inputs) if e and _tool_of(e) == name]
        unused = [evidence for evidence in earlier if evidence.id not in self.inputs]
        match = next((evidence for evidence in unused + earlier if as_parsed(declared, evidence) == asked), None)
        if declared.kind == "data":
            # Code that counts back from today asks for other dates on another day.
            match = match or next((e for e in unused if undated(as_parsed(declared, e)) == undated(asked)), None)
        elif match is None and unused and same_subject(unused[0].arguments, asked):
            self.replayer.rerun(match := unused[0], asked)
        if match is None:
            raise ToolError(f"{name} gave no data for this request when the report was made, so the bundle has none.")
        if (evidence := self.store.get(match.id)) is None:
            raise ToolError(f"Its input {match.id} could not be recomputed.")
        return self._note_input(evidence)

    def _run(self, declared: Tool, parsed: BaseModel, evidence_id: str | None = None) -> Evidence:
        if declared.kind != "calculation":
            raise ToolError(f"{declared.name} is not a calculation, so a replay does not run it.")
        return ToolContext._run(replace(self, inputs={}), declared, parsed, evidence_id)


def _keep_the_bridge(copied: Result, fresh: Result) -> None:
    """A copied DCF is given its adjusted net debt. The lines behind that were fetched, and cannot be computed again."""
    if "adjusted_net_debt" in copied.values:
        fresh.values |= {line: copied.values[line] for line in BRIDGE if line in copied.values}
        fresh.units = copied.units | fresh.units


def _same(before: Any, after: Any) -> bool:
    """Numbers alone are compared: text can hold a time of day or a provider's own words for a failure."""
    if isinstance(before, dict):
        return isinstance(after, dict) and all(_same(value, after.get(name)) for name, value in before.items())
    if isinstance(before, list):
        return isinstance(after, list) and len(before) == len(after) and all(map(_same, before, after))
    if isinstance(before, int | float) and isinstance(after, int | float):
        return before == after or (
            abs(before) < 1e300 and math.isclose(before, after, rel_tol=TOLERANCE, abs_tol=1e-14)
        )
    return isinstance(before, str) or before == after


def _compare(recorded: list[RecordedClaim], fresh: list[Claim], altered: bool) -> list[Number]:
    """A recorded verdict stands while its digits still agree, however today's checker reads the words.

    In a bundle that nobody altered, a number that has come, gone or been written otherwise is the checker's doing too.
    """
    by_reference: dict[str, list[Claim]] = defaultdict(list)
    for claim in reversed(fresh):
        by_reference[claim.reference].append(claim)
    numbers = []
    for before in recorded:
        number = Number(text=before.text, reference=before.reference, verdict="same", recorded=before.value)
        numbers.append(number)
        after = by_reference[before.reference].pop() if by_reference[before.reference] else None
        if before.status in ("unsourced", "mismatch") and before.value is None and not altered:
            continue
        if after is None or (after.status == "unsourced" != before.status and after.value is None):
            number.verdict, number.now = "failed", after.reason if after else "It is no longer in the report."
            continue
        number.value = after.value
        only_words_differ = after.meaning == "conflict" or after.source_text == after.text
        is_wrong_now = after.status == "mismatch" != before.status and not only_words_differ
        if is_wrong_now or not _same(before.value, after.value) or (altered and after.text != before.text):
            number.verdict, number.now = "changed", after.source_text or after.reason
    added = (claim for claims in by_reference.values() for claim in claims if altered)
    return numbers + [
        Number(text=c.text, reference=c.reference, verdict="changed", value=c.value, now="new in the report")
        for c in added
    ]
