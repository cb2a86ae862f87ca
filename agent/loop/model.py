"""What the loop asks of whoever writes the answer: Claude, a local model or the built-in analyst."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Protocol

from agent.models import Run

Block = dict[str, Any]
# Stored runs are known as declined by this opening of their error, so its words must not change.
DECLINED = "The model declined to answer."


class Emit(Protocol):
    def __call__(self, kind: Any, /, **data: Any) -> None: ...


@dataclass
class Turn:
    """One round's request. `last` means that the model must now answer without tools."""

    run: Run
    step: str
    emit: Emit
    last: bool = False


@dataclass
class Reply:
    content: list[Block] = field(default_factory=list)
    stop_reason: str = ""
    context_tokens: int = 0

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")


class Model(Protocol):
    name: str

    async def respond(self, turn: Turn) -> Reply:
        """Stream the reply through `turn.emit`. It holds `tool_use` blocks only if they are whole and are to be run."""


class ModelError(Exception):
    """The message is for the user. `wait` is set where another attempt may succeed, after that many seconds."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Declined(ModelError):
    def __init__(self, explanation: str) -> None:
        super().__init__(f"{DECLINED} {explanation}".strip())


class PromptTooLong(ModelError):
    pass


class StaleThinking(ModelError):
    pass
