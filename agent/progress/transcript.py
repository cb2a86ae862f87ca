"""What a run's events add up to. The page, the command line and the stored answer all come from this."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agent.models import Event
from agent.progress.edits import Edit, edited
from reports.markdown import without_cut_off_end
from sandbox.vocabulary.currencies import SIGN_CHARACTERS

CUT_SHORT = "\n\n*The answer was cut short here, at the model's length limit. Ask it to continue.*"
LONGEST_REMARK = 280
SUBSTANCE = re.compile(
    rf"\n\s*\n|^\s*(?:#|[-*] |\d+\. )|\||\]\(|\*\*|[{SIGN_CHARACTERS}]\s?\d|\d\s?%|\d[.,]\d", re.MULTILINE
)


@dataclass
class Card:
    """A tool call as the user sees it. `state` is waiting, running, done or failed."""

    id: str
    name: str
    arguments: Any = None
    state: str = "waiting"
    evidence_id: str = ""
    summary: str = ""
    seconds: float | None = None
    sample: bool = False
    figures: list[dict[str, str]] = field(default_factory=list)
    files: list[dict[str, str]] = field(default_factory=list)


@dataclass
class Part:
    """Text written between two uses of tools."""

    text: str = ""
    before_tools: bool = False

    @property
    def is_remark(self) -> bool:
        text = self.text.strip()
        return self.before_tools and len(text) <= LONGEST_REMARK and not SUBSTANCE.search(text)

    def readable(self, interrupted: bool) -> str:
        """The text, less the half of a citation or number in which the model was cut off."""
        if self.text.endswith(CUT_SHORT):
            return (without_cut_off_end(self.text.removesuffix(CUT_SHORT)) + CUT_SHORT).strip()
        return (without_cut_off_end(self.text) if interrupted and not self.before_tools else self.text).strip()


class Transcript:
    """`revision` rises whenever something already shown was taken back or edited.

    `reviewed` holds the stages of the review that are over, each with what went wrong in it, if anything did.
    """

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.revision = 0
        self._clear()
        self.extend(events)

    def _clear(self) -> None:
        self._events: list[Event] = []
        self._thinking_step = ""
        self.status = "Waiting to start"
        self.thinking = ""
        self.parts: list[Part] = []
        self.cards: dict[str, Card] = {}
        self.sources: dict[str, str] = {}
        self.verdicts: dict[str, list[str]] = {}
        self.edits: list[Edit] = []
        self.reviewed: dict[str, str] = {}
        self.done = False

    def extend(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.data.get("restart"):
                self._take_back(event.step)
            self._events.append(event)
            self._apply(event)

    def _take_back(self, step: str) -> None:
        kept = [event for event in self._events if event.step != step or event.type == "status"]
        if len(kept) < len(self._events):
            self.revision += 1
            self._clear()
            self._events = kept
            for event in kept:
                self._apply(event)

    def _apply(self, event: Event) -> None:
        data = event.data
        match event.type:
            case "status":
                self.status = data["text"]
            case "thinking":
                if self.thinking and event.step != self._thinking_step:
                    self.thinking += "\n\n"
                self._thinking_step = event.step
                self.thinking += data["text"]
            case "text":
                if not self.parts or self.parts[-1].before_tools:
                    self.parts.append(Part())
                self.parts[-1].text += data["text"]
                self.status = "Writing"
            case "tools":
                if self.parts:
                    self.parts[-1].before_tools = True
                for call in data["calls"]:
                    self.cards[call["id"]] = Card(call["id"], call["name"], call["arguments"])
                self.status = "Using tools"
            case "tool_start" | "tool_complete" | "tool_error" | "figures" | "files" if data["id"] in self.cards:
                card = self.cards[data["id"]]
                states = {"tool_start": "running", "tool_complete": "done", "tool_error": "failed"}
                vars(card).update(data, state=states.get(event.type, card.state))
            case "sources":
                self.sources.update({source["url"]: source["title"] for source in data["sources"]})
            case "verdicts":
                self.verdicts, self.reviewed["verdicts"] = data["verdicts"], data["problem"]
            case "edits":
                self.edits, self.reviewed["edits"] = [Edit(**edit) for edit in data["edits"]], data["problem"]
                self.parts = self._parts_with(self.edits)
                self.revision += bool(self.edits)
            case "done":
                self.done = True
                for card in self.cards.values():
                    if card.state in ("waiting", "running"):
                        card.state, card.summary = "failed", "It did not finish."

    def _parts_with(self, edits: Sequence[Edit]) -> list[Part]:
        texts = edited([part.text for part in self.parts], edits)
        return [replace(part, text=text) for part, text in zip(self.parts, texts, strict=True)]

    @property
    def failures(self) -> int:
        return sum(card.state == "failed" for card in self.cards.values())

    @property
    def cut_short(self) -> bool:
        """Whether the answer ends at the model's length limit."""
        return bool(self.parts) and self.parts[-1].text.endswith(CUT_SHORT)

    @property
    def opening_remarks(self) -> list[str]:
        remarks = []
        for part in self.parts:
            if not part.is_remark:
                break
            remarks.append(part.text.strip())
        return remarks

    def markdown(self, *, remarks: bool, interrupted: bool = False, edits: Sequence[Edit] = ()) -> str:
        """The answer, after its opening remarks.

        `interrupted` says that the run ended before the model did. `edits` are tried out, and not kept.
        """
        parts = self._parts_with(edits)[len(self.opening_remarks) :]
        return "\n\n".join(part.readable(interrupted) for part in parts if remarks or not part.is_remark).rstrip()
