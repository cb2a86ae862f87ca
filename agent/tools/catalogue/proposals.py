"""What the agent would save or schedule. A filing or a web page may have steered it, so the user confirms each."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from agent.evidence.result import Result, Source, ToolError
from agent.market.files import find_attachment
from agent.market.symbols import Symbol
from agent.tools.context import ToolContext
from agent.tools.memory import LONGEST_THESIS
from agent.tools.registry import tool

PROPOSED = "Nothing is saved yet. The user sees this under your answer, and it happens only if they confirm it there."


@tool("memory", kind="utility", personal=True, keywords="add to my watchlist follow a company save write my thesis")
def propose_watch(
    context: ToolContext,
    symbol: Symbol,
    thesis: Annotated[
        str, Field(max_length=LONGEST_THESIS, description="In the user's words. It replaces their last one")
    ] = "",
) -> Result:
    """Propose to put a company on the user's watchlist, or to save their thesis on it."""
    return _proposed(context, "watch", symbol=symbol, thesis=thesis)


@tool("memory", kind="utility", personal=True, keywords="save keep remember my portfolio holdings")
def propose_portfolio(
    context: ToolContext,
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)],
    file: Annotated[str, Field(description="An attached file of positions or transactions")] = "",
    holdings: Annotated[str, Field(max_length=20_000, description="Or a line for each: NVDA 10, or NVDA 25%")] = "",
) -> Result:
    """Propose to save a new portfolio under a name."""
    if bool(file) == bool(holdings.strip()):
        raise ToolError("Give either file or holdings.")
    found = find_attachment(file.strip(), context.attachments) if file else ("", None)
    if found is None:
        raise ToolError(f"There is no attached file named {file}.")
    return _proposed(context, "portfolio", name=name, file=found[0], holdings=holdings.strip())


@tool("memory", kind="utility", personal=True, keywords="schedule recurring every morning daily weekly send me")
def propose_schedule(
    context: ToolContext,
    repeat: Literal["daily", "weekdays", "weekly", "monthly", "filing"],
    question: Annotated[str, Field(max_length=2_000, description="{company} stands for the one that filed")] = "",
    refresh: Annotated[str, Field(max_length=40, description="Or a report's key, or `last` in this session")] = "",
    time: Annotated[str, Field(pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")] = "08:00",
    weekday: Annotated[int, Field(ge=0, le=6, description="Monday is 0")] = 0,
    day: Annotated[int, Field(ge=1, le=31, description="Of the month")] = 1,
    zone: Annotated[str, Field(max_length=64, description="Such as Europe/London. Left out, the user's own")] = "",
    symbols: Annotated[list[Symbol] | None, Field(max_length=50, description="Who files. Else the watchlist")] = None,
    mail: bool = False,
) -> Result:
    """Propose to ask a question or refresh a report regularly, or when a company files a 10-K, 10-Q or earnings 8-K."""
    if bool(question.strip()) == bool(refresh):
        raise ToolError("Give either question or refresh.")
    when = {"repeat": repeat, "time": time, "weekday": weekday, "day": day, "zone": zone, "symbols": symbols or []}
    return _proposed(context, "schedule", question=question, report=refresh, mail=mail, **when)


@tool("memory", kind="utility", personal=True, keywords="alert notify tell me when a price crosses moves or it files")
def propose_alert(
    context: ToolContext,
    symbol: Symbol,
    kind: Literal["price", "move", "filing"],
    direction: Literal["above", "below", "either"] = "either",
    level: Annotated[float | None, Field(gt=0, description="A price, in the quote's currency")] = None,
    move: Annotated[float | None, Field(gt=0, le=1, description="In one day, as a fraction")] = None,
    mail: bool = False,
) -> Result:
    """Propose an alert on a price level, a day's move or a company's next filings."""
    if kind == "price" and (level is None or direction == "either"):
        raise ToolError("An alert on a price needs a level, and the direction above or below.")
    if kind == "move" and move is None:
        raise ToolError("An alert on a day's move needs its size, as move.")
    sizes = {"level": level, "percent": move and round(100 * move, 10)}
    return _proposed(context, "alert", symbol=symbol, kind=kind, direction=direction, mail=mail, **sizes)


def _proposed(context: ToolContext, kind: str, /, **terms: Any) -> Result:
    context.memory_of_user().propose(kind, terms)
    return Result(title="Awaits your confirmation", output=PROPOSED, source=Source(provider="vquant"))
