"""Twelve tools of 200 ms each, asked for in one turn, through the real loop on DBOS and SQLite.

The time runs from the end of the model's reply to the arrival of its next request, so it holds all that the loop does
between two rounds. The baseline runs the same tools in batches of five with 500 ms pauses. Medians of nine.
"""

import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.reporting import report
from tests.support.messages import MessagesServer, say, use
from vquant.startup import migrate, setup_django

TOOL_SECONDS = 0.2
REPEATS = 9


def batched() -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(5) as pool:
        for number, size in enumerate((5, 5, 2)):
            time.sleep(0.5 if number else 0)
            list(pool.map(time.sleep, [TOOL_SECONDS] * size))
    return time.perf_counter() - started


def ours(server: MessagesServer, owner_id: int, spans: list[tuple[float, float]]) -> tuple[float, float]:
    """From the first tool's start to the last one's end, and from the reply's end to the next request."""
    from dbos import DBOS

    from agent import runs
    from agent.runs import engine

    moments = []
    spans.clear()
    server.on_piece = lambda piece: moments.append(time.monotonic())
    asked = []
    calls = say(*(use("act", seconds=TOOL_SECONDS) for _ in range(12)))
    server.script = [calls, lambda request: asked.append(time.monotonic() - moments[-1]) or say("Done.")]
    run = runs.ask("Go", owner_id=owner_id)
    engine.enqueue(run)
    DBOS.retrieve_workflow(str(run.id)).get_result()
    assert len(spans) == 12
    return max(end for _, end in spans) - min(start for start, _ in spans), asked[0]


def main() -> None:
    with MessagesServer() as server, tempfile.TemporaryDirectory() as home:
        os.environ.update(VQUANT_HOME=home, VQUANT_PROVIDERS="sample", ANTHROPIC_BASE_URL=server.url)
        setup_django()
        migrate()
        from dbos import DBOS
        from django.contrib.auth.models import User

        from agent.runs import engine
        from tests.support.runs import scripted_tool

        engine.launch()
        user = User.objects.create_user("analyst")
        with scripted_tool() as spans:
            ours(server, user.id, spans)
            samples = [(*ours(server, user.id, spans), batched()) for _ in range(REPEATS)]
        DBOS.destroy()
    tools, round_trip, baseline = map(statistics.median, zip(*samples, strict=True))
    print(f"Tools {tools * 1000:.0f} ms, round to round {round_trip * 1000:.0f} ms, batches {baseline * 1000:.0f} ms")
    report("Twelve tools over the slowest one", tools / TOOL_SECONDS, at_most=1.5)
    report("The same, from the model's reply to its next request", round_trip / TOOL_SECONDS, at_most=1.3)
    print(f"Batches of five take {baseline / round_trip:.1f} times as long")


if __name__ == "__main__":
    main()
