"""Play runs through the real loop in this process, and read what they left."""

import asyncio
import contextlib
import time

from agent import runs
from agent.evidence.result import Result, Source, ToolError
from agent.progress import events
from agent.progress.transcript import Transcript
from agent.runs.rounds import play
from agent.tools import registry, toolbox


def answer(question="What is it worth?", files=(), during=None, **options):
    """`during(run)` is called in a thread while the run plays."""
    run = runs.ask(question, files, **options)

    async def both():
        await asyncio.gather(play(run.id), *([asyncio.to_thread(during, run)] if during else []))

    asyncio.run(both())
    run.refresh_from_db()
    return run


def transcript(run):
    return Transcript(events.read(run.id))


def results(request):
    return [block for block in request["messages"][-1]["content"] if block["type"] == "tool_result"]


@contextlib.contextmanager
def scripted_tool(timeout=30.0):
    """Declares `act(how, seconds)`, and yields the (start, end) of each call that ran to its end."""
    spans = []

    def act(context, how: str = "work", seconds: float = 0):
        """Do as told."""
        started = time.monotonic()
        context.cancelled.wait(seconds)
        spans.append((started, time.monotonic()))
        if how == "refuse":
            raise ToolError("No such company.")
        if how == "crash":
            raise KeyError("sk-test-canary-key")
        if how == "exit":
            raise SystemExit(3)
        return Result(values={"price": 50.0}, units={"price": "USD"}, source=Source(provider="test"))

    tools = toolbox.all_tools()
    registry.tool("test", kind="calculation", timeout=timeout)(act)
    tools["act"] = registry.declared_tools.pop("act")
    try:
        yield spans
    finally:
        del tools["act"]
